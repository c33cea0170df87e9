"""Times, days, cron lines and zones, as people type them."""

import os
import subprocess
import sys

import pytest

from phonewright.errors import UsageError
from phonewright.routines.schedules.times import checked_cron, cron_at, zone_named

TIMES = {
    "0 8": [
        "08:00",
        "8:00",
        " 08:00 ",
        "8.00",
        "0800",
        "8h",
        "8h00",
        "8am",
        "8 AM",
        "8:00 a.m.",
        "０８：００",
        "08:00:00",
    ],
    "30 20": ["20:30", "8:30pm", "8:30\u202fPM", "8.30 p.m.", "20h30", "2030"],
    "0 20": ["20", "8pm"],
    "0 0": ["0:00", "12am", "midnight"],
    "0 12": ["12:00", "12pm", "Noon"],
}
DAYS = {
    "mon-fri": ["mon-fri", "Weekdays", "every weekday", "Monday to Friday", "Mon – Fri", "mo,tu,we,th,fr", "Mon.-Fri."],
    "sat,sun": ["weekends", "sun,sat", "Sat & Sun", "saturdays and sundays", "sat-sun", "Sat/Sun", "sat; sun,"],
    "tue,wed,thu": ["Tues, Weds, Thurs", "tue wed thu"],
    "mon,fri,sat,sun": ["fri-mon"],
    "mon-fri,sat": ["weekdays,sat"],
    "*": ["daily", "every day", "mon-sun", "*"],
}


def cases(table):
    return [(typed, meant) for meant, spellings in table.items() for typed in spellings]


@pytest.mark.parametrize(("typed", "meant"), cases(TIMES))
def test_a_time_is_read_in_its_usual_spellings(typed, meant):
    assert cron_at(typed) == f"{meant} * * *"


@pytest.mark.parametrize("typed", ["8", "08", "12"])
def test_a_bare_hour_is_not_guessed_at(typed):
    with pytest.raises(UsageError, match="morning or evening"):
        cron_at(typed)


@pytest.mark.parametrize(
    "typed", ["", "24:00", "8:60", "8:5", "8.5", "13pm", "0am", "08:00:30", "8:00,20:00", "08:00 CET", "-8:00", "soon"]
)
def test_what_is_not_one_time_of_day_is_refused(typed):
    with pytest.raises(UsageError, match="not a time of day"):
        cron_at(typed)


@pytest.mark.parametrize(("typed", "meant"), cases(DAYS))
def test_days_are_read_in_their_usual_spellings(typed, meant):
    assert cron_at("08:00", typed) == f"0 8 * * {meant}"


@pytest.mark.parametrize("typed", ["", "t", "s", "1-5", "mon-", "mon-wed-fri", "every other monday", "not sunday"])
def test_days_that_are_in_doubt_are_refused(typed):
    with pytest.raises(UsageError, match="not a day of the week"):
        cron_at("08:00", typed)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [(" 0\t8  * * MON-FRI\r\n", "0 8 * * mon-fri"), ("@Daily", "0 0 * * *"), ("0 8 29 2 *", "0 8 29 2 *")],
)
def test_a_cron_line_may_be_pasted(typed, meant):
    assert checked_cron(typed) == meant


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("0 0 8 * * *", "has 6"),
        ("0 8 * * * /usr/bin/task", "has 6"),
        ("@reboot", "has 1"),
        ("8 30 * * *", "bad hour"),
        ("0 8 ? * *", "bad day-of-month"),
        ("0 8 30 2 *", "bad day-of-month"),
        ("0 8 */20 2 1#5", "never due"),
    ],
)
def test_a_wrong_cron_line_is_refused_with_its_cause(typed, cause):
    with pytest.raises(UsageError, match=cause):
        checked_cron(typed)


@pytest.mark.parametrize(
    ("typed", "meant"), [("utc", "UTC"), (" europe/berlin ", "Europe/Berlin"), ("America/New York", "America/New_York")]
)
def test_a_zone_is_found_whatever_its_case(typed, meant):
    assert zone_named(typed) == meant


@pytest.mark.parametrize("typed", ["", "EST", "CST", "UTC+8", "+02:00", "Etc/GMT+8", "../etc/passwd", "Europe"])
def test_a_zone_that_could_mislead_is_refused(typed):
    with pytest.raises(UsageError, match="not the name of a time zone"):
        zone_named(typed)


def test_a_city_alone_gets_its_zone_suggested():
    with pytest.raises(UsageError, match="Did you mean America/New_York"):
        zone_named("new york")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not go by TZ")
def test_the_computers_own_zone_is_the_default():
    code = "from phonewright.routines.schedules.times import zone_named; print(zone_named(None))"
    said = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"TZ": "Asia/Tokyo"}, text=True)
    assert said.strip() == "Asia/Tokyo"
