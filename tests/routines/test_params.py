"""PARAMS: defaults, and values as people type them."""

import pytest
from support.cli import do, install, save

from phonewright.errors import RoutineError
from phonewright.routines import params

DEFAULTS = {"promo_code": "007", "count": 2, "price": 1.5, "gift": False}
ECHO = f"PARAMS = {DEFAULTS!r}\nkey('home')\nPARAMS\n"


def run(cli, *pairs):
    return cli("routine", "run", "task", "--json", *(word for pair in pairs for word in ("--param", pair)))


def test_a_value_takes_the_type_of_its_default(cli, sim):
    install(cli, ECHO)
    for pairs, expected in [
        ([], {}),
        (["promo_code=0012", "count= 3 ", "price=2"], {"promo_code": "0012", "count": 3, "price": 2.0}),
        (["Promo-Code=a=b c", "gift=Yes"], {"promo_code": "a=b c", "gift": True}),
        (["promo_code=", "gift=off", "count=-1"], {"promo_code": "", "count": -1}),
        (['promo_code="}); shell("id") #'], {"promo_code": '"}); shell("id") #'}),
    ]:
        assert repr(run(cli, *pairs).json["value"]) == repr(DEFAULTS | expected)


def test_a_value_that_is_wrong_or_could_mean_two_things_stops_the_run_before_it_starts(cli, sim):
    install(cli, ECHO)
    for pairs, said in [
        (["count=two"], "whole number"),
        (["count=1.000"], "whole number"),
        (["count=1,000"], "whole number"),
        (["price=1,50"], "12.5"),
        (["price=$3"], "12.5"),
        (["price=nan"], "12.5"),
        (["gift=maybe"], "yes or no"),
        (["cuont=1"], "It has: promo_code, count, price, gift"),
        (["count"], "NAME=VALUE"),
        (["count=1", "count=2"], "twice"),
    ]:
        ran = run(cli, *pairs)
        assert ran.code == 2, pairs
        assert said in ran.out
    assert sim.inputs() == []


def test_one_parameter_given_in_two_spellings_is_not_settled_by_guess(cli, sim):
    install(cli, ECHO)
    assert run(cli, "promo_code=A", "promo-code=B").code == 2


def test_a_default_of_none_makes_a_parameter_required(cli, sim):
    install(cli, 'PARAMS = {"item": None}\nopen_app("Shop")\ntype_text(PARAMS["item"], id="search")')
    missing = run(cli)
    assert (missing.code, sim.inputs()) == (2, [])
    assert "--param item=VALUE" in missing.out
    run(cli, "item=mint tea")
    assert sim.state()["fields"]["search"] == "mint tea"


def test_a_routine_with_no_parameters_takes_none(cli, sim):
    install(cli, 'key("home")')
    assert (run(cli, "item=tea").code, sim.inputs()) == (2, [])


def test_a_parameter_is_judged_like_any_other_text(cli, sim):
    install(cli, 'PARAMS = {"item": "tea"}\nopen_app("Shop")\ntype_text(PARAMS["item"], id="search")')
    assert run(cli, "item=4111 1111 1111 1111").code == 4
    assert sim.state()["fields"]["search"] == ""
    assert "4111 1111" not in do(cli, "trace --json").out + do(cli, "routine show task --json").out


@pytest.mark.parametrize("declared", ['["tea"]', '{"items": {"tea"}}', '{"item": "t" + "ea"}', "{1: 2}"])
def test_params_are_plain_defaults(cli, declared):
    saved = save(cli, f"# A note\nPARAMS = {declared}\nkey('home')")
    assert (saved.code, saved.json["error"]["line"]) == (1, 2)


def test_python_passes_values_with_their_own_types(cli, phone):
    install(cli, ECHO)
    given = {"promo_code": 12, "count": 3, "gift": True}
    assert phone.run_routine("task", given).value == DEFAULTS | given | {"promo_code": "12"}


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ('PARAMS = {"amount": 10}\nPARAMS = {"amount": 100}', 2),
        ('PARAMS = {\n"amount": 10,\n"amount": 100,\n}', 3),
        ('PARAMS: dict = {"amount": 10}\nif True:\n    PARAMS |= {"amount": 100}', 3),
        ('PARAMS = {"amount": 10}\nPARAMS["amount"] = 100', 2),
        ('PARAMS = {"amount": 10}\n\nPARAMS.update(amount=100)', 3),
        ('if True:\n    PARAMS = {"amount": 100}', 2),
    ],
)
def test_code_that_would_override_a_given_value_is_refused_with_its_line(cli, code, line):
    assert save(cli, f"{code}\nkey('home')").json["error"]["line"] == line
    # As for one that an earlier release has stored.
    with pytest.raises(RoutineError):
        params.bind(code, {"amount": 5})
