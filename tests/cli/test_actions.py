"""Each command that sends input, checked against what the phone received."""

import json
import re
import shlex

import pytest
from support.cli import BANK, SHOP, do, shop, taps
from support.first_uses import allow_codes, allow_secret


@pytest.fixture
def in_shop(phone, sim):
    phone.open_app(SHOP)
    phone.close()
    sim.clear_log()


@pytest.mark.parametrize(
    ("target", "hit"),
    [
        ("Rewards", "Rewards"),
        ("--text ' rewards '", "Rewards"),
        ("--label 'Search the shop'", "Search the shop"),
        ("--id search", "Search the shop"),
        ("--role field", "Search the shop"),
        ("--at 900,2250", "Rewards"),
        ("--at '@900, 2250'", "Rewards"),
        ("--role button --right-of Catalogue", "Rewards"),
        ("--role item --below 'Green tea'", "Green coffee"),
        ("--role item --nth 3", "Green cocoa"),
        ("'green coffee' --role item", "Green coffee"),
    ],
)
def test_tap_finds_its_target(cli, sim, in_shop, target, hit):
    do(cli, f"tap {target}")
    assert taps(sim) == [hit]


def test_exact_refuses_part_of_a_text(cli, sim, in_shop):
    assert cli("tap", "coffee", "--role", "item", "--exact").code == 1
    assert taps(sim) == []


def test_a_ref_from_one_call_is_good_in_the_next_until_the_screen_changes(cli, sim):
    refs = {name: ref for ref, name in re.findall(r'(e\d+) Button "(\w+)"', do(cli, "observe").out)}
    do(cli, f"tap --ref {refs['Shop']}")
    stale = cli("tap", "--ref", refs["Bank"], "--json")
    assert (stale.code, stale.json["error"]["code"]) == (1, "stale_ref")
    assert taps(sim) == ["Shop"]


def test_the_options_that_an_ambiguous_tap_offers_can_be_pasted(cli, sim, in_shop):
    ambiguous = cli("tap", "Add")
    assert (ambiguous.code, taps(sim)) == (1, [])
    do(cli, *(f"tap {offer}" for offer in re.findall(r"^ +(--.*)", ambiguous.err, re.M)))
    assert shop(sim)["basket"] == ["Green tea", "Green coffee", "Green cocoa", "Green biscuits"]


def test_an_anchor_can_be_a_selector_in_json(cli, sim, in_shop):
    do(cli, "tap Add --inside " + shlex.quote(json.dumps({"role": "item", "nth": 2})))
    assert shop(sim)["basket"] == ["Green coffee"]


def test_a_miss_suggests_the_nearest(cli, sim, in_shop):
    ran = cli("tap", "Rewadrs")
    assert ran.err.startswith("failed: ")
    assert "--text Rewards" in ran.err


def test_a_switch_is_tapped_only_in_the_state_that_was_named(cli, sim, policy):
    policy('allowed_apps = ["com.android.settings"]')
    do(cli, "open Settings", "tap Bluetooth --role switch --unchecked", "wait-for Bluetooth --role switch --checked")
    assert cli("tap", "Bluetooth", "--role", "switch", "--unchecked").code == 1
    assert sim.state()["settings"]["bluetooth_on"] == "1"


def test_tap_can_be_long_or_double(cli, sim, in_shop):
    assert "Quick actions" in do(cli, "tap 'Green tea' --long --seconds 1").out
    do(cli, "tap Close", "tap 'Green tea'", "tap --double --label Photo")
    assert taps(sim) == ["Close", "Green tea", "Photo", "Photo"]


def test_type_replaces_appends_and_clears(cli, sim, in_shop):
    for line, held in [
        ("type --label 'Search the shop' first", "first"),
        ("type 'mint & \"tea\"'", 'mint & "tea"'),
        ("type --append ' 绿茶'", 'mint & "tea" 绿茶'),
        ("type -- -5", "-5"),
        ("type --clear", ""),
    ]:
        do(cli, line)
        assert sim.state()["fields"]["search"] == held


def test_any_language_is_typed_into_a_field_that_lacks_the_focus(cli, sim, in_shop):
    do(cli, "type --id search 绿茶")
    assert sim.state()["fields"]["search"] == "绿茶"


def test_a_login_takes_a_secret_and_a_code_and_shows_neither(cli, sim):
    allow_codes()
    allow_secret("bank_pin", BANK)
    assert cli("secret", "set", "bank_pin", stdin="739146\n").code == 0
    lines = ["open Bank", "type --id customer 40211873", "type --secret bank_pin --label PIN", "tap 'Log in'"]
    ran = [do(cli, line) for line in [*lines, "type --otp --sender HarbourBank --timeout 30 --label Code", "trace"]]
    bank, shown = sim.state()["apps"][BANK], "".join(each.out + each.err for each in ran)
    assert (bank["signed_in"], bank["pin"]) == (True, "739146")
    assert "739146" not in shown
    assert bank["code"] not in shown


