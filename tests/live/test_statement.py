"""The statement example on Actual Budget, judged by the app's own transactions."""

import csv
import io
from collections import Counter
from datetime import date
from types import SimpleNamespace

import pytest
from live_apps.actual.app import ACTUAL
from live_apps.actual.budgets import LONG
from support import need
from support.cli import do, save
from support.examples import EXAMPLES

pytestmark = pytest.mark.live

SIGN_IN = f"""
open_app("{ACTUAL.package}", fresh=True)
wait_for("Usual Expenses", timeout=60)
tap("Accounts")
checkpoint("accounts", text="Wallet")
"""


def test_the_example_exports_each_transaction_once(web, cli, in_person, policy, monkeypatch):
    release = ACTUAL.release
    need(release.is_installed, "its app is not installed; run `python benchmarks/live.py --install actual-set-budget`")
    state = ACTUAL.prepare(web, release, SimpleNamespace(values_for=dict.fromkeys), LONG).state
    monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(web.port))
    for name in ("SETTLE", "FIND"):
        monkeypatch.delenv(f"PHONEWRIGHT_{name}_TIMEOUT")
    policy(f'allowed_apps = ["{ACTUAL.package}"]')
    for name, code in {"sign-in": SIGN_IN, "export": (EXAMPLES / "export_statement.py").read_text("utf-8")}.items():
        save(cli, code, name)
        do(cli, f"routine approve {name} --yes")
    rows = list(csv.DictReader(io.StringIO(do(cli, "routine run export --param page=Checking --csv").out)))

    def as_shown(key, fact):
        payee, cents = key.partition(" again")[0].split("/")[2:]
        return f"{date.fromisoformat(fact['date']):%B %d, %Y}", payee, fact["category"], f"{int(cents) / 100:,.2f}"

    held = [as_shown(key, fact) for key, fact in state.items() if key.startswith("transaction/Checking/")]
    assert Counter(tuple(row.values()) for row in rows) == Counter(held) and len(held) > 160
    assert "selected" not in do(cli, "observe").out, "a stroke was taken for a long press"
    assert ACTUAL.state(web) == state
