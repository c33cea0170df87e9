"""Commands that offer this host's phones to the fleet, and that run and schedule routines on it."""

import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from phonewright.cli.call import DEVICES, KEY, RESTRICTIONS, Call, Group, option
from phonewright.cli.commands.runs import NoHeal, Params, Restart, Timeout, attached, parse_params
from phonewright.cli.commands.schedules import At, Cron, Days, Heal, Zone, cron_line
from phonewright.cli.output import minute, progress
from phonewright.cli.parallel_run import Row, live_rows, remarks, show_rows
from phonewright.errors import FleetError, OutcomeUnknown, UsageError
from phonewright.fleet.choosing import wanted
from phonewright.fleet.messages import Job, Order
from phonewright.routines.library import Library
from phonewright.routines.replay.start import check_timeout
from phonewright.routines.routine import checked_name
from phonewright.routines.schedules import times

if TYPE_CHECKING:
    from phonewright.fleet.dispatch import Fleet
    from phonewright.fleet.report import Report
    from phonewright.fleet.schedules import Listed, Schedules

app = Group("fleet", "Run routines on the phones of several hosts, through Temporal.")
schedule = Group("schedule", "Schedules that live in the cluster.", parent=app)

_LATEST_RUNS = 10
#: How a run or a schedule picks its phones.
WHERE = [
    option("device", list[str] | None, "SERIAL or SERIAL@HOST. Repeat it or use commas.", "-d", metavar="PHONE"),
    option("tag", list[str] | None, "Every phone with this tag; of several tags, with all.", metavar="TAG"),
    option("all", bool, "Every phone that is offered."),
    option("any", bool, "Only one of those phones: the first that is free."),
    option("wait", float | None, "Wait this long for a host's owner to answer.", metavar="SECONDS", min=0, max=86400),
]
Late = Annotated[float, Option(min=0, max=1440, metavar="MINUTES", help="How late it may still start.")]
RunId = Annotated[str, Argument(metavar="RUN", help="The id that `fleet run` printed.")]

Which = Annotated[str, Argument(metavar="SCHEDULE", help="Its name.")]


def _need_the_extra() -> None:
    """Whatever needs Temporal is imported only after this check."""
    if find_spec("temporalio") is None:
        remedy = 'Install the fleet extra: pip install ".[fleet]" in a checkout. One host needs none of this.'
        raise FleetError("The fleet needs Temporal's library, which is not installed.", remedy)


def _connected(call: Call) -> "Fleet":
    _need_the_extra()
    from phonewright.fleet.dispatch import Fleet

    return Fleet(call.home)


def _tags(given: list[str] | None) -> list[str]:
    return sorted({checked_name(tag, "a tag") for part in given or () for tag in part.split(",")})


def _order(call: Call, job: Job, late_minutes: float) -> Order:
    phones = call.serials()
    tags = _tags(call.options.get("tag"))
    on_all = "all" in call.options
    if bool(phones or tags) == on_all:
        raise UsageError("Say which phones, in one way.", "Give --device or --tag, or else --all.")
    return Order(job, phones, tags, on_all, "any" in call.options, late_minutes * 60, call.settings.fleet_timeout)


def _job(call: Call, routine: str, param: list[str] | None, timeout: float, *, heals: bool, restart: bool) -> Job:
    check_timeout(timeout)
    return Job(checked_name(routine), parse_params(param), timeout, heals, restart, call.wait_options().seconds)


@app.command(DEVICES, RESTRICTIONS)
def worker(
    call: Call,
    name: Annotated[str | None, Option(metavar="HOST", help="This computer's name by default.")] = None,
    tag: Annotated[list[str] | None, Option(metavar="[SERIAL=]TAG", help="For all its phones, or for one.")] = None,
    routine: Annotated[list[str] | None, Option(metavar="NAME", help="Offer only this routine.")] = None,
    unlock: Annotated[bool, "Use stored PINs. It needs the passphrase."] = False,
) -> None:
    """Offer this host's phones, until Ctrl+C. Without --device, they are those attached now."""
    _need_the_extra()

    from phonewright.fleet.host import Host, Offer
    from phonewright.fleet.worker import serve

    name = checked_name(re.sub(r"\W", "-", socket.gethostname().split(".")[0]) if name is None else name, "a host")
    serials = call.serials() or attached(call)
    tagged = [each.rpartition("=") for each in tag or ()]
    if unknown := [serial for serial, equals, _ in tagged if equals and serial.strip() not in serials]:
        raise UsageError(f"--tag names {unknown[0]!r}, which is not offered.", f"These are: {', '.join(serials)}.")
    phones = {serial: _tags([tags for on, _, tags in tagged if on.strip() in ("", serial)]) for serial in serials}
    library = Library(call.home)
    routines = [library.get(each).name for part in routine or () for each in part.split(",")] or None
    for serial in serials if unlock else ():
        call.owner.check_reaches(serial)
    host = Host(call.home, Offer(name, phones, routines, call.restriction(), unlock), progress)
    said = ", ".join(f"{serial} ({', '.join(tags)})" if tags else serial for serial, tags in phones.items())
    serve(host, lambda: progress(f"{name} offers {said}. Ctrl+C ends this."))
    call.output.done("The worker has stopped.")


