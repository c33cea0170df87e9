"""Routines that call other routines. Each call names its routine in the code, so all can be followed unrun."""

import ast
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from phonewright.errors import PhonewrightError, RoutineError
from phonewright.routines import params
from phonewright.routines.builtins import RUN_ROUTINE
from phonewright.routines.routine import Routine, checked_name

_DEEPEST = 8


def called_in(code: str) -> list[str]:
    return list(dict.fromkeys(name for name, _ in _calls(code)))


def with_call_renamed(code: str, old: str, new: str) -> str:
    """Every line stays where it was."""
    lines = code.encode().split(b"\n")
    for name, call in sorted(_calls(code), key=lambda each: -each[1].args[0].col_offset):
        if name == old:
            place = call.args[0]
            line = lines[place.lineno - 1]
            written = re.sub(re.escape(old), new, line[place.col_offset : place.end_col_offset].decode(), flags=re.I)
            lines[place.lineno - 1] = line[: place.col_offset] + written.encode() + line[place.end_col_offset :]
    renamed = b"\n".join(lines).decode()
    if [name for name, _ in _calls(renamed)] != [new if name == old else name for name, _ in _calls(code)]:
        raise RoutineError(f"A routine calls {old} in a way that cannot be rewritten.", f'Write its name as "{old}".')
    return renamed


def called_by(name: str, code: str, version_of: Callable[[str], Routine]) -> dict[str, Routine]:
    """Every routine that this one reaches. Raises, naming the line, for a loop, a missing one or a wrong argument."""
    found: dict[str, Routine] = {}

    def follow(path: tuple[str, ...], code: str) -> None:
        for called, call in _calls(code):
            try:
                if called in path:
                    chain = " calls ".join([*path[path.index(called) :], called])
                    raise RoutineError(f"{chain}, which would never end.", "Move what they share into a third routine.")
                if len(path) > _DEEPEST:
                    raise RoutineError(f"Routines call each other more than {_DEEPEST} deep.")
                is_new = called not in found
                routine = found[called] = version_of(called) if is_new else found[called]
                _check_arguments(routine, call)
            except PhonewrightError as error:
                place = f"Line {call.lineno}" + (f" of {path[-1]}" if path[1:] else "")
                raise RoutineError(
                    f"{place}: {error.message}", error.remedy, line=None if path[1:] else call.lineno
                ) from None
            if is_new:
                follow((*path, called), routine.code)

    follow((name,), code)
    return found


def _calls(code: str) -> Iterator[tuple[str, ast.Call]]:
    if RUN_ROUTINE not in code:
        return
    nodes = list(ast.walk(params.parse(code)))
    # Its own function of that name is none of ours.
    if any(isinstance(node, ast.FunctionDef) and node.name == RUN_ROUTINE for node in nodes):
        return
    calls = {node.func: node for node in nodes if isinstance(node, ast.Call)}
    uses = (node for node in nodes if isinstance(node, ast.Name) and node.id == RUN_ROUTINE)
    for use in sorted(uses, key=lambda node: node.lineno):
        match calls.get(use):
            case ast.Call(args=[ast.Constant(str() as name)]) as call:
                yield checked_name(name), call
            case _:
                raise RoutineError(
                    f"Line {use.lineno}: a call must name its routine, so that the owner sees which it is.",
                    'Write it as run_routine("sign-in", customer=...).',
                    line=use.lineno,
                )


def _check_arguments(routine: Routine, call: ast.Call) -> None:
    """As far as they are written out."""
    given: dict[str, Any] = {}
    for keyword in call.keywords:
        if keyword.arg is None:
            return
        given[keyword.arg] = params.COMPUTED
        with suppress(ValueError, TypeError):
            given[keyword.arg] = ast.literal_eval(keyword.value)
    try:
        params.bind(routine.code, given)
    except PhonewrightError as error:
        has = ", ".join(params.defaults(routine.code) or ()) or "none"
        raise RoutineError(f"{routine.name} cannot be called so. {error.message}", f"Its parameters: {has}.") from None
