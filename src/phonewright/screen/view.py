"""What a caller has been shown: a screen with its refs, and the shortest way to bring it up to date."""

from dataclasses import dataclass
from typing import Literal

from phonewright.errors import StaleRef
from phonewright.screen.element import Element
from phonewright.screen.model import Screen
from phonewright.screen.pairing import find_again, pair_elements
from phonewright.screen.render import Refs, element_line, header, render

Change = Literal["none", "little", "whole"]

_LITTLE_SHARE = 0.4
# Numbers run on across screens, so that an old ref is an error and not another element. They wrap to stay short.
_WRAP_AFTER = 900


@dataclass(frozen=True)
class View:
    """A screen as it was shown, with the ref given to each element."""

    screen: Screen
    refs: Refs
    next_ref: int

    def element(self, ref: str, now: Screen) -> Element:
        shown = next((e for e in self.screen.in_front if f"e{self.refs[e.index]}" == ref), None)
        if shown is None:
            raise StaleRef(f"{ref} is not on the screen that was last shown.", "Observe again and use a ref from that.")
        if again := find_again(self.screen, shown, now):
            return again
        raise StaleRef(
            f"The screen has changed since {ref} was shown as {element_line(shown)}.",
            "Use a ref from the screen as it is now.",
        )


def advance(old: View | None, screen: Screen, *, whole: bool = False) -> tuple[View, Change, str]:
    """The view of a new screen, how much changed, and the text that says so."""
    paired = pair_elements(old.screen, screen) if old else {}
    before = {e.index: e for e in old.screen.in_front} if old else {}
    paired = {index: element for index, element in paired.items() if index in before and not element.is_behind}
    was = {element.index: before[index] for index, element in paired.items()}
    gone = [element for index, element in before.items() if index not in paired]
    differing = [e for e in screen.in_front if e.index not in was or element_line(e) != element_line(was[e.index])]
    navigated = len(gone) > len(before) * _LITTLE_SHARE

    refs: dict[int, int] = {}
    next_ref = old.next_ref if old else 1
    if navigated and next_ref > _WRAP_AFTER:
        next_ref = 1
    for element in screen.in_front:
        if old and not navigated and element.index in was:
            refs[element.index] = old.refs[was[element.index].index]
        else:
            refs[element.index] = next_ref
            next_ref = next_ref + 1
    view = View(screen, refs, next_ref)

    much = len(differing) > max(2, len(screen.in_front) * _LITTLE_SHARE)
    if old is None or whole or navigated or much or screen.gap or not paired:
        return view, "whole", render(screen, refs)
    if not differing and not gone and header(screen) == header(old.screen):
        return view, "none", f"{header(screen)} (unchanged)"
    lines = [f"{header(screen)} (changes only)"]
    lines += [f"- e{old.refs[element.index]} {element_line(element)}" for element in gone]
    lines += [f"{'~' if e.index in was else '+'} e{refs[e.index]} {element_line(e)}" for e in differing]
    return view, "little", "\n".join(lines)
