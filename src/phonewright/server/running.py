"""Listening, with the schedules kept going beside it."""

import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import uvicorn

from phonewright.errors import ServerError
from phonewright.gate import Home
from phonewright.server.address import Address, is_loopback
from phonewright.server.agents import ToolConfig
from phonewright.server.app import App
from phonewright.server.tunnel import quick_tunnel

_STOP_SECONDS = 3


@contextmanager
def serving(
    home: Home, wanted: Address, config: ToolConfig, *, tunnels: bool, tell: Callable[[str], None]
) -> Iterator[tuple[Address, Callable[[], bool]]]:
    """Yields where it listens, and whether it still does. It has a thread of its own, so Ctrl+C reaches the caller."""
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(wanted))
        address = Address(wanted.host, listener.getsockname()[1], wanted.public)
        if tunnels:
            address = Address(address.host, address.port, stack.enter_context(quick_tunnel(address.local, tell)))
        is_public = bool(address.public) or not is_loopback(address.host)
        stack.enter_context(home.servers.running_at(address.url, is_public=is_public))
        settings = uvicorn.Config(
            app := App(home, address, config),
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
