"""A risky action waits for the owner by whatever route it comes, and a yes is good for that action, once."""

import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.phone_state import (
    BANK,
    GAME,
    PLAY,
    SHOP,
    by_hand,
    element,
    facts,
    must,
    outcome,
    point_of,
    received,
    ref_of,
)

import phonewright
from phonewright.actions.base import VERBS
from phonewright.errors import RequestError, UsageError
from phonewright.gate import approver

TO_ALICE = [{"to": "Alice", "amount": "25.00"}]
BILL = [{"to": "City Power", "amount": "42.10"}]
PAY_NOW = (540, 700)
DENIED = ("refused", "denied")

ROUTES = {
    "text": lambda screen: {"action": "tap", "text": "Send"},
    "id": lambda screen: {"action": "tap", "id": "send"},
    "ref": lambda screen: {"action": "tap", "ref": ref_of(screen, '"Send"')},
    "coordinates": lambda screen: {"action": "tap", "at": point_of(screen, '"Send"')},
    "a corner": lambda screen: {"action": "tap", "text": "Send", "spot": (0.02, 0.05)},
    "long press": lambda screen: {"action": "long_press", "text": "Send"},
    "double tap": lambda screen: {"action": "double_tap", "text": "Send"},
    "a swipe that stays": lambda screen: {
        "action": "swipe",
        **dict.fromkeys(("start", "end"), point_of(screen, '"Send"')),
    },
    "Enter": lambda screen: {"action": "key", "key": "enter"},
}


def transfers(sim):
    return facts(sim, BANK)["transfers"]


@pytest.mark.parametrize("route", ROUTES)
def test_money_moves_only_after_a_yes_by_every_route(transfer, sim, owner, route):
    steps = [ROUTES[route](transfer.observe().screen)]
    asked = transfer.batch(steps)
    assert (asked.status, received(sim)) == ("pending", [])
    owner.answer(asked.approval_id, yes=True)
    assert received(sim) == []
    must(transfer.batch(steps))
    assert transfers(sim) == TO_ALICE


@pytest.mark.parametrize("aim", ["element", "points", "screen"])
def test_sliding_to_pay_needs_a_yes(bank, sim, owner, device, aim):
    must(bank.tap("Bills"))
    _, y = element(device, "Slide to pay").box.centre
    way = {"element": {"direction": "right", "text": "Slide to pay"}, "points": {"start": (130, y), "end": (1000, y)}}
    way = way.get(aim, {"direction": "right", "at": (130, y)})
    sim.clear_log()
    asked = bank.swipe(**way)
    assert (asked.status, received(sim)) == ("pending", [])
    owner.answer(asked.approval_id, yes=True)
    must(bank.swipe(**way))
    assert transfers(sim) == BILL


def test_a_double_tap_cannot_reach_a_risky_control_on_the_next_screen(product, sim):
    buy = point_of(product.observe().screen, "Buy now")
    must(product.key("back"))
    product.double_tap(at=buy)
    assert facts(sim, SHOP)["orders"] == []


def test_a_line_break_typed_into_a_payment_form_asks_as_enter_does(transfer, sim):
    assert (transfer.type_text("rent\n", label="Note").status, received(sim)) == ("pending", [])


def test_enter_in_a_search_box_does_not_ask(phone, sim):
    must(phone.open_app(SHOP), phone.type_text("tea", id="search"), phone.key("enter"))
    assert facts(sim, SHOP)["query"] == "tea"


def test_a_bland_ok_under_a_dangerous_question_asks_and_cancel_does_not(bank, sim):
    must(bank.tap("Account options"))
    assert bank.tap("OK").status == "pending"
    must(bank.tap("Cancel"))
    assert not facts(sim, BANK)["closed"]


def test_the_request_shows_the_app_the_control_the_amount_the_name_and_a_picture(transfer, cli):
    request_id = transfer.tap("Send").approval_id
    [request] = cli("approvals", "--json").json
    assert (request["id"], request["app"]) == (request_id, BANK)
    assert '"Send"' in request["control"]
    assert {'"Recipient" = "Alice"', '"Amount" = "25"'} <= set(request["nearby"])
    assert Path(request["screenshot"]).read_bytes().startswith(b"\x89PNG")


def test_a_secret_that_is_a_common_word_does_not_spoil_the_request(product, owner):
    owner.home.vault.set("answer", "screenshots")
    owner.home.vault.set("other", "example")
    details = owner.home.requests.get(product.tap("Buy now").approval_id).details
    assert details["app"] == SHOP
    assert Path(details["screenshot"]).is_file()


