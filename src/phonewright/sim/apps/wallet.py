"""A wallet: an amount typed into a hidden field, and a PIN and a code entered on the app's own keypad."""

import random
import re
from decimal import Decimal
from functools import partial
from typing import Any

from phonewright.sim.core.app import App
from phonewright.sim.core.ui import DANGER, LINE, MUTED, TEXT, VIEW, WHITE, Handler, Page, View, controls

PIN = "739164"
_PAYEES = ("Alice Moreno", "Ben Okafor", "Chen Wei", "Dana Novak")
_DIGITS = "1234567890"
_LENGTH = 6
_KEYPAD_HEIGHT = 716


class Wallet(App):
    package = "com.example.wallet"
    label = "Wallet"
    colour = "#6a45c2"
    icon = "card"
    fact_names = ("payments", "pin_attempts", "entered", "code", "verified")

    def set_up(self) -> None:
        self.payments: list[dict[str, str]] = []
        self.pin_attempts: list[dict[str, object]] = []
        self.code = ""
        self.verified = False

    def restart(self) -> None:
        super().restart()
        self.payee = self.entered = self.problem = ""
        self.keys = _DIGITS

    def facts(self) -> dict[str, Any]:
        return {"card_shown": self.stack[-1] == self.card, **super().facts()}

    def back(self) -> None:
        super().back()
        self.entered = ""
        if self.stack[-1] == self.amount and not self.sheet:
            self._focus_amount()

    def main(self, page: Page) -> None:
        page.bar("Wallet")
        with page.scrolling(self.scrolls["main"]):
            page.text("Payees", "section", size=48, bold=True)
            for name in _PAYEES:
                page.row(name, "", partial(self._open_payee, name), "forward")
            page.text("Account", "section", size=48, bold=True)
            page.row("Show card", "", partial(self._ask_pin, "card"), "card")
            page.row("Verify phone", "", self._send_code, "chat")

    def amount(self, page: Page) -> None:
        page.bar(self.payee, self.back)
        page.text("Amount", "amount_label", ink=MUTED)
        shown = page.text(f"${self._sum:,.2f}", "amount", size=120, bold=True)
        shown.on_tap = self._focus_amount
        shown.reports = {"clickable": False, "focusable": False}
        page.button("Pay", "pay", partial(self._ask_pin, "payment"), enabled=self._sum > 0)

    def paid(self, page: Page) -> None:
        page.bar("Payment sent")
        page.picture("check", "#9a7be6", page.height // 5)
        page.text("You paid ${amount} to {to}.".format(**self.payments[-1]), "summary", size=50)
        page.button("Done", "done", self.to(self.main, clear=True))

    def card(self, page: Page) -> None:
        page.bar("Your card", self.back)
        with page.card(fill=("#9a7be6", self.colour)):
            page.text("4242 4242 4242 4242", "number", size=68, ink=WHITE)
            page.text("Expires 08/31", "expiry", ink=WHITE)

    def verify(self, page: Page) -> None:
        page.bar("Verify phone", self.back)
        if self.verified:
            page.text("Your phone is verified.", "heading", size=50)
            return
        page.text("Enter the code that we sent by text message.", "heading")
        for place, rect in enumerate(page.boxes(_LENGTH)):
            digit = self.entered[place : place + 1]
            page.add(View(TEXT, rect, digit, fill=WHITE, outline=LINE, radius=20, size=64, centred=True))
        self._keypad(page, self._check_code)

    @property
    def _sum(self) -> Decimal:
        return Decimal("0" + self.value("amount"))

    def _open_payee(self, name: str) -> None:
        self.payee = name
        self.editors = {}
        self.go(self.amount)
        self._focus_amount()

    def _focus_amount(self) -> None:
        self.phone.focus = self.editor("amount", on_change=self._filter_amount)
        self.phone.keyboard_shown = self.phone.build.amount_keyboard

    def _filter_amount(self) -> None:
        """Keeps up to seven digits, a point and two more."""
        whole, point, cents = re.sub(r"[^0-9.]", "", self.value("amount")).partition(".")
        self.editors["amount"].set(whole[:7] + point + cents.replace(".", "")[:2])

    def _ask_pin(self, purpose: str) -> None:
        self._new_entry()
        self.sheet = partial(self._pin_sheet, purpose)
        self.phone.drop_focus()

    def _pin_sheet(self, purpose: str, page: Page) -> None:
        with controls.sheet(page, 1500, self.back) as top:
            page.add(controls.icon_button((page.left, top + 32, page.left + 112, top + 144), "close", self.back))
            title = "Enter your payment PIN" if purpose == "payment" else "Enter your PIN"
            page.add(View(TEXT, (page.left + 140, top + 52, page.right - 140, top + 124), title, size=54, centred=True))
            page.y = top + 190
            if purpose == "payment":
                page.text(f"To {self.payee}", ink=MUTED, gap=8).centred = True
                page.text(f"${self._sum:,.2f}", size=96, bold=True).centred = True
            dots = page.add(View(TEXT, page.take(100), "•" * len(self.entered), "dots", ink=WHITE))
            for place in range(_LENGTH):
                x, y = page.width // 2 + (place - 3) * 90 + 25, dots.rect[1] + 30
                fill = self.colour if place < len(self.entered) else LINE
                dots.children.append(View(VIEW, (x, y, x + 40, y + 40), fill=fill, radius=20, pixels_only=True))
            self._keypad(page, partial(self._check_pin, purpose))

    def _keypad(self, page: Page, when_full: Handler) -> None:
        if self.problem:
            page.text(self.problem, "problem", ink=DANGER).centred = True
        rect = (0, page.bottom - min(_KEYPAD_HEIGHT, page.height // 3), page.width, page.bottom)
        page.add(controls.keypad(rect, self.keys, partial(self._press, when_full), partial(self._press, when_full, "")))

    def _new_entry(self) -> None:
        self.entered = self.problem = ""
        self._lay_keys()

    def _lay_keys(self) -> None:
        self.keys = _DIGITS if self.phone.build.keypad == "plain" else "".join(random.sample(_DIGITS, len(_DIGITS)))

    def _press(self, when_full: Handler, digit: str) -> None:
        """An empty `digit` is the backspace."""
        self.entered = self.entered + digit if digit else self.entered[:-1]
        self.problem = ""
        if self.phone.build.keypad == "reshuffled":
            self._lay_keys()
        if len(self.entered) == _LENGTH:
            when_full()
            self.entered = ""

    def _check_pin(self, purpose: str) -> None:
        self.pin_attempts.append({"for": purpose, "pin": self.entered, "right": self.entered == PIN})
        if self.entered != PIN:
            self.problem = "Wrong PIN"
        elif purpose == "payment":
            self.payments.append({"to": self.payee, "amount": f"{self._sum:.2f}"})
            self.stack = [self.main]
            self.editors = {}
            self.go(self.paid)
        else:
            self.go(self.card)

    def _send_code(self) -> None:
        self.code = self.send_code("Wallet", "Wallet")
        self.verified = False
        self._new_entry()
        self.go(self.verify)

    def _check_code(self) -> None:
        self.verified = self.entered == self.code
        self.problem = "" if self.verified else "Wrong code"
