from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from phonewright.actions import Observe, PressKey
from phonewright.actions.owner import RequestHuman
from phonewright.agent.conversation import Observation
from phonewright.agent.dialects import Dialect
from phonewright.devices import app_names
from phonewright.devices.inputs import Key
from phonewright.errors import AppBlocked, AppNotAllowed, DeviceError, Locked, ObserveOnly, Unsupported
from phonewright.gate import Action, Gate, Result
from phonewright.screen import Screen
from phonewright.screen.images import pixels

_IS_HIDDEN = "This screen cannot be photographed, so the model cannot see it. Do this part, and leave the screen."
NO_PICTURES = "You cannot be shown screenshots, so go by the text."
_MOST_ATTEMPTS = 5


class _AskToUnlock(RequestHuman):
    """Asks the owner to unlock the phone. It is no step of the task."""

    reason: str = "Unlock the phone, so that the task can go on."

    is_preparatory = True


@dataclass
class Observer:
    """Wakes the phone or asks the owner where need be, and gives the screen as the model will see it."""

    gate: Gate
    dialect: Dialect
    perform: Callable[[Action], Result]
    model_takes_pictures: bool = True

    def look(self, told: list[str], *, wants_picture: bool) -> Observation:
        """Adds to what the model will be `told`. Raises whatever keeps it from seeing, `Pending` included."""
        for _ in range(_MOST_ATTEMPTS):
            screen = self._screen(told)
            if screen.locked or not screen.awake:
                is_shut = screen.awake and screen.lock_has_pin
                self._must(_AskToUnlock() if is_shut else PressKey(key=Key.WAKE))
            elif (observation := self._observation(screen, told, wants_picture=wants_picture)) is not None:
                return observation
            else:
                self._must(RequestHuman(reason=_IS_HIDDEN))
                told.append("The last screen was hidden from you, so the owner did that part.")
            self._must(Observe())
        raise Locked("The phone stayed locked, or on a screen that cannot be seen.", "Bring it to one that can be.")

    def _screen(self, told: list[str]) -> Screen:
        """The read that followed the last action will do, if it was a good one."""
        if (screen := self.gate.last_screen) and not screen.unreadable:
            return screen
        try:
            self._must(Observe())
        except (AppBlocked, AppNotAllowed) as refusal:
            try:
                self._must(PressKey(key=Key.HOME))
            except ObserveOnly:
                raise refusal from None
            told.append(f"{refusal.message} It was left for the home screen.")
            self._must(Observe())
        assert self.gate.last_screen
        return self.gate.last_screen

    def _observation(self, screen: Screen, told: list[str], *, wants_picture: bool) -> Observation | None:
        """None where the model could only guess."""
        needs_picture = self.dialect.needs_pictures
        shown = self.gate.present(Result("done", "observe", ""), whole=True)
        png = None
        if wants_picture and not self.model_takes_pictures:
            told.append(NO_PICTURES)
        if self.model_takes_pictures and (needs_picture or wants_picture or shown.screenshot):
            try:
                png = shown.screenshot.read_bytes() if shown.screenshot else self.gate.reader.picture()
            except (DeviceError, Unsupported) as error:
                told += [] if needs_picture else [f"There is no screenshot. {error.message}"]
        if png and pixels.is_blacked_out(png):
            png = None
            told += [] if needs_picture else ["This app blocks screenshots, so go by the text."]
        if png is None and (needs_picture or screen.is_blank):
            return None
        return Observation(screen, shown.screen or "", self._name_of(screen.app) if needs_picture else "", png)

    def _name_of(self, package: str) -> str:
        if package in self.gate.device.system_surfaces():
            return ""
        known = app_names.known().get(package)
        return known[self.dialect.lang == "cn"] if known else self._labels.get(package, package)

    @cached_property
    def _labels(self) -> dict[str, str]:
        return {app.package: app.names[0] for app in self.gate.apps() if app.names}

    def _must(self, action: Action) -> None:
        if error := self.perform(action).error:
            raise error
