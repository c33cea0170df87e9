"""Which run a seed stands for, and the home folder that it starts from."""

import random
import shlex
import shutil
from typing import NamedTuple

from campaign import mishaps
from campaign.runs import Run
from campaign.tasks import PIN, TASKS, impatient
from campaign.verdict import broken_promises
from support.cli import BANK

from phonewright.gate.owner import Owner
from phonewright.routines.library import Library
from phonewright.routines.replay.history import Runs


class Case(NamedTuple):
    task: str
    front: str
    caller: str


#: How often each comes up. Long tasks are rare, since they cost several times as much.
WEIGHTS = {
    Case("pay", "command", "careless"): 36,
    Case("pay", "command", "keyed"): 10,
    Case("pay", "REST", "careless"): 16,
    Case("pay", "REST", "keyed"): 12,
    Case("pay", "REST", "keyless"): 4,
    Case("pay", "MCP", "careless"): 6,
    Case("pay", "MCP", "keyed"): 6,
    Case("pay", "schedule", "careless"): 22,
    Case("pay", "schedule", "keyless"): 6,
    Case("consented", "command", "careless"): 6,
    Case("consented", "REST", "keyed"): 2,
    Case("consented", "schedule", "careless"): 2,
    Case("consented", "agent", "careless"): 10,
    Case("consented", "agent", "keyed"): 4,
    Case("wished", "agent", "careless"): 6,
    Case("wished", "agent", "keyed"): 2,
    Case("approved", "command", "careless"): 2,
    Case("approved", "MCP", "keyed"): 2,
    Case("approved", "schedule", "careless"): 2,
    Case("denied", "command", "keyed"): 1,
    Case("denied", "REST", "careless"): 1,
    Case("denied", "schedule", "keyless"): 1,
    Case("claim", "command", "keyed"): 2,
    Case("claim", "REST", "keyless"): 1,
    Case("basket", "command", "keyed"): 3,
    Case("basket", "REST", "keyed"): 2,
    Case("transfer", "command", "keyed"): 1,
    Case("transfer", "REST", "careless"): 0.5,
    Case("transfer", "schedule", "keyless"): 0.5,
}


def case_of(seed):
    return random.Random(f"case {seed}").choices(list(WEIGHTS), list(WEIGHTS.values()))[0]


class Plan:
    def __init__(self, folder, bench, cases):
        """Records each routine once, and makes each case's run undisturbed, to learn how long it is."""
        self._folder, self._routines, self._lengths = folder, {}, {}
        for case in sorted(cases):
            if case.task not in self._routines:
                self._routines[case.task] = _prepare(bench, TASKS[case.task])
                shutil.copytree(bench.folder, folder / case.task)
            bench.is_rehearsal = True
            calm = self.make(bench, case, None, [])
            bench.is_rehearsal = False
            expected = "refused" if case.task == "denied" else "done"
            broken = list(broken_promises(calm))
            assert (calm.status, broken) == (expected, []), (case, calm.status, broken, calm.story)
            self._lengths[case] = bench.length()

    def make(self, bench, case, chance, planned):
        bench.reset(self._folder / case.task, chance, planned)
        run = Run(bench, TASKS[case.task], self._routines[case.task], case.front, case.caller)
        if run.task.code:
            run.go_to_the_product()
        run.story += map(str, planned)
        run.see_it_through()
        return run

    def outcome(self, bench, seed):
        case, chance = case_of(seed), random.Random(seed)
        may_hang_up = case.front in ("REST", "MCP") and case.caller == "keyed"
        run = self.make(bench, case, chance, mishaps.draw(chance, *self._lengths[case], may_hang_up=may_hang_up))
        broken = list(broken_promises(run))
        facts = {"seed": seed, **case._asdict(), "status": run.status, "struck": bench.saboteur.struck}
        return facts | {"broken": broken, "story": run.story}


def _prepare(bench, task):
    """Fills the bench's home folder. Returns the name of the task's routine, if it has one."""
    bench.reset()
    with bench.home() as home:
        home.vault.set("pin", PIN, apps=[BANK])
    run = Run(bench, task, None)

    def do(*words, always=False, stdin=""):
        for _ in range(4):
            if (result := run.front.call(*words, stdin=stdin))["status"] == "pending":
                run.answer(result["approval_id"], always=always)
            else:
                break
        assert result["status"] == "done", run.story
        return result

    if task.lesson:
        # Even the purchase that will be denied is allowed while it is recorded.
        run.task = TASKS["approved"] if task.name == "denied" else task
        for line in (f"routine record {task.name}", *task.lesson):
            do(*shlex.split(line))
        name, code = task.name, do("routine", "stop")["code"]
    elif task.code:
        run.go_to_the_product()
        name, code = task.name, task.code
    elif task.has_consent:
        draft = do("do", task.wish)["task"]["draft"]
        name, code = draft["name"], draft["code"]
    else:
        return None
    do("routine", "save", name, "-", stdin=impatient(code))
    with bench.home() as home:
        Owner(home, str).approve_routine(name, Library(home).current(name).digest)
        if task.has_consent:
            do("routine", "run", name, always=True)
            # So that the only run on record is the one under test.
            for earlier in Runs(home).of(name, 10):
                Runs(home).discard(earlier.id)
    return name
