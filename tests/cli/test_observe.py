"""The commands that only read."""

import json

import pytest
from PIL import Image
from support.cli import SHOP, do, taps

DUMP = """<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation="0">
<node class="android.widget.FrameLayout" package="org.notes" bounds="[0,0][720,1280]">
<node class="android.widget.TextView" package="org.notes" text="便签" bounds="[0,0][720,100]"/>
<node class="android.widget.Button" package="org.notes" text="Save" resource-id="org.notes:id/save"
      clickable="true" enabled="true" bounds="[0,200][720,300]"/>
</node></hierarchy>"""
SHOWN = 'org.notes 720x1280\ne1 Text "便签"\ne2 Button "Save" id=save @360,250\n'


@pytest.fixture
def dump(tmp_path):
    (tmp_path / "dump.xml").write_text(DUMP, encoding="utf-8")
    return tmp_path / "dump.xml"


def test_observe_prints_the_screen_and_nothing_else(cli, sim):
    do(cli, "open Shop")
    ran = do(cli, "observe")
    assert (ran.out.splitlines()[0], ran.err) == (f"{SHOP}/.Main 1080x2400", "")
    assert do(cli, "observe --json").json["screen"] == ran.out.rstrip("\n")


def test_an_action_shows_only_as_much_of_the_screen_as_changed(cli, sim):
    lines = ["open Shop", "type --id search tea", "wait-for Rewards"]
    assert [do(cli, f"{line} --json").json["change"] for line in lines] == ["whole", "little", "none"]


def test_a_saved_dump_is_read_with_no_phone_and_no_home(cli, dump, home):
    assert cli("observe", "--from", dump).out == SHOWN
    assert not home.exists()


def test_a_dump_can_be_piped_from_adb(cli):
    assert cli("observe", "--from", "-", stdin=DUMP + "UI hierchary dumped to: /dev/tty\n").out == SHOWN


def test_a_selector_is_tried_on_the_phone_without_input_and_its_ref_can_be_used(cli, sim):
    do(cli, "open Shop", "tap Rewards")
    sim.clear_log()
    found = do(cli, "observe --pattern 'cl*m' --enabled --screenshot --json").json
    (element,) = found["elements"]
    assert (found["screen"].split()[:3], sim.inputs()) == ([element["ref"], "Button", '"Claim"'], [])
    assert Image.open(found["screenshot"]).size == (1080, 2400)
    do(cli, f"tap --ref {element['ref']}", "observe --id claim --disabled")
    missed = cli("observe", "--id", "claim", "--enabled")
    assert (taps(sim), missed.code, "id=claim disabled" in missed.err) == (["Claim"], 1, True)
    assert cli("observe", "--id", "claim", "--enabled", "--disabled").code == 2


def test_a_selector_that_is_tried_lists_its_rivals_and_sees_nothing_of_a_blocked_app(cli, sim, policy):
    do(cli, "open Shop")
    assert '--inside "Green tea"' in cli("observe", "--text", "Add").err
    policy(f'blocked_apps = ["{SHOP}"]')
    hidden = cli("observe", "--pattern", "Green*")
    assert hidden.code != 0 and "Green tea" not in hidden.out + hidden.err


def test_a_selector_can_be_tried_on_a_saved_dump(cli, dump):
    (element,) = cli("observe", "--from", dump, "--id", "save", "--json").json["elements"]
    assert (element["ref"], element["bounds"], element["selector"]) == ("e2", [0, 200, 720, 300], {"text": "Save"})
    missed = cli("observe", "--from", dump, "--text", "Sav")
    assert missed.code == 1
    assert "--text Save" in missed.err


@pytest.mark.parametrize("content", [b"", b"ERROR: could not get idle state.", b"\x89PNG\r\n\x1a\n"])
def test_a_file_that_is_no_dump_says_how_to_get_one(cli, dump, content):
    dump.write_bytes(content)
    ran = cli("observe", "--from", dump, "--json")
    assert (ran.code, ran.json["error"]["code"]) == (1, "unreadable_dump")
    assert "uiautomator dump" in ran.json["error"]["remedy"]


def test_a_screenshot_goes_to_the_file_that_was_named(cli, sim, tmp_path):
    ran = cli("screenshot", tmp_path / "shot.png")
    assert ran.out == f"screenshot: {tmp_path / 'shot.png'}\n"
    with Image.open(tmp_path / "shot.png") as picture:
        assert (picture.format, picture.size) == ("PNG", (1080, 2400))


def test_a_screenshot_replaces_only_a_png_or_an_empty_file(cli, sim, tmp_path):
    for name in ("notes.txt", "notes.png"):
        (tmp_path / name).write_text("mine")
        assert (cli("screenshot", tmp_path / name).code, (tmp_path / name).read_text()) == (2, "mine")
    Image.new("RGB", (1, 1)).save(tmp_path / "old.png")
    (tmp_path / "empty").touch()
    for name in ("old.png", "empty"):
        assert cli("screenshot", tmp_path / name).code == 0
        with Image.open(tmp_path / name) as picture:
            assert picture.size == (1080, 2400)


def test_a_screenshot_that_cannot_be_copied_is_not_lost(cli, sim, home, tmp_path):
    ran = cli("screenshot", tmp_path / "no folder" / "shot.png")
    (kept,) = (home / "screenshots").iterdir()
    assert ran.code == 2
    assert str(kept) in ran.err


def test_a_screen_with_no_tree_says_so_and_comes_with_a_screenshot(cli, sim, home):
    shown = do(cli, "open 'Star Catcher'").out
    (picture,) = (home / "screenshots").iterdir()
    assert "The tree is empty" in shown
    assert f"screenshot: {picture}" in shown


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("wait-for Bank", 0),
        ("wait-for Bank --gone", 1),
        ("wait-for Nowhere", 1),
        ("wait-for Nowhere --gone", 0),
        ("wait-for --app com.android.launcher3", 0),
        ("wait-for --app Shop", 1),
        ("checkpoint home --text Bank", 0),
        ("checkpoint home --text Nowhere", 1),
    ],
)
def test_a_wait_is_done_only_if_its_condition_holds(cli, sim, line, code):
    assert cli(*line.split(), "--timeout", "0").code == code
    assert sim.inputs() == []


def test_media_follows_the_play_key(cli, sim):
    assert "Night Sky" in do(cli, "open 'Star Catcher'", "media").out
    assert do(cli, "key play_pause", "media --json").json["value"][0]["state"] == "paused"


def test_reading_a_heading_gives_the_heading_and_not_the_field_under_it(cli, sim):
    steps = [{"action": "open_app", "app": SHOP}, {"action": "read_text", "text": "Corner Shop"}]
    assert cli("batch", "-", "--json", stdin=json.dumps(steps)).json["steps"][1]["value"] == "Corner Shop"


def test_the_trace_lists_actions_and_shows_one_with_its_screens(cli, sim):
    assert "Nothing has been done" in do(cli, "trace").out
    do(cli, "open Shop", "tap Rewards")
    cli("tap", "Clam")
    listed = do(cli, "trace --json").json
    assert [(each["action"]["action"], each["status"]) for each in listed] == [
        ("open_app", "done"),
        ("tap", "done"),
        ("tap", "failed"),
    ]
    assert do(cli, "trace -n 1").out.endswith('tap: Nothing on the screen matches text="Clam".\n')
    before, after = do(cli, f"trace {listed[1]['id']}").out.split("after:")
    assert ("Corner Shop" in before, "Daily rewards" in before, "Daily rewards" in after) == (True, False, True)
    assert do(cli, "trace --device other --json").json == []
