"""Text that is read from screenshots: it can be selected, and it only ever adds reasons to ask."""

import os
import sys
from functools import cache

import pytest
from PIL import Image
from support import need
from support.cli import do, taps
from support.drawing import BLANK_TREE, Canvas, play
from support.phone_state import GAME, PLAY, facts, must, outcome

import phonewright
from phonewright.devices.inputs import Stroke, Touch
from phonewright.gate.input_checks import risk_of
from phonewright.policy.risk.lexicon import lexicon
from phonewright.policy.rules import Policy
from phonewright.screen.geometry import Box
from phonewright.screen.images import ocr
from phonewright.screen.images.ocr import with_text
from phonewright.screen.parse.android_xml import read_android_xml

pytestmark = pytest.mark.outside

# The real engine, with a longer memory: the same few screens come up again and again.
read_once = cache(ocr.read_lines.__wrapped__)


@pytest.fixture
def reader(sim, monkeypatch):
    need(ocr.is_installed(), "the ocr extra is not installed")
    monkeypatch.setenv("PHONEWRIGHT_OCR", "true")
    monkeypatch.setattr(ocr, "read_lines", read_once)
    with phonewright.connect("sim", check=False) as session:
        yield session


def test_a_game_is_played_by_its_words(reader, cli, sim):
    do(cli, f"apps allow {GAME} --blind-taps")
    opened = reader.open_app(GAME)
    assert ('Text "Star Catcher"' in opened.screen, "read from a screenshot" in str(opened)) == (True, True)
    must(reader.tap("Play"), reader.checkpoint("playing", text="Stars"))
    assert (reader.read_text("Stars").replace(" ", ""), taps(sim)) == ("Stars:0", ["PLAY"])
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_harmless_words_do_not_stand_in_for_the_owners_leave(reader, cli, sim):
    must(reader.open_app(GAME))
    asked = reader.tap("PLAY")
    assert (asked.status, reader.tap(at=PLAY).status, taps(sim)) == ("pending", "pending", [])
    do(cli, f"approve {asked.approval_id}")
    must(reader.tap("PLAY"))
    assert taps(sim) == ["PLAY"]


def test_a_price_and_a_bland_ok_ask_even_where_blind_taps_are_allowed(reader, cli, sim, tmp_path):
    do(cli, f"apps allow {GAME} --blind-taps")
    must(reader.open_app(GAME), reader.tap("STORE"))
    asked = reader.tap("$1.99")
    assert (asked.status, "price" in asked.message) == ("pending", True)
    assert reader.tap(at=(220, 1010)).approval_id == asked.approval_id
    do(cli, f"approve {asked.approval_id}")
    must(reader.tap("$1.99"))
    asked = reader.tap("OK")
    assert (asked.status, "Buy a bag of stars?" in do(cli, "approvals").out) == ("pending", True)
    must(reader.tap("Cancel"))
    assert (taps(sim), facts(sim, GAME)["stars"]) == (["STORE", "$1.99", "Cancel"], 0)


def test_a_secret_that_is_drawn_is_kept_out_of_the_text_and_of_a_recorded_image(reader, cli, sim, home, tmp_path):
    canvas = Canvas()
    canvas.text("KX5820TH4917", 180, 300, size=20)
    canvas.icon(5, 160, 320)
    play(sim, tmp_path / "app", canvas)
    cli("secret", "set", "account", stdin="KX5820TH4917")
    do(cli, "apps allow com.example.drawn --blind-taps", "routine record task")
    assert "[secret account]" in reader.observe().screen
    must(reader.tap(at=(540, 930)))
    assert "5820" not in reader.stop_recording()
    with Image.open(home / "routines/task/1/images/tap-1.png") as kept:
        colours = {colour for _, colour in kept.getcolors(1 << 16)}
    assert ((0x3A, 0x3F, 0x4B) in colours, (0x1B, 0x1F, 0x27) in colours) == (True, False)


def test_a_yes_does_not_outlast_a_change_that_only_the_picture_shows(reader, cli, sim, shell, tmp_path):
    one, three = Canvas(), Canvas()
    for canvas, gems in ((one, 1), (three, 3)):
        canvas.button("Buy gems", 100, 400, size=20)
        for at in range(gems):
            canvas.image.paste("#d03030", canvas.box(0, 200 + at * 40, 360, 30))
    play(sim, tmp_path / "app", one, three)
    do(cli, f"approve {reader.tap('Buy gems').approval_id}")
    shell.script("input tap 5 5")
    assert reader.tap("Buy gems").status == "pending"


def test_without_the_extra_a_text_selector_names_it(game, sim, monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    result = game.tap("PLAY")
    assert (outcome(result), taps(sim)) == (("failed", "not_found"), [])
    assert "ocr extra" in result.error.remedy


def test_an_extra_that_cannot_load_stops_the_tap_and_names_the_remedy(game, sim, cli, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_OCR", "true")
    monkeypatch.setattr(ocr, "is_installed", lambda: True)
    monkeypatch.setattr(ocr, "_engine", ocr._engine.__wrapped__)
    monkeypatch.setattr(ocr, "read_lines", ocr.read_lines.__wrapped__)
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    ran = cli("tap", "--at", "540,1440")
    assert (ran.code, "PHONEWRIGHT_OCR=false" in ran.err, taps(sim)) == (1, True, [])


def drawn(*lines):
    """A screen with these words recognised on it, each centred on its point."""
    boxes = [(words, Box(x - len(words) * 13, y - 25, x + len(words) * 13, y + 25)) for words, x, y in lines]
    return with_text(read_android_xml(BLANK_TREE.format(1080, 2400).encode()), boxes)


def judged(screen, what, unmasked=None):
    return risk_of(screen, unmasked or screen, what, lexicon(Policy().risk), None)


DIALOG = drawn(("Delete your saved game?", 540, 900), ("Cancel", 300, 1200), ("OK", 780, 1200))
WRAPPED = drawn(("Buy 500 gems and", 540, 840), ("a new ship?", 540, 900), ("Yes", 540, 1200))
WIDE = drawn(("Level 3", 540, 300), ("Buy", 540, 1800))


@pytest.mark.parametrize(
    ("screen", "what"),
    [
        (DIALOG, Touch((780, 1200))),
        (DIALOG, Touch((980, 1250), 1)),
        (WRAPPED, Touch((540, 1200))),
        (WIDE, Touch((60, 1860))),
        (WIDE, Stroke((540, 1800), (545, 1800), 0.1)),
        (drawn(("Slide to pay", 540, 2000)), Stroke((100, 2000), (980, 2000), 0.3)),
    ],
)
def test_risky_words_near_the_finger_are_more_than_a_blind_tap(screen, what):
    assert not judged(screen, what).blind


@pytest.mark.parametrize(
    ("screen", "what"),
    [
        (DIALOG, Touch((300, 1200))),
        (WIDE, Touch((540, 300))),
        (WIDE, Touch((540, 1000), twice=True)),
        (WIDE, Stroke((540, 1400), (540, 600), 0.3)),
    ],
)
def test_any_other_input_stays_blind(screen, what):
    assert judged(screen, what).blind


def test_a_secret_that_reads_like_a_button_does_not_hide_it():
    shown, real = drawn(("[secret word]", 540, 1800)), drawn(("Purchase", 540, 1800))
    risk = judged(shown, Touch((540, 1800)), real)
    assert (risk.blind, "Purchase" in risk.reason + risk.control.name) == (False, False)
