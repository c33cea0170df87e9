"""Modes, narrowing, blocked apps and budgets, judged by what reaches the phone."""

import pytest
from support.phone_state import (
    BANK,
    LAUNCHER,
    SETTINGS,
    SHOP,
    by_hand,
    facts,
    in_front,
    launches,
    must,
    outcome,
    received,
)

from phonewright.errors import Refused

WRITES = [
    {"action": "tap", "text": "Wi-Fi"},
    {"action": "double_tap", "at": (900, 400)},
    {"action": "long_press", "at": (900, 400)},
    {"action": "swipe", "direction": "up"},
    {"action": "scroll"},
    {"action": "scroll_until", "text": "About phone"},
    {"action": "drag", "source": {"at": (500, 400)}, "destination": {"at": (500, 900)}},
    {"action": "key", "key": "enter"},
    {"action": "key", "key": "down"},
    {"action": "type_text", "text": "x"},
]
READS = [
    {"action": "observe", "screenshot": True},
    {"action": "screenshot"},
    {"action": "exists", "text": "Wi-Fi"},
    {"action": "read_text", "at": (300, 400)},
    {"action": "wait_for", "text": "Wi-Fi", "timeout": 0},
    {"action": "checkpoint", "name": "there", "text": "Wi-Fi", "timeout": 0},
]
OTHER_WRITES = [
    {"action": "key", "key": "home"},
    {"action": "open_app", "app": SHOP},
    {"action": "open_url", "url": "https://example.com"},
    {"action": "shell", "command": "ls"},
]
SPENT = ("refused", "budget_spent")


def outcomes(phone, steps):
    return {outcome(phone.batch([step])) for step in steps}


def test_observe_mode_reads_and_sends_nothing(phone, sim, policy):
    policy('mode = "observe"')
    assert outcomes(phone, WRITES + OTHER_WRITES) == {("refused", "observe_only")}
    assert "Shop" in phone.observe().screen
    assert (received(sim), launches(sim)) == ([], [])


def test_observe_mode_does_not_even_wake_the_phone(phone, sim, policy):
    must(phone.key("sleep"))
    policy('mode = "observe"')
    must(phone.observe())
    assert received(sim) == ["SLEEP"]


def test_autonomous_mode_does_not_ask_on_a_virtual_phone(product, sim, policy):
    policy('mode = "autonomous"')
    must(product.tap("Buy now"))
    assert facts(sim, SHOP)["orders"] == ["Green tea"]


def test_autonomous_mode_still_asks_on_a_real_phone(product, sim, policy):
    policy('mode = "autonomous"')
    sim.configure(emulator=False)
    assert (product.tap("Buy now").status, received(sim)) == ("pending", [])


def test_a_policy_tightened_during_a_wait_holds_for_the_action_that_waited(product, connect, sim, owner, policy):
    def approve_too_late(request):
        owner.answer(request.id, yes=True)
        policy(f'blocked_apps = ["{SHOP}"]')

    product.close()
    assert outcome(connect(on_request=approve_too_late).tap("Buy now")) == ("refused", "app_blocked")
    assert received(sim) == []


@pytest.mark.parametrize("text", ["\nmode = guarded", '\nblocked_aps = ["a.b"]'])
def test_a_broken_policy_stops_everything_and_names_the_line(product, sim, policy, text):
    policy(text)
    assert outcomes(product, READS + WRITES + OTHER_WRITES) == {("refused", "bad_policy")}
    assert product.observe().error.details["line"] == 2
    assert sim.commands() == []


@pytest.mark.parametrize(
    "wish", [{"mode": "autonomous"}, {"apps": [SETTINGS]}, {"max_actions": 1001}, {"max_minutes": 121}]
)
def test_a_caller_cannot_widen_the_policy(product, sim, wish):
    with pytest.raises(Refused, match="never widen"):
        product.narrow(**wish)
    assert (product.tap("Buy now").status, product.open_app(SETTINGS).status) == ("pending", "refused")
    assert (received(sim), launches(sim)) == ([], [])


def test_the_command_line_cannot_widen_it_either(cli, sim, policy):
    policy(f'mode = "observe"\nonly_apps = ["{SHOP}"]')
    assert cli("open", SHOP, "--mode", "guarded").code == 4
    policy(f'only_apps = ["{SHOP}"]')
    assert cli("open", BANK, "--only-app", BANK).code == 4
    assert launches(sim) == []


def test_a_narrowing_cannot_be_undone(product, sim, policy):
    policy('mode = "autonomous"')
    product.narrow(mode="guarded", apps=[SHOP])
    for wider in ({"mode": "autonomous"}, {"apps": [SHOP, BANK]}, {"apps": ["com.example.*"]}):
        with pytest.raises(Refused):
            product.narrow(**wider)
    product.narrow()
    assert (product.tap("Buy now").status, product.open_app(BANK).status) == ("pending", "refused")


def test_a_narrowing_does_not_outlast_a_stricter_policy(phone, sim, policy):
    phone.narrow(mode="guarded", apps=[SHOP])
    policy(f'blocked_apps = ["{SHOP}"]')
    assert (outcome(phone.open_app(SHOP)), launches(sim)) == (("refused", "app_blocked"), [])


def test_narrowed_to_one_app_a_caller_has_that_and_the_home_screen(phone, sim):
    phone.narrow(apps=[SHOP])
    assert "Customer" not in phone.tap("Bank").screen
    assert outcomes(phone, [*READS, *WRITES, {"action": "shell", "command": "ls"}]) == {("refused", "app_not_allowed")}
    must(phone.key("home"), phone.tap("Shop"), phone.tap("Rewards"))
    assert received(sim) == ["Bank", "HOME", "Shop", "Rewards"]


