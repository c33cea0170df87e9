"""Storage, processes, the battery and the log: `df`, `ps`, `log`, `logcat`, `nohup`, `pgrep`, `kill` and `pkill`."""

import json
import math
import re
import struct
import time

from phonewright.sim.android.commands.base import Call, Reply, lines
from phonewright.sim.core import state
from phonewright.sim.core.phone import Phone

_PRIORITIES = "VDIWEFS"
_LONGEST_SECONDS = 180
_SECONDS_TO_FINISH = 0.05
_UNFINISHED = struct.pack(">I4s8sI4s", 16, b"ftyp", b"mp42\0\0\0\0", 8, b"mdat")
_INDEX = struct.pack(">I4s", 8, b"moov")


async def df(call: Call) -> Reply:
    """The mount is not named /data, and some of the disk is neither used nor available."""
    free = call.phone.free_bytes() // 1024
    used = (state.DISK - state.RESERVED) // 1024 - free
    percent = math.ceil(100 * used / (used + free))
    return lines(
        "Filesystem       1K-blocks     Used Available Use% Mounted on",
        f"/dev/block/dm-31 {state.DISK // 1024:9} {used} {free:9}  {percent}% /data/user/0",
    )


async def ps(call: Call) -> Reply:
    """Android 7 lists everything unasked, and takes -A for a name. Later ones list only this shell without it."""
    phone = call.phone
    processes = [("shell", 31990, "sh")]
    if ("-A" in call.args) == (phone.build.android >= 8):
        processes += [("root", 1, "init"), ("system", state.SYSTEM_SERVER_PID, "system_server")]
        for name, package in phone.packages().items():
            user = "system" if package.uid == state.SYSTEM_UID else f"u0_a{package.uid - 10000}"
            # An app that is not on the screen may have only a service's process.
            if name in phone.system.running:
                processes.append((user, state.pid_of(name), name if name == phone.app.package else f"{name}:remote"))
    rows = [f"{user:<12} {pid:>5}   321 14210688  91240 0{0:20} S {name}" for user, pid, name in processes]
    return lines("USER           PID  PPID      VSZ    RSS WCHAN            ADDR S NAME", *rows)


def dump_battery(phone: Phone) -> list[str]:
    hardware = phone.hardware
    return [
        "Current Battery Service state:",
        f"  AC powered: {str(hardware.on_mains).lower()}",
        "  USB powered: false",
        "  Wireless powered: false",
        "  Max charging voltage: 5000000",
        f"  status: {state.BATTERY_STATUSES.index(hardware.battery_status) + 1}",
        "  health: 2",
        "  present: true",
        f"  level: {hardware.battery_level}",
        "  scale: 100",
        "  voltage: 4103",
        "  temperature: 284",
        *(["  Capacity level: 3"] if phone.build.android >= 16 else []),
    ]


def dump_disk_stats(phone: Phone) -> list[str]:
    """The sizes are those of Android's daily measurement, so a trim does not show in them. Android 7.0 has none."""
    free, total = phone.free_bytes() // 1024, state.DISK // 1024
    android = phone.build.android
    text = [
        "Latency: 1ms [512B Data Write]",
        *(["Recent Disk Write Speed (kB/s) = 41200"] if android >= 8 else []),
        *(f"{name}-Free: {free}K / {total}K total = {100 * free // total}% free" for name in ("Data", "Cache")),
        "System-Free: 0K / 912340K total = 0% free",
        "File-based Encryption: true",
    ]
    if android < 8 or phone.faults.armed("sizes_unmeasured"):
        return text
    packages = phone.packages()
    code = [each.usage.code * state.MIB for each in packages.values()]
    caches = [each.usage.cache * state.MIB for each in packages.values()]
    # StorageStats counts the cache as data too.
    data = [(each.usage.data + each.usage.cache) * state.MIB for each in packages.values()]
    sizes = {"App": code, "App Data": data} if android >= 9 else {"App": [*map(sum, zip(code, data, strict=True))]}
    files = {"Photos": 18200, "Videos": 12400, "Audio": 900, "Downloads": 1300, "System": 11000, "Other": 2100}
    lists = {"Package Names": list(packages), **{f"{name} Sizes": each for name, each in sizes.items()}}
    return [
        *text,
        *(f"{name} Size: {sum(each)}" for name, each in (sizes | {"App Cache": caches}).items()),
        *(f"{name} Size: {size * state.MIB}" for name, size in files.items()),
        *(
            f"{name}: {json.dumps(each, separators=(',', ':'))}"
            for name, each in (lists | {"Cache Sizes": caches}).items()
        ),
    ]


