"""The methods of `phone.care`."""

# mypy: disable-error-code="empty-body"
from collections.abc import Callable
from typing import Literal

from phonewright.actions.android import performs
from phonewright.care.changes import BackgroundData, ForceStop, TrimCaches
from phonewright.care.scan import Doctor, Scan
from phonewright.gate import Action, Result


class Care:
    """Runs care actions. Each change waits for the owner, and its `value` has the state `before` and `after`."""

    def __init__(self, perform: Callable[[Action], Result]) -> None:
        self._perform = perform

    @performs(Doctor)
    def doctor(self) -> Result: ...
    @performs(Scan)
    def scan(self, *, days: int | None = None) -> Result: ...
    @performs(ForceStop)
    def force_stop(self, package: str, *, idempotency_key: str | None = None) -> Result: ...
    @performs(BackgroundData)
    def background_data(
        self, package: str, change: Literal["restrict", "restore"], *, idempotency_key: str | None = None
    ) -> Result: ...
    @performs(TrimCaches)
    def trim_caches(self, free: str | int, *, idempotency_key: str | None = None) -> Result: ...
