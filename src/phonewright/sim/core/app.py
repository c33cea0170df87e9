"""The base class of the simulated apps, and what they may use of the phone."""

from __future__ import annotations

import secrets
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from phonewright.sim.core.state import Build, Sms
from phonewright.sim.core.ui import Editor, Handler, Page, Rect, Scroll, View, dialog

Draw = Callable[[Page], None]


class Host(Protocol):
    """The phone, as its apps see it."""

    build: Build
    day: int
    settings: dict[str, str]
    messages: list[Sms]
    apps: dict[str, App]
    focus: Editor | None
    keyboard_shown: bool

    @property
    def size(self) -> tuple[int, int]: ...
    @property
    def keyboard(self) -> Rect | None: ...
    def launch(self, package: str) -> None: ...
    def go_home(self) -> None: ...
    def drop_focus(self) -> None: ...
    def add_sms(self, address: str, body: str, *, outgoing: bool = False) -> None: ...


class App:
    """A stack of screens, each a method that lays out a `Page`, with the app's fields, sheet and dialog."""

    package: str
    label: str
    colour: str
    icon: str
    is_system = False
    in_launcher = True
    #: The attributes that `facts` reports.
    fact_names: tuple[str, ...] = ()

    def __init__(self, phone: Host) -> None:
        self.phone = phone
        self.set_up()
        self.restart()

    def set_up(self) -> None:
        """Creates the app's data, which outlives a restart."""

    def main(self, page: Page) -> None:
        raise NotImplementedError

    def takes_link(self, url: str) -> bool:
        return False

    def open_link(self, url: str) -> None:
        """Go to where a link that this app takes leads."""

    def facts(self) -> dict[str, Any]:
        """What has happened in the app, for tests and the demo to check."""
        return {name: getattr(self, name) for name in self.fact_names}

    @property
    def never_idle(self) -> bool:
        """Whether the screen updates so often that it is never idle."""
        return False

    def restart(self) -> None:
        self.stack: list[Draw] = [self.main]
        self.editors: dict[str, Editor] = {}
        self.scrolls: dict[str, Scroll] = defaultdict(Scroll)
        #: Drawn over the screen, in the same window.
        self.sheet: Draw | None = None
        #: Draws a menu or a picker: a window of its own, which a tap outside it closes.
        self.popup: Callable[[], View] | None = None
        self.alert: View | None = None
        self.alerts_shown = 0
        #: The package that owns the dialog, where that is not this app.
        self.dialog_owner = ""

    @property
    def dialog(self) -> View | None:
        """The window above the screen's own."""
        return self.alert or (self.popup() if self.popup else None)

    @property
    def activity(self) -> str:
        return "." + self.stack[-1].__name__.title().replace("_", "")

    def window(self) -> View:
        page = Page(self.phone.size, self.colour)
        self.stack[-1](page)
        if self.sheet:
            self.sheet(page)
        return page.root

    def go(self, screen: Draw, *, clear: bool = False) -> None:
        self.stack = [screen] if clear else [*self.stack, screen]
        self.sheet = self.popup = None
        self.phone.drop_focus()

    def to(self, screen: Draw, *, clear: bool = False) -> Handler:
        return partial(self.go, screen, clear=clear)

    def pop_up(self, draw: Callable[[], View]) -> None:
        self.popup = draw
        self.phone.drop_focus()

    def back(self) -> None:
        self.phone.drop_focus()
        if self.alert:
            self.alert = None
            self.dialog_owner = ""
        elif self.popup or self.sheet:
            self.sheet = self.popup = None
        elif len(self.stack) > 1:
            self.stack.pop()
        else:
            self.restart()
            self.phone.go_home()

    def editor(self, id: str, hint: str = "", **behaviour: Any) -> Editor:
        return self.editors.setdefault(id, Editor(hint=hint, **behaviour))

    def value(self, id: str) -> str:
        return self.editors[id].value if id in self.editors else ""

    def send_code(self, sender: str, name: str) -> str:
        code = str(100000 + secrets.randbelow(900000))
        self.phone.add_sms(sender, f"Your {name} code is {code}. It expires in 5 minutes.")
        return code

    def ask(self, title: str, message: str, *buttons: tuple[str, str, Handler | None], owner: str = "") -> None:
        """Shows a dialog. Each button is its text, its id, and what it does besides closing the dialog."""

        def answer(then: Handler | None) -> None:
            self.alert = None
            self.dialog_owner = ""
            if then:
                then()

        self.phone.drop_focus()
        choices = [(text, id, partial(answer, then)) for text, id, then in buttons]
        self.alert = dialog(self.phone.size, self.colour, title, message, choices)
        self.alerts_shown += 1
        self.dialog_owner = owner
