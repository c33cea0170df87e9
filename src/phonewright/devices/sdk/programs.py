"""Running one of the SDK's programs to its end."""

import codecs
import io
import queue
import re
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import psutil

from phonewright.devices.sdk.advice import java_remedy
from phonewright.devices.sdk.parse import last_words
from phonewright.errors import SdkError

_PULSE_SECONDS = 0.2
_MOST_OUTPUT = 2**20
_NO_JAVA = re.compile(r"JAVA_HOME|Java Runtime|UnsupportedClassVersionError|requires JDK|Java version")


@dataclass(frozen=True)
class Watch:
    """Callbacks by which slow work reports progress and is cancelled."""

    tell: Callable[[str], None] = lambda text: None
    #: Called often. It raises if the work is no longer wanted.
    pulse: Callable[[], None] = lambda: None


@dataclass(frozen=True)
class Ran:
    """A finished program's status and output."""

    name: str
    status: int
    output: str

    def failure(self, message: str, remedy: str = "") -> SdkError:
        """An error that quotes the output in its remedy, the only part that may name this computer's paths."""
        if _NO_JAVA.search(self.output):
            message = f"{self.name} cannot run without Java 17 or later."
            remedy = java_remedy()
        return SdkError(message, f"{self.name} said: {last_words(self.output) or 'nothing'}\n{remedy}".strip())


def run(
    command: Sequence[str | Path],
    environment: Mapping[str, str],
    watch: Watch,
    *,
    silence: float = 120,
    answer: Callable[[str], str | None] | None = None,
) -> Ran:
    """Run a program, ending it after `silence` seconds without output. `answer` may reply to the output so far."""
    name = Path(command[0]).stem
    try:
        stdin = subprocess.PIPE if answer else subprocess.DEVNULL
        process = subprocess.Popen(
            command, bufsize=0, env=environment, stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
    except OSError as error:
        raise cannot_run(Path(command[0]), error) from None
    pieces: queue.SimpleQueue[str | None] = queue.SimpleQueue()
    threading.Thread(target=_queue_output, args=(process.stdout, pieces), daemon=True).start()
    output = ""
    heard = time.monotonic()
    try:
        while time.monotonic() - heard < silence:
            watch.pulse()
            with suppress(queue.Empty, subprocess.TimeoutExpired):
                if (piece := pieces.get(timeout=_PULSE_SECONDS)) is None:
                    return Ran(name, process.wait(silence), output)
                output = (output + piece)[-_MOST_OUTPUT:]
                heard = time.monotonic()
                if answer and process.stdin and (line := answer(output)) is not None:
                    with suppress(OSError):  # its output will say why it has gone
                        process.stdin.write(f"{line}\n".encode())
        raise Ran(name, 0, output).failure(f"{name} was silent for {silence:g} s, and was stopped.", "Try again.")
    finally:
        if process.poll() is None:
            # On Windows the program is a batch file, and the work is done by its child.
            with suppress(psutil.Error):
                for child in psutil.Process(process.pid).children(recursive=True):
                    child.kill()
            process.kill()
            process.wait()
        if process.stdin:
            process.stdin.close()


def cannot_run(program: Path, error: OSError) -> SdkError:
    message = f"The SDK's {program.stem} cannot be run: {error.strerror}."
    return SdkError(message, f"Check {program}, or install it again.")


def _queue_output(stream: object, pieces: queue.SimpleQueue[str | None]) -> None:
    # Not by lines: a question or a progress bar ends with no line break.
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    with cast(io.RawIOBase, stream) as output:
        while chunk := output.read(2**16):
            pieces.put(decoder.decode(chunk))
    pieces.put(None)
