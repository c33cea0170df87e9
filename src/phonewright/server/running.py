"""Runs the web server, with a Cloudflare quick tunnel to it if asked."""

import queue
import re
import shutil
import socket
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress

import uvicorn

from phonewright.devices.connection import is_loopback
from phonewright.errors import ServerError
from phonewright.gate import Home
from phonewright.server.address import Address
from phonewright.server.agents import ToolConfig
from phonewright.server.app import App

_STOP_SECONDS = 3
# Its errors name api.trycloudflare.com, which is not ours.
_TUNNEL_URL = re.compile(r"https://(?!api\.)[a-z0-9-]+\.trycloudflare\.com")
_TUNNEL_START_SECONDS = 45
_TUNNEL_STOP_SECONDS = 5
_INSTEAD = "or use a proxy of your own, and give its address with --url."


@contextmanager
def serving(
    home: Home, wanted: Address, config: ToolConfig, *, tunnels: bool, tell: Callable[[str], None]
) -> Iterator[tuple[Address, Callable[[], bool]]]:
    """Yields where it listens, and whether it still does. It has a thread of its own, so Ctrl+C reaches the caller."""
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(wanted))
        address = Address(wanted.host, listener.getsockname()[1], wanted.public)
        if tunnels:
            address = Address(address.host, address.port, stack.enter_context(_quick_tunnel(address.local, tell)))
        is_public = bool(address.public) or not is_loopback(address.host)
        stack.enter_context(home.servers.running_at(address.url, is_public=is_public))
        app = App(home, address, config)
        settings = uvicorn.Config(
            app,
            # A sign-in link is in the path.
            access_log=False,
            log_config=None,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=_STOP_SECONDS,
        )
        server = uvicorn.Server(settings)
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            while not server.started:
                if not thread.is_alive():
                    raise ServerError("The server did not start.", "The reason is above.")
                time.sleep(0.01)
            yield address, thread.is_alive
        finally:
            server.should_exit = True
            app.agents.stop_calls()
            thread.join(_STOP_SECONDS * 2)


def _listen(wanted: Address) -> socket.socket:
    family = socket.AF_INET6 if ":" in wanted.host else socket.AF_INET
    try:
        listener = socket.create_server((wanted.host, wanted.port), family=family, backlog=512)
    except (OSError, UnicodeError) as error:
        why = str(getattr(error, "strerror", error)).partition(" (while")[0]
        remedy = "Another server may be running: stop it, or give another --port. Check --host too."
        raise ServerError(f"Port {wanted.port} of {wanted.host} cannot be opened: {why}.", remedy) from None
    # asyncio does not set this on a socket that it was handed, and each answer would wait 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _quick_tunnel(local_url: str, tell: Callable[[str], None]) -> Iterator[str]:
    if (program := shutil.which("cloudflared")) is None:
        raise ServerError("--public needs cloudflared, which is not installed.", f"Install it, {_INSTEAD}")
    process = subprocess.Popen(
        [program, "tunnel", "--no-autoupdate", "--url", local_url],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    found: queue.Queue[str] = queue.Queue()
    last_words: deque[str] = deque(maxlen=3)
    in_use = threading.Event()

    def listen(lines: Iterable[str]) -> None:
        # To the end, or it would stall on a full pipe.
        for line in lines:
            last_words.append(line.strip())
            if not in_use.is_set() and (address := _TUNNEL_URL.search(line)):
                found.put(address[0])
        found.put("")
        if in_use.is_set():
            tell("cloudflared has ended, so the public address no longer works. Restart the server for a new one.")

    threading.Thread(target=listen, args=[process.stdout], daemon=True).start()
    try:
        url = ""
        with suppress(queue.Empty):
            url = found.get(timeout=_TUNNEL_START_SECONDS)
        if not url:
            said = " ".join(last_words) or "nothing"
            raise ServerError(f"cloudflared gave no address. It said: {said}", f"Check the network, {_INSTEAD}")
        in_use.set()
        yield url
    finally:
        in_use.clear()
        process.terminate()
        try:
            process.wait(_TUNNEL_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
