"""Input that takes the phone out of the app in front."""

import time
from contextlib import suppress

from phonewright.devices.inputs import Input
from phonewright.errors import PhonewrightError
from phonewright.gate.context import POLL_SECONDS, ActionContext
from phonewright.screen.model import Screen


def leave(ctx: ActionContext, screen: Screen, what: Input) -> None:
    """Send it and, where no tree can show that the app has gone, wait for another window.

    Otherwise a slow phone would seem to have arrived in the very app that it is leaving.
    """
    window = ctx.focus().window if screen.is_blank else None
    ctx.send(what)
    deadline = time.monotonic() + ctx.settings.settle_timeout
    # The read that follows reports a broken link.
    with suppress(PhonewrightError):
        while window and ctx.focus().window == window and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
