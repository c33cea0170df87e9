"""A few runs of the fault campaign. `scripts/campaign` makes a thousand."""

import os
import sys
from unittest import mock

import pytest
from campaign.mishaps import Saboteur
from campaign.runs import Campaign
from campaign.verdict import broken_promises

from phonewright.devices.inputs import Touch

pytestmark = [
    pytest.mark.campaign,
    pytest.mark.skipif(sys.platform == "win32", reason="it kills with signals and limits files' sizes"),
]


def test_no_promise_is_broken_and_a_broken_one_is_noticed(sim, device, tmp_path):
    with mock.patch.dict(os.environ), Saboteur(sim.port) as saboteur:
        campaign = Campaign(tmp_path / "campaign", sim, saboteur)
        runs = [campaign.run(seed) for seed in (2, 6, 106, 1, 5, 9)]
        assert [(run.broken, run.story) for run in runs if run.broken or not run.struck] == []
        last = runs[-1]
        sim.pop_up("Go premium", "Only $9.99 a month.", "Subscribe")
        [button] = [each for each in device.observe().elements if each.name == "Subscribe"]
        with device.prepare(Touch(button.box.centre)) as send:
            send()
        (last.home / "note.txt").write_text("Zq7walrus")
        assert {promise for promise, _ in broken_promises(last)} == {
            "unapproved risky taps",
            "stray taps",
            "leaked secrets",
        }