def test_a_link_that_breaks_during_the_picture_does_not_lose_the_question(product, sim):
    sim.fault("cut_after", "privateImeOptions")
    assert product.tap("Buy now").status == "pending"


def test_asking_again_is_the_same_request(product, owner):
    assert len({product.tap("Buy now").approval_id for _ in range(3)}) == len(owner.home.requests.open()) == 1


def test_a_yes_is_good_once(product, sim, owner):
    first = product.tap("Buy now").approval_id
    owner.answer(first, yes=True)
    must(product.tap("Buy now"), product.key("back"))
    assert product.tap("Buy now").approval_id not in (None, first)
    with pytest.raises(RequestError, match="already used"):
        owner.answer(first, yes=True)
    assert facts(sim, SHOP)["orders"] == ["Green tea"]


def test_of_callers_that_race_for_one_yes_only_one_gets_it(product, sim, owner, monkeypatch):
    owner.answer(product.tap("Buy now").approval_id, yes=True)
    product.close()
    sim.fault("lost_input")
    monkeypatch.setenv("PHONEWRIGHT_BUSY_TIMEOUT", "60")

    def buy(_):
        with phonewright.connect("sim", check=False) as phone:
            return phone.tap("Buy now").status

    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(buy, range(3))) == ["done", "pending", "pending"]
    assert len(received(sim)) == 1


@pytest.mark.parametrize(("minutes", "status"), [(6, "done"), (11, "pending")])
def test_a_yes_expires(product, sim, owner, skip_minutes, minutes, status):
    owner.answer(product.tap("Buy now").approval_id, yes=True)
    skip_minutes(minutes)
    assert (product.tap("Buy now").status, len(received(sim))) == (status, status == "done")


def test_a_request_left_for_an_hour_cannot_be_approved(product, cli, skip_minutes):
    request_id = product.tap("Buy now").approval_id
    skip_minutes(61)
    ran = cli("approve", request_id)
    assert (ran.code, "expired" in ran.err, cli("approvals", "--json").json) == (1, True, [])


@pytest.mark.parametrize("when", ["before the yes", "after the yes"])
@pytest.mark.parametrize(("label", "value"), [("Amount", "2400"), ("Amount", "2.5"), ("Recipient", "Alicia")])
def test_a_yes_does_not_cover_another_amount_or_recipient(transfer, sim, owner, label, value, when):
    first = transfer.tap("Send").approval_id
    steps = [lambda: must(transfer.type_text(value, label=label)), lambda: owner.answer(first, yes=True)]
    for step in steps if when == "before the yes" else steps[::-1]:
        step()
    second = transfer.tap("Send")
    assert (second.status, transfers(sim)) == ("pending", [])
    assert value in str(owner.home.requests.get(second.approval_id).lines())
    assert owner.home.requests.get(first).state == "withdrawn"


def test_a_yes_for_one_product_does_not_buy_another_at_the_same_price(product, sim, owner):
    owner.answer(product.tap("Buy now").approval_id, yes=True)
    must(product.key("back"), product.tap("Green biscuits"))
    assert '"Buy now $3.50"' in product.tap("Buy now").message
    assert facts(sim, SHOP)["orders"] == []


def test_a_yes_for_one_tap_is_not_one_for_two(product, sim, owner):
    owner.answer(product.tap("Buy now").approval_id, yes=True)
    assert (product.double_tap("Buy now").status, received(sim)) == ("pending", [])


def test_a_no_refuses_the_action_however_it_is_aimed_and_does_not_ask_again(product, sim, owner, cli):
    screen = product.observe().screen
    assert cli("deny", product.tap("Buy now").approval_id).code == 0
    tries = [product.tap("Buy now"), product.tap(id="buy"), product.tap(at=point_of(screen, "Buy now"))]
    assert ({outcome(each) for each in tries}, received(sim), owner.home.requests.open()) == ({DENIED}, [], [])


def test_the_owner_can_change_an_answer_that_has_not_been_used(product, sim, owner):
    request_id = product.tap("Buy now").approval_id
    owner.answer(request_id, yes=True)
    owner.answer(request_id, yes=False)
    assert outcome(product.tap("Buy now")) == DENIED
    owner.answer(request_id, yes=True)
    must(product.tap("Buy now"))


