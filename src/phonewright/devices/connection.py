"""Sockets to the servers that drivers talk to: adb's, hdc's and an emulator's console."""

import ipaddress
import os
import socket
import subprocess
import time

#: The most that a phone may send in answer to one command, in bytes.
MOST_OUTPUT = 64 * 2**20


class Connection:
    """A socket with one deadline for the whole exchange, so that a trickle cannot extend it."""

    def __init__(self, address: tuple[str, int], timeout: float) -> None:
        self.socket = socket.create_connection(address, timeout)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.allow(timeout)

    def close(self) -> None:
        self.socket.close()

    def allow(self, seconds: float) -> None:
        """Set the deadline this far from now."""
        self._deadline = time.monotonic() + seconds

    def send(self, data: bytes) -> None:
        self._limit()
        self.socket.sendall(data)

    def receive(self, most: int) -> bytes:
        self._limit()
        return self.socket.recv(min(most, 2**20))

    def read(self, count: int) -> bytes:
        data = bytearray()
        while len(data) < count:
            if not (chunk := self.receive(count - len(data))):
                raise ConnectionResetError
            data += chunk
        return bytes(data)

    def _limit(self) -> None:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self.socket.settimeout(left)


def start_server(command: list[str], **variables: str) -> "subprocess.CompletedProcess[bytes]":
    quiet = subprocess.DEVNULL
    return subprocess.run(command, env=os.environ | variables, stdin=quiet, stdout=quiet, stderr=quiet, timeout=30)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
