"""For the tests of device care and the emulator toolbox."""

import shlex

from phonewright.config import load_settings
from phonewright.devices.android.backend import open_shell
from phonewright.errors import UsageError
from phonewright.gate.home import Home
from phonewright.gate.owner import Owner
from phonewright.policy.rules import Restrictions
from phonewright.tools.dispatcher import Dispatcher

GAME = "com.example.arcade"
#: How the programs that only read begin. Whatever else the phone ran counts as a change.
_READS = ("getprop", "dumpsys", "df", "ps", "logcat", "pgrep", "content query", "settings get", "uiautomator", "wm ")
_READS += ("pm list", "pm help", "cmd package query", "cmd package resolve", "screencap")


def changes(sim):
    return [line for words in sim.commands() if not (line := shlex.join(words)).startswith(_READS)]


def on_phone(script):
    """What the owner does behind the gate's back."""
    return open_shell(load_settings(), "sim").script(script).text


def answer(result, *, yes=True):
    """Returns the request."""
    assert result.status == "pending", result
    with Home(load_settings()) as home:
        return Owner(home, str).answer(result.approval_id, yes=yes)


def approved(call, /, *arguments, **options):
    answer(call(*arguments, **options))
    return call(*arguments, **options)


def code_of(call, /, *arguments, **options):
    """Bad arguments raise, even where results are not checked."""
    try:
        return call(*arguments, **options).error.code
    except UsageError as error:
        return error.code


def dispatcher(home, *, is_shared=False):
    return Dispatcher(home, "sim", Restrictions(), is_shared=is_shared)
