"""Reads the text files that users give us."""

import io
import json
import re
from pathlib import Path

from phonewright.errors import UsageError


def read_text(path: Path) -> str:
    try:
        return text_of(path.read_bytes(), str(path))
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from None


def text_of(content: bytes, name: str) -> str:
    try:
        text = content.decode()
    except UnicodeDecodeError:
        text = None
    # UTF-16 with no byte order mark decodes, with a NUL beside each letter.
    if text is None or "\0" in text:
        raise UsageError(f"{name} is not UTF-8 text.", "Save it again as UTF-8.")
    return as_saved(text)


def as_saved(text: str) -> str:
    """With no byte order mark, and one kind of line end."""
    return io.StringIO(text.removeprefix("\ufeff"), newline=None).read()


def check_no_key_twice(text: str, source: str) -> None:
    """For valid JSON. Parsers keep the last of two values without a word, and their hooks are not told the line."""
    objects: list[set[str]] = []
    for token in re.finditer(r'("(?:[^"\\]|\\.)*")(\s*:)?|[{}]', text):
        if token[0] == "{":
            objects.append(set())
        elif token[0] == "}":
            objects.pop()
        elif token[2]:
            if (key := json.loads(token[1])) in objects[-1]:
                line = text.count("\n", 0, token.start()) + 1
                raise UsageError(f"{source} has {token[1]} twice in one object, on line {line}.", "Keep one.")
            objects[-1].add(key)
