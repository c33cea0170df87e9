"""A routine's memory as it would be, had it been taught with this run's values."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from phonewright.routines.memory import Memory, RecordedTarget
from phonewright.screen import Screen, as_whole_words, fold
from phonewright.screen.select import Selector


class AdaptedMemory:
    """Gives the sightings for a call, and takes a repair back to the defaults, which the memory is kept for."""

    def __init__(self, memory: Memory, defaults: Mapping[str, Any], values: Mapping[str, Any]) -> None:
        self._memory = memory
        self._swap = _Swap.of(defaults, values)
        #: By the identity of each copy: the copy, and what it was made from.
        self._originals: dict[int, tuple[RecordedTarget, RecordedTarget]] = {}

    def of(self, verb: str | None, selector: Selector, line: int | None, *, is_computed: bool) -> list[RecordedTarget]:
        """Where the selector `is_computed` from a value, those that have the default in its place come first."""
        own = self._under(verb, selector, line)
        if self._swap is None:
            return own
        taught = self._swap.undone().selector(selector)
        if taught == selector:
            # The value may still stand around it, as in the title of its page.
            return [self._copy(each, self._swap.recorded(each)) for each in own]
        recorded = self._under(verb, taught, line) if is_computed else []
        adapted = (replace(self._swap.recorded(each), selector=selector, is_adapted=True) for each in recorded)
        return [*map(self._copy, recorded, adapted), *own]

    def place_of(self, recorded: RecordedTarget) -> int:
        original = self._originals.get(id(recorded), (recorded, recorded))[1]
        return next(at for at, each in enumerate(self._memory.targets) if each is original)

    def for_the_defaults(self, new: RecordedTarget, in_place_of: RecordedTarget) -> RecordedTarget:
        is_copy = self._swap is not None and id(in_place_of) in self._originals
        return replace(self._swap.undone().recorded(new), is_adapted=False) if self._swap and is_copy else new

    def _under(self, verb: str | None, selector: Selector, line: int | None) -> list[RecordedTarget]:
        alike = (each for each in self._memory.targets if each.selector == selector and verb in (None, each.verb))
        return [each for each in alike if line is None or each.line in (None, line)]

    def _copy(self, original: RecordedTarget, copy: RecordedTarget) -> RecordedTarget:
        self._originals[id(copy)] = copy, original
        return copy


class _Swap:
    """Puts each of some words in place of another, and that one in its place, since a list may show both."""

    def __init__(self, pairs: Mapping[str, str]) -> None:
        self._pairs = dict(pairs)
        both_ways = {new: old for old, new in pairs.items()} | self._pairs
        self._words = {old.lower(): new for old, new in both_ways.items()}
        self._pattern = re.compile("|".join(map(as_whole_words, sorted(both_ways, key=len, reverse=True))), re.I)

    @classmethod
    def of(cls, defaults: Mapping[str, Any], values: Mapping[str, Any]) -> "_Swap | None":
        """From the defaults to a run's values. None where those are the same."""
        given = ((str(defaults[name]), str(value)) for name, value in values.items() if defaults.get(name) is not None)
        pairs = {old: new for old, new in given if old != new and fold(old) and fold(new)}
        return cls(pairs) if pairs else None

    def undone(self) -> "_Swap":
        return _Swap({new: old for old, new in self._pairs.items()})

    def selector(self, selector: Selector) -> Selector:
        parts = {key: self.selector(part) for key, part in selector if isinstance(part, Selector)}
        words = {key: self._text(said) for key in ("text", "label") if (said := getattr(selector, key))}
        return selector.model_copy(update=parts | words)

    def recorded(self, recorded: RecordedTarget) -> RecordedTarget:
        return replace(
            recorded,
            selector=self.selector(recorded.selector),
            found_by=recorded.found_by and self.selector(recorded.found_by),
            screen=self._screen(recorded.screen),
            before=recorded.before and self._screen(recorded.before),
        )

    def _screen(self, screen: Screen) -> Screen:
        nodes = (n._replace(text=self._text(n.text), description=self._text(n.description)) for n in screen.nodes)
        return replace(screen, nodes=tuple(nodes))

    def _text(self, text: str) -> str:
        return self._pattern.sub(lambda found: self._words.get(found[0].lower(), found[0]), text)
