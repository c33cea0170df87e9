"""Puts a run into words on the sender's side, since no host's own words travel."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Self, cast

from temporalio.client import WorkflowExecution, WorkflowExecutionDescription, WorkflowExecutionStatus

from phonewright.errors import EXIT_CODES, Status
from phonewright.fleet import messages
from phonewright.fleet.choosing import wanted
from phonewright.fleet.messages import Order, Outcome
from phonewright.routines.replay.parallel import tally, worst

_SEE_STATUS = "`phonewright fleet status` lists the phones and their tags."
#: What each code means, and what to do about it. Any other is shown as it is.
_WORDS = {
    "not_offered": ("No worker offers this phone.", _SEE_STATUS),
    "none_offered": ("No worker offers such a phone.", _SEE_STATUS),
    "several_offer": (
        "Several hosts offer this: {others}.",
        "Name one as SERIAL@HOST, and give each host its own --name.",
    ),
    "host_silent": (
        "The host did not answer, so its phones were left out.",
        "See whether its worker is running. Then name its phones with --device, so that no other runs twice.",
    ),
    "not_taken": ("Its host did not take the run.", "See whether its worker is running."),
    "not_begun": ("It ended before any phone was tried.", "See whether a worker is running."),
    "missed": ("It could not begin in time.", "See whether a worker was running, or raise --late."),
    "repeated_time": ("The clocks went back, and this time had come once already.", ""),
    "host_lost": (
        "Its host went silent, so it may have done any part of the routine.",
        "It is not tried again. Look at the phone, and at `phonewright routine runs {routine}` on its host.",
    ),
    "no_such_routine": ("Its host offers no routine {routine}.", "Import and approve {routine} there."),
    "usage": ("Its host did not accept the parameters.", "The worker's output says why."),
    "device_busy": ("The phone is busy.", ""),
    "device_unavailable": ("The phone is not attached, or not ready.", "Run `phonewright doctor` on its host."),
    "locked": ("The phone is locked.", "Unlock it, or store its PIN and start its worker with --unlock."),
    "interrupted": ("It was stopped{at}.", ""),
    "denied": ("Its owner said no{at}.", ""),
}


@dataclass(frozen=True)
class Report:
    """A run's state on every phone, read from the cluster."""

    id: str
    order: Order
    started: float
    is_over: bool
    outcomes: list[Outcome]
    #: Those that the order could do without. Any other is among the outcomes.
    silent_hosts: list[str]

    @classmethod
    async def of(cls, run: WorkflowExecution) -> Self:
        order = await run.memo_value(messages.ORDER, type_hint=Order)
        keys = run.raw_info.memo.fields
        places = sorted((key for key in keys if key.startswith(messages.PLACE)), key=lambda key: (len(key), key))
        outcomes: dict[str, Outcome] = {key: await run.memo_value(key, type_hint=Outcome) for key in places}
        for each in run.raw_description.pending_activities if isinstance(run, WorkflowExecutionDescription) else ():
            if (known := outcomes.get(each.activity_id)) and each.heartbeat_details.payloads:
                (beat,) = await run.data_converter.decode(each.heartbeat_details.payloads, [Outcome])
                outcomes[each.activity_id] = replace(beat, device=known.device, others=known.others)
        found = list(outcomes.values())
        is_over = run.status != WorkflowExecutionStatus.RUNNING
        if is_over:
            found = [*map(_cut_short, found)] or [Outcome(wanted(order), "failed", code="not_begun")]
        silent = await run.memo_value(messages.SILENT_HOSTS, [])
        if (order.tags or order.on_all) and not order.on_any:
            # Only the host knows its phones and their tags, so any of them may have been meant.
            found += [Outcome(f"*@{host}", "failed", code="host_silent") for host in silent]
            silent = []
        return cls(run.id, order, run.start_time.timestamp(), is_over, found, silent)

    @property
    def status(self) -> str:
        return worst(cast(Status, each.status) for each in self.outcomes) if self.is_over else "running"

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[cast(Status, self.status) if self.is_over else "unknown"]

    @property
    def tally(self) -> str:
        return tally(each.status for each in self.outcomes) or "not begun"

    @property
    def message(self) -> str:
        return f"{self.order.job.routine}, as {self.id}: {self.tally}."

    @property
    def notes(self) -> list[str]:
        return [f"The host {host} did not answer, so its phones were left out." for host in self.silent_hosts]

    def words(self, outcome: Outcome) -> tuple[str, str]:
        """What happened, and what to do next."""
        routine = self.order.job.routine
        at = f" at line {outcome.line}" if outcome.line else ""
        if outcome.request:
            remedy = f"Ask its host's owner to answer request {outcome.request}."
            if self.order.on_any and outcome.status == "pending":
                remedy += f" Then go on with --device {outcome.device}: --any could start afresh on another phone."
            return f"It waits for its owner{at}.", remedy
        if outcome.code is None:
            return (f"Not free before it: {', '.join(outcome.others)}." if outcome.others else ""), ""
        rest = f"On its host, `phonewright routine report {routine} --run {outcome.run}` has the rest."
        said, remedy = _WORDS.get(outcome.code, ("It stopped{at}: {code}.", "The worker's output says why."))
        facts = {"routine": routine, "at": at, "code": outcome.code, "others": ", ".join(outcome.others)}
        remedy = rest if outcome.run and outcome.code != "locked" else remedy.format(**facts)
        if outcome.status == "unknown" and outcome.code != "host_lost":
            remedy = f"Input may have been sent, so look at the phone before running it again. {remedy}".rstrip()
        return said.format(**facts), remedy

    def to_json(self) -> dict[str, Any]:
        names = ("message", "remedy")
        phones = [asdict(each) | dict(zip(names, self.words(each), strict=True)) for each in self.outcomes]
        return {
            "status": self.status,
            "id": self.id,
            "routine": self.order.job.routine,
            "message": self.message,
            "touched": any(each.touched or each.status in ("running", "waiting") for each in self.outcomes),
            "started": self.started,
            "phones": phones,
            "notes": self.notes,
        }


def _cut_short(outcome: Outcome) -> Outcome:
    """In a run that was terminated, what was under way will never report."""
    if outcome.status in EXIT_CODES:
        return outcome
    if outcome.status == "queued":
        return replace(outcome, status="failed")
    return replace(outcome, status="unknown", touched=True, code="host_lost", request=None)
