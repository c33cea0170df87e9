"""Watching the phone, and the owner's own input."""

import json
import re
import stat
import sys
from io import BytesIO

import pytest
from PIL import Image
from support.cli import SHOP, do, shop, taps
from support.server import BANK_TASK, PIN, eventually

from phonewright.gate.owner import Owner
from phonewright.screen.render import render
from phonewright.server.panel.frames import FrameSource


def state(server):
    return server.owner.get("/panel/phone/state").json()


def place(screen, words):
    return dict(zip("xy", re.search(rf"{words}.* @(\d+),(\d+)", screen).groups(), strict=True))


@pytest.fixture
def add(server, sim):
    """Where the first product's button is, on a phone that has been taken over."""
    screen = server.do("open_app", app="Shop")["screen"]
    server.press("phone/take-over")
    sim.clear_log()
    return place(screen, '"Add"')


def test_input_needs_the_phone_taken_over_and_a_frame_from_since(server, sim):
    add = place(server.do("open_app", app="Shop")["screen"], '"Add"')
    before = state(server)["frame"]
    assert server.press("phone/input", action="tap", frame=before, **add)["code"] == "device_busy"
    server.press("phone/take-over")
    for frame in (before, "", "made-up"):
        assert server.press("phone/input", action="tap", frame=frame, **add)["code"] == "stale_frame"
    assert server.press("phone/input", action="tap", frame=state(server)["frame"], x=5000, y=5)["code"] == "off_screen"
    assert server.press("phone/input", action="shell", command="id")["code"] == "usage"
    assert taps(sim) == []


def test_a_tap_is_dropped_if_its_place_has_changed_and_sent_if_only_another_has(server, sim, add):
    frame = state(server)["frame"]
    for button in (add, add | {"y": int(add["y"]) + 200}):
        assert server.press("phone/input", action="tap", frame=frame, **button)["status"] == "done"
    server.press("phone/input", action="swipe", frame=frame, x=540, y=1800, to_x=540, to_y=1700)
    server.press("phone/input", action="tap", frame=state(server)["frame"], x=540, y=2280)
    assert server.press("phone/input", action="tap", frame=frame, **add)["code"] == "stale_frame"
    assert shop(sim)["basket"] == ["Green tea", "Green coffee"]


def test_a_playing_video_is_no_change(server, device, monkeypatch):
    shades = iter(range(0, 250, 40))

    def playing():
        picture = Image.new("RGB", (1080, 2400), "white")
        picture.paste((next(shades),) * 3, (0, 200, 1080, 1400))
        picture.save(png := BytesIO(), "PNG")
        return png.getvalue()

    monkeypatch.setattr(device, "screenshot", playing)
    owner = Owner(server.home, str)
    source = FrameSource()
    frames = []
    eventually(lambda: frames.append(source.latest(owner, device).id) or len(set(frames)) == 4)
    source.check_unchanged(owner, device, frames[-1], (540, 800))
    with pytest.raises(Exception, match="has changed"):
        source.check_unchanged(owner, device, frames[0], (540, 800))


