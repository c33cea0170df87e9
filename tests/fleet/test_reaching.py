"""The settings that reach a cluster, and all else that needs no server."""

import asyncio
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from phonewright.config import load_settings
from phonewright.errors import SettingsError, UsageError
from phonewright.fleet import cluster
from phonewright.fleet.choosing import is_repeated_time
from phonewright.fleet.messages import Job, Order, Outcome
from phonewright.fleet.report import Report
from phonewright.fleet.schedules import calendars


@pytest.fixture
def connecting(monkeypatch):
    """What the library would be told, with no connection made."""

    async def told(address, **options):
        return options

    monkeypatch.setattr(cluster.Client, "connect", told)
    return lambda **given: asyncio.run(cluster.connect(load_settings(**{f"fleet_{k}": v for k, v in given.items()})))


def test_tls_is_on_unless_the_cluster_is_on_this_computer(connecting):
    assert [bool(connecting(address=f"{host}:1")["tls"]) for host in ("far.invalid", "LocalHost", "[::1]")] == [1, 0, 0]
    assert connecting(address=" far.invalid:1 ", api_key="key\n")["api_key"] == "key"


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"address": None}, "No Temporal cluster"),
        ({"address": "https://far.invalid"}, "HOST:PORT"),
        ({"api_key": "key", "tls": False}, "TLS is off"),
        ({"cert": "cert.pem"}, "go together"),
        ({"ca": "no-such.pem"}, "cannot be read"),
        ({"ca": __file__.replace("test_reaching", "conftest")}, "not a PEM"),
    ],
)
def test_settings_that_cannot_be_right_contact_nothing(connecting, given, said):
    with pytest.raises(SettingsError, match=said):
        connecting(**{"address": "far.invalid:1"} | given)


def test_a_cluster_that_is_down_is_named(cli, closed_port, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_FLEET_ADDRESS", f"127.0.0.1:{closed_port}")
    ran = cli("fleet", "run", "task", "--all", "--json")
    assert (ran.code, ran.json["error"]["code"], "refused" in ran.json["message"]) == (1, "fleet", True)


@pytest.mark.parametrize("line", ["worker", "run task --all", "status", "cancel x", "schedule add task --all --at 8am"])
def test_without_the_extra_each_command_says_how_to_get_it(cli, monkeypatch, line):
    monkeypatch.setitem(sys.modules, "temporalio", None)
    ran = cli("fleet", *line.split())
    assert (ran.code, 'pip install ".[fleet]"' in ran.err) == (1, True)


def test_what_the_commands_need_before_saying_so_does_not_import_it():
    probe = "import sys, phonewright.cli.commands.fleet; sys.exit('temporalio' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", probe]).returncode == 0


def test_a_cron_line_means_there_what_it_means_on_one_host():
    def days(cron):
        def named(ranges):
            return [day for each in ranges for day in range(each.start, max(each.start, each.end) + 1)]

        return [(len(named(each.day_of_month)), named(each.day_of_week)) for each in calendars(cron)]

    assert days("0 8 * * 7") == [(31, [0])]
    assert days("0 8 1 * mon") == [(1, [0, 1, 2, 3, 4, 5, 6]), (31, [1])]
    with pytest.raises(UsageError):
        calendars("0 8 L * *")


def test_a_time_of_day_that_comes_twice_runs_once():
    def repeated(cron):
        order = Order(Job("task"), cron=cron, zone="Europe/Berlin")
        return [is_repeated_time(order, datetime(2026, 10, 25, hour, 30, tzinfo=UTC)) for hour in (0, 1)]

    assert (repeated("30 2 * * *"), repeated("30 * * * *")) == ([False, True], [False, False])


def test_the_advice_does_not_lead_to_input_being_sent_twice():
    report = Report("run", Order(Job("buy"), tags=["shop"], on_any=True), 0, True, [], [])
    assert "--device sim@a" in report.words(Outcome("sim@a", "pending", request="r1"))[1]
    assert "look at the phone" in report.words(Outcome("sim@a", "unknown", code="link_lost", run="r2"))[1]
