"""The one gate, as its callers see it. `pipeline.py` has the steps that it takes an action through."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from phonewright.devices.protocol import App, Capability
from phonewright.errors import Interrupted, PhonewrightError, StoreError
from phonewright.gate.action import Action
from phonewright.gate.hooks import Hooks
from phonewright.gate.idempotency import KeyedCall
from phonewright.gate.pipeline import run_action
from phonewright.gate.results import Result, noting_store_errors
from phonewright.gate.session import Session
from phonewright.policy.budget import Budget
from phonewright.policy.rules import Restriction
from phonewright.screen import Screen
from phonewright.screen.images.ocr import is_recognised
from phonewright.screen.view import advance
from phonewright.store import Entry, RunKind

#: A screen shown longer ago than this is not one that the caller can be assumed to remember.
_VIEW_SECONDS = 600


class Gate(Session):
    """Performs one caller's actions on one phone, each at most once, and shows the screens that follow."""

    @property
    def last_screen(self) -> Screen | None:
        return self.reader.last

    def apps(self) -> list[App]:
        """With their names, or none where the phone cannot tell."""
        with suppress(PhonewrightError):
            return self.device.apps(named=True) if Capability.APPS in self.device.capabilities else []
        return []

    def perform(self, action: Action) -> Result:
        """Never raises: whatever happens, the result says whether the phone was touched."""

        def work(_earlier: Result | None) -> Result:
            result = run_action(self, action)
            if self.run or action.shows == "nothing":
                return result
            return self.present(result, whole=action.shows == "all")

        content = action.model_dump(mode="json")
        claims = action.writes and action.holds_phone
        result = self.once(action.action, action.idempotency_key, content, work, writes=claims)
        self.hooks.after_action(result)
        return result

    def once(
        self, name: str, key: str | None, content: object, work: Callable[[Result | None], Result], *, writes: bool
    ) -> Result:
        """Do some work with the phone held, unless its key has a result already.

        A pending result is not final: `work` is given it, to go on from.
        """
        with self.mutex:
            try:
                call = KeyedCall(self.home, key, name, self.home.cipher.digest(self.serial, content)) if key else None
                earlier = self._begin(call, writes=writes)
            except PhonewrightError as error:
                return self._turned_away(name, error)
            if earlier and earlier.status != "pending":
                return earlier
            outer_calls = self.keyed_calls
            self.keyed_calls = [*self.keyed_calls, *filter(None, [call])]
            try:
                result = work(earlier)
            finally:
                self.keyed_calls = outer_calls
            if call:
                with noting_store_errors(result):
                    result = call.finish(result)
            return result

    @contextmanager
    def hooked(self, hooks: Hooks) -> Iterator[None]:
        """Lay these hooks over the present ones, for a while."""
        hooks.outer = self.hooks
        self.enforcer.hooks = hooks
        try:
            yield
        finally:
            self.enforcer.hooks = hooks.outer

    @contextmanager
    def sequence(self, run: str, kind: RunKind) -> Iterator[None]:
        """Steps that belong together. Their screens are not shown, so refs keep the meaning that the caller knows."""
        self.run = run, kind
        try:
            yield
        finally:
            self.run = None

    def present(self, result: Result, *, whole: bool = False, with_picture: bool = False) -> Result:
        """Add the latest screen, as a change from the one last shown, with a picture where the tree falls short."""
        screen = self.reader.last
        # The owner sees the phone itself, and what they have typed there is not to be kept as a view.
        if screen is None or self.enforcer.rules.by_owner:
            return result
        with noting_store_errors(result), self.home.store.transaction():
            old, age = self.home.screens.last_view(self.view) or (None, 0)
            view, result.change, result.screen = advance(old, screen, whole=whole or age > _VIEW_SECONDS)
            self.home.screens.set_view(self.view, view)
        if is_recognised(screen):
            result.notes.append("This app draws its own screen, so its text was read from a screenshot.")
        falls_short = screen.gap or is_recognised(screen)
        if (falls_short or with_picture) and self.reader.may_see(screen) and result.screenshot is None:
            try:
                result.screenshot = self.reader.save_picture(result.notes)
            except Exception as error:  # a missing picture must not hide what happened to the phone
                result.notes.append(f"No screenshot is attached. {getattr(error, 'message', type(error).__name__)}")
        return result

    def narrow(self, restriction: Restriction) -> None:
        with self.mutex:
            self.enforcer.narrow(restriction)

    def hold(self) -> None:
        """Take the phone now, and not with the first input."""
        with self.mutex:
            # In observe mode nothing is claimed, and the owner's recording must still not be this caller's to end.
            self.lease.check_takeover()
            self.enforcer.refresh()
            self.claim()

    def budget_afresh(self) -> None:
        """For work that the owner scheduled: it has a full budget, and leaves the agents' as it was."""
        key = f"{self.serial} unattended"
        self.home.store.usage.set(key, None)
        self.enforcer.budget = Budget(self.home.store, key)

    def close(self) -> None:
        with self.mutex, suppress(StoreError):
            self.lease.release()

    def _begin(self, call: KeyedCall | None, *, writes: bool) -> Result | None:
        """Get ready for some work, and return what is stored under its key.

        Nothing that would stop new work may hide that: a repeat that `failed` would invite a second input.
        """
        earlier = call.stored() if call else None
        may_be_running = earlier is not None and isinstance(earlier.error, Interrupted)
        if earlier and earlier.status != "pending" and not may_be_running:
            return earlier
        try:
            self.enforcer.refresh()
            if not self.run:
                # An earlier call's screen is not shown, or photographed, unless this call's policy has passed it.
                self.reader.last = None
                self.is_holding = False
                if writes:
                    self.claim()
        except PhonewrightError:
            if call and (earlier := call.stored()) and earlier.status != "pending":
                return earlier
            raise
        return call.stored() if call else None

    def _turned_away(self, name: str, error: PhonewrightError) -> Result:
        result = Result.of_error(name, error)
        entry = Entry(
            self.serial, {"action": name}, status=result.status, message=error.message, code=error.code, seconds=0
        )
        with suppress(StoreError):
            self.home.trace.write(entry)
            self.home.trace.prune_if_due(entry.id or 0)
        return result
