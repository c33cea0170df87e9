"""The apps that come with the phone: the launcher, a browser, messages and settings."""

import time
from functools import partial
from typing import Any

from phonewright.sim.core.app import App
from phonewright.sim.core.phone import HOME_PACKAGE, SMS_PACKAGE
from phonewright.sim.core.ui import IMAGE, MUTED, TEXT, WHITE, Page, View
from phonewright.sim.core.ui.controls import add_switch
from phonewright.sim.core.ui.system_ui import NIGHT

_COLUMNS = 4
_SHOWN = 3
_INDENT = 140
_SWITCHES = [
    ("Wi-Fi", "wifi_on", "wifi"),
    ("Bluetooth", "bluetooth_on", "bluetooth"),
    ("Airplane mode", "airplane_mode_on", "plane"),
    ("Auto-rotate screen", "accelerometer_rotation", "rotate"),
]


class Launcher(App):
    package = HOME_PACKAGE
    label = "Home"
    colour = NIGHT[1]
    icon = "home"
    is_system = True
    in_launcher = False

    def main(self, page: Page) -> None:
        page.root.fill = NIGHT
        page.y = page.height // 10
        page.text(time.strftime("%H:%M"), "clock", size=190, ink=WHITE, gap=0)
        page.text(time.strftime("%A, %d %B"), "date", size=48, ink="#d9d4f2", gap=page.height // 14)
        width = (page.right - page.left) // _COLUMNS
        for place, app in enumerate(app for app in self.phone.apps.values() if app.in_launcher):
            left = page.left + place % _COLUMNS * width
            top = page.y + place // _COLUMNS * 300
            middle = left + width // 2
            icon = page.add(View(TEXT, (left, top, left + width, top + 270), description=app.label))
            icon.on_tap = partial(self.phone.launch, app.package)
            icon.on_drop = partial(self._swap, app)
            rect = (middle - 84, top + 16, middle + 84, top + 184)
            badge = View(IMAGE, rect, icon=app.icon, fill=app.colour, radius=52)
            name = View(TEXT, (left, top + 204, left + width, top + 254), app.label, size=36, centred=True)
            for part in (badge, name):
                part.ink = WHITE
                part.pixels_only = True
                icon.children.append(part)

    def _swap(self, dragged: App, onto: View) -> None:
        apps = list(self.phone.apps.values())
        if other := next((app for app in apps if app.label == onto.description), None):
            order = [other if app is dragged else dragged if app is other else app for app in apps]
            self.phone.apps = {app.package: app for app in order}


class Browser(App):
    package = "com.android.browser"
    label = "Browser"
    colour = "#0e8fa8"
    icon = "globe"
    is_system = True
    url = "about:blank"
    fact_names = ("url",)

    def takes_link(self, url: str) -> bool:
        return url.startswith(("http://", "https://"))

    def open_link(self, url: str) -> None:
        self.url = url

    def main(self, page: Page) -> None:
        page.bar("Browser")
        page.text(self.url, "address", size=36, ink=MUTED)
        with page.within(View("android.webkit.WebView", (0, page.y, page.width, page.bottom))):
            page.picture("globe", "#62c9a8", 420)
            page.text("A simulated page", size=64, bold=True)
            page.text("This phone has no network, so every address leads here.")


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


class Settings(App):
    package = "com.android.settings"
    label = "Settings"
    colour = "#526079"
    icon = "sliders"
    is_system = True

    def main(self, page: Page) -> None:
        page.bar("Settings")
        page.field(self.editor("search", "Search settings"), "search")
        with page.scrolling(self.scrolls["main"]):
            for title, key, icon in _SWITCHES:
                if self.value("search").lower() in title.lower():
                    # As in Android's Settings, the row takes the tap and the switch only shows the state.
                    row = page.row(title, on_tap=partial(self._toggle, key), icon=icon)
                    add_switch(row, "switch_widget", self.phone.settings.get(key) == "1", self.colour)
            page.row("About phone", "Simulated phone", self.to(self.about), "list")

    def about(self, page: Page) -> None:
        page.bar("About phone", self.back)
        page.row("Model", "Phonewright Sim")
        page.row("Android version", str(self.phone.build.android))

    def _toggle(self, key: str) -> None:
        self.phone.settings[key] = "0" if self.phone.settings.get(key) == "1" else "1"
