"""The base classes of toolbox actions, which run only on emulators and each have one deadline."""

import re
from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Annotated

from pydantic import Field

from phonewright.actions.android import need_android
from phonewright.devices.android.adb.console import Console, console_of
from phonewright.devices.android.adb.shell import TimedShell
from phonewright.errors import Refused, Unsupported
from phonewright.gate import Action, ActionContext, ApprovalSpec, Hooks
from phonewright.gate.session import Session
from phonewright.store import Entry

#: For a change that the owner is not asked about.
UNASKED = ApprovalSpec("", "", "never")
MOST_CHARACTERS = 32_000


def check_emulator(session: Session) -> None:
    need_android(session.device, "The emulator toolbox")
    if not (session.enforcer.rules.policy.allow_physical or session.device.is_virtual()):
        remedy = "The owner can set allow_physical = true in policy.toml to allow it."
        raise Refused(f"{session.serial} is not an emulator.", remedy)


class EmulatorOnly(Hooks):
    """Refuses an ordinary verb wherever the toolbox's own would be refused."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def before_action(self, entry: Entry) -> None:
        check_emulator(self._session)
        super().before_action(entry)


class EmulatorContext:
    """An action's shell and console. Their commands share one deadline, which restarts after a wait for the owner."""

    def __init__(self, ctx: ActionContext, seconds: float, remedy: str) -> None:
        self.ctx = ctx
        self.shell = TimedShell(ctx.shell().server, ctx.serial, seconds, remedy)

    def change(self, send: Callable[[TimedShell], object], change: ApprovalSpec = UNASKED) -> None:
        # Checked first, so that running out of time is a failure with nothing sent.
        self.shell.check_time()
        self.ctx.change(lambda: send(self.shell), change)

    def tell_console(self, command: str, change: ApprovalSpec = UNASKED) -> None:
        console = self.console
        self.change(lambda shell: console.run(command, shell.left), change)

    @property
    def has_console(self) -> bool:
        with suppress(Unsupported):
            return bool(self.console)
        return False

    @cached_property
    def console(self) -> Console:
        return console_of(self.shell.server, self.shell.serial)


class EmulatorAction(Action):
    """An action that is refused on a real phone, unless the policy allows those."""

    def run(self, ctx: ActionContext) -> str:
        check_emulator(ctx.session)
        return self.work(ctx, EmulatorContext(ctx, *self.time_limit(ctx)))

    def time_limit(self, ctx: ActionContext) -> tuple[float, str]:
        return ctx.settings.command_timeout, "Check the link, or raise PHONEWRIGHT_COMMAND_TIMEOUT."

    @abstractmethod
    def work(self, ctx: ActionContext, emulator: EmulatorContext) -> str:
        """Returns a sentence that says what happened."""


class Transfer(EmulatorAction):
    """An action that moves a file, and so has its own timeout."""

    timeout: Annotated[float, Field(gt=0, le=3600)] = 120

    def time_limit(self, ctx: ActionContext) -> tuple[float, str]:
        return self.timeout, "Check the link, or give a longer timeout."


def masked_text(ctx: ActionContext, text: str) -> str:
    """Masks secrets, the codes in the phone's messages, and any code that `text` itself announces."""
    from phonewright.inbox.codes import find_code, is_surely_about_a_code  # its patterns are slow to compile

    ctx.reader.check_messages()
    announcing = (line for line in dict.fromkeys(text.splitlines()) if re.search(r"\d{3}", line))
    return ctx.home.masked_output(text, filter(None, map(find_code, filter(is_surely_about_a_code, announcing))))
