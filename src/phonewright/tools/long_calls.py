"""Calls that take longer than their client will wait. The client is given an id to wait on, and the work goes on."""

import re
import secrets
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from phonewright.errors import DeviceBusy, InProgress, OutcomeUnknown, PhonewrightError, ServerError
from phonewright.gate import Result

Check = Callable[[], None]

_POLL_SECONDS = 0.1
_MOST_CALLS = 64
#: For so long after its end, a call whose result was never fetched stands for a repeat of it.
_REPEAT_SECONDS = 600
#: A call that has spent its time in a queue still gets a moment, but the queue as a whole gets little more.
_LEAST_SECONDS = 1
_MOST_OVERRUN_SECONDS = 5
_STOP_SECONDS = 3
_WAIT = "Call phone_wait_for_approval with id {}, for its result."
_REPEAT = "This is the result of the same call, made earlier; nothing was done again."


@dataclass
class _Call:
    """One call, in a thread of its own."""

    verb: str
    given: Mapping[str, Any]
    may_touch: bool
    id: str = field(default_factory=lambda: f"c{secrets.token_hex(8)}")
    thread: threading.Thread = field(init=False)
    result: Result | None = None
    ended: float = 0
    is_stopped: bool = False
    is_fetched: bool = False

    def check_wanted(self) -> None:
        if self.is_stopped:
            raise ServerError(
                "The call was cut short: it was cancelled, its phone was released, or the server is stopping.",
                "Observe, and go on with a new idempotency key.",
            )

    def stands_for(self, verb: str, given: Mapping[str, Any]) -> bool:
        if (verb, given) != (self.verb, self.given) or self.is_fetched:
            return False
        return self.result is None or (self.result.touched and time.monotonic() - self.ended < _REPEAT_SECONDS)


def is_call_id(text: str) -> bool:
    return bool(re.fullmatch("c[0-9a-f]{16}", text))


class LongCalls:
    """Runs calls against a deadline, on the monotonic clock, and keeps those that pass it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._late: dict[str, _Call] = {}

    def run(
        self,
        verb: str,
        given: Mapping[str, Any],
        work: Callable[[Check], Result],
        check_wanted: Check,
        deadline: float,
        *,
        may_touch: bool,
        may_be_repeat: bool,
    ) -> Result:
        """`work` never raises. A call that is made again in place of waiting is not done again."""
        if may_be_repeat and (earlier := next((each for each in self._kept() if each.stands_for(verb, given)), None)):
            result = self._await(earlier, check_wanted, deadline)
            return replace(result, notes=[*result.notes, _REPEAT]) if result is earlier.result else result
        if sum(each.result is None for each in self._kept()) >= _MOST_CALLS:
            return Result.of_error(verb, DeviceBusy(f"{_MOST_CALLS} calls are under way.", "Wait for one to end."))
        call = _Call(verb, given, may_touch)

        def check() -> None:
            check_wanted()
            call.check_wanted()

        def finish() -> None:
            result = work(check)
            call.ended = time.monotonic()
            call.result = result

        call.thread = threading.Thread(target=finish, daemon=True)
        call.thread.start()
        until = min(max(deadline, time.monotonic() + _LEAST_SECONDS), deadline + _MOST_OVERRUN_SECONDS)
        return self._await(call, check_wanted, until)

    def wait(self, call_id: str, check_wanted: Check, deadline: float) -> Result:
        if (call := self._late.get(call_id)) is None:
            raise OutcomeUnknown(
                f"The call {call_id} is not known: the server may have been restarted.", "Observe before acting again."
            )
        return self._await(call, check_wanted, deadline)

    def check_free(self, session: str | None) -> None:
        """Raises while an earlier call of this session goes on. A call that queued behind it would act unwatched."""
        for call in self._running(session):
            if call.thread is not threading.current_thread():
                raise DeviceBusy(
                    f"This was not started, because {call.verb} is still running.",
                    _WAIT.format(call.id),
                    call_id=call.id,
                )

    def stop(self, session: str | None) -> None:
        for call in self._running(session):
            call.is_stopped = call.thread is not threading.current_thread()

    def close(self) -> None:
        """Stops every call before its next input, and gives it a moment to record how far it got."""
        deadline = time.monotonic() + _STOP_SECONDS
        for call in self._kept():
            call.is_stopped = True
        for call in self._kept():
            call.thread.join(max(0, deadline - time.monotonic()))

    def _kept(self) -> list[_Call]:
        with self._lock:
            return list(self._late.values())

    def _running(self, session: str | None) -> list[_Call]:
        return [each for each in self._kept() if each.result is None and each.given.get("session") == session]

    def _await(self, call: _Call, check_wanted: Check, deadline: float) -> Result:
        while call.result is None and (left := deadline - time.monotonic()) > 0:
            call.thread.join(min(left, _POLL_SECONDS))
            try:
                check_wanted()
            except PhonewrightError:
                # A wait ends before its client's time does, so one that is cancelled means "stop".
                call.is_stopped = True
        if call.result:
            call.is_fetched = True
            return call.result
        with self._lock:
            self._late[call.id] = call
            for old in [each for each in self._late.values() if each.result][:-_MOST_CALLS]:
                del self._late[old.id]
        error = InProgress(f"{call.verb} is still running.", _WAIT.format(call.id), call_id=call.id)
        return Result.of_error(call.verb, error, touched=call.may_touch)
