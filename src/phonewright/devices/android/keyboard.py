"""Typing: printable ASCII through `input text`, and everything else through a keyboard that takes broadcasts.

The keyboard is changed only as the text is sent. Its height differs from the owner's, so any sooner it would move the
field from under the tap that focuses it.
"""

import base64
import re
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass

from phonewright.devices.android import observe
from phonewright.devices.android.adb.client import Output
from phonewright.devices.android.adb.shell import Shell, line, run_each
from phonewright.devices.android.gestures import check_input
from phonewright.devices.android.parse.listings import parse_packages
from phonewright.devices.inputs import Text
from phonewright.devices.protocol import Send
from phonewright.errors import CannotType, PhonewrightError

PACKAGE = "com.android.adbkeyboard"
INSTALL_REMEDY = (
    "The owner can run `phonewright resident on`, or install ADB Keyboard (github.com/senzhk/ADBKeyBoard) on the phone."
)
UPDATE_REMEDY = "On Android 16, install ADB Keyboard v2.5-dev or later (github.com/senzhk/ADBKeyBoard)."
# On the phone itself, so that the owner's keyboard comes back even after this process is killed.
UNDO_FILE = "/data/local/tmp/phonewright-keyboard"
_DELETE = 67
_FORWARD_DELETE = 112
_MOVE_END = 123
_PAGE_DOWN = 93
_CTRL = 113
#: Android 13, from which `input keycombination` holds Ctrl down.
_FIRST_API_WITH_CTRL = 33
_MOST_PAGES = 40
_MULTI_LINE = 0x20000
_LONGEST_PIECE = 200
_SECONDS_PER_KEY = 0.05
_BINDING_SECONDS = 3
#: Languages whose keyboards make other characters out of Latin letters.
_COMPOSED_LANGUAGE = re.compile(r"^(zh|ja|ko|vi)\b", re.M)
_BOUND = "dumpsys input_method | grep -E 'mInputShown=|mCurId='"


@dataclass(frozen=True)
class Keyboard:
    """One that types the base64 text in a broadcast."""

    name: str
    ime: str
    action: str
    extra: str
    #: For when it is selected, and does not listen.
    remedy: str


ADB_KEYBOARD = Keyboard("ADB Keyboard", f"{PACKAGE}/.AdbIME", "ADB_INPUT_B64", "msg", UPDATE_REMEDY)
#: Gives the keyboard to use while it lasts, or raises `CannotType`.
Choose = Callable[[], AbstractContextManager[Keyboard]]


@contextmanager
def adb_keyboard(shell: Shell) -> Iterator[Keyboard]:
    if not is_installed(shell):
        raise CannotType(
            "Android alone types only printable ASCII on one line, and this text has more.", INSTALL_REMEDY
        )
    yield ADB_KEYBOARD


@contextmanager
def typing(shell: Shell, what: Text, run: Callable[[str, float], Output], choose: Choose) -> Iterator[Send]:
    # One character outside this range makes `input text` type nothing, and a newline would press Enter.
    is_by_keys = what.text.isascii() and what.text.isprintable()
    with ExitStack() as undo:
        if is_by_keys:
            commands = [line("input", "text", piece) for piece in _input_text_pieces(what.text)]
            must_pass_keyboard = bool(what.text) and not what.text.isdigit() and may_compose(shell)
        else:
            chosen = undo.enter_context(choose())
            # Naming the package keeps the text from any other app that listens for this broadcast.
            message = base64.b64encode(what.text.encode()).decode()
            package = chosen.ime.partition("/")[0]
            commands = [line("am", "broadcast", "-p", package, "-a", chosen.action, "--es", chosen.extra, message)]
            select = undo.enter_context(_enabled(shell, chosen))

        def send() -> None:
            with _before_any_key():
                if not is_by_keys:
                    select()
                    _await_receiver(shell, chosen)
                elif must_pass_keyboard:
                    _step_past_keyboard(shell, choose, undo)
                cursor = cursor_commands(shell, what)
            keys = 2 * what.erase + len(what.text) + _MOST_PAGES * what.appends
            check_input(run(" && ".join([*cursor, *commands]), keys * _SECONDS_PER_KEY))

        yield send


def cursor_commands(shell: Shell, what: Text) -> list[str]:
    """Erase around the cursor, or else move it to the end. The field must have the focus."""
    if what.erase:
        return [line("input", "keyevent", *[_DELETE] * what.erase, *[_FORWARD_DELETE] * what.erase)]
    # This alone goes only to the end of the cursor's line.
    line_end = line("input", "keyevent", _MOVE_END)
    if not what.appends:
        return [line_end]
    api, editor = run_each(shell, "getprop ro.build.version.sdk", "dumpsys input_method | grep privateImeOptions=")
    if api.strip().isdecimal() and int(api) >= _FIRST_API_WITH_CTRL:
        return [line("input", "keycombination", _CTRL, _MOVE_END), line_end]
    # Not the arrow keys, which at the end of the text move the focus on.
    is_multi_line = any(int(kind, 16) & _MULTI_LINE for kind in re.findall(r"inputType=0x([0-9a-f]+)", editor))
    return [line("input", "keyevent", *[_PAGE_DOWN] * _MOST_PAGES, _MOVE_END)] if is_multi_line else [line_end]


