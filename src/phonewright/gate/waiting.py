"""Waiting for the owner's answer, for a caller that chose to."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from phonewright.errors import Pending, UsageError
from phonewright.gate.home import Home
from phonewright.store.requests import Request

_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class WaitOptions:
    seconds: float = 0
    #: Called with a request before any waiting. A front end that has the owner at hand gets the answer here.
    on_request: Callable[[Request], None] | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.seconds, int | float) and 0 <= self.seconds < math.inf):
            raise UsageError(f"The time to wait for the owner is {self.seconds!r}.", "Give seconds, from 0 up.")


def await_owner(
    home: Home, pending: Pending, wait_options: WaitOptions, *, in_sequence: bool, heartbeat: Callable[[], object]
) -> bool:
    """True if the call is worth making again: it was answered, or its time for an answer ran out."""
    request = home.requests.get(pending.details.get("approval_id") or pending.details["handoff_id"])
    if wait_options.on_request:
        wait_options.on_request(request)
    deadline = time.time() + wait_options.seconds
    if ends := pending.details.get("until"):
        # Work in progress pauses for an app even when its caller would not wait for an approval.
        deadline = ends if in_sequence else min(deadline, ends)
    if wait_options.seconds:
        home.requests.keep_open(request, deadline)
    while home.requests.get(request.id).state == "open":
        if time.time() >= deadline:
            return bool(ends and time.time() >= ends)
        heartbeat()
        time.sleep(_POLL_SECONDS)
    return True
