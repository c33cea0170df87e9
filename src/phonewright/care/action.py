"""The base class of care actions, and how they confirm a change."""

from abc import abstractmethod
from collections.abc import Callable
from typing import TypeVar

from phonewright.actions.android import need_android
from phonewright.devices.android.adb.shell import Shell
from phonewright.errors import DeviceError, PhonewrightError
from phonewright.gate import Action, ActionContext

Found = TypeVar("Found")


class CareAction(Action):
    """An action that needs an Android phone, and that the policy's "care" preset allows."""

    preset = "care"

    def run(self, ctx: ActionContext) -> str:
        need_android(ctx.session.device, "Device care")
        return self.work(ctx)

    @abstractmethod
    def work(self, ctx: ActionContext) -> str:
        """Returns a sentence that says what happened."""


def read_back(ctx: ActionContext, read: Callable[[Shell], Found]) -> Found | None:
    try:
        return read(ctx.shell())
    except PhonewrightError as error:
        ctx.notes.append(f"It was sent, and the state afterwards could not be read. {error.message}")
        return None


def unconfirmed(what: str, said: str) -> DeviceError:
    answer = f" Android said: {said.strip()[:300]}" if said.strip() else ""
    return DeviceError(f"{what}.{answer}", "Scan the phone before trying again.")
