"""A run is held to what the owner was shown, and a standing consent to its amount and recipient."""

from contextlib import closing

import pytest
from support.cli import BANK, do, install, save
from support.dumps import button, field, line, node, pick, screen_of, text
from support.first_uses import allow_codes, allow_secret

from phonewright.config import load_settings
from phonewright.gate import Gate, Home
from phonewright.gate.approver import terms
from phonewright.policy.risk.lexicon import lexicon
from phonewright.policy.rules import Policy
from phonewright.routines.library import Library
from phonewright.routines.replay.start import resume_routine, run_routine

BRAND = ["getprop", "ro.product.brand"]
PAY = """PARAMS = {"to": "Landlord", "amount": "25", "times": 1}
for _ in range(PARAMS["times"]):
    tap("New transfer")
    type_text(PARAMS["to"], label="Recipient")
    type_text(PARAMS["amount"], label="Amount")
    tap("Send")
    tap("Done")
"""


@pytest.fixture
def run(cli):
    return lambda *options: cli("routine", "run", "task", *options, "--json").json


def test_a_command_that_the_summary_lists_runs_unasked(cli, sim, run):
    install(cli, 'shell("getprop ro.product.brand")["exit_status"]')
    assert (run()["value"], BRAND in sim.commands()) == (0, True)


@pytest.mark.parametrize(
    "call",
    [
        'shell("getprop ro.product." + "brand")',
        "eval(\"shell('getprop ro.product.brand')\")",
        'f = shell\nf("getprop ro.product.brand")',
    ],
)
def test_any_other_command_asks_again_even_in_autonomous_mode(cli, sim, run, policy, call):
    policy('mode = "autonomous"')
    install(cli, f'shell("getprop ro.product.model")\n{call}')
    result = run()
    assert (result["status"], BRAND in sim.commands()) == ("pending", False)
    do(cli, f"approve {result['approval_id']}")
    assert (run()["status"], sim.commands().count(BRAND)) == ("done", 1)


def test_the_summary_shows_a_command_as_it_will_run_and_says_which_are_computed(cli):
    save(cli, 'shell("\\x72m /sdcard/a")\nshell("ls " + "/")')
    shown = do(cli, "routine show task --json").json["summary"]["Shell commands"]
    assert shown[0] == '"rm /sdcard/a"'
    assert "computed" in shown[1]


@pytest.mark.parametrize(("name", "status"), [('"PIN"', "done"), ('"p" + "in"', "pending")])
def test_a_secret_outside_the_summary_asks_again(cli, sim, run, name, status):
    allow_secret("pin", BANK)
    assert cli("secret", "set", "pin", stdin="739152").code == 0
    install(cli, f'open_app("Bank")\ntype_secret({name}, label="PIN")')
    assert (run()["status"], sim.state()["fields"]["pin"]) == (status, "739152" * (status == "done"))


def test_a_one_time_code_outside_the_summary_asks_again(cli, sim, run):
    allow_codes()
    do(cli, "open Bank", "type 40211873 --label 'Customer number'", "type 7391 --label PIN", "tap 'Log in'")
    install(cli, 'f = wait_for_otp\nf(enter=True, label="Code")')
    assert (run()["status"], sim.state()["apps"][BANK]["signed_in"]) == ("pending", False)


@pytest.fixture
def sent(cli, sim):
    allow_codes()
    do(
        cli,
        "open Bank",
        "type 40211873 --label 'Customer number'",
        "type 7391 --label PIN",
        "tap 'Log in'",
        "type --otp",
    )
    install(cli, PAY)
    return lambda: [(each["to"], each["amount"]) for each in sim.state()["apps"][BANK]["transfers"]]


@pytest.fixture
def consented(sent, cli, run):
    do(cli, f"approve {run()['approval_id']} --always")
    assert run()["status"] == "done"


def test_a_risky_tap_asks_on_every_run(sent, cli, run):
    do(cli, f"approve {run()['approval_id']}")
    assert [run()["status"], run()["status"]] == ["done", "pending"]
    assert sent() == [("Landlord", "25.00")]


def test_a_standing_consent_lets_the_same_payment_through_once_in_a_run(consented, sent, cli, run):
    assert [run()["status"], run("-p", "times=2")["status"]] == ["done", "pending"]
    assert sent() == [("Landlord", "25.00")] * 3
    assert "Standing consent" in do(cli, "routine show task").out


@pytest.mark.parametrize("other", ["amount=2500", "to=Mallory"])
def test_it_covers_no_other_amount_or_recipient(consented, sent, run, other):
    assert (run("-p", other)["status"], len(sent())) == ("pending", 1)


