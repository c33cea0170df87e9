"""The server's process on the phone: put there, started, watched and ended."""

import hashlib
import io
import time
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

from phonewright.devices.android.adb import files
from phonewright.devices.android.adb.shell import Shell, TimedShell, line
from phonewright.devices.android.resident import rpc
from phonewright.errors import DeviceError, Unsupported

_JAR = f"{files.SCRATCH}u2.jar"
_MAIN = f"com.wetest.uia2.Main -p {rpc.PORT}"
_PUSH_SECONDS = 120
_DYING_SECONDS = 2


def local_jar() -> Path:
    """Find uiautomator2's jar without importing the package, which takes a tenth of a second."""
    spec = find_spec("uiautomator2")
    if not (spec and spec.origin and (jar := Path(spec.origin).parent / "assets" / "u2.jar").is_file()):
        raise Unsupported("The extra `resident` is not installed.", 'Run `pip install ".[resident]"` in a checkout.')
    return jar


class Process:
    """The running server. Android ends it when our adb connection closes, as it does if we crash."""

    def __init__(self, shell: Shell) -> None:
        _install(shell)
        with ExitStack() as stack:
            command = f"shell:CLASSPATH={_JAR} app_process / {_MAIN}"
            self._connection = stack.enter_context(shell.server.service(shell.serial, command, None))
            # Its own word and not a ping, which an app that had taken the port could answer.
            said = b""
            while b"http server listening" not in said:
                if not (more := self._connection.receive(4096)) or b"already registered" in (said := said + more):
                    raise DeviceError(_why_it_quit(said))
            self.hang_up = stack.pop_all().close

    def outlasts(self, seconds: float) -> bool:
        """Wait, and say whether it still runs. What it prints, such as the text of toasts, is dropped."""
        self._connection.allow(seconds)
        try:
            while self._connection.receive(4096):
                pass
        except OSError as error:
            return isinstance(error, TimeoutError)
        return False


def kill(shell: Shell) -> bool:
    """End our server, whoever started it. False if none was running."""
    # The brackets keep the pattern from matching the shell that runs it.
    if shell.run("pkill", "-f", f"[{_MAIN[0]}]{_MAIN[1:]}").status == 1:
        return False
    deadline = time.monotonic() + _DYING_SECONDS
    while rpc.is_listening(shell):
        if time.monotonic() >= deadline:
            raise DeviceError(f"The resident server on {shell.serial} did not stop.", "Restart the phone.")
        time.sleep(0.02)
    return True


def uninstall(shell: Shell) -> None:
    shell.run("rm", "-f", _JAR)


def _install(shell: Shell) -> None:
    jar = local_jar().read_bytes()
    if hashlib.md5(jar, usedforsecurity=False).hexdigest() not in shell.script(line("toybox", "md5sum", _JAR)).text:
        files.push(TimedShell(shell.server, shell.serial, _PUSH_SECONDS), io.BytesIO(jar), _JAR)


def _why_it_quit(said: bytes) -> str:
    if b"already registered" in said:
        return "Another tool holds Android's one automation connection."
    if b"BindException" in said:
        return f"Something else on the phone has port {rpc.PORT}."
    return "It quit as it started; `adb logcat` may say why."
