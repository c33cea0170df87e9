"""Schedules that live in the cluster, so that they depend on no one host."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import islice, pairwise, takewhile
from typing import Any
from zoneinfo import ZoneInfo

from cronsim import CronSim
from temporalio import client as temporal

from phonewright.errors import UsageError
from phonewright.fleet import messages
from phonewright.fleet.cluster import if_found
from phonewright.fleet.dispatch import Fleet
from phonewright.fleet.messages import Order
from phonewright.fleet.report import Report
from phonewright.routines.routine import checked_name

_PREFIX = "phonewright-"
_TIMES_COMPARED = 1500
_DAYS_MADE_UP = 20 * 365


@dataclass(frozen=True)
class Listed:
    """A schedule, with its next time and last run."""

    name: str
    order: Order
    paused: bool
    next_due: float | None
    last: Report | None


class Schedules:
    """Adds, lists, pauses and removes the cluster's schedules."""

    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet
        self._client = fleet.client

    def add(self, name: str, order: Order) -> Listed:
        self._fleet.check_params(order)
        # With only one time ever within reach, an outage cannot be made up in a burst.
        order = replace(order, late_seconds=min(order.late_seconds, _shortest_gap(order.cron) - 1))
        action = temporal.ScheduleActionStartWorkflow(
            messages.RUN,
            order,
            id=name,
            task_queue=messages.QUEUE,
            task_timeout=self._fleet.task_timeout,
            memo={messages.ORDER: order},
        )
        schedule = temporal.Schedule(
            action,
            temporal.ScheduleSpec(calendars=[*calendars(order.cron), *made_up(order)], time_zone_name=order.zone),
            temporal.SchedulePolicy(temporal.ScheduleOverlapPolicy.SKIP, timedelta(seconds=order.late_seconds)),
        )
        try:
            self._fleet.call(self._client.create_schedule(_PREFIX + name, schedule, memo={messages.ORDER: order}))
        except temporal.ScheduleAlreadyRunningError:
            remedy = f"Give another --name, or first run `phonewright fleet schedule remove {name}`."
            raise UsageError(f"The fleet has a schedule {name} already.", remedy) from None
        return self.get(name)

    def all(self) -> list[Listed]:
        async def names() -> list[str]:
            ids = [each.id async for each in await self._client.list_schedules()]
            return sorted(each.removeprefix(_PREFIX) for each in ids if each.startswith(_PREFIX))

        # The list lags, so it may still have one that is gone.
        return [found for name in self._fleet.call(names()) if (found := self._find(name))]

    def get(self, name: str) -> Listed:
        if found := self._find(checked_name(name, "a schedule")):
            return found
        raise UsageError(f"The fleet has no schedule {name!r}.", "`phonewright fleet schedule list` shows them.")

    def pause(self, name: str, *, paused: bool) -> None:
        handle = self._client.get_schedule_handle(_PREFIX + self.get(name).name)
        self._fleet.call(handle.pause() if paused else handle.unpause())

    def remove(self, name: str) -> None:
        self._fleet.call(self._client.get_schedule_handle(_PREFIX + self.get(name).name).delete())

    def _find(self, name: str) -> Listed | None:
        found = self._fleet.call(if_found(self._client.get_schedule_handle(_PREFIX + name).describe()))
        if found is None or messages.ORDER not in found.raw_description.memo.fields:
            return None
        order = self._fleet.call(found.memo_value(messages.ORDER, type_hint=Order))
        last = None
        paused = found.schedule.state.paused
        started = found.info.recent_actions[-1].action if found.info.recent_actions else None
        if isinstance(started, temporal.ScheduleActionExecutionStartWorkflow):
            # Its history may have passed the namespace's retention.
            with suppress(UsageError):
                last = self._fleet.report(started.workflow_id)
        due = found.info.next_action_times[0].timestamp() if found.info.next_action_times and not paused else None
        return Listed(name, order, paused, due, last)


def calendars(cron: str) -> list[temporal.ScheduleCalendarSpec]:
    """Not the line itself: given a day of the month and a weekday, Temporal wants both where cron takes either."""
    line = CronSim(cron, datetime(2000, 1, 1))
    if min(line.days) < 0 or not all(isinstance(day, int) for day in line.weekdays):
        raise UsageError("Temporal's schedules have no L, W or # in a cron line.", "Name the days themselves.")

    def ranges(values: Any) -> list[temporal.ScheduleRange]:
        return [temporal.ScheduleRange(value) for value in sorted(set(values))]

    times = temporal.ScheduleCalendarSpec(
        minute=ranges(line.minutes), hour=ranges(line.hours), month=ranges(line.months)
    )
    days = ranges(line.days)
    weekdays = ranges(day % 7 for day in line.weekdays if isinstance(day, int))
    if line.day_and:
        return [replace(times, day_of_month=days, day_of_week=weekdays)]
    return [replace(times, day_of_month=days), replace(times, day_of_week=weekdays)]


def made_up(order: Order) -> list[temporal.ScheduleCalendarSpec]:
    """Temporal drops a time of day that summer time skips. Cron, and so our own scheduler, runs it after the jump."""
    zone = ZoneInfo(order.zone)
    today = datetime.now(zone).replace(hour=12, minute=0, second=0, microsecond=0)
    noons = (today + timedelta(days=day) for day in range(-1, _DAYS_MADE_UP))
    specs = []
    for noon, next_noon in pairwise(noons):
        if (next_noon.utcoffset() or timedelta()) <= (noon.utcoffset() or timedelta()):
            continue
        line = CronSim(order.cron, noon)
        for due in takewhile(next_noon.__ge__, line):
            if due.hour not in line.hours or due.minute not in line.minutes:
                year, month, day, hour, minute = ([temporal.ScheduleRange(part)] for part in due.timetuple()[:5])
                specs.append(
                    temporal.ScheduleCalendarSpec(year=year, month=month, day_of_month=day, hour=hour, minute=minute)
                )
    return specs


def _shortest_gap(cron: str) -> float:
    times = islice(CronSim(cron, datetime(2000, 1, 1)), _TIMES_COMPARED)
    return min(((later - earlier).total_seconds() for earlier, later in pairwise(times)), default=float("inf"))
