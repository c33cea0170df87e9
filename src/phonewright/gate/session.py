"""One caller's hold on one phone: its lease, its rules, its hooks, and its waits for the owner."""

import math
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from phonewright.devices.protocol import Device, KeepsAwake
from phonewright.errors import DeviceBusy, Pending, Stopped, UsageError
from phonewright.gate.enforcer import PolicyEnforcer
from phonewright.gate.home import Home
from phonewright.gate.hooks import Hooks
from phonewright.gate.idempotency import KeyedCall
from phonewright.gate.lease import Lease
from phonewright.gate.owner import Owner
from phonewright.gate.screen_masking import note_earlier_entries
from phonewright.policy.rules import Restrictions
from phonewright.store import Request, RunKind

_POLL_SECONDS = 0.1
#: How long a batch or a routine waits on a paused phone.
_PAUSE_SECONDS = 600


@dataclass(frozen=True)
class WaitOptions:
    """How long a caller waits for the owner's answer."""

    seconds: float = 0
    #: Called with a request before any waiting. A front end that has the owner at hand gets the answer here.
    on_request: Callable[[Request], None] | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.seconds, int | float) and 0 <= self.seconds < math.inf):
            raise UsageError(f"The time to wait for the owner is {self.seconds!r}.", "Give seconds, from 0 up.")


class Session:
    """The state that lasts from one action to the next. Callers use it as a `Gate`."""

    def __init__(
        self,
        home: Home,
        device: Device,
        wait_options: WaitOptions | None = None,
        *,
        restrictions: Restrictions | None = None,
        viewer: str = "",
        owner: Owner | None = None,
        takes_turns: bool = False,
    ) -> None:
        """Each `viewer` has refs of its own, and is shown what has changed since it last looked.

        The `owner` must have taken the phone over, unless this session `takes_turns` with the agents.
        """
        note_earlier_entries(home)
        self.home = home
        self.device = device
        self.serial = home.recognise(device)
        self.wait_options = wait_options or WaitOptions()
        self.lease = Lease(home.store, device.serial, taken_over=bool(owner) and not takes_turns)
        self.enforcer = PolicyEnforcer(home, device, self.lease, restrictions or Restrictions(), owner)
        self.reader = self.enforcer.reader
        #: The name under which the screen that this caller last saw is kept.
        self.view = f"{device.serial} {viewer}".rstrip()
        #: The batch, run or task that is under way.
        self.run: tuple[str, RunKind] | None = None
        #: The calls under way that have an idempotency key, the outermost first.
        self.keyed_calls: list[KeyedCall] = []
        #: Whether the call under way has claimed the phone. If it then loses it, its next input is stopped.
        self.is_holding = False
        #: Seconds spent waiting for the owner, which count against no time limit.
        self.waited = 0.0
        self.mutex = threading.RLock()

    @property
    def hooks(self) -> Hooks:
        return self.enforcer.hooks

    def claim(self) -> None:
        rules = self.enforcer.rules
        # A caller that can send nothing must not keep the phone from one that can.
        if rules.mode != "observe":
            if self.lease.claim(rules.policy.idle_minutes * 60, self.home.settings.busy_timeout):
                self.reader.age()
            self.is_holding = True
            if isinstance(self.device, KeepsAwake) and not rules.by_owner:
                # Weakly, so that a session which was dropped and never closed still frees the phone.
                alive = weakref.ref(self)
                self.device.keep_awake(lambda: (session := alive()) is not None and session.needs_screen_on())

    def needs_screen_on(self) -> bool:
        """While this caller holds the phone, and could send input to it."""
        if not self.lease.is_in_use(self.enforcer.rules.policy.idle_minutes * 60) or self.lease.is_paused:
            return False
        return self.enforcer.rules_now().mode != "observe"

    def sleep(self, seconds: float) -> None:
        """The screen is read again afterwards."""
        self.reader.age()
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self.hooks.while_waiting()
            time.sleep(min(left, _POLL_SECONDS))
        self.lease.renew()

    def wait_for_owner(self, pending: Pending) -> bool:
        """True if the call is worth making again: it was answered, or its time for an answer ran out."""
        options = self.wait_options
        with self._off_the_clock():
            request = self.home.requests.get(pending.request_id)
            if options.on_request:
                options.on_request(request)
            deadline = time.time() + options.seconds
            if ends := pending.details.get("until"):
                # Work in progress pauses for an app even when its caller would not wait for an approval.
                deadline = ends if self.run else min(deadline, ends)
            if options.seconds:
                self.home.requests.keep_open(request, deadline)
            while self.home.requests.get(request.id).state == "open":
                if time.time() >= deadline:
                    return bool(ends and time.time() >= ends)
                try:
                    self.hooks.while_waiting()
                except Stopped:
                    # A yes that came now would be left for someone else.
                    self.home.requests.withdraw(request.kind, request.serial, request.subject)
                    raise
                self.lease.renew()
                time.sleep(_POLL_SECONDS)
        return True

    def wait_while_paused(self) -> None:
        if not self.lease.is_paused:
            return
        with self._off_the_clock():
            deadline = time.monotonic() + (_PAUSE_SECONDS if self.run else self.home.settings.busy_timeout)
            while self.lease.is_paused:
                if time.monotonic() >= deadline:
                    raise DeviceBusy(f"The owner has paused {self.serial}.", "Try again when they have resumed it.")
                self.reader.keep_watch()
                time.sleep(_POLL_SECONDS)
                self.hooks.while_waiting()
        self.hooks.while_waiting()
        self.enforcer.refresh()
        self.enforcer.check_may_act()

    @contextmanager
    def _off_the_clock(self) -> Iterator[None]:
        self.reader.age()
        started = time.monotonic()
        try:
            yield
        finally:
            self.waited += time.monotonic() - started
            self.enforcer.budget.excuse(self.enforcer.rules.policy, time.monotonic() - started)
