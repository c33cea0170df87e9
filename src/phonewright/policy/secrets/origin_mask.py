"""Masks short secrets and codes by where they came from, so that a right guess looks like a wrong one.

A value is hidden in the field that the gate filled and wherever that app echoes it, and a code on any screen. What an
agent supplied is shown as it was supplied. Where a text could be either, a guess of the value's length is hidden too.
"""

import re
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import accumulate, groupby

from phonewright.policy.secrets.masking import CODE_MARK, Scrubber, bare, is_guessable, reworded, with_nodes
from phonewright.policy.secrets.origins import Entered, Origins, Supplied, field_key
from phonewright.screen import Flag, Node, Role, Screen

#: This many characters around a value show that it is part of a longer text which an agent supplied.
_CONTEXT = 12
_SHORTEST_PART = 4
_SHORTEST_ECHO = 3
#: No message holds this many numbers of a code's length, but a page of guesses does.
_MANY_NUMBERS = 20
_CUT = ("…", "...")


def is_made_of(text: str, value: str) -> bool:
    """Whether it may be the value after a field has dropped, cut or doubled characters, and not bullets or a hint."""
    from rapidfuzz.distance import LCSseq

    return LCSseq.similarity(text.casefold(), value.casefold()) >= max(_SHORTEST_ECHO, len(text) / 2)


class OriginMask:
    """For one app's screens or, with no app, for a log, a file or a command's output."""

    def __init__(self, origins: Origins, app: str | None, entered: Sequence[Entered], codes: Collection[str]) -> None:
        self._origins = origins
        self._app = app
        self._entered = entered
        self._marks = dict.fromkeys(codes, CODE_MARK) | {each.value: each.mark for each in entered}
        #: For each value, and each guess that is treated like one, the entries that it may be an echo of.
        self._entries: dict[str, list[Entered]] = {}
        for each in entered:
            self._entries.setdefault(each.value, []).append(each)

    def text(self, text: str) -> str:
        letters = _Letters([text])
        return Scrubber(self._marks).text(text, lambda value, start, end: self._shows(value, letters, 0, start, end))

    def screen(self, screen: Screen, serial: str, announced: Mapping[int, Collection[str]]) -> Screen:
        """`announced` has the codes that nodes give away by their own wording, whoever wrote it."""
        if not (self._marks or announced):
            return screen
        fields = {each.index: field_key(screen, each) for each in screen.elements if each.role is Role.FIELD}
        held = self._held(screen, serial, fields)
        letters = _Letters([f"{node.text} {node.description}" for node in screen.nodes])
        self._add_guesses(letters)
        scrubber = Scrubber(self._marks)
        nodes = list(screen.nodes)
        for index, node in enumerate(screen.nodes):
            if codes := announced.get(index):
                node = reworded(node, Scrubber(dict.fromkeys(codes, CODE_MARK)).text)
            nodes[index] = reworded(
                node, partial(self._masked, scrubber, screen, letters, index, fields.get(index, ""))
            )
            if index in held:
                nodes[index] = nodes[index]._replace(text=held[index])
        for run, spelt in _spelt_out(screen):
            value = next((each for each in self._marks if each in spelt), None) or self._begun_by(spelt)
            shown = value if value and value in spelt else spelt
            if value and not any(bare(shown) in each.text for each in self._short_or_starting(bare(shown))):
                for index in run:
                    nodes[index] = nodes[index]._replace(text=self._marks[value], description="")
        return with_nodes(screen, nodes)

    @cached_property
    def _supplied(self) -> list[Supplied]:
        return self._origins.supplied(self._app)

    def _add_guesses(self, letters: "_Letters") -> None:
        for entry in (each for each in self._entered if is_guessable(each.value)):
            shape = _shape(entry.value)
            guesses = (each for each in self._supplied if each.written and _shape(each.text) == shape)
            for guess in (each for each in guesses if letters.hold(each.text)):
                # As it was written, and as an app that drops signs would repeat it.
                for spelling in {guess.written, re.sub(r"^\W+|\W+$", "", guess.written), guess.text}:
                    self._marks.setdefault(spelling, entry.mark)
                    self._entries.setdefault(spelling, []).append(entry)

    def _held(self, screen: Screen, serial: str, fields: Mapping[int, str]) -> dict[int, str]:
        """A field that the gate filled is masked whatever it holds, or editing it would show the value bit by bit."""
        marks = self._origins.held(serial, self._app or "") if self._entered and fields else {}
        held = {index: marks[key] for index, key in fields.items() if key in marks}
        emptied = [index for index in held if self._is_empty(screen.nodes[index])]
        if emptied:
            self._origins.hold(serial, self._app or "", [fields[index] for index in emptied], None)
        held = {index: mark for index, mark in held.items() if index not in emptied and bare(screen.nodes[index].text)}
        for entry in (each for each in self._entered if each.is_plain and each.field in map(fields.get, held)):
            if any(each.at > entry.at for each in self._supplied):
                self._origins.note_entered(self._app or "", entry._replace(at=time.time()))
        return held

    def _is_empty(self, field: Node) -> bool:
        may_be_hint = Flag.MAYBE_HINT in field.flags and len(field.text) > 1 and field.text[0].isalpha()
        is_hint = may_be_hint and not any(is_made_of(field.text, each.value) for each in self._entered)
        # Some phones report a password field as empty whatever it holds.
        return is_hint or not (field.text or Flag.PASSWORD in field.flags)

    def _masked(
        self, scrubber: Scrubber, screen: Screen, letters: "_Letters", index: int, field: str, text: str
    ) -> str:
        node = screen.nodes[index]
        offset = len(node.text) + 1 if text == node.description != node.text else 0

        def shows(value: str, start: int, end: int) -> bool:
            around = (text[:start], text[end:])
            # A bare value is known by the words before it.
            caption = "" if bare("".join(around)) else _words_before(screen, index)
            place = (node.id, field, caption, *around, self._marks[value])
            is_agents_field = bool(field) and any(each.field == field for each in self._supplied)
            if self._shows(value, letters, index, offset + start, offset + end, is_agents_field=is_agents_field):
                return is_agents_field or not self._origins.is_echo(self._app or "", place)
            self._origins.note_echo(self._app or "", place)
            return False

        masked = scrubber.text(text, shows)
        # A line that is cut with an ellipsis shows only the start of a value.
        if masked == text and text.endswith(_CUT) and len(start := text.rstrip("….")) >= _SHORTEST_PART:
            value = self._begun_by(start)
            return self._marks[value] if value and not shows(value, 0, len(start)) else text
        return masked

    def _shows(
        self, value: str, letters: "_Letters", index: int, start: int, end: int, *, is_agents_field: bool = False
    ) -> bool:
        """Whether this occurrence of a value is an agent's own text."""
        from rapidfuzz.distance import Postfix, Prefix

        if value not in self._entries and letters.is_in_list_of_numbers(index, start, len(value)):
            return True
        before, found, after = letters.around(index, start, end)
        entries = () if is_agents_field else self._entries.get(value, ())
        is_cut = len(found) < len(bare(value))
        for each in self._supplied:
            # An app may have padded, filtered or cut a short text.
            is_loose = len(each.text) <= len(found) + _CONTEXT and not any(_goes_along(each, e) for e in entries)
            if found and ((is_loose and found in each.text) or (is_cut and each.text.startswith(found))):
                return True
            for at in _starts(found, each.text):
                left = Postfix.similarity(before, each.text[max(0, at - _CONTEXT) : at])
                right = Prefix.similarity(after, each.text[at + len(found) : at + len(found) + _CONTEXT])
                if left + right >= min(_CONTEXT, len(each.text) - len(found)) > 0:
                    return True
        return False

    def _short_or_starting(self, found: str) -> Iterator[Supplied]:
        return (e for e in self._supplied if len(e.text) <= len(found) + _CONTEXT or e.text.startswith(found))

    def _begun_by(self, start: str) -> str | None:
        return next((each.value for each in self._entered if each.value.startswith(start)), None)


