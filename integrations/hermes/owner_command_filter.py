"""Blocks a model from running the owner's commands in a terminal. It stops mistakes, and not a determined model."""

import json
import re
from collections.abc import Sequence
from typing import Any

_RUN_PROGRAMS = ("terminal", "process", "execute_code")
_PROGRAM = re.compile(r"\bphonewright(?:\.exe)?(?=[\s\"',])([^;|&\n]*)", re.I)
_SHARED_OPTION = re.compile(r"--json\b|(?:--device|-d)\b[\s\"',=]+[^\s\"',]+")
#: These answer for the owner, on commands that otherwise ask.
_OWNERS_OPTIONS = ("--yes", "-y", "--accept-licence", "--accept-license")


def check(owners_commands: Sequence[str], tool: str, arguments: dict[str, Any]) -> dict[str, str] | None:
    if tool not in _RUN_PROGRAMS:
        return None
    text = "\n".join(each if isinstance(each, str) else json.dumps(each) for each in arguments.values())
    for rest in _PROGRAM.findall(text.replace("\\\n", " ")):
        words = " ".join(re.findall(r"[\w./-]+", _SHARED_OPTION.sub(" ", rest))) + " "
        names = [each for each in owners_commands if words.startswith(f"{each} ")]
        if name := next(iter(names + [f"... {each}" for each in _OWNERS_OPTIONS if each in words.split()]), None):
            message = f"`phonewright {name}` is the owner's to run, never yours. Tell them; they can also use /phone."
            return {"action": "block", "message": message}
    return None
