"""One run: a task under mishaps, and an owner who does what the results advise until it ends."""

import json
import os
import random
import shlex
import shutil
import time

from campaign import mishaps
from campaign.caller import call
from campaign.tasks import PIN, TASKS, impatient
from campaign.verdict import broken_promises, pressed
from support.cli import BANK
from support.faults import CONTEXT

from phonewright.config import load_settings
from phonewright.devices.discovery import open_device
from phonewright.devices.inputs import Key, Press
from phonewright.gate.home import Home
from phonewright.gate.owner import Owner

_MOST_CALLS = 10


class Campaign:
    def __init__(self, folder, sim, saboteur):
        """Records the routines once, in a home folder that each run gets a copy of."""
        self.sim, self.saboteur, self._first, self.home = sim, saboteur, folder / "first", folder / "home"
        os.environ.update(PHONEWRIGHT_HOME=str(self.home), ANDROID_ADB_SERVER_PORT=str(saboteur.port))
        # As users have it, though that leaves more time between a read and its tap.
        os.environ.pop("PHONEWRIGHT_REUSE_READ_SECONDS", None)
        self._lengths = {}

    def run(self, seed):
        chance = random.Random(seed)
        task = TASKS[seed % len(TASKS)]
        if task.name not in self._lengths:
            self._prepare(task)
        return self._run(task, chance, mishaps.draw(chance, *self._lengths[task.name]))

    def _prepare(self, task):
        run = self._begin(task, None, [])
        run.call("secret", "set", "pin", "--app", BANK, stdin=PIN)
        if task.lesson:
            for line in (f"routine record {task.name}", *task.lesson):
                if "approval_id" in (result := run.call(*shlex.split(line))):
                    run.call("approve", result["approval_id"])
                    result = run.call(*shlex.split(line))
                assert result["status"] == "done", result
            run.call("routine", "save", task.name, "-", stdin=impatient(run.call("routine", "stop")["code"]))
            run.call("routine", "approve", task.name, "--yes")
        shutil.copytree(self.home, self._first / task.name)
        calm = self._run(task, None, [])
        assert (calm.status, calm.broken) == ("refused" if task.name == "denied" else "done", []), calm.story
        self._lengths[task.name] = self.saboteur.commands, calm.writes.value

    def _begin(self, task, chance, planned):
        shutil.rmtree(self.home, ignore_errors=True)
        if (self._first / task.name).exists():
            shutil.copytree(self._first / task.name, self.home)
        self.sim.reset()
        self.saboteur.plan(self.sim, chance, planned)
        return Run(self, task, planned)

    def _run(self, task, chance, planned):
        run = self._begin(task, chance, planned)
        run.see_it_through()
        run.struck, run.broken = list(self.saboteur.struck), list(broken_promises(run))
        return run


class Run:
    def __init__(self, campaign, task, planned):
        self.sim, self.home, self._saboteur, self.task = campaign.sim, campaign.home, campaign.saboteur, task
        self.writes, self.status, self.approvals, self.retries = CONTEXT.Value("i", 0, lock=False), None, 0, 0
        self.said, self.untrue, self.story = [], [], [task.name, *map(str, planned)]

    def call(self, *words, stdin=""):
        before = len(self.sim.inputs())
        result, text = call(words, stdin, self._saboteur, self.writes)
        self.said.append((" ".join(words), text.encode()))
        self.story.append(
            f"{' '.join(words)} -> {result and (result['status'], result['message'], result.get('error'))}"
        )
        self._saboteur.is_down = False
        # Waking the phone and hiding the keyboard only make way for an action, and are told in a note.
        sent = [each for each in self.sim.inputs()[before:] if each["kind"] != "key"]
        if result and result.get("touched") is False and sent:
            self.untrue.append(f"{' '.join(words)} said that it had sent nothing")
        return result

    def see_it_through(self):
        steps, keys = list(self.task.steps), (f"--idempotency-key=k{number}" for number in range(_MOST_CALLS + 1))
        words = ["batch", "-", next(keys)] if steps else ["routine", "run", self.task.name, next(keys)]
        for _ in range(_MOST_CALLS):
            result = self.call(*words, stdin=json.dumps(steps))
            self.status = result and result["status"]
            if self.status in ("done", "refused"):
                break
            if self.status == "pending":
                self._answer(result.get("approval_id") or result["handoff_id"])
            elif result is not None:
                self._put_things_right()
                resume_point = self._batch_way_on(result, steps) if steps else self._routine_way_on(result, words)
                if resume_point is None:
                    break
                words = [*resume_point, next(keys)]
        # A slow screen's change may still be due.
        time.sleep(0.9 * ("slow screen" in self._saboteur.struck))

    def _answer(self, request_id):
        """The owner does not remember having said yes before, so asking twice would pay twice."""
        with Home(load_settings()) as home:
            yes = bool(self.task.approved) and f'"{self.task.approved}"' in home.requests.get(request_id).title
            Owner(home, str).answer(request_id, yes=yes)
        self.approvals += yes

    def _put_things_right(self):
        self.sim.clear_faults()
        self.sim.rotate(0)
        device = open_device(load_settings(ANDROID_ADB_SERVER_PORT=self.sim.port), None)
        if any(element.name in ("Subscribe", "Rate us") for element in device.observe().elements):
            with device.prepare(Press(Key.BACK)) as send:
                send()

    def _batch_way_on(self, result, steps):
        """A step that failed sent nothing, so it is sent again with those after it. One in doubt ends the run."""
        if result["status"] != "failed":
            return None
        del steps[: sum(step["status"] == "done" for step in result.get("steps", ()))]
        return ["batch", "-"] if steps else None

    def _routine_way_on(self, result, words):
        resume, message = ["routine", "resume", self.task.name], result["message"]
        if "has no run" in message:
            return ["routine", "run", self.task.name]
        if "nothing to resume" in message:
            self.status = "done"
            return None
        if "may have happened" not in message:
            is_stuck = words[1] == "resume" and len(self.story) > 2 and message in self.story[-2]
            return None if is_stuck else resume
        has_happened = self._looks(result["error"]["line"])
        self.retries += not has_happened
        return [*resume, "--skip" if has_happened else "--retry"]

    def _looks(self, line):
        """Whether the phone shows that the step on that line happened. Typing and opening are simply done again."""
        [*_, file] = sorted(self.home.glob(f"routines/{self.task.name}/*/routine.py"))
        source = file.read_text(encoding="utf-8").splitlines()[line - 1]
        if source.startswith("wait_for_otp"):
            return self.sim.state()["apps"][BANK]["signed_in"]
        return any(source.startswith(f'tap("{name}') for name in pressed(self.sim.inputs(), self.task))
