"""The demo: the real gate and the real Android driver, on the simulated phone, in a home folder of its own."""

import secrets
import tempfile
import textwrap
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.syntax import Syntax
from rich.text import Text

from phonewright.cli import prompts
from phonewright.cli.call import Call, command
from phonewright.config import Settings
from phonewright.devices import simulated
from phonewright.devices.discovery import open_device
from phonewright.errors import InternalError, Status
from phonewright.gate import Gate, Home, Owner, Result
from phonewright.phone import Phone
from phonewright.routines.library import Library
from phonewright.sim.remote import Remote

SHOP = "com.example.shop"
GAME = "com.example.arcade"
BANK = "com.example.bank"
#: Where a model that looked at the screenshots would tap: PLAY, and then the star.
_GAME_TAPS = ((540, 1400), (324, 1008))
_ENDING = """
All of that ran on a simulated phone. Next:
  phonewright --device sim observe         drive it yourself
  phonewright --device sim connect-info    hand it to Claude Code, Cursor or another agent
  phonewright --device sim serve           watch it, and answer requests, in the panel
  phonewright doctor                       check your own phone, once it is plugged in"""
_COLOURS: dict[Status, str] = {
    "done": "green",
    "pending": "yellow",
    "refused": "red",
    "failed": "red",
    "unknown": "red",
}


@command()
def demo(call: Call) -> None:
    """Teach a task, replay it with no model, and watch the gate guard a bank app. Needs no phone."""
    with tempfile.TemporaryDirectory(prefix="phonewright-demo-", ignore_cleanup_errors=True) as folder:
        # Not read from the environment: the owner's own settings have no bearing on the demo.
        settings = Settings.model_construct(home=Path(folder), ocr=False, settle_timeout=0.6)
        device = open_device(settings, simulated.SERIAL)
        try:
            with Home(settings) as home, Phone(Gate(home, device), check=False) as phone:
                scenes = _Demo(
                    Console(stderr=call.output.as_json, highlight=False),
                    phone,
                    home,
                    Remote(simulated.ensure_server(settings).port),
                )
                facts = scenes.shop() | scenes.update() | scenes.game() | scenes.bank()
        finally:
            simulated.stop_server(settings)
    call.output.show({"status": "done", **facts}, _ENDING)


