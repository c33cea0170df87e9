"""What Temporal runs, on whichever worker is alive. Its own retries are off for everything that can touch a phone."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from temporalio import workflow
from temporalio.common import RetryPolicy, SearchAttributeKey
from temporalio.exceptions import ActivityError, TimeoutError, TimeoutType

from phonewright.fleet import messages
from phonewright.fleet.choosing import is_repeated_time, may_try_again, places, wanted
from phonewright.fleet.messages import Attempt, Order, Outcome, Phone, Survey, host_named, queue_of

_ONCE = RetryPolicy(maximum_attempts=1)
_DUE = SearchAttributeKey.for_datetime("TemporalScheduledStartTime")
#: Temporal lists a dead worker for some minutes, and each survey waits this long for it.
_ROLL_CALL_SECONDS = 5
_FIRST_PAUSE_SECONDS = 1
_LONGEST_PAUSE_SECONDS = 60
#: However punctual an order is, getting to its first attempt takes a moment.
_LEAST_LATE_SECONDS = 30
#: Heartbeats find a dead host. This only ends an attempt that a live one never finishes.
_SPARE = timedelta(days=1)


async def _survey(silence_seconds: float, only: set[str] | None = None) -> Survey:
    silence = timedelta(seconds=silence_seconds)
    workers: list[str] = await workflow.execute_local_activity(
        messages.LIST_HOSTS, result_type=list[str], schedule_to_close_timeout=silence
    )

    async def ask(worker: str) -> list[Phone] | None:
        try:
            phones: list[Phone] = await workflow.execute_activity(
                messages.OFFER,
                task_queue=queue_of(worker),
                result_type=list[Phone],
                schedule_to_start_timeout=min(silence, timedelta(seconds=_ROLL_CALL_SECONDS)),
                start_to_close_timeout=silence,
                retry_policy=_ONCE,
            )
        except ActivityError:
            return None
        return phones

    asked = [worker for worker in workers if only is None or host_named(worker) in only]
    offers = await asyncio.gather(*map(ask, asked))
    silent = [host_named(worker) for worker, offer in zip(asked, offers, strict=True) if offer is None]
    return Survey([phone for offer in offers for phone in offer or ()], silent)


@workflow.defn(name=messages.SURVEY)
class SurveyWorkflow:
    """Asks every host which phones it offers."""

    @workflow.run
    async def run(self, silence_seconds: float) -> Survey:
        return await _survey(silence_seconds)


@workflow.defn(name=messages.RUN)
class RunWorkflow:
    """Carries out an order: chooses the phones, and makes an attempt on each."""

    @workflow.init
    def __init__(self, order: Order) -> None:
        info = workflow.info()
        self._order = order
        self._due: datetime = info.typed_search_attributes.get(_DUE) or info.workflow_start_time
        self._is_cancelled = False
        self._runs: list[asyncio.Task[Outcome]] = []

    @workflow.run
    async def run(self, order: Order) -> list[Outcome]:
        if is_repeated_time(order, self._due):
            return [self._note(0, Outcome(wanted(order), "failed", code="repeated_time"))]
        if self._seconds_left(_LEAST_LATE_SECONDS) < 0:
            return [self._note(0, Outcome(wanted(order), "failed", code="missed"))]
        everything = asyncio.create_task(self._everywhere())
        try:
            return await asyncio.shield(everything)
        except asyncio.CancelledError:
            # Each phone still says how far it got.
            self._is_cancelled = True
            for each in self._runs:
                each.cancel()
            return await everything

    async def _everywhere(self) -> list[Outcome]:
        order = self._order
        names_hosts = not (order.tags or order.on_all) and all("@" in name for name in order.phones)
        hosts = {name.rpartition("@")[2].lower() for name in order.phones} if names_hosts else None
        survey = await _survey(order.silence_seconds, hosts)
        workflow.upsert_memo({messages.SILENT_HOSTS: survey.silent})
        self._runs = [asyncio.create_task(self._fill(*each)) for each in enumerate(places(order, survey.phones))]
        return list(await asyncio.gather(*self._runs))

    async def _fill(self, place: int, phones: list[Phone] | Outcome) -> Outcome:
        """Try the phones in turn until one takes the run, and go round those that are busy until it is too late."""
        if isinstance(phones, Outcome):
            return self._note(place, phones)
        workflow.random().shuffle(phones)
        waiting = sorted(phones, key=lambda phone: phone.state != "device")
        tried: list[str] = []
        pause = _FIRST_PAUSE_SECONDS
        while True:
            busy = []
            for phone in waiting:
                outcome = await self._attempt(place, phone, tried)
                if not may_try_again(outcome):
                    return self._note(place, outcome)
                if phone.name not in tried:
                    tried.append(phone.name)
                if outcome.code == "device_busy":
                    busy.append(phone)
            if not busy or self._seconds_left() <= pause:
                return self._note(place, outcome)
            self._note(place, replace(outcome, status="queued"))
            with suppress(asyncio.CancelledError):
                await workflow.sleep(pause)
            waiting = busy
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    async def _attempt(self, place: int, phone: Phone, tried: list[str]) -> Outcome:
        order = self._order
        silence = timedelta(seconds=order.silence_seconds)
        untouched = Outcome(phone.name, "failed", others=[name for name in tried if name != phone.name])
        if self._is_cancelled:
            return replace(untouched, code="interrupted")
        # The workers may all have been away since the last step.
        if self._seconds_left(_LEAST_LATE_SECONDS) + order.silence_seconds < 0:
            return replace(untouched, code="missed")
        self._note(place, replace(untouched, status="running"))
        try:
            outcome: Outcome = await workflow.execute_activity(
                messages.ATTEMPT,
                Attempt(phone.serial, order.job, is_scheduled=bool(order.cron)),
                activity_id=f"{messages.PLACE}{place}",
                task_queue=queue_of(phone.worker),
                result_type=Outcome,
                schedule_to_start_timeout=silence,
                heartbeat_timeout=silence,
                start_to_close_timeout=timedelta(seconds=order.job.timeout + order.job.wait) + _SPARE,
                retry_policy=_ONCE,
                cancellation_type=workflow.ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
            )
        except ActivityError as error:
            # Temporal marks an activity as started before it hands it over, so only this one is sure.
            timeout = error.cause if isinstance(error.cause, TimeoutError) else None
            if timeout and timeout.type == TimeoutType.SCHEDULE_TO_START:
                return replace(untouched, code="not_taken")
            last_heard: dict[str, Any] = next(iter(timeout.last_heartbeat_details), {}) if timeout else {}
            progress = {name: last_heard[name] for name in ("steps", "seconds") if name in last_heard}
            return replace(untouched, status="unknown", touched=True, code="host_lost", **progress)
        return replace(outcome, device=phone.name, others=untouched.others)

    def _seconds_left(self, at_least: float = 0) -> float:
        return max(self._order.late_seconds, at_least) - (workflow.now() - self._due).total_seconds()

    def _note(self, place: int, outcome: Outcome) -> Outcome:
        workflow.upsert_memo({f"{messages.PLACE}{place}": outcome})
        return outcome
