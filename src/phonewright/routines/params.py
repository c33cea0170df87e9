"""A routine's PARAMS: their defaults, read without running it, and the values for one run."""

import ast
import json
import math
import re
from collections.abc import Collection, Container, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeGuard

from pydantic import TypeAdapter, ValidationError

from phonewright.advice import Advice
from phonewright.errors import RoutineError, UsageError

# No leading underscore: the type checker would not see such a name in the stubs.
GIVEN = "GIVEN_PARAMS__"
#: In place of a value that is known only once the code runs.
COMPUTED = object()
_KINDS: dict[type, str] = {bool: "yes or no", int: "a whole number", float: "a number such as 12.5"}
_JSON_KINDS: dict[type, str] = {list: 'a list such as ["tea", "milk"]', dict: 'an object such as {"tea": 2}'}


def parse(code: str) -> ast.Module:
    try:
        return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line = getattr(error, "lineno", None) or 1
        raise RoutineError(
            f"Line {line}: {getattr(error, 'msg', error)}.", "Correct it, and try again.", line=line
        ) from None


def defaults(code: str) -> dict[str, Any] | None:
    """None for a routine that declares no PARAMS. A default of None makes a parameter required."""
    node = declaration(code)
    if node is None:
        return None
    try:
        declared = ast.literal_eval(node)
    except (ValueError, TypeError):
        declared = None
    if not (isinstance(declared, dict) and _is_json(declared)):
        raise RoutineError(
            f"Line {node.lineno}: PARAMS must map names to plain defaults.",
            'Write it as PARAMS = {"item": "tea"}.',
            line=node.lineno,
        )
    return declared


def _is_json(value: object) -> bool:
    if isinstance(value, dict):
        return all(isinstance(key, str) and _is_json(each) for key, each in value.items())
    return all(map(_is_json, value)) if isinstance(value, list) else isinstance(value, str | int | float | None)


def check_uses(code: str) -> None:
    """A misspelt name would otherwise stop a run halfway, with the phone already touched."""
    _check_set_once(code)
    declared = defaults(code)
    tree = parse(code)
    if declared is None:
        return
    uses = [
        (node.lineno, node.slice.value, isinstance(node.ctx, ast.Load))
        for node in ast.walk(tree)
        if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant)
        if isinstance(node.value, ast.Name) and node.value.id == "PARAMS"
    ]
    known = {*declared, *(name for _, name, is_read in uses if not is_read)}
    for line, name, _ in uses:
        if name not in known:
            raise RoutineError(
                f"Line {line}: PARAMS has no {name!r}.", f"It has: {', '.join(declared) or 'nothing'}.", line=line
            )


@lru_cache(maxsize=8)
def _check_set_once(code: str) -> None:
    """Otherwise the value that is typed would be neither the one in the summary nor the one that was given."""
    declared = declaration(code)
    names = set()
    for key in declared.keys if isinstance(declared, ast.Dict) else ():
        if isinstance(key, ast.Constant):
            if key.value in names:
                raise RoutineError(f"Line {key.lineno}: PARAMS has {key.value!r} twice.", "Keep one.", line=key.lineno)
            names.add(key.value)
    nodes = list(ast.walk(parse(code)))
    aliases = {"PARAMS", *(name for node in nodes if (name := _alias(node)))}
    changes = sorted((node.lineno, node.col_offset) for node in nodes if _changes_params(node, names, aliases))
    if declared:
        changes.remove(max(each for each in changes if each < (declared.lineno, declared.col_offset)))
    if changes:
        raise RoutineError(
            f"Line {changes[0][0]}: this changes PARAMS, which would override the values that a run is given.",
            "Declare PARAMS once, at the top, and keep what you work out from it under another name.",
            line=changes[0][0],
        )


def _alias(node: ast.AST) -> str | None:
    match node:
        case ast.Assign([ast.Name(name)], ast.Name("PARAMS")):
            return name
    return None


def _changes_params(node: ast.AST, names: Container[object], aliases: Container[str]) -> TypeGuard[ast.expr]:
    match node:
        case ast.Name("PARAMS", ast.Store() | ast.Del()):
            return True
        case ast.Subscript(ast.Name(name), key, ast.Store() | ast.Del()) if name in aliases:
            return not isinstance(key, ast.Constant) or key.value in names
        case ast.Attribute(ast.Name(name), "update" | "pop" | "popitem" | "clear"):
            return name in aliases
    return False


