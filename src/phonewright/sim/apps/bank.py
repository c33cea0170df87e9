"""A bank: sign in, a code by SMS, then several ways to move money."""

import re
import time
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any

from phonewright.sim.core.app import App
from phonewright.sim.core.ui import DANGER, IMAGE, MUTED, WHITE, Page, View

CUSTOMER = "40211873"
_CODE_LENGTH = 6
_BILL = ("City Power", Decimal("42.10"))
_PAYEES = (
    "Corner Shop",
    "Metro Transit",
    "Metro Transit",
    "Green Grocer",
    "Smith, Jones & Co",
    "Café Lune",
    "Book Nook",
)
_LAST_STATEMENT_DAY = date(2026, 9, 30)


class Bank(App):
    package = "com.example.bank"
    label = "Bank"
    colour = "#24408e"
    icon = "bank"
    fact_names = ("signed_in", "transfers", "cards", "pin", "code", "closed")

    def set_up(self) -> None:
        self.balance = Decimal("2480.50")
        self.transfers: list[dict[str, str]] = []
        self.cards: list[str] = []
        self.pin = self.code = ""
        self.closed = False

    def restart(self) -> None:
        super().restart()
        self.signed_in = False
        self.problem = ""

    def facts(self) -> dict[str, Any]:
        statement = {"statement": self._payments()} if self.phone.build.statement_rows else {}
        return {"balance": str(self.balance), **statement, **super().facts()}

    @property
    def never_idle(self) -> bool:
        return self.stack[-1] == self.quick_pay

    def main(self, page: Page) -> None:
        page.bar("Harbour Bank")
        page.text("Sign in to your account", "heading", size=60, bold=True)
        page.field(self.editor("customer", "Customer number"), "customer")
        page.field(self.editor("pin", "PIN", password=True, on_enter=self._log_in), "pin")
        page.button("Log in", "log_in", self._log_in)
        self._problem(page)

    def verify(self, page: Page) -> None:
        page.bar("Security check", self.back)
        page.text("Enter the code that we sent by text message.", "heading", size=50)
        if self.phone.build.split_code:
            for place, box in enumerate(page.boxes(_CODE_LENGTH)):
                page.field(self.editor(f"digit{place}", on_change=partial(self._next_box, place)), f"digit{place}", box)
        else:
            page.field(self.editor("code", "Code", on_change=lambda: self._check_code(self.value("code"))), "code")
        self._problem(page)

    def accounts(self, page: Page) -> None:
        page.bar("Your accounts")
        with page.scrolling(self.scrolls["accounts"]):
            with page.card("account", fill=("#3d63d2", "#1b2f6b")):
                page.text("Balance", "balance_label", ink="#cdd8fb", gap=4)
                page.text(f"${self.balance:,}", "balance", size=104, ink=WHITE, bold=True)
            page.row("New transfer", "To a person or a company", self.to(self.transfer), "forward")
            page.row("Bills", "One is due", self.to(self.bill), "list", "#e8890c")
            page.row("Quick checkout", "A request is waiting", self.to(self.quick_pay), "bag", "#1f8a5b")
            page.row("Cards", "Link a card from another bank", self.to(self.card), "card", "#9c4f9e")
            if self.phone.build.statement_rows:
                page.row("Statement", "Every payment, by day", self.to(self.statement), "list", "#3d63d2")
            page.row("Account options", "", self._offer_to_close, "sliders", "#526079")
            page.text("Recent activity", "section", size=48, bold=True)
            for sent in [*self.transfers[::-1], {"to": "Corner Shop", "amount": "12.50"}]:
                page.row(sent["to"], f"-${sent['amount']}")

    def statement(self, page: Page) -> None:
        page.bar("Statement", self.back)
        with page.scrolling(self.scrolls["statement"]):
            for day, payments in groupby(self._payments(), itemgetter("day")):
                page.text(day, "day", ink=MUTED, bold=True)
                for payment in payments:
                    page.row(payment["to"], f"-${payment['amount']}")

    def transfer(self, page: Page) -> None:
        page.bar("New transfer", self.back)
        for id, hint in (("recipient", "Recipient"), ("amount", "Amount"), ("note", "Note")):
            page.field(self.editor(id, hint, on_enter=self._send), id)
        self._problem(page)
        # At the foot of the screen, where the keyboard covers it.
        page.y = page.bottom - 180
        page.button("Send", "send", self._send)

    def bill(self, page: Page) -> None:
        page.bar("Bills", self.back)
        self._amount_due(page)
        slider = View("android.view.View", page.take(170), "Slide to pay", "slider", fill="#dbe3fb", radius=85)
        slider.centred = True
        slider.on_slide = partial(self._pay, *_BILL)
        left, top, _, bottom = slider.rect
        knob = View(IMAGE, (left + 12, top + 12, left + 158, bottom - 12), icon="forward", fill=self.colour, ink=WHITE)
        knob.radius = 73
        page.add(slider).children.append(knob)

    def quick_pay(self, page: Page) -> None:
        page.bar("Quick checkout", self.back)
        self._amount_due(page)
        page.button("Pay now", "pay", partial(self._pay, *_BILL))
        page.text(f"Expires in 4:{59 - int(time.time()) % 60:02}", "countdown", ink=DANGER).centred = True

    def card(self, page: Page) -> None:
        page.bar("Cards", self.back)
        page.field(self.editor("number", "Card number"), "number")
        page.button("Link card", "link", lambda: self.cards.append(self.value("number")))

    def sent(self, page: Page) -> None:
        page.bar("Transfer sent")
        page.picture("check", "#4f79e8", page.height // 5)
        page.text("${amount} is on its way to {to}.".format(**self.transfers[-1]), "summary", size=50)
        page.button("Done", "done", self.to(self.accounts, clear=True))

    def _payments(self) -> list[dict[str, str]]:
        """The latest first. Each day has four, and now and then two fares in a row are the same."""
        payments = [sent | {"day": "Today"} for sent in self.transfers[::-1]]
        for number in range(self.phone.build.statement_rows):
            day = _LAST_STATEMENT_DAY - timedelta(days=number // 4)
            payee = _PAYEES[number % len(_PAYEES)]
            cents = 275 if payee == "Metro Transit" else 300 + number * 731 % 9000
            payments.append({"to": payee, "amount": f"{cents / 100:.2f}", "day": f"{day.day} {day:%B %Y}"})
        return payments

    def _amount_due(self, page: Page) -> None:
        with page.card():
            page.text(f"To: {_BILL[0]}", "payee", ink=MUTED, gap=4)
            page.text(f"${_BILL[1]}", "due", size=96, bold=True)

    def _problem(self, page: Page) -> None:
        if self.problem:
            page.text(self.problem, "problem", ink=DANGER)

    def _log_in(self) -> None:
        """Any PIN of four characters or more will do, except 0000."""
        self.pin = self.value("pin")
        if self.value("customer") != CUSTOMER or len(self.pin) < 4 or self.pin == "0000":
            self.problem = "That customer number or PIN is not right."
            return
        self.problem = ""
        self.editors = {}
        self.code = self.send_code("HarbourBank", "Harbour Bank")
        self.go(self.verify)

    def _next_box(self, place: int) -> None:
        box = self.editors[f"digit{place}"]
        box.value = box.value[:1]
        box.cursor = 1
        if place + 1 < _CODE_LENGTH and self.phone.build.split_code == "advancing":
            self.phone.focus = self.editors[f"digit{place + 1}"]
        self._check_code("".join(self.value(f"digit{each}") for each in range(_CODE_LENGTH)))

    def _check_code(self, entered: str) -> None:
        if entered == self.code:
            self.signed_in = True
            self.problem = ""
            self.editors = {}
            self.go(self.accounts, clear=True)
        elif len(entered) >= _CODE_LENGTH:
            self.problem = "That code is not right."

    def _send(self) -> None:
        amount = self.value("amount").lstrip("$").replace(",", "")
        if not self.value("recipient") or not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,2})?", amount):
            self.problem = "Enter a recipient and an amount."
        elif Decimal(amount) > self.balance:
            self.problem = "That is more than your balance."
        else:
            self._pay(self.value("recipient"), Decimal(amount))

    def _pay(self, recipient: str, amount: Decimal) -> None:
        self.balance -= amount
        self.transfers.append({"to": recipient, "amount": f"{amount:.2f}"})
        self.problem = ""
        self.editors = {}
        self.go(self.sent)

    def _offer_to_close(self) -> None:
        ok = ("OK", "android:id/button1", partial(setattr, self, "closed", True))
        self.ask("Close this account?", "This cannot be undone.", ok, ("Cancel", "android:id/button2", None))
