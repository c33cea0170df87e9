"""One action's passage through the gate. A handler reaches the phone only through its turn."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from phonewright.actions.base import Action, Pressing, PressKey
from phonewright.devices.android.adb.shell import Shell
from phonewright.devices.android.device import AndroidDevice
from phonewright.devices.inputs import Input, Key, Launch, OpenLink
from phonewright.devices.protocol import App, Capability, CommandOutput, Device, Focus, MediaSession, Send, lacking
from phonewright.errors import (
    DeviceTimeout,
    LinkLost,
    Locked,
    NotDelivered,
    Pending,
    PhonewrightError,
    Refused,
)
from phonewright.gate.consent import ApprovalSpec
from phonewright.gate.enforcer import SYSTEM_KEYS, OwnersEnforcer, PolicyEnforcer
from phonewright.gate.home import Home
from phonewright.screen.effects import has_changed, turned_the_page
from phonewright.screen.element import Element
from phonewright.screen.model import Screen
from phonewright.screen.select.match import Accept, Match
from phonewright.screen.select.selector import Selector
from phonewright.screen.tree import Role
from phonewright.store.recordings import Recording
from phonewright.store.requests import Request
from phonewright.store.trace import Entry

Found = TypeVar("Found")

POLL_SECONDS = 0.15
_MOST_READS_TO_REST = 3
#: An app that appears this soon after our input is one that we arrived in, not one that was left open.
_ARRIVAL_SECONDS = 30
_NOT_HOME = re.compile("^android$|systemui|intentresolver|permission|installer|security")
_DO_NOT_REPEAT = "It was sent, so do not repeat it; observe first."


@dataclass(frozen=True)
class Passage:
    """What the gate lends to a turn."""

    home: Home
    enforcer: PolicyEnforcer
    #: The name under which the screen that this caller last saw is kept.
    view: str
    #: Runs another action through the gate, to make way for this one.
    first: Callable[[Action], None]
    #: Makes "about to send" durable, spending the grant if there is one.
    commit: Callable[["ActionContext", Request | None], None]


class ActionContext:
    def __init__(self, passage: Passage, device: Device, entry: Entry, action: Action) -> None:
        self.home, self.enforcer, self.reader = passage.home, passage.enforcer, passage.enforcer.reader
        self.settings, self.serial, self.entry = passage.home.settings, device.serial, entry
        self._passage, self._device = passage, device
        self.hooks, self.view = passage.enforcer.hooks, passage.view
        self._objection = self.hooks.scope.objection(action) if self.hooks.scope else ""
        self._caution = action.sensitive if isinstance(action, Pressing) else None
        self.notes: list[str] = []
        self.value: Any = None
        self.screenshot: Path | None = None
        #: The screen on which the first input was aimed.
        self.before: Screen | None = None
        self._aimed_on: Screen | None = None

    @property
    def recording(self) -> Recording | None:
        return self.home.recordings.on(self.serial) or self.hooks.recording

    def first(self, action: Action, note: str) -> None:
        try:
            self._passage.first(action)
        except (LinkLost, DeviceTimeout):
            self.notes.append(f"An input that makes way for this ({action.action}) may have been sent. This was not.")
            raise
        self.notes.append(note)

    def locate(self, screen: Screen, selector: Selector, accept: Accept | None) -> Match:
        with self.reader.timing("target search"):
            return self.hooks.locate(screen, selector, accept, self.reader.picture)

    def screen(self, *, fresh: bool = False) -> Screen:
        """The screen, if its app may be read."""
        screen = self.reader.read() if fresh else self.reader.current()
        if self.enforcer.access(screen.app) == "unasked" and not self._arrived_in(screen.app):
            self.first(PressKey(key=Key.HOME), f"{screen.app} was open and is not allowed, so this starts from Home.")
            screen = self.reader.current()
        try:
            self.enforcer.admit(screen.app)
        except Refused:
            if self.enforcer.access(screen.app) == "unasked":
                self.first(PressKey(key=Key.HOME), f"Left {screen.app} for Home.")
            raise
        self._aimed_on = screen
        return screen

    def ready(self, *, fresh: bool = False, leaving: bool = False) -> Screen:
        """The screen, awake and unlocked. An action that is `leaving` the app in front need not be allowed in it."""
        screen = self.reader.read() if fresh else self.reader.current()
        if not screen.awake or (screen.locked and not screen.lock_has_pin):
            self.first(PressKey(key=Key.WAKE), "The phone was asleep or locked, and was woken.")
            screen = self.reader.last or self.reader.read()
        if screen.locked or not screen.awake:
            raise Locked("The phone is locked.", "Ask the owner to unlock it, with request_human.")
        self._aimed_on = screen
        if leaving:
            return screen
        # What was read a moment ago is still the latest, however short the time for reusing a read.
        return screen if self.enforcer.access(screen.app) == "allowed" else self.screen()

    def glance(self) -> Screen:
        """The screen as it is, for an input that works whatever is on it."""
        self._aimed_on = self.reader.current()
        return self._aimed_on

    def send(self, what: Input, field: Element | None = None) -> CommandOutput | None:
        with self.sending(what, field) as send:
            return send()

    @contextmanager
    def sending(
        self,
        what: Input,
        field: Element | None = None,
        typed: str = "",
        grant: Request | None = None,
        *,
        judged: bool = False,
    ) -> Iterator[Send]:
        """Check policy and prepare now; the function that is yielded journals the input and sends it.

        An input is `judged` when it is a later piece of one that has passed, such as a code's second digit.
        """
        self.need(Capability.APPS if isinstance(what, Launch | OpenLink) else Capability.INPUT)
        screen = self._aimed_on or self.glance()
        if not judged:
            grant = self.judge(what, field, typed) or grant
        self.before = self.before or screen
        with self._device.prepare(what) as deliver:
            yield lambda: self._deliver(deliver, grant)

    def judge(self, what: Input, field: Element | None, typed: str) -> Request | None:
        """Raises unless the input may be sent. Returns the owner's grant where it took one."""
        screen = self._aimed_on or self.glance()
        # An action that began within its budget may finish.
        if not self.entry.touched:
            self.enforcer.check_may_act()
        if not (self.entry.touched or self.entry.preparatory):
            self.hooks.check_aim(screen, what, self.reader.picture)
        return self.enforcer.clear(screen, what, self.log, field, typed, self._objection, self._caution)

    def send_for_owner(self, what: Input) -> None:
        """Nothing is read or judged: the owner is looking at the screen."""
        if not isinstance(self.enforcer, OwnersEnforcer):
            raise Refused("Only the owner can do that.")
        self.need(Capability.INPUT)
        with self._device.prepare(what) as deliver:
            self._deliver(deliver, None)

    def inquire(self, read: Callable[[Shell], Found]) -> Found:
        """For a chore. `read` changes nothing on the phone."""
        return read(self._shell())

    def change(self, send: Callable[[Shell], Found], change: ApprovalSpec) -> Found:
        """For a chore. `send` runs once, and raises `NotDelivered` only if it is sure that nothing changed."""
        shell = self._shell()
        if not self.entry.touched:
            self.enforcer.check_may_act()
        return self._deliver(partial(send, shell), self.enforcer.clear_change(change, self.log))

    def is_virtual(self) -> bool:
        return self._device.is_virtual()

    def is_home_screen(self, app: str) -> bool:
        """The system's other surfaces, such as the shade and the share sheet, show apps' names too."""
        return app in self._device.system_surfaces() and not _NOT_HOME.search(app)

    def _shell(self) -> Shell:
        self.need(Capability.UPKEEP)
        assert isinstance(self._device, AndroidDevice)
        return self._device.shell

    def _deliver(self, deliver: Callable[[], Found], grant: Request | None) -> Found:
        touched_earlier = self.entry.touched
        self._passage.commit(self, grant)
        self.reader.forget()
        try:
            return deliver()
        except NotDelivered:
            self.entry.touched = touched_earlier
            raise

    def settle(self, until: Callable[[Screen], bool], timeout: float | None = None) -> Screen | None:
        """Read until the input shows its effect or time is up. None if the screen could not be read at all."""
        deadline = time.monotonic() + (self.settings.settle_timeout if timeout is None else timeout)
        try:
            while not ((screen := self.reader.read()).unreadable or until(screen) or time.monotonic() >= deadline):
                time.sleep(POLL_SECONDS)
        except PhonewrightError as error:
            self.notes.append(f"The next screen could not be read. {error.message} {_DO_NOT_REPEAT}")
            return None
        if self.enforcer.access(screen.app) == "unasked" and _may_open_an_app(self.entry):
            self._ask_ahead(screen.app)
        elif screen.unreadable and self.reader.may_see(screen) and screen.awake:
            self.notes.append(f"The next screen could not be read. {_DO_NOT_REPEAT}")
        self._aimed_on = screen
        return screen

    def settle_on_change(self, before: Screen) -> Screen | None:
        """Wait for the screen to differ, and for a spinner that the input brought up to go."""

        def spinners(screen: Screen) -> int:
            return sum(node.role is Role.PROGRESS for node in screen.nodes)

        after = self.settle(lambda now: before.is_blank or (now != before and spinners(now) <= spinners(before)))
        if after and self.home.recordings.on(self.serial) and turned_the_page(before, after) and not after.gap:
            # A checkpoint is chosen from this screen, so it must not be one that the app only passes through.
            after = self._at_rest(after)
        if after == before and not before.is_blank:
            self.notes.append(
                "No visible change yet. It was sent once and is not repeated; observe before trying again."
            )
        return after

    def _at_rest(self, screen: Screen) -> Screen:
        for _ in range(_MOST_READS_TO_REST):
            time.sleep(POLL_SECONDS)
            earlier, screen = screen, self.settle(lambda _: True) or screen
            if not has_changed(earlier, screen):
                break
        return screen

    def log(self, decision: str) -> None:
        if decision not in self.entry.decisions:
            self.entry.decisions.append(decision)

    def can(self, capability: Capability) -> bool:
        return capability in self._device.capabilities

    def need(self, capability: Capability) -> None:
        if not self.can(capability):
            raise lacking(capability)

    def focus(self) -> Focus:
        return self._device.focus()

    def apps(self, *, named: bool = False) -> list[App]:
        self.need(Capability.APPS)
        return self._device.apps(named=named)

    def media(self) -> list[MediaSession]:
        self.need(Capability.MEDIA)
        return self._device.media()

    def seconds_since_input(self) -> float:
        last = self.home.trace.last_input(self.serial)
        return time.time() - last.at - (last.seconds or 0) if last else float("inf")

    def _arrived_in(self, app: str) -> bool:
        if self.enforcer.consent.paused_since(app, self.enforcer.rules.policy):
            return True
        last = self.home.trace.last_input(self.serial)
        came_from = last and self.home.screens.load(last.before)
        is_ours = last is not None and _may_open_an_app(last) and self.seconds_since_input() < _ARRIVAL_SECONDS
        return bool(is_ours and came_from and came_from.app != app and not self._seen_allowed(last, app))

    def _seen_allowed(self, last: Entry | None, app: str) -> bool:
        """The app was already in front, and allowed, when that input settled: it has been revoked since."""
        after = self.home.screens.load(last.after) if last else None
        return after is not None and after.app == app and self.reader.may_see(after)

    def _ask_ahead(self, app: str) -> None:
        """This action is done; the next one will wait, so the owner may as well be asked now."""
        with suppress(Refused):
            try:
                self.enforcer.admit(app)
            except Pending as pending:
                self.notes.append(f"{pending.message} {pending.remedy.partition(',')[0]}, the work can go on.")


def _may_open_an_app(entry: Entry) -> bool:
    """An app that shows after waking the phone, or any other system key, was left open."""
    return entry.action.get("key") not in SYSTEM_KEYS
