"""Finds a recorded target on today's screen: by its selector where memory agrees, and else by healing."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from phonewright.errors import NotFound, PhonewrightError
from phonewright.routines.memory import RecordedTarget
from phonewright.routines.targets import is_small_icon
from phonewright.screen import (
    FORM_ROLES,
    Element,
    Flag,
    Role,
    Screen,
    called,
    element_line,
    has_words,
    is_stable,
    quote,
    tokens,
)
from phonewright.screen.lists.finding import is_list
from phonewright.screen.relocate import Look, is_other_screen, relocate, rules_out
from phonewright.screen.relocate.alignment import align
from phonewright.screen.relocate.rows import Rows
from phonewright.screen.relocate.similarity import Likeness, compare
from phonewright.screen.select import Accept, Match, Selector, find, parse_selector
from phonewright.screen.select.resolve import resolve
from phonewright.screen.widgets.settable import is_caption, is_switch

Photo = Callable[[], bytes]

_RELATIONS = ("inside", "right_of", "below")
_LOOKS_ALIKE = 0.8
_REMEDY = "Record the routine again, or edit this step."


def find_target(
    recorded: RecordedTarget, screen: Screen, accept: Accept | None = None, photo: Photo | None = None
) -> Match:
    """What the selector finds, unless memory shows that it is something else."""
    old = recorded.screen
    element = recorded.element
    selector = as_recorded(recorded, accept)
    if screen.app != old.app:
        raise NotFound(f"{recorded.selector} was recorded in {old.app}, and {screen.app or 'another app'} is in front.")
    hit = resolve(screen, selector, accept)
    for anchor in selector.anchors:
        if find(old, exactly(anchor)) and not find(screen, exactly(anchor)):
            raise NotFound(f"{recorded.selector} finds {element_line(hit.element)}, but beside other words.", _REMEDY)
    if element is None:
        return hit
    is_unchanged = screen.nodes == old.nodes
    if not is_unchanged and is_other_screen(old, screen, element):
        raise _not_that(recorded, hit, "is on another screen than the one")
    if is_small_icon(old, element) and not selector.is_by_name and (look := _look(recorded, screen, photo)):
        if is_unchanged or recorded.is_adapted:
            is_right = look(hit.element) >= _LOOKS_ALIKE
        else:
            is_right = relocate(old, element, screen, look) is hit.element
    elif (
        is_unchanged
        or recorded.is_adapted
        or holds_a_value(recorded)
        or _is_placed_by_its_anchor(selector, old, element)
    ):
        is_right = True
    else:
        is_right = not rules_out(
            old, element, screen, hit.element, by_place=element.takes_taps and not selector.is_by_name
        )
    if not is_right:
        raise _not_that(recorded, hit, "is not what was")
    if hit.part_of in (part.text for part in element.words):
        # The rest of the label is what it was on a run that went well, so it is no guess.
        hit = hit._replace(part_of="")
    return hit if is_unchanged or holds_a_value(recorded) else _under_the_finger(recorded, screen, hit)


def heal(
    recorded: RecordedTarget, screen: Screen, accept: Accept | None = None, photo: Photo | None = None
) -> Match | None:
    """The target's new self, from all that is remembered of it. None where that is in any doubt."""
    element = recorded.element
    if element is None or is_other_screen(recorded.screen, screen, element):
        return None
    if recorded.verb == "read_list":
        found = _relocate_list(recorded.screen, element, screen)
    elif holds_a_value(recorded):
        found = _relocate_value(recorded, element, screen)
    else:
        found = relocate(recorded.screen, element, screen, _look(recorded, screen, photo))
    if found is None or found.is_behind or (accept and not accept(found)):
        return None
    if (
        (element.role in FORM_ROLES or holds_a_value(recorded))
        and not (element.id and element.id == found.id)
        and _has_left_its_caption(recorded, screen, found)
    ):
        return None
    # A PIN must not be typed where it would show, nor a state be flipped that the selector asked about.
    if Flag.PASSWORD in element.flags - found.flags or recorded.selector.checked not in (
        None,
        Flag.CHECKED in found.flags,
    ):
        return None
    try:
        return _under_the_finger(recorded, screen, _same_part(recorded, element, found))
    except NotFound:
        return None


