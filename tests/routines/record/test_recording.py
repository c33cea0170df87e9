"""What a recording turns into, and that it replays."""

import ast
import json
from pathlib import Path

import pytest
from support.cli import BANK, SHOP, do, shop, taps
from support.first_uses import allow_codes

import phonewright

CLAIM = """PARAMS = {
    "promo_code": "TEA10",
}

open_app("com.example.shop", fresh=True)
checkpoint("app is open", text="Corner Shop", app="com.example.shop")
tap("Rewards")
checkpoint("after Rewards", text="Daily rewards")
type_text(PARAMS["promo_code"], label="Promo code")
tap("Claim")
checkpoint("after Claim", text="Reward claimed")
"""
CLAIMING = ["open Shop", "tap Rewards", "type --label 'Promo code' TEA10", "tap Claim"]


def record(cli, *lines):
    return do(cli, "routine record task", *lines, "routine stop --json").json["code"]


def replay(cli, sim, *options):
    sim.clear_log()
    return do(cli, "routine approve task --yes", " ".join(["routine run task --json", *options]))


def verbs(code):
    return [line.value.func.id for line in ast.parse(code).body if isinstance(line, ast.Expr)]


def test_separate_calls_become_one_short_routine_that_replays_the_next_day(cli, sim):
    assert record(cli, *CLAIMING) == CLAIM
    sim.next_day()
    replay(cli, sim, "--param promo_code=MINT5")
    assert (shop(sim)["claimed_days"], sim.state()["fields"]["promo"]) == ([1, 2], "MINT5")
    assert taps(sim) == ["Rewards", "Promo code", "Claim"]


def test_python_and_the_command_line_add_to_the_same_recording(cli, sim):
    with phonewright.connect("sim") as phone:
        phone.start_recording("task")
        phone.open_app("Shop")
    do(cli, "tap Rewards")
    with phonewright.connect("sim") as phone:
        phone.batch([{"action": "type_text", "text": "TEA10", "label": "Promo code"}])
        phone.tap("Claim")
        assert phone.stop_recording() == CLAIM


def test_points_and_refs_are_written_as_selectors(phone):
    phone.start_recording("task")
    phone.open_app("Shop")
    screen = phone.tap(at=(900, 2250)).screen
    phone.type_text("TEA10", ref=next(line.split()[0] for line in screen.splitlines() if "Promo code" in line))
    phone.tap(at=(300, 846))
    assert phone.stop_recording() == CLAIM


def test_steps_that_failed_or_were_refused_and_mere_looks_are_left_out(phone):
    phone.start_recording("task")
    phone.open_app("Shop")
    assert [phone.tap("Add").status, phone.tap("Nowhere").status] == ["failed", "failed"]
    phone.tap("Rewards")
    phone.observe()
    assert phone.open_app("Settings").status == "refused"
    assert phone.wait_for("Nowhere", timeout=0).status == "failed"
    phone.type_text("TEA10", label="Promo code")
    phone.tap("Claim")
    assert phone.stop_recording() == CLAIM


def test_one_of_several_equal_buttons_is_named_by_its_row_and_not_by_its_place(cli, sim):
    assert 'tap("Add", inside="Green cocoa")' in record(cli, "open Shop", "tap Add --nth 3")
    sim.reset()
    replay(cli, sim)
    assert shop(sim)["basket"] == ["Green cocoa"]


def test_checkpoints_avoid_the_clock_the_date_and_counts(cli, sim):
    code = record(cli, *CLAIMING, "key home")
    texts = [word.value.value for word in ast.walk(ast.parse(code)) if getattr(word, "arg", "") == "text"]
    assert len(texts) == 4
    assert not any(char.isdigit() for text in texts for char in text)


def test_a_checkpoint_of_ones_own_takes_the_place_of_the_automatic_one(cli, sim):
    code = record(cli, "open Shop", "tap Rewards", "checkpoint rewards --text 'A reward is waiting'")
    assert code.endswith('tap("Rewards")\ncheckpoint("rewards", text="A reward is waiting")\n')


def test_a_recording_that_starts_inside_an_app_checks_that_it_starts_there(cli, sim):
    do(cli, "open Shop")
    assert verbs(record(cli, "tap Rewards"))[0] == "checkpoint"
    do(cli, "key home", "routine approve task --yes")
    sim.clear_log()
    assert cli("routine", "run", "task", "--timeout", "1").code == 1
    assert sim.inputs() == []


def test_scrolling_is_written_as_what_it_was_for(cli, sim):
    code = record(cli, "open Shop", "tap Catalogue", "scroll", "scroll", "tap Add --inside 'Mint syrup'")
    assert "scroll_until" in verbs(code)
    assert "scroll" not in verbs(code)
    sim.reset()
    replay(cli, sim)
    assert shop(sim)["basket"] == ["Mint syrup"]


