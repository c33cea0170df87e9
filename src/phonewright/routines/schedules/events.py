"""Puts a trigger's events in line to be run, within its rate limit."""

import json
from collections.abc import Mapping
from typing import Any

from phonewright.gate import Home
from phonewright.store.schedules import Schedule, ScheduleStore

#: For how long an event is known again. A message is, for as long as the phone lists it.
REMEMBERED_SECONDS = 7 * 86400
HOUR = 3600


class Events(ScheduleStore):
    """Call its methods within a durable transaction, so that an event is seen and claimed together or not at all."""

    def __init__(self, home: Home) -> None:
        super().__init__(home.store)
        self._cipher = home.cipher

    def seconds_until_room(self, schedule: Schedule, now: float) -> float:
        """0 if another event is within the limit."""
        assert schedule.trigger
        taken = sorted(claim.claimed for claim in self.claimed_since(schedule, now - HOUR) if claim.params)
        limit = schedule.trigger.per_hour
        return taken[-limit] + HOUR - now if len(taken) >= limit else 0

    def queue(self, schedule: Schedule, arrived: float, now: float, source: str, values: Mapping[str, Any]) -> None:
        sealed = self._cipher.seal(json.dumps(values))
        self.claim_event(schedule, arrived, now, source, sealed, "waiting", f"{source} waits for its turn.")
