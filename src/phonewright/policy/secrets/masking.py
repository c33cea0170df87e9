"""Takes secrets and one-time codes out of text and screens, before anything else sees them."""

import dataclasses
import html
import json
import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from phonewright.screen import Flag, Node, Role, Screen

CODE_MARK = "[one-time code]"
# Shorter values are hidden only where they stand alone, or they would eat ordinary words.
_SHORTEST_ANYWHERE = 4
# Apps group digits and change case as they echo a value.
_SEPARATOR = r"[\s\u200b-\u200f.,/()-]{0,3}"
_DIGIT_SEPARATOR = r"[\s\u200b-\u200f-]{0,3}"
# From this length, a value does not turn up by chance.
_UNMISTAKABLE = 8


def secret_mark(name: str) -> str:
    return f"[secret {name}]"


def is_marked(text: str) -> bool:
    return CODE_MARK in text or "[secret " in text


class Scrubber:
    """Replaces each known secret or code with its mark, in texts, data and screens."""

    def __init__(self, marks: Mapping[str, str]) -> None:
        """`marks` has each value to hide, with what to show in its place."""
        # A blank value would match everywhere.
        self._marks = {value: marks[value] for value in sorted(marks, key=len, reverse=True) if value.strip()}
        # Marks come first and map to themselves, so that scrubbing twice changes nothing.
        known = [f"({re.escape(mark)})" for mark in self._marks.values()]
        self._pattern = re.compile("|".join(known + [f"({_pattern(value)})" for value in self._marks]), re.I)
        self._replacements = [*self._marks.values()] * 2

    def text(self, text: str) -> str:
        if not self._marks:
            return text
        return self._pattern.sub(lambda found: self._replacements[(found.lastindex or 1) - 1], text)

    def holds_secret(self, text: str) -> bool:
        """Whether a secret is written out in this source code. A word or a PIN counts only as a whole string."""
        return any(
            re.search(_pattern(value) if _is_unmistakable(value) else f"[\"']{_pattern(value)}[\"']", text)
            for value, mark in self._marks.items()
            if mark != CODE_MARK
        )

    def data(self, value: Any) -> Any:
        """The same for every string in a JSON value."""
        if isinstance(value, dict):
            return {key: self.data(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.data(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def screen(self, screen: Screen) -> Screen:
        if not self._marks:
            return screen
        nodes = [self._node(node) for node in screen.nodes]
        for index, mark in self._spelt_out(screen):
            nodes[index] = nodes[index]._replace(text=mark, description="")
        return screen if tuple(nodes) == screen.nodes else dataclasses.replace(screen, nodes=tuple(nodes))

    def _node(self, node: Node) -> Node:
        if not node.has_words:
            return node
        text = self.text(node.text)
        if node.role is Role.FIELD and text == node.text:
            text = self._nearly(text) or text
        # A field with a length limit, or a line cut with an ellipsis, shows only the start of a value.
        cut_short = node.role is Role.FIELD or text.endswith(("…", "..."))
        if cut_short and text == node.text and len(start := text.rstrip("….")) >= _SHORTEST_ANYWHERE:
            whole = (
                None if Flag.MAYBE_HINT in node.flags and start.isalpha() and start.istitle() else self._begun_by(start)
            )
            text = whole or text
        return node._replace(text=text, description=self.text(node.description), hint=self.text(node.hint))

    def _nearly(self, text: str) -> str | None:
        """A PIN that its field has written as an amount, or that gained a digit from a doubled key."""
        digits = re.sub(r"\W", "", text)
        near = (digits, digits[1:], digits[:-1]) if digits.isdecimal() and len(digits) >= _SHORTEST_ANYWHERE else ()
        return next((self._marks[each] for each in near if each in self._marks), None)

    def _begun_by(self, start: str) -> str | None:
        return next((mark for value, mark in self._marks.items() if value.startswith(start)), None)

    def _spelt_out(self, screen: Screen) -> Iterator[tuple[int, str]]:
        """A value in split boxes, one character to a node. Keypads spell nothing: their keys are controls."""
        keys = {element.index for element in screen.elements if element.takes_taps and element.role is not Role.FIELD}
        worded = [(index, node) for index, node in enumerate(screen.nodes) if node.text]
        for single, group in groupby(worded, lambda each: len(each[1].text) == 1):
            run = list(group)
            spelt = "".join(node.text for _, node in run)
            in_fields = all(node.role is Role.FIELD for _, node in run)
            on_keys = len({next((at for at in screen.tree.lineage(index) if at in keys), None) for index, _ in run}) > 1
            if single and not on_keys and (len(run) >= _SHORTEST_ANYWHERE or (in_fields and len(run) > 1)):
                whole = next((mark for value, mark in self._marks.items() if value in spelt), None)
                if mark := whole or self._begun_by(spelt):
                    yield from ((index, mark) for index, _ in run)


def _is_unmistakable(value: str) -> bool:
    return len(value) >= _UNMISTAKABLE and not value.isalpha()


def _pattern(value: str) -> str:
    words = value.split()
    if len("".join(words)) < _SHORTEST_ANYWHERE:
        return rf"(?<!\w){''.join(map(_spellings, value.strip()))}(?!\w)"
    if value.isdecimal() and not _is_unmistakable(value):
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
