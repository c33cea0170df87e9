"""Records the screen in the background, to a file of ours on the phone."""

import posixpath
import time

from phonewright.devices.android.adb import files
from phonewright.devices.android.adb.shell import Shell, TimedShell, line, run_each
from phonewright.errors import DeviceError, InputRejected

LONGEST_SECONDS = 180
VIDEO = f"{files.SCRATCH}video.mp4"
_LOG = f"{files.SCRATCH}video.log"
# Anchored, so that it does not match the shell that runs it.
_FIND = line("pgrep", "-f", f"^screenrecord .*{VIDEO}")
_POLL_SECONDS = 0.1


def start(shell: Shell, seconds: int) -> None:
    """Start recording, and wait a moment: a phone without a suitable encoder gives up at once."""
    record = line("nohup", "screenrecord", "--time-limit", seconds, VIDEO)
    pids, said = run_each(shell, f"{record} >{_LOG} 2>&1 </dev/null & sleep 0.3; {_FIND}", f"cat {_LOG}; rm -f {_LOG}")
    if not any(map(str.isdecimal, pids.split())):
        files.remove(shell, VIDEO)
        raise InputRejected(f"The phone cannot record its screen: {said.strip()[:300] or 'the recorder ended'}.")


def stop(shell: TimedShell) -> None:
    """Stop recording and wait. Only after SIGINT, and a moment more, is the file a whole MP4."""
    if pids := _pids(shell):
        shell.run("kill", "-2", *pids)
        while _pids(shell):
            time.sleep(_POLL_SECONDS)


def keep_as(shell: Shell, path: str) -> None:
    script = f"{line('mkdir', '-p', posixpath.dirname(path))} && {line('mv', VIDEO, path)}"
    if said := shell.script(script).text.strip():
        raise DeviceError(f"The video could not be moved to {path}: {said[:300]}")


def _pids(shell: Shell) -> list[int]:
    return [int(word) for word in shell.script(_FIND).stdout.split() if word.isdigit()]
