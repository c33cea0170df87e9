"""Reads and edits policy.toml. It is read for every action, so an edit holds at once, and a broken one stops all."""

import difflib
import re
import shutil
import tomllib
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from phonewright.errors import BadPolicy
from phonewright.policy.risk.lexicon import WordLists
from phonewright.policy.rules import Policy, any_case

_REMEDY = "Nothing will be done until the owner corrects it; `phonewright policy` checks it."
#: In lines. It bounds the search for the key that a mistake belongs to.
_LONGEST_STATEMENT = 200
_MISNAMED = ("policy.toml.txt", "Policy.toml", "policy.yaml", "policy.yml", "policy.json")


def policy_path(home: Path) -> Path:
    return home / "policy.toml"


def load_policy(home: Path) -> Policy:
    path = policy_path(home)
    if not path.exists() and not path.is_symlink():
        # Going by the defaults would silently drop the limits that the owner believes to be in force.
        if misnamed := next((home / name for name in _MISNAMED if (home / name).exists()), None):
            raise BadPolicy(f"{misnamed} is not read: the policy is TOML, in a file named {path.name}.", _REMEDY)
        return Policy()
    try:
        return _parse(path, path.read_bytes())
    except OSError as error:
        raise BadPolicy(f"{path} cannot be read: {error.strerror}.", _REMEDY) from None


def policy_text(home: Path) -> str:
    """The file as it stands, broken or not. Where there is none, one that explains each setting."""
    path = policy_path(home)
    source = path if path.exists() else files("phonewright.policy") / "policy_template.toml"
    return source.read_bytes().decode("utf-8-sig", "replace")


def check_policy(text: str) -> Policy:
    """The error for a mistake has its `line` and its `reason` among its details."""
    return _parse(policy_path(Path()), text.replace("\r\n", "\n").encode())


def edit_policy(home: Path, values: dict[str, bool | tuple[str, ...]]) -> None:
    """Sets those keys. Every other line stays as it is, and so do the comments beside the keys and in their lists."""
    import tomlkit  # only an edit needs it

    load_policy(home)
    document = tomlkit.parse(policy_text(home).replace("\r\n", "\n"))
    spellings = {_plain_key(key): key for key in document}
    added = ""
    for name, value in values.items():
        plain = value if isinstance(value, bool) else list(value)
        if name not in spellings:
            added += tomlkit.dumps({name: plain})
        elif isinstance(plain, list) and isinstance(items := document[spellings[name]], list):
            _edit_list(items, plain)
        else:
            document[spellings[name]] = plain
    # At the top, where a new line can neither fall under a heading nor part a comment from what it describes.
    save_policy(home, added + document.as_string())


def _edit_list(items: list[str], wanted: list[str]) -> None:
    for index in reversed(range(len(items))):
        if any_case(items[index]) not in wanted:
            del items[index]
    for item in wanted:
        if item not in map(any_case, items):
            items.append(item)


def save_policy(home: Path, text: str) -> None:
    """A text that is not a policy changes nothing."""
    check_policy(text)
    path = policy_path(home).resolve()
    draft = path.with_suffix(".draft")
    try:
        draft.write_bytes(text.replace("\r\n", "\n").encode())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        raise BadPolicy(f"{path} cannot be written: {error.strerror}.", "Edit it on the computer.") from None


@lru_cache(maxsize=8)
def _parse(path: Path, content: bytes) -> Policy:
    text = ""
    try:
        text = content.decode("utf-8-sig")
        return Policy.model_validate(_plain_keys(tomllib.loads(text)))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        reason = "this is not UTF-8 text; save the file as UTF-8"
    except tomllib.TOMLDecodeError as error:
        place = re.search(r" \(at (?:line (\d+), column \d+|end of document)\)", str(error))
        line = int(place[1]) if place and place[1] else len(text.rstrip().split("\n"))
        reason = str(error).replace(place[0], "") if place else str(error)
        if key := _key_at(text, line):
            reason = f"{key}: {reason[:1].lower()}{reason[1:]}"
        if odd := re.search(r"[^\S \t\r\n]|\r(?!\n)|[\u200b-\u200f]", (text.split("\n")[line - 1] + "\n")):
            reason += f"; the line holds the invisible character U+{ord(odd[0]):04X}"
        reason += ' (TOML wants name = "text in straight quotes", a number, true, false or a ["list"])'
    except ValidationError as error:
        first = error.errors()[0]
        key = [part for part in first["loc"] if isinstance(part, str)][-1]
        line = _line_of(text, key)
        reason = f"{key}: {first['msg'].removeprefix('Value error, ').replace('Input should', 'it should', 1)}"
        if isinstance(first["loc"][-1], int):
            line = _line_of_item(text, line, str(first["input"]))
        if first["type"] in ("int_type", "float_type"):
            reason = f"{key} is a {'whole ' if first['type'] == 'int_type' else ''}number, written without quotes"
        if first["type"] in ("bool_type", "bool_parsing"):
            reason = f"{key} is true or false"
        if first["type"] == "tuple_type":
            reason = f'{key} is a list, written as ["one", "another"]'
        if first["type"] == "model_type":
            reason = f"{key} is a heading, written as [{key}]"
        if first["type"] == "extra_forbidden":
            reason = _unknown_key(key, in_table=len(first["loc"]) > 1)
    except KeyError as error:
        line = _line_of(text, error.args[0])
        reason = f"{error.args[0]} is set twice"
    raise BadPolicy(f"{path}, line {line}: {reason}.", _REMEDY, line=line, reason=reason)


def _plain_key(key: str) -> str:
    return key.lower().replace("-", "_")


def _plain_keys(table: dict[str, Any]) -> dict[str, Any]:
    plain: dict[str, Any] = {}
    for key, value in table.items():
        if (name := _plain_key(key)) in plain:
            raise KeyError(name)
        plain[name] = _plain_keys(value) if isinstance(value, dict) else value
    return plain


def _unknown_key(key: str, *, in_table: bool) -> str:
    if in_table and key in Policy.model_fields:
        return f"{key} belongs above the [risk] heading"
    if not in_table and key in WordLists.model_fields:
        return f"{key} belongs under a [risk] heading"
    known = list((WordLists if in_table else Policy).model_fields)
    close = difflib.get_close_matches(key, known, n=1)
    return f"there is no key {key}; " + (f"did you mean {close[0]}" if close else f"the keys are {', '.join(known)}")


def _key_at(text: str, line: int) -> str:
    """The key of the statement that cannot be read. It starts after the most lines that can be."""
    lines = text.split("\n")
    for start in reversed(range(max(0, line - _LONGEST_STATEMENT), line)):
        try:
            tomllib.loads("".join(f"{each}\n" for each in lines[:start]))
        except tomllib.TOMLDecodeError:
            continue
        found = re.match(r"""\s*["']?([\w-]+)""", lines[start])
        return found[1] if found else ""
    return ""


def _line_of(text: str, key: str) -> int:
    sets_key = re.compile(rf"""^[^#]*?(?<![\w-]){re.escape(key).replace("_", "[-_]")}["']?\s*[=\].]""", re.I)
    return max((number for number, line in enumerate(text.split("\n"), 1) if sets_key.match(line)), default=1)


def _line_of_item(text: str, start: int, item: str) -> int:
    """A list may run over many lines."""
    lines = enumerate(text.lower().split("\n")[start - 1 :], start)
    return next((number for number, line in lines if re.search(f"[\"']{re.escape(item.lower())}[\"']", line)), start)