def test_it_covers_no_other_version_and_no_agent(consented, sent, cli, run):
    install(cli, PAY + "# Edited.\n")
    assert run()["status"] == "pending"
    assert (cli("tap", "Send").code, len(sent())) == (3, 1)


@pytest.mark.parametrize("option", ["--consents", "--json"])
def test_it_can_be_taken_back(consented, sent, cli, run, option):
    do(cli, f"routine revoke task {option}", "routine approve task --yes")
    assert (run()["status"], len(sent())) == ("pending", 1)


@pytest.mark.parametrize("calls", [1, 2])
def test_a_run_that_paid_and_then_waited_is_not_started_again_unasked(consented, sent, cli, run, calls):
    install(cli, PAY.replace('tap("Done")', 'tap("Done")\n    request_human("Check the post")'))
    do(cli, f"approve {run()['approval_id']} --always")
    assert ["handoff_id" in run() for _ in range(calls)] == [True] * calls
    do(cli, "tap 'New transfer'", "key back")
    assert ("--restart" in run()["error"]["remedy"], len(sent())) == (True, 2)
    assert (run("--restart")["status"], len(sent())) == ("pending", 3)


def terms_of(*lines, press="Send", more=()):
    screen = screen_of(*(text(words, line(at)) for at, words in enumerate(lines)), *more, button(press, line(15)))
    return terms(screen, pick(screen, press), lexicon(Policy().risk))


@pytest.mark.parametrize(
    ("then", "now"),
    [
        (["Available balance $1,200.00"], ["Available balance $1,175.00"]),
        (["Balance", "$1,200.00"], ["Balance", "$80.10"]),
        (["可用余额 ¥1200.00"], ["可用余额 ¥3.00"]),
        (["Arrives Friday, 25 Dec 2026 at 08:00"], ["Arrives Monday, 4 Jan 2027 at 08:02"]),
        (["2026-12-25"], ["2027-01-25"]),
    ],
)
def test_the_terms_outlast_the_date_and_the_balance(then, now):
    assert terms_of("To Landlord", "$25.00", *then) == terms_of("To Landlord", "$25.00", *now)


@pytest.mark.parametrize(
    ("then", "now"),
    [
        (["To Landlord", "$25.00", "Fee $0.00"], ["To Landlord", "$25.00", "Fee $4.00"]),
        (["Account 10-20-30", "$25.00"], ["Account 10-20-31", "$25.00"]),
        (["To May 25 Ltd", "$25.00"], ["To Mark 25 Ltd", "$25.00"]),
        (["Balance $312.40", "Fee $0.00"], ["Balance $900.00", "Fee $0.00"]),
        (["Statement balance $312.40", "Fee $1.00"], ["Statement balance $900.00", "Fee $1.00"]),
        (["Balance $312.40", "Fee $1.00"], ["Balance $900.00", "Fee $1.00"]),
        (["Current balance $312.40", "Minimum $25.00"], ["Current balance $900.00", "Minimum $25.00"]),
        (["New balance $312.40", "Last paid $80.00"], ["New balance $900.00", "Last paid $80.00"]),
        (["Available", "$25.00", "Delivery $4.00"], ["Available", "$250.00", "Delivery $4.00"]),
        (["12:50 kr"], ["99:50 kr"]),
        (["To Jan 5 €"], ["To Jan 30 €"]),
    ],
)
def test_they_do_not_outlast_anything_that_may_be_the_amount_or_the_recipient(then, now):
    assert terms_of(*then) != terms_of(*now)


def test_the_balance_counts_where_it_is_what_is_paid():
    def bill(owed):
        return terms_of(f"Balance ${owed}", "Minimum $25.00", press="Pay in full")

    assert bill("312.40") != bill("900.00")


def test_a_typed_amount_and_a_chosen_recipient_count():
    def form(amount, chosen):
        chips = [
            node("Button", line(at), text=n, clickable=True, selected=n == chosen) for at, n in ((5, "Ann"), (6, "Bo"))
        ]
        return terms_of("Pay a friend", more=[field(line(3), amount, "Amount"), *chips])

    assert form("25", "Ann") == form("25", "Ann")
    assert form("25", "Bo") != form("25", "Ann") != form("250", "Ann")


def test_no_standing_consent_covers_values_from_outside(cli, sim, device):
    install(cli, 'open_app("Shop", fresh=True)\ntap("Green tea")\ntap("Buy now")\n')
    do(cli, f"approve {cli('routine', 'run', 'task', '--json').json['approval_id']} --always", "routine run task")
    with Home(load_settings()) as home, closing(Gate(home, device)) as gate:
        assert run_routine(gate, Library(home).current("task"), from_outside=True).status == "pending"
        assert resume_routine(gate, "task").status == "pending"
    assert sim.state()["apps"]["com.example.shop"]["orders"] == ["Green tea"]
