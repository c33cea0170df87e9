"""The pytest plugin, in a project of its own."""

import os
import subprocess
import sys

import pytest
from lxml import etree
from PIL import Image
from support.cli import SHOP, do, install, shop
from support.first_uses import allow_secret
from support.several_phones import CLAIM

TESTS = """
import pytest

def test_heals(phone):
    phone.run_routine("task")

def test_asserts(phone):
    phone.open_app("Shop", fresh=True)
    phone.type_secret("pin", id="search")
    assert phone.exists("Nothing")

def test_buys(phone):
    phone.open_app("Shop", fresh=True)
    phone.tap("Green tea")
    phone.tap("Buy now")

@pytest.fixture
def broken(phone):
    phone.tap("Nothing")

def test_sets_up(broken):
    pass

def test_closes(phone):
    phone.close()
    assert False
"""
UNRELATED = """
import sys, pytest

@pytest.fixture
def phone():
    return "555-0100"

def test_fails(phone):
    assert phone == ""

def test_little_is_loaded():
    loaded = {name for name in sys.modules if name.startswith(("phonewright.", "pydantic"))}
    assert loaded == {"phonewright.errors", "phonewright.testing", "phonewright.testing.plugin"}
"""


@pytest.fixture
def run_pytest(tmp_path):
    def run(code):
        (tmp_path / "test_app.py").write_text(code)
        command = [sys.executable, "-m", "pytest", "-p", "phonewright.testing.plugin", "--junitxml=r.xml"]
        alone = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        ran = subprocess.run([*command, "--basetemp=kept"], cwd=tmp_path, env=alone, capture_output=True, text=True)
        cases = etree.parse(tmp_path / "r.xml").iter("testcase")
        return ran.stdout, {case.get("name"): "".join(case.itertext()) for case in cases}

    return run


def test_a_failure_has_the_masked_screen_and_a_heal_is_a_warning(run_pytest, cli, sim, tmp_path):
    cli("secret", "set", "pin", stdin="739146")
    allow_secret("pin", SHOP)
    install(cli, CLAIM)
    do(cli, "routine run task")
    sim.reset(shop_version=2)
    out, said = run_pytest(TESTS)
    assert (said["test_heals"], "test_app.py:5: Healed: Healed line 3" in out) == ("", True)
    assert ("[secret pin]" in said["test_asserts"], "739146" in out) == (True, False)
    assert ("Pending" in said["test_buys"], shop(sim)["orders"]) == (True, [])
    assert "Product details" in said["test_sets_up"] and "has been closed" in said["test_closes"]
    kept = {path.resolve() for path in (tmp_path / "kept").glob("*/phone-screen.png")}
    assert [Image.open(each).size for each in kept] == [(1080, 2400)] * 3


def test_with_no_phone_a_test_is_an_error_and_not_a_skip(run_pytest):
    out, said = run_pytest("def test_it(phone): pass")
    assert "1 error" in out and "ANDROID_SERIAL" in said["test_it"]


def test_a_project_that_does_not_use_it_loads_next_to_nothing_and_keeps_its_own_fixture(run_pytest):
    out, said = run_pytest(UNRELATED)
    assert (said["test_little_is_loaded"], "555-0100" in said["test_fails"], "screen" in out) == ("", True, False)
