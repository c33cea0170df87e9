"""An exported routine has none of its owner's data, and still heals."""

import pytest
from support.cli import BANK, do, shop
from support.dumps import button, field, line, product_list, screen_of, text
from support.first_uses import allow_codes

from phonewright.routines.memory import Memory, RecordedTarget
from phonewright.routines.sharing import stripped
from phonewright.screen.select import Selector


def test_a_balance_and_other_payees_stay_behind(cli, sim, tmp_path):
    allow_codes()
    do(cli, f"open {BANK}", "type 40211873 --label 'Customer number'", "type 7391 --label PIN", "tap 'Log in'")
    do(cli, "type --otp", "routine record look", "read-text --id balance", "tap Bills", "routine stop")
    do(cli, f"routine export look {tmp_path / 'shared'}", f"routine export look {tmp_path / 'whole'} --whole")
    shared, whole = (
        "".join(file.read_text() for file in (tmp_path / name).glob("*.*")) for name in ("shared", "whole")
    )
    private = ["2,480", "Corner Shop", "12.50"]
    assert [each in whole for each in private] == [True] * 3
    assert [each in shared for each in private] == [False] * 3


@pytest.mark.parametrize("private", ["Dana", "Okafor", "Priya", "dana@example.com", "8841", "clinic"])
def test_names_go_from_texts_lists_fields_and_buttons(private):
    screen = screen_of(
        product_list("Priya", "Dana", first_line=1),
        text("Hello, Okafor", line(6)),
        button("Pay Okafor", line(8, 0, 400)),
        button("Dana", line(10, 500)),
        button("Account ending 8841", line(12, 100, 900)),
        button("dana@example.com", line(14, 200, 700)),
        field(line(16), "for the clinic", "Note"),
        button("Continue", line(18, 50, 950)),
    )
    target = RecordedTarget("tap", Selector(text="Continue"), screen, screen.elements[-1].index)
    shared = stripped(Memory([target]), 'tap("Continue")').dumps()
    assert (private in shared, "Continue" in shared, "Note" in shared) == (False, True, True)


def test_the_other_payees_of_a_list_stay_behind(cli, sim, tmp_path):
    do(
        cli,
        "routine record pay",
        "open Wallet",
        "tap 'Ben Okafor'",
        "routine stop",
        f"routine export pay {tmp_path / 'pay'}",
    )
    shared = (tmp_path / "pay" / "memory.json").read_text()
    assert ("Ben Okafor" in shared, "Alice" in shared, "Chen" in shared) == (True, False, False)


def test_it_heals_where_it_is_imported(cli, sim, tmp_path):
    do(cli, "routine record claim", "open Shop", "tap Rewards", "tap Claim", "routine stop")
    do(cli, f"routine export claim {tmp_path / 'shared'}", f"routine import {tmp_path / 'shared'}")
    sim.reset(shop_version=2)
    ran = do(cli, "routine approve shared --yes", "routine run shared --json")
    assert (shop(sim)["claimed_days"], bool(ran.json["run"]["heals"])) == ([1], True)
