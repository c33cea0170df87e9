"""Commands for this computer's schedules, and for the PINs with which they unlock phones."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Annotated, Any

from typer import Argument, Option

from phonewright.cli import prompts
from phonewright.cli.call import DEVICE, Call, Group
from phonewright.cli.commands.runs import Params, Timeout, parse_params
from phonewright.cli.output import progress
from phonewright.errors import OutcomeUnknown, SecretError, StoreError, UsageError
from phonewright.gate.lock_pin import LockPin
from phonewright.routines import params as parameters
from phonewright.routines.library import Library
from phonewright.routines.schedules import times, triggers
from phonewright.routines.schedules.scheduler import Scheduler
from phonewright.routines.schedules.times import in_zone
from phonewright.routines.schedules.timetable import Schedules, add_schedule, edit_schedule, resume_schedule
from phonewright.routines.schedules.webhook import path_of
from phonewright.store.schedules import Report, Schedule, Source, Trigger
from phonewright.units import counted

app = Group("schedule", "Run routines at set times, or on a message or a webhook, with no model.")
pin = Group("pin", "The PIN with which a schedule unlocks a phone.", parent=app)

Which = Annotated[str, Argument(metavar="SCHEDULE", help="Its number, or its routine's name.")]
At = Annotated[list[str] | None, Option(metavar="TIME", help="A time of day, such as 08:00.")]
Days = Annotated[list[str] | None, Option(metavar="DAYS", help="With --at: mon-fri, or sat,sun.")]
Cron = Annotated[list[str] | None, Option(metavar="LINE", help="Instead of --at: five cron fields.")]
Zone = Annotated[str | None, Option(metavar="ZONE", help="This computer's time zone by default.")]
Heal = Annotated[bool, "Heal changed targets instead of stopping."]
Sender = Annotated[str | None, Option("--from", metavar="SENDER", help="A whole name or number, or {NAME} for any.")]
App = Annotated[str | None, Option("--app", metavar="PACKAGE", help="Only this app's notifications.")]
Match = Annotated[str | None, Option(metavar="PATTERN", help="Words to find. {NAME} fills a parameter; * skips.")]
Fields = Annotated[list[str] | None, Option(metavar="NAME", help="A parameter that a webhook's body fills.")]
Limit = Annotated[
    int | None,
    Option(min=1, max=triggers.MOST_PER_HOUR, metavar="N", help=f"Events an hour: {Trigger.per_hour} to begin with."),
]
_LATE = Option(min=1, max=1440, metavar="MINUTES", help="How late it may still start.")
_REPORT = Option(case_sensitive=False, help="When to send a notice. One that is not done always sends one.")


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
    trigger = schedule.trigger
    return {
        **{name: getattr(schedule, name) for name in ("id", "routine", "cron", "paused", "late_minutes", "timeout")},
        "when": triggers.when(schedule),
        "trigger": trigger
        and {"on": trigger.on, "from": trigger.sender, "app": trigger.app, "match": trigger.pattern}
        | {"fields": trigger.fields, "limit": trigger.per_hour},
        "report": schedule.report,
        "tz": schedule.zone,
        "device": schedule.serial,
        "heal": schedule.heals,
        "params": params,
        "next": due,
        "last": last
        and {"due": last.due, "status": last.status or "running", "event": last.source, "quiet": bool(last.is_quiet)}
        | {"message": last.message, "run": last.run, "request": last.request},
    }


def _with_options(
    trigger: Trigger | None,
    sender: str | None,
    app: str | None,
    match: str | None,
    fields: list[str] | None,
    limit: int | None,
) -> Trigger | None:
    """An empty text takes that condition away."""
    texts = {"sender": sender, "app": app, "pattern": match}
    given: dict[str, Any] = {name: text.strip() for name, text in texts.items() if text is not None}
    given |= {"fields": tuple(filter(None, map(str.strip, fields)))} if fields else {}
    given |= {"per_hour": limit} if limit else {}
    if given and trigger is None:
        raise UsageError("--from, --app, --match, --field and --limit are only for a trigger.", "Add one with --on.")
    return trigger and replace(trigger, **given)


def _show_saved(call: Call, schedule: Schedule, token: str | None) -> None:
    home = call.home
    facts = _facts(Schedules(home), schedule)
    name, trigger = schedule.routine, schedule.trigger
    pace = f", at most {counted(trigger.per_hour, 'time')} an hour" if trigger else f" ({schedule.zone})"
    said = [f"Schedule {schedule.id} runs {name} on {schedule.serial} {facts['when']}{pace}."]
    if schedule.paused:
        said.append("It is paused.")
    elif trigger:
        said.append(f"It needs `phonewright {'serve' if trigger.on == 'webhook' else 'schedule run'}` to be running.")
    else:
        due = in_zone(facts["next"], schedule.zone)
        said.append(f"It is next due {due}, if `phonewright schedule run` is running then.")
    if not Library(home, schedule.serial).latest_approved(name):
        said.append(f"{name} is not approved yet, so each run will wait for the owner.")
    if not home.notices.addresses():
        said.append("To be told how each run ends: phonewright notify add")
    if token:
        url = f"{home.servers.url() or call.settings.url or 'ADDRESS'}{path_of(schedule.id)}"
        said.append(f"POST to {url} with this bearer token, which is not shown again:\n{token}")
        facts |= {"url": url, "token": token}
    call.output.done("\n".join(said), **facts)


@app.command(DEVICE)
def add(
    call: Call,
    name: str,
    at: At = None,
    days: Days = None,
    cron: Cron = None,
    on: Annotated[Source | None, Option(case_sensitive=False, help="Instead of a time: an event.")] = None,
    sender: Sender = None,
    from_app: App = None,
    match: Match = None,
    field: Fields = None,
    limit: Limit = None,
    tz: Zone = None,
    param: Params = None,
    heal: Heal = False,
    report: Annotated[Report, _REPORT] = "always",
    late: Annotated[int, _LATE] = 60,
    timeout: Timeout = 300,
) -> None:
    """Owner: run a routine at a time of day, by a cron line, or on a text, a notification or a webhook."""
    if on and (at or days or cron):
        raise UsageError("Say when it runs, in one way.", "A time or an event besides is another schedule.")
    if "" in (sender, from_app, match):
        raise UsageError("--from, --app or --match is empty.", "Leave it out, if anything will do.")
    trigger = _with_options(Trigger(on) if on else None, sender, from_app, match, field, limit)
    line = "" if trigger else cron_line(at, days, cron)
    zone = times.zone_named(tz)
    given = parse_params(param)
    name = Library(call.owner.home).get(name).name
    # A phone that is named need not be attached yet.
    serial = call.device or call.serial()
    token = None
    if trigger and trigger.on == "webhook":
        trigger, token = triggers.with_new_token(trigger)
    draft = Schedule(0, name, line, zone, serial, b"", heal, late, timeout, False, time.time(), report, trigger)
    _show_saved(call, add_schedule(call.owner, draft, given), token)


@app.command(DEVICE)
def edit(
    call: Call,
    which: Which,
    at: At = None,
    days: Days = None,
    cron: Cron = None,
    sender: Sender = None,
    from_app: App = None,
    match: Match = None,
    field: Fields = None,
    limit: Limit = None,
    new_token: Annotated[bool, "Give a webhook another token, and end the old one."] = False,
    tz: Annotated[str | None, Option(metavar="ZONE", help="A time zone, such as Asia/Shanghai.")] = None,
    param: Params = None,
    unset: Annotated[list[str] | None, Option(metavar="NAME", help="Give this parameter no value.")] = None,
    heal: Annotated[bool | None, Option("--heal/--no-heal", help="Heal changed targets, or stop.")] = None,
    report: Annotated[Report | None, _REPORT] = None,
    late: Annotated[int | None, _LATE] = None,
    timeout: Annotated[float | None, Option(min=0.1, max=86400, help="Seconds for the run.")] = None,
) -> None:
    """Owner: change a schedule. What is not given stays as it is."""
    schedules = Schedules(call.owner.home)
    old = schedules.find(which)
    trigger = _with_options(old.trigger, sender, from_app, match, field, limit)
    # Not `call.device`, since a variable in the environment must not move a schedule.
    serial = call.options.get("device") or old.serial
    token = None
    # Whoever was given a token for one phone is not thereby given another.
    if trigger and trigger.on == "webhook" and (new_token or serial != old.serial):
        trigger, token = triggers.with_new_token(trigger)
    elif new_token:
        raise UsageError(f"Schedule {old.id} is not a webhook, so it has no token.")
    changes: dict[str, Any] = {"heals": heal, "report": report, "late_minutes": late, "timeout": timeout}
    changes |= {"cron": _edited_line(old, at, days, cron), "zone": None if tz is None else times.zone_named(tz)}
    draft = replace(old, serial=serial, trigger=trigger, **{k: v for k, v in changes.items() if v is not None})
    given = schedules.params(old)
    for name in unset or ():
        if not parameters.named(given, name):
            raise UsageError(f"Schedule {old.id} gives no value to {name!r}.", f"It has: {', '.join(given) or 'none'}.")
    added = parse_params(param)
    dropped = {key for name in [*(unset or ()), *added] for key in parameters.named(given, name)}
    given = {name: value for name, value in given.items() if name not in dropped} | added
    _show_saved(call, edit_schedule(call.owner, old, draft, given, time.time()), token)


def _edited_line(old: Schedule, at: list[str] | None, days: list[str] | None, cron: list[str] | None) -> str | None:
    if not (at or days or cron):
        return None
    if old.trigger:
        raise UsageError(f"Schedule {old.id} is a trigger, which has no times.", "A time is another schedule.")
    if cron or len(at or ()) > 1:
        return cron_line(at, days, cron)
    return times.cron_edited(old.cron, at[0] if at else None, ",".join(days) if days else None)


@app.command()
def list_(call: Call) -> None:
    """List the schedules, with when each is next due and how it last ended."""
    schedules = Schedules(call.home)
    listed = [_facts(schedules, schedule) for schedule in schedules.all()]
    empty = "There are no schedules. Add one with `phonewright schedule add NAME --at 08:00`."
    call.output.table(listed, ("ID", "ROUTINE", "WHEN", "PHONE", "HEALS", "NEXT", "LAST"), map(_row, listed), empty)
    for each in listed:
        if (last := each["last"]) and last["status"] not in ("done", "running", "waiting"):
            gist = last["message"].partition("\n\n")[0]
            call.output.text(f"\nSchedule {each['id']}, {last['status']}: {gist}")


def _row(facts: dict[str, Any]) -> list[object]:
    def on_its_clock(moment: float | None) -> str:
        with suppress(LookupError):
            return in_zone(moment, facts["tz"]) if moment else "never"
        return "?"

    last = facts["last"]
    params = [f"{name}={value}" for name, value in (facts["params"] or {}).items()]
    trigger = facts["trigger"]
    when = facts["when"] + (f" (at most {trigger['limit']} an hour)" if trigger else f" ({facts['tz']})")
    when += "" if facts["report"] == "always" else f", reports each {facts['report']}"
    return [
        *(facts["id"], " ".join([facts["routine"], *params]), when),
        *(facts["device"], "yes" if facts["heal"] else "no"),
        "paused" if facts["paused"] else "at an event" if trigger else on_its_clock(facts["next"]),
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
    """Owner: start a paused schedule again, from its next time or event."""
    schedules = Schedules(call.owner.home)
    resume_schedule(call.owner, schedule := schedules.find(which), time.time())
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