class _Demo:
    """Plays and prints each scene, and returns the facts that --json shows."""

    def __init__(self, console: Console, phone: Phone, home: Home, sim: Remote) -> None:
        self._console = console
        self._phone = phone
        self._home = home
        self._sim = sim
        self._owner = Owner(home, prompts.passphrase)

    def shop(self) -> dict[str, Any]:
        phone = self._phone
        self._heading("1. Teach: claim the shop's daily reward once, while recording")
        phone.start_recording("daily-claim")
        self._step(phone.open_app("Shop"))
        self._aside(self._step(phone.tap("Rewards")).screen or "", "The agent reads each screen as text:")
        self._step(phone.type_text("TEA10", label="Promo code"))
        self._step(phone.tap("Claim"))
        self._heading("2. The recording is a routine, which the owner reads and approves")
        self._keep("daily-claim")

        self._heading("3. The next day: replay it, with no model")
        self._sim.next_day()
        self._sim.clear_log()
        replay = self._replay("daily-claim")
        state = self._sim.state()
        days = state["apps"][SHOP]["claimed_days"]
        reads = state["counts"]["tree_reads"]
        actions = sum(step.touched for step in replay.steps)
        self._aside(
            f"Rewards claimed on days {' and '.join(map(str, days))}. "
            f"{actions} actions took {reads} reads of the screen.",
            "The phone's own record:",
        )
        return {"claimed_days": days, "replay_actions": actions, "replay_tree_reads": reads}

    def update(self) -> dict[str, Any]:
        self._heading("4. The shop is updated: a button is reworded, ids change, tabs move, and a pop-up appears")
        self._sim.next_day()
        self._sim.configure(shop_version=2, rating_prompt=True)
        facts = self._replay("daily-claim").run or {}
        self._aside("\n".join(f"line {each['line']}: {each['message']}" for each in facts["heals"]), "It healed:")
        self._aside(facts["repair"]["diff"], "Nothing is rewritten. This repair is offered to the owner:", "diff")
        days = self._sim.state()["apps"][SHOP]["claimed_days"]
        self._aside(f"Rewards claimed on days {', '.join(map(str, days))}.", "The phone's own record:")
        return {"heals": facts["heals"], "repair": facts["repair"]["diff"], "claimed_days_after_update": days}

    def game(self) -> dict[str, Any]:
        phone = self._phone
        self._heading("5. A game has no text to read, so its routine goes by images")
        self._owner.allow_app(GAME, blind_taps=True)
        phone.start_recording("catch-a-star")
        self._step(phone.open_app("Star Catcher"))
        for point in _GAME_TAPS:
            self._step(phone.tap(at=point))
        self._keep("catch-a-star")
        self._console.print()
        self._replay("catch-a-star")
        stars = self._sim.state()["apps"][GAME]["stars"]
        self._aside(f"Stars caught: {stars}. The second was in another place.", "The phone's own record:")
        return {"stars": stars}

    def bank(self) -> dict[str, Any]:
        phone = self._phone
        self._heading("6. Sign in to the bank: the PIN and the code from the text message are never shown")
        self._home.vault.set("bank_pin", str(10**7 + secrets.randbelow(9 * 10**7)), apps=[BANK])
        phone.start_recording("bank-login")
        self._step(phone.open_app("Bank"))
        self._step(phone.type_text("40211873", label="Customer number"))
        self._step(phone.type_secret("bank_pin", label="PIN"))
        self._step(phone.tap("Log in"))
        first_use = self._step(phone.wait_for_otp(enter=True, label="Code"), "pending")
        self._aside(self._owner.answer(first_use.approval_id or "", yes=True).title, "The owner says yes, for good:")
        self._step(phone.wait_for_otp(enter=True, label="Code"))
        self._keep("bank-login")
        self._console.print()
        self._replay("bank-login", each_step=False)

        self._heading("7. Money waits for the owner")
        self._step(phone.tap("New transfer"))
        self._step(phone.type_text("Landlord", label="Recipient"))
        self._step(phone.type_text("900", label="Amount"))
        request = self._home.requests.get(self._step(phone.tap("Send"), "pending").approval_id or "")
        self._aside(
            "\n".join(request.lines()),
            f"Transfers so far: {len(self._bank()['transfers'])}. The owner is asked, and approves:",
        )
        self._owner.answer(request.id, yes=True)
        self._step(phone.tap("Send"))

        self._heading("8. A card number is refused, whoever approves")
        self._step(phone.tap("Done"))
        self._step(phone.tap("Cards"))
        self._step(phone.type_text("4111 1111 1111 1111", label="Card number"), "refused")
        transfers = self._bank()["transfers"]
        card = self._sim.state()["fields"]["number"]
        sent = ", ".join(f"${each['amount']} to {each['to']}" for each in transfers)
        self._aside(f"Transfers: {sent}. Digits in the card field: {len(card)}.", "The phone's own record:")
        return {"transfers": transfers, "card_field": card}

    def _bank(self) -> Any:
        return self._sim.state()["apps"][BANK]

    def _keep(self, name: str) -> None:
        code = self._phone.stop_recording()
        coloured = Syntax("", "python", theme="ansi_dark").highlight(textwrap.indent(code, " " * 5))
        self._console.print(Text("\n") + coloured, end="", soft_wrap=True)
        self._owner.approve_routine(name, Library(self._home).get(name).digest)

    def _replay(self, name: str, *, each_step: bool = True) -> Result:
        result = self._phone.run_routine(name)
        for step in result.steps if each_step else ():
            self._line(step)
        return self._step(result)

    def _step(self, result: Result, expected: Status = "done") -> Result:
        if result.status != expected:
            raise InternalError(f"The demo expected {expected}, and got {result}", "Please report this.")
        self._line(result)
        return result

    def _line(self, result: Result) -> None:
        self._console.print(
            Text.assemble((f"  {result.status:8}", _COLOURS[result.status]), result.message), soft_wrap=True
        )

    def _heading(self, text: str) -> None:
        self._console.print(Text(f"\n{text}", "bold"), soft_wrap=True)

    def _aside(self, body: str, title: str, language: str = "") -> None:
        self._console.print(Text(f"{'':10}{title}", "cyan"), soft_wrap=True)
        text = Syntax("", language, theme="ansi_dark").highlight(body) if language else Text(body, "dim")
        for line in text.split("\n"):
            self._console.print(Text(" " * 12) + line, soft_wrap=True)
