"""A routine's memory as it would be, had it been taught with this run's values."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from phonewright.routines.memory import Sighting
from phonewright.screen.model import Screen
from phonewright.screen.selector import Selector
from phonewright.screen.words import as_whole_words, fold


class Swap:
    """Puts each of some words in place of another, and that one in its place, since a list may show both."""

    def __init__(self, pairs: Mapping[str, str]) -> None:
        self._pairs = dict(pairs)
        both_ways = {new: old for old, new in pairs.items()} | self._pairs
        self._words = {old.lower(): new for old, new in both_ways.items()}
        self._pattern = re.compile("|".join(map(as_whole_words, sorted(both_ways, key=len, reverse=True))), re.I)

    @classmethod
    def of(cls, selector: Selector, defaults: Mapping[str, Any], values: Mapping[str, Any]) -> "Swap | None":
        """From the defaults to those of the run's values that the selector has in it."""
        changed = (
            (str(defaults[name]), str(value)) for name, value in values.items() if defaults.get(name) is not None
        )
        pairs = {
            old: new
            for old, new in changed
            if old != new and fold(old) and fold(new)
            if any(re.search(as_whole_words(new), words) for words in selector.words)
        }
        return cls(pairs) if pairs else None

    def undone(self) -> "Swap":
        return Swap({new: old for old, new in self._pairs.items()})

    def selector(self, selector: Selector) -> Selector:
        parts = {key: self.selector(part) for key, part in selector if isinstance(part, Selector)}
        words = {key: self._text(said) for key in ("text", "label") if (said := getattr(selector, key))}
        return selector.model_copy(update=parts | words)

    def sighting(self, sighting: Sighting) -> Sighting:
        return replace(
            sighting,
            selector=self.selector(sighting.selector),
            found_by=sighting.found_by and self.selector(sighting.found_by),
            screen=self._screen(sighting.screen),
            before=sighting.before and self._screen(sighting.before),
            is_adapted=not sighting.is_adapted,
        )

    def _screen(self, screen: Screen) -> Screen:
        nodes = (n._replace(text=self._text(n.text), description=self._text(n.description)) for n in screen.nodes)
        return replace(screen, nodes=tuple(nodes))

    def _text(self, text: str) -> str:
        return self._pattern.sub(lambda found: self._words.get(found[0].lower(), found[0]), text)
