"""Routines to schedule, and ways to say a time."""

from datetime import UTC, datetime

from support.cli import shop

OPEN = 'open_app("com.example.shop")\n'
ADD = 'open_url("https://shop.example.com/")\ntap("Add", inside="Green tea")\n'
BUY = f'{ADD}tap("Green tea")\ntap("Buy now")\n'
#: One key that the phone logs, and nothing to wait for.
QUICK = 'key("volume_up")\n'


def moment(when):
    """In UTC unless it says otherwise. A time alone is on Monday 2030-01-07, and "+1 08:00" is a day later."""
    if isinstance(when, float):
        return when
    days, _, time = when.rpartition(" ") if when[0] == "+" else ("0", "", when)
    parsed = datetime.fromisoformat(time if "-" in time else f"2030-01-07 {time}")
    return parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp() + int(days) * 86400


def statuses(outcomes):
    return [each.status for each in outcomes]


def quick_runs(sim):
    return sum(each.get("key") == "VOLUME_UP" for each in sim.inputs())


def basket(sim):
    return shop(sim)["basket"]
