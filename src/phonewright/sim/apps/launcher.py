"""The home screen."""

import time
from functools import partial

from phonewright.sim.core.app import App
from phonewright.sim.core.phone import HOME_PACKAGE
from phonewright.sim.core.ui.page import IMAGE, TEXT, Page
from phonewright.sim.core.ui.system_ui import NIGHT
from phonewright.sim.core.ui.view import WHITE, View

_COLUMNS = 4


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
