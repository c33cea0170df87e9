"""The emulator's console and its snapshots. Each line is a command, answered by OK or KO."""

import asyncio
import copy
import posixpath
import re
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from bashkit import FileSystem

from phonewright.sim.core.phone import Phone
from phonewright.sim.core.state import BATTERY_STATUSES, Snapshot

_WELCOME = "Android Console: type 'help' for a list of commands"
_CHALLENGE = (
    "Android Console: Authentication required",
    "Android Console: type 'auth <auth_token>' to authenticate",
    "Android Console: you can find your <auth_token> in",
    "'~/.emulator_console_auth_token'",
)
_SPEED = r"gsm|hscsd|gprs|edge|umts|hsdpa|lte|evdo|full|\d+(:\d+)?"
_DELAY = r"gprs|edge|umts|none|\d+(:\d+)?"
# These belong to the emulator or the test, so snapshots leave them out.
_NOT_SAVED = {"serial", "device_port", "last_used", "emulator", "faults", "inputs", "commands", "counts", "_due"}
_ESCAPE = re.compile(r"\\(?:[n\\]|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4})")


class _CommandError(Exception):
    pass


async def serve_console(phone: Phone, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    def say(*lines: str) -> None:
        writer.write("".join(f"{line}\r\n" for line in lines).encode())

    emulator = phone.emulator
    admitted = not emulator.token
    say(*([_WELCOME] if admitted else _CHALLENGE), "OK")
    with suppress(ConnectionError, ValueError, asyncio.CancelledError):
        while (line := (await reader.readline()).decode(errors="replace")) and line.strip() not in ("quit", "exit"):
            verb, _, rest = line.rstrip("\r\n").partition(" ")
            if verb == "auth":
                admitted = rest == emulator.token
                mismatch = "KO: authentication token does not match ~/.emulator_console_auth_token"
                say(*([_WELCOME, "OK"] if admitted else [mismatch]))
                continue
            phone.commands.append(["console", verb, *rest.split()])
            if admitted and verb == "kill":
                say("OK: killing emulator, bye bye", "OK")
                emulator.killed.set()
                break
            try:
                if verb not in _COMMANDS or not (admitted or line.split() in (["ping"], ["avd", "name"])):
                    raise _CommandError("unknown command, try 'help'")
                phone.catch_up()
                say(*_COMMANDS[verb](phone, rest), "OK")
            except _CommandError as error:
                say(f"KO: {error}")
    writer.close()


def _avd(phone: Phone, rest: str) -> list[str]:
    snapshots = phone.emulator.snapshots
    match rest.split():
        case ["name"]:
            return [phone.emulator.avd]
        case ["status"]:
            return ["virtual device is running"]
        case ["snapshot", "list"]:
            return _snapshot_table(snapshots) if snapshots else ["There is no snapshot available."]
        case ["snapshot", "save", name]:
            state = {key: value for key, value in vars(phone).items() if key not in _NOT_SAVED}
            snapshots[name] = Snapshot(_copy(phone, state), time.time())
        case ["snapshot", "load", name]:
            if name not in snapshots:
                raise _CommandError(f"Device 'cache' does not have the requested snapshot '{name}'")
            vars(phone).update(_copy(phone, snapshots[name].state), _due=[])
        case ["snapshot", "delete" | "del", name]:
            snapshots.pop(name, None)  # the real one also accepts a missing name
        case _:
            raise _CommandError("bad sub-command")
    return []


def _snapshot_table(snapshots: dict[str, Snapshot]) -> list[str]:
    row = "{:<10}{:<20} {:>7}{:>20}{:>15}".format
    dated = {name: time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(each.time)) for name, each in snapshots.items()}
    return [
        "List of snapshots present on all disks:",
        row("ID", "TAG", "VM SIZE", "DATE", "VM CLOCK"),
        *(row("--", name, "68M", date, "00:02:10.039") for name, date in dated.items()),
    ]


def _geo(phone: Phone, rest: str) -> list[str]:
    verb, *words = rest.split() or [""]
    if verb != "fix" or len(words) < 2:
        raise _CommandError("not enough arguments: see 'help geo fix' for details")
    try:
        phone.hardware.place = dict(zip(("longitude", "latitude", "altitude"), map(float, words), strict=False))
    except ValueError:
        raise _CommandError("argument is not a number") from None
    return []


def _power(phone: Phone, rest: str) -> list[str]:
    match rest.split():
        case ["capacity", level] if level.isdecimal() and int(level) <= 100:
            phone.hardware.battery_level = int(level)
        case ["ac", "on" | "off" as state]:
            phone.hardware.on_mains = state == "on"
        case ["status", status] if status in BATTERY_STATUSES:
            phone.hardware.battery_status = status
        case _:
            raise _CommandError("bad sub-command")
    return []


def _network(phone: Phone, rest: str) -> list[str]:
    match rest.split():
        case ["speed", speed] if re.fullmatch(_SPEED, speed):
            phone.hardware.network_speed = speed
        case ["delay", delay] if re.fullmatch(_DELAY, delay):
            phone.hardware.network_delay = delay
        case _:
            raise _CommandError("invalid argument, see 'help network' for valid values")
    return []


def _sms(phone: Phone, rest: str) -> list[str]:
    sent = re.fullmatch(r"send +(\S+) (.+)", rest)
    if not sent:
        raise _CommandError("missing argument, try 'sms send <phonenumber> <text message>'")
    if not re.fullmatch(r"\+?\d+", sent[1]):
        raise _CommandError("bad phone number format, must be [+](0-9)*")
    if "\\" in _ESCAPE.sub("", sent[2]):
        raise _CommandError("badly formatted text")
    text = _ESCAPE.sub(lambda escape: escape[0].encode().decode("unicode_escape"), sent[2])
    # As in the emulator, each character becomes one unit of UTF-16, whatever its size.
    units = b"".join((ord(each) & 0xFFFF).to_bytes(2) for each in text)
    phone.add_sms(sent[1], units.decode("utf-16-be", errors="replace"))
    return []


_COMMANDS: dict[str, Callable[[Phone, str], list[str]]] = {
    "avd": _avd,
    "geo": _geo,
    "network": _network,
    "ping": lambda phone, rest: ["I am alive!"],
    "power": _power,
    "sms": _sms,
}


def _copy(phone: Phone, state: dict[str, Any]) -> dict[str, Any]:
    copies: dict[int, Any] = {id(phone): phone}
    for disk in state["disks"].values():
        copies[id(disk)] = _copy_folder(disk, FileSystem(), "/")
    copied = copy.deepcopy(state, copies)
    for app in copied["apps"].values():
        # A dialog's buttons are closures, which would go on acting on the original.
        app.alert = None
        app.dialog_owner = ""
    return copied


def _copy_folder(source: FileSystem, target: FileSystem, folder: str) -> FileSystem:
    target.mkdir(folder, recursive=True)
    for entry in source.read_dir(folder):
        path = posixpath.join(folder, entry["name"])
        kind = entry["metadata"]["file_type"]
        if kind == "directory":
            _copy_folder(source, target, path)
        elif kind == "file" and folder != "/dev":
            target.write_file(path, source.read_file(path))
    return target
