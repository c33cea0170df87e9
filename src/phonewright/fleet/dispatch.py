import asyncio
import hashlib
import secrets
import time
from collections.abc import Coroutine, Iterator
from contextlib import suppress
from datetime import timedelta
from typing import Any, Self, TypeVar

from temporalio.client import WorkflowExecutionDescription, WorkflowFailureError
from temporalio.common import WorkflowIDReusePolicy
from temporalio.exceptions import WorkflowAlreadyStartedError

from phonewright.errors import FleetError, KeyReused, OutcomeUnknown, UsageError
from phonewright.fleet import cluster, messages
from phonewright.fleet.messages import Order, Survey
from phonewright.fleet.report import Report
from phonewright.gate import Home
from phonewright.policy.forbidden_numbers import refuse_forbidden

T = TypeVar("T")
_LOOK_SECONDS = 0.2
_NO_WORKER = ("No worker is running.", "Start `phonewright fleet worker` on each host that has phones.")


class Fleet:
    """Starts, follows and cancels runs on the cluster, synchronously."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._timeout = home.settings.fleet_timeout
        self._runner = asyncio.Runner()
        #: How long a worker that has taken a workflow's step, and died, holds it up.
        self.task_timeout = timedelta(seconds=min(10, self._timeout / 2))

    def __enter__(self) -> Self:
        try:
            self.client = self._runner.run(cluster.connect(self._home.settings))
        except BaseException:
            self._runner.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._runner.close()

    def call(self, request: Coroutine[Any, Any, T]) -> T:
        with cluster.explained():
            return self._runner.run(asyncio.wait_for(request, 3 * self._timeout))

    def check_params(self, order: Order) -> None:
        """Refuses this computer's secrets before they enter the history, which nothing can take them out of."""
        for name, value in order.job.params.items():
            if self._home.scrubber().holds_secret(f"{name} {value}"):
                raise UsageError(
                    "A parameter holds a secret, and would stay in Temporal's history.",
                    "Store it on each host, and use type_secret(NAME) in the routine.",
                )
        for name, value in order.job.params.items():
            refuse_forbidden(value, name)

    def survey(self) -> Survey:
        if not self._workers():
            return Survey()
        asked = self.client.execute_workflow(
            messages.SURVEY,
            self._timeout,
            id=f"survey-{secrets.token_hex(8)}",
            task_queue=messages.QUEUE,
            result_type=Survey,
            execution_timeout=timedelta(seconds=2 * self._timeout),
            task_timeout=self.task_timeout,
        )
        try:
            found: Survey = self.call(asked)
        except WorkflowFailureError:
            return Survey(silent=[*map(messages.host_named, self._workers())])
        return found

    def start(self, order: Order, run_id: str) -> bool:
        """Starts a run. False if there is one with this id already."""
        self.check_params(order)
        if earlier := self._find(run_id):
            if self.call(Report.of(earlier)).order != order:
                raise KeyReused("That idempotency key was used for a different run.", "Give each run a key of its own.")
            return False
        if not self._workers():
            raise FleetError(*_NO_WORKER)
        asked = self.client.start_workflow(
            messages.RUN,
            order,
            id=run_id,
            task_queue=messages.QUEUE,
            id_reuse_policy=WorkflowIDReusePolicy.REJECT_DUPLICATE,
            task_timeout=self.task_timeout,
            memo={messages.ORDER: order},
        )
        try:
            self.call(asked)
        except WorkflowAlreadyStartedError:
            return self.start(order, run_id)
        except FleetError as error:
            raise _in_doubt(run_id, error) from None
        return True

    def report(self, run_id: str) -> Report:
        return self.call(Report.of(self._get(run_id)))

    def follow(self, run_id: str, *, ends_it: bool) -> Iterator[Report]:
        """Reports until the run is over or has no worker. `ends_it` then, so that it cannot begin unwatched."""
        run = self._get(run_id)
        length = 0
        moved = time.monotonic()
        try:
            while True:
                yield (report := self.call(Report.of(run)))
                if report.is_over:
                    return
                if run.history_length != length or not run.raw_description.HasField("pending_workflow_task"):
                    length = run.history_length
                    moved = time.monotonic()
                elif time.monotonic() - moved > self._timeout:
                    if not ends_it:
                        raise FleetError(_NO_WORKER[0])
                    # It may have ended by itself just now.
                    with suppress(FleetError):
                        self.call(self.client.get_workflow_handle(run_id).terminate(reason=_NO_WORKER[0]))
                time.sleep(_LOOK_SECONDS)
                run = self._get(run_id)
        except FleetError as error:
            raise _in_doubt(run_id, error) from None

    def cancel(self, run_id: str) -> None:
        """Each phone stops before its next step."""
        if not self.report(run_id).is_over:
            self.call(self.client.get_workflow_handle(run_id).cancel())

    def latest(self, count: int) -> list[Report]:
        async def listed() -> list[Report]:
            runs = self.client.list_workflows(f"WorkflowType = '{messages.RUN}'", limit=count)
            return [await Report.of(run) async for run in runs if messages.ORDER in run.raw_info.memo.fields]

        return self.call(listed())

    def _workers(self) -> list[str]:
        return self.call(cluster.workers(self.client, self._timeout))

    def _get(self, run_id: str) -> WorkflowExecutionDescription:
        run = self._find(run_id) if run_id else None
        if run is None or messages.ORDER not in run.raw_info.memo.fields:
            raise UsageError(f"The fleet has no run {run_id!r}.", "`phonewright fleet status` lists the latest.")
        return run

    def _find(self, run_id: str) -> WorkflowExecutionDescription | None:
        return self.call(cluster.if_found(self.client.get_workflow_handle(run_id).describe()))


def run_id_for(key: str | None) -> str:
    return f"fleet-{hashlib.sha256(key.encode()).hexdigest()[:24] if key else secrets.token_hex(6)}"


def _in_doubt(run_id: str, error: FleetError) -> OutcomeUnknown:
    remedy = f"It may be under way, so do not start it again. `phonewright fleet status {run_id}` will say."
    return OutcomeUnknown(error.message, remedy, id=run_id)