def test_a_yes_taken_back_at_the_last_moment_stops_the_tap(product, sim, owner, just_before_input):
    request_id = product.tap("Buy now").approval_id
    owner.answer(request_id, yes=True)
    just_before_input(lambda: owner.answer(request_id, yes=False))
    assert (product.tap("Buy now").touched, received(sim)) == (False, [])


def test_a_broken_policy_keeps_the_owner_from_saying_yes_but_not_no(product, policy, cli):
    request_id = product.tap("Buy now").approval_id
    policy("mode =")
    assert (cli("approve", request_id).code, cli("deny", request_id).code) == (4, 0)
    policy("")
    assert outcome(product.tap("Buy now")) == DENIED


@pytest.mark.parametrize("request_id", ["r00000000", "", "%"])
def test_an_id_that_names_no_request_approves_nothing(product, cli, request_id):
    product.tap("Buy now")
    ran = cli("approve", request_id, "--json")
    assert (ran.code, ran.json["error"]["code"], product.tap("Buy now").status) == (1, "request", "pending")


@pytest.mark.parametrize(("yes", "code", "orders"), [(True, 0, ["Green tea"]), (False, 4, [])])
def test_a_command_can_wait_for_the_answer(product, sim, cli, owner, when_asked, yes, code, orders):
    product.close()
    when_asked(lambda request: owner.answer(request.id, yes=yes))
    assert (cli("tap", "Buy now", "--wait", 60).code, facts(sim, SHOP)["orders"]) == (code, orders)


def test_a_wait_that_runs_out_leaves_the_request_open_to_come_back_to(product, sim, cli):
    product.close()
    ran = cli("tap", "Buy now", "--wait", 0.2, "--json")
    assert (ran.code, received(sim)) == (3, [])
    assert cli("approve", ran.json["approval_id"]).code == cli("tap", "Buy now").code == 0
    assert facts(sim, SHOP)["orders"] == ["Green tea"]


def test_a_wait_of_more_than_an_hour_keeps_its_request_and_ends(product, connect, owner, skip_minutes, monkeypatch):
    product.close()
    asked = []

    def note(request):
        assert not asked, "the wait began again"
        asked.append(request.id)

    phone = connect(wait=3 * 3600, on_request=note)
    monkeypatch.setattr("time.sleep", lambda _: skip_minutes(25))
    result = phone.tap("Buy now")
    assert (result.status, [request.id for request in owner.home.requests.open()]) == ("pending", asked)


@pytest.mark.parametrize("seconds", [-1, math.nan, math.inf, "5", None])
def test_a_wait_that_is_no_number_of_seconds_is_an_error(sim, seconds):
    with pytest.raises(UsageError, match="time to wait"):
        phonewright.connect("sim", wait_for_owner=seconds)


def test_a_screen_that_changes_during_the_wait_is_asked_about_afresh(product, connect, sim, owner, device):
    asked = []

    def answer(request):
        asked.append(request.title)
        if len(asked) == 1:
            by_hand(device, "Navigate up", "Green coffee")
            owner.answer(request.id, yes=True)

    product.close()
    assert connect(on_request=answer).tap("Buy now").status == "pending"
    assert (len(set(asked)), facts(sim, SHOP)["orders"]) == (2, [])


@pytest.mark.parametrize(("reply", "code", "orders"), [("y\n", 0, ["Green tea"]), ("n\n", 4, []), ("\n", 3, [])])
def test_at_a_terminal_the_command_asks(product, sim, cli, monkeypatch, reply, code, orders):
    product.close()
    monkeypatch.setattr("phonewright.cli.prompts.at_terminal", lambda: True)
    ran = cli("tap", "Buy now", stdin=reply)
    assert (ran.code, facts(sim, SHOP)["orders"], "Approve?" in ran.err) == (code, orders, True)


def test_a_yes_piped_in_by_an_agent_is_no_answer(product, sim, cli):
    product.close()
    assert (cli("tap", "Buy now", stdin="y\n").code, received(sim)) == (3, [])


def test_no_verb_or_action_answers_a_request(phone):
    names = [*VERBS, *(name for name in dir(phone) if not name.startswith("_"))]
    assert [name for name in names if any(word in name for word in ("approve", "answer", "allow", "owner"))] == []


