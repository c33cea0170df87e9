"""From a selector to exactly one element, or to an error that helps to choose."""

from collections.abc import Sequence
from typing import Any

from phonewright.errors import Ambiguous, Covered, NotFound
from phonewright.screen.element import Element
from phonewright.screen.images import ocr
from phonewright.screen.model import Screen
from phonewright.screen.render import called, element_line, off_screen_words
from phonewright.screen.select.match import Accept, find
from phonewright.screen.select.matches import Match
from phonewright.screen.select.selector import Selector
from phonewright.screen.select.selector_for import selector_for
from phonewright.screen.words import fold, has_words

_MOST_CANDIDATES = 12
_MOST_SUGGESTIONS = 3


def resolve(screen: Screen, selector: Selector, accept: Accept | None = None) -> Match:
    matches = find(screen, selector, accept)
    if matches and matches[0].element.is_behind:
        raise Covered(f"{called(matches[0].element)} lies behind a sheet or a drawer.", "Close that first.")
    if len(matches) == 1:
        return matches[0]
    if not matches:
        raise not_found(screen, selector, accept)
    shown = [match.element for match in matches[:_MOST_CANDIDATES]]
    more = f" (the first {len(shown)} follow)" if len(matches) > len(shown) else ""
    raise Ambiguous(
        f"{len(matches)} elements match {selector}{more}.",
        "Use the selector under the one that you mean.",
        candidates=candidates(screen, shown, accept),
    )


def not_found(screen: Screen, selector: Selector, accept: Accept | None = None) -> NotFound:
    message = f"Nothing on the screen matches {selector}."
    if screen.is_blank:
        could_read = selector.text and not (screen.unreadable or ocr.is_installed())
        remedy = "Look at a screenshot, and tap by coordinates." + (f" {ocr.HOW_TO_INSTALL}" if could_read else "")
        return NotFound(f"{message} {screen.gap}", remedy)
    if selector.text and any(has_words(text, selector.text) for text in off_screen_words(screen)):
        return NotFound(f"{message} Those words are further along the page.", "Scroll until they are visible.")
    if nearest := _nearest(screen, selector, accept):
        return NotFound(message, nearest=True, candidates=candidates(screen, nearest, accept))
    return NotFound(message, "Observe the screen, or scroll if the element lies further along.")


def candidates(screen: Screen, elements: Sequence[Element], accept: Accept | None = None) -> list[dict[str, Any]]:
    selectors = [selector_for(screen, element, accept=accept) for element in elements]
    return [
        {"element": element_line(element), "use": str(selector), "selector": selector.to_json()}
        for element, selector in zip(elements, selectors, strict=True)
    ]


def _nearest(screen: Screen, selector: Selector, accept: Accept | None) -> list[Element]:
    from rapidfuzz import fuzz  # only a miss pays for the import

    wanted = fold(selector.text or selector.label or selector.id or (selector.pattern or "").replace("*", ""))
    scored = []
    for element in screen.in_front:
        if accept is None or accept(element):
            names = [element.id, element.neighbour, *(part.text for part in element.words)]
            score = max(fuzz.WRatio(wanted, fold(name)) * min(1, len(name) / 3) for name in names)
            # Where only some elements will do, each of them is worth listing.
            if score >= 60 or accept or element.role.lower() == selector.role:
                scored.append((-score, element.index, element))
    return [element for _, _, element in sorted(scored)[:_MOST_SUGGESTIONS]]
