"""Typing: printable ASCII through `input text`, and everything else through ADB Keyboard."""

import base64
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from phonewright.devices.android.adb.client import Output
from phonewright.devices.android.adb.shell import Shell, line
from phonewright.devices.android.gestures import check_input
from phonewright.devices.android.parse.listings import parse_packages
from phonewright.devices.inputs import Text
from phonewright.devices.protocol import Send
from phonewright.errors import CannotType, PhonewrightError

PACKAGE = "com.android.adbkeyboard"
INSTALL_REMEDY = "Install ADB Keyboard (github.com/senzhk/ADBKeyBoard) on the phone, then try again."
_IME = f"{PACKAGE}/.AdbIME"
# On the phone itself, so that the owner's keyboard comes back even after this process is killed.
_UNDO_FILE = "/data/local/tmp/phonewright-keyboard"
_DELETE = 67
_FORWARD_DELETE = 112
_MOVE_END = 123
_LONGEST_PIECE = 200
_SECONDS_PER_KEY = 0.05
_BINDING_SECONDS = 2


@contextmanager
def typing(shell: Shell, what: Text, run: Callable[[str, float], Output]) -> Iterator[Send]:
    cursor = [_DELETE] * what.erase + [_FORWARD_DELETE] * what.erase if what.erase else [_MOVE_END]
    commands = [line("input", "keyevent", *cursor)]
    allowance = (len(cursor) + len(what.text)) * _SECONDS_PER_KEY

    def send(*, through_keyboard: bool) -> None:
        if through_keyboard:
            _await_binding(shell)
        check_input(run(" && ".join(commands), allowance))

    # One character outside this range makes `input text` type nothing, and a newline would press Enter.
    if what.text.isascii() and what.text.isprintable():
        commands += [line("input", "text", piece) for piece in _input_text_pieces(what.text)]
        yield lambda: send(through_keyboard=False)
    else:
        # Naming the package keeps the text from any other app that listens for this broadcast.
        message = base64.b64encode(what.text.encode()).decode()
        commands.append(line("am", "broadcast", "-p", PACKAGE, "-a", "ADB_INPUT_B64", "--es", "msg", message))
        with _adb_keyboard(shell):
            yield lambda: send(through_keyboard=True)


def is_installed(shell: Shell) -> bool:
    # Not `ime list`, which some phones forbid.
    return PACKAGE in parse_packages(shell.run("pm", "list", "packages", "--user", "0", PACKAGE).text)


def is_selected(shell: Shell) -> bool:
    return _current_keyboard(shell) == _IME


def restore_owners_keyboard(shell: Shell) -> None:
    """Undo any switch to ADB Keyboard, this process's or a dead one's."""
    noted = shell.run("cat", _UNDO_FILE)
    if noted.status or not (words := noted.text.split()):
        return
    undo = [line("ime", "set", words[0])] if is_selected(shell) else []
    if words[1:] == ["disable"]:
        # While it is enabled, any app on the phone can type through it.
        undo.append(line("ime", "disable", _IME))
    if undo:
        shell.script("; ".join(undo))
    if not is_selected(shell):
        shell.run("rm", "-f", _UNDO_FILE)


def _input_text_pieces(text: str) -> list[str]:
    """Split and escape text for `input text`, which turns "%s" into a space, so a literal one spans two calls."""
    parts = re.split(r"(?<=%)(?=s)", text)
    pieces = [part[at : at + _LONGEST_PIECE] for part in parts for at in range(0, len(part), _LONGEST_PIECE)]
    return [piece.replace(" ", "%s") for piece in pieces]


def _current_keyboard(shell: Shell) -> str:
    return shell.run("settings", "get", "secure", "default_input_method").text.strip()


@contextmanager
def _adb_keyboard(shell: Shell) -> Iterator[None]:
    if not is_installed(shell):
        raise CannotType(
            "Android alone types only printable ASCII on one line, and this text has more.", INSTALL_REMEDY
        )
    owners = _current_keyboard(shell)
    if owners == _IME:
        yield
        return
    was_enabled = _IME in shell.run("settings", "get", "secure", "enabled_input_methods").text
    note = line("echo", owners, "keep" if was_enabled else "disable")
    try:
        said = shell.script(f"{note} > {_UNDO_FILE}; {line('ime', 'enable', _IME)}; {line('ime', 'set', _IME)}").text
        if not is_selected(shell):
            why = "does not let adb switch keyboards" if "WRITE_SECURE_SETTINGS" in said else "did not switch to it"
            raise CannotType(
                f"ADB Keyboard is installed, but the phone {why}.",
                "Enable and select it in the phone's keyboard settings, then try again.",
            )
        yield
    finally:
        # If the link is down, the note on the phone lets the next process do this.
        with suppress(PhonewrightError):
            restore_owners_keyboard(shell)


def _await_binding(shell: Shell) -> None:
    # A broadcast that comes before the keyboard has attached to the field is lost without a sign.
    deadline = time.monotonic() + _BINDING_SECONDS
    while time.monotonic() < deadline:
        try:
            state = shell.script("dumpsys input_method | grep -E 'mInputShown=|mCurId='").text
        except PhonewrightError as error:
            raise CannotType(f"{error.message} Nothing was typed.", error.remedy) from None
        if "mInputShown=true" in state and f"mCurId={_IME}" in state:
            return
        time.sleep(0.1)
