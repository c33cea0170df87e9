"""What every dump reader needs."""

import codecs
import json
import re
from typing import Any

from phonewright.errors import UnreadableDump
from phonewright.screen.geometry import Box

MAX_BYTES = 16 * 2**20
MAX_DEPTH = 1000
PASSWORD_WORDS = re.compile(
    r"\b(password|passcode|pin|contraseña|passwort|senha|passe|пароль)\b|密[码碼]|パスワード|비밀번호", re.I
)
_BOUNDS = re.compile(r"\[(-?\d{1,10}),(-?\d{1,10})\]\[(-?\d{1,10}),(-?\d{1,10})\]")
#: What web frameworks number as they draw: React's `:r1:`, a counter after a framework's name, or a random part.
_GENERATED_ID = re.compile(
    r"[:«][rR]\w+[:»]|(?:^|\W|_)_[rR]_\w+_|\d{5}|(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{8}"
    r"|^(?:react|ember|mui|radix|headlessui|downshift|mat|cdk|ng|ion|ext|yui|gwt|rc|el|v|ui-id|uid|id|j_idt?|dp|mantine)"
    r"(?:[-_][\w-]*?)?\d+(?:[-_][\w-]*)?$"
)
_OBFUSCATED_IDS = ("0_resource_name_obfuscated", "(name removed)")


def parse_bounds(text: str) -> Box:
    found = _BOUNDS.fullmatch(text)
    return Box(*map(int, found.groups())) if found else Box(0, 0, 0, 0)


def parse_number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else 0


def lasting_id(name: str) -> str:
    """An id without its package. Empty for one that is another at each start, or that every view has."""
    _, is_compiled, name = name.rpartition(":id/")
    return "" if name in _OBFUSCATED_IDS or (not is_compiled and _GENERATED_ID.search(name)) else name


def as_utf8(dump: bytes, remedy: str) -> bytes:
    if len(dump) > MAX_BYTES:
        raise UnreadableDump("The dump is larger than 16 MiB, far more than any real screen.", remedy)
    if dump.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        # What PowerShell's `>` writes.
        return dump.decode("utf-16", "replace").encode()
    return dump.removeprefix(codecs.BOM_UTF8)


def too_deep(remedy: str) -> UnreadableDump:
    return UnreadableDump("The dump is nested more than 1,000 levels deep, unlike any real screen.", remedy)


def parse_json(dump: bytes, remedy: str) -> Any:
    text = dump.decode(errors="replace")
    try:
        return json.JSONDecoder(strict=False).raw_decode(text, max(0, text.find("{")))[0]
    except RecursionError:
        raise too_deep(remedy) from None
    except ValueError as error:
        raise UnreadableDump(f"The dump is cut off, or is not well-formed JSON: {error}.", remedy) from None


def text_of(value: object) -> str:
    """A value as text, with surrogates joined. Half of an emoji, which could not be stored, is replaced."""
    text = "" if value is None or isinstance(value, dict | list) else str(value)
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def is_password_prompt(text: str) -> bool:
    return bool(PASSWORD_WORDS.search(text)) and not re.search(r"[^\w\s*:.…'’]|[\d_]", text)
