"""The image verbs, checked by what reaches the simulated phone."""

import pytest
from PIL import Image
from support.cli import do, taps
from support.drawing import Canvas, play
from support.game import NEXT_STAR, PLAY_BOX, STAR, STAR_BOX
from support.phone_state import BANK, GAME, SHOP, element, facts, must, outcome

from phonewright.errors import Ambiguous, DeviceError, OffScreen
from phonewright.gate.screen_reader import ScreenReader

DRAWN = "com.example.drawn"


def points(sim):
    return [(each["x"], each["y"]) for each in sim.inputs() if each["kind"] == "tap"]


def test_an_image_is_tapped_wherever_it_has_moved_to(game, sim, piece):
    must(game.tap_image(piece(PLAY_BOX)))
    star = piece(STAR_BOX)
    assert game.find_image(star) == STAR
    must(game.tap_image(star), game.tap_image(star, spot=(0.25, 0.5)))
    assert points(sim)[1:] == [STAR, pytest.approx((NEXT_STAR[0] - 50, NEXT_STAR[1]), abs=1)]
    assert facts(sim, GAME)["stars"] == 2


@pytest.mark.parametrize("command", ["wm size 720x1600", "settings put system user_rotation 1"])
def test_an_image_is_tapped_on_a_smaller_or_a_turned_screen(game, sim, shell, piece, command):
    button = piece(PLAY_BOX)
    shell.script(command)
    must(game.tap_image(button))
    assert facts(sim, GAME)["playing"]


def test_an_image_is_tapped_where_everything_is_drawn_smaller(phone, sim, cli, piece, tmp_path):
    large, small = Canvas(), Canvas((720, 1600))
    box, later = large.button("Claim", 100, 300), small.button("Claim", 30, 600)
    play(sim, tmp_path / "large", large)
    button = piece(box)
    play(sim, tmp_path / "small", small)
    do(cli, f"apps allow {DRAWN} --blind-taps")
    must(phone.tap_image(button))
    assert points(sim) == [pytest.approx(later.centre, abs=2)]


def test_an_image_that_is_not_there_is_not_tapped(game, sim, piece):
    button = piece(PLAY_BOX)
    must(game.wait_for(image=button), game.tap_image(button), game.checkpoint("left", image=button, gone=True))
    assert game.find_image(button) is None
    assert outcome(game.tap_image(button, timeout=0)) == ("failed", "not_found")
    assert outcome(game.checkpoint("menu", image=button, timeout=0)) == ("failed", "checkpoint_missed")
    assert taps(sim) == ["PLAY"]


def test_an_image_in_two_places_is_not_tapped(phone, sim, cli, piece, tmp_path):
    one, two = Canvas(), Canvas()
    box = one.button("Claim", 100, 300)
    two.button("Claim", 20, 100)
    two.button("Claim", 200, 601)
    play(sim, tmp_path / "app", one, two)
    do(cli, f"apps allow {DRAWN} --blind-taps")
    must(phone.tap_image(button := piece(box)))
    result = phone.tap_image(button)
    assert (outcome(result), len(result.error.details["candidates"])) == (("failed", "ambiguous"), 2)
    with pytest.raises(Ambiguous):
        phone.find_image(button)
    assert points(sim) == [box.centre]


def test_a_black_screenshot_shows_nothing_either_way(game, sim, piece):
    button, before = piece(PLAY_BOX), game.snap()
    sim.fault("secure_window")
    assert "black" in game.tap_image(button, timeout=0).error.remedy
    for condition in ({"image": button}, {"image": button, "gone": True}, {"changed_from": before}):
        assert outcome(game.checkpoint("seen", timeout=0, **condition)) == ("failed", "checkpoint_missed")
    with pytest.raises(DeviceError, match="black"):
        game.find_image(button)
    black = game.snap()
    sim.clear_faults()
    assert game.checkpoint("changed", changed_from=black, timeout=0).status == "failed"
    assert taps(sim) == []


def test_an_image_behind_a_dialog_is_not_tapped(phone, sim, device, piece):
    must(phone.open_app(SHOP), phone.tap("Rewards"))
    heading = piece(element(device, "Daily rewards").box)
    assert phone.find_image(heading)
    sim.reset(rating_prompt=True)
    must(phone.open_app(SHOP), phone.tap("Rewards"), phone.wait_for("Not now"))
    assert outcome(phone.tap_image(heading, timeout=0)) == ("failed", "not_found")
    assert taps(sim) == ["Rewards"]


def test_a_snap_tells_whether_the_picture_or_a_box_of_it_has_changed(game):
    must(game.tap(at=(540, 1440)))
    whole, score, corner = game.snap(), game.snap((300, 140, 780, 280)), game.snap((0, 2000, 400, 2300))
    assert outcome(game.checkpoint("idle", changed_from=whole, timeout=0)) == ("failed", "checkpoint_missed")
    must(game.tap(at=STAR), game.checkpoint("moved", changed_from=whole), game.wait_for(changed_from=score))
    assert game.wait_for(changed_from=corner, timeout=0).status == "failed"


