"""What the toolbox's chores share: they are for emulators, and each has one deadline."""

import re
from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Annotated, TypeVar

from pydantic import Field

from phonewright.actions.android import need_android
from phonewright.devices.android.adb.console import Console, console_of
from phonewright.devices.android.adb.streams import TimedShell
from phonewright.errors import Refused, Unsupported
from phonewright.gate import Action, ActionContext, ApprovalSpec, Hooks
from phonewright.gate.session import Session
from phonewright.policy.secrets.masking import Scrubber
from phonewright.store.trace import Entry

Found = TypeVar("Found")

#: For a change that the owner is not asked about.
UNASKED = ApprovalSpec("", "", "never")
MOST_CHARACTERS = 32_000
_DIGITS = re.compile(r"\d{3}")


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
    """A turn whose commands share one deadline. It starts again after a wait for the owner."""

    def __init__(self, ctx: ActionContext, seconds: float, remedy: str) -> None:
        self.ctx = ctx
        self._shell = TimedShell(ctx.shell().server, ctx.serial, seconds, remedy)

    def inquire(self, read: Callable[[TimedShell], Found]) -> Found:
        return read(self._shell)

    def change(self, send: Callable[[TimedShell], Found], change: ApprovalSpec = UNASKED) -> Found:
        # Out of time already, this fails with nothing sent.
        self._shell.check_time()
        return self.ctx.change(lambda: send(self._shell), change)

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
        return console_of(self._shell.server, self._shell.serial)


class EmulatorAction(Action):
    def run(self, ctx: ActionContext) -> str:
        check_emulator(ctx.session)
        return self.work(EmulatorContext(ctx, *self.time_limit(ctx)))

    def time_limit(self, ctx: ActionContext) -> tuple[float, str]:
        return ctx.settings.command_timeout, "Check the link, or raise PHONEWRIGHT_COMMAND_TIMEOUT."

    @abstractmethod
    def work(self, emulator: EmulatorContext) -> str:
        """Returns a sentence that says what happened."""


class Transfer(EmulatorAction):
    """One that moves a file, and so may be given longer."""

    timeout: Annotated[float, Field(gt=0, le=3600)] = 120

    def time_limit(self, ctx: ActionContext) -> tuple[float, str]:
        return self.timeout, "Check the link, or give a longer timeout."


def scrubber_for(ctx: ActionContext, text: str) -> Scrubber:
    """It knows the codes in the phone's messages, and those that this text itself plainly announces."""
    from phonewright.inbox.codes import find_code, is_surely_about_a_code  # its patterns are slow to compile

    ctx.reader.check_messages()
    announcing = (line for line in dict.fromkeys(text.splitlines()) if _DIGITS.search(line))
    return ctx.home.scrubber(filter(None, (find_code(line) for line in announcing if is_surely_about_a_code(line))))


def has_anything_to_hide(ctx: ActionContext) -> bool:
    return bool(ctx.home.vault.values() or ctx.home.inbox.values())
