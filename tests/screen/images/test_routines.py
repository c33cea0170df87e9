"""Images in routines: cut when saving or by a recording, and bound into the approval."""

from io import BytesIO

import pytest
from PIL import Image, ImageChops
from support.cli import do, taps
from support.drawing import Canvas, encoded, play
from support.game import PLAY_BOX, STAR, STAR_BOX, STORE_BOX
from support.phone_state import BANK, GAME, PLAY, facts, must

CODE = f'open_app("{GAME}", fresh=True)\ntap_image("play")\ncheckpoint("left the menu", image="play", gone=True)\n'


@pytest.fixture
def menu(game, cli, tmp_path):
    file = tmp_path / "the menu@2x.png"
    assert cli("screenshot", file).code == 0
    return file


def save_with(cli, image, code=CODE):
    return cli("routine", "save", "task", "-", "--image", image, stdin=code)


def cut_from(file, box, name="play"):
    return "{}={}@{},{},{},{}".format(name, file, *box)


def images(home, version=1):
    folder = home / "routines" / "task" / str(version) / "images"
    return {file.stem: file.read_bytes() for file in folder.glob("*.png")}


@pytest.fixture
def replay(cli, sim, phone):
    def approve_and_run():
        do(cli, "routine approve task --yes")
        sim.clear_log()
        return phone.run_routine("task")

    return approve_and_run


def test_an_image_is_cut_when_saving_and_needs_its_screenshot_no_more(cli, sim, menu, replay):
    assert save_with(cli, cut_from(menu, PLAY_BOX)).code == 0
    menu.unlink()
    assert (replay().status, taps(sim)) == ("done", ["PLAY"])


@pytest.mark.parametrize(
    ("image", "said"),
    [
        ("play={screen}@600,1500,900,1800", "too little detail"),
        ("play={screen}@60,300,480,444", "second match on its own screen, at 810,1872"),
        ("play={screen}@900,2300,1200,2500", "not within the screenshot, which is 1080x2400"),
        ("play={screen}@480,444,60,300", "LEFT,TOP,RIGHT,BOTTOM"),
        ("play={screen}@60,300,480", "not in the right form"),
        ("play={screen}@-60,300,480,444", "not in the right form"),
        ("{screen}", "not in the right form"),
        ("../play={screen}", "cannot name an image"),
        ("play={screen}.gone@1,1,90,90", "cannot be read"),
        ("play={torn}@1,1,90,90", "not a picture"),
        ("play={empty}", "not a picture"),
        ("other={screen}@60,1200,480,1344", "Line 2: the routine has no image 'play'"),
    ],
)
def test_a_bad_image_is_explained_and_nothing_is_saved(cli, tmp_path, image, said):
    canvas = Canvas()
    for words, x, y in (("Claim", 20, 100), ("Claim", 200, 600), ("Close", 20, 400)):
        canvas.button(words, x, y)
    png = encoded(canvas.image, compress_level=1)
    files = {name: tmp_path / f"{name}.png" for name in ("screen", "torn", "empty")}
    for file, content in zip(files.values(), (png, png[:2000], b""), strict=True):
        file.write_bytes(content)
    ran = save_with(cli, image.format(**files))
    assert (ran.code != 0, said in ran.err) == (True, True), ran.err
    assert do(cli, "routine list --json").json == []


def test_another_image_needs_another_approval(cli, sim, home, menu):
    save_with(cli, cut_from(menu, PLAY_BOX))
    do(cli, "routine approve task --yes")
    save_with(cli, cut_from(menu, STORE_BOX))
    assert "play was replaced" in do(cli, "routine diff task").out
    assert cli("routine", "run", "task").code == 3
    (home / "routines/task/1/images/play.png").write_bytes(images(home, 2)["play"])
    assert cli("routine", "run", "task", "--version", "1").code == 3
    assert taps(sim) == []


def test_images_go_through_export_and_import_unchanged(cli, sim, home, menu, tmp_path):
    save_with(cli, cut_from(menu, PLAY_BOX))
    assert cli("routine", "export", "task", tmp_path / "copy").code == 0
    assert cli("routine", "import", tmp_path / "copy").code == 0
    assert (home / "routines/copy/1/images/play.png").read_bytes() == images(home)["play"]
    assert cli("routine", "run", "copy").code == 3
    do(cli, "routine approve copy --yes", "routine run copy")
    assert taps(sim) == ["PLAY"]
    (tmp_path / "copy/images/play.png").write_bytes(b"torn")
    assert "not a picture" in cli("routine", "import", tmp_path / "copy").err


