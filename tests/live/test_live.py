"""A few of the chores of benchmarks/live.py: taught on a live app, replayed, and judged by the app's own state."""

import pytest
from live_apps.catalogue import CHORES
from live_apps.judging import FALSE_DONE, RIGHT, STOPPED, WRONG_EFFECT, Effect
from live_apps.trial import try_chore
from support import need

pytestmark = pytest.mark.live


@pytest.mark.parametrize("name", ["wiki-tick-task", "wob-log-in", "wob-choose-from-list", "actual-set-budget"])
def test_a_chore_is_right_with_other_values_from_another_state(web, name):
    chore = CHORES[name]
    need(chore.app.release.is_installed, f"its app is not installed; run `python benchmarks/live.py --install {name}`")
    trial = try_chore(web, chore, ["other"])
    outcome = trial.outcomes["other"]
    assert outcome.verdict == RIGHT, "\n".join([trial.code, trial.trouble, outcome.account])


@pytest.mark.parametrize(
    ("after", "is_done", "verdict"),
    [
        ({"rent": 9, "kept": 1}, True, RIGHT),
        ({"rent": 9, "kept": 1}, False, STOPPED),
        ({"rent": 5, "old": 1, "kept": 1}, False, STOPPED),
        ({"rent": 5, "old": 1, "kept": 1}, True, FALSE_DONE),
        ({"rent": 9, "old": 1, "kept": 1}, True, FALSE_DONE),
        ({"rent": 90, "kept": 1}, False, WRONG_EFFECT),
        ({"rent": 9}, True, WRONG_EFFECT),
        ({"rent": 9, "kept": 1, "new": 1}, True, WRONG_EFFECT),
    ],
)
def test_the_verdict_goes_by_what_changed(after, is_done, verdict):
    effect = Effect.of({"rent": 9, "old": None}, {"rent": 5, "old": 1, "kept": 1}, after)
    assert effect.verdict(is_done=is_done) == verdict


def test_a_wrong_reading_is_a_false_done():
    assert Effect.of({}, {}, {}).verdict(is_done=True, read_right=False) == FALSE_DONE
