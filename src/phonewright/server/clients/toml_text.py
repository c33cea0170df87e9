"""Edits TOML as text. A comment stays even where the table above it goes, since it may be about the table below."""

import json
import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class _Statement:
    """A table's header, or a key and its value. A comment or a blank line has no path."""

    text: str
    path: tuple[str, ...] = ()
    is_header: bool = False


class TomlText:
    """TOML, in which a server is a table."""

    def parse(self, text: str) -> dict[str, Any]:
        # As text, since nan would differ from itself when the file is compared with its edit.
        return tomllib.loads(text, parse_float=lambda each: each if "nan" in each else float(each))

    def put(self, text: str, path: tuple[str, ...], value: Any) -> str:
        newline = "\r\n" if "\r\n" in text else "\n"
        if len(path) == 2:
            text = self.drop(text, path)
            lines = [f"[{'.'.join(map(_key, path))}]", *(_pair(*each) for each in value.items())]
            if not text or text.endswith("\n"):
                return text + (newline if text else "") + newline.join(lines) + newline
            return text + newline * 2 + newline.join(lines)
        statements = _statements(text)
        header = next((at for at, each in enumerate(statements) if each.is_header and each.path == path[:-1]), None)
        if header is None:
            section, name, key = path
            return self.put(text, (section, name), self.parse(text)[section][name] | {key: value})
        at = next((at for at, each in enumerate(statements) if each.path == path and not each.is_header), header + 1)
        before = self.drop("".join(each.text for each in statements[:at]), path)
        after = "".join(each.text for each in statements[at:] if each.path[: len(path)] != path)
        return f"{before}{'' if before.endswith(chr(10)) else newline}{_pair(path[-1], value)}{newline}{after}"

    def drop(self, text: str, path: tuple[str, ...]) -> str:
        kept: list[str] = []
        for each in _statements(text):
            if each.path[: len(path)] != path:
                kept.append(each.text)
            elif each.is_header and kept and not kept[-1].strip():
                kept.pop()
        left = "".join(kept)
        return left if text.endswith("\n") else left.removesuffix("\n").removesuffix("\r")


def _statements(text: str) -> list[_Statement]:
    statements = []
    table: tuple[str, ...] = ()
    lines = ""
    for line in re.findall(r"[^\n]*\n|[^\n]+", text):
        lines += line
        # A value goes on over as many lines as it takes to parse.
        with suppress(tomllib.TOMLDecodeError):
            if not tomllib.loads(lines):
                statements.append(_Statement(lines))
            elif lines.lstrip().startswith("["):
                table = _keys(lines)
                statements.append(_Statement(lines, table, is_header=True))
            else:
                key = re.findall(r"""(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^="'])+""", lines)[0]
                statements.append(_Statement(lines, table + _keys(f"[{key}]")))
            lines = ""
    return statements


def _keys(header: str) -> tuple[str, ...]:
    keys = []
    tables: Any = tomllib.loads(header)
    while isinstance(tables, dict) and tables:
        [(key, tables)] = tables.items()
        keys.append(key)
    return tuple(keys)


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _value(key)


def _pair(key: str, value: Any) -> str:
    return f"{_key(key)} = {_value(value)}"


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(_pair(*each) for each in value.items())} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    return json.dumps(value, ensure_ascii=False)
