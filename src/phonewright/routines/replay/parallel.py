"""One routine on several phones at once. Each has a thread and a gate of its own, so that none waits for another."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from typing import Any

from phonewright.devices.android.backend import twin_among
from phonewright.devices.discovery import open_device
from phonewright.errors import (
    EXIT_CODES,
    DeviceUnavailable,
    InternalError,
    Interrupted,
    OutcomeUnknown,
    PhonewrightError,
    Status,
)
from phonewright.gate import Gate, Home, Hooks, Result, WaitOptions
from phonewright.policy.rules import Restriction
from phonewright.routines import params
from phonewright.routines.approval import request_approval
from phonewright.routines.replay.start import DEFAULT_SECONDS, check_timeout, run_routine
from phonewright.routines.routine import Routine
from phonewright.store import Entry, Request

_LOOK_SECONDS = 0.1
#: How long a phone that has been told to stop has to finish its step.
STOP_SECONDS = 10


class PhoneRun:
    """Work on one phone, in the background. It can be watched, and stopped before its next step."""

    def __init__(
        self,
        home: Home,
        serial: str,
        work: Callable[[Gate], Result],
        *,
        wait: float = 0,
        restriction: Restriction | None = None,
        beside: Collection[str] = (),
    ) -> None:
        """`beside` are the phones that get the same work, one of which may be this one under another name."""
        self.serial = serial
        self.steps = 0
        self.verb = ""
        self.waits_for: Request | None = None
        #: By the routine, or by anything that was done around it.
        self.touched = False
        self.result: Result | None = None
        #: Once this is set, no further step begins.
        self.stopping = threading.Event()
        self._home = home
        self._work = work
        self._restriction = restriction
        self._beside = beside
        self._wait_options = WaitOptions(wait, self._note_request)
        self._started = time.monotonic()
        self._ended = 0.0
        # A phone that hangs must not keep the process alive.
        threading.Thread(target=self._run, name=f"run on {serial}", daemon=True).start()

    @property
    def seconds(self) -> float:
        return (self._ended or time.monotonic()) - self._started

    def result_so_far(self) -> Result:
        doubt = OutcomeUnknown("Interrupted in the middle of a step.", "Look at the screen before acting again.")
        return self.result or Result.of_error("routine", doubt, touched=True)

    def _note_request(self, request: Request) -> None:
        self.waits_for = request

    def _run(self) -> None:
        try:
            device = open_device(self._home.settings, self.serial)
            if twin := twin_among(device, self._beside):
                said = f"{self.serial} is {twin} over the network, so nothing was run on it a second time."
                raise DeviceUnavailable(said, f"`phonewright disconnect {self.serial}` takes it off the list.")
            with closing(Gate(self._home, device, self._wait_options)) as gate, gate.hooked(_Progress(self)):
                if self._restriction:
                    gate.narrow(self._restriction)
                result = self._work(gate)
        except Exception as error:  # one phone's trouble, even a bug, is that phone's result
            known = error if isinstance(error, PhonewrightError) else InternalError.of(error)
            result = Result.of_error("routine", known, touched=self.touched)
        self._ended = time.monotonic()
        self.result = result


class _Progress(Hooks):
    """Keeps a `PhoneRun` up to date, and stops it between steps. The gate is the run's own, so none lie outside."""

    def __init__(self, run: PhoneRun) -> None:
        self._run = run
        self._has_touched = False

    def before_action(self, entry: Entry) -> None:
        if not entry.preparatory:
            # Locking the phone again is no step of the routine, and is still done.
            if entry.run:
                self.while_waiting()
            self._run.verb = entry.verb
            self._run.waits_for = None

    def before_input(self) -> None:
        self._run.touched = True

    def after_action(self, result: Result) -> None:
        self._has_touched |= result.touched
        self._run.touched = self._has_touched
        self._run.steps += result.status == "done"

    def while_waiting(self) -> None:
        if self._run.stopping.is_set():
            raise Interrupted("Interrupted before this step.")


def run_on_many(
    home: Home,
    routine: Routine,
    serials: Sequence[str],
    given: Mapping[str, Any] | None = None,
    *,
    seconds: float = DEFAULT_SECONDS,
    heals: bool = True,
    from_the_top: bool = False,
    idempotency_key: str | None = None,
    wait_options: WaitOptions | None = None,
    restriction: Restriction | None = None,
    watch: Callable[[Sequence[PhoneRun]], None] = lambda runs: None,
) -> list[PhoneRun]:
    """Returns when all have ended, or soon after Ctrl+C. Only the routine's approval goes to `on_request`."""
    wait_options = wait_options or WaitOptions()
    params.bind(routine.code, given or {})
    check_timeout(seconds)
    if (request_id := request_approval(home, routine)) and wait_options.on_request:
        request = home.requests.get(request_id)
        if request.state == "open":
            wait_options.on_request(request)

    def work(gate: Gate) -> Result:
        key = idempotency_key and f"{idempotency_key} on {gate.serial}"
        return run_routine(
            gate, routine, given, seconds=seconds, heals=heals, from_the_top=from_the_top, idempotency_key=key
        )

    runs: list[PhoneRun] = []

    def follow(deadline: float) -> None:
        while any(run.result is None for run in runs) and time.monotonic() < deadline:
            watch(runs)
            time.sleep(_LOOK_SECONDS)

    try:
        for serial in serials:
            runs.append(
                PhoneRun(home, serial, work, wait=wait_options.seconds, restriction=restriction, beside=serials)
            )
        follow(float("inf"))
    except KeyboardInterrupt:
        for run in runs:
            run.stopping.set()
        # A second Ctrl+C must not lose what became of the others.
        with suppress(KeyboardInterrupt):
            follow(time.monotonic() + STOP_SECONDS)
    return runs


def worst(statuses: Iterable[Status]) -> Status:
    """The one with the highest exit code, so that doubt about any phone is never hidden."""
    return max(statuses, key=EXIT_CODES.__getitem__, default="failed")


def tally(statuses: Iterable[str]) -> str:
    """As in "30 done, 2 failed"."""
    return ", ".join(f"{count} {status}" for status, count in Counter(statuses).most_common())