@pytest.mark.parametrize("mode", ["guarded", "autonomous"])
def test_a_blocked_app_is_neither_driven_nor_read(phone, sim, device, policy, cli, home, mode):
    policy(f'mode = "{mode}"')
    by_hand(device, SETTINGS)
    results = [phone.batch([step]) for step in READS + WRITES]
    assert {outcome(result) for result in results} == {("refused", "app_blocked")}
    results += [phone.key("volume_up"), phone.request_human("Please help")]
    assert "Bluetooth" not in str([result.to_json() for result in results]) + cli("trace", "--screens").out
    assert (received(sim), sim.state()["counts"]["screenshots"]) == (["VOLUME_UP"], 0)


def test_a_blocked_app_stays_unseen_when_its_tree_cannot_be_read(phone, sim, device):
    by_hand(device, SETTINGS)
    sim.fault("not_idle")
    assert outcomes(phone, [READS[0], WRITES[1]]) == {("refused", "app_blocked")}
    assert (received(sim), sim.state()["counts"]["screenshots"]) == ([], 0)


def test_a_blocked_app_reached_by_its_icon_shows_nothing_and_can_be_left(phone, sim):
    arrived = phone.tap("Settings")
    assert "blocked" in arrived.screen
    assert ("Wi-Fi" in arrived.screen, arrived.screenshot) == (False, None)
    must(phone.key("home"))
    assert in_front(sim) == LAUNCHER


@pytest.mark.parametrize("name", [SETTINGS, "Settings", "COM.Android.Settings"])
def test_a_blocked_app_is_not_opened_and_the_owner_is_not_asked(phone, sim, owner, policy, name):
    policy(f'blocked_apps = ["{SETTINGS}"]')
    owner.allow_app(SETTINGS)
    assert outcome(phone.open_app(name)) == ("refused", "app_blocked")
    assert (launches(sim), owner.home.requests.open()) == ([], [])


@pytest.mark.parametrize("rule", [f'blocked_apps = ["{SHOP}"]', f'only_apps = ["{BANK}"]'])
def test_a_link_does_not_drive_an_app_that_is_out_of_bounds(phone, sim, policy, rule):
    policy(rule)
    assert (phone.open_url("https://shop.example.com/rewards").status, launches(sim)) == ("refused", [])


def test_what_a_blocked_app_is_playing_is_not_told(phone, policy):
    playing = phone.media()[0]["app"]
    policy(f'blocked_apps = ["{playing}"]')
    assert playing not in [each["app"] for each in phone.media()]


@pytest.mark.parametrize("url", ["tel:911", "sms:123", "content://sms", "intent:#Intent;end", "SHOP://rewards"])
def test_only_web_links_open_unless_the_owner_allows_more(phone, sim, policy, url):
    assert (outcome(phone.open_url(url)), launches(sim)) == (("refused", "link_not_allowed"), [])
    policy('link_schemes = ["shop"]')
    assert (phone.open_url(url).status == "done") == (in_front(sim) == SHOP) == url.startswith("SHOP")


def test_the_budget_of_actions_counts_across_commands_until_the_owner_refills_it(cli, sim, policy):
    policy("max_actions = 2")
    assert [cli(*each).code for each in (["tap", "Nowhere"], ["observe"], *[["key", "volume_up"]] * 3)] == [
        1,
        0,
        0,
        0,
        4,
    ]
    assert cli("observe").code == cli("policy", "refill").code == cli("key", "volume_down").code == 0
    assert received(sim) == ["VOLUME_UP", "VOLUME_UP", "VOLUME_DOWN"]


def test_the_budget_halts_a_batch(phone, sim, policy):
    policy("max_actions = 2")
    assert (outcome(phone.batch([{"action": "key", "key": "volume_up"}] * 5)), len(received(sim))) == (SPENT, 2)


def test_typing_is_one_action_however_many_inputs_it_takes(phone, sim, policy):
    policy("max_actions = 2")
    must(phone.open_app(SHOP), phone.type_text("tea", id="search"))
    assert sim.state()["fields"]["search"] == "tea"


def test_the_budget_of_minutes_runs_out_and_refills_after_a_rest(phone, sim, policy, skip_minutes):
    policy("max_minutes = 30\nidle_minutes = 25")
    seen = []
    for minutes in (0, 16, 16, 10):
        skip_minutes(minutes)
        seen.append(phone.key("volume_up").status)
    assert (seen, len(received(sim))) == (["done", "done", "refused", "done"], 3)


def test_a_caller_can_set_itself_a_smaller_budget(phone, connect, sim):
    phone.narrow(max_actions=1)
    must(phone.key("volume_up"))
    assert outcome(phone.key("volume_up")) == SPENT
    phone.close()
    must(connect().key("volume_up"))


def test_waiting_for_the_owner_spends_no_minutes(connect, sim, policy, owner, skip_minutes):
    def answer_slowly(request):
        skip_minutes(15)
        owner.answer(request.id, yes=True)

    policy("max_minutes = 10")
    phone = connect(on_request=answer_slowly)
    phone.narrow(max_minutes=5)
    must(phone.open_app(SHOP), phone.tap("Green tea"), phone.tap("Buy now"), phone.key("home"))
    assert facts(sim, SHOP)["orders"] == ["Green tea"]


def test_one_callers_wait_buys_no_minutes_for_another_that_goes_on_working(phone, connect, policy, skip_minutes):
    def work_meanwhile(_request):
        skip_minutes(8)
        must(phone.key("volume_up"))

    policy("max_minutes = 10")
    must(phone.key("volume_up"))
    assert connect(on_request=work_meanwhile).request_human("Nothing, really").status == "pending"
    skip_minutes(8)
    assert outcome(phone.key("volume_up")) == SPENT
