"""Reaching a phone over the network. adb answers OKAY to a failed connect, so the text decides."""

import re

from phonewright.advice import Advice
from phonewright.devices.android.adb.client import AdbServer
from phonewright.devices.android.adb.shell import Shell
from phonewright.errors import DeviceError, DeviceUnavailable, UsageError

DEFAULT_PORT = 5555
_ADDRESS = re.compile(r"(?P<host>\w[\w.-]*|\[[0-9a-fA-F:.%\w]+\])(?::(?P<port>\d{1,5}))?", re.ASCII)


def connect(server: AdbServer, address: str) -> str:
    address = _host_and_port(address, DEFAULT_PORT)
    said = server.query(f"host:connect:{address}").strip()
    if "failed to authenticate" in said:
        raise DeviceUnavailable(f"{address} has not allowed this computer.", "Accept the prompt on the phone.")
    if not said.startswith(("connected to", "already connected to")):
        raise DeviceUnavailable(
            f"adb could not connect: {said}",
            "Check that the phone is on this network with wireless debugging on, and pair it first if it is new.",
        )
    return address


def disconnect(server: AdbServer, address: str | None) -> str:
    address = address and _host_and_port(address, DEFAULT_PORT)
    try:
        return server.query(f"host:disconnect:{address or ''}").strip()
    except DeviceError:
        raise DeviceError(f"{address} is not connected.", Advice.LIST_PHONES()) from None


def pair(server: AdbServer, address: str, code: str) -> str:
    address = _host_and_port(address, None)
    code = "".join(code.split())
    if not re.fullmatch(r"[0-9]{6}", code):
        raise UsageError("A pairing code is six digits.", 'Read it from "Pair device with pairing code" on the phone.')
    try:
        said = server.query(f"host:pair:{code}:{address}").strip()
    except DeviceError:
        raise DeviceError("This adb is too old to pair.", "Install platform-tools 30 or later.") from None
    if not said.startswith("Successfully paired"):
        raise DeviceUnavailable(
            f"Pairing did not work: {said}", "Keep the pairing dialog open, and use the port and code that it shows."
        )
    return said


def enable_tcpip(shell: Shell, port: int) -> str:
    """Make a cabled phone listen on the network. Returns the address to connect to."""
    # Asked first, because the phone's adb restarts and drops the link.
    host = wifi_address(shell)
    if host is None:
        raise DeviceError("The phone has no Wi-Fi address.", "Join it to the same network as this computer.")
    said = shell.server.raw(shell.serial, f"tcpip:{port}").decode(errors="replace")
    if "restarting in TCP mode" not in said:
        raise DeviceError(f"The phone did not switch to TCP/IP mode: {said.strip()}", "Use `phonewright pair` instead.")
    return f"{host}:{port}"


def wifi_address(shell: Shell) -> str | None:
    return parse_wifi_address(shell.script("ip -f inet addr show; ip route").text)


def parse_wifi_address(text: str) -> str | None:
    # Mobile data has an address too, and is often listed first; nothing can connect to that one.
    local = r"(?:s?wlan|wifi|eth|ap)\d+"
    found = re.search(rf"inet ([\d.]+)/.* {local}\s*$|dev {local} .*src ([\d.]+)", text, re.M)
    return (found[1] or found[2]) if found else None


def _host_and_port(address: str, default_port: int | None) -> str:
    found = _ADDRESS.fullmatch(address.strip())
    port = int(found["port"] or default_port or 0) if found else 0
    if not found or not 0 < port < 65536:
        raise UsageError(f"{address!r} is not a HOST:PORT address.", "Copy it from Wireless debugging on the phone.")
    return f"{found['host']}:{port}"
