"""The methods of `phone.emu`, and how every front end performs a toolbox action."""

# mypy: disable-error-code="empty-body"
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from os import PathLike
from typing import Literal

from phonewright.actions import Verb
from phonewright.actions.android import build, performs
from phonewright.actions.verbs import Verbs
from phonewright.emu.action import EmulatorOnly
from phonewright.emu.apps import ClearData, Install, Packages, Uninstall
from phonewright.emu.conditions import Battery, Gps, Network, Notify, Screenshot, Sms, Status
from phonewright.emu.logcat import Logcat
from phonewright.emu.opening import Deeplink, Launch
from phonewright.emu.transfers import Pull, Push
from phonewright.emu.video import StartVideo, StopVideo
from phonewright.gate import Action, Gate, Result

File = str | PathLike[str]
Kind = type[Action] | type[Launch] | type[Deeplink]


def perform(gate: Gate, asked: Action | Launch | Deeplink, idempotency_key: str | None = None) -> Result:
    """An ordinary verb runs as usual, except that it too is refused on a real phone."""
    action = asked if isinstance(asked, Action) else asked.as_action()
    if idempotency_key is not None:
        build(Status, idempotency_key=idempotency_key)  # checks the key, which model_copy does not
        action = action.model_copy(update={"idempotency_key": idempotency_key})
    with gate.hooked(EmulatorOnly(gate)) if isinstance(action, Verb) else nullcontext():
        return gate.perform(action)


class _Ordinary(Verbs):
    """The phone's ordinary verbs, performed by the toolbox."""

    def __init__(self, do: Callable[[Action], Result]) -> None:
        self._perform = do

    def _do(self, action: Verb) -> Result:
        return self._perform(action)


class Toolbox:
    """Runs toolbox actions on an emulator. Using a file on this computer may need the owner's approval."""

    def __init__(self, gate: Callable[[], Gate], checked: Callable[[Result], Result]) -> None:
        self._perform = lambda asked: checked(perform(gate(), asked))
        ordinary = _Ordinary(self._perform)
        self.tap = ordinary.tap
        self.swipe = ordinary.swipe
        self.type = ordinary.type_text
        self.key = ordinary.key
        self.shell = ordinary.shell

    @performs(Status)
    def status(self) -> Result: ...
    @performs(Screenshot)
    def screenshot(self, file: File | None = None, *, overwrite: bool = False) -> Result: ...
    @performs(Launch)
    def launch(
        self, app: str | None = None, *, activity: str | None = None, url: str | None = None, fresh: bool = False
    ) -> Result: ...
    @performs(Deeplink)
    def deeplink(self, url: str, *, package: str | None = None) -> Result: ...
    @performs(Install)
    def install(self, file: File, *, timeout: float | None = None, idempotency_key: str | None = None) -> Result: ...
    @performs(Uninstall)
    def uninstall(self, package: str, *, idempotency_key: str | None = None) -> Result: ...
    @performs(ClearData)
    def clear_data(self, package: str, *, idempotency_key: str | None = None) -> Result: ...
    @performs(Packages)
    def packages(self, contains: str = "", *, system: bool = False) -> Result: ...
    @performs(Push)
    def push(self, file: File, remote: str, *, overwrite: bool = False, timeout: float | None = None) -> Result: ...
    @performs(Pull)
    def pull(
        self, remote: str, file: File | None = None, *, overwrite: bool = False, timeout: float | None = None
    ) -> Result: ...
    @performs(Logcat)
    def logcat(
        self, filters: str | Sequence[str] = (), *, package: str | None = None, lines: int | None = None
    ) -> Result: ...
    @performs(Gps)
    def gps(self, latitude: float, longitude: float, altitude: float | None = None) -> Result: ...
    @performs(Battery)
    def battery(self, level: int | None = None, *, charging: bool | None = None) -> Result: ...
    @performs(Network)
    def network(self, profile: Literal["offline", "slow", "fast"]) -> Result: ...
    @performs(Sms)
    def sms(self, sender: str, text: str, *, idempotency_key: str | None = None) -> Result: ...
    @performs(Notify)
    def notify(self, text: str, *, title: str | None = None, idempotency_key: str | None = None) -> Result: ...
    @performs(StartVideo)
    def record_start(self, *, seconds: int | None = None) -> Result: ...
    @performs(StopVideo)
    def record_stop(
        self, file: File | None = None, *, overwrite: bool = False, discard: bool = False, timeout: float | None = None
    ) -> Result: ...
