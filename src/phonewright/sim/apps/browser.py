"""A browser that fetches nothing: every address shows the same page, in a web view."""

from phonewright.sim.core.app import App
from phonewright.sim.core.ui.page import Page
from phonewright.sim.core.ui.view import MUTED, View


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
