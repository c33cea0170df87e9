"""A call that is no longer wanted sends no more input, though its thread cannot be ended."""

import threading
from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

import anyio
import anyio.to_thread

from phonewright.errors import ServerError

Outcome = TypeVar("Outcome")
_is_wanted: ContextVar[Callable[[], bool]] = ContextVar("is_wanted", default=lambda: True)


async def in_a_thread(
    work: Callable[[], Outcome],
    may_go_on: Callable[[], bool] = lambda: True,
    limiter: anyio.CapacityLimiter | None = None,
) -> Outcome:
    """The work is wanted until this is cancelled, and for as long as it `may_go_on`."""
    abandoned = threading.Event()

    def stoppable() -> Outcome:
        _is_wanted.set(lambda: not abandoned.is_set() and may_go_on())
        return work()

    try:
        return await anyio.to_thread.run_sync(stoppable, abandon_on_cancel=True, limiter=limiter)
    finally:
        abandoned.set()


def check_still_wanted() -> None:
    if not _is_wanted.get()():
        raise ServerError(
            "The call was cut short: it was cancelled, its token was replaced, or the server is stopping.",
            "Observe, and go on with a new idempotency key.",
        )