def test_a_routine_cannot_use_a_file_as_an_image(cli, sim, menu, piece, replay):
    code = f"name = {piece(STORE_BOX)!r}\ntap_image(name)\n"
    assert save_with(cli, cut_from(menu, PLAY_BOX), code).code == 0
    assert (replay().status, taps(sim)) == ("failed", [])


def test_recorded_taps_on_a_game_become_images_that_follow_their_targets(game, cli, sim, home, replay):
    game.start_recording("task")
    must(game.open_app(GAME, fresh=True), game.tap(at=PLAY), game.tap(at=STAR))
    code = game.stop_recording()
    assert ("at=" in code, sorted(images(home))) == (False, ["tap-1", "tap-2"])
    assert (replay().status, facts(sim, GAME)["stars"]) == ("done", 2)


def test_a_recorded_tap_that_is_lost_stops_the_replay(game, cli, sim, replay):
    game.start_recording("task")
    must(game.tap(at=PLAY))
    code = game.stop_recording().replace("changed_from=before", "changed_from=before, timeout=0")
    assert cli("routine", "save", "task", "-", stdin=code).code == 0
    must(game.key("back"))
    sim.fault("lost_input")
    assert replay().error.code == "checkpoint_missed"


def test_a_recorded_tap_image_brings_its_image_along(game, cli, sim, piece, tmp_path, replay):
    must(game.tap(at=PLAY))
    star = piece(STAR_BOX)
    game.start_recording("task")
    must(game.tap_image(star))
    game.stop_recording()
    (tmp_path / star).unlink()
    assert (replay().status, facts(sim, GAME)["stars"]) == ("done", 2)


@pytest.mark.parametrize("verb", ["tap", "long_press", "double_tap"])
def test_a_press_is_replayed_on_the_same_part_of_what_has_moved(phone, cli, sim, tmp_path, verb, replay):
    then, now = Canvas(), Canvas()
    then.text("Pull the long lever", 180, 300)
    now.text("Pull the long lever", 200, 500)
    play(sim, tmp_path / "then", then)
    do(cli, "apps allow com.example.drawn --blind-taps", "routine record task")
    must(getattr(phone, verb)(at=(380, 900)))
    phone.stop_recording()
    recorded = [each["kind"] for each in sim.inputs()]
    play(sim, tmp_path / "now", now, then)
    assert replay().status == "done"
    assert [each["kind"] for each in sim.inputs()] == recorded
    assert (sim.inputs()[0]["x"], sim.inputs()[0]["y"]) == pytest.approx((440, 1500), abs=6)


def test_a_tap_on_nothing_distinctive_is_kept_as_a_point_and_says_so(phone, cli, sim, home, tmp_path):
    play(sim, tmp_path / "app", Canvas())
    do(cli, "apps allow com.example.drawn --blind-taps", "routine record task", "tap --at 500,900")
    assert "tap(at=(500, 900))  # nothing distinctive" in phone.stop_recording()
    assert images(home) == {}


def test_a_secret_is_painted_out_of_a_recorded_image(phone, cli, sim, device, home, piece):
    cli("secret", "set", "customer", "--app", BANK, stdin="40211873")
    must(phone.open_app(BANK), phone.type_secret("customer", label="Customer number"), phone.hide_keyboard())
    field = next(each.box for each in device.observe().elements if each.value == "40211873")
    box = field._replace(top=field.top - 150, right=field.left + 500)
    phone.start_recording("task")
    must(phone.tap_image(piece(box)))
    phone.stop_recording()
    kept = Image.open(BytesIO(images(home)["tap-1"]))
    real = Image.open(BytesIO(device.screenshot())).convert("RGB").crop(box)
    digits = (20, 180, 400, 260)
    assert (len(kept.crop(digits).getcolors()), len(real.crop(digits).getcolors()) > 10) == (1, True)
    assert ImageChops.difference(kept, real).crop((0, 0, 500, 140)).getbbox() is None
