"""No output depends on whether a guess is right.

Each test does the same in two worlds, which differ only in a secret's value, and compares all that the agent is told.
"""

import json
import random
import re
import shutil

import pytest
from support.cli import BANK, SHOP, do, install
from support.first_uses import allow_secret

from phonewright.actions.verbs import routine_verbs

#: The guess, and another value of its shape.
PIN = ("7391", "5286")
WORD = ("tul!p-58", "ros?e-27")
_VARIES = re.compile(
    r'\b(?:r|run-|batch-)[0-9a-f]{6,}|"(?:seconds|at|created|expires|position_ms)": [\d.e-]+|\d+:\d\d|/[^ "]+\.png'
)


@pytest.fixture
def alike(cli, sim, home):
    """Returns what the agent is told, once it has checked that this is the same in both worlds."""

    def compare(values, steps, *, code=False):
        told = []
        for value in values:
            sim.reset()
            for stored in [*home.glob("phonewright.db*"), *home.glob("routines")]:
                shutil.rmtree(stored) if stored.is_dir() else stored.unlink()
            if code:
                sim.sms("Tidepay", f"Your Tidepay verification code is {value}")
            else:
                assert cli("secret", "set", "pin", stdin=value).code == 0
                allow_secret("pin", SHOP, BANK)
            said = [step() if callable(step) else act(cli, step) for step in steps]
            told.append([_VARIES.sub("", each.out + each.err) for each in said if each])
        for step, right, wrong in zip(steps, *told, strict=False):
            assert right == wrong, step
        assert values[1] not in "".join(told[1])
        return told[0]

    return compare


def act(cli, step):
    return cli("batch", "-", "--json", stdin=json.dumps([step]))


def verb(action, **arguments):
    return {"action": action, **arguments}


def typed(text, **selector):
    return verb("type_text", text=text, selector=selector)


OPEN, ENTER = verb("open_app", app=SHOP), verb("key", key="enter")
SECRET = verb("type_secret", name="pin", id="search")


def with_every_verb(guess):
    """Each verb, with the guess wherever it takes words."""
    by_text = ["tap", "double_tap", "long_press", "read_text", "read_list", "exists", "clear_text"]
    return [
        *(verb(name, text=guess) for name in by_text),
        *(verb(name, text=guess, timeout=0) for name in ("wait_for", "checkpoint")),
        *(verb(name) for name in ("observe", "screenshot", "media")),
        typed(guess, id="search"),
        verb("type_secret", name=guess),
        verb("set_value", value=guess, id="search"),
        verb("wait_for_otp", sender=guess, enter=True, timeout=0),
        verb("scroll_until", text=guess, max_scrolls=1),
        verb("scroll", direction="down", text=guess),
        verb("open_app", app=guess),
        verb("open_url", url=f"https://example.com/{guess}"),
        verb("shell", command=f"echo {guess}"),
        verb("request_human", reason=guess),
        verb("key", key=guess),
    ]


def test_the_walk_has_every_verb_that_takes_words():
    without_words = {"swipe", "drag", "wait", "tap_image", "find_image", "snap", "hide_keyboard", "identity"}
    assert set(routine_verbs()) - {each["action"] for each in with_every_verb("")} <= without_words


@pytest.mark.parametrize("seed", range(6))
def test_a_seeded_walk_of_every_verb_tells_the_same_whatever_the_secret(alike, seed):
    chance = random.Random(seed)
    values = (PIN, WORD)[seed % 2]
    guess = values[0]
    spellings = [
        guess,
        f"{guess}!",
        f"{guess[:2]} {guess[2:]}",
        f"7390 x {guess}",
        guess[:-1],
        f"{guess}0",
        " ".join([*map(str, range(7000, 7040)), guess]),
    ]
    moves = [
        [OPEN, SECRET],
        [OPEN, SECRET, ENTER],
        [OPEN, verb("tap", text="Rewards"), verb("type_secret", name="pin", label="Promo code")],
        *([OPEN, typed(each, id="search"), ENTER] for each in spellings),
        *([OPEN, verb("tap", text="Rewards"), typed(each, label="Promo code")] for each in spellings),
        [OPEN, typed(guess[:2], id="search"), typed(guess[2:], id="search") | {"append": True}, ENTER],
    ]
    steps = [step for move in chance.choices(moves, k=6) for step in [*move, verb("tap", text="Home")]]
    for step in with_every_verb(chance.choice(spellings))[seed % 3 :: 3]:
        steps.insert(chance.randrange(len(steps)), step)
    alike(values, steps, code=seed == 4)