class _Letters:
    """The letters and digits of some texts in one run, since an app may split what it was given into lines."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts

    def around(self, index: int, start: int, end: int) -> tuple[str, str, str]:
        """Those just before a part of one text, those of the part, and those just after it."""
        text = self._texts[index]
        run, offsets = self._run
        reach = _CONTEXT * 8
        before = run[max(0, offsets[index] - _CONTEXT) : offsets[index]] if start <= reach else ""
        after = run[offsets[index + 1] :][:_CONTEXT] if len(text) - end <= reach else ""
        before += bare(text[max(0, start - reach) : start])
        return before[-_CONTEXT:], bare(text[start:end]), (bare(text[end : end + reach]) + after)[:_CONTEXT]

    def hold(self, letters: str) -> bool:
        return letters in self._run[0]

    def is_in_list_of_numbers(self, index: int, start: int, length: int) -> bool:
        reach = _MANY_NUMBERS * (length + 3)
        near = self._texts[index][max(0, start - reach) : start + reach]
        return len(set(re.findall(rf"(?<![\d.:])\d{{{length}}}(?![\d.:])", near))) >= _MANY_NUMBERS

    @cached_property
    def _run(self) -> tuple[str, list[int]]:
        pieces = list(map(bare, self._texts))
        return "".join(pieces), list(accumulate(map(len, pieces), initial=0))


def _shape(text: str) -> tuple[int, bool]:
    return len(bare(text)), bare(text).isdecimal()


def _goes_along(supplied: Supplied, entry: Entered) -> bool:
    """Whether the app may echo the two alike: they went into one field, or the entry's was the last to be on show.

    A code is spent once it is entered, and an amount that was typed before it must stay readable.
    """
    if entry.field and supplied.field == entry.field:
        return True
    return entry.is_plain and entry.mark != CODE_MARK and supplied.at < entry.at


def _starts(part: str, whole: str) -> Iterator[int]:
    return (found.start() for found in re.finditer(f"(?={re.escape(part)})", whole)) if part else iter(())


def _words_before(screen: Screen, index: int) -> str:
    return next((node.text for node in reversed(screen.nodes[:index]) if node.text), "")


def _spelt_out(screen: Screen) -> Iterator[tuple[list[int], str]]:
    """Each row of boxes with a character in each, and what it spells. A keypad's keys are controls, not boxes."""
    keys = {element.index for element in screen.elements if element.takes_taps and element.role is not Role.FIELD}
    worded = (index for index, node in enumerate(screen.nodes) if node.text)
    for single, group in groupby(worded, lambda index: len(screen.nodes[index].text) == 1):
        run = list(group)
        in_fields = all(screen.nodes[index].role is Role.FIELD for index in run)
        if single and (len(run) >= _SHORTEST_PART or (in_fields and len(run) > 1)):
            on_keys = {next((at for at in screen.tree.lineage(index) if at in keys), None) for index in run}
            if len(on_keys) == 1:
                yield run, "".join(screen.nodes[index].text for index in run)
