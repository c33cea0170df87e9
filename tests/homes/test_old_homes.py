"""Home folders that released versions wrote. Each must open, whole, for good, so none is ever edited or replaced.

To add this version's: `KEEP_HOME=1 scripts/test tests/homes -k is_written`.
"""

import os
import shutil
import sqlite3
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import pytest
from support.cli import BANK, do, install, shop
from support.phone_state import by_hand

from phonewright.devices.inputs import Text

FOLDER = Path(__file__).parent
PIN, PHRASE = "Zq7walrus", "an old passphrase"
BUYING = 'open_app("Shop", fresh=True)\ntap("Green tea")\ntap("Buy now")\ncheckpoint("bought", text="Order placed")\n'


def live_in_it(cli, sim, policy):
    policy("max_actions = 500\n")
    assert cli("secret", "set", "bank_pin", "--app", BANK, stdin=PIN).code == 0
    do(cli, "identity set --email owner@example.com", "apps allow com.example.arcade --blind-taps")
    do(cli, "routine record claim", "open Shop", "tap Rewards", "type TEA10 --label Promo", "tap Claim", "routine stop")
    do(cli, "routine approve claim --yes", "schedule add claim --at 08:00 --tz Europe/Paris", "schedule pause 1")
    do(
        cli,
        "routine record play",
        "open 'Star Catcher'",
        "tap --at 540,1416",
        "routine stop",
        "routine approve play --yes",
    )
    install(cli, BUYING, "buy")
    do(cli, f"approve {cli('routine', 'run', 'buy', '--json').json['approval_id']} --always", "routine run buy")
    sim.configure(shop_version=2)
    sim.next_day()
    do(cli, "routine run claim", "token agent")
    assert cli("request-human", "Solve the puzzle").code == 3
    assert cli("passphrase", "set", stdin=PHRASE).code == 0


def check(cli, sim):
    """What ages out comes first, since the first action would prune it."""
    assert [each["status"] for each in do(cli, "routine runs buy --json").json] == ["done", "pending"]
    assert "Healed line" in do(cli, "routine report claim").out
    assert 'Tapped Button "Claim reward"' in do(cli, "trace").out
    assert [each["kind"] for each in do(cli, "approvals --json").json] == ["routine", "handoff"]
    assert '+tap("Claim reward")' in do(cli, "routine diff claim").out
    assert "Europe/Paris" in do(cli, "schedule list --json").out
    assert "500" in do(cli, "policy").out and "owner@example.com" in do(cli, "identity").out
    assert len(do(cli, "token agent").out) > 32
    assert [cli("token", "operator", stdin=phrase).code for phrase in ("another", PHRASE)] == [4, 0]
    do(cli, "routine run claim", "routine run buy", "routine run play")
    assert (shop(sim)["claimed_days"], shop(sim)["orders"]) == ([1], ["Green tea"])
    do(cli, "open Bank", "type 40211873 --label Customer", "type --secret bank_pin --label PIN", "tap 'Log in'")
    assert sim.state()["apps"][BANK]["pin"] == PIN


@pytest.mark.parametrize("archive", sorted(FOLDER.glob("*.zip")), ids=lambda each: each.stem)
def test_it_opens_whole(cli, sim, home, archive):
    shutil.unpack_archive(archive, home)
    check(cli, sim)


def test_a_pin_that_an_earlier_release_may_have_left_on_the_screen_stays_masked(cli, sim, home, device):
    shutil.unpack_archive(FOLDER / "0.1.0.zip", home)
    by_hand(device, BANK, "Customer number")
    with device.prepare(Text(PIN)) as send:
        send()
    assert 'value="[secret bank_pin]"' in do(cli, "observe").out


def test_this_versions_home_is_written(cli, sim, home, policy):
    archive = FOLDER / f"{version('phonewright')}.zip"
    if os.environ.get("KEEP_HOME") and not archive.exists():
        live_in_it(cli, sim, policy)
        for name in ("screenshots", "cache", "locks"):
            shutil.rmtree(home / name, ignore_errors=True)
        (home / "sim.json").unlink()
        with closing(sqlite3.connect(home / "phonewright.db", isolation_level=None)) as database:
            # The paths of its screenshots would tell where it was written.
            for table, column in (("requests", "details"), ("runs", "result")):
                database.execute(f"UPDATE {table} SET {column} = replace({column}, ?, 'home')", [str(home)])
            database.execute("VACUUM")
        shutil.make_archive(str(archive.with_suffix("")), "zip", home)
    assert archive.exists()
