"""Parsers of what `simctl` and `devicectl` print."""

import re
from dataclasses import dataclass
from typing import Any

from phonewright.devices.protocol import App
from phonewright.screen.parse.common import text_of

_BUNDLE = re.compile(r'^ {4}"?([\w.-]+)"? = +\{\n(.*?)^ {4}\};', re.M | re.S)


@dataclass(frozen=True)
class Handset:
    """An iPhone or simulator that Xcode lists."""

    udid: str
    name: str
    is_simulator: bool
    #: Booted, or connected.
    is_up: bool


def parse_simulators(listed: Any) -> list[Handset]:
    return [
        Handset(each["udid"], each["name"], True, each["state"] == "Booted")
        for runtime, devices in listed["devices"].items()
        for each in devices
        if "iOS" in runtime and each.get("isAvailable", True)
    ]


def parse_phones(result: Any) -> list[Handset]:
    # A paired phone that is within reach has a transport, though its tunnel is down until it is used.
    phones = []
    for each in result["devices"]:
        hardware = each.get("hardwareProperties", {})
        link = each.get("connectionProperties", {})
        if hardware.get("platform") == "iOS" and hardware.get("reality") != "simulated":
            name = hardware.get("marketingName") or each.get("deviceProperties", {}).get("name", "")
            is_up = bool(link.get("transportType")) and link.get("tunnelState") != "unavailable"
            phones.append(Handset(hardware.get("udid") or each["identifier"], name, False, is_up))
    return phones


def parse_simulator_apps(plist: str) -> list[App]:
    # `listapps` prints the old NeXTSTEP kind of property list, which `plistlib` cannot read.
    apps = []
    for bundle, body in _BUNDLE.findall(plist.replace("\r\n", "\n")):
        name = re.search(r"^ {8}CFBundleDisplayName = (.*);$", body, re.M)
        apps.append(App(bundle, (_unquoted(name[1]),) if name else ()))
    return apps


def parse_phone_apps(result: Any) -> list[App]:
    shown = (each for each in result["apps"] if not each.get("hidden"))
    return [App(each["bundleIdentifier"], (each["name"],) if each.get("name") else ()) for each in shown]


def _unquoted(text: str) -> str:
    text = text.removeprefix('"').removesuffix('"')
    text = re.sub(r"\\(?:U([0-9a-fA-F]{4})|(.))", lambda found: found[2] or chr(int(found[1], 16)), text)
    return text_of(text)
