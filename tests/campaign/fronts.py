"""The front ends. Each call gives the result as JSON, or None if no answer came."""

import json
import socket
import time
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException

from campaign.processes import HANG_SECONDS, Process

from phonewright.routines.schedules.timetable import Schedules
from phonewright.server.tokens import Tokens
from phonewright.store.schedules import Schedule

_MOST_CALLS = 20


class CommandLine:
    def __init__(self, run):
        self._run, self._bench = run, run.bench

    def start(self, key):
        return self.call("routine", "run", self._run.routine, key=key)

    def resume(self, key, stopped_step=None):
        return self.call("routine", "resume", self._run.routine, *[f"--{stopped_step}"] * bool(stopped_step), key=key)

    def batch(self, key, steps):
        return self.call("batch", "-", key=key, stdin=json.dumps(steps))

    def call(self, *words, key=None, stdin=""):
        words = [*words, f"--idempotency-key={key}"] if key else words
        process = Process(self._bench, words, stdin)
        result = json.loads(process.out) if process.end() else None
        self._run.note(" ".join(words), result, process.out + process.err)
        return result

    def close(self):
        pass


class Agent(CommandLine):
    def start(self, key):
        return self.call("do", self._run.task.wish, "--no-learn", key=key)


class Scheduler(CommandLine):
    """Each start is a new due time, unless the last one waits for the owner. The owner resumes on the command line."""

    _schedule = _status = None

    def start(self, _key):
        if self._status != "pending":
            self._schedule = self._fall_due()
        # After a kill or an error it is started again, as a service would be.
        while not isinstance(self.call("schedule", "run", "--once"), list):
            assert len(self._run.said) < _MOST_CALLS, "The scheduler keeps failing."
        with self._bench.home() as home:
            claim = Schedules(home).last(self._schedule)
        self._status = claim.status
        return {"status": claim.status, "message": claim.message, "approval_id": claim.request}

    def _fall_due(self):
        due = time.time() - 60
        cron = time.strftime("%M %H * * *", time.gmtime(due))
        with self._bench.home() as home:
            schedules = Schedules(home)
            if self._schedule:
                schedules.remove(self._schedule)
            draft = Schedule(
                0, self._run.routine, cron, "UTC", self._bench.serial, b"", False, 60, 300, False, due - 120
            )
            return schedules.add(draft, {})


class Rest:
    """A server that is started again whenever it has died, and its client."""

    def __init__(self, run):
        self._run, self._bench, self._server = run, run.bench, None
        with self._bench.home() as home:
            self._headers = {"Authorization": f"Bearer {Tokens(home).of('agent')}", "Content-Type": "application/json"}

    def start(self, key):
        return self.call("routine_run", key, name=self._run.routine)

    def resume(self, key, stopped_step=None):
        return self.call("routine_resume", key, name=self._run.routine, stopped_step=stopped_step)

    def batch(self, key, steps):
        return self.call("batch", key, steps=steps)

    def call(self, verb, key, **arguments):
        deadline = time.monotonic() + HANG_SECONDS
        while (result := self._once(verb, key, arguments)) and result.get("error", {}).get("code") == "in_progress":
            assert time.monotonic() < deadline, "The first call with the key never ended."
            time.sleep(0.15)
        return result

    def _once(self, verb, key, arguments):
        saboteur = self._bench.saboteur
        before = len(saboteur.struck)
        if self._server is None:
            self._server, self._born = Process(self._bench, ["serve", "--port", "0"]), before
        result, text = None, ""
        # On a full disk, it says why it cannot start.
        if self._server.listen(until=lambda: self._server.out.endswith("}\n")) and '"local"' in self._server.out:
            address = json.loads(self._server.out.splitlines()[0])["local"].removeprefix("http://")
            path, headers, body = self._request(verb, key, arguments)
            with (
                closing(HTTPConnection(address, timeout=HANG_SECONDS)) as link,
                suppress(ConnectionError, HTTPException),
            ):
                link.connect()
                saboteur.hang_up = lambda: link.sock and link.sock.shutdown(socket.SHUT_RDWR)
                link.request("POST", path, json.dumps(body), self._headers | headers)
                text = link.getresponse().read().decode()
                result = self._result(json.loads(text))
        self._server.catch_up()
        struck = {*saboteur.struck[before:]}
        # Only a new process has room on the disk again.
        # A call whose client hung up goes on, so the server may have been killed between two requests.
        if {*saboteur.struck[self._born :]} & {"kill", "kill before a write", "full disk"}:
            self.close()
        else:
            assert result or "hang-up" in struck, f"The server gave no answer: {self._server.err}"
        self._run.note(f"{verb} {key} {arguments.get('stopped_step') or ''}", result, text)
        return result

    def _request(self, verb, key, arguments):
        return f"/v1/{verb}", {"Idempotency-Key": key} if key else {}, arguments

    def _result(self, answer):
        return answer

    def close(self):
        if server := self._server:
            self._server = None
            server.kill()
            server.end()
            self._run.said.append(("the server", (server.out + server.err).encode()))


class Mcp(Rest):
    def _request(self, verb, key, arguments):
        call = {"name": f"phone_{verb}", "arguments": arguments | {"idempotency_key": key}}
        headers = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": "2025-06-18"}
        return "/mcp", headers, {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}

    def _result(self, answer):
        return answer["result"]["_meta"]["phonewright/result"]


FRONTS = {"command": CommandLine, "REST": Rest, "MCP": Mcp, "agent": Agent, "schedule": Scheduler}