async def log(call: Call) -> Reply:
    """Writes to the log. `--as PACKAGE` exists only here, since the simulated apps log little."""
    words = list(call.args)
    system = call.phone.system
    app = call.option("--as")
    while words[:1] in (["-p"], ["-t"], ["--as"]):
        del words[:2]
    uid, pid = (system.uid_of(app), state.pid_of(app)) if app else (state.SHELL_UID, 31990)
    system.write_log(uid, pid, (call.option("-p") or "i")[0].upper(), call.option("-t") or "log", " ".join(words))
    return Reply()


async def logcat(call: Call) -> Reply:
    """Prints the log and exits. Filters are `tag:priority`, with `*` for all other tags."""
    if "-c" in call.args:
        call.phone.system.log.clear()
        return Reply()
    least = {found[1]: found[2] for word in call.args if (found := re.fullmatch(r"([^-].*):([VDIWEFS])", word))}
    shown = ["--------- beginning of main"]
    for line in call.phone.system.log:
        if _PRIORITIES.find(line.priority) >= _PRIORITIES.index(least.get(line.tag, least.get("*", "V"))):
            moment = time.strftime("%m-%d %H:%M:%S", time.gmtime(line.time)) + f".{int(line.time % 1 * 1000):03}"
            user = f"{'shell' if line.uid == state.SHELL_UID else line.uid:>5} " if "uid" in call.args else ""
            shown.append(f"{moment} {user}{line.pid:5} {line.pid:5} {line.priority} {line.tag:<8}: {line.text}")
    return lines(*shown)


async def nohup(call: Call) -> Reply:
    """Starts `screenrecord`. Its MP4 has no frames and, as on a phone, gets an index only if it ends cleanly."""
    if call.verb != "screenrecord":
        return Reply(err="nohup: only screenrecord is simulated\n", status=127)
    if call.phone.faults.fires("no_encoder"):
        return Reply(err="ERROR: unable to create video/avc codec instance\n", status=1)
    seconds = float(call.option("--time-limit") or _LONGEST_SECONDS)
    recorders = call.phone.system.recorders
    call.files.write_file(call.args[-1], _UNFINISHED)
    recorders.append(state.Recorder(32000 + len(recorders), call.args, time.time() + seconds))
    return Reply()


async def pgrep(call: Call) -> Reply:
    found = [each.pid for each in _running(call) if re.search(call.args[-1], " ".join(each.argv))]
    return lines(*map(str, found)) if found else Reply(status=1)


async def kill(call: Call) -> Reply:
    recorder = next((each for each in _running(call) if str(each.pid) in call.args), None)
    if recorder is None:
        return Reply(err=f"kill: {''.join(call.args[-1:])}: No such process\n", status=1)
    if call.args[0] in ("-2", "-INT"):
        recorder.ends = time.time() + _SECONDS_TO_FINISH
    else:
        call.phone.system.recorders.remove(recorder)
    return Reply()


def _running(call: Call) -> list[state.Recorder]:
    recorders = call.phone.system.recorders
    for ended in [each for each in recorders if each.ends <= time.time()]:
        recorders.remove(ended)
        if call.files.exists(ended.argv[-1]):
            call.files.write_file(ended.argv[-1], _UNFINISHED + _INDEX)
    return recorders


async def pkill(call: Call) -> Reply:
    """Matches nothing."""
    return Reply(status=1)
