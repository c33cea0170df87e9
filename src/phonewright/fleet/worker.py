"""A worker: it calls out to the cluster for work, and listens on no port."""

import asyncio
import signal
from collections.abc import Callable
from datetime import timedelta

from filelock import FileLock, Timeout
from temporalio import activity
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from phonewright.errors import FleetError
from phonewright.fleet import cluster, messages
from phonewright.fleet.host import Host
from phonewright.fleet.workflows import RunWorkflow, SurveyWorkflow

_PROGRESS = timedelta(seconds=0.5)
#: How long a workflow waits for the worker that last had it, which may be dead, before another takes it.
_STICKY = timedelta(seconds=1)
#: The last worker to leave must itself record what its attempts have just reported.
_PARTING_SECONDS = 1
#: An attempt that finds its phone busy must be told so, and not be left on the queue.
_ATTEMPTS_PER_PHONE = 4
_SPARE_ATTEMPTS = 100


def serve(host: Host, on_ready: Callable[[], None]) -> None:
    """Until Ctrl+C or a service's stop. Runs under way then stop before their next step, and report."""
    with asyncio.Runner() as runner:
        loop = runner.get_loop()
        stop = asyncio.Event()

        # An exception would cancel the library's own tasks, and its shutdown would then never end.
        def ask_to_stop(number: int, _frame: object) -> None:
            signal.signal(number, signal.SIG_DFL)
            loop.call_soon_threadsafe(stop.set)

        before = {number: signal.signal(number, ask_to_stop) for number in (signal.SIGINT, signal.SIGTERM)}
        try:
            runner.run(_serve(host, on_ready, stop))
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)


async def _serve(host: Host, on_ready: Callable[[], None], stop: asyncio.Event) -> None:
    name = host.offer.name
    client = await cluster.connect(host.home.settings)

    @activity.defn(name=messages.LIST_HOSTS)
    async def list_hosts() -> list[str]:
        return await cluster.workers(client, host.home.settings.fleet_timeout)

    with cluster.explained():
        await list_hosts()
    try:
        only_one = FileLock(host.home.store.folder("locks") / f"fleet-{name}").acquire(0)
    except Timeout:
        raise FleetError(f"A worker called {name} is running here already.", "Stop it, or give --name.") from None
    attempts = Worker(
        client,
        task_queue=messages.queue_of(host.identity),
        identity=host.identity,
        activities=[host.phones, host.attempt],
        max_concurrent_activities=_ATTEMPTS_PER_PHONE * len(host.offer.phones) + _SPARE_ATTEMPTS,
        max_heartbeat_throttle_interval=_PROGRESS,
    )
    workflows = Worker(
        client,
        task_queue=messages.QUEUE,
        identity=host.identity,
        workflows=[RunWorkflow, SurveyWorkflow],
        activities=[list_hosts],
        no_remote_activities=True,
        # The sandbox would import the package afresh for each run.
        workflow_runner=UnsandboxedWorkflowRunner(),
        # Or an order that cannot be read would be tried for ever.
        workflow_failure_exception_types=[Exception],
        sticky_queue_schedule_to_start_timeout=_STICKY,
    )
    with only_one:
        async with workflows:
            async with attempts:
                with cluster.explained():
                    while not (stop.is_set() or host.identity in await list_hosts()):
                        await asyncio.sleep(0.05)
                on_ready()
                await stop.wait()
            await asyncio.sleep(_PARTING_SECONDS)
