"""The program at a real pseudo-terminal, where it asks instead of returning `pending`."""

import signal

import pytest
from support.cli import BANK, do, save, shop
from support.first_uses import allow_secret
from support.terminal import terminal


@pytest.fixture
def at_product(cli, sim):
    do(cli, "open Shop", "tap 'Green tea'")


@pytest.mark.parametrize(("answer", "code", "orders"), [("y", 0, ["Green tea"]), ("n", 4, []), ("", 3, [])])
def test_a_risky_tap_asks_and_follows_the_answer(sim, at_product, answer, code, orders):
    with terminal("tap", "Buy now") as user:
        user.answer("Approve?", answer)
        exit_code, shown = user.end()
    assert (exit_code, shop(sim)["orders"]) == (code, orders)
    assert all(fact in shown.partition("Approve?")[0] for fact in ("com.example.shop", "$3.50", "Green tea", ".png"))


def test_ctrl_c_at_the_question_buys_nothing_and_leaves_the_request_open(cli, sim, at_product):
    with terminal("tap", "Buy now") as user:
        user.wait_for("decide later:")
        user.process.send_signal(signal.SIGINT)
        exit_code, shown = user.end()
    assert (exit_code, shop(sim)["orders"], len(do(cli, "approvals --json").json)) == (130, [], 1)
    assert "Traceback" not in shown


def test_with_json_nothing_is_asked(sim, at_product):
    with terminal("tap", "Buy now", "--json") as user:
        exit_code, shown = user.end()
    assert (exit_code, len(shown.splitlines())) == (3, 1)


def test_a_secret_is_not_echoed(cli, sim):
    allow_secret("pin", BANK)
    with terminal("secret", "set", "pin") as user:
        user.answer("Value of pin:", "739146")
        exit_code, shown = user.end()
    assert (exit_code, "739146" in shown) == (0, False)
    do(cli, "open Bank", "type --secret pin --label PIN", "tap 'Log in'")
    assert sim.state()["apps"][BANK]["pin"] == "739146"


@pytest.mark.parametrize(("answer", "code", "approved"), [("y", 0, True), ("", 4, False)])
def test_a_routine_is_shown_before_the_owner_is_asked_to_approve_it(cli, answer, code, approved):
    save(cli, 'open_app("Shop")')
    with terminal("routine", "approve", "task") as user:
        user.answer("[y/N]", answer)
        exit_code, shown = user.end()
    assert 'open_app("Shop")' in shown.partition("[y/N]")[0]
    assert (exit_code, do(cli, "routine show task --json").json["approved"]) == (code, approved)
