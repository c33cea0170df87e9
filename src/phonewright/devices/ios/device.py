"""An iPhone as a `Device`: whole with WebDriverAgent, and in part with Xcode alone."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from phonewright.advice import Advice
from phonewright.devices.inputs import Input, Key, Launch, OpenLink
from phonewright.devices.ios import apps, input, observe
from phonewright.devices.ios.observe import Display
from phonewright.devices.ios.parse_xcode import Handset
from phonewright.devices.ios.wda import Wda
from phonewright.devices.ios.xcode import Xcode
from phonewright.devices.protocol import App, Capability, Device, Focus, Send, lacking
from phonewright.devices.sending import LastLook
from phonewright.errors import AppNotFound, Unsupported
from phonewright.screen import Screen

_WITH_XCODE = frozenset({Capability.APPS, Capability.APP_LIST})


@dataclass(frozen=True)
class XcodeTarget:
    """A phone that Xcode on this computer can reach."""

    xcode: Xcode
    handset: Handset


class _IosBase(Device):
    def app_for_link(self, url: str) -> str | None:
        return apps.LINK_APPS.get(url.partition(":")[0].lower())

    def system_surfaces(self) -> frozenset[str]:
        return apps.SURFACES


class IosDevice(_IosBase):
    """Drives an iPhone through WebDriverAgent. Xcode, if there is one, lists its apps."""

    keys = input.KEYS

    def __init__(self, serial: str, wda: Wda, target: XcodeTarget | None, cache: Path) -> None:
        self.serial = serial
        self.wda = wda
        self._target = target
        own = frozenset({Capability.TREE, Capability.SCREENSHOT, Capability.INPUT, Capability.APPS})
        self.capabilities = own | _WITH_XCODE if target else own
        self._display = Display(wda)
        self._seen = apps.SeenApps(cache, serial)
        self._last_look = LastLook(partial(observe.front_window, wda))

    def observe(self) -> Screen:
        screen, name, self._last_look.seen = observe.observe(self.wda, *self._display.measure())
        if not self._target:
            self._seen.note(screen.app, name)
        return screen

    def focus(self) -> Focus:
        return observe.focus(self.wda)

    def screenshot(self) -> bytes:
        return self._display.screenshot()

    def apps(self, *, named: bool = False) -> list[App]:
        return self._target.xcode.apps(self._target.handset) if self._target else self._seen.all()

    def is_virtual(self) -> bool:
        # Asked each time: another phone can take over a forwarded port.
        # Not by the `simulatorVersion` in its status, which releases before mid-2020 give for real phones too.
        with suppress(Unsupported):
            facts = self.wda.read("/wda/device/info")
            return isinstance(facts, dict) and facts.get("isSimulator") is True
        return False

    @contextmanager
    def prepare(self, what: Input) -> Iterator[Send]:
        # Measuring is a read, so it also finds a lost session, and waits out a slow tree that input would queue behind.
        yield self._last_look.before(what, input.sender(self.wda, what, *self._display.measure()))


class XcodeOnlyDevice(_IosBase):
    """An iPhone with no WebDriverAgent: it opens apps and links, and cannot be read or touched."""

    keys: frozenset[Key] = frozenset()

    def __init__(self, serial: str, target: XcodeTarget) -> None:
        self.serial = serial
        self._xcode = target.xcode
        self._handset = target.handset
        self.capabilities = _WITH_XCODE | {Capability.SCREENSHOT} if self._handset.is_simulator else _WITH_XCODE
        self._size = (0, 0)

    def observe(self) -> Screen:
        if self._handset.is_simulator and not any(self._size):
            self.screenshot()
        return Screen((), self._size, unreadable="that needs WebDriverAgent, which is not set up for this iPhone")

    def focus(self) -> Focus:
        return Focus("", "", keyboard_shown=False, is_password=False)

    def screenshot(self) -> bytes:
        from phonewright.screen.images.pixels import size_of

        if not self._handset.is_simulator:
            raise lacking(Capability.SCREENSHOT)
        png = self._xcode.screenshot(self._handset)
        self._size = size_of(png)
        return png

    def apps(self, *, named: bool = False) -> list[App]:
        return self._xcode.apps(self._handset)

    def is_virtual(self) -> bool:
        return self._handset.is_simulator

    @contextmanager
    def prepare(self, what: Input) -> Iterator[Send]:
        if isinstance(what, OpenLink):
            yield partial(self._xcode.open_link, self._handset, what.url)
        elif not isinstance(what, Launch):
            raise lacking(Capability.INPUT)
        elif any(app.package == what.app for app in self.apps()):
            yield partial(self._xcode.launch, self._handset, what.app, fresh=what.fresh)
        else:
            raise AppNotFound(f"{what.app} is not installed.", Advice.LIST_APPS())
