"""A HarmonyOS phone as a `Device`."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from phonewright.devices.harmony import input, observe
from phonewright.devices.harmony.hdc import Shell
from phonewright.devices.inputs import Command, Input, Launch, OpenLink
from phonewright.devices.protocol import App, Capability, Device, Focus, Send, lacking
from phonewright.devices.sending import LastLook
from phonewright.screen import Screen


class HarmonyDevice(Device):
    """Drives one HarmonyOS phone through its shell."""

    # No shell: the rules that keep a command from going round the gate know only Android's.
    capabilities = frozenset(
        {Capability.TREE, Capability.SCREENSHOT, Capability.INPUT, Capability.APPS, Capability.APP_LIST}
    )
    keys = input.KEYS

    def __init__(self, shell: Shell) -> None:
        self.serial = f"hdc:{shell.key}"
        self.shell = shell
        self._last_look = LastLook(partial(observe.focused_window, shell))

    def observe(self) -> Screen:
        screen, self._last_look.seen = observe.observe(self.shell)
        return screen

    def focus(self) -> Focus:
        return observe.focus(self.shell)

    def screenshot(self) -> bytes:
        return observe.screenshot(self.shell)

    def apps(self, *, named: bool = False) -> list[App]:
        return input.installed(self.shell, named=named)

    def app_for_link(self, url: str) -> str | None:
        return input.LINK_APPS.get(url.partition(":")[0].lower())

    def is_virtual(self) -> bool:
        # Asked each time: another phone can take over an address.
        return self.shell.run("param", "get", "const.product.model").strip() == "emulator"

    def system_surfaces(self) -> frozenset[str]:
        return input.SURFACES

    @contextmanager
    def prepare(self, what: Input) -> Iterator[Send]:
        if isinstance(what, Command):
            raise lacking(Capability.SHELL)
        send = (
            input.launcher(self.shell, what) if isinstance(what, Launch | OpenLink) else input.sender(self.shell, what)
        )
        yield self._last_look.before(what, send)
