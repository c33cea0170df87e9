"""A task is recorded on a real app's screens, and replayed on the same ones."""

import pytest
from support import SHARED_DATA

from phonewright.screen.parse.android_xml import read_android_xml

pytestmark = [pytest.mark.outside, pytest.mark.usefixtures("in_person")]

# With no captures there is still one case, so that their absence is reported.
TRACES = sorted(
    folder.name for pattern in ("*_old", "llamatouch_*") for folder in (SHARED_DATA / "traces").glob(pattern)
) or ["missing"]


@pytest.mark.parametrize("trace", TRACES)
def test_a_recording_replays_with_every_tap_on_its_target_and_one_read_a_step(traces, trace):
    code = traces.record(trace)
    steps = traces.steps(trace)

    result = traces.replay(trace)

    assert result.status == "done", f"{result}\n{code}"
    assert traces.taps() == [(number, True) for number, step in enumerate(steps) if step["action"] == "tap"]
    assert len(traces.sim.inputs()) == len(steps)
    # Home may need no read of its own.
    assert traces.sim.state()["counts"]["tree_reads"] <= len(steps) + 1 + empty_web_views(traces.folder / trace)
    assert "at=" not in code


def empty_web_views(folder):
    """Such a screen has not kept up, and is read once more in case its page has loaded since."""
    return sum(read_android_xml(dump.read_bytes()).has_empty_web_view for dump in folder.glob("*.xml"))
