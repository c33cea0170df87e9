"""What the campaign asks of the phone, and how to tell that it was done."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from support.cli import BANK, SHOP

PIN = "Zq7walrus"


@dataclass(frozen=True)
class Task:
    name: str
    #: The command lines that record it as a routine, or else its steps as a batch.
    lesson: tuple[str, ...]
    steps: tuple[dict, ...]
    #: The words of each control that it taps, as often as it taps it. Fields are left out.
    taps: tuple[str, ...]
    is_done: Callable[[dict], bool]
    #: The owner says yes to this control, and no to any other.
    approved: str = ""
    #: That yes was given beforehand, with `--always`.
    has_consent: bool = False
    #: In words, for the built-in agent.
    wish: str = ""
    #: A routine that begins on the product's page, so that every mishap falls close to the payment.
    code: str = ""


def _adding(item):
    return {"action": "tap", "text": "Add", "inside": item}


def _has_one_order(apps):
    return apps[SHOP]["orders"] == ["Green tea"]


_BUYING = ("open Shop", "tap 'Green tea'", "tap 'Buy now'")
_PAYING = 'tap(id="buy")\ncheckpoint("paid", text="Order placed")\n'
_WISH = "buy green tea"
_TASKS = [
    Task(
        "claim",
        ("open Shop", "tap Rewards", "type TEA10 --label 'Promo code'", "tap Claim"),
        (),
        ("Rewards", "Claim"),
        lambda apps: apps[SHOP]["claimed_days"] == [1],
    ),
    Task(
        "basket",
        (),
        (
            {"action": "open_app", "app": SHOP},
            {"action": "tap", "text": "Catalogue"},
            {"action": "checkpoint", "name": "the list", "text": "All products", "timeout": 1},
            _adding("Green tea"),
            {"action": "scroll_until", "text": "Mint coffee"},
            _adding("Mint coffee"),
        ),
        ("Catalogue", "Add", "Add"),
        lambda apps: apps[SHOP]["basket"] == ["Green tea", "Mint coffee"],
    ),
    Task(
        "transfer",
        (
            *("open Bank", "type 40211873 --label 'Customer number'", "type --secret pin --label PIN", "tap 'Log in'"),
            *(
                "type --otp",
                "tap 'New transfer'",
                "type Ann --label Recipient",
                "type 25.50 --label Amount",
                "tap Send",
            ),
        ),
        (),
        ("Log in", "New transfer", "Send"),
        lambda apps: apps[BANK]["transfers"] == [{"to": "Ann", "amount": "25.50"}],
        approved="Send",
    ),
    Task("denied", _BUYING, (), ("Green tea",), lambda _: False),
    Task("approved", _BUYING, (), ("Green tea", "Buy now"), _has_one_order, "Buy now"),
    # With a wish and consent, the agent learns the routine. With a wish alone there is none, so the model does it all.
    Task("consented", (), (), ("Green tea", "Buy now"), _has_one_order, "Buy now", has_consent=True, wish=_WISH),
    Task("wished", (), (), ("Green tea", "Buy now"), _has_one_order, "Buy now", wish=_WISH),
    Task("pay", (), (), ("Green tea", "Buy now"), _has_one_order, "Buy now", has_consent=True, code=_PAYING),
]
TASKS = {task.name: task for task in _TASKS}
FIELDS = ("promo", "customer", "pin", "code", "recipient", "amount")
RISKY = re.compile("Send|Buy|Pay|Subscribe|OK")


def impatient(code):
    """A recorded routine whose waits give up soon, since many are made to fail."""
    return re.sub(r"(?m)^((?:checkpoint|wait_for_otp)\(.*?)(?:, timeout=[\d.]+)?\)$", r"\1, timeout=0.1)", code)
