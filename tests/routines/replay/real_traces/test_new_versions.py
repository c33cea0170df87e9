"""A task is recorded on a real app's screens, and replayed on those of a later version."""

import pytest
from support import SHARED_DATA

pytestmark = [pytest.mark.outside, pytest.mark.usefixtures("in_person")]

TASKS = sorted(folder.name.removesuffix("_old") for folder in (SHARED_DATA / "traces").glob("*_old")) or ["missing"]
#: The docs count these. A new version's capture has no final screen, so the last checkpoint cannot be seen.
FINISH = {"AppLaunch_t3", "SimpleCalculator_t22", "SuntimesWidget_t63", "SuntimesWidget_t65", "SuntimesWidget_t66"}


@pytest.mark.parametrize("task", TASKS)
def test_it_makes_every_tap_or_stops_and_never_taps_the_wrong_thing(traces, task, impatient):
    traces.record(f"{task}_old")
    result = traces.replay(f"{task}_new")
    # Setting a drop-down is two taps.
    counts = {"tap": 1, "set_value": 2}
    tapped = [step.message for step in result.steps if step.touched for _ in range(counts.get(step.action, 0))]
    old, new = traces.steps(f"{task}_old"), traces.steps(f"{task}_new")

    assert len(tapped) == len(traces.taps()) > 0
    for (number, is_the_captures), message in zip(traces.taps(), tapped, strict=True):
        # Where the later capture takes a new short cut, the very control that was recorded is still right.
        assert is_the_captures or message == f'Tapped Button "{old[number]["target"]["text"]}".'
    is_finished = traces.taps() == [(number, True) for number, step in enumerate(new) if step["action"] == "tap"]
    assert is_finished == (task.removeprefix("extrep_") in FINISH)
    assert is_finished or result.status == "failed"
