"""`fleet schedule ...`"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from phonewright.cli.call import Call, command, group
from phonewright.cli.commands import fleet
from phonewright.cli.commands.runs import Params, Timeout
from phonewright.cli.commands.schedules import At, Cron, Days, Heal, Zone, cron_line

if TYPE_CHECKING:
    from phonewright.fleet.schedules import Listed, Schedules

app = group("Schedules that live in the cluster.", name="schedule")

Which = Annotated[str, typer.Argument(metavar="SCHEDULE", help="Its name.")]


@contextmanager
def _schedules(call: Call) -> Iterator["Schedules"]:
    with fleet.connected(call) as connected:
        from phonewright.fleet.schedules import Schedules

        yield Schedules(connected)


def _facts(listed: "Listed") -> dict[str, Any]:
    from phonewright.fleet.choosing import wanted

    order = listed.order
    job = listed.order.job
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


@command(app, fleet.WHERE)
def add(
    call: Call,
    routine: str,
    at: At = None,
    days: Days = None,
    cron: Cron = None,
    tz: Zone = None,
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="The routine's by default.")] = None,
    param: Params = None,
    heal: Heal = False,
    late: fleet.Late = 60,
    timeout: Timeout = 300,
) -> None:
    """Run a routine on the fleet at a time of day, or by a cron line."""
    from phonewright.routines.routine import checked_name
    from phonewright.routines.schedules import times

    job = fleet.job_of(call, routine, param, timeout, heals=heal, restart=True)
    order = replace(fleet.order_of(call, job, max(late, 1)), cron=cron_line(at, days, cron), zone=times.zone_named(tz))
    with _schedules(call) as schedules:
        facts = _facts(schedules.add(job.routine if name is None else checked_name(name, "a schedule"), order))
    said = (
        f"The schedule {facts['name']} runs {job.routine} on {facts['on']} {times.in_words(order.cron)} ({order.zone})."
    )
    due = f"\nIt is next due {times.in_zone(facts['next'], order.zone)}." if facts["next"] else ""
    call.output.done(said + due, **facts)


@command(app)
def list_(call: Call) -> None:
    """List them, with when each is next due and how it last ended."""
    from phonewright.routines.schedules.times import in_words, in_zone

    with _schedules(call) as schedules:
        found = schedules.all()
    listed = [_facts(each) for each in found]
    rows = [
        (
            *(each.name, facts["routine"], facts["on"], f"{in_words(facts['cron'])} ({facts['tz']})"),
            in_zone(each.next_due, facts["tz"]) if each.next_due else "paused" if each.paused else "never",
            f"{each.last.tally}, as {each.last.id}" if each.last else "never",
        )
        for each, facts in zip(found, listed, strict=True)
    ]
    empty = "The fleet has no schedules. Add one with `phonewright fleet schedule add NAME --tag TAG --at 08:00`."
    call.output.table(listed, ("NAME", "ROUTINE", "ON", "WHEN", "NEXT", "LAST"), rows, empty)


@command(app)
def pause(call: Call, which: Which) -> None:
    """Stop a schedule until it is resumed."""
    with _schedules(call) as schedules:
        schedules.pause(which, paused=True)
    call.output.done(f"Paused {which}.")


@command(app)
def resume(call: Call, which: Which) -> None:
    """Start a paused schedule again, from its next time."""
    with _schedules(call) as schedules:
        schedules.pause(which, paused=False)
    call.output.done(f"Resumed {which}.")


@command(app)
def remove(call: Call, which: Which) -> None:
    """Delete a schedule. A run that it has begun goes on."""
    with _schedules(call) as schedules:
        schedules.remove(which)
    call.output.done(f"Removed {which}.")
