"""The simulator's three phones, and a stand-in for Xcode."""

import json
import os
import shlex
from pathlib import Path

from PIL import Image

from phonewright.sim.remote import Remote

SIMULATOR = "5A1B2C3D-0000-4000-8000-00000000A11C"
SHUT_DOWN = "5A1B2C3D-0000-4000-8000-00000000B0B0"
PHONE = "00008120-001A2B3C4D5E601E"
_SIMULATORS = {
    "com.apple.CoreSimulator.SimRuntime.iOS-18-6": [
        {"udid": SIMULATOR, "name": "iPhone 16", "state": "Booted", "isAvailable": True},
        {"udid": SHUT_DOWN, "name": "iPhone SE", "state": "Shutdown", "isAvailable": True},
        {"udid": "gone", "name": "iPhone 8", "state": "Shutdown", "isAvailable": False},
    ],
    "com.apple.CoreSimulator.SimRuntime.watchOS-11-0": [{"udid": "watch", "name": "Apple Watch", "state": "Booted"}],
}
_PHONES = [
    {
        "identifier": "C0FFEE00-0000-4000-8000-000000000001",
        "connectionProperties": {"transportType": "wired", "tunnelState": "disconnected"},
        "hardwareProperties": {"udid": PHONE, "platform": "iOS", "marketingName": "iPhone 15 Pro"},
    },
    {
        "identifier": "C0FFEE00-0000-4000-8000-000000000002",
        "connectionProperties": {"tunnelState": "unavailable"},
        "hardwareProperties": {"udid": "00008030-000000000000002E", "platform": "iOS", "marketingName": "iPhone 11"},
    },
]
_LISTED_APPS = """{
    "com.apple.Preferences" =     {
        CFBundleDisplayName = Settings;
    };
    "com.example.my-bank" =     {
        CFBundleDisplayName = "\\U94f6\\U884c \\"One\\"";
        GroupContainers =         {
            "group.example" = "file:///x/";
        };
    };
}"""


def inside(sim, serial):
    """One of the simulator's phones, as new."""
    remote = Remote(sim.port, serial)
    remote.reset()
    return remote


def kinds(remote):
    return [(each["kind"], each["hit"] or each.get("key") or each.get("text") or "") for each in remote.inputs()]


def fake_xcode(monkeypatch):
    """Returns a function that gives the arguments of each call so far that was not a listing."""
    program = Path(os.environ["PHONEWRIGHT_HOME"]).with_name("xcrun")
    log, picture = program.with_suffix(".log"), program.with_suffix(".png")
    Image.new("RGB", (118, 256), "teal").save(picture)
    phone_apps = [{"bundleIdentifier": "com.example.my-bank", "name": "Bank"}]

    def say(value):
        return f"printf '%s\\n' {shlex.quote(value if isinstance(value, str) else json.dumps(value))}"

    program.write_text(f"""#!/bin/sh
for word; do [ "$last" = --json-output ] && out=$word; last=$word; done
case "$*" in
  "simctl list devices -j") {say({"devices": _SIMULATORS})} ;;
  "simctl listapps "*) {say(_LISTED_APPS)} ;;
  "simctl io "*) cp {shlex.quote(str(picture))} "$last" ;;
  "devicectl list devices "*) {say({"result": {"devices": _PHONES}})} > "$out" ;;
  "devicectl device info apps "*) {say({"result": {"apps": phone_apps}})} > "$out" ;;
  *broken*) echo "An error was encountered processing the command" >&2; exit 1 ;;
  *) (printf '%s\\t' "$@"; echo) >> {shlex.quote(str(log))}; [ -z "$out" ] || {say({"result": {}})} > "$out" ;;
esac
""")
    program.chmod(0o755)
    log.write_text("")
    monkeypatch.setenv("PHONEWRIGHT_XCRUN", str(program))

    def calls():
        lines = [line.split("\t")[:-1] for line in log.read_text().splitlines()]
        return [[word for word in words if not word.endswith(("--quiet", "-output", ".json"))] for words in lines]

    return calls
