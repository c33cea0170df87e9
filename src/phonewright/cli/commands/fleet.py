"""`fleet worker`, `run`, `status` and `cancel`."""

import re
import time
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated

import typer

from phonewright.cli.call import DEVICES, GATE, RESTRICTIONS, Call, command, group, option
from phonewright.cli.commands.runs import NoHeal, Params, Restart, Timeout, attached, parse_params
from phonewright.cli.output import progress
from phonewright.cli.progress_table import Row, live_rows, remarks, show_rows
from phonewright.errors import FleetError, OutcomeUnknown, UsageError

if TYPE_CHECKING:
    from phonewright.fleet.dispatch import Fleet
    from phonewright.fleet.messages import Job, Order
    from phonewright.fleet.report import Report

app = group("Run routines on the phones of several hosts, through Temporal.", name="fleet")

_LATEST_RUNS = 10
#: How a run or a schedule picks its phones.
WHERE = [
    option("device", list[str] | None, "SERIAL or SERIAL@HOST. Repeat it or use commas.", "-d", metavar="PHONE"),
    option("tag", list[str] | None, "Every phone with this tag; of several tags, with all.", metavar="TAG"),
    option("all", bool, "Every phone that is offered."),
    option("any", bool, "Only one of those phones: the first that is free."),
    option("wait", float | None, "Wait this long for a host's owner to answer.", metavar="SECONDS", min=0, max=86400),
]
Late = Annotated[float, typer.Option(min=0, max=1440, metavar="MINUTES", help="How late it may still start.")]
RunId = Annotated[str, typer.Argument(metavar="RUN", help="The id that `fleet run` printed.")]


def _need_the_extra() -> None:
    if find_spec("temporalio") is None:
        remedy = 'Install the fleet extra: pip install ".[fleet]" in a checkout. One host needs none of this.'
        raise FleetError("The fleet needs Temporal's library, which is not installed.", remedy)


def connected(call: Call) -> "Fleet":
    _need_the_extra()
    from phonewright.fleet.dispatch import Fleet

    return Fleet(call.home)


def _tags(given: list[str] | None) -> list[str]:
    from phonewright.routines.routine import checked_name

    return sorted({checked_name(tag, "a tag") for part in given or () for tag in part.split(",")})


def order_of(call: Call, job: "Job", late_minutes: float) -> "Order":
    from phonewright.fleet.messages import Order

    phones = call.serials()
    tags = _tags(call.options.get("tag"))
    on_all = "all" in call.options
    if bool(phones or tags) == on_all:
        raise UsageError("Say which phones, in one way.", "Give --device or --tag, or else --all.")
    return Order(job, phones, tags, on_all, "any" in call.options, late_minutes * 60, call.settings.fleet_timeout)


def job_of(call: Call, routine: str, param: list[str] | None, timeout: float, *, heals: bool, restart: bool) -> "Job":
    from phonewright.fleet.messages import Job
    from phonewright.routines.replay.start import check_timeout
    from phonewright.routines.routine import checked_name

    check_timeout(timeout)
    return Job(checked_name(routine), parse_params(param), timeout, heals, restart, call.wait_options().seconds)


@command(app, DEVICES, RESTRICTIONS)
def worker(
    call: Call,
    name: Annotated[str | None, typer.Option(metavar="HOST", help="This computer's name by default.")] = None,
    tag: Annotated[
        list[str] | None, typer.Option(metavar="[SERIAL=]TAG", help="For all its phones, or for one.")
    ] = None,
    routine: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Offer only this routine.")] = None,
    unlock: Annotated[bool, typer.Option("--unlock", help="Use stored PINs. It needs the passphrase.")] = False,
) -> None:
    """Offer this host's phones, until Ctrl+C. Without --device, they are those attached now."""
    _need_the_extra()
    import socket

    from phonewright.fleet.host import Host, Offer
    from phonewright.fleet.worker import serve
    from phonewright.routines.routine import checked_name

    name = checked_name(re.sub(r"\W", "-", socket.gethostname().split(".")[0]) if name is None else name, "a host")
    serials = call.serials() or attached(call)
    tagged = [each.rpartition("=") for each in tag or ()]
    if strangers := [serial for serial, equals, _ in tagged if equals and serial.strip() not in serials]:
        raise UsageError(f"--tag names {strangers[0]!r}, which is not offered.", f"These are: {', '.join(serials)}.")
    phones = {serial: _tags([tags for on, _, tags in tagged if on.strip() in ("", serial)]) for serial in serials}
    routines = [checked_name(each) for part in routine or () for each in part.split(",")] or None
    host = Host(
        call.owner.home if unlock else call.home, Offer(name, phones, routines, call.restriction(), unlock), progress
    )
    said = ", ".join(f"{serial} ({', '.join(tags)})" if tags else serial for serial, tags in phones.items())
    serve(host, lambda: progress(f"{name} offers {said}. Ctrl+C ends this."))
    call.output.done("The worker has stopped.")


@command(app, WHERE, [each for each in GATE if each.name == "idempotency_key"])
def run(
    call: Call,
    name: str,
    param: Params = None,
    timeout: Timeout = 300,
    no_heal: NoHeal = False,
    restart: Restart = False,
    late: Late = 1,
    detach: Annotated[bool, typer.Option("--detach", help="Print the run's id, and do not follow it.")] = False,
) -> int:
    """Run a routine that each host has approved, on phones picked by name or tag, and follow it."""
    order = order_of(call, job_of(call, name, param, timeout, heals=not no_heal, restart=restart), late)
    with connected(call) as fleet:
        from phonewright.fleet.dispatch import run_id_for

        run_id = run_id_for(call.options.get("idempotency_key"))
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


@command(app)
def status(
    call: Call,
    run_id: Annotated[str | None, typer.Argument(metavar="RUN", help="With none, the whole fleet.")] = None,
    follow: Annotated[bool, typer.Option("--follow", help="Until the run ends, with its exit code.")] = False,
) -> int:
    """Show the phones on offer and the latest runs, or how one run stands."""
    if follow and run_id is None:
        raise UsageError("--follow is for one run.", "Give its id; `phonewright fleet status` lists the latest.")
    with connected(call) as fleet:
        if run_id is None:
            _show_fleet(call, fleet)
        elif follow:
            return _follow(call, fleet, run_id.strip(), ends_it=False)
        else:
            _show(call, fleet.report(run_id.strip()))
    return 0


@command(app)
def cancel(call: Call, run_id: RunId) -> None:
    """Stop a run before each phone's next step, and show how far each got."""
    with connected(call) as fleet:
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
    return [
        Row(each.device, each.status, each.steps, each.seconds, " ".join(report.words(each)[: 1 + with_remedy]))
        for each in report.outcomes
    ]


def _show(call: Call, report: "Report") -> None:
    advice = remarks(rows := _rows(report), [report.words(each)[1:] for each in report.outcomes])
    show_rows(call.output, report.to_json(), rows, [report.message, *report.notes, *advice])


def _show_fleet(call: Call, fleet: "Fleet") -> None:
    from phonewright.fleet.choosing import wanted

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
        output.show(None, "".join(f"The host {host} did not answer.\n" for host in survey.silent) + "\nLatest runs:")
        rows = [
            (
                each.id,
                time.strftime("%Y-%m-%d %H:%M", time.localtime(each.started)),
                each.order.job.routine,
                wanted(each.order),
                each.tally,
            )
            for each in runs
        ]
        output.table(None, ("RUN", "STARTED", "ROUTINE", "ON", "OUTCOME"), rows, "None.")
