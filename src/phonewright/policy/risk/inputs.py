"""Whether an input is risky. It is judged by what it would land on, so the route to it makes no difference."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from phonewright.devices.inputs import Command, Input, Key, Press, Stroke, Text, Touch
from phonewright.policy.risk import unread, wording
from phonewright.policy.risk.controls import why_risky
from phonewright.policy.risk.languages import own_spans
from phonewright.policy.risk.lexicon import Lexicon
from phonewright.policy.risk.surroundings import Surroundings, field_name, quoted
from phonewright.screen import Element, Flag, Point, Role, Screen, element_at
from phonewright.screen.readback import figure_on
from phonewright.screen.widgets.secret_entry import keypad_on, secret_prompt

# Android takes a shorter movement for a press; this is generous, as a share of the screen's width.
_TOUCH_SLOP = 0.05
_LONGEST_SLIDER_LABEL = 14
_CANVASES = ("SurfaceView", "TextureView", "WebView", "XComponent", "Canvas")
_SCRIM = re.compile("scrim|touch_outside")


@dataclass(frozen=True)
class Risk:
    """Why an input needs the owner's approval, and the control that it would press."""

    reason: str
    control: Element | None = None
    #: Nothing could be read where the input would land.
    blind: bool = False


def assess(
    screen: Screen, what: Input, words: Lexicon, field: Element | None = None, *, doubts_unread: bool = True
) -> Risk | None:
    """Judge an input on a screen; None if it is safe. `field` is where text would go."""
    around = Surroundings(screen, words, doubts_unread)
    presses_enter = what == Press(Key.ENTER) or (isinstance(what, Text) and "\n" in what.text)
    if isinstance(what, Command):
        return Risk("a shell command can do anything")
    if not (presses_enter or isinstance(what, Touch | Stroke | Text)):
        return None
    if screen.is_blank:
        return Risk(screen.gap[0].lower() + screen.gap[1:].rstrip("."), blind=True)
    if isinstance(what, Touch):
        return _press(around, what.point)
    if isinstance(what, Stroke):
        return _stroke(around, what)
    if isinstance(what, Text):
        if field is None and not _has_hidden_field(screen, what.text):
            return Risk("no field can be seen to take the text", blind=True)
        if what.text and around.authorisation and not _is_search(words, field):
            return Risk(f"entering it may complete a payment: {quoted(around.authorisation)}", field)
        if "\t" in what.text:
            # A tab may move the focus to any button, which a later space or new line would press.
            return _any_button(around, "a tab", screen.elements) or (_enter(around, field) if presses_enter else None)
    return _enter(around, field or screen.focused_field) if presses_enter else None


def _has_hidden_field(screen: Screen, text: str) -> bool:
    """Whether the page shows where a number or a secret goes, though it has no field: it asks for one, or echoes it."""
    is_number = bool(re.fullmatch(r"[\d.,]*", text)) and bool(figure_on(screen) or keypad_on(screen))
    return not screen.gap and text.isprintable() and (is_number or bool(secret_prompt(screen)))


def _press(around: Surroundings, point: Point) -> Risk | None:
    screen = around.screen
    top = element_at(screen, point)
    # Every control under the finger counts, because a dump does not always say which is on top.
    under = [e for e in screen.elements if e.takes_taps and e.words and e.box.holds(point) and e is not top]
    if top is not None and top.takes_taps and Flag.CLICKABLE in top.flags:
        under = [e for e in under if top.index not in screen.tree.subtree(e.index) or not top.words]
    for control in filter(None, [top, *under]):
        if reason := why_risky(around, control):
            return Risk(reason, control)
    if top is None or (not top.words and top.box.area * 4 > screen.box.area):
        return _unseen(around, point)
    return None