def _is_placed_by_its_anchor(selector: Selector, screen: Screen, element: Element) -> bool:
    """Outside a list, a name and a caption say which it is, whatever else has come onto its line."""
    return selector.is_by_name and bool(selector.anchors) and not selector.nth and not Rows(screen).of(element).is_entry


def _has_left_its_caption(recorded: RecordedTarget, screen: Screen, found: Element) -> bool:
    """A form has many controls alike, so one that was known by its caption is still the one beside that."""
    anchors = (recorded.found_by or recorded.selector).anchors
    if not anchors:
        return False
    if (caption := _caption_now(recorded, anchors[0], screen)) is None:
        return True
    on_its_left = [
        each
        for each in screen.in_front
        if each.words and each.box.shares_row(found.box) and each.box.right <= found.box.left
    ]
    # With a caption of its own on its line, it is not the control of one further up.
    relations = ("right_of",) if on_its_left else _RELATIONS
    near = (Selector.model_validate({"role": found.role.lower(), key: caption}) for key in relations)
    return not any(match.element is found for each in near for match in find(screen, each))


def _caption_now(recorded: RecordedTarget, anchor: Selector, screen: Screen) -> Selector | None:
    """It may have gained or lost words. With one swapped, as "old" for "new", it is another caption."""
    if find(screen, exactly(anchor)):
        return exactly(anchor)
    old = find(recorded.screen, anchor)
    new = relocate(recorded.screen, old[0].element, screen) if len(old) == 1 else None
    if not (new and new.words) or compare(tokens(old[0].element.name), tokens(new.name), {})[0] < Likeness.EXTENDED:
        return None
    return Selector(text=new.words[0].text, exact=True)


def holds_a_value(recorded: RecordedTarget) -> bool:
    """Its words are expected to be others on each run."""
    element = recorded.element
    is_set = recorded.verb == "set_value" and element is not None and not (is_switch(element) or recorded.switch)
    if is_set and element and is_caption(recorded.screen, element):
        return False
    return (is_set or recorded.verb == "read_text") and not recorded.selector.nth


def _relocate_value(recorded: RecordedTarget, element: Element, screen: Screen) -> Element | None:
    """By what has become of its caption, or else as if today's figures were the recorded ones."""
    selector = recorded.found_by or recorded.selector
    for key in _RELATIONS:
        if caption := (anchor := getattr(selector, key)) and _caption_now(recorded, anchor, screen):
            found = find(screen, selector.model_copy(update={key: caption}))
            if len(found) == 1 and _has_figures(found[0].element.own_name) == _has_figures(element.own_name):
                return found[0].element
    old = _without_figures(recorded.screen)
    new = _without_figures(screen)
    same = relocate(old, next(each for each in old.elements if each.index == element.index), new)
    return same and next(each for each in screen.elements if each.index == same.index)


def _relocate_list(old: Screen, element: Element, screen: Screen) -> Element | None:
    """Its rows are others on each run, so it is known only as the one list that scrolls."""
    then, now = (
        [each for each in page.in_front if each.role is Role.LIST and is_list(page, each.index)]
        for page in (old, screen)
    )
    return now[0] if then == [element] and len(now) == 1 else None


def _has_figures(text: str) -> bool:
    return any(char.isdigit() for char in text)


def _without_figures(screen: Screen) -> Screen:
    nodes = (node._replace(text=re.sub(r"-?\d[\d.,:]*", "0", node.text)) for node in screen.nodes)
    return replace(screen, nodes=tuple(nodes))


def as_recorded(recorded: RecordedTarget, accept: Accept | None = None) -> Selector:
    """Words that were whole when recorded must be whole now: "Send" is not "Send to all"."""
    selector = recorded.found_by or recorded.selector
    return exactly(selector) if find(recorded.screen, exactly(selector), accept) else selector


def exactly(selector: Selector) -> Selector:
    return selector.model_copy(update={"exact": True})


def naming(selector: Selector, is_name: Callable[[str], bool]) -> Selector | None:
    """The parts of a selector that hold such names, to be matched whole."""
    words = {key: said for key in ("text", "label") if (said := getattr(selector, key)) and is_name(said)}
    anchors = {
        key: part for key in _RELATIONS if (anchor := getattr(selector, key)) and (part := naming(anchor, is_name))
    }
    return parse_selector(words | anchors | {"exact": True}) if words or anchors else None


