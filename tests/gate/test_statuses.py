"""Each status says what happened to the phone, and sets the exit code."""

import pytest
from support.phone_state import (
    BANK,
    SHOP,
    by_hand,
    facts,
    in_front,
    launches,
    must,
    outcome,
    point_of,
    received,
    ref_of,
)

import phonewright
from phonewright.devices.inputs import Stroke
from phonewright.errors import PhonewrightError


@pytest.mark.parametrize(
    ("arguments", "fault", "status", "code", "inputs"),
    [
        (["tap", "Add to basket"], (), "done", 0, ["Add to basket"]),
        (["tap", "No such button"], (), "failed", 1, []),
        (["tap", "--at", "5000,10"], (), "failed", 1, []),
        (["tap", "Add to basket"], ("inject_denied",), "failed", 1, []),
        (["tap", "Add to basket"], ("offline",), "failed", 1, []),
        (["key", "no such key"], (), "failed", 2, []),
        (["tap", "Buy now"], (), "pending", 3, []),
        (["open", "Settings"], (), "refused", 4, []),
        (["tap", "Add to basket"], ("cut_after", "input tap"), "unknown", 5, ["Add to basket"]),
        (["tap", "Add to basket"], ("cut_before", "input tap"), "unknown", 5, []),
    ],
)
def test_the_exit_code_follows_what_happened(cli, sim, device, arguments, fault, status, code, inputs):
    by_hand(device, SHOP, "Green tea")
    sim.clear_log()
    if fault:
        sim.fault(*fault)
    ran = cli(*arguments, "--json")
    assert (ran.json["status"], ran.code, received(sim), launches(sim)) == (status, code, inputs, [])
    assert ran.json["touched"] == (status in ("done", "unknown"))


def test_a_tap_that_leads_to_an_unreadable_screen_is_done_and_warns_against_repeating(product, sim, just_before_input):
    just_before_input(lambda: sim.fault("not_idle"))
    result = product.tap("Add to basket")
    assert (result.status, received(sim)) == ("done", ["Add to basket"])
    assert "do not repeat" in " ".join(result.notes)
    assert result.screenshot.read_bytes().startswith(b"\x89PNG")


def test_a_tap_that_changes_nothing_is_not_sent_again(product, sim):
    sim.fault("lost_input")
    result = product.tap("Add to basket")
    assert (result.status, result.change, received(sim)) == ("done", "none", ["Add to basket"])


def test_an_ambiguous_target_touches_nothing_and_each_candidate_can_be_picked(phone, sim):
    must(phone.open_app(SHOP))
    result = phone.tap("Add")
    assert (outcome(result), received(sim)) == (("failed", "ambiguous"), [])
    must(phone.tap(**result.error.details["candidates"][1]["selector"]))
    assert facts(sim, SHOP)["basket"] == ["Green coffee"]


def test_python_raises_anything_but_done_with_its_result(sim):
    with phonewright.connect("sim") as phone, pytest.raises(PhonewrightError) as raised:
        phone.open_app("Settings")
    assert outcome(raised.value.result) == ("refused", "app_blocked")


def test_a_closed_connection_sends_nothing_and_says_why(phone, sim):
    phone.close()
    with pytest.raises(phonewright.PhonewrightError, match=r"(?s)has been closed.*connect\(\) again"):
        phone.key("volume_up")
    assert received(sim) == []


def test_a_sleeping_phone_is_woken_first(phone, sim):
    must(phone.key("sleep"), phone.open_app(SHOP))
    assert (received(sim), in_front(sim)) == (["SLEEP", "WAKEUP"], SHOP)


def test_a_phone_locked_with_a_pin_is_left_to_the_owner(phone, sim):
    sim.configure(lock_pin="2468")
    must(phone.key("sleep"))
    assert outcome(phone.open_app(SHOP)) == ("failed", "locked")
    assert launches(sim) == []


def test_a_failure_says_that_the_input_which_made_way_for_it_may_have_been_sent(transfer, sim):
    must(transfer.tap(label="Note"))
    sim.fault("cut_after", "input keyevent", times=1)
    result = transfer.tap("Send")
    assert (result.status, received(sim)[-1]) == ("failed", "BACK")
    assert "may have been sent" in " ".join(result.notes)


@pytest.mark.parametrize("name", ["com.example.bank", "COM.EXAMPLE.BANK", "Bank", " bank "])
def test_an_app_opens_by_package_or_name(phone, sim, name):
    must(phone.open_app(name))
    assert in_front(sim) == BANK


@pytest.mark.parametrize(
    ("name", "code"), [("Bnak", "app_not_found"), ("!!!", "app_not_found"), ("example", "ambiguous")]
)
def test_an_app_is_never_guessed(phone, sim, name, code):
    assert (outcome(phone.open_app(name)), launches(sim)) == (("failed", code), [])


def test_hiding_a_keyboard_that_is_not_showing_does_not_go_back(product, sim):
    result = product.hide_keyboard()
    assert (result.status, result.touched, received(sim)) == ("done", False, [])


def test_a_ref_carries_from_one_command_to_the_next(cli, sim):
    tab = ref_of(cli("open", SHOP).out, '"Rewards"')
    claim = ref_of(cli("tap", "--ref", tab).out, '"Claim"')
    assert cli("tap", "--ref", claim).code == 0
    assert facts(sim, SHOP)["claimed_days"] == [1]


def test_a_ref_is_checked_against_the_phone_as_it_is_now(cli, sim, device):
    by_hand(device, SHOP, "Green tea")
    add = ref_of(cli("observe").out, "Add to basket")
    by_hand(device, BANK)
    sim.clear_log()
    ran = cli("tap", "--ref", add, "--json")
    assert (ran.code, ran.json["error"]["code"], received(sim)) == (1, "stale_ref", [])


def test_a_ref_from_an_earlier_screen_names_nothing_on_this_one(phone, sim):
    row = ref_of(phone.open_app(SHOP).screen, "Green tea")
    must(phone.tap("Rewards"))
    assert outcome(phone.tap(ref=row)) == ("failed", "stale_ref")
    assert received(sim) == ["Rewards"]


def test_a_ref_before_any_screen_was_shown_names_nothing(phone, sim):
    assert (outcome(phone.tap(ref="e3")), received(sim)) == (("failed", "stale_ref"), [])


def test_a_ref_follows_an_element_that_has_moved(phone, sim, device):
    by_hand(device, SHOP, "Catalogue")
    shown = phone.observe().screen
    with device.prepare(Stroke((500, 1500), (500, 1300), 2)) as scroll_a_row:
        scroll_a_row()
    must(phone.tap(ref=ref_of(shown, "Green syrup")))
    assert received(sim)[-1] == "Green syrup"
    assert sim.inputs()[-1]["y"] < point_of(shown, "Green syrup")[1]


def test_a_ref_on_one_product_is_not_taken_for_the_same_button_on_another(phone, sim, device):
    by_hand(device, SHOP, "Green tea")
    add = ref_of(phone.observe().screen, "Add to basket")
    by_hand(device, "Navigate up", "Green coffee")
    assert outcome(phone.tap(ref=add)) == ("failed", "stale_ref")
