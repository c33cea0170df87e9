"""Commands for this computer's schedules, and for the PINs with which they unlock phones."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, Any

from typer import Argument, Option

from phonewright.cli import prompts
from phonewright.cli.call import DEVICE, Call, Group
from phonewright.cli.commands.runs import Params, Timeout, parse_params
from phonewright.cli.output import progress
from phonewright.errors import OutcomeUnknown, SecretError, StoreError, UsageError
from phonewright.gate.lock_pin import LockPin
from phonewright.routines.library import Library
from phonewright.routines.schedules import times
from phonewright.routines.schedules.scheduler import Scheduler
from phonewright.routines.schedules.times import in_words, in_zone
from phonewright.routines.schedules.timetable import Schedules, add_schedule
from phonewright.store.schedules import Schedule
from phonewright.units import counted

app = Group("schedule", "Run routines at set times, with no model.")
pin = Group("pin", "The PIN with which a schedule unlocks a phone.", parent=app)

Which = Annotated[str, Argument(metavar="SCHEDULE", help="Its number, or its routine's name.")]
At = Annotated[list[str] | None, Option(metavar="TIME", help="A time of day, such as 08:00.")]
Days = Annotated[list[str] | None, Option(metavar="DAYS", help="With --at: mon-fri, or sat,sun.")]
Cron = Annotated[list[str] | None, Option(metavar="LINE", help="Instead of --at: five cron fields.")]
Zone = Annotated[str | None, Option(metavar="ZONE", help="This computer's time zone by default.")]
Heal = Annotated[bool, "Heal changed targets instead of stopping."]


def cron_line(at: list[str] | None, days: list[str] | None, cron: list[str] | None) -> str:
    if len([*(at or ()), *(cron or ())]) != 1 or (cron and days):
        raise UsageError(
            "Say when it runs, in one way. Another time of day is another schedule.",
            "Give --at 08:00, perhaps with --days; or --cron '0 8 * * *'.",
        )
    return times.cron_at(at[0], ",".join(days) if days else None) if at else times.checked_cron("".join(cron or ()))


def _facts(schedules: Schedules, schedule: Schedule) -> dict[str, Any]:
    last = schedules.last(schedule)
    params = None
    due = None
    # A schedule that has lost its key or its time zone must still be listed, so that it can be removed.
    with suppress(SecretError):
        params = schedules.params(schedule)
    with suppress(LookupError):
        due = schedules.next_due(schedule, time.time())
    return {
        **{name: getattr(schedule, name) for name in ("id", "routine", "cron", "paused", "late_minutes", "timeout")},
        "tz": schedule.zone,
        "device": schedule.serial,
        "heal": schedule.heals,
        "params": params,
        "next": due,
        "last": last
        and {"due": last.due, "status": last.status or "running"}
        | {"message": last.message, "run": last.run, "request": last.request},
    }


@app.command(DEVICE)
def add(
    call: Call,
    name: str,
    at: At = None,
    days: Days = None,
    cron: Cron = None,
    tz: Zone = None,
    param: Params = None,
    heal: Heal = False,
    late: Annotated[int, Option(min=1, max=1440, metavar="MINUTES", help="How late it may still start.")] = 60,
    timeout: Timeout = 300,
) -> None:
    """Owner: run a routine at a time of day, or by a cron line."""
    line = cron_line(at, days, cron)
    zone = times.zone_named(tz)
    given = parse_params(param)
    home = call.owner.home
    name = Library(home).get(name).name
    # A phone that is named need not be attached yet.
    serial = call.device or call.serial()
    approved = Library(home, serial).latest_approved(name)
    draft = Schedule(0, name, line, zone, serial, b"", heal, late, timeout, False, time.time())
    is_silent = not home.notices.addresses()
    facts = _facts(Schedules(home), schedule := add_schedule(call.owner, draft, given))
    said = [
        f"Schedule {schedule.id} runs {name} on {serial} {times.in_words(line)} ({zone}).",
        f"It is next due {times.in_zone(facts['next'], zone)}, if `phonewright schedule run` is running then.",
        *([] if approved else [f"{name} is not approved yet, so each run will wait for the owner."]),
        *(["To be told how each run ends: phonewright notify add"] if is_silent else []),
    ]
    call.output.done("\n".join(said), **facts)


@app.command()
def list_(call: Call) -> None:
    """List the schedules, with when each is next due and how it last ended."""
    schedules = Schedules(call.home)
    listed = [_facts(schedules, schedule) for schedule in schedules.all()]
    empty = "There are no schedules. Add one with `phonewright schedule add NAME --at 08:00`."
    call.output.table(listed, ("ID", "ROUTINE", "WHEN", "PHONE", "HEALS", "NEXT", "LAST"), map(_row, listed), empty)
    for each in listed:
        if (last := each["last"]) and last["status"] not in ("done", "running"):
            gist = last["message"].partition("\n\n")[0]
            call.output.text(f"\nSchedule {each['id']}, {last['status']}: {gist}")


def _row(facts: dict[str, Any]) -> list[object]:
    def on_its_clock(moment: float | None) -> str:
        with suppress(LookupError):
            return in_zone(moment, facts["tz"]) if moment else "never"
        return "?"

    last = facts["last"]
    params = [f"{name}={value}" for name, value in (facts["params"] or {}).items()]
    return [
        *(facts["id"], " ".join([facts["routine"], *params]), f"{in_words(facts['cron'])} ({facts['tz']})"),
        *(facts["device"], "yes" if facts["heal"] else "no"),
        "paused" if facts["paused"] else on_its_clock(facts["next"]),
        f"{last['status']}, {on_its_clock(last['due'])}" if last else "never",
    ]


@app.command()
def pause(call: Call, which: Which) -> None:
    """Owner: stop a schedule until it is resumed."""
    schedules = Schedules(call.owner.home)
    schedules.pause(schedule := schedules.find(which))
    call.output.done(f"Paused schedule {schedule.id}, of {schedule.routine}.", id=schedule.id)


@app.command()
def resume(call: Call, which: Which) -> None:
    """Owner: start a paused schedule again, from its next time."""
    schedules = Schedules(call.owner.home)
    schedule = schedules.find(which)
    call.owner.check_reaches(schedule.serial)
    schedules.resume(schedule, time.time())
    call.output.done(f"Resumed schedule {schedule.id}, of {schedule.routine}.", id=schedule.id)


@app.command()
def remove(call: Call, which: Which) -> None:
    """Owner: delete a schedule. Its routine stays."""
    schedules = Schedules(call.owner.home)
    schedules.remove(schedule := schedules.find(which))
    call.output.done(f"Removed schedule {schedule.id}, of {schedule.routine}.", id=schedule.id)


@app.command()
def run(call: Call, once: Annotated[bool, "Do what is due now, and end."] = False) -> int:
    """Keep the schedules going, until Ctrl+C."""
    scheduler = Scheduler(call.home)
    with stopping_tidily():
        if once:
            try:
                outcomes = list(scheduler.tick())
            except StoreError as error:
                if not scheduler.has_sent_input:
                    raise
                raise OutcomeUnknown(f"A routine has sent input. {error.message}", error.remedy) from None
            said = "\n\n".join(map(str, outcomes)) or "Nothing is due."
            call.output.show([each.to_json() for each in outcomes], said)
            return max((each.exit_code for each in outcomes), default=0)
        count = len(Schedules(call.home).all())
        with suppress(KeyboardInterrupt):
            progress(f"Watching {counted(count, 'schedule')}, and any that are added. Ctrl+C ends this.")
            scheduler.watch(progress)
    call.output.done("Stopped watching.")
    return 0


@contextmanager
def stopping_tidily() -> Iterator[None]:
    """Treats SIGTERM as Ctrl+C, so that a phone which a run has unlocked is locked again."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


@pin.command(DEVICE)
def set_(call: Call) -> None:
    """Owner: store a phone's PIN, from a prompt or standard input. No agent or routine can use it."""
    call.owner.check_reaches(serial := call.device or call.serial())
    LockPin(call.home, serial).set(prompts.hidden("PIN", twice=True))
    call.output.done(f"Schedules will unlock {serial}, with one try.", device=serial)


@pin.command(DEVICE)
def retry(call: Call) -> None:
    """Owner: allow one more try, after a PIN did not unlock the phone."""
    call.owner.check_reaches(serial := call.device or call.serial())
    stored = LockPin(call.home, serial)
    if not stored.is_set:
        raise UsageError(f"No PIN is stored for {serial}.", "Store one with `phonewright schedule pin set`.")
    stored.allow_another_try()
    call.output.done(f"The PIN of {serial} will be tried once more.", device=serial)


@pin.command(DEVICE, name="remove")
def remove_pin(call: Call) -> None:
    """Owner: forget a phone's PIN."""
    LockPin(call.owner.home, serial := call.device or call.serial()).set(None)
    call.output.done(f"No PIN is stored for {serial} now.", device=serial)
