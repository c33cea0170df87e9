import pytest
from support.cli import do


@pytest.fixture
def teach(cli, sim):
    """Records command lines as the approved routine "task"."""

    def record(*lines):
        code = do(cli, "routine record task", *lines, "routine stop --json").json["code"]
        do(cli, "routine approve task --yes")
        return code

    return record


@pytest.fixture
def claim(teach, sim):
    """The shop's daily claim, recorded on version 1, on the morning after."""
    teach("open Shop", "tap Rewards", "type TEA10 --label 'Promo code'", "tap Claim")
    sim.next_day()
    sim.clear_log()


@pytest.fixture
def run(cli):
    return lambda *options, verb="run": cli("routine", verb, "task", *options, "--json").json
