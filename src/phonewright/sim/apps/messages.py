"""A text-message app: a list of conversations, and a reply field."""

from functools import partial
from typing import Any

from phonewright.sim.core.app import App
from phonewright.sim.core.phone import SMS_PACKAGE
from phonewright.sim.core.ui.page import Page
from phonewright.sim.core.ui.view import WHITE

_SHOWN = 3
_INDENT = 140


class Messages(App):
    package = SMS_PACKAGE
    label = "Messages"
    colour = "#2f6fed"
    icon = "chat"
    is_system = True
    sender = ""

    def facts(self) -> dict[str, Any]:
        return {"sent": [{"to": sms.address, "body": sms.body} for sms in self.phone.messages if sms.outgoing]}

    def main(self, page: Page) -> None:
        page.bar("Messages")
        latest = {sms.address: sms for sms in self.phone.messages}
        with page.scrolling(self.scrolls["main"]):
            for sms in sorted(latest.values(), key=lambda sms: -sms.time):
                page.row(sms.address, sms.body, partial(self._open, sms.address), "chat")

    def conversation(self, page: Page) -> None:
        page.bar(self.sender, self.back)
        left = page.left
        right = page.right
        for sms in [sms for sms in self.phone.messages if sms.address == self.sender][-_SHOWN:]:
            page.left, page.right = (left + _INDENT, right) if sms.outgoing else (left, right - _INDENT)
            with page.card(fill="#dbe6ff" if sms.outgoing else WHITE):
                page.text(sms.body, "body")
        # As in real chat apps, the keyboard pushes this row up.
        page.y = top = (self.phone.keyboard[1] if self.phone.keyboard else page.bottom) - 168
        page.field(self.editor("compose", "Text message"), "compose", (left, top - 4, right - 256, top + 140))
        page.left = right - 232
        page.right = right
        page.button("Send", "send", self._send, enabled=bool(self.value("compose")))

    def _open(self, sender: str) -> None:
        self.sender = sender
        self.go(self.conversation)

    def _send(self) -> None:
        self.phone.add_sms(self.sender, self.editors.pop("compose").value, outgoing=True)
        self.phone.drop_focus()
