"""Values into a routine and out of it, its notices, and what it remembers."""

import pytest
from support.cli import BANK, do, install
from support.examples import install_examples


def test_parameters_may_be_lists_dicts_and_numbers_that_are_typed(cli, phone, sim):
    code = 'PARAMS = {"items": ["tea"], "by": {"tea": 1}, "n": 1.5}\nopen_app("Shop")\n'
    install(cli, f'{code}type_text(PARAMS["n"], id="search")\n[PARAMS["items"], PARAMS["by"]]\n')
    ran = cli("routine", "run", "task", "-p", 'items=["a", 2]', "-p", "n=0.00001", "--value")
    assert (ran.out, sim.state()["fields"]["search"]) == ('[["a", 2], {"tea": 1}]\n', "0.00001")
    assert phone.run_routine("task", {"by": {"x": [1]}}).value == [["tea"], {"x": [1]}]
    assert "must be a list" in cli("routine", "run", "task", "-p", "items=a,b").err


def test_the_value_alone_is_printed_and_a_formula_stays_text(cli, sim):
    install(cli, 'print("aside")\n"007"\n')
    assert do(cli, "routine run task --value").out == "007\n"
    install(cli, '[{"who": "=cmd()", "sum": "1,50"}]\n')
    assert do(cli, "routine run task --csv").out == 'who,sum\n\'=cmd(),"1,50"\n'


def test_the_balance_example_speaks_only_when_the_balance_has_dropped(cli, sim, hook, in_person):
    install_examples(cli, "balance", "pay")
    assert [do(cli, "routine run balance --value").out for _ in range(2)] == ["2480.5\n"] * 2
    paying = ["routine", "run", "pay", "-p", "recipient=Dana", "-p", "amount=80.50", "--json"]
    do(cli, f"approve {cli(*paying).json['approval_id']}")
    assert cli(*paying).code == 0
    do(cli, "routine run balance", "routine run balance")
    [told] = [each for each in hook.notices if each.startswith("Phonewright: balance")]
    assert ("dropped by $80.50, to $2,400.00" in told, sim.state()["apps"][BANK]["pin"]) == (True, "739146")


def test_resuming_neither_tells_nor_counts_again(cli, sim, hook):
    count = 'n = recall("n", 0) + 1\nremember("n", n)\nnotify(f"run {n}")\n'
    install(cli, f'{count}open_app("Shop", fresh=True)\ntap("Green tea")\ntap("Buy now")\nn\n')
    do(cli, f"approve {cli('routine', 'run', 'task', '--json').json['approval_id']}")
    assert (
        do(cli, "routine run task --value").out,
        sum(each.startswith("Phonewright: task") for each in hook.notices),
    ) == ("1\n", 1)


def test_a_notice_that_is_lost_stops_the_run_before_it_is_remembered_as_told(cli, sim, hook):
    install(cli, 'told = recall("told")\nnotify("news")\nremember("told", True)\ntold\n')
    hook.status = 500
    assert cli("routine", "run", "task").code == 1
    hook.status = 200
    assert do(cli, "routine run task --json").json.get("value") is None


def test_with_no_notice_service_the_news_reaches_whoever_ran_it(cli, sim):
    install(cli, 'notify("It has dropped")\n7\n')
    ran = do(cli, "routine run task --value")
    assert (ran.out, "was not told: It has dropped" in ran.err) == ("7\n", True)


def test_each_routine_and_each_phone_remembers_apart(cli, sim):
    for name in ("one", "two"):
        install(cli, 'remember("n", recall("n", 0) + 1)\nrecall("n")\n', name)
    runs = ["one", "one", "two", "one --device ios:sim"]
    assert [do(cli, f"routine run {each} --value").out for each in runs] == ["1\n", "2\n", "1\n", "1\n"]


@pytest.mark.parametrize("code", ['remember("a", "x" * 300_000)', "for n in range(21):\n    notify(n + 1)"])
def test_what_is_past_a_limit_stops_the_run(cli, sim, code):
    install(cli, code)
    assert "may " in cli("routine", "run", "task").err
