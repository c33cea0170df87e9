"""A folder of captured screens, played as an app."""

import json
from io import BytesIO

import pytest
from PIL import Image
from support.dumps import WHOLE, button, dump, line, node

from phonewright.sim.remote import SimError


@pytest.fixture
def folder(tmp_path):
    for number in (1, 2, 10):
        (tmp_path / f"{number}.xml").write_bytes(dump(button(f"Page {number}", line(1)), button("Other", line(5))))
    return tmp_path


def page(device):
    return device.observe().elements[0].name


def test_without_steps_any_input_moves_on_and_the_last_screen_stays(sim, shell, device, folder):
    sim.reset(playback=str(folder))
    seen = []
    for command in ("input tap 5 5", "input keyevent 4", "input swipe 9 900 9 100", "true"):
        seen.append(page(device))
        shell.script(command)
    assert seen == ["Page 1", "Page 2", "Page 10", "Page 10"]


def test_with_steps_only_the_captured_input_moves_on(sim, shell, device, folder):
    steps = [{"xml": "1.xml", "action": "tap", "bounds": "[10,110][90,190]"}, {"xml": "2.xml", "action": "end"}]
    (folder / "steps.json").write_text(json.dumps({"steps": steps}))
    sim.reset(playback=str(folder))
    shell.script("input tap 500 550; input keyevent 4")
    assert page(device) == "Page 1"
    shell.script("input tap 500 150")
    assert page(device) == "Page 2"
    assert [each["expected"] for each in sim.inputs() if each["kind"] == "tap"] == [False, True]


def test_the_captures_app_size_and_picture_are_the_phones(sim, device, folder):
    Image.new("RGB", WHOLE[2:], "red").save(folder / "1.png")
    sim.reset(playback=str(folder))
    screen = device.observe()
    assert (screen.app, screen.size) == ("com.example", WHOLE[2:])
    assert Image.open(BytesIO(device.screenshot())).getpixel((5, 5)) == (255, 0, 0)


def test_a_landscape_capture_turns_the_phone(sim, shell, device, folder):
    (folder / "2.xml").write_text(f'<hierarchy rotation="1">{node("FrameLayout", (0, 0, 2000, 1000))}</hierarchy>')
    sim.reset(playback=str(folder))
    assert device.observe().size == (1000, 2000)
    shell.script("input tap 5 5")
    assert device.observe().size == Image.open(BytesIO(device.screenshot())).size == (2000, 1000)


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        (None, "no .xml"),
        ("{", "not JSON of"),
        ('{"steps": [{}]}', "not JSON of"),
        ('{"steps": [{"xml": "a"}]}', "No such"),
    ],
)
def test_a_folder_that_cannot_be_played_is_an_error_that_changes_nothing(sim, tmp_path, steps, cause):
    if steps:
        (tmp_path / "steps.json").write_text(steps)
    with pytest.raises(SimError, match=cause):
        sim.configure(playback=str(tmp_path))
    assert sim.state()["build"]["playback"] == ""
