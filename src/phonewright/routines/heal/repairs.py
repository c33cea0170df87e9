"""What a run had to do differently, and the new version that would do it from the start."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Base64Bytes, GetPydanticSchema
from pydantic_core import core_schema

from phonewright.routines.memory import Memory, RecordedTarget
from phonewright.routines.rewrite import Rewriter
from phonewright.routines.script import call


def _memory(text: str) -> Memory:
    return Memory.loads(text, "A stored repair")


def _stored_as(load: Callable[[Any], Any], dump: Callable[[Any], str]) -> GetPydanticSchema:
    """Has Pydantic keep a value as that text, without looking into its class."""
    as_text = core_schema.plain_serializer_function_ser_schema(dump)
    return GetPydanticSchema(lambda *_: core_schema.no_info_plain_validator_function(load, serialization=as_text))


_Memory = Annotated[Memory, _stored_as(_memory, Memory.dumps)]
_Target = Annotated[
    RecordedTarget, _stored_as(lambda text: _memory(text).targets[0], lambda one: Memory([one]).dumps())
]


@dataclass
class Patch:
    """Steps that someone made where the routine's own no longer worked."""

    #: The lines of the statements that it takes the place of. With none, it goes before its repair's line.
    replaces: list[int]
    lines: list[str]
    memory: _Memory
    images: dict[str, Base64Bytes]
    #: The places, in the run's memory, of what those statements aimed at.
    forgets: list[int]


@dataclass
class Repair:
    """One thing that a run did differently from its routine."""

    kind: Literal["target", "checkpoint", "pop-up", "step"]
    line: int
    message: str
    #: The place, in the run's memory, of the target that `new` supersedes.
    replaces: int | None
    #: As it is today, under the selector that finds it today.
    new: _Target | None
    #: The direction in which it had to be scrolled to.
    scrolled: str | None = None
    #: "proposed" has not been acted on. A tap is "unconfirmed" until the next checkpoint, and "doubted" if that fails.
    state: Literal["proposed", "unconfirmed", "confirmed", "doubted"] = "proposed"
    patch: Patch | None = None

    def report(self) -> dict[str, Any]:
        return {"kind": self.kind, "line": self.line, "message": self.message, "state": self.state}


def repaired(code: str, memory: Memory, repairs: Sequence[Repair]) -> tuple[str, Memory]:
    rewriter = Rewriter(code)
    targets = list(memory.targets)
    forgotten = {at for repair in repairs if repair.patch for at in repair.patch.forgets}
    for repair in repairs:
        # In a loop, the same line may have been mended on each round.
        if repair.patch and not rewriter.has_removed(repair.line):
            rewriter.insert_before(repair.line, *repair.patch.lines)
            rewriter.remove(*repair.patch.replaces)
            targets += repair.patch.memory.targets
        if repair.new is None:
            continue
        selector = repair.new.selector
        if repair.replaces is None:
            tap = call("tap", **selector.to_json())
            rewriter.insert_before(repair.line, f"if {call('exists', **selector.to_json())}:", f"    {tap}")
            continue
        old = memory.targets[repair.replaces]
        is_written = selector == old.selector or rewriter.reselect(repair.line, old.verb, old.selector, selector)
        kept: dict[str, Any] = {} if is_written else {"selector": old.selector, "found_by": selector}
        targets[repair.replaces] = dataclasses.replace(repair.new, **kept)
        # A selector that is computed may be another on the next run, and scrolling to this one would then be wrong.
        if repair.scrolled and not selector.nth and rewriter.has_literal(repair.line, old.verb, old.selector):
            way = {"direction": repair.scrolled} if repair.scrolled != "down" else {}
            rewriter.insert_before(repair.line, call("scroll_until", **selector.to_json(), **way))
    return str(rewriter), Memory([each for at, each in enumerate(targets) if at not in forgotten]).for_any_line()
