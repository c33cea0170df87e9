"""The keyboard helper. Only a holder of WRITE_SECURE_SETTINGS, such as adb's shell, can send it text."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from phonewright.devices.android.adb.shell import Shell
from phonewright.devices.android.keyboard import UNDO_FILE, Keyboard
from phonewright.devices.android.resident.helpers import KEYBOARD

IME = f"{KEYBOARD.package}/.TestInputMethodService"
ACTION = f"{KEYBOARD.package}.ACTION_INPUT_TEXT_B64"
HELPER = Keyboard("The keyboard helper", IME, ACTION, "text", "Restart the phone, then try again.")

# It waits for a line from us. If the connection ends first, we have died or the cable is out.
_WATCH = (
    "trap '' HUP PIPE; echo ready; "
    '[ -n "$(toybox head -n 1 2>/dev/null)" ] || { '
    f"read owners fate rest < {UNDO_FILE} && {{ "
    f'[ "$(settings get secure default_input_method)" = {IME} ] && ime set "$owners"; '
    f'[ "$fate" = keep ] || ime disable {IME}; '
    "}; } >/dev/null 2>&1"
)


@contextmanager
def watched(shell: Shell) -> Iterator[Keyboard]:
    """Meanwhile the phone itself stands ready to put the owner's keyboard back, since the helper draws no keys."""
    with shell.server.service(shell.serial, f"exec:{_WATCH}", None) as connection:
        connection.read(len("ready"))
        try:
            yield HELPER
        finally:
            with suppress(OSError):
                connection.send(b"done\n")
