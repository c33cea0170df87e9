"""The calls that wait for the owner, kept so that the wait for a yes can make one again."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from phonewright.gate import Result

_MOST_KEPT = 32


@dataclass
class PendingCall:
    """A call as it was given, and how far it got."""

    name: str
    given: Mapping[str, Any]
    result: Result
    #: What making it again gave. With that, it is never made a third time.
    outcome: Result | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


class PendingCalls:
    """One caller's, by the id of the request that each waits for."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._calls: dict[str, PendingCall] = {}

    def keep(self, name: str, given: Mapping[str, Any], result: Result) -> None:
        if request_id := _waits_for(result):
            with self._lock:
                self._calls.pop(request_id, None)
                newest = request_id, PendingCall(name, given, result)
                self._calls = dict([*self._calls.items(), newest][-_MOST_KEPT:])

    def get(self, request_id: str) -> PendingCall | None:
        return self._calls.get(request_id)

    def latest(self, request_id: str) -> str:
        """The request that a call waits for now, where it has gone on from this one and stopped again."""
        calls = self._calls
        for _ in range(_MOST_KEPT):
            if (call := calls.get(request_id)) and call.outcome:
                request_id = _waits_for(call.outcome) or request_id
        return request_id

    def drop(self, device: str | None = None) -> None:
        """Their caller has moved on, and may have sent the same steps itself. Other phones' calls stay."""

        def stays(call: PendingCall) -> bool:
            is_elsewhere = device is not None and call.given.get("device") not in (None, device)
            return is_elsewhere or call.outcome is not None or call.lock.locked()

        with self._lock:
            self._calls = {key: call for key, call in self._calls.items() if stays(call)}


def _waits_for(result: Result) -> str | None:
    return (result.approval_id or result.handoff_id) if result.status == "pending" else None
