"""Calls of the program, each in a process that can be killed. They are forked from one that has loaded everything."""

import gc
import io
import mmap
import os
import signal
import subprocess
import sys
import threading
import traceback
from contextlib import suppress
from functools import cache, partial
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle
from unittest import mock

import typer

from phonewright.actions.verbs import routine_verbs
from phonewright.cli import run
from phonewright.routines import params, sandbox
from phonewright.store.state import Store

#: Far more than any call takes on a loaded machine.
HANG_SECONDS = 300


def start_module(name, argument, **options):
    """In a group of its own: Ctrl+C is for the campaign, which lets the runs under way finish."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.Popen([sys.executable, "-m", name, argument], env=environment, process_group=0, **options)


class Parent:
    """The process that the others are forked from. It has one thread, so that forking is safe."""

    def __init__(self):
        self._pipe, theirs = Pipe()
        self._lock = threading.Lock()
        with theirs:
            self._process = start_module(__name__, str(theirs.fileno()), pass_fds=[theirs.fileno()])

    def start(self, order):
        """A pipe to the process that will make a call, and its id. The order is "fork" or "rehearse"."""
        ours, theirs = Pipe()
        with self._lock, theirs:
            self._pipe.send(order)
            send_handle(self._pipe, theirs.fileno(), None)
            return ours, self._pipe.recv()

    def wait_for(self, pid):
        """Until this, the id cannot pass to another process."""
        with self._lock:
            self._pipe.send(pid)
            return self._pipe.recv()

    def close(self):
        self._pipe.close()
        self._process.wait()


class Process:
    """One call. A rehearsal is made in the parent itself, so that later forks inherit what it imported and cached."""

    def __init__(self, bench, words, stdin=""):
        self._bench, self._is_rehearsal, self._was_killed = bench, bench.is_rehearsal, False
        self._pipe, self._pid = bench.parent.start("rehearse" if self._is_rehearsal else "fork")
        self.out = self.err = ""
        bench.saboteur.kill = self.kill
        self._pipe.send((bench.environment, [*words, "--json"], stdin, bench.counter, bench.saboteur.on_the_disk()))

    def kill(self):
        self._was_killed = True
        os.kill(self._pid, signal.SIGTERM if self._is_rehearsal else signal.SIGKILL)

    def listen(self, until=lambda: False):
        """Takes in what it says. False once it has ended."""
        with suppress(EOFError, ConnectionError):
            while not until():
                if not self._pipe.poll(HANG_SECONDS):
                    self.kill()
                    raise TimeoutError("A call did not end.")
                kind, text = self._pipe.recv()
                if kind == "mishap":
                    self._bench.saboteur.struck.append(text)
                    self._was_killed |= text != "full disk"
                else:
                    setattr(self, kind, getattr(self, kind) + text)
            return True
        return False

    def catch_up(self):
        self.listen(until=lambda: not self._pipe.poll())

    def end(self):
        """Waits for it. Returns whether it ended by itself."""
        self.listen()
        self._pipe.close()
        self._bench.saboteur.kill = lambda: None
        code = 0 if self._is_rehearsal else self._bench.parent.wait_for(self._pid)
        assert code == 0 or self._was_killed, f"It crashed with {code}: {self.err}"
        return code == 0


class _Stream(io.StringIO):
    def __init__(self, tell):
        super().__init__()
        self._tell = tell

    def write(self, text):
        self._tell(text + "")
        return len(text)


def _call(pipe):
    environment, words, stdin, counter, mishaps = pipe.recv()
    lock = threading.Lock()

    def tell(kind, text):
        with lock:
            pipe.send((kind, text))

    os.environ.clear()
    os.environ.update(environment)
    sys.stdin = io.TextIOWrapper(io.BytesIO(stdin.encode()))
    sys.stdout, sys.stderr = _Stream(partial(tell, "out")), _Stream(partial(tell, "err"))
    Store.change = _watched(Store.change, counter, mishaps, partial(tell, "mishap"))
    run(words)


def _watched(change, counter, mishaps, tell):
    """Counts the store's statements in a file, so that the count outlives a kill."""
    import resource

    with counter.open("r+b") as file:
        count = memoryview(mmap.mmap(file.fileno(), 0)).cast("I")

    def counted(*arguments):
        count[0] += 1
        for kind in [kind for kind, at in mishaps if at == count[0]]:
            tell(kind)
            if kind != "full disk":
                os.kill(os.getpid(), signal.SIGKILL)
            # From here the system itself refuses every write to a file.
            resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
        return change(*arguments)

    return counted


def _without_the_sandbox(code, values, host, _seconds):
    def call(verb, *args, **kwargs):
        return host.call(verb, args, kwargs, sys._getframe(1).f_lineno)

    names = {verb: partial(call, verb) for verb in routine_verbs()}
    exec(params.with_given_params(code), names | {"PARAMS": values, params.GIVEN: values})


def _rehearse(pipe):
    # The sandbox starts threads that a fork would wait on for ever.
    with (
        mock.patch.multiple(sandbox, run=_without_the_sandbox, Monty=None),
        mock.patch.multiple(sys, stdin=sys.stdin, stdout=sys.stdout, stderr=sys.stderr),
        mock.patch.object(Store, "change", Store.change),
    ):
        _call(pipe)
    gc.collect()
    gc.freeze()


def _serve(orders):
    typer.main.get_command = cache(typer.main.get_command)
    # A search for garbage would copy every page that a fork shares.
    gc.disable()
    while True:
        if isinstance(order := orders.recv(), int):
            orders.send(os.waitstatus_to_exitcode(os.waitpid(order, 0)[1]))
            continue
        with Connection(recv_handle(orders)) as pipe:
            os.set_inheritable(pipe.fileno(), False)
            if order == "rehearse":
                orders.send(os.getpid())
                _rehearse(pipe)
            elif pid := os.fork():
                orders.send(pid)
            else:
                try:
                    orders.close()
                    _call(pipe)
                    os._exit(0)
                finally:
                    traceback.print_exc(file=sys.__stderr__)
                    os._exit(1)


if __name__ == "__main__":
    with suppress(EOFError):
        _serve(Connection(int(sys.argv[1])))