def _unseen(around: Surroundings, point: Point) -> Risk | None:
    """Judge a point at which the tree shows nothing, though something may be drawn there."""
    screen = around.screen
    under = [(index, node) for index, node in enumerate(screen.nodes) if node.box.holds(point)]
    leaves = [node for index, node in under if len(screen.tree.subtree(index)) == 1]
    in_web_page = any(node.role is Role.WEB for _, node in under)
    # A large bare View is drawn by hand, unless it only dims a page or lies behind one.
    is_hand_drawn = not in_web_page and any(
        node.kind.endswith(".View") and node.box.area * 4 > screen.box.area and not _SCRIM.search(node.id)
        for node in leaves
    )
    is_canvas = any(node.kind.endswith(_CANVASES) for node in leaves)
    if is_canvas or is_hand_drawn or (in_web_page and screen.has_empty_web_view):
        return Risk("the tree does not show what is drawn there", blind=True)
    return Risk(f"the screen says {quoted(around.payment)}") if around.payment else None


def _stroke(around: Surroundings, stroke: Stroke) -> Risk | None:
    screen = around.screen
    dx, dy = (abs(stroke.end[axis] - stroke.start[axis]) for axis in (0, 1))
    first = element_at(screen, stroke.start)
    last = element_at(screen, stroke.end)
    # A finger that lifts on the control where it landed has pressed it.
    stays = max(dx, dy) < screen.size[0] * _TOUCH_SLOP or (first is not None and first.box.holds(stroke.end))
    if stays and (risk := _press(around, stroke.start)):
        return risk
    if stroke.picks_up and last is not None and (reason := why_risky(around, last)):
        return Risk(reason, last)
    for element in screen.elements:
        text = " ".join(part.text for part in element.words)
        in_line = abs(element.box.centre[1] - stroke.start[1]) <= max(element.box.height, screen.size[1] * 0.06)
        is_slider = around.words.slides.within(text) or element.role is Role.SLIDER
        # A slider may run upwards as well as across; a mere button counts only when the finger starts on it.
        is_moved = (is_slider and (in_line or dy > dx)) or (dx > dy and element is first)
        if is_moved and wording.length(text) <= _LONGEST_SLIDER_LABEL and wording.commitments(around.words, text):
            return Risk(f"it slides {quoted(text)}", element)
        if is_slider and in_line and dx > dy and (reason := why_risky(around, element)):
            return Risk(reason, element)
        is_along = dx > dy and element is first and dx * 2 > element.box.width
        if (is_along or (is_moved and in_line)) and (reason := unread.why_slid(around, element, text)):
            return Risk(reason, element)
    if dx > dy and (said := around.payment or around.unread_sum):
        return Risk(f"it slides across a screen that says {quoted(said)}", first)
    unseen = _unseen(around, stroke.start) if first is None else None
    return unseen if unseen and unseen.blind else None


def _enter(around: Surroundings, field: Element | None) -> Risk | None:
    """Judge Enter, which presses the control that has the focus, or else submits the form."""
    focused = next((e for e in around.screen.elements if Flag.FOCUSED in e.flags and e.takes_taps), None)
    if field is None and focused is not None:
        reason = why_risky(around, focused)
        return Risk(reason, focused) if reason else None
    if _is_search(around.words, field):
        return None
    # Enter submits the field's form, of which the rows of a list are no part.
    buttons = [each for each in around.screen.in_front if not around.shapes.is_content(each)]
    if risk := _any_button(around, "Enter", buttons):
        return risk
    if warning := around.payment or around.authorisation or around.unread_sum:
        return Risk(f"Enter may submit a form that says {quoted(warning)}", field)
    words = around.words
    if field is not None and (wording.commitments(words, field.name) or words.messages.within(field_name(field))):
        return Risk(f"Enter may submit {quoted(field.name or field.id)}", field)
    if field is not None and (reason := unread.why_submitted(around, field)):
        return Risk(reason, field)
    return Risk("the tree does not show the whole form", blind=True) if around.screen.gap else None


def _any_button(around: Surroundings, presser: str, controls: Sequence[Element]) -> Risk | None:
    for control in controls:
        if control.role is Role.BUTTON and (reason := why_risky(around, control)):
            return Risk(f"{presser} may press {quoted(control.name or control.id)}, and {reason}", control)
    return None


def _is_search(words: Lexicon, field: Element | None) -> bool:
    return field is not None and bool(own_spans(words, words.searches, field_name(field)))