def answers_to(screen: Screen, element: Element, name: Selector | None) -> bool:
    return name is None or bool(find(screen, name, lambda each: each.index == element.index))


def has_a_picture(element: Element) -> bool:
    """Whether it is drawn rather than written, so that its picture helps to know it."""
    return element.role not in FORM_ROLES and (element.is_icon or not element.texts)


def thumbnail_of(element: Element, screen: Screen, photo: Photo) -> bytes | None:
    return _thumbnails(screen, photo)(element)


def _thumbnails(screen: Screen, photo: Photo) -> Callable[[Element], bytes | None]:
    from phonewright.screen.images.compare import thumbnail
    from phonewright.screen.images.picture import Picture

    picture = cache(lambda: Picture.of(photo()))

    def of(element: Element) -> bytes | None:
        try:
            box = picture().from_screen(element.box, screen.size)
        except PhonewrightError:
            return None
        return thumbnail(picture(), box) if box.area else None

    return of


def _look(recorded: RecordedTarget, screen: Screen, photo: Photo | None) -> Look | None:
    """None where no picture was kept, or a blank one. The screenshot is taken only when it is asked for."""
    if not ((then := recorded.look) and photo):
        return None
    from phonewright.screen.images.compare import likeness

    now = _thumbnails(screen, photo)
    return (lambda element: likeness(then, now(element) or b"")) if likeness(then, then) else None


def _not_that(recorded: RecordedTarget, hit: Match, why: str) -> NotFound:
    return NotFound(f"{recorded.selector} finds {element_line(hit.element)}, which {why} recorded.", _REMEDY)


def _same_part(recorded: RecordedTarget, old: Element, new: Element) -> Match:
    """In a row, aim at the words that correspond to those that were pressed."""
    pressed = [part.text for part in old.texts if recorded.point and part.box.holds(recorded.point)]
    alike = (part for part in new.texts for text in pressed if has_words(part.text, text) or has_words(text, part.text))
    return Match(new, next((part.box for part in alike), new.box))


def _under_the_finger(recorded: RecordedTarget, screen: Screen, match: Match) -> Match:
    """A clear, wordless pane is often laid over a card. What was meant is then the text that showed through it."""
    old = recorded.screen
    point = recorded.point
    if point is None or match.element.words or match.element.role in FORM_ROLES:
        return match
    pane = recorded.element.box if recorded.element else old.box
    texts = [e for e in old.elements if e.role is Role.TEXT and e.box.holds(point) and pane.overlap(e.box) == e.box]
    if not texts or not is_stable(texts[0].name):
        return match
    again = relocate(old, texts[0], screen)
    if again is None or not match.element.box.holds(again.box.centre):
        raise NotFound(f"{recorded.selector} no longer lies over {quote(texts[0].name)}, as it did when recorded.")
    return Match(match.element, again.box)


def successor(recorded: RecordedTarget, screen: Screen) -> Element | None:
    """What an update has made of it. None where it is plainly absent, or says the opposite. Raises on doubt."""
    old = recorded.screen
    element = recorded.element
    if element is None or is_other_screen(old, screen, element):
        return None
    found = relocate(old, element, screen)
    if found and (recorded.selector.id or not element.words or _likeness(element, found) >= Likeness.EXTENDED):
        # Other words in a text are another state, as "Not sold out" is. In a control they are its new name.
        is_renamed = element.is_control or recorded.selector.id or _likeness(element, found) is Likeness.SAME
        return found if is_renamed and not found.is_behind else None
    if not element.takes_taps or (not found and Rows(old).of(element).is_entry):
        return None
    known = {each.element.index for each in align(old, screen).pairs.values()}
    newcomers = [each for each in screen.in_front if each.role is element.role and each.index not in known]
    suspects = [found] if found else newcomers
    if any(_likeness(element, each) is Likeness.OPPOSED or Flag.DISABLED in each.flags for each in suspects):
        return None
    if suspects:
        raise NotFound(
            f"{called(element)} was there on earlier runs, and {called(suspects[0])} may be what it has become.",
            "Edit the condition if it is. If it is not, test for that control first.",
        )
    return None


def _likeness(old: Element, new: Element) -> Likeness:
    return compare(tokens(old.name), tokens(new.name), {})[0]
