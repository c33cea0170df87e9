"""`getprop`, `settings`, `wm` and `ip`."""

import re
import time

from phonewright.sim.android.commands.base import Call, Reply, lines, unknown_command
from phonewright.sim.android.phone import MODEL
from phonewright.sim.core.phone import Phone
from phonewright.sim.core.state import API_LEVELS


def _properties(phone: Phone) -> dict[str, str]:
    xiaomi = {"ro.miui.ui.version.name": "V140", "persist.security.adbinput": "0"}
    return {
        "ro.build.version.release": str(phone.build.android),
        "ro.build.version.sdk": str(API_LEVELS[phone.build.android]),
        "ro.build.version.security_patch": phone.build.security_patch,
        "ro.product.model": MODEL,
        "ro.serialno": phone.serial,
        **({"sys.boot_completed": "1"} if time.monotonic() >= phone.emulator.booted_at else {}),
        **({"ro.kernel.qemu": "1", "ro.boot.qemu.avd_name": phone.emulator.avd} if phone.build.emulator else {}),
        **(xiaomi if phone.faults.armed("inject_denied") else {}),
    }


async def getprop(call: Call) -> Reply:
    properties = _properties(call.phone)
    if call.args:
        return lines(properties.get(call.args[0], ""))
    return lines(*(f"[{name}]: [{value}]" for name, value in properties.items()))


async def settings(call: Call) -> Reply:
    match call.args:
        case ["get", _, name]:
            return lines(call.phone.settings.get(name, "null"))
        case ["put", _, name, value]:
            call.phone.settings[name] = value
            return Reply()
    return Reply(err="Invalid command\n", status=255)


async def wm(call: Call) -> Reply:
    phone = call.phone
    match call.args:
        case ["size"]:
            override = ["Override size: {}x{}".format(*phone.override_size)] if phone.override_size else []
            return lines("Physical size: {}x{}".format(*phone.panel), *override)
        case ["size", size]:
            given = re.fullmatch(r"([1-9]\d{2,3})x([1-9]\d{2,3})", size)
            phone.override_size = (int(given[1]), int(given[2])) if given else None
        case ["density"]:
            return lines("Physical density: 420")
        case ["dismiss-keyguard"]:
            phone.dismiss_keyguard()
        case _:
            return unknown_command(call)
    return Reply()


async def ip(call: Call) -> Reply:
    """Mobile data comes first, as it often does. Wi-Fi has the loopback address, where the phone really is."""
    links = {"rmnet_data0": "100.64.7.21"}
    if call.phone.settings["wifi_on"] == "1":
        links["wlan0"] = "127.0.0.1"
    if "route" in call.args:
        row = "{net}.0/24 dev {name} proto kernel scope link src {at}"
    else:
        row = "3: {name}: <UP> mtu 1500\n    inet {at}/24 scope global {name}"
    return lines(*(row.format(name=name, at=at, net=at.rpartition(".")[0]) for name, at in links.items()))
