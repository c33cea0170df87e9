"""The methods of `phone.care`."""

from collections.abc import Callable
from typing import Literal

from phonewright.actions.android import build
from phonewright.care.data_policy import BackgroundData
from phonewright.care.doctor import Doctor
from phonewright.care.force_stop import ForceStop
from phonewright.care.scan import Scan
from phonewright.care.trim import TrimCaches
from phonewright.gate import Action, Result


class Care:
    """Runs care actions. Each change waits for the owner, and its `value` has the state `before` and `after`."""

    def __init__(self, perform: Callable[[Action], Result]) -> None:
        self._perform = perform

    def doctor(self) -> Result:
        """Check adb, the phone, its Android version, and whether it can trim caches."""
        return self._perform(Doctor())

    def scan(self, *, days: int | None = None) -> Result:
        """The `value` has `storage`, `battery`, `apps` by network use over the last `days`, and `recommendations`."""
        return self._perform(build(Scan, days=days))

    def force_stop(self, package: str, *, idempotency_key: str | None = None) -> Result:
        return self._perform(build(ForceStop, package=package, idempotency_key=idempotency_key))

    def background_data(
        self, package: str, change: Literal["restrict", "restore"], *, idempotency_key: str | None = None
    ) -> Result:
        """Keep an app off metered networks while it is in the background, or give it back what it had."""
        return self._perform(build(BackgroundData, package=package, change=change, idempotency_key=idempotency_key))

    def trim_caches(self, free: str | int, *, idempotency_key: str | None = None) -> Result:
        """Delete caches until this much is `free`: a size such as "12G", or bytes."""
        return self._perform(build(TrimCaches, free=free, idempotency_key=idempotency_key))
