"""The simulated Android phone, with Android's own shell and utilities in place of the simulator's interpreter.

Each line runs in mksh, with toybox, and with a temporary folder as its root. Android's other programs are stand-ins
on its PATH, which ask the simulator or print a capture.
"""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from types import SimpleNamespace

from bashkit import Bash, FileSystem

from phonewright.sim import process
from phonewright.sim.android import console, shell
from phonewright.sim.android.phone import AndroidPhone

# A namespace of its own lets any user change the root, and takes the mount of /dev/null away with it.
UNSHARE = ["unshare", "--map-root-user", "--mount"]
PROGRAM = [*UNSHARE, sys.executable, "-P", __file__]
NEEDS = "it needs mksh and toybox, which .ci/run installs, and the right to make a user namespace"
#: Those of toybox's that touch nothing outside the root.
APPLETS = """base64 basename cat chmod cmp cp cut date dirname env find grep head ln ls md5sum mkdir mktemp mv od
printf readlink realpath rm rmdir sed seq sha1sum sha256sum sleep sort stat tail tee timeout touch uniq wc which
xargs""".split()
#: Android has these and Debian's toybox lacks them, so they are the computer's own.
BORROWED = ("dd", "tr")
STAND_IN = r"""#!/bin/mksh
call=/calls/$$
print -rN -- "${0##*/}" "$@" >$call
/bin/toybox mkfifo $call.status
exec 9<>$call.status
print -r -- "$$ ${TERMINAL:-0}" >/calls/queue
read -ru9 status
[[ -s $call.err ]] && /bin/toybox cat $call.err >&2
[[ -s $call.out && $status = 0 ]] && exec /bin/toybox cat $call.out
[[ -s $call.out ]] && /bin/toybox cat $call.out
exit $status
"""
# The shell's own `kill` would reach this computer's processes.
PRELUDE = 'kill() { /bin/kill "$@"; }\n'


@cache
def is_available():
    has_programs = all(map(shutil.which, ("mksh", "toybox", "unshare", "ldd")))
    return has_programs and subprocess.run([*UNSHARE, "true"], capture_output=True).returncode == 0


def answer_with(address, captures):
    """From now on, a command that starts with one of these keys prints that file."""
    Path(address["captures"]).write_text(json.dumps({start: str(file) for start, file in captures.items()}))


def _install(root):
    for folder in ("bin", "calls", "dev"):
        (root / folder).mkdir(parents=True)
    for name in ("mksh", "toybox", *BORROWED):
        program = shutil.copy(shutil.which(name), root / "bin")
        for library in re.findall(r"/\S+", subprocess.check_output(["ldd", program], text=True)):
            (copy := root / library[1:]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(library, copy)
    (root / "path").mkdir()
    (root / "bin" / "stand-in").write_text(STAND_IN)
    (root / "bin" / "stand-in").chmod(0o755)
    (root / "bin" / "kill").symlink_to("stand-in")
    programs = dict.fromkeys(APPLETS, "toybox") | {name: name for name in BORROWED} | {"sh": "mksh", "toybox": "toybox"}
    for name, program in (programs | dict.fromkeys(shell._PROGRAMS, "stand-in")).items():
        (root / "path" / name).symlink_to(f"/bin/{program}")
    os.mkfifo(root / "calls" / "queue")
    (root / "dev" / "null").touch()
    subprocess.run(["mount", "--bind", "/dev/null", root / "dev" / "null"], check=True)


class RealShell:
    def __init__(self, root, captures):
        self.root, self.captures = root, captures
        self.phone = self.files = None
        self._answering = set()
        self._queue = os.open(root / "calls" / "queue", os.O_RDWR)

    def mounted(self, disks):
        """The same files, in folders under the root."""
        real, self.files = {}, Bash(cwd="/")
        for path, disk in disks.items():
            shutil.rmtree(folder := self.root / path[1:], ignore_errors=True)
            folder.mkdir()
            real[path] = console._copy_folder(disk, FileSystem.real(str(folder), writable=True), "/")
            self.files.mount(path, real[path])
        return real

    async def run(self, line, stdin, stdout, stderr, has_terminal):
        asyncio.get_running_loop().add_reader(self._queue, self._take_calls)
        running = await asyncio.create_subprocess_exec(
            *(shutil.which("unshare"), f"--root={self.root}", "--wd=/", "/bin/mksh", "-c", PRELUDE + line),
            env={"PATH": "/path", "TMPDIR": "/data/local/tmp", "TERMINAL": str(int(has_terminal))},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if has_terminal else subprocess.PIPE,
        )

        async def pass_on(stream, sink):
            while stream and (data := await stream.read(2**16)):
                await sink(data)

        async def feed():
            with suppress(ConnectionError), closing(running.stdin):
                while has_terminal and (data := await stdin.read(2**16)):
                    running.stdin.write(data)

        feeding = asyncio.create_task(feed())
        await asyncio.gather(pass_on(running.stdout, stdout), pass_on(running.stderr, stderr))
        feeding.cancel()
        await asyncio.wait([feeding])
        return await running.wait()

    def _take_calls(self):
        for call in os.read(self._queue, 2**16).decode().splitlines():
            self._answering.add(task := asyncio.create_task(self._answer(*call.split())))
            task.add_done_callback(self._answering.discard)

    async def _answer(self, pid, terminal):
        call = self.root / "calls" / pid
        name, *argv = call.read_bytes().decode(errors="replace").split("\0")[:-1]
        with call.with_suffix(".out").open("wb") as out, call.with_suffix(".err").open("wb") as err:
            if capture := self._capture_for(" ".join([name, *argv])):
                out.write(Path(capture).read_bytes())
                status = 0
            else:
                streams = {"stdout": _stream(out), "stderr": _stream(err)}
                context = SimpleNamespace(name=name, argv=argv, fs=self.files.fs(), **streams)
                program = shell._PROGRAMS[name]
                status = await shell._invoke(self.phone, program, terminal == "1", context.stdout.write, context)
        pipe = os.open(call.with_suffix(".status"), os.O_RDWR)
        call.with_suffix(".status").unlink()
        os.write(pipe, b"%d\n" % status)
        os.close(pipe)

    def _capture_for(self, words):
        captures = json.loads(self.captures.read_bytes())
        return captures.get(max((start for start in captures if words.startswith(start)), key=len, default=None))


def _stream(file):
    async def write(data):
        file.write(data)

    return SimpleNamespace(write=write)


def main(address_file, idle_seconds):
    root, captures = address_file.parent / "root", address_file.parent / "captures.json"
    _install(root)
    real, interpreted = RealShell(root, captures), shell.run

    class Phone(AndroidPhone):
        def __setattr__(self, name, value):
            if name == "disks":
                real.phone = self
                captures.write_text("{}")
                value = real.mounted(value)
            super().__setattr__(name, value)

    async def run(phone, line, stdin, stdout, stderr, *, has_terminal):
        if phone is real.phone:
            return await real.run(line, stdin, stdout, stderr, has_terminal)
        return await interpreted(phone, line, stdin, stdout, stderr, has_terminal=has_terminal)

    process.AndroidPhone, shell.run = Phone, run
    process.serve(process.Options(address_file, idle_seconds=idle_seconds))


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]))
