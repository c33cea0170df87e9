"""The `phonewright` program: it runs one command, and turns an error into a message and an exit code."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

import typer

from phonewright.cli.app import app as root
from phonewright.cli.output import Output
from phonewright.errors import EXIT_CODES, InternalError, Interrupted, PhonewrightError, UsageError

_USAGE_EXIT = 2
_INTERRUPTED_EXIT = 130


def main() -> None:
    # Importing makes many objects and no garbage, and the default has them searched again and again.
    gc.set_threshold(50_000)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        stream = getattr(sys, name)
        # A service or a scheduler may start us with a stream closed.
        if stream is None:
            setattr(sys, name, Path(os.devnull).open(mode, encoding="utf-8"))  # noqa: SIM115
        elif mode == "w" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    code = run(sys.argv[1:])
    # Everything has been closed, and a last search of all objects for garbage would only delay the exit.
    gc.freeze()
    sys.exit(code)


def run(arguments: Sequence[str]) -> int:
    output = Output(as_json="--json" in takewhile(lambda argument: argument != "--", arguments))
    try:
        if (code := _dispatch(list(arguments))) == _INTERRUPTED_EXIT:
            output.error(Interrupted("Interrupted."))
        return code
    except PhonewrightError as error:
        output.error(error)
        return _USAGE_EXIT if isinstance(error, UsageError) else EXIT_CODES[error.status]


def _dispatch(arguments: list[str]) -> int:
    if any("\ud800" <= char <= "\udfff" for argument in arguments for char in argument):
        raise UsageError("An argument is not UTF-8 text.", "Set the terminal's encoding to UTF-8.")
    if arguments[:1] in ([], ["help"]):
        arguments = [*arguments[1:], "--help"]
    try:
        return int(root(arguments, prog_name="phonewright", standalone_mode=False) or 0)
    except typer.Abort:
        return _INTERRUPTED_EXIT
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        message = getattr(error, "format_message", error.__str__)()
        hint = "Put quotes around words that belong together. " if "extra argument" in message else ""
        raise UsageError(message, f"{hint}See `{context.command_path if context else 'phonewright'} --help`.") from None
    except PhonewrightError:
        raise
    except Exception as error:
        raise InternalError.of(error) from error
