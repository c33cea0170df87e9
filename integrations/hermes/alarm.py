"""The job that Hermes's cron runs for a schedule. Hermes delivers what it prints, if anything."""

import sys
import time
from contextlib import suppress
from typing import Any

from . import daily, program
from .chat import fenced
from .program import PluginError

#: Hermes ends a script after an hour, and a run may still begin at the end of this.
_LONGEST_WAIT_SECONDS = 50 * 60
_POLL_SECONDS = 20


def ring(number: int, deliver: str) -> None:
    """Run what is due, and print its outcome. Scripts in users' Hermes homes call this as `alarm.ring`."""
    try:
        report = _report(number, deliver)
    except PluginError as error:
        sys.exit(str(error))
    sys.stdout.buffer.write(report.encode())


def _report(number: int, deliver: str) -> str:
    file = daily.told_file(number)
    started = time.monotonic()
    while True:
        # Its exit code is that of the runs. The outcome is read afterwards, since `serve` may have made the run.
        with suppress(PluginError):
            program.text("schedule", "run", "--once")
        schedule = next((each for each in program.value("schedule", "list") if each["id"] == number), None)
        if schedule is None:
            return f"Schedule {number} is gone, so nothing ran. End this job: `hermes cron remove phonewright-{number}`"
        status = schedule["last"] and schedule["last"]["status"]
        is_news = bool(status) and not (
            file.exists() and file.read_text(encoding="utf-8") == daily.outcome_key(schedule)
        )
        is_open = status in ("busy", "running") or (status == "pending" and not is_news)
        if is_open and not schedule["paused"] and time.monotonic() - started < _LONGEST_WAIT_SECONDS:
            time.sleep(_POLL_SECONDS)
        elif is_news:
            daily.note_told(schedule)
            return "" if schedule["last"].get("quiet") else _report_text(schedule, deliver)
        else:
            return ""


def _report_text(schedule: dict[str, Any], deliver: str) -> str:
    name = schedule["routine"]
    last = schedule["last"]
    lines = [f"{name}: {last['status']}", fenced(last["message"])]
    if last["status"] == "pending":
        lines.append("Send `/phone` to read the request and answer it.")
        try:
            # Nothing is delivered until this job ends, so the waiting is left to another.
            daily.create_job(schedule["id"], "1m", deliver, f"phonewright-{schedule['id']}-waiting")
        except PluginError as error:
            lines.append(f"Then run `phonewright schedule run --once`. {error}")
    elif last["status"] == "failed":
        lines.append(f'If the app has changed, tell me "fix {name}".')
    return "\n".join(lines)
