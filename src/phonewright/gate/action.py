"""What the gate needs to know of an action. The verbs themselves are in `phonewright.actions`."""

from abc import abstractmethod
from typing import Annotated, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

from phonewright.gate.context import ActionContext
from phonewright.gate.hooks import ApprovedScope

IdempotencyKey = Annotated[str, Field(min_length=1, max_length=200)]


class Model(BaseModel):
    """Checked arguments. Stored keys and runs hold digests of these, so a new field must be left out while unset."""

    # Built on first use, so that a command pays only for the action that it runs.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Action(Model):
    """One thing to do on a phone: its arguments, its traits, and the `run` that carries it out."""

    action: str
    #: A repeat with the same key returns the first result, and touches nothing.
    idempotency_key: IdempotencyKey | None = None

    #: Whether it may change anything. If so it is refused in observe mode, and counts against the budgets.
    writes: ClassVar[bool] = True
    #: False for work that takes the phone's lease itself, if the phone is running.
    holds_phone: ClassVar[bool] = True
    #: The preset of the policy that allows it, if there is one.
    preset: ClassVar[str | None] = None
    #: Whether it looks first at how far it has got, so that it can begin again after some of its input.
    is_resumable: ClassVar[bool] = False
    #: Whether it asks the owner for a hand, which they give by taking the phone over.
    runs_during_takeover: ClassVar[bool] = False
    #: Whether it only makes way for the work, and so is left out of recordings.
    is_preparatory: ClassVar[bool] = False
    #: How much of the screen its result shows.
    shows: ClassVar[Literal["changes", "all", "nothing"]] = "changes"
    #: The arguments that stay out of the journal, until `run` knows that they hold no secret.
    private_fields: ClassVar[tuple[str, ...]] = ()
    #: False where nothing in its result comes from a phone. Masking would then only spoil a serial or a name.
    is_scrubbed: ClassVar[bool] = True
    #: Whether its value is a one-time code, which the policy may hand over but which is never stored.
    value_is_code: ClassVar[bool] = False

    @abstractmethod
    def run(self, ctx: ActionContext) -> str:
        """Read, aim, send and settle, all through the context. Returns a sentence that says what happened."""

    @property
    def caution(self) -> str | None:
        """The caller's own reason why the owner should be asked."""
        return None

    @property
    def is_aimed_by_selector(self) -> bool:
        return False

    def unlisted_in(self, scope: ApprovedScope) -> str:
        """What it would use that the owner was not shown when approving the routine."""
        return ""
