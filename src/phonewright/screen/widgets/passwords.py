"""Password fields whose text the app shows, as after a tap on "Show"."""

import dataclasses

from phonewright.screen.element import Element
from phonewright.screen.model import Screen
from phonewright.screen.parse.common import is_password_prompt
from phonewright.screen.tree import Flag, Role
from phonewright.screen.words import has_words

_MOST_WORDS = 3


def is_password_field(element: Element) -> bool:
    """Whether its flag or its name says so. In India, a "PIN code" is part of an address."""
    name = element.name
    is_named = is_password_prompt(name) and len(name.split()) <= _MOST_WORDS and not has_words(name, "pin code")
    return Flag.PASSWORD in element.flags or (element.role is Role.FIELD and is_named)


def without_shown_passwords(screen: Screen) -> Screen:
    shown = {
        each.index
        for each in screen.elements
        if each.role is Role.FIELD and each.value and not each.flags & {Flag.PASSWORD, Flag.MAYBE_HINT}
        if is_password_field(each)
    }
    nodes = (node._replace(text="•" * len(node.text)) if at in shown else node for at, node in enumerate(screen.nodes))
    return dataclasses.replace(screen, nodes=tuple(nodes)) if shown else screen
