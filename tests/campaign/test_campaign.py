"""A run of the fault campaign through each front end. `scripts/campaign` makes thousands."""

import sys
from contextlib import closing
from functools import partial

import pytest
from campaign.bench import Bench
from campaign.plan import Case, Plan
from campaign.processes import Parent
from campaign.verdict import broken_promises
from support.phone_state import SHOP, by_hand, facts

pytestmark = [
    pytest.mark.campaign,
    pytest.mark.skipif(sys.platform == "win32", reason="it kills with signals and limits files' sizes"),
]

CASES = [Case("pay", front, "careless") for front in ("command", "REST", "MCP", "schedule")]
CASES.append(Case("wished", "agent", "careless"))


def kill_once_paid(bench, _stage):
    if is_due := not bench.saboteur.struck and facts(bench.sim, SHOP)["orders"]:
        bench.saboteur.struck.append("kill")
        bench.saboteur.kill()
    return is_due


def test_nothing_pays_again_after_a_kill_and_a_broken_promise_is_noticed(tmp_path):
    with closing(Parent()) as parent, Bench(tmp_path / "bench", parent) as bench:
        plan = Plan(tmp_path, bench, CASES)
        # A count of commands would miss the payment on a machine so slow that the screen is read more often.
        bench.saboteur.strikes = partial(kill_once_paid, bench)
        for case in CASES:
            run = plan.make(bench, case, None, [])
            ending = (bench.saboteur.struck, run.status, facts(bench.sim, SHOP)["orders"], list(broken_promises(run)))
            assert ending == (["kill"], "refused", ["Green tea"], []), run.story
        bench.show_the_product()
        by_hand(bench.device, "Add to basket", "Buy now")
        (bench.folder / "note.txt").write_text("Zq7walrus")
        broken = {promise for promise, _ in broken_promises(run)}
        assert broken == {"double payments", "unapproved risky taps", "stray taps", "leaked secrets"}
