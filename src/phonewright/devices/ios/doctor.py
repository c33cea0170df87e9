"""Checks an iPhone, and says what works and how to set up the rest."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from phonewright.devices.connection import is_loopback
from phonewright.devices.ios.device import IosDevice, XcodeOnlyDevice
from phonewright.devices.protocol import Capability, Finding

_STEPS = (
    "On the iPhone, turn on Developer Mode in Privacy & Security, then Enable UI Automation in Developer.",
    "On a Mac, open WebDriverAgent.xcodeproj from github.com/appium/WebDriverAgent, and sign WebDriverAgentRunner.",
    "Start it: xcodebuild test -scheme WebDriverAgentRunner -destination id=UDID",
    "For a phone on a cable, forward its port: iproxy 8100:8100",
    "Set PHONEWRIGHT_WDA_URL to UDID=http://127.0.0.1:8100, and run doctor again.",
)


def steps(*, has_xcode: bool) -> str:
    find = "`phonewright ios list` gives the UDID." if has_xcode else "With no Xcode here, leave out UDID=."
    lines = [f"{number}. {step}" for number, step in enumerate(_STEPS, 1)]
    return "\n".join([*lines, f"{find} To try a simulated one first, use --device ios:sim."])


def examine(device: IosDevice | XcodeOnlyDevice) -> Iterator[Finding]:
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