def test_what_the_owner_types_and_sees_is_kept_nowhere(server, sim, add, home):
    server.press("phone/input", action="tap", frame=state(server)["frame"], x=540, y=360)
    server.press("phone/input", action="type_text", frame=state(server)["frame"], text="hunter-4471")
    assert sim.state()["fields"]["search"] == "hunter-4471"
    assert "hunter" not in json.dumps(state(server))
    assert not list(home.glob("screenshots/*"))
    assert not any(b"hunter-4471" in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_viewers_share_frames_that_read_no_tree_and_hold_no_agent_up(server, sim):
    sim.configure(latency="stock")
    sim.clear_log()
    assert len({state(server)["frame"] for _ in range(3)}) == 1
    programs = [command[0] for command in sim.commands()]
    assert (programs.count("screencap"), programs.count("uiautomator")) == (1, 0)
    sim.configure(latency="none")
    server.do("key", key="home")


def test_a_secret_that_an_agent_typed_is_painted_out_of_the_view(server, sim):
    server.home.vault.set("bank_pin", PIN, apps=["com.example.shop"])
    screen = server.do("open_app", app="Shop")["screen"]
    server.do("type_secret", name="bank_pin", id="search")
    picture = Image.open(BytesIO(server.owner.get(f"/panel/frames/{state(server)['frame']}").content))
    x, y = (int(each) // 2 for each in place(screen, "Field").values())
    assert max(picture.getpixel((x, y))) < 100


def test_a_screen_that_blocks_capture_is_drawn_and_can_be_tapped(server, sim, add):
    sim.fault("secure_window")
    seen = state(server)
    assert "layout" in seen["note"] and "Green tea" in server.owner.get(f"/panel/frames/{seen['frame']}").text
    assert server.press("phone/input", action="tap", frame=seen["frame"], **add)["status"] == "done"
    assert shop(sim)["basket"] == ["Green tea"]


def test_a_request_on_such_a_screen_is_drawn_with_its_target(server, sim):
    sim.fault("secure_window")
    server.reach_send()
    server.call("tap", text="Send")
    drawing = server.owner.get(re.search(r'class="shot" src="(.*?)"', server.owner.get("/panel/").text)[1]).text
    assert "Ada Lovelace" in drawing and "#ff2d55" in drawing


def test_a_paused_phone_can_be_read_and_not_driven(server, sim):
    server.press("phone/pause")
    assert server.call("observe")["status"] == "done"
    assert server.call("key", key="home")["error"]["code"] == "device_busy"
    assert sim.inputs() == []
    server.press("phone/resume")
    server.do("key", key="home")


def test_a_phone_that_goes_away_says_so_and_can_be_handed_back(server, sim, add):
    sim.fault("offline")
    assert "offline" in server.owner.get("/panel/phone?device=sim").text
    server.press("phone/hand-back", device="sim")
    sim.clear_faults()
    server.do("key", key="home")


def test_a_sign_in_is_taught_with_its_secret_and_code_by_name(server, sim, cli):
    server.home.vault.set("bank_pin", PIN)
    screen = server.do(BANK_TASK[0][0], **BANK_TASK[0][1])["screen"]
    server.press("teach/start", name="Sign in")
    for step in [
        {"action": "open_app", "app": "com.example.bank"},
        {"action": "tap", **place(screen, "Customer number")},
        {"action": "type_text", "text": "40211873"},
        {"action": "tap", **place(screen, '"PIN"')},
        {"action": "type_secret", "name": "bank_pin"},
        {"action": "tap", **place(screen, "Log in")},
        {"action": "wait_for_otp"},
    ]:
        assert server.press("phone/input", frame=state(server)["frame"], **step)["status"] == "done", step
    assert "still being recorded" in server.press("phone/hand-back")["message"]
    assert "cannot name" in server.press("teach/save", **{"name:customer_number": "a/b"})["message"]
    server.press("teach/save", **{"name:customer_number": ""})
    code = do(cli, "routine show sign-in --json").json["code"]
    assert 'type_text("40211873"' in code and 'type_secret("bank_pin"' in code and code.count("tap(") == 1
    sim.reset()
    do(cli, "routine approve sign-in --yes", "routine run sign-in")
    assert sim.state()["apps"]["com.example.bank"]["signed_in"]


def test_a_flick_is_taught_as_its_purpose_and_a_permission_is_left_out(server, sim, cli):
    screen = server.do("open_app", app=SHOP)["screen"]
    server.press("teach/start", name="stores")
    server.press("phone/input", action="tap", frame=state(server)["frame"], **place(screen, "Find a store"))
    do(cli, "handback")
    allow = place(server.do("observe")["screen"], "While using")
    server.press("phone/take-over")
    server.press("phone/input", action="tap", frame=state(server)["frame"], **allow)
    server.press("phone/input", action="tap", frame=state(server)["frame"], **place(screen, "Catalogue"))
    server.press("phone/input", action="swipe", frame=state(server)["frame"], x=500, y=1800, to_x=520, to_y=900)
    server.press("teach/save")
    code = do(cli, "routine show stores --json").json["code"]
    assert shop(sim)["may_locate"] and "While using" not in code and "scroll(" in code


def test_scrcpy_is_offered_only_where_it_is_installed_and_gets_the_phone(server, sim, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "scrcpy" not in server.owner.get("/panel/phone").text
    said = f"open({str(tmp_path / 'said')!r}, 'w').write(sys.argv[1] + ' ' + os.environ['ADB_SERVER_SOCKET'])"
    (tmp_path / "scrcpy").write_text(f"#!{sys.executable}\nimport os, sys\n{said}\n")
    (tmp_path / "scrcpy").chmod(stat.S_IRWXU)
    assert "scrcpy" in server.owner.get("/panel/phone").text
    assert server.press("phone/pop-out")["status"] == "done"
    eventually(lambda: (tmp_path / "said").exists() and (tmp_path / "said").read_text())
    assert (tmp_path / "said").read_text() == f"--serial=sim tcp:127.0.0.1:{sim.port}"


@pytest.mark.parametrize("blocks_capture", [False, True])
def test_a_tap_is_dropped_if_the_same_button_now_belongs_to_another_item(server, sim, device, blocks_capture):
    server.do("open_app", app="Shop")
    add = place(server.do("tap", text="Catalogue")["screen"].partition("Green cocoa")[2], '"Add"')
    server.press("phone/take-over")
    if blocks_capture:
        sim.fault("secure_window")
    frame = state(server)["frame"]
    server.press("phone/input", action="swipe", frame=frame, x=540, y=1800, to_x=540, to_y=1030, seconds=3)
    assert f'"Add" id=add @{add["x"]},{add["y"]}' in render(device.observe())
    assert server.press("phone/input", action="tap", frame=frame, **add).get("code") == "stale_frame"
    assert shop(sim)["basket"] == []


def test_a_secret_is_not_typed_into_a_window_that_the_owner_has_not_seen(server, sim, add):
    server.home.vault.set("bank_pin", PIN)
    frame = state(server)["frame"]
    server.press("phone/input", action="open_app", app="com.example.bank")
    server.press("phone/input", action="tap", frame=state(server)["frame"], x=540, y=700)
    assert server.press("phone/input", action="type_secret", name="bank_pin", frame=frame).get("code") == "stale_frame"
    assert "text" not in [each["kind"] for each in sim.inputs()]


def test_a_tap_whose_answer_was_lost_is_not_said_to_have_failed(server, sim, add):
    sim.fault("cut_after", "input tap", times=1)
    answer = server.press("phone/input", action="tap", frame=state(server)["frame"], **add)
    assert answer["status"] == "unknown"
    assert shop(sim)["basket"] == ["Green tea"]


def test_an_agent_that_only_observes_cannot_end_or_read_a_lesson(server):
    server.press("teach/start", name="mine")
    server.press("phone/input", action="open_app", app=SHOP)
    server.do("narrow", mode="observe")
    for discard in (False, True):
        assert server.call("routine_stop", discard=discard)["error"]["code"] == "device_busy"
    assert state(server)["mode"] == "teaching"