def test_swipe_takes_a_direction_or_two_points(cli, sim, in_shop):
    do(cli, "tap Catalogue", "swipe up", "swipe 540,600 540,1500 --seconds 0.5")
    up, by_points = (each for each in sim.inputs() if each["kind"] == "swipe")
    assert up["start"][1] > up["end"][1]
    assert (by_points["start"], by_points["end"], by_points["ms"]) == ([540, 600], [540, 1500], 500)


@pytest.mark.parametrize("places", ["Shop Bank", "171,867 417,867", "e3 e4"])
def test_drag_takes_texts_points_or_refs(cli, sim, places):
    do(cli, "observe", f"drag {places}")
    (drag,) = sim.inputs()
    assert (drag["kind"], drag["hit"], drag["end"]) == ("drag", "Shop", [417, 867])


def test_scroll_moves_the_list_and_can_go_on_until_a_text_shows(cli, sim, in_shop):
    do(cli, "tap Catalogue", "scroll")
    assert "Green tea" not in do(cli, "observe").out
    do(cli, "scroll --until 'Honey tea'", "tap Add --inside 'Honey tea'", "scroll up --until 'Green tea'")
    assert shop(sim)["basket"] == ["Honey tea"]
    assert "Green tea" in do(cli, "observe").out


def test_a_scroll_that_ends_without_its_text_is_unknown_because_input_was_sent(cli, sim, in_shop):
    ran = cli("scroll", "--until", "Nothing like it", "--json")
    assert (ran.code, ran.json["error"]["code"]) == (5, "not_found")
    assert sim.inputs()


def test_keys_and_the_keyboard(cli, sim, in_shop):
    do(cli, "type --id search mint", "hide-keyboard")
    assert not sim.state()["keyboard_shown"]
    do(cli, "type --id search cocoa", "key Return")
    assert shop(sim)["query"] == "cocoa"
    do(cli, "key KEYCODE_HOME")
    assert "launcher" in sim.state()["foreground"]


@pytest.mark.parametrize(
    ("what", "place"),
    [
        (BANK, f"{BANK}/.Main"),
        ("'star catcher'", "com.example.arcade/.GameActivity"),
        ("https://shop.example.com/rewards", f"{SHOP}/.Rewards"),
    ],
)
def test_open_takes_a_package_a_name_or_a_link(cli, sim, what, place):
    do(cli, f"open {what}")
    assert sim.state()["foreground"] == place


def test_an_app_opens_where_it_was_left_unless_it_is_opened_fresh(cli, sim, in_shop):
    do(cli, "tap Rewards", "key home", "open Shop")
    assert sim.state()["foreground"] == f"{SHOP}/.Rewards"
    do(cli, "open Shop --fresh")
    assert sim.state()["foreground"] == f"{SHOP}/.Main"


def test_a_misspelt_app_is_not_guessed(cli, sim):
    ran = cli("open", "Shoop")
    assert (ran.code, sim.inputs()) == (1, [])
    assert SHOP in ran.err


def test_a_repeat_with_the_same_key_sends_nothing(cli, sim, in_shop):
    do(cli, *["tap Add --nth 1 --idempotency-key order-7"] * 2)
    assert shop(sim)["basket"] == ["Green tea"]


STEPS = [{"action": "open_app", "app": "Shop"}, {"action": "tap", "text": "Rewards"}, {"action": "tap", "id": "claim"}]


@pytest.mark.parametrize("source", ["file", "standard input"])
def test_a_batch_as_windows_saves_it_is_carried_out(cli, sim, tmp_path, source):
    saved = json.dumps(STEPS, indent=2).replace("\n", "\r\n").encode("utf-8-sig")
    (file := tmp_path / "steps.json").write_bytes(saved)
    assert cli("batch", file if source == "file" else "-", stdin=saved).code == 0
    assert shop(sim)["claimed_days"] == [1]


def test_a_batch_that_halts_says_which_steps_were_carried_out(cli, sim):
    ran = cli("batch", "-", stdin=json.dumps([STEPS[0], {"action": "tap", "text": "Add"}, STEPS[1]]))
    assert (ran.code, taps(sim)) == (1, [])
    assert "step 1  Opened" in ran.out
    assert "Step 2 of 3 halted the batch. Step 1 was carried out." in ran.err


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('[{"action": "key", "key": "home"},]', "line 1 column"),
        ('{"action": "key", "key": "home"}', "a list"),
        ('[{"action": "key", "key": "home"}, {"action": "tap", "txet": "OK"}]', "Step 2"),
        ("[" * 100_000, "not valid JSON"),
        ('[{"action": "key", "key": "{\\"key\\":"},\n{"action": "key",\n"key": "home", "key": "back"}]', "line 3"),
    ],
    ids=["comma", "no list", "misspelt", "deep", "twice"],
)
def test_a_bad_batch_is_turned_away_before_its_first_step(cli, sim, text, said):
    ran = cli("batch", "-", stdin=text)
    assert (ran.code, sim.inputs()) == (2, [])
    assert said in ran.err
