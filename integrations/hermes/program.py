"""Finding the `phonewright` program, and running its commands."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

_CREDENTIAL = re.compile(r"(^|_)(KEY|APIKEY|TOKEN|SECRET|PASSWORD|PASSPHRASE|CREDENTIALS?)(_|$)", re.I)
#: They would make the program import Hermes's packages in place of its own.
_PYTHON_VARIABLES = ("PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV")
_HOW_TO_INSTALL = (
    "Install it apart from Hermes, whose pinned packages it cannot share: run `pipx install .` or `uv tool install .` "
    "in a checkout of Phonewright. If it is installed, set PHONEWRIGHT_PROGRAM to its full path in Hermes's .env "
    "file, and restart Hermes."
)
#: The plugin waits as long as a call takes. One that went on alone would be stopped by the end of its turn.
_NO_TIME_LIMIT = {"PHONEWRIGHT_CALL_SECONDS": "1000000"}


class PluginError(Exception):
    """Something to tell the user. `code` is the program's own error code, where it gave one."""

    def __init__(self, message: str, code: str = "plugin") -> None:
        super().__init__(message)
        self.code = code

    @classmethod
    def of(cls, output: str, errors: str) -> "PluginError":
        try:
            error = json.loads(output)["error"]
            return cls(f"{error['message']} {error.get('remedy') or ''}".strip(), error["code"])
        except (ValueError, LookupError, TypeError):
            last_words = errors.strip().removeprefix("error: ")[-1000:]
            return cls(last_words or "The phonewright program ended without saying why.")


def environment() -> dict[str, str]:
    return {
        name: value for name, value in os.environ.items() if not (_CREDENTIAL.search(name) or name in _PYTHON_VARIABLES)
    }


def start(*arguments: str, **options: Any) -> "subprocess.Popen[str]":
    # The program is started in several folders, and would find another policy in each.
    if (home := os.environ.get("PHONEWRIGHT_HOME")) and not (home.startswith("~") or Path(home).is_absolute()):
        raise PluginError(f"PHONEWRIGHT_HOME is {home}. Give its full path in Hermes's .env file, and restart Hermes.")
    named = os.environ.get("PHONEWRIGHT_PROGRAM", "").strip()
    if not (program := shutil.which(os.path.expanduser(named) or "phonewright")):  # noqa: PTH111
        raise PluginError(
            f"The phonewright program is not {f'at {named}' if named else 'on the PATH'}. {_HOW_TO_INSTALL}"
        )
    try:
        return subprocess.Popen(
            [Path(program).absolute(), *arguments],
            # With no terminal, this is how the program knows that a person stands behind an owner's command.
            env=environment() | {"PHONEWRIGHT_FRONT_END": "hermes"} | _NO_TIME_LIMIT,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            # Ctrl+C at Hermes's terminal is for Hermes.
            start_new_session=True,
            **options,
        )
    except (OSError, ValueError) as error:
        raise PluginError(f"{program} could not be started: {error}.") from None


def text(*arguments: str) -> str:
    """What a command prints. It gets no input, so an owner's command fails wherever a passphrase is set."""
    process = start(*arguments, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE)
    output, errors = process.communicate()
    if process.returncode:
        raise PluginError.of(output, errors)
    return output.rstrip()


def value(*arguments: str) -> Any:
    return json.loads(text("--json", *arguments))
