"""Raw shell commands that would go round the gate.

This is a guard rail for an agent that reaches for the wrong tool. What a command really does is for the
owner to judge: each one needs approval.
"""

import re
import shlex
from collections.abc import Iterator

from phonewright.errors import Refused

_INPUT = "tap, swipe, key or type"
_START = "open"
_READ = "observe or screenshot"
_PROPER_VERBS = {
    **dict.fromkeys(("input", "sendevent", "uinput", "hid", "ime", "service"), _INPUT),
    "monkey": _START,
    **dict.fromkeys(("uiautomator", "screencap", "screenrecord", "getevent"), _READ),
}
_SERVICES = {"activity": "am", "input_method": "ime"}
_ACTIVITY_VERBS = re.compile(r"start(?!-user).*|broadcast|instrument|task|stack|to-.*uri")
#: Programs that run another program named among their arguments.
_WRAPPERS = {
    *("env", "exec", "command", "builtin", "nohup", "nice", "setsid", "time", "timeout", "watch", "xargs", "adb"),
    *("toybox", "toolbox", "busybox", "su", "run-as", "taskset", "ionice", "chrt", "flock", "nsenter", "unshare"),
    *("sudo", "stdbuf", "strace", "logwrapper", "runcon", "chroot", "function", "coproc"),
}
_SHELLS = {"sh", "bash", "mksh", "ash"}
_OPAQUE = {"eval", "source", ".", "alias", "trap", "app_process", "app_process32", "app_process64", "dalvikvm"}
_KEYWORDS = {"if", "then", "else", "elif", "while", "until", "do", "!", "{", "}"}
_PUNCTUATION = "();<>|&`\n"
_DEEPEST = 5
#: What the phone's shell reads otherwise than shlex: `${ command;}`, and a quote in a comment or a here-document.
_MISREAD = re.compile(r"""\$\{[\s|]|(?:^|[\s;&|(])#[^\n'"]*['"].*\n|<<[^\n]*\n[^'"]*['"]""")


def check_command(line: str, depth: int = 0) -> None:
    if "/dev/input" in line or "/dev/uinput" in line:
        raise _use(_INPUT, "/dev/input")
    if depth > _DEEPEST or _MISREAD.search(line):
        raise _opaque()
    for words in _simple_commands(line):
        for word in words:
            # A substitution inside double quotes is still run.
            if inner := re.search(r"(?:\$\(|`)(.*)", word, re.S):
                check_command(inner[1], depth + 1)
        _check_words(words, depth)


def _check_words(words: list[str], depth: int) -> None:
    if depth > _DEEPEST:
        raise _opaque()
    while words and (words[0] in _KEYWORDS or re.match(r"\w+\+?=", words[0])):
        words = words[1:]
    if not words:
        return
    program = words[0].rpartition("/")[2] or words[0]
    arguments = words[1:]
    if program == "cmd" and (service := [word for word in arguments if word != "-w"]):
        program = _SERVICES.get(service[0], service[0])
        arguments = service[1:]
    if _is_opaque(program, arguments):
        raise _opaque()
    if program in _PROPER_VERBS and not (program in ("service", "ime") and arguments[:1] in (["list"], ["check"])):
        raise _use(_PROPER_VERBS[program], program)
    if program == "am" and any(_ACTIVITY_VERBS.fullmatch(word) or "$" in word for word in arguments[:3]):
        raise _use(_START, "am")
    if program in ("statusbar", "media_session", "media") and arguments:
        raise _use(_INPUT, program)
    if program in _SHELLS:
        script = [word for word in arguments if not word.startswith("-")]
        if not script or not any(re.fullmatch(r"-[a-z]*c[a-z]*", word) for word in arguments):
            raise _opaque()
        for word in script:
            check_command(word, depth + 1)
    elif program == "find":
        for at, word in enumerate(arguments):
            if word in ("-exec", "-execdir", "-ok", "-okdir"):
                _check_words(arguments[at + 1 :], depth)
    elif program in _WRAPPERS:
        _check_wrapped(arguments, depth)


def _is_opaque(program: str, arguments: list[str]) -> bool:
    if program == "awk":
        return any(re.search(r"system|(?<!\|)\|(?!\|)|^-f", word) for word in arguments)
    if program in ("am", "cmd", "su"):
        return not arguments  # they come from xargs or a pipe
    return program in _OPAQUE or (program not in ("[", "[[") and bool(re.search(r"[$*?\[{]", program)))


def _check_wrapped(arguments: list[str], depth: int) -> None:
    """Each wrapper has options of its own, so any argument may be the program, or a whole command line."""
    known = {*_PROPER_VERBS, *_WRAPPERS, *_SHELLS, *_OPAQUE - {"."}, "am", "cmd", "awk", "find"}
    for at, word in enumerate(arguments):
        if re.search(r"\s", word):
            check_command(word, depth + 1)
        elif word.rpartition("/")[2] in known or re.search(r"\$|bin/.*[*?\[{]", word):
            _check_words(arguments[at:], depth + 1)
            return


def _simple_commands(line: str) -> Iterator[list[str]]:
    lexer = shlex.shlex(line.replace("\\\n", ""), posix=True, punctuation_chars=_PUNCTUATION)
    lexer.whitespace = " \t\r"
    lexer.whitespace_split = True
    lexer.commenters = ""
    words: list[str] = []
    is_file = False
    try:
        for word in lexer:
            if not word or word.strip(_PUNCTUATION):
                words += [] if is_file else [word]
                is_file = False
            elif is_file := bool(re.fullmatch(r"&?[<>]+[&|]?", word)):
                words = words[:-1] if words and words[-1].isdigit() else words
            elif word.startswith("`") and not words:
                raise _opaque()
            else:
                yield words
                # The lexer joins the end of one command to a redirection that opens the next.
                words = []
                is_file = word.endswith(("<", ">", "<&", ">&"))
    except ValueError:
        raise _opaque() from None
    yield words


def _use(verb: str, program: str) -> Refused:
    return Refused(f"`{program}` would go round the gate.", f"Use {verb} instead.")


def _opaque() -> Refused:
    return Refused("It cannot be told from this command which programs it runs.", "Name each program plainly.")
