"""Daily runs: each is one of Phonewright's schedules, which a job of Hermes's cron starts and reports on.

So it is the owner's to set, unlocks the phone, and runs once for each due time, whoever else keeps schedules going.
"""

import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from . import host, program
from .program import PluginError

_NUMBERS = {
    **{name: number for number, name in enumerate("sun mon tue wed thu fri sat".split())},
    **{name: number for number, name in enumerate("jan feb mar apr may jun jul aug sep oct nov dec".split(), 1)},
}
_SCRIPT = '''"""Written by the phonewright plugin. `/routines daily {routine} off` removes it."""

import importlib
import importlib.util
import sys

spec = importlib.util.spec_from_file_location("phonewright_plugin", {package!r})
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
importlib.import_module("phonewright_plugin.alarm").ring({number}, {deliver!r})
'''


def start(name: str, words: list[str], deliver: str) -> str:
    """Schedule a routine. With no time given, add jobs for the schedules that it has already."""
    if words:
        zone = host.time_zone()
        added = program.value("schedule", "add", *_options(words), *([f"--tz={zone}"] if zone else []), "--", name)
        try:
            _add_job(added, deliver)
        except PluginError:
            program.value("schedule", "remove", str(added["id"]))
            raise
        schedules = [added]
    elif schedules := _schedules_of(name):
        for each in schedules:
            _check_zone(each)
            _remove_job(each["id"])
            _add_job(each, deliver)
    else:
        raise PluginError(f"{name} has no schedule yet. Say when it runs, as in /routines daily {name} 08:00 mon-fri")
    due = min(datetime.fromtimestamp(each["next"], ZoneInfo(each["tz"])) for each in schedules)
    where = "This chat is told how each run ends." if deliver else "Reports are kept in Hermes's cron/output folder."
    said = f"{name} next runs on {due:%a %d %b at %H:%M} ({due.tzinfo}), with no model, if `hermes gateway` is running."
    if any(each["approved"] for each in program.value("routine", "list") if each["name"] == name):
        return f"{said} {where}"
    return f"{said} {where} To approve its latest version: `/routines allow {name}`"


def stop(name: str) -> str:
    if not (schedules := _schedules_of(name)):
        raise PluginError(f"{name} has no schedule.")
    for each in schedules:
        program.value("schedule", "remove", str(each["id"]))
        _remove_job(each["id"])
    return f"{name} is no longer scheduled."


def script_of(number: int) -> Path:
    return host.home() / "scripts" / f"phonewright-{number}.py"


def told_file(number: int) -> Path:
    """The file that holds the outcome last reported to the chat."""
    return host.data_folder("told") / f"{number}.json"


def note_told(schedule: dict[str, Any]) -> None:
    told_file(schedule["id"]).write_text(outcome_key(schedule), encoding="utf-8")


def outcome_key(schedule: dict[str, Any]) -> str:
    last = schedule["last"] or {}
    return json.dumps([last.get("due"), last.get("status"), last.get("request")])


def create_job(number: int, when: str, deliver: str, name: str) -> None:
    options = [f"--script={script_of(number).name}", "--no-agent", f"--name={name}", f"--deliver={deliver or 'local'}"]
    if "Created job" not in (said := _cron("create", when, *options)):
        raise PluginError(f"Hermes's cron did not take the job. {said[-500:]}")


def forget(number: int) -> None:
    script_of(number).unlink(missing_ok=True)
    told_file(number).unlink(missing_ok=True)


def _options(words: list[str]) -> list[str]:
    time, *days = [word for word in words if "=" not in word and word.lower() not in ("at", "--at")] or [""]
    if days and days[0].lower().replace(".", "") in ("am", "pm"):
        time += days.pop(0)
    params = [f"--param={word}" for word in words if "=" in word]
    return [f"--at={time}", *([f"--days={' '.join(days)}"] if days else []), *params]


def _in_digits(cron: str) -> str:
    # Hermes takes no names in a cron line.
    return re.sub("[a-z]{3}", lambda name: str(_NUMBERS.get(name[0], name[0])), cron.replace("-sun", "-7"))


def _schedules_of(name: str) -> list[dict[str, Any]]:
    return [each for each in program.value("schedule", "list") if each["routine"] == name and each["cron"]]


def _check_zone(schedule: dict[str, Any]) -> None:
    """Raise unless the schedule is in Hermes's time zone, which its cron uses for all jobs."""
    if not schedule["next"]:
        raise PluginError(f"Schedule {schedule['id']} is not going to be due. Resume it, or make it again.")
    ours = ZoneInfo(schedule["tz"])
    theirs = ZoneInfo(zone) if (zone := host.time_zone()) else None
    moments = [datetime.fromtimestamp(schedule["next"] + week * 7 * 86400, ours) for week in range(53)]
    if any(each.utcoffset() != each.astimezone(theirs).utcoffset() for each in moments):
        raise PluginError(
            f"Schedule {schedule['id']} is in {ours}, and Hermes is not. Make it again in Hermes's time zone."
        )


def _add_job(schedule: dict[str, Any], deliver: str) -> None:
    number = schedule["id"]
    package = str(Path(__file__).with_name("__init__.py"))
    code = _SCRIPT.format(routine=schedule["routine"], package=package, number=number, deliver=deliver)
    try:
        script_of(number).parent.mkdir(parents=True, exist_ok=True)
        script_of(number).write_text(code, encoding="utf-8")
        note_told(schedule)
        create_job(number, _in_digits(schedule["cron"]), deliver, script_of(number).stem)
    except (OSError, PluginError) as error:
        with suppress(OSError):
            forget(number)
        raise PluginError(f"It was not scheduled. {error}") from None


def _remove_job(number: int) -> None:
    if script_of(number).exists():
        _cron("remove", script_of(number).stem)
        forget(number)


def _cron(*arguments: str) -> str:
    home = host.home()
    # Given only the default profile's folder, Hermes would go to whichever profile was last chosen.
    profile = [] if home.parent.name == "profiles" else ["--profile=default"]
    ran = subprocess.run(
        [sys.executable, "-m", "hermes_cli.main", *profile, "cron", *arguments],
        env=os.environ | {"HERMES_HOME": str(home), "PYTHONUTF8": "1"},
        # Python looks for modules in the working folder first, and that may be a project of the user's.
        cwd=script_of(0).parent,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    return (ran.stderr + ran.stdout).strip()
