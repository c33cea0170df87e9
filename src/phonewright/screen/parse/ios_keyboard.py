"""The keyboard, which iOS puts in the app's tree. Its suggestions can hold a one-time code, so none of it is shown."""

from typing import NamedTuple

from phonewright.screen.geometry import Box, Point
from phonewright.screen.parse.ios_views import View
from phonewright.screen.words import fold

_SUGGESTIONS = ("SystemInputAssistantView", "Typing Predictions")
_DONE = frozenset(map(fold, "Done 完成 完了 완료 Fertig Listo Terminé Concluído Готово".split()))
_FIELD_TO_FIELD = frozenset({"previous", "next"})
_FIELDS = ("TextField", "SecureTextField", "SearchField", "TextView")


class Keyboard(NamedTuple):
    box: Box
    #: The button on the bar above it that only puts it away.
    done: Point | None
    parts: frozenset[View]


def find_keyboard(app: View) -> Keyboard | None:
    keys = next((view for view in app.walk() if view.kind == "Keyboard" and view.box.overlap(app.box).area), None)
    if keys is None:
        return None
    # The first window is the app's own; the keyboard and its bars are in later ones.
    around = [view for window in app.children[1:] for view in window.walk()]
    suggestions = [view for view in around if view.name in _SUGGESTIONS]
    top = min(view.box.top for view in [keys, *suggestions] if view.box.overlap(app.box).area)
    done = None
    for bar in (view for view in around if view.kind == "Toolbar" and view.box.area):
        if abs(bar.box.bottom - top) <= bar.box.height / 2 and (done := _done_button(bar)):
            top = min(top, bar.box.top)
            break
    parts = frozenset([keys, *suggestions, *(view for view in around if view.box.top >= top)])
    return Keyboard(app.box._replace(top=top), done, parts)


def _done_button(bar: View) -> Point | None:
    """A bar that offers anything else is the app's own business, and its buttons are judged like any other."""
    controls = [view for view in bar.walk() if view.kind in ("Button", *_FIELDS)]
    others = [view for view in controls if view.kind != "Button" or fold(view.label) not in _FIELD_TO_FIELD]
    is_plain = len(others) == 1 and others[0].kind == "Button" and fold(others[0].label) in _DONE
    return others[0].box.centre if is_plain else None
