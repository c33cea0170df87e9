"""Where a finger reaches an element, and what a finger at a point would reach."""

from collections.abc import Sequence
from itertools import product

from phonewright.screen.element import Element
from phonewright.screen.geometry import Box, Point
from phonewright.screen.model import Overlay, Screen
from phonewright.screen.tree import Flag

_SPOTS = sorted(product((0.5, 0.25, 0.75, 0.08, 0.92), repeat=2), key=lambda s: abs(s[0] - 0.5) + abs(s[1] - 0.5))
_INNER_SPOTS = 5
# Anything larger and wordless is as likely a scrim, laid over the controls to block them.
_LARGEST_BACKGROUND = 0.25
_BAR_WIDTH = 0.9
_BAR_HEIGHT = 0.2


def covers(screen: Screen, element: Element) -> list[Element]:
    """The other controls that would take a tap on some of this element."""
    if element.is_behind:
        return [other for other in screen.in_front if other.takes_taps]
    return [other for other in _clickable_overlapping(screen, element) if _is_over(screen, other, element)]


def tap_point(screen: Screen, element: Element, part: Box) -> Point | None:
    """The most central point of the part, or else of the element, that no other control lies over."""
    if element.is_behind:
        return None
    above = covers(screen, element)
    bars = [box for box in (screen.navigation_bar, bar_over(screen, element, above)) if box]
    bars += [overlay.box for overlay in overlays_on(screen, element)]
    overlapping = _clickable_overlapping(screen, element)
    rivals = [other.box for other in overlapping if element.index not in screen.tree.subtree(other.index)]
    blockers = [other.box for other in above]
    whole = element.box.overlap(screen.box)
    named = part.overlap(whole)
    # A page may fix a control over one that comes later in the tree, so an inner spot that is nobody else's is best.
    tries = [(named, _SPOTS[:_INNER_SPOTS], rivals)] if rivals else []
    tries += [(named, _SPOTS, blockers), (whole, _SPOTS, blockers)]
    # A wrapper that its own children fill is pressed through them, but only when there is just one to press.
    if len(above) == 1 and above[0].index in screen.tree.subtree(element.index):
        tries += [(named, _SPOTS, []), (whole, _SPOTS, [])]
    for area, spots, avoided in tries:
        for point in (area.at(*spot) for spot in spots):
            if area.area and not any(box.holds(point) for box in (*bars, *avoided)):
                return point
    return None


def overlays_on(screen: Screen, element: Element) -> list[Overlay]:
    """The other windows that lie over some of this element, its own app's pop-ups among them."""
    overlays = [*screen.overlays, *(Overlay(box, "a pop-up") for box in _pop_ups_over(screen, element))]
    return [overlay for overlay in overlays if overlay.box.overlap(element.box).area]


def bar_over(screen: Screen, element: Element, above: Sequence[Element]) -> Box | None:
    """The tab bar or toolbar that a list has carried this element under. It takes the taps between its buttons too."""
    tree = screen.tree
    if (scroller := tree.scroller(element.index)) is None:
        return None
    area = tree.nodes[scroller].box
    for control in above:
        holders = [tree.nodes[at].box for at in tree.lineage(control.index) if element.index not in tree.subtree(at)]
        for box in reversed(holders):
            is_docked = box.top <= area.top or box.bottom >= area.bottom - screen.size[1] * _BAR_HEIGHT / 4
            if is_docked and box.width >= screen.size[0] * _BAR_WIDTH and box.height <= screen.size[1] * _BAR_HEIGHT:
                return box
    return None


def element_at(screen: Screen, point: Point) -> Element | None:
    """The topmost control under the point or, with none there, the smallest text."""
    under = [element for element in screen.in_front if element.box.holds(point)]
    under = [each for each in under if not any(box.holds(point) for box in _pop_ups_over(screen, each))]
    top: Element | None = None
    for element in under:
        if element.takes_taps and (top is None or _is_over(screen, element, top)):
            top = element
    texts = [e for e in under if not e.is_control and e.words]
    if top is not None:
        # On a backdrop, the text under the finger says more than the backdrop does.
        texts = [] if top.words else [e for e in texts if e.index in screen.tree.subtree(top.index)]
    return min(texts, key=lambda element: element.box.area, default=top)


def _pop_ups_over(screen: Screen, element: Element) -> list[Box]:
    windows = screen.tree.windows
    own = next(screen.nodes[at] for at in windows if element.index in screen.tree.subtree(at))
    return [screen.nodes[at].box for at in windows if screen.nodes[at].layer > own.layer]


def _clickable_overlapping(screen: Screen, element: Element) -> list[Element]:
    clickable = screen.clickable.level_with(element.box)
    return [other for other in clickable if other is not element and other.box.overlap(element.box).area]


def _is_over(screen: Screen, upper: Element, lower: Element) -> bool:
    if _is_background_of(screen, lower, upper):
        return True
    return screen.tree.drawn_over(upper.index, lower.index) and not _is_background_of(screen, upper, lower)


def _is_background_of(screen: Screen, strip: Element, control: Element) -> bool:
    """Whether a strip is the background of a control that it holds, in a dump with no drawing order.

    One with words of its own is that only for a box to tick, whose label it is.
    """
    node = screen.nodes[strip.index]
    return (
        not node.layer
        and (Flag.CHECKABLE in control.flags or bool(control.words and not strip.words))
        and node.parent == screen.nodes[control.index].parent
        and len(screen.tree.subtree(strip.index)) <= (2 if strip.words else 1)
        and strip.box.overlap(control.box) == control.box
        and control.box.area < strip.box.area < screen.box.area * _LARGEST_BACKGROUND
    )
