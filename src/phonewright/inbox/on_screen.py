"""Spots one-time codes and sign-in links on a screen, for when the inbox has not seen them or cannot be read."""

import re

from phonewright.inbox.links import find_links
from phonewright.screen import Role, Screen

# Digits that could be a code, and are not a price, a time or a year.
_MAYBE_CODE = re.compile(r"(?<![\d$€£¥])(?<!\d[.,:])(?!(?:19|20)\d\d\b)(?:\d{4,10}|\d{3}[ -]\d{3})(?![.,:]?\d)")
_SHOWS_MESSAGES = re.compile(
    r"messag|mms|sms|systemui|springboard|sceneboard|mail|android\.gm$|outlook|whatsapp|telegram", re.I
)
_MOST_CODES_IN_A_TEXT = 10


def shows_messages(app: str) -> bool:
    return bool(_SHOWS_MESSAGES.search(app))


def suspect_numbers(screen: Screen) -> set[str]:
    return {found for _, text in _texts(screen) for found in _MAYBE_CODE.findall(text)}


def codes_on(screen: Screen) -> dict[int, set[str]]:
    """By the node that shows them."""
    is_inbox = shows_messages(screen.app)
    codes: dict[int, set[str]] = {}
    texts = _texts(screen)
    if not (is_inbox or suspect_numbers(screen)):
        return codes
    from phonewright.inbox.codes import find_code, is_surely_about_a_code  # its patterns are slow to compile

    for (_, before), (index, text) in zip([(0, ""), *texts], texts, strict=False):
        # A code often stands alone, in large type, under the sentence that announces it.
        message = f"{before} {text}" if _MAYBE_CODE.fullmatch(text.strip()) else text
        if not re.search(r"\d", message) or not (is_inbox or is_surely_about_a_code(message)):
            continue
        # A grouped notification holds several messages, a line each.
        parts = dict.fromkeys([message, *message.splitlines()[:_MOST_CODES_IN_A_TEXT]])
        if found := set(filter(None, map(find_code, parts))):
            codes.setdefault(index, set()).update(found)
    return codes


def links_on(screen: Screen) -> dict[int, list[str]]:
    """By the node that shows them. What is in a field was not received."""
    texts = [(index, text) for index, text in _texts(screen) if screen.nodes[index].role is not Role.FIELD]
    is_inbox = shows_messages(screen.app)
    links: dict[int, list[str]] = {}
    for (_, before), (index, text) in zip([(0, ""), *texts], texts, strict=False):
        if found := find_links(text, before if is_inbox else "", in_message=is_inbox):
            links.setdefault(index, []).extend(found)
    return links


def _texts(screen: Screen) -> list[tuple[int, str]]:
    return [(index, text) for index, node in enumerate(screen.nodes) for text in (node.text, node.description) if text]
