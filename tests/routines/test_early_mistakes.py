"""What would stop a run halfway is named before its first step."""

import pytest
from support.cli import do, install, save


def test_a_missing_secret_is_named_at_saving_and_before_any_input(cli, sim):
    code = 'open_app("Bank")\ntype_secret("bank_pin", label="PIN")\n'
    assert "secret bank_pin" in save(cli, code, "inner").json["notes"][0]
    do(cli, "routine approve inner --yes")
    install(cli, 'key("home")\nrun_routine("inner")\n')
    for name in ("inner", "task"):
        assert "inner types the secret bank_pin" in cli("routine", "run", name).err
    assert sim.inputs() == []


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("def later():\n    import requests", 2),
        ('PARAMS = {"amount": "10"}\nkey("home")\nfee = PARAMS["amount"] * 0.01', 3),
        ('PARAMS = {"count": 3}\nprint(f"{PARAMS[\'count\']}")\ntap(PARAMS["count"])', 3),
        ('PARAMS = {"a": 1}\nvalues = PARAMS\nvalues["a"] = 2', 3),
        ("remember(1)", 1),
    ],
)
def test_a_module_or_a_type_that_would_fail_is_refused_at_saving(cli, code, line):
    assert save(cli, code).json["error"]["line"] == line


@pytest.mark.parametrize("failing", ['assert read_text(id="points") == "none"', "int(read_text(id='points'))"])
def test_code_that_failed_is_not_told_to_resume(cli, sim, failing):
    install(cli, f'open_app("Shop")\ntap("Rewards")\n{failing}\n')
    ran = cli("routine", "run", "task")
    assert (ran.code, "line 3" in ran.err, "resume" in ran.out + ran.err) == (1, True, False)
