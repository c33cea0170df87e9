"""A list is approved once, each payment is held to its row, and a stop repeats none."""

import subprocess

import pytest
from support.cli import BANK, PROGRAM, do, facts, install
from support.examples import EXAMPLES, install_examples
from support.several_phones import until

from phonewright.gate.consent_terms import RowValues

PAID = [
    {"to": "Ada Lovelace", "amount": "25.00"},
    {"to": "Corner Shop", "amount": "7.50"},
    {"to": "Landlord", "amount": "900.00"},
]
LIST = EXAMPLES / "payments.csv"


@pytest.fixture
def each(cli, sim):
    install_examples(cli, "pay")
    return lambda file=LIST, *more: cli("routine", "run", "pay", "--each", file, "--json", *more).json


def paid(sim):
    return facts(sim, BANK)["transfers"]


def edit(cli, old, new):
    install(cli, (EXAMPLES / "pay.py").read_text(encoding="utf-8").replace(old, new), "pay")


def test_one_yes_pays_each_row_once_and_the_next_time_asks_again(cli, sim, each):
    request = each()["approval_id"]
    shown = do(cli, f"approvals {request}").out
    assert "for each of 3 rows" in shown and 'Row 3: recipient "Landlord", amount "900", note "Rent"' in shown
    assert paid(sim) == []
    do(cli, f"approve {request}")
    ran = each()
    assert (ran["status"], paid(sim), len(ran["value"])) == ("done", PAID, 3)
    assert (each()["status"], paid(sim)) == ("pending", PAID)


@pytest.mark.parametrize("goes_on_by", ["resume", "run"])
def test_killed_halfway_it_goes_on_and_pays_nobody_twice(cli, sim, each, goes_on_by):
    do(cli, f"approve {each()['approval_id']}")
    with subprocess.Popen([*PROGRAM, "routine", "run", "pay", "--each", LIST], stdout=subprocess.DEVNULL) as process:
        until(lambda: len(paid(sim)) >= 2)
        process.kill()
    if goes_on_by == "run" and each()["status"] == "done":
        assert paid(sim) == PAID
        return
    resumed = cli("routine", "resume", "pay", "--json").json
    if "may have happened" in resumed["message"]:
        resumed = cli("routine", "resume", "pay", "--skip", "--json").json
    assert (resumed["status"], paid(sim)) == ("done", PAID)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('type_text(PARAMS["amount"],', 'type_text(PARAMS["amount"] if PARAMS["note"] == "Books" else "7.55",'),
        (
            'type_text(PARAMS["recipient"],',
            'type_text(PARAMS["recipient"] if PARAMS["note"] == "Books" else "Landlord",',
        ),
    ],
)
def test_a_screen_that_is_not_its_rows_asks_for_itself_alone(cli, sim, each, old, new):
    edit(cli, old, new)
    do(cli, f"approve {each()['approval_id']}")
    stopped = each()
    assert (stopped["status"], paid(sim), stopped["run"]["rows_done"]) == ("pending", PAID[:1], 1)
    assert "rows" not in do(cli, f"approvals {stopped['approval_id']}").out


def test_a_row_cannot_draw_on_the_yes_twice(cli, sim, each):
    code = (EXAMPLES / "pay.py").read_text(encoding="utf-8")
    install(cli, code + code[code.index('tap("New transfer")') :], "pay")
    do(cli, f"approve {each()['approval_id']}")
    assert (each()["status"], paid(sim)) == ("pending", PAID[:1])


def test_an_edited_list_is_asked_about_again_and_one_that_changes_a_paid_row_is_refused(cli, sim, each, tmp_path):
    (file := tmp_path / "rows.csv").write_text(LIST.read_text().replace("7.50", "oops"))
    edit(cli, 'tap("New transfer")', 'float(PARAMS["amount"])\ntap("New transfer")')
    do(cli, f"approve {each(file)['approval_id']}")
    assert (each(file)["message"].startswith("Row 2 of 3 stopped, with 1 done."), paid(sim)) == (True, PAID[:1])
    file.write_text(LIST.read_text().replace("25.00", "26"))
    assert each(file)["error"]["code"] == "run_unfinished"
    request = each()["approval_id"]
    assert "Ada" not in do(cli, f"approve {request}").out
    assert (each()["status"], paid(sim)) == ("done", PAID)


def test_the_yes_can_be_taken_back(cli, sim, each):
    request = each()["approval_id"]
    do(cli, f"approve {request}", f"deny {request}")
    assert (each()["status"], paid(sim)) == ("refused", [])


def test_every_row_is_checked_before_the_first_is_run(sim, each, tmp_path):
    (file := tmp_path / "rows.csv").write_text(f"{LIST.read_text()}Dana,5,4111 1111 1111 1111\n")
    assert ("Row 4" in each(file)["message"], sim.inputs()) == (True, [])


@pytest.mark.parametrize(
    ("given", "shown", "is_same"),
    [
        ("25", "Send $25.00", True),
        ("1,50", "1.50 EUR", True),
        ("1200.5", "$1,200.50", True),
        ("ann lee", "To Ann Lee.", True),
        ("25", "$25.90", False),
        ("25", "$125", False),
        ("1,50", "$150.00", False),
        ("1.500", "$1,500.00", False),
        ("007", "7", False),
        ("Ann", "Anna", False),
    ],
)
def test_a_value_is_found_however_it_is_written_and_another_is_not(given, shown, is_same):
    row = RowValues({"value": given})
    row.generalised(shown)
    assert bool(row.found) == is_same


def test_the_owner_is_told_which_columns_no_screen_shows(cli, sim, each):
    edit(cli, 'if PARAMS["note"]:', "if False:")
    assert "not checked: note." in do(cli, f"approvals {each()['approval_id']}").out


def test_a_rejected_row_is_corrected_and_started_afresh_and_no_other_is_repeated(cli, sim, each, tmp_path):
    edit(cli, 'text="Transfer sent"', 'text="Transfer sent", timeout=1')
    (file := tmp_path / "rows.csv").write_text(LIST.read_text().replace("7.50", "99999"))
    do(cli, f"approve {each(file)['approval_id']}")
    assert (each(file)["status"], paid(sim)) == ("unknown", PAID[:1])
    assert (
        each()["error"]["code"] == cli("routine", "resume", "pay", "--json").json["error"]["code"] == "run_unfinished"
    )
    assert "Ada" not in do(cli, f"approve {each(LIST, '--restart')['approval_id']}").out
    ran = each()
    assert (ran["status"], paid(sim)) == ("done", PAID)
    assert [to["to"] in receipt for to, receipt in zip(PAID, ran["value"], strict=True)] == [True] * 3
    assert do(cli, f"approvals {each()['approval_id']}").out.count("done once already") == 3


def test_an_amount_with_another_decimal_mark_asks_by_itself(cli, sim, each, tmp_path):
    (file := tmp_path / "rows.csv").write_text(LIST.read_text().replace("7.50", '"7,50"'))
    do(cli, f"approve {each(file)['approval_id']}")
    assert (each(file)["status"], paid(sim)) == ("pending", PAID[:1])


def test_the_example_carries_nothing_over_from_a_form_that_was_left(cli, each):
    def ask(*params):
        return cli("routine", "run", "pay", "--json", *(f"--param={each}" for each in params)).json["approval_id"]

    do(cli, f"deny {ask('recipient=Al', 'amount=1', 'note=Private')}")
    assert "Private" not in do(cli, f"approvals {ask('recipient=Zed', 'amount=2')}").out
