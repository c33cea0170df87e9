"""A settings app: searchable switches and an About page."""

from functools import partial

from phonewright.sim.core.app import App
from phonewright.sim.core.ui.controls import add_switch
from phonewright.sim.core.ui.page import Page

_SWITCHES = [
    ("Wi-Fi", "wifi_on", "wifi"),
    ("Bluetooth", "bluetooth_on", "bluetooth"),
    ("Airplane mode", "airplane_mode_on", "plane"),
    ("Auto-rotate screen", "accelerometer_rotation", "rotate"),
]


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
