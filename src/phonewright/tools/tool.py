"""What a tool is, and what it is given when it is called."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ConfigDict

from phonewright.gate import Gate, Home, Result
from phonewright.gate.hooks import Cancellable
from phonewright.tools.sessions import Caller, Sessions

PREFIX = "phone_"
_OWN_PREFIXES = ("care_", "emu_", "virtual_")


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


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

    @contextmanager
    def gate(self) -> Iterator[Gate]:
        with self.caller.gate(self.device) as gate, gate.hooked(Cancellable(self.check_wanted)):
            yield gate


@dataclass(frozen=True)
class Tool:
    """One row of the table of tools."""

    #: Without the prefix. For an action, also its name in a batch.
    verb: str
    group: str
    description: str
    arguments: type[BaseModel]
    run: Callable[[ToolContext, Any], Result]
    #: It can send input to a phone. The gate then keeps its idempotency keys, on the disk.
    sends_input: bool = False
    #: It changes nothing, here or on a phone.
    only_reads: bool = False
    hints: Mapping[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.verb if self.verb.startswith(_OWN_PREFIXES) else PREFIX + self.verb
