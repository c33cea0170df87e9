"""Finds things in a screen's text, as an agent does where no selector is at hand."""

import re
from dataclasses import dataclass

_LINE = re.compile(r'^(e\d+) (\w+)(?: "((?:[^"\\\n]|\\.)*)")?.*?(?: @(\d+),(\d+))?$', re.MULTILINE)


@dataclass(frozen=True)
class Line:
    ref: str
    role: str
    words: str
    x: int
    y: int

    @property
    def is_icon(self):
        return self.role == "Button" and not self.words


def lines(phone):
    found = _LINE.findall(phone.observe().screen)
    return [Line(ref, role, words, int(x or 0), int(y or 0)) for ref, role, words, x, y in found]


def around(phone, words):
    """The lines before and after the last one that starts with these words, each with the nearest first."""
    shown = lines(phone)
    places = [at for at, line in enumerate(shown) if _says(line, words)]
    if not places:
        raise LookupError(f'No line of the screen says "{words}".')
    return shown[: places[-1]][::-1], shown[places[-1] + 1 :]


def _says(line, words):
    """Texts that stand side by side, as a name and its handle do, are one line."""
    return line.words.split(" | ")[0] == words or (line.role == "Text" and line.words.split(" ")[1:] == [words])


def before(phone, words):
    return around(phone, words)[0]


def after(phone, words):
    return around(phone, words)[1]


def icons(some, count):
    """The first few wordless buttons, from left to right."""
    return sorted([line for line in some if line.is_icon][:count], key=lambda line: line.x)
