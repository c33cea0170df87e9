"""Finds values in a text however an app has spelt them, and puts marks in their place."""

import dataclasses
import html
import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from phonewright.screen import Node, Screen

CODE_MARK = "[one-time code]"
_MARK = r"\[(?:one-time code|(?:secret|sign-in link to) [\w.-]+)\]"
# Shorter values are hidden only where they stand alone, or they would eat ordinary words.
_SHORTEST_ANYWHERE = 4
# Apps group digits and change case as they echo a value.
_SEPARATOR = r"[\s\u200b-\u200f.,/()-]{0,3}"
_DIGIT_SEPARATOR = r"[\s\u200b-\u200f-]{0,3}"
# From this length, a value does not turn up by chance.
_UNMISTAKABLE = 8
# About 60 bits, whatever the case of its letters.
_UNGUESSABLE = 12
_UNGUESSABLE_DIGITS = 19


def secret_mark(name: str) -> str:
    return f"[secret {name}]"


def link_mark(host: str) -> str:
    return f"[sign-in link to {host}]"


def is_marked(text: str) -> bool:
    return CODE_MARK in text or "[secret " in text or "[sign-in link " in text


def is_guessable(value: str) -> bool:
    """Whether masking it wherever it shows would let a caller find it, by trying values until one is masked."""
    significant = re.sub(r"\s", "", value)
    return len(significant) < _UNGUESSABLE or (len(bare(value)) < _UNGUESSABLE_DIGITS and bare(value).isdecimal())


def bare(text: str) -> str:
    """The letters and digits, which are what survives an app's formatting."""
    return re.sub(r"[\W_]", "", text.casefold())


class Scrubber:
    """Replaces each of some values with its mark, in texts, data and screens."""

    def __init__(self, marks: Mapping[str, str]) -> None:
        """`marks` has each value to hide, with what to show in its place."""
        # A blank value would match everywhere.
        self._values = sorted(filter(str.strip, marks), key=len, reverse=True)
        self._marks = marks
        # Marks come first and stay, so that scrubbing twice changes nothing.
        self._pattern = re.compile("|".join([_MARK, *(f"({_pattern(value)})" for value in self._values)]), re.I)

    def text(self, text: str, shows: Callable[[str, int, int], bool] | None = None) -> str:
        """`shows` may spare a value, given its start and end in the text."""

        def replaced(found: re.Match[str]) -> str:
            value = self._values[found.lastindex - 1] if found.lastindex else None
            return found[0] if value is None or (shows and shows(value, *found.span())) else self._marks[value]

        return self._pattern.sub(replaced, text) if self._values else text

    def data(self, value: Any) -> Any:
        """The same for every string in a JSON value."""
        if isinstance(value, dict):
            return {key: self.data(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.data(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def screen(self, screen: Screen) -> Screen:
        return with_nodes(screen, [reworded(node, self.text) for node in screen.nodes]) if self._values else screen

    def holds_secret(self, text: str) -> bool:
        return self.text(text) != text


def reworded(node: Node, edit: Callable[[str], str]) -> Node:
    if not node.has_words:
        return node
    return node._replace(text=edit(node.text), description=edit(node.description), hint=edit(node.hint))


def with_nodes(screen: Screen, nodes: list[Node]) -> Screen:
    """The very same screen if nothing differs, so that what has been worked out about it is kept."""
    return screen if tuple(nodes) == screen.nodes else dataclasses.replace(screen, nodes=tuple(nodes))


def _pattern(value: str) -> str:
    words = value.split()
    if len("".join(words)) < _SHORTEST_ANYWHERE:
        return rf"(?<!\w){''.join(map(_spellings, value.strip()))}(?!\w)"
    if value.isdecimal() and len(value) < _UNMISTAKABLE:
        # A mark in the middle of a known number would give the PIN away, and one over a price would hide the price.
        return rf"(?:(?<!\d)|(?<=%[0-9a-f]{{2}})){_DIGIT_SEPARATOR.join(value)}(?!\d)"
    return rf"(?:%20|\+|{_SEPARATOR})".join(_SEPARATOR.join(map(_spellings, word)) for word in words)


def _spellings(char: str) -> str:
    """A character as itself, and as a link, a quoted string or markup would write it."""
    if char.isascii() and char.isalnum():
        return char
    escaped = {"".join(f"%{byte:02x}" for byte in char.encode()), json.dumps(char)[1:-1], html.escape(char)}
    # Dumps write an emoji as two dots on some phones.
    escaped |= {f"\\{char}", char, *[".."] * (ord(char) > 0xFFFF)}
    return f"(?:{'|'.join(map(re.escape, sorted(escaped, key=lambda each: (-len(each), each))))})"
