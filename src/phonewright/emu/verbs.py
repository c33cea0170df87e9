"""The methods of `phone.emu`, and how every front end performs a toolbox action."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from os import PathLike, fspath
from typing import Any, Literal

from phonewright.actions.android import build
from phonewright.actions.base import Verb
from phonewright.actions.verbs import Verbs
from phonewright.emu.action import EmulatorOnly
from phonewright.emu.apps import Install, Packages, Uninstall
from phonewright.emu.conditions import Battery, Gps, Network, Notify, Sms
from phonewright.emu.logcat import Logcat
from phonewright.emu.opening import Deeplink, Launch
from phonewright.emu.status import Screenshot, Status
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
    """Runs toolbox actions on an emulator. Files on this computer must lie under the policy's `file_roots`."""

    def __init__(self, gate: Callable[[], Gate], checked: Callable[[Result], Result]) -> None:
        self._gate = gate
        self._checked = checked
        ordinary = _Ordinary(lambda action: checked(perform(gate(), action)))
        self.tap = ordinary.tap
        self.swipe = ordinary.swipe
        self.type = ordinary.type_text
        self.key = ordinary.key
        self.shell = ordinary.shell

    def status(self) -> Result:
        """The `value` has the model, the Android version, the screen, whether it has booted, and the free space."""
        return self._do(Status)

    def screenshot(self, file: File | None = None, *, overwrite: bool = False) -> Result:
        return self._do(Screenshot, file=file, overwrite=overwrite)

    def launch(
        self, app: str | None = None, *, activity: str | None = None, url: str | None = None, fresh: bool = False
    ) -> Result:
        """Open an app, an activity such as "com.example.shop/.Main", or a link."""
        return self._do(Launch, app=app, activity=activity, url=url, fresh=fresh)

    def deeplink(self, url: str, *, package: str | None = None) -> Result:
        """Open a link, which may have a third-party app's own scheme."""
        return self._do(Deeplink, url=url, package=package)

    def install(self, file: File, *, timeout: float | None = None, idempotency_key: str | None = None) -> Result:
        return self._do(Install, file=file, timeout=timeout, idempotency_key=idempotency_key)

    def uninstall(self, package: str, *, idempotency_key: str | None = None) -> Result:
        return self._do(Uninstall, package=package, idempotency_key=idempotency_key)

    def packages(self, contains: str = "", *, system: bool = False) -> Result:
        return self._do(Packages, contains=contains, system=system)

    def push(self, file: File, remote: str, *, overwrite: bool = False, timeout: float | None = None) -> Result:
        return self._do(Push, file=file, remote=remote, overwrite=overwrite, timeout=timeout)

    def pull(
        self, remote: str, file: File | None = None, *, overwrite: bool = False, timeout: float | None = None
    ) -> Result:
        """Without a `file`, its text is the `output` of the result's value."""
        return self._do(Pull, remote=remote, file=file, overwrite=overwrite, timeout=timeout)

    def logcat(
        self, filters: str | Sequence[str] = (), *, package: str | None = None, lines: int | None = None
    ) -> Result:
        """The end of the log, as the `output` of the result's value. A filter is `tag:priority`."""
        return self._do(Logcat, filters=filters, package=package, lines=lines)

    def gps(self, latitude: float, longitude: float, altitude: float | None = None) -> Result:
        return self._do(Gps, latitude=latitude, longitude=longitude, altitude=altitude)

    def battery(self, level: int | None = None, *, charging: bool | None = None) -> Result:
        return self._do(Battery, level=level, charging=charging)

    def network(self, profile: Literal["offline", "slow", "fast"]) -> Result:
        return self._do(Network, profile=profile)

    def sms(self, sender: str, text: str, *, idempotency_key: str | None = None) -> Result:
        """Have the phone receive a text. Nothing is sent to anyone."""
        return self._do(Sms, sender=sender, text=text, idempotency_key=idempotency_key)

    def notify(self, text: str, *, title: str | None = None, idempotency_key: str | None = None) -> Result:
        return self._do(Notify, text=text, title=title, idempotency_key=idempotency_key)

    def record_start(self, *, seconds: int | None = None) -> Result:
        """Record the screen until `record_stop`, or for `seconds`: 180 at most."""
        return self._do(StartVideo, seconds=seconds)

    def record_stop(
        self, file: File | None = None, *, overwrite: bool = False, discard: bool = False, timeout: float | None = None
    ) -> Result:
        """Without a `file`, the video stays on the phone."""
        return self._do(StopVideo, file=file, overwrite=overwrite, discard=discard, timeout=timeout)

    def _do(self, kind: Kind, /, **given: Any) -> Result:
        plain = {name: fspath(value) if isinstance(value, PathLike) else value for name, value in given.items()}
        return self._checked(perform(self._gate(), build(kind, **plain)))
