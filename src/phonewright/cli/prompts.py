"""Asking at a terminal, or reading standard input where there is none."""

import getpass
import os
import sys

from phonewright.cli.output import progress
from phonewright.errors import UsageError, WrongPassphrase
from phonewright.store import Request


def at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def is_person_present() -> bool:
    # The Hermes plugin runs an owner's command only for someone who has typed it in a chat or the dashboard.
    return at_terminal() or os.environ.get("PHONEWRIGHT_FRONT_END") == "hermes"


def agrees(question: str) -> bool | None:
    """Asks for yes or no. Any other answer, such as only Enter, gives None."""
    return {"y": True, "yes": True, "n": False, "no": False}.get((line(question) or "").lower())


def line(prompt: str) -> str | None:
    """Reads one line, or None at the end of input."""
    print(f"{prompt} ", end="", file=sys.stderr, flush=True)
    return typed.strip() if (typed := sys.stdin.readline()) else None


def standard_input(*, one_line: bool = False) -> str:
    """Reads it as text, without the line end that `echo` or an editor adds."""
    try:
        text = (sys.stdin.buffer.readline() if one_line else sys.stdin.buffer.read()).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError("Standard input is not UTF-8 text.") from None
    return text.replace("\r\n", "\n").rstrip("\n")


def hidden(prompt: str, *, twice: bool = False) -> str:
    """Reads a value that must stay out of the command line, where other programs can read it."""
    if not sys.stdin.isatty():
        # A passphrase stored with a line break could never be given again.
        if "\n" in (value := standard_input()):
            raise UsageError(
                "Standard input has more lines than were asked for, so nothing was changed.",
                "Give the owner's passphrase, if one is set, and then the value, one line each.",
            )
        return value
    value = getpass.getpass(f"{prompt}: ")
    if twice and getpass.getpass("Again: ") != value:
        raise UsageError("The two did not match, so nothing was changed.")
    return value


def passphrase() -> str:
    phrase = getpass.getpass("Owner's passphrase: ") if sys.stdin.isatty() else standard_input(one_line=True)
    if not phrase:
        raise WrongPassphrase(
            "This command needs the owner's passphrase.", "The owner can run it at their own terminal."
        )
    return phrase


def describe(request: Request, *, with_code: bool = False) -> str:
    lines = [*request.lines(), *([f"Screenshot: {path}"] if (path := request.details.get("screenshot")) else [])]
    code = ["", *request.details["code"].splitlines()] if with_code and "code" in request.details else []
    where = f" ({request.serial})" if request.serial else ""
    return "\n".join([f"{request.id}  {request.title}{where}", *(f"    {line}" for line in lines + code)])


def ask_about(request: Request) -> bool | None:
    progress(describe(request, with_code=True))
    question = "Have you finished?" if request.kind == "handoff" else "Approve?"
    return agrees(f"{question} [y]es, [n]o, or Enter to decide later:")
