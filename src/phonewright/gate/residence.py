"""The owner's switch for the resident path, and a gate's use of it."""

from collections.abc import Callable

from phonewright.devices.android.resident import rpc, server
from phonewright.devices.android.resident.device import ResidentDevice
from phonewright.devices.protocol import Device
from phonewright.errors import Unsupported
from phonewright.gate.owner import Owner
from phonewright.store.database import Store

WARNING = (
    f"While an agent uses the phone, uiautomator2's server listens on its port {rpc.PORT} with no authentication.\n"
    "Any app on the phone, and anyone on its network, can then read the screen, tap, and run shell commands,\n"
    "with no policy and no approval. Use it on a network that you trust, and not on a phone with your bank's app."
)
_TOPIC = "resident"
#: A screen has rested for less time than a stock dump waits for, so its read goes stale sooner.
_REUSE_SECONDS = 0.25


def phones_with_it(store: Store) -> list[str]:
    return list(store.facts(_TOPIC))


def checked(device: Device) -> ResidentDevice:
    if not isinstance(device, ResidentDevice):
        raise Unsupported(f"The resident path is only for Android phones, and {device.serial} is not one.")
    server.local_jar()
    return device


def turn_on(owner: Owner, device: ResidentDevice) -> None:
    owner.home.store.set_fact(_TOPIC, device.serial, True)


def turn_off(owner: Owner, serial: str, reach: Callable[[], Device]) -> None:
    """It is off even if the phone then cannot be reached to be tidied."""
    owner.home.store.set_fact(_TOPIC, serial, None)
    if isinstance(device := reach(), ResidentDevice):
        device.keeper.evict()
        server.uninstall(device.shell)


def reuse_seconds(device: Device, usual: float) -> float:
    return min(usual, _REUSE_SECONDS) if isinstance(device, ResidentDevice) and device.keeper.may_be_running else usual


class Residence:
    """While this gate is open, its reads may start the server, unless the owner has the phone in hand."""

    def __init__(self, store: Store, device: Device) -> None:
        self._keeper = device.keeper if isinstance(device, ResidentDevice) else None
        if self._keeper:
            serial = device.serial
            self._keeper.is_permitted = lambda: bool(store.fact(_TOPIC, serial) and not store.fact("takeover", serial))

    def news(self) -> list[str]:
        return self._keeper.take_news() if self._keeper else []

    def end(self) -> None:
        if self._keeper:
            self._keeper.release()
