"""Where a run stands now. Its stored result is only how its last part ended, and the owner may have answered since."""

from contextlib import suppress
from typing import Literal

from phonewright.errors import Denied, Pending, RequestError, Status, Stopped
from phonewright.gate import Home
from phonewright.gate.lease import Lease
from phonewright.routines.replay.history import Run, Runs
from phonewright.store import Request

RunState = Status | Literal["running", "fixing", "approved", "denied", "lapsed", "superseded", "stopped", "halfway"]
UNDER_WAY = ("running", "fixing")


def state_of(home: Home, run: Run) -> RunState:
    """For the last run of a series."""
    runs = Runs(home)
    is_latest = later_run(home, run) is None
    has_rows_left = run.status == "done" and run.origin.row + 1 < run.origin.of
    if is_latest and Lease(home.store, run.serial).is_held():
        if run.result is None or has_rows_left:
            return "running"
        if home.store.model_fixes.get(run.serial) == (run.id, ""):
            return "fixing"
    # It may have ended since it was read.
    run = run if run.result else runs.get(run.id) or run
    if run.result and isinstance(run.result.error, Stopped):
        return "stopped"
    # A no can be changed to a yes.
    if not (run.result and isinstance(run.result.error, Pending | Denied)):
        return "halfway" if has_rows_left else run.status
    request = awaited(home, run)
    if request and request.answer == "no":
        return "denied"
    if not is_latest or (request and request.state == "used"):
        return "superseded"
    if request is None or not request.is_standing:
        return "lapsed"
    return "pending" if request.state == "open" else "approved"


def awaited(home: Home, run: Run) -> Request | None:
    with suppress(RequestError):
        if run.result and (request_id := run.result.approval_id or run.result.handoff_id):
            return home.requests.get(request_id)
    return None


def later_run(home: Home, run: Run) -> Run | None:
    """The routine's last run on that phone, unless it is this one."""
    latest = Runs(home).latest(run.routine, run.serial)
    return latest if latest and latest.id != run.id else None
