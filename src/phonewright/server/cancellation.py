"""A call that is no longer wanted sends no more input, though its thread cannot be ended."""

import threading
from collections.abc import Callable
from typing import TypeVar

import anyio

from phonewright.errors import ServerError

Outcome = TypeVar("Outcome")


async def in_a_thread(
    work: Callable[[Callable[[], None]], Outcome],
    may_go_on: Callable[[], bool] = lambda: True,
    limiter: anyio.CapacityLimiter | None = None,
) -> Outcome:
    """The work is given a check, which raises once this is cancelled or no longer `may_go_on`."""
    abandoned = threading.Event()

    def check_wanted() -> None:
        if abandoned.is_set() or not may_go_on():
            raise ServerError(
                "The call was cut short: it was cancelled, its token was replaced, or the server is stopping.",
                "Observe, and go on with a new idempotency key.",
            )

    try:
        return await anyio.to_thread.run_sync(work, check_wanted, abandon_on_cancel=True, limiter=limiter)
    finally:
        abandoned.set()