@app.command(WHERE, KEY)
def run(
    call: Call,
    name: str,
    param: Params = None,
    timeout: Timeout = 300,
    no_heal: NoHeal = False,
    restart: Restart = False,
    late: Late = 1,
    detach: Annotated[bool, "Print the run's id, and do not follow it."] = False,
) -> int:
    """Run a routine that each host has approved, on phones picked by name or tag, and follow it."""
    order = _order(call, _job(call, name, param, timeout, heals=not no_heal, restart=restart), late)
    with _connected(call) as fleet:
        from phonewright.fleet.dispatch import run_id_for

        run_id = run_id_for(call.key)
        try:
            is_new = fleet.start(order, run_id)
            said = f"Started {run_id}." if is_new else f"This key has started {run_id} before; nothing is done again."
            if detach:
                call.output.done(f"{said} To follow it: phonewright fleet status {run_id} --follow", id=run_id)
                return 0
            progress(said)
            return _follow(call, fleet, run_id, ends_it=True)
        except KeyboardInterrupt:
            # There is no such run if Ctrl+C came before it began.
            with suppress(UsageError):
                return _stop(call, fleet, run_id)
            raise


@app.command()
def status(
    call: Call,
    run_id: Annotated[str | None, Argument(metavar="RUN", help="With none, the whole fleet.")] = None,
    follow: Annotated[bool, "Until the run ends, with its exit code."] = False,
) -> int:
    """Show the phones on offer and the latest runs, or how one run stands."""
    if follow and run_id is None:
        raise UsageError("--follow is for one run.", "Give its id; `phonewright fleet status` lists the latest.")
    with _connected(call) as fleet:
        if run_id is None:
            _show_fleet(call, fleet)
        elif follow:
            return _follow(call, fleet, run_id.strip(), ends_it=False)
        else:
            _show(call, fleet.report(run_id.strip()))
    return 0


@app.command()
def cancel(call: Call, run_id: RunId) -> None:
    """Stop a run before each phone's next step, and show how far each got."""
    with _connected(call) as fleet:
        _stop(call, fleet, run_id.strip())


def _stop(call: Call, fleet: "Fleet", run_id: str) -> int:
    try:
        fleet.cancel(run_id)
        return _follow(call, fleet, run_id, ends_it=True)
    except (KeyboardInterrupt, FleetError):
        remedy = f"`phonewright fleet status {run_id}` will say."
        raise OutcomeUnknown(f"{run_id} was not seen to stop.", remedy, id=run_id) from None


def _follow(call: Call, fleet: "Fleet", run_id: str, *, ends_it: bool) -> int:
    shown: dict[str, Row] = {}
    with live_rows() as draw:
        for report in fleet.follow(run_id, ends_it=ends_it):
            # Between an attempt's last heartbeat and its outcome, the cluster has neither.
            rows = [
                shown.get(row.phone, row) if row.status == "running" and not row.seconds else row
                for row in _rows(report, with_remedy=True)
            ]
            shown = {row.phone: row for row in rows}
            if not report.is_over:
                draw(rows)
    _show(call, report)
    return report.exit_code


def _rows(report: "Report", *, with_remedy: bool = False) -> list[Row]:
    most = 2 if with_remedy else 1
    return [
        Row(each.device, each.status, each.steps, each.seconds, " ".join(report.words(each)[:most]))
        for each in report.outcomes
    ]


def _show(call: Call, report: "Report") -> None:
    advice = remarks(rows := _rows(report), [report.words(each)[1:] for each in report.outcomes])
    show_rows(call.output, report.to_json(), rows, [report.message, *report.notes, *advice])


