"""Edits JSON as text, so that its comments, trailing commas and layout stay."""

import json
import re
from dataclasses import dataclass
from typing import Any

from phonewright.textfile import check_no_key_twice

_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", re.S)
_TRAILING_COMMA = re.compile(rf"{_STRING}|[{{\[]\s*,|(,)(?=\s*[}}\]])")
_BETWEEN = re.compile(r"[\s:,]*")
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class _Member:
    """Offsets in the text."""

    start: int
    value: int
    end: int
    comma: int | None


@dataclass(frozen=True)
class _Object:
    """The offsets of its braces, and its members in order."""

    opening: int
    closing: int
    members: dict[str, _Member]


@dataclass(frozen=True)
class JsonText:
    """One client's kind of JSON."""

    takes_comments: bool = True
    takes_trailing_commas: bool = True

    def parse(self, text: str) -> dict[str, Any]:
        bare = _blanked(_COMMENT, text)
        strict = _blanked(_TRAILING_COMMA, bare)
        for what, is_taken, before, after in (
            ("a comment", self.takes_comments, text, bare),
            ("a trailing comma", self.takes_trailing_commas, bare, strict),
        ):
            if not is_taken and before != after:
                lines = enumerate(zip(before.split("\n"), after.split("\n"), strict=True), 1)
                raise ValueError(f"line {next(n for n, (a, b) in lines if a != b)} has {what}, which it does not take")
        if not isinstance(settings := json.loads(strict) if strict.strip() else {}, dict):
            raise ValueError("it is not a JSON object")
        check_no_key_twice(strict, "The file")
        return settings

    def put(self, text: str, path: tuple[str, ...], value: Any) -> str:
        newline = "\r\n" if "\r\n" in text else "\n"
        if not _blanked(_COMMENT, text).strip():
            text += f"{newline if text and not text.endswith(newline) else ''}{{}}{newline}"
        holder, (key, *rest) = _deepest(text, path)
        for each in reversed(rest):
            value = {each: value}
        indented = re.search(r'^([ \t]+)"', text, re.M)
        step = indented[1] if indented else "  "
        last = next(reversed(holder.members.values()), None)
        outer = _indent_at(text, holder.opening)
        is_one_line = last is not None and "\n" not in text[holder.opening : holder.closing]
        starts_line = last is not None and "\n" in text[holder.opening : last.start]
        line_break = newline + (_indent_at(text, last.start) if last and starts_line else outer + step)
        written = json.dumps(value, indent=None if is_one_line else step, ensure_ascii=False).replace("\n", line_break)
        if old := holder.members.get(key):
            return text[: old.value] + written + text[old.end :]
        at = len(text[: holder.closing].rstrip())
        added = f"{' ' if is_one_line else line_break}{json.dumps(key, ensure_ascii=False)}: {written}"
        if last is None:
            return text[:at] + added + ("" if "\n" in text[at : holder.closing] else newline + outer) + text[at:]
        if last.comma:
            return f"{text[:at]}{added},{text[at:]}"
        return f"{text[: last.end]},{text[last.end : at]}{added}{text[at:]}"

    def drop(self, text: str, path: tuple[str, ...]) -> str:
        holder, _ = _deepest(text, path)
        member = holder.members[path[-1]]
        head = text[: member.start]
        tail = text[member.end : member.comma] + text[member.comma + 1 :] if member.comma else text[member.end :]
        others = [each for each in holder.members.values() if each is not member]
        if others and not member.comma and (comma := others[-1].comma):
            head = head[:comma] + head[comma + 1 :]
        if not others and head.rstrip() == text[: holder.opening + 1] and tail.lstrip().startswith("}"):
            return head.rstrip() + tail.lstrip()
        # The line break before it may be what ends a comment, so that goes only if another follows.
        return (head.rstrip() if re.match(r"[ \t]*\r?\n", tail) else head.rstrip(" \t")) + tail


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """With spaces for what the pattern's group matches, so that offsets and line numbers stay."""
    return pattern.sub(lambda found: re.sub(r"[^\r\n]", " ", found[0]) if found[1] else found[0], text)


def _indent_at(text: str, offset: int) -> str:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line.removesuffix(line.lstrip(" \t"))


def _deepest(text: str, path: tuple[str, ...]) -> tuple[_Object, tuple[str, ...]]:
    """The last object on the way to a value, and the keys that are left."""
    bare = _blanked(_COMMENT, text)
    strict = _blanked(_TRAILING_COMMA, bare)
    holder = _object_at(bare, strict, strict.index("{"))
    while len(path) > 1 and (member := holder.members.get(path[0])) and strict[member.value] == "{":
        holder, path = _object_at(bare, strict, member.value), path[1:]
    return holder, path


def _object_at(bare: str, strict: str, opening: int) -> _Object:
    def next_token(offset: int) -> int:
        between = _BETWEEN.match(strict, offset)
        return between.end() if between else offset

    members = {}
    at = next_token(opening + 1)
    while strict[at] != "}":
        key, key_end = _DECODER.raw_decode(strict, at)
        _, end = _DECODER.raw_decode(strict, value := next_token(key_end))
        comma = bare.find(",", end, following := next_token(end))
        members[key] = _Member(at, value, end, comma if comma >= 0 else None)
        at = following
    return _Object(opening, at, members)
