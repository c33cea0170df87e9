"""Writes calls out as Python that a person would be glad to edit."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate
from typing import Any

from phonewright.actions import VERBS
from phonewright.screen import as_whole_words, fold, plain, tokens
from phonewright.screen.select import literal
from phonewright.screen.widgets.dates import dates_in, time_in

TEXT_COMES_FIRST = {
    name for name, verb in VERBS.items() if verb.positional[:1] == ("text",) and "text" not in verb.model_fields
}
#: How a comment on a step that may not replay begins.
WARNING = "# Check this:"
WORD_PARTS = ("text", "label", "inside", "right_of", "below")
_PROMPTING = re.compile(
    r"^(please )?(enter|type|input|write|add|choose|select|pick)( in)? (your |an? |the )?|^your | here\W*$| \(.*\)"
    r"|^请?(在此)?(输入|填写|选择)(你的|您的)?|を入力(してください)?|[을를]? 입력\w*"
)
_MOST_WORDS = 3
_LONGEST_NAME = 24


@dataclass(frozen=True)
class Param:
    name: str

    def __repr__(self) -> str:
        return f"PARAMS[{literal(self.name)}]"


@dataclass(frozen=True)
class Source:
    """An expression, as it is written."""

    text: str

    def __repr__(self) -> str:
        return self.text


def source_of(code: str, node: ast.expr | ast.stmt | ast.keyword) -> str:
    """A node as it is written. `ast.get_source_segment` would split the whole code again for each node."""
    encoded, starts = _line_starts(code)
    end = starts[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)
    return encoded[starts[node.lineno - 1] + node.col_offset : end].decode()


@lru_cache(maxsize=1)
def _line_starts(code: str) -> tuple[bytes, list[int]]:
    encoded = code.encode()
    return encoded, [0, *accumulate(map(len, encoded.splitlines(keepends=True)))]


def call(verb: str, *args: Any, **kwargs: Any) -> str:
    if verb in TEXT_COMES_FIRST and "text" in kwargs:
        args = (kwargs.pop("text"), *args)
    written = [*map(_value, args), *(f"{name}={_value(value)}" for name, value in kwargs.items())]
    return f"{verb}({', '.join(written)})"


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(key)}: {_value(item)}" for key, item in value.items()) + "}"
    return literal(tuple(value) if isinstance(value, list) else value)


@dataclass
class Script:
    """A routine's code as it is being written: its parameters and its lines."""

    params: dict[str, str] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)
    #: What someone chose to call each parameter instead. One that is called nothing becomes a fixed text.
    names: Mapping[str, str] = field(default_factory=dict)
    #: The parameters that someone asked for. Wherever such a value was typed, set or tapped, it stands for that.
    chosen: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.params |= self.chosen

    def param(self, label: str, value: str) -> Param | str:
        """One parameter for each value of each field, named after the field."""
        if chosen := self.chosen_param(value):
            return chosen
        name = label
        number = 1
        while self.params.setdefault(name, value) != value:
            number += 1
            name = f"{label}_{number}"
        return self._written(name)

    def chosen_param(self, value: str) -> Param | None:
        """A date or a time may have been given in another spelling than the screen's."""
        for name, given in self.chosen.items():
            days = dates_in(given)
            is_that_day = bool(days & dates_in(value))
            if is_that_day and len(days) > 1 and given != value:
                self.params[name] = value
            if fold(given) == fold(value) or is_that_day or (time_in(given) and time_in(given) == time_in(value)):
                return Param(name)
        return None

    def with_params(self, parts: dict[str, Any]) -> dict[str, Any]:
        """A selector that names what was typed earlier, such as a search result, follows that parameter."""
        return {key: self._following(part) if key in WORD_PARTS else part for key, part in parts.items()}

    def as_param(self, value: str) -> Param | str:
        """The parameter that has this value, if one does."""
        return next((Param(name) for name, each in self._declared().items() if each == value), value)

    def _following(self, words: Any) -> Any:
        if isinstance(words, dict):
            return self.with_params(words)
        for name, value in self._declared().items():
            # A typed "1" is not the "1" of every button.
            if fold(value) == fold(words) and (name in self.chosen or not value.isdigit()):
                return Param(name)
        for name, value in self.chosen.items():
            if found := re.search(as_whole_words(value), words):
                ends = (words[: found.start()], words[found.end() :])
                head, tail = (literal(end)[1:-1].replace("{", "{{").replace("}", "}}") for end in ends)
                return Source(f'''f"{head}{{PARAMS['{name}']}}{tail}"''')
        return words

    def _written(self, name: str) -> Param | str:
        chosen = self.names.get(name, name)
        return Param(chosen) if chosen else self.params[name]

    def _declared(self) -> dict[str, str]:
        return {chosen: value for name, value in self.params.items() if (chosen := self.names.get(name, name))}

    def __str__(self) -> str:
        return declared(self._declared()) + "\n".join(self.lines) + "\n"


@dataclass
class PatchScript(Script):
    """For steps that go into a routine that exists. It uses that routine's parameters, and adds none."""

    def param(self, label: str, value: str) -> Param | str:
        return next((Param(name) for name, each in self.params.items() if each == value), value)


def declared(defaults: Mapping[str, Any]) -> str:
    """The declaration of these parameters, with an empty line after it."""
    lines = "".join(f"    {literal(name)}: {literal(value)},\n" for name, value in defaults.items())
    return f"PARAMS = {{\n{lines}}}\n\n" if lines else ""


def name_from(*labels: str) -> str:
    """A short name for a value, from the first of its labels that is one once its prompting is left out."""
    phrases = [[word for word in tokens(_PROMPTING.sub("", plain(label))) if word.isalnum()] for label in labels]
    phrases = [words for words in phrases if words and not words[0].isdigit()]
    joined = [re.sub(r"(?<=[^\x00-\x7f])_(?=[^\x00-\x7f])", "", "_".join(words)) for words in phrases]
    short = [name for name in joined if name.count("_") < _MOST_WORDS and len(name.encode()) <= _LONGEST_NAME]
    return short[0] if short else "_".join(phrases[0][-2:]) if phrases else "value"
