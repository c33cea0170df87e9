"""Runs agents' tool calls in threads, and cuts short those that are no longer wanted."""

import math
import secrets
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import anyio

from phonewright.errors import DeviceBusy, ServerError
from phonewright.gate import Home, Result
from phonewright.policy.rules import Restrictions
from phonewright.server.tokens import Tokens
from phonewright.tools.dispatcher import Dispatcher
from phonewright.tools.routine_tools import RoutineTool
from phonewright.tools.screenshot import scaled_file
from phonewright.tools.tool import PREFIX

MOST_CALLS = 64
_PICTURES_KEPT = 30
Reply = TypeVar("Reply")


@dataclass(frozen=True)
class ToolConfig:
    """The default phone, the groups of tools that are listed, and the most that an agent may do."""

    device: str | None = None
    groups: str = "default"
    ceiling: Restrictions = field(default_factory=Restrictions)


class Agents:
    """Serves the holder of the agent's token. Its sessions and screenshots end with that token."""

    def __init__(self, home: Home, config: ToolConfig) -> None:
        self._new_dispatcher = partial(Dispatcher, home, config.device, config.ceiling, is_shared=True)
        self._tokens = Tokens(home)
        self._lock = threading.Lock()
        self._token = self._tokens.of("agent")
        self._dispatcher = self._new_dispatcher()
        self._pictures: dict[str, bytes] = {}
        self._is_open = True
        self._places = threading.Semaphore(MOST_CALLS)
        # Threads of their own, so that agents which wait cannot keep the owner from answering.
        self._threads = anyio.CapacityLimiter(MOST_CALLS * 2)

    def admits(self, offered: str) -> bool:
        with self._lock:
            if (token := self._tokens.of("agent")) != self._token:
                # A call of the old token's may be under way, and its phone is let go only after that.
                threading.Thread(target=self._dispatcher.sessions.close, daemon=True).start()
                self._token = token
                self._dispatcher = self._new_dispatcher()
                self._pictures = {}
        return self._tokens.opens("agent", offered)

    async def call(
        self, name: str, given: Mapping[str, Any], reply: Callable[[Result], Reply], deadline: float = math.inf
    ) -> Reply:
        token = self._token
        dispatcher = self._dispatcher

        def work(check_wanted: Callable[[], None]) -> Reply:
            # Counted in the thread, since that can outlive a call that was cancelled.
            if not self._places.acquire(blocking=False):
                busy = DeviceBusy(f"{MOST_CALLS} calls are under way.", "Try again when one has ended.")
                return reply(Result.of_error(name.removeprefix(PREFIX)[:80], busy))
            try:
                return reply(dispatcher.call(name, given, check_wanted, deadline))
            finally:
                self._places.release()

        return await in_a_thread(work, lambda: self._is_open and self._tokens.opens("agent", token), self._threads)

    def routine_tools(self) -> list[RoutineTool]:
        return self._dispatcher.routine_tools()

    def stop_calls(self) -> None:
        """Makes each call end before its next input, and say how far it got."""
        self._is_open = False
        self._dispatcher.long_calls.close()

    def offer_picture(self, base_url: str, file: Path) -> dict[str, Any] | None:
        if (picture := scaled_file(file)) is None:
            return None
        handle = secrets.token_hex(12)
        with self._lock:
            self._pictures = dict([*self._pictures.items(), (handle, picture.jpeg)][-_PICTURES_KEPT:])
        width, height = picture.size
        return {"url": f"{base_url}/v1/screenshots/{handle}", "width": width, "height": height, "scale": picture.scale}

    def picture(self, handle: str) -> bytes | None:
        return self._pictures.get(handle)


async def in_a_thread(
    work: Callable[[Callable[[], None]], Reply],
    may_go_on: Callable[[], bool] = lambda: True,
    limiter: anyio.CapacityLimiter | None = None,
) -> Reply:
    """A thread cannot be ended, so `work` is given a check that raises once this is cancelled or not `may_go_on`."""
    abandoned = threading.Event()

    def check_wanted() -> None:
        if abandoned.is_set() or not may_go_on():
            raise ServerError(
                "The call was cut short: it was cancelled, its token was replaced, or the server is stopping.",
                "Observe, and go on with a new idempotency key.",
            )

    try:
        return await anyio.to_thread.run_sync(work, check_wanted, abandon_on_cancel=True, limiter=limiter)
    except BaseException:
        # Not on a return, since the work may go on after its client has been given an id.
        abandoned.set()
        raise
