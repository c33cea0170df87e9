"""What an action is given to carry itself out. It reaches the phone only through this."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from phonewright.advice import Advice
from phonewright.devices.inputs import Input, Launch, OpenLink, Touch
from phonewright.devices.protocol import App, Capability, CommandOutput, Focus, MediaSession, Send, lacking
from phonewright.errors import Covered, NotDelivered, Pending, PhonewrightError, Refused, RequestError
from phonewright.gate.approver import ApprovalSpec
from phonewright.gate.enforcer import SYSTEM_KEYS
from phonewright.gate.session import Session
from phonewright.screen import Element, Role, Screen
from phonewright.screen.effects import has_changed, turned_the_page
from phonewright.screen.select import Accept, Match, Selector
from phonewright.store import Decision, Entry, Recording, Request

Found = TypeVar("Found")

POLL_SECONDS = 0.15
_MOST_READS_TO_REST = 3
_DO_NOT_REPEAT = "It was sent, so do not repeat it; observe first."


class ActionContext:
    """One action under way: it reads, aims, judges, journals, sends and settles, and collects the result."""

    def __init__(
        self, session: Session, entry: Entry, objection: str, caution: str | None, *, holds_phone: bool
    ) -> None:
        """An `objection` says that the action lies outside its routine's approval. A `caution` is the caller's own."""
        self.session = session
        self.entry = entry
        self.home = session.home
        self.serial = session.serial
        self.settings = session.home.settings
        self.enforcer = session.enforcer
        self.reader = session.reader
        self.hooks = session.hooks
        self._device = session.device
        self._objection = objection
        self._caution = caution
        self._holds_phone = holds_phone
        self.notes: list[str] = []
        self.value: Any = None
        self.is_cut_short = False
        self.screenshot: Path | None = None
        #: The screens on which the first input was aimed, and on which the next one is.
        self.before: Screen | None = None
        self.aimed_on: Screen | None = None
        self.has_aimed_again = False
        #: The secret or code that has been handed to the driver, with its mark.
        self.entered: dict[str, str] = {}

    def glance(self) -> Screen:
        """The screen as it is, for an input that works whatever is on it."""
        self.aimed_on = self.reader.current()
        return self.aimed_on

    def locate(self, screen: Screen, selector: Selector, accept: Accept | None) -> Match:
        with self.reader.timing("target search"):
            return self.hooks.locate(screen, selector, accept, self.reader.picture)

    def judge(self, what: Input, field: Element | None, typed: str) -> Request | None:
        """Raises unless the input may be sent. Returns the owner's grant where it took one."""
        screen = self.aimed_on or self.glance()
        for box, cover in screen.overlays:
            # The risk rules would judge what the tree has there, and something else would take the tap.
            if isinstance(what, Touch) and box.holds(what.point):
                raise Covered("{},{} lies under {}.".format(*what.point, cover), "Wait for it to go, then observe.")
        # An action that began within its budget may finish.
        if not self.entry.touched:
            self.enforcer.check_may_act()
        if not (self.entry.touched or self.entry.preparatory):
            self.hooks.check_aim(screen, what, self.reader.picture)
        return self.enforcer.clear(screen, what, self.entry, field, typed, self._objection, self._caution)

    def journal(self, grant: Request | None, *, touches: bool = True) -> None:
        """The last step before input. Once this is on the disk, an action that `touches` can never read as `failed`."""
        entry = self.entry
        rules = self.enforcer.rules
        unasked = Decision("by the owner" if rules.by_owner else "allowed")
        earlier = entry.touched, entry.id
        self.hooks.before_input()
        try:
            with self.home.store.transaction(durable=True):
                if self._holds_phone:
                    self.session.lease.confirm()
                if grant and not self.home.requests.use(grant):
                    raise RequestError("The approval ran out before it could be used.", "Make the call again.")
                entry.log(Decision("approved", grant.id) if grant else unasked)
                if entry.id is None and not (entry.preparatory or rules.by_owner):
                    self.enforcer.budget.spend(rules.policy)
                for call in self.session.keyed_calls:
                    call.about_to_send()
                entry.touched |= touches
                entry.message = "Input was about to be sent, and no outcome was recorded."
                self.write_entry()
        except BaseException:
            entry.touched, entry.id = earlier
            raise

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
        screen = self.aimed_on or self.glance()
        if not judged:
            grant = self.judge(what, field, typed) or grant
        self.before = self.before or screen
        with self._device.prepare(what) as deliver:
            yield lambda: self.deliver(deliver, grant)

    def send_for_owner(self, what: Input) -> None:
        """Nothing is read or judged: the owner is looking at the screen."""
        if not self.enforcer.rules.by_owner:
            raise Refused("Only the owner can do that.")
        self.need(Capability.INPUT)
        with self._device.prepare(what) as deliver:
            self.deliver(deliver, None)

    def change(self, send: Callable[[], Found], spec: ApprovalSpec) -> Found:
        """Make a change that is not input to the screen, such as stopping an app, once the policy lets it through."""
        if not self.entry.touched:
            self.enforcer.check_may_act()
        return self.deliver(send, self.enforcer.clear_change(spec, self.entry))

    def deliver(self, send: Callable[[], Found], grant: Request | None) -> Found:
        """Journal and send. `send` runs once, and raises `NotDelivered` only if it is sure that nothing changed."""
        touched_earlier = self.entry.touched
        self.journal(grant)
        self.reader.forget()
        try:
            return send()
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
        if self.enforcer.access(screen.app) == "unasked" and may_open_an_app(self.entry):
            self._ask_ahead(screen.app)
        elif screen.unreadable and self.reader.may_see(screen) and screen.awake:
            self.notes.append(f"The next screen could not be read. {_DO_NOT_REPEAT}")
        self.aimed_on = screen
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
            earlier = screen
            screen = self.settle(lambda _: True) or screen
            if not has_changed(earlier, screen):
                break
        return screen

    def write_entry(self) -> None:
        entry = self.entry
        scrubber = self.home.scrubber()
        entry.action = scrubber.data(entry.action) | {"action": entry.action["action"]}
        entry.decisions = [each._replace(detail=scrubber.text(each.detail)) for each in entry.decisions]
        entry.before = self.keep(self.before)
        entry.targets = entry.targets if self.keeps_screens else []
        self.home.trace.write(entry)

    def keep(self, screen: Screen | None) -> str | None:
        return self.home.screens.keep(screen) if screen and self.keeps_screens else None

    @property
    def keeps_screens(self) -> bool:
        """The owner's may show what they typed by hand, which is kept only in a routine that they teach."""
        return not self.enforcer.rules.by_owner or self.recording is not None

    def note_supplied(self, app: str, text: str, field: str = "") -> None:
        """So that the text is shown as it was supplied, whether or not it is a secret's value."""
        if not self.enforcer.rules.by_owner:
            self.home.note_supplied(app, text, field)

    @property
    def recording(self) -> Recording | None:
        return self.home.recordings.on(self.serial) or self.hooks.recording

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

    def shell(self) -> Any:
        """The phone's own shell, for fixed commands. Whatever changes something goes through `change`."""
        self.need(Capability.UPKEEP)
        return self._device.open_shell()

    def is_virtual(self) -> bool:
        return self._device.is_virtual()

    def system_surfaces(self) -> frozenset[str]:
        return self._device.system_surfaces()

    def seconds_since_input(self) -> float:
        last = self.home.trace.last_input(self.serial)
        return time.time() - last.at - (last.seconds or 0) if last else float("inf")

    def _ask_ahead(self, app: str) -> None:
        """This action is done; the next one will wait, so the owner may as well be asked now."""
        with suppress(Refused):
            try:
                self.enforcer.admit(app)
            except Pending as pending:
                self.notes.append(Advice.APPROVE_AND_GO_ON(cause=pending.message, request=pending.request_id))


def may_open_an_app(entry: Entry) -> bool:
    """An app that shows after waking the phone, or any other system key, was left open."""
    return entry.action.get("key") not in SYSTEM_KEYS
