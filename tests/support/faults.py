"""A link that breaks, and a caller that dies, at a chosen moment."""

import itertools
import multiprocessing
import os
import socket
import socketserver
import sys
import threading
from importlib import import_module
from unittest import mock

import phonewright
from phonewright.actions.base import parse_action
from phonewright.store.state import Store

#: Where a command's round trip can end: the phone runs it only in the last two.
STAGES = ("before it is sent", "on its way", "before its answer", "halfway through its answer")
CONTEXT = multiprocessing.get_context(multiprocessing.get_all_start_methods()[-1])


class Relay(socketserver.ThreadingTCPServer):
    """Passes adb's protocol on to the simulator, and stops at one stage of one command."""

    def __init__(self, sim_port):
        super().__init__(("127.0.0.1", 0), _Exchange)
        self.sim_port, self.port = sim_port, self.server_address[1]
        self.mend()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def mend(self):
        self.cut(None, None)

    def cut(self, command, stage, *, stays_down=False, first=lambda: None):
        self.moment, self.stays_down, self.first = (command, stage), stays_down, first
        self.commands, self.has_struck = 0, False

    def strikes(self, stage):
        if self.moment == (self.commands, stage):
            self.has_struck = True
            self.first()
            return True
        return self.has_struck and self.stays_down

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Exchange(socketserver.StreamRequestHandler):
    def handle(self):
        relay = self.server
        with socket.create_connection(("127.0.0.1", relay.sim_port)) as sim, sim.makefile("rb") as answer:
            request = self.next_request()
            if b"host:transport:" in request:
                relay.commands += 1
                if relay.strikes(STAGES[0]):
                    return
                sim.sendall(request)
                self.wfile.write(answer.read(4))
                request = self.next_request()
                if relay.strikes(STAGES[1]):
                    return
            sim.sendall(request)
            whole = answer.read()
            if not relay.strikes(STAGES[2]):
                self.wfile.write(whole[: len(whole) // 2])
                if not relay.strikes(STAGES[3]):
                    self.wfile.write(whole[len(whole) // 2 :])

    def next_request(self):
        length = self.rfile.read(4)
        return length + self.rfile.read(int(length, 16))


def call(what, key=None):
    """One call on a new connection, as the command line makes it. A list is a batch."""
    with phonewright.connect(check=False) as phone:
        if isinstance(what, list):
            return phone.batch(what, idempotency_key=key)
        return phone._gate.perform(parse_action(what | {"idempotency_key": key}))


def before_write(number, mishap):
    """A `Store.change` that calls `mishap` in place of its nth statement, and of every later one."""
    change, count = Store.change, itertools.count(1)
    return lambda *arguments: mishap() if next(count) >= number else change(*arguments)


def process(function, *arguments):
    """A process that has yet to be started. Forked where possible, because there are hundreds."""
    if CONTEXT.get_start_method() == "forkserver":
        CONTEXT.set_forkserver_preload(["support.preload"])
        # Before Python 3.13, the server that forks them is not given our path.
        with mock.patch.dict(os.environ, PYTHONPATH=os.pathsep.join(sys.path)):
            import_module("multiprocessing.forkserver").ensure_running()
    return CONTEXT.Process(target=_in_environment, args=(dict(os.environ), function, arguments), daemon=True)


def _in_environment(environment, function, arguments):
    os.environ.clear()
    os.environ.update(environment)
    function(*arguments)


def call_and_die(write, what, key):
    # Like a kill, `_exit` runs no `finally` and flushes nothing.
    Store.change = before_write(write, lambda: os._exit(9))
    call(what, key)
