"""Open-AutoGLM's helpers for adb."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from phonewright.config import Settings, load_settings
from phonewright.devices.android import backend
from phonewright.devices.android.adb import wireless
from phonewright.errors import PhonewrightError


class ConnectionType(Enum):
    """How adb reaches a phone."""

    USB = "usb"
    WIFI = "wifi"
    REMOTE = "remote"


@dataclass
class DeviceInfo:
    """A phone as adb lists it."""

    device_id: str
    status: str
    connection_type: ConnectionType
    model: str | None = None
    android_version: str | None = None


@dataclass(eq=False)
class ADBConnection:
    """Connects and lists phones, and reports a failure by its return value."""

    adb_path: str = "adb"

    def connect(self, address: str, timeout: int = 10) -> tuple[bool, str]:
        def work() -> str:
            return f"Connected to {wireless.connect(backend.adb_server(self._settings(timeout)), address)}"

        return _outcome(work)

    def disconnect(self, address: str | None = None) -> tuple[bool, str]:
        return _outcome(lambda: wireless.disconnect(backend.adb_server(self._settings()), address) or "Disconnected")

    def enable_tcpip(self, port: int = 5555, device_id: str | None = None) -> tuple[bool, str]:
        def work() -> str:
            address = wireless.enable_tcpip(backend.open_shell(self._settings(), device_id), int(port))
            return f"TCP/IP mode enabled on port {port}. Connect to {address}"

        return _outcome(work)

    def restart_server(self) -> tuple[bool, str]:
        def work() -> str:
            backend.adb_server(self._settings()).restart()
            return "ADB server restarted"

        return _outcome(work)

    def list_devices(self) -> list[DeviceInfo]:
        try:
            listed = backend.list_devices(backend.adb_server(self._settings()))
        except PhonewrightError:
            return []
        return [DeviceInfo(each.serial, each.state, _connection(each.serial), each.model) for each in listed]

    def get_device_info(self, device_id: str | None = None) -> DeviceInfo | None:
        return next((each for each in self.list_devices() if device_id in (None, each.device_id)), None)

    def is_connected(self, device_id: str | None = None) -> bool:
        return any(each.status == "device" and device_id in (None, each.device_id) for each in self.list_devices())

    def get_device_ip(self, device_id: str | None = None) -> str | None:
        try:
            return wireless.wifi_address(backend.open_shell(self._settings(), device_id))
        except PhonewrightError:
            return None

    def _settings(self, timeout: float | None = None) -> Settings:
        given = {"adb": None if self.adb_path == "adb" else self.adb_path, "command_timeout": timeout}
        return load_settings(**{name: value for name, value in given.items() if value})


def list_devices() -> list[DeviceInfo]:
    return ADBConnection().list_devices()


def quick_connect(address: str) -> tuple[bool, str]:
    return ADBConnection().connect(address)


def _connection(serial: str) -> ConnectionType:
    return ConnectionType.REMOTE if ":" in serial else ConnectionType.WIFI if "._adb" in serial else ConnectionType.USB


def _outcome(work: Callable[[], str]) -> tuple[bool, str]:
    try:
        return True, work()
    except PhonewrightError as error:
        return False, f"{error.message} {error.remedy}".strip()
