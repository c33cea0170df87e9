"""An Android phone as a `Device`."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path

from phonewright.devices.android import apps, keyboard, observe
from phonewright.devices.android.adb.client import Output
from phonewright.devices.android.adb.shell import Shell
from phonewright.devices.android.apk.names import launcher_names
from phonewright.devices.android.awake import ScreenKeeper
from phonewright.devices.android.gestures import Seen, check_input, check_window, gesture_script
from phonewright.devices.android.messages import read_messages, why_texts_are_refused
from phonewright.devices.android.parse.listings import parse_media_sessions
from phonewright.devices.android.restless import RestlessMemory
from phonewright.devices.inputs import Command, Input, Key, Launch, OpenLink, Press, Stroke, Text, Touch
from phonewright.devices.protocol import App, Capability, CommandOutput, Focus, MediaSession, Message, Send
from phonewright.screen import Screen
from phonewright.store.state import is_announced

#: Those that press or change something in the window that has the focus.
_APPS_KEYS = (Key.BACK, Key.ENTER, Key.DELETE, Key.ESCAPE, Key.SEARCH)


class AndroidDevice:
    capabilities = frozenset(Capability)
    keys = frozenset(Key)

    def __init__(self, shell: Shell, cache: Path) -> None:
        self.serial = shell.serial
        self.shell = shell
        self._cache = cache
        self._restless = RestlessMemory(shell, cache, self._note_window)
        self._screen_keeper = ScreenKeeper(shell)
        self._keyboard_checked = False
        self._surfaces: frozenset[str] = frozenset()
        #: The window of the latest read, until input has been sent to it.
        self._seen: Seen | None = None

    def cable_serial(self) -> str:
        is_wireless = ":" in self.serial or is_announced(self.serial)
        return (is_wireless and self.shell.run("getprop", "ro.serialno").text.strip()) or self.serial

    def observe(self) -> Screen:
        return self._restless.observe()

    def observe_without_tree(self) -> Screen:
        return observe.without_tree(self.shell, "its tree was not asked for", self._note_window)

    def observe_if_restless(self) -> Screen | None:
        return self._restless.recognise()

    def try_tree_again(self) -> None:
        self._restless.expire()

    def keep_awake(self, is_wanted: Callable[[], bool]) -> None:
        self._screen_keeper.start(is_wanted)

    def focus(self) -> Focus:
        return observe.focus(self.shell)

    def screenshot(self) -> bytes:
        png = observe.capture(self.shell)
        self._restless.note_picture(png)
        return png

    def apps(self, *, named: bool = False) -> list[App]:
        packages = sorted({entry.partition("/")[0] for entry in apps.launcher_entries(self.shell)})
        names = launcher_names(self.shell, self._cache) if named else {}
        return [App(package, names.get(package, ())) for package in packages]

    def app_for_link(self, url: str) -> str | None:
        return apps.app_for_link(self.shell, url)

    def media(self) -> list[MediaSession]:
        return parse_media_sessions(self.shell.run("dumpsys", "media_session").text)

    def messages(self) -> list[Message]:
        return read_messages(self.shell)

    def why_messages_are_missing(self) -> str:
        return why_texts_are_refused(self.shell)

    def open_shell(self) -> Shell:
        return self.shell

    def is_virtual(self) -> bool:
        # Asked each time: another phone can take over a serial or an address.
        return "1" in self.shell.script("getprop ro.kernel.qemu; getprop ro.boot.qemu").text.split()

    def system_surfaces(self) -> frozenset[str]:
        self._surfaces = self._surfaces or apps.system_surfaces(self.shell)
        return self._surfaces

    @contextmanager
    def prepare(self, what: Input) -> Iterator[Send]:
        with self._prepare(what) as send:

            def send_and_forget() -> CommandOutput | None:
                # In an app with one window, only a dump can tell whether this leads to a page that rests.
                self._restless.forget()
                return send()

            yield send_and_forget

    @contextmanager
    def _prepare(self, what: Input) -> Iterator[Send]:
        shell = self.shell
        if not self._keyboard_checked:
            keyboard.restore_owners_keyboard(shell)
            self._keyboard_checked = True
        if isinstance(what, Text):
            try:
                with keyboard.typing(shell, what, partial(self._send_to_window, self._seen), self._keyboard) as send:
                    yield send
            finally:
                # Should the restore have failed, the next input tries again. Any sooner, and the tap that
                # focuses the field would take ADB Keyboard away before the text was sent.
                self._keyboard_checked = False
        elif isinstance(what, Command):
            self._seen = None
            yield lambda: _command_output(shell.script(what.line))
        elif isinstance(what, Launch | OpenLink):
            start = apps.start_script(shell, what)
            self._seen = None
            yield lambda: apps.check_start(shell.script(start))
        else:
            lasts = what.seconds if isinstance(what, Stroke) else what.hold_seconds if isinstance(what, Touch) else 0
            is_for_the_window = isinstance(what, Touch | Stroke) or (isinstance(what, Press) and what.key in _APPS_KEYS)
            self._seen = self._seen if is_for_the_window else None
            yield lambda: check_input(self._send_to_window(None, gesture_script(what), lasts))

    def _keyboard(self) -> AbstractContextManager[keyboard.Keyboard]:
        return keyboard.adb_keyboard(self.shell)

    def _note_window(self, state: str) -> None:
        self._seen = Seen.in_state(state)

    def _send_to_window(self, earlier: Seen | None, script: str, extra_seconds: float) -> Output:
        """Text goes to the window that was read `earlier`, before the tap that gave its field the focus."""
        seen = self._seen or earlier or Seen()
        self._seen = None
        return check_window(self.shell.script(seen.before(script), extra_seconds))


def _command_output(output: Output) -> CommandOutput:
    return CommandOutput(output.text, output.status)