def _show_fleet(call: Call, fleet: "Fleet") -> None:
    survey = fleet.survey()
    runs = fleet.latest(_LATEST_RUNS)
    output = call.output
    phones = [{"device": each.name, "state": each.state, "tags": each.tags} for each in survey.phones]
    output.table(
        {"phones": phones, "silent_hosts": survey.silent, "runs": [each.to_json() for each in runs]},
        ("PHONE", "STATE", "TAGS"),
        [(each.name, each.state, ", ".join(each.tags)) for each in survey.phones],
        "No phone is offered. Start `phonewright fleet worker` on each host that has some.",
    )
    if not output.as_json:
        output.text("".join(f"The host {host} did not answer.\n" for host in survey.silent) + "\nLatest runs:")
        rows = [
            (each.id, minute(each.started), each.order.job.routine, wanted(each.order), each.tally) for each in runs
        ]
        output.table(None, ("RUN", "STARTED", "ROUTINE", "ON", "OUTCOME"), rows, "None.")


@contextmanager
def _schedules(call: Call) -> Iterator["Schedules"]:
    with _connected(call) as fleet:
        from phonewright.fleet.schedules import Schedules

        yield Schedules(fleet)


def _facts(listed: "Listed") -> dict[str, Any]:
    order = listed.order
    job = order.job
    return {
        "name": listed.name,
        "routine": job.routine,
        "params": job.params,
        "on": wanted(order),
        "cron": order.cron,
        "tz": order.zone,
        "late_minutes": order.late_seconds / 60,
        "heal": job.heals,
        "paused": listed.paused,
        "next": listed.next_due,
        "last": listed.last and listed.last.to_json(),
    }


@schedule.command(WHERE)
def add(
    call: Call,
    routine: str,
    at: At = None,
    days: Days = None,
    cron: Cron = None,
    tz: Zone = None,
    name: Annotated[str | None, Option("--name", metavar="NAME", help="The routine's by default.")] = None,
    param: Params = None,
    heal: Heal = False,
    late: Late = 60,
    timeout: Timeout = 300,
) -> None:
    """Run a routine on the fleet at a time of day, or by a cron line."""
    job = _job(call, routine, param, timeout, heals=heal, restart=True)
    order = replace(_order(call, job, max(late, 1)), cron=cron_line(at, days, cron), zone=times.zone_named(tz))
    with _schedules(call) as schedules:
        facts = _facts(schedules.add(job.routine if name is None else checked_name(name, "a schedule"), order))
    said = (
        f"The schedule {facts['name']} runs {job.routine} on {facts['on']} {times.in_words(order.cron)} ({order.zone})."
    )
    due = f"\nIt is next due {times.in_zone(facts['next'], order.zone)}." if facts["next"] else ""
    call.output.done(said + due, **facts)


@schedule.command()
def list_(call: Call) -> None:
    """List them, with when each is next due and how it last ended."""
    with _schedules(call) as schedules:
        found = schedules.all()
    listed = [_facts(each) for each in found]
    rows = [
        (
            *(each.name, facts["routine"], facts["on"], f"{times.in_words(facts['cron'])} ({facts['tz']})"),
            times.in_zone(each.next_due, facts["tz"]) if each.next_due else "paused" if each.paused else "never",
            f"{each.last.tally}, as {each.last.id}" if each.last else "never",
        )
        for each, facts in zip(found, listed, strict=True)
    ]
    empty = "The fleet has no schedules. Add one with `phonewright fleet schedule add NAME --tag TAG --at 08:00`."
    call.output.table(listed, ("NAME", "ROUTINE", "ON", "WHEN", "NEXT", "LAST"), rows, empty)


@schedule.command()
def pause(call: Call, which: Which) -> None:
    """Stop a schedule until it is resumed."""
    with _schedules(call) as schedules:
        schedules.pause(which, paused=True)
    call.output.done(f"Paused {which}.")


@schedule.command()
def resume(call: Call, which: Which) -> None:
    """Start a paused schedule again, from its next time."""
    with _schedules(call) as schedules:
        schedules.pause(which, paused=False)
    call.output.done(f"Resumed {which}.")


@schedule.command()
def remove(call: Call, which: Which) -> None:
    """Delete a schedule. A run that it has begun goes on."""
    with _schedules(call) as schedules:
        schedules.remove(which)
    call.output.done(f"Removed {which}.")