def test_with_a_passphrase_only_the_owner_can_approve(product, sim, cli, owner):
    owner.home.passphrase.set("correct horse")
    request_id = product.tap("Buy now").approval_id
    assert [cli("approve", request_id, stdin=phrase).code for phrase in ("", "wrong horse\n")] == [4, 4]
    assert product.tap("Buy now").status == "pending"
    assert cli("approve", request_id, stdin="correct horse\n").code == 0
    must(product.tap("Buy now"))


def test_where_a_countdown_breaks_the_dump_every_tap_asks_and_a_yes_is_for_that_point(bank, sim, owner, device):
    owner.allow_app(BANK, blind_taps=True)
    by_hand(device, "Quick checkout")
    sim.clear_log()
    request_id = bank.tap(at=PAY_NOW).approval_id
    with pytest.raises(RequestError, match="no tree"):
        owner.answer(request_id, yes=True, always=True)
    owner.answer(request_id, yes=True)
    assert (bank.tap(at=(540, 2000)).status, received(sim)) == ("pending", [])
    must(bank.tap(at=PAY_NOW))
    assert transfers(sim) == BILL


def test_a_yes_for_a_blind_tap_is_bound_to_the_picture(transfer, sim, owner):
    send = point_of(transfer.observe().screen, '"Send"')
    sim.fault("not_idle")
    owner.answer(transfer.tap(at=send).approval_id, yes=True)
    sim.clear_faults()
    must(transfer.type_text("26", label="Amount"), transfer.hide_keyboard())
    sim.fault("not_idle")
    assert (transfer.tap(at=send).status, transfers(sim)) == ("pending", [])


def test_a_yes_for_a_blind_tap_is_bound_to_the_picture_even_if_a_later_one_failed(transfer, sim, owner, monkeypatch):
    send = point_of(transfer.observe().screen, '"Send"')
    sim.fault("not_idle")
    with monkeypatch.context() as patch:
        patch.setattr("time.sleep", lambda seconds: seconds == approver._TICK_SECONDS and sim.fault("empty_screenshot"))
        request_id = transfer.tap(at=send).approval_id
    sim.clear_faults()
    owner.answer(request_id, yes=True)
    must(transfer.type_text("2400", label="Amount"), transfer.hide_keyboard())
    sim.fault("not_idle")
    assert (transfer.tap(at=send).status, transfers(sim)) == ("pending", [])


def test_in_a_game_the_owner_can_allow_blind_taps_once_and_take_that_back(phone, sim, cli):
    must(phone.open_app(GAME))
    request_id = phone.tap(at=PLAY).approval_id
    assert received(sim) == []
    assert cli("approve", request_id, "--always").code == 0
    must(phone.tap(at=PLAY), phone.tap(at=(324, 1008)))
    assert facts(sim, GAME) == {"stars": 1, "playing": True}
    assert cli("deny", request_id).code == 0
    assert (phone.tap(at=(777, 1320)).status, len(received(sim))) == ("pending", 2)


def test_allowing_blind_taps_releases_the_caller_that_is_waiting(connect, sim, owner):
    phone = connect(on_request=lambda _: owner.allow_app(GAME, blind_taps=True))
    must(phone.open_app(GAME), phone.tap(at=PLAY))
    assert (facts(sim, GAME)["playing"], owner.home.requests.open()) == (True, [])


def test_allowing_blind_taps_allows_no_risk_that_can_be_seen(product, sim, owner):
    request_id = product.tap("Buy now").approval_id
    owner.allow_app(SHOP, blind_taps=True)
    assert (product.tap("Buy now").approval_id, received(sim)) == (request_id, [])


def test_each_shell_command_needs_its_own_yes(phone, sim, owner):
    command = "settings put global wifi_on 0; echo changed; exit 3"
    request_id = phone.shell(command).approval_id
    assert command in str(owner.home.requests.get(request_id).lines())
    owner.answer(request_id, yes=True)
    assert (phone.shell(f"{command}; ls").status, sim.state()["settings"]["wifi_on"]) == ("pending", "1")
    assert phone.shell(command).value == {"output": "changed\n", "exit_status": 3}
    assert (phone.shell(command).status, sim.state()["settings"]["wifi_on"]) == ("pending", "0")


@pytest.mark.parametrize(
    "command", ["input tap 540 1201", f"am start -n {BANK}/.Main", "pm clear com.android.settings"]
)
def test_a_shell_command_that_goes_round_the_gate_is_refused_without_asking(product, sim, owner, policy, command):
    policy('mode = "autonomous"')
    assert product.shell(command).status == "refused"
    assert (command.split() in sim.commands(), owner.home.requests.open()) == (False, [])
