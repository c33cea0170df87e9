"""Finds, opens and checks iPhones. Nothing is asked of an address that the owner did not give."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urlsplit

from phonewright.config import Settings
from phonewright.devices import simulated
from phonewright.devices.backends import choose
from phonewright.devices.connection import is_loopback
from phonewright.devices.ios.device import IosDevice, XcodeOnlyDevice, XcodeTarget
from phonewright.devices.ios.parse_xcode import Handset
from phonewright.devices.ios.wda import START_REMEDY, Wda
from phonewright.devices.ios.xcode import Xcode
from phonewright.devices.protocol import Capability, Finding, Listing
from phonewright.errors import DeviceUnavailable, PhonewrightError, SettingsError

_SIMULATED = f"ios:{simulated.SERIAL}"
_SET_UP = "Start WebDriverAgent on it and set PHONEWRIGHT_WDA_URL; `phonewright doctor --device ios:` gives the steps."
_PROBE_SECONDS = 3
# A simulator's is a UUID; a phone's has two groups, or on old models one.
_SIMULATORS_UDID = re.compile(r"[0-9A-F]{8}(-[0-9A-F]{4}){3}-[0-9A-F]{12}", re.I)
_PHONES_UDID = re.compile(r"[0-9A-F]{8}-[0-9A-F]{16}|[0-9A-F]{40}", re.I)
_ENTRY = re.compile(r"(?:(?:ios:)?([\w.-]+)\s*=\s*)?(\S+)", re.I)
_STEPS = (
    "On the iPhone, turn on Developer Mode in Privacy & Security, then Enable UI Automation in Developer.",
    "On a Mac, open WebDriverAgent.xcodeproj from github.com/appium/WebDriverAgent, and sign WebDriverAgentRunner.",
    "Start it: xcodebuild test -scheme WebDriverAgentRunner -destination id=UDID",
    "For a phone on a cable, forward its port: iproxy 8100:8100",
    "Set PHONEWRIGHT_WDA_URL to UDID=http://127.0.0.1:8100, and run doctor again.",
)


def listings(settings: Settings) -> list[Listing]:
    # Xcode is slow, and on a Mac without it `xcrun` offers to install it, so it is asked only once one is named.
    return _listings(settings) if settings.wda_url or settings.xcrun else []


def open(settings: Settings, serial: str) -> IosDevice | XcodeOnlyDevice:
    if serial.lower() == _SIMULATED:
        return _simulated(settings)
    agents = _configured_agents(settings)
    rows = [Listing(f"ios:{name}", "device") for name in agents]
    # Xcode is left out where WebDriverAgent alone settles which phone is meant.
    is_settled = any(serial.lower() in ("ios:", row.serial.lower()) for row in rows)
    targets = {} if is_settled else _xcode_targets(settings)
    rows += [_without_wda(target.handset) for udid, target in targets.items() if udid not in map(str.lower, agents)]
    serial = choose(rows, serial, "iPhone", _SET_UP).serial
    name = serial.removeprefix("ios:")
    if name not in agents:
        return XcodeOnlyDevice(serial, targets[name.lower()])
    _check_running(agents[name])
    return IosDevice(serial, agents[name], _xcode_target(settings, name), settings.home / "cache")


def examine(settings: Settings, serial: str | None) -> Iterator[Finding]:
    if serial and serial != "ios:":
        serials = [serial]
    else:
        serials = [row.serial for row in (_listings(settings) if serial else listings(settings))]
    if serial and not serials:
        yield Finding("problem", "ios", "no iPhone is set up", steps(has_xcode=bool(Xcode.find(settings))))
    for each in serials:
        try:
            yield from _examine_phone(open(settings, each))
        except PhonewrightError as error:
            is_down = error.remedy in (START_REMEDY, _SET_UP)
            remedy = steps(has_xcode=bool(Xcode.find(settings))) if is_down else error.remedy
            yield Finding("problem", each, error.message, remedy)


def _listings(settings: Settings) -> list[Listing]:
    agents = _configured_agents(settings)
    targets = _xcode_targets(settings)
    rows = []
    for name, wda in agents.items():
        target = targets.pop(name.lower(), None)
        model = target.handset.name if target else "iPhone"
        try:
            _check_running(wda, _PROBE_SECONDS)
            rows.append(Listing(f"ios:{name}", "device", model))
        except DeviceUnavailable as error:
            rows.append(Listing(f"ios:{name}", "offline", model, error.remedy))
    return rows + [_without_wda(target.handset) for target in targets.values()]


def _check_running(wda: Wda, timeout: float | None = None) -> None:
    try:
        wda.status(timeout)
    except PhonewrightError as error:
        # A forwarded port takes the connection, and drops it, when nothing listens on the phone.
        raise DeviceUnavailable(error.message, START_REMEDY) from None


def _without_wda(handset: Handset) -> Listing:
    return Listing(f"ios:{handset.udid}", "limited", handset.name, _SET_UP)


def _xcode_targets(settings: Settings) -> dict[str, XcodeTarget]:
    with suppress(PhonewrightError):
        if xcode := Xcode.find(settings):
            return {each.udid.lower(): XcodeTarget(xcode, each) for each in xcode.handsets() if each.is_up}
    return {}


def _xcode_target(settings: Settings, name: str) -> XcodeTarget | None:
    """The phone as Xcode knows it, if the owner named it by its UDID. WebDriverAgent cannot tell that."""
    is_simulator = bool(_SIMULATORS_UDID.fullmatch(name))
    xcode = Xcode.find(settings) if is_simulator or _PHONES_UDID.fullmatch(name) else None
    handset = Handset(name.upper() if "-" in name else name, "", is_simulator, is_up=True)
    return XcodeTarget(xcode, handset) if xcode else None


def _simulated(settings: Settings) -> IosDevice:
    address = f"127.0.0.1:{simulated.port_of(settings, 'wda')}"
    stand_in = (sys.executable, "-P", "-m", "phonewright.sim.ios.xcrun", str(simulated.port_of(settings, "port")))
    handset = Handset("booted", "", is_simulator=True, is_up=True)
    target = XcodeTarget(Xcode(stand_in, settings.command_timeout), handset)
    wda = Wda(f"http://{address}", address, settings.command_timeout)
    return IosDevice(_SIMULATED, wda, target, settings.home / "cache")


def _configured_agents(settings: Settings) -> dict[str, Wda]:
    """The WebDriverAgents in PHONEWRIGHT_WDA_URL, by the name given to each phone or else its address."""
    found: dict[str, Wda] = {}
    for entry in filter(None, (part.strip() for part in re.split(r"[,\n]", settings.wda_url or ""))):
        parts = _ENTRY.fullmatch(entry)
        name, given = parts.groups() if parts else ("", "")
        url, address = _url_and_address(given)
        name = name or address
        if name.lower() in map(str.lower, [*found, "sim"]) or any(url == other.url for other in found.values()):
            raise _bad_setting("names a phone twice, or calls one sim")
        found[name] = Wda(url, address, settings.command_timeout)
    return found


def _url_and_address(given: str) -> tuple[str, str]:
    try:
        url = urlsplit(given if "://" in given else f"http://{given}")
        host = url.hostname
        port = url.port
    except ValueError:
        host = None
    if not host or url.scheme not in ("http", "https") or url.query or url.fragment:
        raise _bad_setting("holds something that is not an http address")
    # One phone must have one serial, or two writers could hold it at once.
    if host == "localhost":
        host = "127.0.0.1"
    elif ":" in host:
        host = f"[{host}]"
    return url.geturl().rstrip("/"), f"{host}:{port}" if port else host


def _bad_setting(problem: str) -> SettingsError:
    remedy = "Write it as http://127.0.0.1:8100, or as UDID=URL for each phone, with commas between."
    return SettingsError(f"PHONEWRIGHT_WDA_URL {problem}.", remedy)


def steps(*, has_xcode: bool) -> str:
    find = "`phonewright ios list` gives the UDID." if has_xcode else "With no Xcode here, leave out UDID=."
    lines = [f"{number}. {step}" for number, step in enumerate(_STEPS, 1)]
    return "\n".join([*lines, f"{find} To try a simulated one first, use --device ios:sim."])


def _examine_phone(device: IosDevice | XcodeOnlyDevice) -> Iterator[Finding]:
    name = device.serial
    if isinstance(device, XcodeOnlyDevice):
        pictures = Capability.SCREENSHOT in device.capabilities
        works = f"listing, installing and opening apps, {'links and screenshots' if pictures else 'and web links'}"
        lacks = f"reading the screen, {'' if pictures else 'screenshots, '}taps and typing"
        yield Finding("warning", name, f"without WebDriverAgent, {works} work; {lacks} do not", steps(has_xcode=True))
        return
    system = device.wda.status().get("os")
    version = system.get("version", "") if isinstance(system, dict) else ""
    yield Finding("ok", name, f"iOS {version}, through WebDriverAgent at {device.wda.name}")
    url = urlsplit(device.wda.url)
    if url.scheme == "http" and not is_loopback(url.hostname or ""):
        detail = "WebDriverAgent is reached over the network with no encryption, so typed secrets can be read there"
        yield Finding("warning", name, detail, "Forward its port over USB or SSH, and use 127.0.0.1.")
    if not device.is_virtual():
        detail = "WebDriverAgent has no password, so anyone on the iPhone's Wi-Fi may be able to drive it"
        yield Finding("warning", name, detail, "Start it with USE_IP=127.0.0.1, or use a network that you trust.")
    screen = device.observe()
    if screen.locked:
        yield Finding("warning", name, "it is locked", "Unlock it before giving it a task.")
    if screen.unreadable:
        remedy = "Go to the home screen, and run doctor again."
        yield Finding("problem", name, f"the screen cannot be read: {screen.unreadable}", remedy)
    else:
        yield Finding("ok", name, "the screen can be read ({}x{}), and screenshots work".format(*screen.size))
    if Capability.APP_LIST in device.capabilities:
        yield Finding("ok", name, f"Xcode lists {len(device.apps())} apps")
    else:
        detail = "its apps cannot be listed, so each is opened by its bundle id or its icon the first time"
        yield Finding("warning", name, detail, "On a Mac with Xcode, set PHONEWRIGHT_WDA_URL to UDID=URL.")
    yield Finding("ok", name, "text messages cannot be read, so codes come by webhook, mail or `phonewright inbox add`")
