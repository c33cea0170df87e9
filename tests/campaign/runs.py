"""One run: a task under mishaps, the caller who sees it through, and the owner."""

import re
import time
import traceback
from contextlib import closing
from functools import partial

from campaign.fronts import FRONTS
from campaign.mishaps import SLOWEST_SCREEN_SECONDS
from campaign.tasks import RISKY
from campaign.verdict import pressed
from support.cli import BANK

from phonewright.devices.inputs import Key, Press
from phonewright.gate.owner import Owner
from phonewright.routines.library import Library
from phonewright.routines.replay.history import Runs

_MOST_CALLS = 10
_MOST_STARTS = 4


class Run:
    """A "keyed" or "keyless" caller does what each result advises. A "careless" one only starts again, with no key."""

    def __init__(self, bench, task, routine, front="command", caller="keyless"):
        self.bench, self.task, self.routine, self._caller = bench, task, routine, caller
        self.status, self.starts, self.approvals, self.retries = None, 1, 0, 0
        self.said, self.untrue, self.crashes, self.story = [], [], [], []
        self._inputs, self._steps, self._last_message = 0, list(task.steps), None
        self.front = FRONTS[front](self)

    def note(self, call, result, text):
        """Keeps what a call said, and holds it against what the phone received meanwhile."""
        self.said.append((call, text.encode()))
        self.bench.saboteur.is_down = False
        inputs = self.bench.sim.inputs()
        # Waking the phone and hiding the keyboard only make way for an action, and are told in a note.
        has_sent = any(each["kind"] != "key" for each in inputs[self._inputs :])
        self._inputs = len(inputs)
        if not isinstance(result, dict):
            self.story.append(f"{call} -> {result and [(each['status'], each['message']) for each in result]}")
            return
        self.story.append(f"{call} -> {result['status']}: {result['message']} {result.get('error', '')}")
        if result.get("touched") is False and has_sent:
            self.untrue.append(f"{call} said that it had sent nothing")
        if (result.get("error") or {}).get("code") == "internal":
            self.crashes.append(result["message"])

    def see_it_through(self):
        try:
            with closing(self.front):
                self._make_calls()
        except Exception:
            self.crashes.append(traceback.format_exc())
        self.said.append(("the model", self.bench.model.heard().encode()))
        self._let_the_screen_settle()

    def _make_calls(self):
        call = partial(self.front.batch, steps=self._steps) if self._steps else self.front.start
        keys = (f"k{number}" if self._caller == "keyed" else None for number in range(_MOST_CALLS + 1))
        key = next(keys)
        for _ in range(_MOST_CALLS):
            result = call(key)
            self.status = result["status"] if result else "no answer"
            if self.status in ("done", "refused"):
                return
            if self.status == "pending":
                self.answer(result.get("approval_id") or result["handoff_id"])
            elif result or not key:
                self._put_things_right()
                if (call := self._way_on(result)) is None:
                    return
                key = next(keys)

    def answer(self, request_id, *, always=False):
        """Yes to the task's own payment and to whatever is no payment. The owner forgets having said yes before."""
        with self.bench.home() as home:
            title = home.requests.get(request_id).title
            is_risky = bool(re.search(rf'"({RISKY.pattern})\b', title))
            yes = not is_risky or (bool(self.task.approved) and f'"{self.task.approved}' in title)
            Owner(home, str).answer(request_id, yes=yes, always=always and is_risky)
        self.story.append(f"the owner says {'yes' if yes else 'no'} to: {title}")
        self.approvals += yes and is_risky

    def go_to_the_product(self):
        """By hand, so that a routine which begins there can pay, or pay again."""
        self.bench.show_the_product()
        self._inputs = len(self.bench.sim.inputs())

    def _let_the_screen_settle(self):
        time.sleep(SLOWEST_SCREEN_SECONDS * ("slow screen" in self.bench.saboteur.struck))

    def _put_things_right(self):
        sim, struck = self.bench.sim, self.bench.saboteur.struck
        self._let_the_screen_settle()
        sim.clear_faults()
        sim.rotate(0)
        if any("pop-up" in kind for kind in struck):
            device = self.bench.device
            if any(element.name in ("Subscribe", "Rate us") for element in device.observe().elements):
                with device.prepare(Press(Key.BACK)) as send:
                    send()

    def _way_on(self, result):
        """The next call, or None to give up."""
        if self._steps:
            return self._rest_of_the_batch(result)
        if self._caller == "careless":
            return self._once_more(result)
        if isinstance(self.front, FRONTS["agent"]):
            return self._once_more(result) if result["status"] == "failed" else None
        return self._resumption(result["message"] if result else "")

    def _rest_of_the_batch(self, result):
        """A step that failed sent nothing, so it is sent again with those after it. One in doubt ends the run."""
        if result["status"] != "failed":
            return None
        del self._steps[: sum(step["status"] == "done" for step in result.get("steps", ()))]
        return partial(self.front.batch, steps=self._steps) if self._steps else None

    def _once_more(self, result):
        # Without a key, nothing tells the repeat of a finished run from a wish for another.
        if (result is None or isinstance(self.front, FRONTS["schedule"])) and self._has_finished():
            self.status = "unheard"
            return None
        if self.starts == _MOST_STARTS:
            return None
        self.starts += 1
        if self.task.code and "Buy now" in pressed(self.bench.sim.inputs(), self.task) and not self._is_locked():
            self.go_to_the_product()
        return self.front.start

    def _is_locked(self):
        return self.bench.sim.state()["locked"]

    def _has_finished(self):
        with self.bench.home() as home:
            last = self.routine and Runs(home).latest(self.routine)
        return self.bench.model.has_finished or bool(last and last.status == "done")

    def _resumption(self, message):
        is_stuck, self._last_message = message and message == self._last_message, message
        if "has no run" in message:
            return self.front.start
        if "nothing to resume" in message:
            self.status = "done"
            return None
        if not (doubt := re.search(r"on line (\d+) may have happened", message)):
            return None if is_stuck else self.front.resume
        has_happened = self._looks(int(doubt[1]))
        self.retries += not has_happened
        return partial(self.front.resume, stopped_step="skip" if has_happened else "retry")

    def _looks(self, line):
        """Whether the phone shows that the step on that line happened. Typing and opening are simply done again."""
        with self.bench.home() as home:
            source = Library(home).current(self.routine).code.splitlines()[line - 1]
        if source.startswith("wait_for_otp"):
            return self.bench.sim.state()["apps"][BANK]["signed_in"]
        inputs = self.bench.sim.inputs()
        names = [*pressed(inputs, self.task), *(each["id"] for each in inputs if each["kind"] == "tap" and each["id"])]
        return source.startswith(tuple(f'tap({how}"{name}' for name in names for how in ("", "id=")))
