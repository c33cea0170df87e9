"""Which phones an order means, and when an attempt may be made again. Workflows call this, so it is pure."""

from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from phonewright.fleet.messages import Order, Outcome, Phone

#: A refusal is not among these: a run does not look for a host with a laxer policy.
_NOT_AVAILABLE = ("device_busy", "device_unavailable", "locked", "not_taken")


def places(order: Order, offered: Sequence[Phone]) -> list[list[Phone] | Outcome]:
    """For each run to be made, the phones that it may be made on; or why a name gives none."""
    chosen: list[Phone] = []
    problems: list[Outcome] = []
    for name in order.phones:
        found = [phone for phone in offered if _is_called(phone, name)]
        if len(found) == 1:
            chosen += found
        else:
            code = "several_offer" if found else "not_offered"
            problems.append(Outcome(name, "failed", code=code, others=[phone.name for phone in found]))
    if order.tags or order.on_all:
        found = [phone for phone in offered if set(order.tags) <= set(phone.tags)]
        chosen += found
        problems += [] if found else [Outcome(_group(order), "failed", code="none_offered")]
    chosen = [phone for at, phone in enumerate(chosen) if phone not in chosen[:at]]
    if order.on_any and chosen and all(each.code != "several_offer" for each in problems):
        return [chosen]
    return [*([] if order.on_any else [[phone] for phone in chosen]), *problems]


def wanted(order: Order) -> str:
    return ("any of " if order.on_any else "") + ", ".join(filter(None, [*order.phones, _group(order)]))


def may_try_again(outcome: Outcome) -> bool:
    """Only where it is certain that nothing was sent, and the routine itself was not at fault."""
    return outcome.status == "failed" and not outcome.touched and outcome.code in _NOT_AVAILABLE


def is_repeated_time(order: Order, due: datetime) -> bool:
    """On the night that clocks go back, Temporal fires a time of day twice."""
    is_time_of_day = bool(order.cron) and not any(part.startswith("*") for part in order.cron.split()[:2])
    return is_time_of_day and due.astimezone(ZoneInfo(order.zone)).fold == 1


def _group(order: Order) -> str:
    return f"tag {'+'.join(order.tags)}" if order.tags else "all" if order.on_all else ""


def _is_called(phone: Phone, name: str) -> bool:
    serial, _, host = name.rpartition("@")
    return phone.serial == name or phone.name == f"{serial}@{host.lower()}"