def may_compose(shell: Shell) -> bool:
    """Whether the selected keyboard may take keys for itself, as a Pinyin one does, and pass on other text or none.

    Android does not say which language a keyboard is in. So only Android's own or Gboard, with no language but the
    phone's, and that one not composed, is known to let them through.
    """
    keyboard, languages, other_language = run_each(
        shell,
        "settings get secure default_input_method",
        "getprop persist.sys.locale | grep . || getprop ro.product.locale",
        "dumpsys input_method | grep mIsSystemLanguage=false",
    )
    if "/" not in keyboard or keyboard.strip() == ADB_KEYBOARD.ime:
        return False
    is_androids_own = keyboard.strip().endswith(".LatinIME")
    return not is_androids_own or bool(_COMPOSED_LANGUAGE.search(languages)) or "Subtype" in other_language


def is_installed(shell: Shell) -> bool:
    # Not `ime list`, which some phones forbid.
    return PACKAGE in parse_packages(shell.run("pm", "list", "packages", "--user", "0", PACKAGE).text)


def is_selected(shell: Shell, keyboard: Keyboard = ADB_KEYBOARD) -> bool:
    return _current_keyboard(shell) == keyboard.ime


def restore_owners_keyboard(shell: Shell) -> None:
    """Undo any switch of keyboards, this process's or a dead one's."""
    noted = shell.run("cat", UNDO_FILE)
    if noted.status or not (words := noted.text.split()):
        return
    # An earlier release did not name the keyboard that it switched to.
    ours = words[2] if words[2:] else ADB_KEYBOARD.ime
    must_disable = words[1:2] == ["disable"]
    undo = [line("ime", "set", words[0])] if _current_keyboard(shell) == ours else []
    if must_disable:
        # While ADB Keyboard is enabled, any app on the phone can type through it.
        undo.append(line("ime", "disable", ours))
    if undo:
        shell.script("; ".join(undo))
    if not (_current_keyboard(shell) == ours or (must_disable and _is_enabled(shell, ours))):
        shell.run("rm", "-f", UNDO_FILE)


def _input_text_pieces(text: str) -> list[str]:
    """Split and escape text for `input text`, which turns "%s" into a space, so a literal one spans two calls."""
    parts = re.split(r"(?<=%)(?=s)", text)
    pieces = [part[at : at + _LONGEST_PIECE] for part in parts for at in range(0, len(part), _LONGEST_PIECE)]
    return [piece.replace(" ", "%s") for piece in pieces]


def _current_keyboard(shell: Shell) -> str:
    return shell.run("settings", "get", "secure", "default_input_method").text.strip()


@contextmanager
def _enabled(shell: Shell, keyboard: Keyboard) -> Iterator[Callable[[], None]]:
    """Enable a keyboard for a while, and yield the function that selects it."""
    ime = keyboard.ime
    owners = _current_keyboard(shell)
    if owners == ime:
        yield lambda: None
        return

    def select() -> None:
        said = shell.run("ime", "set", ime).text
        if not is_selected(shell, keyboard):
            raise _not_switched(keyboard, said)

    note = line("echo", owners, "keep" if _is_enabled(shell, ime) else "disable", ime)
    try:
        said = shell.script(f"{note} > {UNDO_FILE}; {line('ime', 'enable', ime)}").text
        if "Exception" in said or not _is_enabled(shell, ime):
            raise _not_switched(keyboard, said)
        yield select
    finally:
        # If the link is down, the note on the phone lets the next process do this.
        with suppress(PhonewrightError):
            restore_owners_keyboard(shell)


def _is_enabled(shell: Shell, ime: str) -> bool:
    return ime in shell.run("settings", "get", "secure", "enabled_input_methods").text


def _not_switched(keyboard: Keyboard, said: str) -> CannotType:
    why = "does not let adb switch keyboards" if "WRITE_SECURE_SETTINGS" in said else "did not switch to it"
    return CannotType(
        f"{keyboard.name} is installed, but the phone {why}.",
        "Enable and select it in the phone's keyboard settings, then try again.",
    )


def _step_past_keyboard(shell: Shell, choose: Choose, undo: ExitStack) -> None:
    """Ours lets keys through. Where none can be had they are sent anyway, and reading back tells."""
    # No keyboard composes in a password field.
    if not observe.focus(shell).is_password:
        with suppress(CannotType):
            chosen = undo.enter_context(choose())
            undo.enter_context(_enabled(shell, chosen))()
            _await(shell, _BOUND, lambda state: f"mCurId={chosen.ime}" in state)


def _await_receiver(shell: Shell, keyboard: Keyboard) -> None:
    """A broadcast that comes before the keyboard has attached to the field, and listens, is lost without a sign."""

    def is_deaf(state: str) -> bool:
        return "Registered Receivers:" in state and keyboard.action not in state

    def is_ready(state: str) -> bool:
        return "mInputShown=true" in state and f"mCurId={keyboard.ime}" in state and not is_deaf(state)

    receivers = line("grep", "-E", f'Registered Receivers:|Action: "{keyboard.action}"')
    if is_deaf(_await(shell, f"{_BOUND}; dumpsys activity broadcasts | {receivers}", is_ready)):
        raise CannotType(
            f"{keyboard.name} was selected, but does not listen for text. Nothing was typed.", keyboard.remedy
        )


def _await(shell: Shell, script: str, holds: Callable[[str], bool]) -> str:
    """What the script printed last."""
    deadline = time.monotonic() + _BINDING_SECONDS
    while not holds(state := shell.script(script).text) and time.monotonic() < deadline:
        time.sleep(0.1)
    return state


@contextmanager
def _before_any_key() -> Iterator[None]:
    try:
        yield
    except CannotType:
        raise
    except PhonewrightError as error:
        raise CannotType(f"{error.message} Nothing was typed.", error.remedy) from None
