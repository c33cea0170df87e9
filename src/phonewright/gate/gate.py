"""The one gate. Every action from every front end is resolved, judged, journaled, sent, settled and scrubbed here."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from phonewright.actions.base import Action, Observe, RequestHuman, ScrollUntil, SetValue
from phonewright.actions.device_action import DeviceAction
from phonewright.actions.handlers import handle
from phonewright.devices.protocol import App, Capability, Device
from phonewright.errors import (
    DeviceBusy,
    InternalError,
    Interrupted,
    Pending,
    PhonewrightError,
    RequestError,
    StoreError,
    WindowChanged,
)
from phonewright.gate.context import POLL_SECONDS, ActionContext, Passage
from phonewright.gate.enforcer import OwnersEnforcer, PolicyEnforcer
from phonewright.gate.home import Home
from phonewright.gate.hooks import Hooks
from phonewright.gate.idempotency import KeyedCall
from phonewright.gate.lease import Lease, OwnersLease
from phonewright.gate.owner import Owner
from phonewright.gate.redaction import journal_form, scrub_result
from phonewright.gate.residence import Residence
from phonewright.gate.results import Result
from phonewright.gate.waiting import WaitOptions, await_owner
from phonewright.policy.budget import Budget
from phonewright.policy.restrictions import Restrictions
from phonewright.policy.rules import Restriction
from phonewright.screen.images.ocr_overlay import is_recognised
from phonewright.screen.model import Screen
from phonewright.screen.view import advance
from phonewright.store.requests import Request
from phonewright.store.trace import BY_OWNER, Entry

#: A screen shown longer ago than this is not one that the caller can be assumed to remember.
_VIEW_SECONDS = 600
#: How long a batch or a routine waits on a paused phone.
_PAUSE_SECONDS = 600

Vet = Callable[[ActionContext], None]
_log = logging.getLogger(__name__)


class Gate:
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

        The `owner` must have taken the phone over, unless this gate `takes_turns` with the agents.
        """
        self.home, self.serial = home, device.serial
        self.wait_options = wait_options or WaitOptions()
        #: Seconds spent waiting for the owner, which count against no time limit.
        self.waited = 0.0
        self._device = device
        self._residence = Residence(home.store, device)
        self._is_owners = owner is not None
        self._lease = (OwnersLease if owner and not takes_turns else Lease)(home.store, device.serial)
        self._enforcer = (OwnersEnforcer if owner else PolicyEnforcer)(
            home, device, self._lease, restrictions or Restrictions()
        )
        self._view = f"{device.serial} {viewer}".rstrip()
        self._reader = self._enforcer.reader
        self._passage = Passage(home, self._enforcer, self._view, self._make_way, self._commit)
        self._mutex = threading.RLock()
        self._keyed: list[KeyedCall] = []
        self._run: str | None = None
        #: Whether the call under way has claimed the phone. If it then loses it, its next input is stopped.
        self._holding = False

    @property
    def last_screen(self) -> Screen | None:
        return self._reader.last

    def picture(self) -> bytes:
        """Of the latest screen, with what is private painted out."""
        return self._reader.picture()

    def apps(self) -> list[App]:
        """With their names, or none where the phone cannot tell."""
        with suppress(PhonewrightError):
            return self._device.apps(named=True) if Capability.APPS in self._device.capabilities else []
        return []

    def system_surfaces(self) -> frozenset[str]:
        return self._device.system_surfaces()

    def perform(self, action: Action, vet: Vet | None = None) -> Result:
        """Never raises: whatever happens, the result says whether the phone was touched. `vet` may refuse first."""

        def attempt(_earlier: Result | None) -> Result:
            result = self._pass(action, vet)
            return result if self._run else self.present(result, whole=isinstance(action, Observe))

        return self.once(
            action.action, action.idempotency_key, action.model_dump(mode="json"), attempt, writes=action.writes
        )

    def once(
        self, name: str, key: str | None, content: object, work: Callable[[Result | None], Result], *, writes: bool
    ) -> Result:
        """Do some work with the phone held, unless its key has a result already.

        A pending result is not final: `work` is given it, to go on from.
        """
        with self._mutex:
            try:
                call = KeyedCall(self.home, key, name, self.home.cipher.digest(self.serial, content)) if key else None
                earlier = self._begin(call, writes=writes)
            except PhonewrightError as error:
                return self._turned_away(name, error)
            if earlier and earlier.status != "pending":
                return earlier
            self._keyed += [call] if call else []
            try:
                result = work(earlier)
            finally:
                self._keyed = [each for each in self._keyed if each is not call]
            if call:
                with self.noting_store_errors(result):
                    result = call.finish(result)
            return result

    @contextmanager
    def sequence(self, run: str, hooks: Hooks | None = None) -> Iterator[None]:
        """Steps that belong together. Their screens are not shown, so refs keep the meaning that the caller knows."""
        self._run, self._enforcer.hooks = run, hooks or Hooks()
        try:
            yield
        finally:
            self._run, self._enforcer.hooks = None, Hooks()

    def present(self, result: Result, *, whole: bool = False, with_picture: bool = False) -> Result:
        """Add the latest screen, as a change from the one last shown, with a picture where the tree falls short."""
        screen = self._reader.last
        if screen is None or result.action in ("screenshot", "media", "identity", "shell"):
            return result
        with self.noting_store_errors(result), self.home.store.transaction():
            old, age = self.home.screens.last_view(self._view) or (None, 0)
            view, result.change, result.screen = advance(old, screen, whole=whole or age > _VIEW_SECONDS)
            self.home.screens.set_view(self._view, view)
        if is_recognised(screen):
            result.notes.append("This app draws its own screen, so its text was read from a screenshot.")
        falls_short = screen.gap or is_recognised(screen)
        if (falls_short or with_picture) and self._reader.may_see(screen) and result.screenshot is None:
            try:
                result.screenshot = self._reader.save_picture(result.notes)
            except Exception as error:  # a missing picture must not hide what happened to the phone
                result.notes.append(f"No screenshot is attached. {getattr(error, 'message', type(error).__name__)}")
        return result

    def narrow(self, restriction: Restriction) -> None:
        with self._mutex:
            self._enforcer.narrow(restriction)

    def hold(self) -> None:
        """Take the phone now, and not with the first input."""
        with self._mutex:
            self._enforcer.refresh()
            self._claim()

    def keep_hold(self) -> None:
        self._lease.renew()

    def budget_afresh(self) -> None:
        """For work that the owner scheduled: it has a full budget, and leaves the agents' as it was."""
        key = f"{self.serial} unattended"
        self.home.store.set_fact("usage", key, None)
        self._enforcer.budget = Budget(self.home.store, key)

    def pause(self, seconds: float) -> None:
        self._reader.age()
        time.sleep(seconds)
        self._lease.renew()

    def wait_for_owner(self, pending: Pending) -> bool:
        """Wait as patiently as this caller asked. True if the call should be made again."""
        with self._waiting():
            return await_owner(
                self.home, pending, self.wait_options, in_sequence=bool(self._run), heartbeat=self.keep_hold
            )

    def close(self) -> None:
        with self._mutex, suppress(StoreError):
            self._residence.end()
            self._lease.release()

    def _begin(self, call: KeyedCall | None, *, writes: bool) -> Result | None:
        """Get ready for some work, and return what is stored under its key.

        Nothing that would stop new work may hide that: a repeat that `failed` would invite a second input.
        """
        earlier = call.stored() if call else None
        may_be_running = earlier is not None and isinstance(earlier.error, Interrupted)
        if earlier and earlier.status != "pending" and not may_be_running:
            return earlier
        try:
            self._enforcer.refresh()
            if not self._run:
                # An earlier call's screen is not shown, or photographed, unless this call's policy has passed it.
                self._reader.last, self._holding = None, False
                if writes:
                    self._claim()
        except PhonewrightError:
            if call and (earlier := call.stored()) and earlier.status != "pending":
                return earlier
            raise
        return call.stored() if call else None

    def _claim(self) -> None:
        rules = self._enforcer.rules
        # A caller that can send nothing must not keep the phone from one that can.
        if rules.mode != "observe" or self._is_owners:
            if self._lease.claim(rules.policy.idle_minutes * 60, self.home.settings.busy_timeout):
                self._reader.age()
            self._holding = True

    def _pass(self, action: Action, vet: Vet | None = None, *, preparatory: bool = False) -> Result:
        entry = Entry(self.serial, journal_form(action), run=self._run, preparatory=preparatory)
        ctx = ActionContext(self._passage, self._device, entry, action)
        try:
            result = Result("done", action.action, self._handle(ctx, action, vet))
        except PhonewrightError as error:
            result = Result.of_error(action.action, error, touched=entry.touched)
        except Exception as error:  # even a bug must not pass a sent input off as a failure
            _log.debug("%s failed", action.action, exc_info=True)
            bug = InternalError(f"Phonewright failed inside: {type(error).__name__}: {error}", "Please report this.")
            result = Result.of_error(action.action, bug, touched=entry.touched)
        result.touched, result.seconds = entry.touched, time.time() - entry.at
        result.notes, result.value, result.screenshot = ctx.notes, ctx.value, ctx.screenshot
        result.notes += [] if preparatory else self._residence.news()
        if result.status == "unknown":
            result.notes.append("Input was sent. Look at the screen before acting again.")
        return self._finish(ctx, result)

    def _handle(self, ctx: ActionContext, action: Action, vet: Vet | None) -> str:
        may_aim_again = getattr(action, "selector", None) is not None
        while True:
            if not self._is_owners:
                self._enforcer.rules.check_preset(action.preset if isinstance(action, DeviceAction) else None)
            # Taking over is how the owner lends a hand, so that request stays pending meanwhile.
            if not isinstance(action, RequestHuman):
                self._lease.check_not_taken_over()
            if action.writes:
                self._enforcer.check_may_act()
                # An action that has begun is not cut in half.
                if not ctx.entry.preparatory:
                    self._sit_out_pause()
            if vet:
                vet(ctx)
            try:
                return handle(ctx, action)
            except WindowChanged:
                # Nothing was sent, and a selector, unlike a point, means the same in the new window.
                if ctx.entry.touched or not may_aim_again:
                    raise
                may_aim_again, ctx.before, ctx.entry.targets = False, None, []
            except Pending as pending:
                ctx.log(f"asked: {pending.details.get('approval_id') or pending.details['handoff_id']}")
                # Beginning again would repeat input, unless the action looks first at how far it has got.
                is_repeatable = isinstance(action, ScrollUntil | SetValue)
                if (ctx.entry.touched and not is_repeatable) or not self.wait_for_owner(pending):
                    raise
            self._enforcer.refresh()
            if self._holding:
                self._claim()

    def _sit_out_pause(self) -> None:
        if not self._lease.is_paused:
            return
        with self._waiting():
            deadline = time.monotonic() + (_PAUSE_SECONDS if self._run else self.home.settings.busy_timeout)
            while self._lease.is_paused:
                if time.monotonic() >= deadline:
                    raise DeviceBusy(f"The owner has paused {self.serial}.", "Try again when they have resumed it.")
                self._reader.keep_watch()
                time.sleep(POLL_SECONDS)
        self._enforcer.refresh()
        self._enforcer.check_may_act()

    @contextmanager
    def _waiting(self) -> Iterator[None]:
        """For the owner, which is not the caller's time."""
        self._reader.age()
        started = time.monotonic()
        try:
            yield
        finally:
            self.waited += time.monotonic() - started
            self._enforcer.budget.excuse(self._enforcer.rules.policy, time.monotonic() - started)

    def _make_way(self, action: Action) -> None:
        if not self._holding:
            self._claim()
        if error := self._pass(action, preparatory=True).error:
            raise error

    def _commit(self, ctx: ActionContext, grant: Request | None) -> None:
        """The last step before input. Once this is on the disk, the action can never read as `failed`."""
        entry, home = ctx.entry, self.home
        touched_earlier = entry.touched
        try:
            with home.store.transaction(durable=True):
                self._lease.confirm()
                if grant and not home.requests.use(grant):
                    raise RequestError("The approval ran out before it could be used.", "Make the call again.")
                ctx.log(f"approved: {grant.id}" if grant else BY_OWNER if self._is_owners else "allowed")
                if not (touched_earlier or entry.preparatory or self._is_owners):
                    self._enforcer.budget.spend(self._enforcer.rules.policy)
                for call in self._keyed:
                    call.about_to_send()
                entry.touched, entry.message = True, "Input was about to be sent, and no outcome was recorded."
                self._journal(ctx)
        except BaseException:
            entry.touched = touched_earlier
            entry.id = entry.id if touched_earlier else None
            raise

    def _finish(self, ctx: ActionContext, result: Result) -> Result:
        entry = ctx.entry
        try:
            scrub_result(result, self._reader.scrubber())
        except PhonewrightError as error:
            # What cannot be scrubbed cannot be shown.
            self._reader.forget()
            return Result.of_error(result.action, error, touched=entry.touched)
        entry.status, entry.message, entry.seconds = result.status, result.message, result.seconds
        entry.code = result.error.code if result.error else None
        with self.noting_store_errors(result):
            with self.home.store.transaction():
                entry.after = self.home.screens.keep(self._reader.last) if self._reader.last else None
                self._journal(ctx)
            self.home.trace.prune_if_due(entry.id or 0)
        return result

    def _journal(self, ctx: ActionContext) -> None:
        entry, scrubber = ctx.entry, self._reader.scrubber()
        entry.action = scrubber.data(entry.action) | {"action": entry.action["action"]}
        entry.decisions = scrubber.data(entry.decisions)
        entry.before = self.home.screens.keep(ctx.before) if ctx.before else None
        self.home.trace.write(entry)

    def _turned_away(self, name: str, error: PhonewrightError) -> Result:
        result = Result.of_error(name, error)
        entry = Entry(
            self.serial, {"action": name}, status=result.status, message=error.message, code=error.code, seconds=0
        )
        with suppress(StoreError):
            self.home.trace.write(entry)
            self.home.trace.prune_if_due(entry.id or 0)
        return result

    @contextmanager
    def noting_store_errors(self, result: Result) -> Iterator[None]:
        """A full disk after the input, or a bug in keeping the record, does not change what happened to the phone."""
        try:
            yield
        except Exception as error:
            _log.debug("%s was not recorded", result.action, exc_info=True)
            result.notes.append(f"This could not be recorded. {getattr(error, 'message', type(error).__name__)}")