@pytest.mark.parametrize("code", [False, True])
def test_a_pattern_is_tried_only_against_what_is_shown(alike, cli, code):
    shows = verb("open_app", app="Messages") if code else ENTER
    tries = [verb("exists", pattern=each) for each in ("*7391*", "*7*", "73*", "*91", "*[*]*")]
    told = alike(
        PIN, [OPEN, *[SECRET] * (not code), shows, *tries, lambda: cli("observe", "--pattern", "*739*")], code=code
    )
    assert ["is not there" in each for each in (told[-6], told[-2])] == [True, False]


def test_a_tried_file_and_its_reports_do_not_tell(alike, cli, tmp_path):
    (file := tmp_path / "guess.py").write_text(
        'open_app("Shop")\ntype_secret("pin", id="search")\nkey("enter")\nprint("7391")\nnotify("7391")\n"7391"\n'
    )

    def tried():
        ran = cli("routine", "try", file, "--html", tmp_path / "r.html", "--junit", tmp_path / "r.xml")
        reports = (tmp_path / "r.html").read_text() + (tmp_path / "r.xml").read_text()
        ran.out += re.sub(r'base64,[^"]*|\d+\.\d+', "", reports)
        return ran

    assert "found for [secret pin]" in alike(PIN, [tried])[0]


def test_a_guess_comes_back_as_it_was_given_even_in_observe_mode(alike, cli):
    [said] = alike(PIN, [lambda: cli("wait-for", "7390 x 7391", "--timeout", "0", "--mode", "observe")])
    assert "7390 x 7391" in said


def test_a_parameter_and_a_routines_code_are_shown_as_they_were_given(alike, cli):
    code = 'PARAMS = {"note": "7391"}\nprint(PARAMS)\nPARAMS["note"]\n'
    steps = [lambda: install(cli, code), lambda: cli("routine", "run", "task", "-p", "note=7390 7391")]
    assert "7390 7391" in alike(PIN, steps)[0]


def test_a_schedule_on_the_simulator_does_not_tell_either(alike, cli):
    def add():
        return cli("schedule", "add", "task", "--at", "08:00", "--tz", "UTC", "-p", "note=7391")

    assert "Schedule 1" in alike(PIN, [lambda: install(cli, 'PARAMS = {"note": ""}\n'), add])[0]


@pytest.mark.parametrize("code", [False, True])
def test_a_file_of_guesses_comes_back_whole(alike, cli, code, policy, tmp_path):
    (tmp_path / "guesses.txt").write_text("\n".join(f"n {each}" for each in range(7000, 7500)))
    policy(f"file_roots = [{json.dumps(str(tmp_path))}]")
    steps = [
        *([] if code else [OPEN, SECRET]),
        lambda: cli("emu", "push", tmp_path / "guesses.txt", "/sdcard/guesses.txt"),
        lambda: cli("emu", "pull", "/sdcard/guesses.txt"),
    ]
    assert "n 7391" in alike(PIN, steps, code=code)[-1]


@pytest.mark.parametrize("entered", [[], [SECRET]])
def test_a_long_secret_does_not_leak_a_character_at_a_time(alike, entered):
    told = alike(("Summer-kite-4471", "Summer-jazz-9920"), [OPEN, *entered, typed("Summer-k", id="search"), ENTER])
    assert "0 found for Summer-k" in told[-1]


@pytest.mark.parametrize(
    ("values", "guess", "then"),
    [
        (PIN, "7391!", []),
        (PIN, "73 91", []),
        (PIN, "(7391)", []),
        (PIN, "7391x", [verb("key", key="delete")]),
        (("Summer-k9", "Winter-j4"), "Summer-k9.", []),
        (("Summer-k9", "Winter-j4"), "summer k9", []),
        (WORD, "tul!p-58.", []),
    ],
)
def test_a_guess_in_the_secrets_own_field_is_echoed_alike_however_it_is_spelt(alike, values, guess, then):
    alike(values, [OPEN, SECRET, OPEN | {"fresh": True}, typed(guess, id="search"), *then, ENTER])


def test_a_guess_in_another_field_unmasks_neither_the_secrets_field_nor_its_echo(alike):
    promo = [verb("tap", text="Rewards"), typed("7391", label="Promo code")]
    told = alike(PIN, [OPEN, *promo, verb("tap", text="Home"), SECRET, ENTER])
    assert ("7391" in told[2], "found for [secret pin]" in told[-1]) == (True, True)


def test_an_amount_that_equals_the_pin_is_shown_to_the_owner(alike, cli):
    steps = [
        verb("open_app", app=BANK),
        typed("40211873", label="Customer number"),
        verb("type_secret", name="pin", label="PIN"),
        typed("7391", label="Customer number"),
        lambda: do(cli, "observe"),
    ]
    assert '"7391"' in alike(PIN, steps)[-1]


def test_a_password_that_is_recorded_is_not_matched_with_a_stored_one(alike, cli):
    steps = [lambda: do(cli, "routine record login"), verb("open_app", app=BANK), typed("7391", label="PIN")]
    assert "the secret bank_pin," in alike(PIN, steps)[-1]
