"""Runs a routine's code where it has no files, network or processes: only the calls that we answer."""

import ast
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, Protocol

from pydantic_monty import (
    FunctionSnapshot,
    Monty,
    MontyComplete,
    MontyError,
    MontyRuntimeError,
    MontySyntaxError,
    MontyTypingError,
    NameLookupSnapshot,
    ResourceLimits,
)

from phonewright.actions.verbs import parameters, routine_verbs
from phonewright.advice import Advice
from phonewright.errors import CodeFailed, RoutineError
from phonewright.routines import params
from phonewright.routines.builtins import BUILTINS, RUN_ROUTINE, STUBS
from phonewright.routines.params import GIVEN

_MEMORY = 64 * 2**20
_MOST_CALLS = 100_000
_MOST_COMPLAINTS = 5
_HEAD = f"""from collections.abc import Mapping
from typing import Any
Anchor = str | Mapping[str, Any]
PARAMS: dict[str, Any]
{GIVEN}: dict[str, Any]
def begin__() -> None: ...
"""


class Host(Protocol):
    """What a running routine reaches. An error raised here ends the run: the code is never resumed to catch it."""

    def call(self, verb: str, args: tuple[Any, ...], kwargs: dict[str, Any], line: int) -> Any: ...

    def sleep(self, seconds: float, line: int) -> None: ...

    def print(self, text: str) -> None: ...


def check(code: str, *, is_new: bool = False) -> None:
    """Raises, naming the line, unless the code is Python that uses the verbs as they are declared.

    Code that `is_new` is also held to its parameters' types, which a version that is stored already was not.
    """
    if not params.parse(code).body:
        raise RoutineError("The routine is empty.", 'Write at least one step, such as open_app("com.example.shop").')
    params.check_uses(code)
    # The first line suspends at once, so nothing of the routine runs.
    typed, stubs = params.with_typed_params(code) if is_new else (code, "")
    prepared = f"begin__()\n{params.with_given_params(typed)}"
    with (
        Monty() as pool,
        pool.checkout(type_check=True, type_check_stubs=_stubs() + stubs, type_check_format="concise") as session,
    ):
        try:
            step = session.feed_start(prepared)
            while isinstance(step, FunctionSnapshot) and step.is_os_function:
                step = step.resume_not_handled()
        except MontyTypingError as error:
            found = re.findall(r":(\d+):\d+: \w+(?:\[[\w-]+\])?:? (.*)", error.display())[:_MOST_COMPLAINTS]
            said = "\n".join(f"Line {int(line) - 1}: {what}" for line, what in found) or error.display()
            raise RoutineError(
                said, "Correct it, and try again.", line=int(found[0][0]) - 1 if found else None
            ) from None
        except MontyError as error:
            raise _failure(error, offset=1) from None
    _check_imports(code)


def _check_imports(code: str) -> None:
    """The type checker knows of modules that the sandbox lacks."""
    nodes = list(ast.walk(params.parse(code)))
    # Code may try one module, and do without it.
    tried = {each for node in nodes if isinstance(node, ast.Try) for each in node.body}
    imports = {
        ast.unparse(node): node.lineno
        for node in nodes
        if isinstance(node, ast.Import | ast.ImportFrom) and node not in tried
    }
    if not imports:
        return
    with Monty() as pool, pool.checkout() as session:
        for statement, line in imports.items():
            try:
                session.feed_start(statement)
            except MontyError as error:
                raise RoutineError(f"Line {line}: {error}", "The sandbox lacks it, so do without.", line=line) from None


def run(code: str, values: Mapping[str, Any], host: Host, seconds: float) -> Any:
    """Returns the value of the code's last expression."""
    prepared = params.with_given_params(code)
    source = prepared.encode()
    limits = ResourceLimits(max_feed_duration_secs=seconds, max_memory=_MEMORY, max_suspensions=_MOST_CALLS)
    inputs = {"PARAMS": dict(values), params.GIVEN: dict(values)}
    try:
        with Monty() as pool, pool.checkout(limits=limits, os_policy={"sleep": "call_host"}) as session:
            step = session.feed_start(prepared, inputs=inputs, print_callback=lambda _, text: host.print(text))
            while not isinstance(step, MontyComplete):
                line = source.count(b"\n", 0, step.position.start) + 1
                if isinstance(step, NameLookupSnapshot):
                    name = step.variable_name
                    step = step.resume(value=_function(name)) if _is_ours(name) else step.resume()
                elif not isinstance(step, FunctionSnapshot):
                    raise RoutineError(f"Line {line}: a routine cannot await.", line=line)
                elif step.function_name == "time.sleep":
                    host.sleep(step.args[0], line)
                    step = step.resume({"return_value": None})
                elif step.is_os_function:
                    step = step.resume_not_handled()
                elif _is_ours(step.function_name) and step.object_id is None:
                    step = step.resume({"return_value": host.call(step.function_name, step.args, step.kwargs, line)})
                else:
                    step = step.resume({"exception": NameError(f"name {step.function_name!r} is not defined")})
            return step.output
    except MontyError as error:
        if str(error).startswith("TimeoutError: feed time limit"):
            raise out_of_time(seconds) from None
        raise _failure(error) from None


def _is_ours(name: str) -> bool:
    return name in routine_verbs() or name in BUILTINS or name == RUN_ROUTINE


def _function(name: str) -> Callable[..., Any]:
    """What stands for one that the code passes around. A call to it comes back to us by its name."""

    def function() -> None: ...

    function.__name__ = name
    return function


def out_of_time(seconds: float) -> RoutineError:
    return RoutineError(f"The run reached its limit of {seconds:g} s.", Advice.RAISE_TIMEOUT())


def _failure(error: MontyError, offset: int = 0) -> RoutineError:
    frames = error.traceback() if isinstance(error, MontyRuntimeError | MontySyntaxError) else []
    line = frames[-1].line - offset if frames else None
    return CodeFailed(f"{f'Line {line}: ' if line else ''}{error}", line=line)


@cache
def _stubs() -> str:
    """What a routine's types are checked against."""
    lines = (
        f"def {name}({', '.join(parameters(verb))}) -> {verb.returns or 'Any'}: ...\n"
        for name, verb in routine_verbs().items()
    )
    return _HEAD + STUBS + "".join(lines)