@pytest.mark.parametrize("box", [(0, 0, 2000, 100), (50, 50, 50, 90), (90, 90, 10, 10), (-5, 0, 100, 100)])
def test_a_snap_of_a_box_that_is_not_on_the_screen_is_refused(phone, box):
    with pytest.raises(OffScreen, match="1080x2400"):
        phone.snap(box)


def test_changed_from_takes_only_what_a_snap_gave(game):
    kept = game.snap()
    for handle in ("before", "snap-../../secret", "snap-20200101-abcdef", f"{kept}@5,5,5,5", f"{kept}@0,9000,9,9900"):
        assert "snap() returned" in game.wait_for(changed_from=handle, timeout=0).error.remedy, handle


def test_without_the_owners_leave_an_image_is_a_blind_tap_like_any_other(phone, sim, cli, piece):
    must(phone.open_app(GAME))
    asked = phone.tap_image(button := piece(PLAY_BOX))
    assert (asked.status, taps(sim)) == ("pending", [])
    do(cli, f"approve {asked.approval_id}")
    must(phone.tap_image(button))
    assert taps(sim) == ["PLAY"]


def test_an_image_of_a_risky_control_asks_what_its_text_would(phone, sim, cli, device, piece):
    do(cli, f"open {SHOP}", f"apps allow {SHOP} --blind-taps", "tap Catalogue", "tap 'Jasmine tea'")
    buy = piece(element(device, "Buy now").box)
    asked = phone.tap_image(buy)
    assert (asked.status, asked.approval_id) == ("pending", phone.tap("Buy now").approval_id)
    assert taps(sim) == ["Catalogue", "Jasmine tea"]
    do(cli, f"approve {asked.approval_id}")
    must(phone.tap_image(buy))
    assert taps(sim)[2:] == ["Buy now $10.50"]


def test_a_risky_control_that_appears_after_the_screen_was_read_still_asks(
    phone, sim, cli, device, shell, piece, monkeypatch
):
    do(cli, f"open {SHOP}", "tap Catalogue", "tap 'Jasmine tea'")
    buy = piece(element(device, "Buy now").box)
    must(phone.key("back"))
    picture, arrivals = ScreenReader.picture, [element(device, "Jasmine tea")]

    def after_the_page_arrives(reader):
        if arrivals:
            shell.script("input tap {} {}".format(*arrivals.pop().box.centre))
        return picture(reader)

    monkeypatch.setattr(ScreenReader, "picture", after_the_page_arrives)
    assert phone.tap_image(buy).status == "pending"
    assert taps(sim) == ["Catalogue", "Jasmine tea", "Jasmine tea"]


def test_an_image_that_keeps_moving_is_not_tapped(game, sim, shell, piece, monkeypatch):
    must(game.tap(at=(540, 1440)))
    star, picture, places = piece(STAR_BOX), ScreenReader.picture, [(486, 1680), NEXT_STAR, STAR]

    def and_then_it_moves(reader):
        png = picture(reader)
        if places:
            shell.script("input tap {} {}".format(*places.pop()))
        return png

    monkeypatch.setattr(ScreenReader, "picture", and_then_it_moves)
    result = game.tap_image(star, timeout=0)
    assert (result.status, "keeps moving" in result.message) == ("failed", True)


def test_a_blocked_app_cannot_be_searched(phone, sim, piece, policy):
    must(phone.open_app(BANK))
    title = piece((30, 120, 500, 240))
    policy(f'blocked_apps = ["{BANK}"]')
    assert [phone.tap_image(title).status, phone.wait_for(image=title, timeout=0).status] == ["refused"] * 2
    assert taps(sim) == []


def test_the_command_line_taps_and_waits_for_a_piece_of_its_own_screenshot(cli, sim, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    do(cli, f"apps allow {GAME} --blind-taps", f"open {GAME}", "screenshot menu.png")
    with Image.open("menu.png") as menu:
        menu.crop(PLAY_BOX).save("play.png")
    do(cli, "wait-for --image play.png", "tap --image play.png", "wait-for --image play.png --gone")
    assert cli("wait-for", "--image", "play.png", "--timeout", "0").code == 1
    assert taps(sim) == ["PLAY"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["missing.png"], "missing.png cannot be read"),
        (["."], "cannot be read"),
        (["notes.txt"], "not a picture"),
        (["plain.png"], "too little detail"),
        ([""], "image"),
        (["plain.png", "PLAY"], "no other target"),
        (["plain.png", "--at", "5,5"], "no other target"),
        (["plain.png", "--long"], "one plain tap"),
    ],
)
def test_a_bad_image_option_is_explained(cli, sim, tmp_path, monkeypatch, arguments, said):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("PLAY")
    Image.new("RGB", (80, 80), "red").save("plain.png")
    ran = cli("tap", "--image", *arguments)
    assert (ran.code != 0, said in ran.err, sim.inputs()) == (True, True, []), ran.err
