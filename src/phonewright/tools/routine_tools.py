"""A tool for each approved routine, with its docstring as the description and its PARAMS as the arguments."""

import ast
import hashlib
import json
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, Field, create_model

from phonewright.errors import PhonewrightError, RoutineError
from phonewright.gate import Gate, Home, Result
from phonewright.policy.secrets.masking import Scrubber
from phonewright.routines import params
from phonewright.routines.library import EVERY_PHONE, Library
from phonewright.routines.replay.start import resume_routine, run_routine
from phonewright.routines.routine import Routine
from phonewright.routines.task_pattern import template_in
from phonewright.screen import printable
from phonewright.tools.tool import ROUTINE_PREFIX, Arguments, Common, Tool, ToolContext

#: What every model's API takes as a name. It allows 64 characters, of which a client uses some for its own prefix.
_PORTABLE = re.compile(r"[a-zA-Z0-9_-]{1,40}")
_LONGEST_DESCRIPTION = 600
_TYPES: dict[type, str] = {bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}


@dataclass(frozen=True, kw_only=True)
class RoutineTool(Tool):
    routine: str

    def replay(self, gate: Gate, arguments: BaseModel, key: str | None = None) -> Result:
        return _replay(gate, self.routine, arguments, key)


def routine_tools(home: Home, serial: Callable[[], str]) -> list[RoutineTool]:
    """Finding the phone can be slow, so `serial` is called only if a routine is approved for the simulator alone."""
    tools = []
    with suppress(PhonewrightError, OSError):
        library = Library(home)
        for name in library.names():
            # A routine that someone has damaged must not take the other tools with it.
            with suppress(PhonewrightError, OSError, ValueError):
                routine = library.latest_approved(name)
                if routine and not Library(home, EVERY_PHONE).is_approved(routine):
                    routine = Library(home, serial()).latest_approved(name)
                if routine:
                    tools.append(_tool(routine, home.scrubber()))
    return tools


def docstring_of(code: str) -> str:
    """On one line. A routine that was learnt from a task has that task in its place."""
    said = ast.get_docstring(params.parse(code)) or template_in(code) or ""
    return printable(" ".join(said.split()))[:_LONGEST_DESCRIPTION]


def _tool(routine: Routine, scrubber: Scrubber) -> RoutineTool:
    name = routine.name
    fields: dict[str, Any] = {}
    keys = set(Common.model_fields)
    for number, (param, default) in enumerate((params.defaults(routine.code) or {}).items(), 1):
        key = _key_for(param, number, keys)
        keys.add(key)
        schema = _type_of(default) | ({} if key == param else {"description": param})
        if default is not None and not scrubber.holds_secret(json.dumps(default, ensure_ascii=False, allow_nan=False)):
            schema["default"] = default
        # A value is checked where any other run's is, by `params.bind`.
        required: dict[str, Any] = {} if default is None else {"default_factory": lambda: None}
        fields[f"param_{number}"] = Any, Field(alias=key, title=param, json_schema_extra=schema, **required)

    def run(context: ToolContext, arguments: BaseModel) -> Result:
        with context.gate() as gate:
            if paused := context.paused_run:
                return resume_routine(gate, name, run_id=paused)
            return _replay(gate, name, arguments, context.key)

    description = f"{scrubber.text(docstring_of(routine.code))} (The owner's routine {name}.)".strip()
    arguments = create_model("Parameters", __base__=Arguments, **fields)
    return RoutineTool(_tool_name(name), "routines", description, arguments, run, sends_input=True, routine=name)


def _replay(gate: Gate, name: str, arguments: BaseModel, key: str | None) -> Result:
    if (routine := Library(gate.home, gate.serial).latest_approved(name)) is None:
        raise RoutineError(f"No version of {name} is approved for {gate.serial}.")
    fields = type(arguments).model_fields
    given = {fields[each].title or "": getattr(arguments, each) for each in arguments.model_fields_set}
    return run_routine(gate, routine, given, idempotency_key=key)


def _tool_name(name: str) -> str:
    if _PORTABLE.fullmatch(name):
        return ROUTINE_PREFIX + name
    # No routine's name has a capital letter, so this is no other's.
    return f"{ROUTINE_PREFIX}{re.sub('[^a-z0-9_-]', '', name)[:30]}X{hashlib.sha256(name.encode()).hexdigest()[:9]}"


def _key_for(param: str, number: int, taken: Collection[str]) -> str:
    key = param.replace(" ", "_")
    key = key if _PORTABLE.fullmatch(key) else f"param_{number}"
    while key in taken:
        key += "_"
    return key


def _type_of(default: object) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": _TYPES.get(type(default), "string")}
    return schema | {"items": _type_of(next(iter(default), None))} if isinstance(default, list) else schema