def test_a_result_that_was_searched_for_follows_the_parameter(cli, sim):
    record(cli, "open Shop", "type --id search 'Mint tea'", "key enter", "tap Add --inside 'Mint tea'")
    sim.reset()
    replay(cli, sim, "--param 'search_the_shop=Honey cocoa'")
    assert shop(sim)["basket"] == ["Honey cocoa"]


@pytest.mark.parametrize("text", ['say "hi" \\ {x}', '"); shell("id', "绿茶 🍵\u2028"])
def test_any_typed_text_is_kept_as_data(phone, cli, sim, text):
    phone.start_recording("task")
    phone.open_app("Shop")
    phone.tap(id="search")
    phone.type_text(text)
    code = phone.stop_recording()
    phone.close()
    assert list(ast.literal_eval(ast.parse(code).body[0].value).values()) == [text]
    sim.reset()
    replay(cli, sim)
    assert sim.state()["fields"]["search"] == text


def test_long_presses_drags_keys_and_links_replay_as_they_were_sent(cli, sim):
    def sent():
        return [(each["kind"], each["hit"], each.get("key"), each.get("url")) for each in sim.inputs()]

    lines = ["key home", "drag Shop Bank", "open Shop", "tap 'Green tea' --long", "tap 'Save for later'"]
    code = record(cli, *lines, "open https://shop.example.com/rewards", "key back")
    recorded = sent()
    sim.reset()
    replay(cli, sim)
    assert (sent(), shop(sim)["favourites"]) == (recorded, ["Green tea"])
    assert "at=" not in code


def test_where_there_is_no_tree_an_image_stands_for_the_point(cli, sim):
    do(cli, "apps allow com.example.arcade --blind-taps")
    code = record(cli, "open 'Star Catcher'", "tap --at 540,1400")
    assert 'tap_image("tap-1")' in code
    assert "at=" not in code


def test_a_password_becomes_a_named_secret_and_the_login_replays(cli, sim, home):
    allow_codes()
    login = ["open Bank", "type --id customer 40211873", "type --label PIN 739146", "tap 'Log in'"]
    code = record(cli, *login, "type --otp --label Code")
    assert 'type_secret("bank_pin", label="PIN")' in code
    assert ast.literal_eval(ast.parse(code).body[0].value) == {"customer_number": "40211873"}
    assert [(each["name"], each["apps"]) for each in do(cli, "secret list --json").json] == [("bank_pin", [BANK])]
    assert sim.state()["apps"][BANK]["code"] not in code
    assert [file for file in home.rglob("*") if file.is_file() and b"739146" in file.read_bytes()] == []
    sim.reset()
    replay(cli, sim)
    assert [sim.state()["apps"][BANK][fact] for fact in ("signed_in", "pin")] == [True, "739146"]


def test_an_approved_purchase_is_recorded_once_and_asks_again_on_replay(cli, sim):
    do(cli, "routine record task", "open Shop", "tap 'Green tea'")
    do(cli, f"approve {cli('tap', 'Buy now', '--json').json['approval_id']}", "tap 'Buy now'")
    assert verbs(do(cli, "routine stop --json").json["code"]).count("tap") == 2
    assert "Risky steps" in do(cli, "routine approve task --yes").err
    assert cli("routine", "run", "task").code == 3
    assert shop(sim)["orders"] == ["Green tea"]


def test_what_each_target_looked_like_is_kept_beside_the_code(cli, sim):
    folder = Path(do(cli, "routine record task", *CLAIMING, "routine stop --json").json["path"])
    assert (folder / "routine.py").read_text(encoding="utf-8") == CLAIM
    assert "android.widget.Button" in json.dumps(json.loads((folder / "memory.json").read_bytes()))


def test_a_recording_with_nothing_in_it_goes_on_until_it_is_discarded(cli, sim):
    do(cli, "routine record task", "observe")
    empty, second = cli("routine", "stop"), cli("routine", "record", "other")
    assert (empty.code, second.code) == (1, 1)
    assert "--discard" in empty.err
    assert "already recording task" in second.err
    do(cli, "open Shop", "routine stop --discard")
    assert (do(cli, "routine list --json").json, cli("routine", "stop").code) == ([], 1)


def test_a_recording_outlasts_the_bound_on_the_trace(cli, sim, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_TRACE_ENTRIES", "2")
    assert record(cli, *CLAIMING) == CLAIM


def test_a_replay_of_n_steps_reads_the_tree_n_plus_one_times(cli, sim, monkeypatch):
    do(cli, "open Shop")
    record(cli, "tap Catalogue", "tap Rewards", "tap Claim", "tap Home")
    sim.reset()
    do(cli, f"open {SHOP}")
    monkeypatch.setenv("PHONEWRIGHT_REUSE_READ_SECONDS", "600")
    replay(cli, sim)
    assert (len(taps(sim)), sim.state()["counts"]["tree_reads"]) == (4, 5)