def with_typed_params(code: str) -> tuple[str, str]:
    """For the type checker: the code with a typed name for each read of a parameter, and those names' stubs."""
    declared = {name: value for name, value in (defaults(code) or {}).items() if value is not None}
    stand_ins = {name: f"PARAM_{number}__" for number, name in enumerate(declared)}
    lines = code.encode().split(b"\n")
    reads = [
        node for node in ast.walk(parse(code)) if isinstance(node, ast.Subscript) and node.lineno == node.end_lineno
    ]
    for node in sorted(reads, key=lambda each: -each.col_offset):
        match node:
            case ast.Subscript(ast.Name("PARAMS"), ast.Constant(str() as name), ast.Load()) if name in declared:
                line = lines[node.lineno - 1]
                # Before Python 3.12, the place that is given for part of an f-string may be wrong.
                if re.fullmatch(rb"PARAMS\[.*\]", line[node.col_offset : node.end_col_offset]):
                    lines[node.lineno - 1] = (
                        line[: node.col_offset] + stand_ins[name].encode() + line[node.end_col_offset :]
                    )
    kinds: dict[type, str] = {list: "list[Any]", dict: "dict[str, Any]"}
    stubs = (f"{stand_ins[name]}: {kinds.get(type(value), type(value).__name__)}\n" for name, value in declared.items())
    return b"\n".join(lines).decode(), "".join(stubs)


def with_given_params(code: str) -> str:
    """The code with the defaults replaced by the run's values, and every line where it was."""
    node = declaration(code)
    if node is None:
        return code
    lines = code.encode().split(b"\n")
    first = node.lineno - 1
    last = (node.end_lineno or node.lineno) - 1
    stand_in = f"({GIVEN}{chr(10) * (last - first)})".encode()
    lines[first : last + 1] = [lines[first][: node.col_offset] + stand_in + lines[last][node.end_col_offset :]]
    return b"\n".join(lines).decode()


def bind(code: str, given: Mapping[str, Any]) -> dict[str, Any]:
    _check_set_once(code)
    declared = defaults(code)
    if odd := [name for name, value in given.items() if value is None or not (value is COMPUTED or _is_json(value))]:
        raise UsageError(f"The parameter {odd[0]} must be text, a number, True, False, a list or a dict.")
    if declared is None:
        if given and "PARAMS" not in code:
            raise UsageError("This routine takes no parameters.")
        return dict(given)
    values = dict(declared)
    seen = set()
    for name, value in given.items():
        known = named(declared, name)
        if len(known) != 1:
            raise UsageError(f"The routine has no parameter {name!r}.", f"It has: {', '.join(declared) or 'none'}.")
        if known[0] in seen:
            raise UsageError(f"The parameter {known[0]} is given twice.")
        seen.add(known[0])
        values[known[0]] = _like(declared[known[0]], value, known[0])
    if missing := [name for name, value in values.items() if value is None]:
        raise UsageError(f"The routine needs a value for {', '.join(missing)}.", Advice.GIVE_PARAM(name=missing[0]))
    return values


def named(declared: Collection[str], name: str) -> list[str]:
    """The parameters that it may stand for, in another letter case or with spaces."""
    return [name] if name in declared else [key for key in declared if _plain(key) == _plain(name)]


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def _like(default: Any, value: Any, name: str) -> Any:
    """A value takes the type of its default."""
    if value is COMPUTED or default is None:
        return value
    if type(default) in _JSON_KINDS:
        with suppress(ValueError, RecursionError):
            if isinstance(parsed := json.loads(value) if isinstance(value, str) else value, type(default)):
                return parsed
        raise UsageError(f"The parameter {name} must be {_JSON_KINDS[type(default)]}.")
    if isinstance(value, list | dict):
        raise UsageError(
            f"The parameter {name} must be {_KINDS.get(type(default), 'text')}, not a {type(value).__name__}."
        )
    if type(default) not in _KINDS:
        return str(value)
    try:
        typed = TypeAdapter(type(default)).validate_python(value.strip() if isinstance(value, str) else value)
        # "1.000" is a thousand to many who would type it.
        if math.isfinite(typed) and not (type(default) is int and "." in str(value)):
            return typed
    except ValidationError:
        pass
    raise UsageError(f"The parameter {name} must be {_KINDS[type(default)]}, not {value!r}.")


@lru_cache(maxsize=8)
def declaration(code: str, name: str = "PARAMS") -> ast.expr | None:
    for statement in parse(code).body:
        match statement:
            case ast.Assign([ast.Name(found)], value) | ast.AnnAssign(ast.Name(found), _, value) if found == name:
                return value
    return None
