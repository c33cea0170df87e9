"""Clients of a running simulator, for tests, the demo and `phonewright sim`."""

import json
import socket
from dataclasses import dataclass
from typing import Any


class SimError(Exception):
    pass


@dataclass(frozen=True)
class Remote:
    """Inspects and steers one simulated phone, by default the first, through the adb port."""

    port: int
    serial: str = ""

    def state(self) -> dict[str, Any]:
        return dict(self._call("state"))

    def inputs(self) -> list[dict[str, Any]]:
        """Every input that the phone received, with what it landed on."""
        return list(self._call("inputs"))

    def commands(self) -> list[list[str]]:
        """Every Android program that ran, with its arguments as the shell passed them."""
        return list(self._call("commands"))

    def clear_log(self) -> None:
        self._call("clear_log")

    def reset(self, **build: Any) -> None:
        self._call("reset", **build)

    def configure(self, **build: Any) -> None:
        self._call("configure", **build)

    def fault(self, name: str, value: str = "", times: int | None = None) -> None:
        self._call("fault", name=name, value=value, times=times)

    def clear_faults(self) -> None:
        self._call("clear_faults")

    def next_day(self) -> None:
        self._call("next_day")

    def sleep(self) -> None:
        """The screen times out, and so locks."""
        self._call("sleep")

    def rotate(self, turns: int) -> None:
        """Quarter turns from upright."""
        self._call("rotate", turns=turns)

    def pop_up(self, title: str, message: str, *buttons: str) -> None:
        """A dialog of the app in front, whose buttons only close it."""
        self._call("pop_up", title=title, message=message, buttons=buttons)

    def sms(self, sender: str, body: str) -> None:
        self._call("sms", sender=sender, body=body)

    def _call(self, operation: str, /, **arguments: Any) -> Any:
        request = json.dumps({"serial": self.serial, "operation": operation, "arguments": arguments})
        answer = json.loads(exchange(self.port, f"host:sim:{request}", timeout=30).removeprefix(b"OKAY"))
        if "error" in answer:
            raise SimError(answer["error"])
        return answer["value"]


def exchange(port: int, request: str, timeout: float | None) -> bytes:
    with socket.create_connection(("127.0.0.1", port), timeout) as sock, sock.makefile("rb") as answer:
        sock.sendall(b"%04x%s" % (len(request), request.encode()))
        return answer.read()
