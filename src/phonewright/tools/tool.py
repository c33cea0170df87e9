"""What a tool is, and what it is given when it is called."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, ValidationError

from phonewright.errors import UsageError, explain
from phonewright.gate import Gate, Home, Result
from phonewright.gate.action import Model
from phonewright.gate.hooks import Cancellable
from phonewright.tools.long_calls import LongCalls
from phonewright.tools.pending_calls import PendingCall
from phonewright.tools.sessions import Caller, Sessions

PREFIX = "phone_"
#: Before a routine's name. No tool of ours begins with it, so a routine cannot take the place of one.
ROUTINE_PREFIX = "run_"
_OWN_PREFIXES = ("care_", "emu_", "virtual_", ROUTINE_PREFIX)
Checked = TypeVar("Checked", bound=BaseModel)
_Short = Annotated[str, Field(min_length=1, max_length=200)]


class Common(BaseModel):
    """What every tool takes beside its own arguments."""

    session: _Short | None = None
    device: _Short | None = None
    idempotency_key: _Short | None = None


class Arguments(Model):
    """A tool's arguments. The descriptions of its fields are the hints that a model sees."""


@dataclass(frozen=True)
class ToolContext:
    """One call of a tool."""

    home: Home
    sessions: Sessions
    caller: Caller
    device: str | None
    key: str | None
    #: Raises once the caller no longer wants the call.
    check_wanted: Callable[[], None]
    session: str | None
    long_calls: LongCalls
    #: When its client must have an answer, on the monotonic clock.
    deadline: float
    call_again: Callable[[PendingCall], Result]
    #: Where this call was pending and is now made again: how far it got.
    earlier: Result | None

    @property
    def paused_run(self) -> str | None:
        """The run that this call must go on with. Under an idempotency key, the gate knows that itself."""
        return self.earlier.run["id"] if self.earlier and self.earlier.run and not self.key else None

    @contextmanager
    def gate(self) -> Iterator[Gate]:
        if self.caller.keeps_phone:
            self.long_calls.check_free(self.session)
        with self.caller.gate(self.device) as gate, gate.hooked(Cancellable(self.check_wanted)):
            yield gate


Handler = Callable[[ToolContext, Any], Result]


@dataclass(frozen=True)
class Tool:
    """One row of the table of tools."""

    #: Without the prefix. For an action, also its name in a batch.
    verb: str
    group: str
    description: str
    arguments: type[BaseModel]
    run: Handler
    #: It can send input to a phone. The gate then keeps its idempotency keys, on the disk.
    sends_input: bool = False
    #: It changes nothing, here or on a phone.
    only_reads: bool = False

    @property
    def name(self) -> str:
        return self.verb if self.verb.startswith(_OWN_PREFIXES) else PREFIX + self.verb

    @property
    def hidden_arguments(self) -> set[str]:
        """The fields of an action that a tool's name and its common arguments stand for."""
        return self.arguments.model_fields.keys() & {"action", "idempotency_key"}


def tool(group: str, *, sends_input: bool = False, only_reads: bool = False) -> Callable[[Handler], Tool]:
    """Makes a tool of a function, from its name, its docstring and the type of its last parameter."""

    def declare(run: Handler) -> Tool:
        *_, last = inspect.signature(run).parameters.values()
        return Tool(run.__name__, group, description_of(run), last.annotation, run, sends_input, only_reads)

    return declare


def checked(kind: type[Checked], verb: str, given: Mapping[str, Any]) -> Checked:
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        raise UsageError(f"{verb}: {explain(error)}.") from None


def description_of(declared: object) -> str:
    return " ".join((declared.__doc__ or "").split())
