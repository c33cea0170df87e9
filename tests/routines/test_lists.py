"""Reading the simulated bank's statement: from the command line, in a recording, and in the example."""

import csv
import io
import json

import pytest
from support.cli import BANK, do, facts, install, taps
from support.dumps import node, product_list, text
from support.examples import install_examples
from support.platforms import inside

from phonewright import connect


def statement(sim):
    rows = []
    for payment in facts(sim, BANK)["statement"]:
        rows += [[payment["day"]]] * ([payment["day"]] not in rows) + [[payment["to"], f"-${payment['amount']}"]]
    return rows


@pytest.fixture
def signed_in(cli, sim):
    sim.configure(statement_rows=30)
    install_examples(cli)
    do(cli, "routine run sign-in --device sim")
    sim.clear_log()


def test_the_example_exports_every_payment_and_presses_nothing_else(cli, sim):
    sim.configure(statement_rows=60)
    install_examples(cli, "export-statement")
    rows = list(csv.DictReader(io.StringIO(do(cli, "routine run export-statement --csv --device sim").out)))
    paid = [(each["day"], each["to"], f"-${each['amount']}") for each in facts(sim, BANK)["statement"]]
    assert [(row["date"], row["payee"], row["amount"]) for row in rows] == paid and len(paid) == 60
    inputs = sim.inputs()
    opened = next(at for at, each in enumerate(inputs) if each["hit"] == "Statement")
    assert {each["kind"] for each in inputs[opened + 1 :]} == {"swipe"} and len(inputs) - opened < 25
    assert facts(sim, BANK)["transfers"] == []


def test_the_command_prints_a_table_or_csv_or_json(cli, sim, signed_in):
    do(cli, "tap Statement")
    rows = statement(sim)
    assert do(cli, "read-list --json").json["value"] == rows
    assert list(csv.reader(io.StringIO(do(cli, "read-list --csv --id list").out))) == rows
    table = do(cli, "read-list --limit 3")
    assert table.out == "30 September 2026\nCorner Shop        -$3.00\nMetro Transit      -$2.75\n"
    assert "cut short" in table.err and taps(sim) == ["Statement"]


@pytest.mark.parametrize("serial", ["ios:sim", "hdc:sim"])
def test_the_other_platforms_give_the_same_rows(sim, serial):
    remote = inside(sim, serial)
    remote.configure(statement_rows=20)
    with connect(serial) as phone:
        phone.open_app(BANK)
        phone.type_text("40211873", label="Customer number")
        phone.type_text("739146", label="PIN")
        phone.tap("Log in")
        phone.type_text(facts(remote, BANK)["code"], label="Code")
        phone.tap("Statement")
        assert phone.read_list() == statement(remote)


@pytest.mark.parametrize("options", ["--limit 0", "--csv --json", "Nowhere"])
def test_a_call_that_is_wrong_sends_nothing(cli, sim, signed_in, options):
    assert cli("read-list", *options.split()).code in (1, 2) and sim.inputs() == []


def test_it_is_refused_where_scrolling_is(cli, sim, signed_in):
    assert cli("read-list", "--mode", "observe").code == 4 and sim.inputs() == []


@pytest.mark.parametrize("target", ["", "'Green Grocer' --nth 1"])
def test_a_recording_gives_the_rows_of_the_day_on_which_it_is_run(cli, sim, signed_in, target):
    do(cli, "routine record rows", "tap Statement", f"read-list {target}", "routine stop")
    do(cli, "routine approve rows --yes --device sim")
    for count in (45, 2):
        sim.configure(statement_rows=count)
        do(cli, "routine run sign-in --device sim")
        assert json.loads(do(cli, "routine run rows --json --device sim").out)["value"] == statement(sim)


def test_a_routine_finds_its_list_again_after_an_update_renames_it(cli, app):
    def shop(name, *products):
        return [text("Products", (0, 0, 1000, 100)), product_list(*products).replace("id/list", f"id/{name}")]

    app(shop("list", "Tea", "Milk", "Rice"))
    do(cli, "routine record stock", "read-list --id list", "routine stop", "routine approve stock --yes --device sim")
    app(shop("product_list", "Salt", "Oats"))
    ran = do(cli, "routine run stock --json --device sim").json
    assert ran["value"] == [["Salt", "Add"], ["Oats", "Add"]]
    assert '+read_list(id="product_list")' in ran["run"]["repair"]["diff"]


def test_a_run_says_that_its_list_was_cut_short(cli, sim, signed_in):
    install(cli, 'tap("Statement")\nread_list(limit=4)\n')
    assert do(cli, "routine run task --json --device sim").json["cut_short"]
    do(cli, "routine run sign-in --device sim")
    assert "cut short" in do(cli, "routine run task --csv --device sim").err


def test_a_list_on_a_page_that_scrolls_is_read_without_the_rest_of_the_page(phone, app):
    inner = product_list("Tea", "Milk").replace(' scrollable="true"', "")
    app([node("ScrollView", (0, 0, 1000, 2000), text("Products", (0, 0, 1000, 90)), inner, scrollable=True)])
    assert phone.read_list("Milk") == [["Tea", "Add"], ["Milk", "Add"]]
