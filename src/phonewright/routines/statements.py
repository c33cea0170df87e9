"""The calls in a routine that can be read, and replaced, without running it."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from phonewright.actions.verbs import routine_verbs
from phonewright.errors import UsageError
from phonewright.gate import Action
from phonewright.routines import params
from phonewright.routines.saving import dry_run
from phonewright.routines.script import source_of


@dataclass(frozen=True)
class Statement:
    """One verb, with lines of its own, whose arguments are written out or are parameters."""

    line: int
    source: str
    action: Action
    params: frozenset[str]


def statements_from(code: str, line: int, values: Mapping[str, Any]) -> list[Statement]:
    """The one on this line and those that follow it in its block, up to the first that is anything else."""
    lines = code.split("\n")
    for holder in ast.walk(params.parse(code)):
        for name in ("body", "orelse"):
            block = getattr(holder, name, None)
            rest = [each for each in block if each.lineno >= line] if isinstance(block, list) else []
            if rest and rest[0].lineno == line and isinstance(rest[0], ast.Expr):
                read = takewhile(bool, (_statement(code, lines, each, values) for each in rest))
                return [each for each in read if each]
    return []


def action_of(code: str, call: ast.Call, values: Mapping[str, Any]) -> Action | None:
    """None unless it calls a verb, with arguments that are written out or are parameters."""
    if not (isinstance(call.func, ast.Name) and call.func.id in routine_verbs()):
        return None
    try:
        return dry_run(_WithValues(values).visit(ast.parse(f"({source_of(code, call)})", mode="eval").body))
    except (UsageError, TypeError, SyntaxError):
        return None


class _WithValues(ast.NodeTransformer):
    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = values
        self.used: set[str] = set()

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        match node:
            case ast.Subscript(ast.Name("PARAMS"), ast.Constant(str() as name)) if name in self._values:
                self.used.add(name)
                return ast.Constant(self._values[name])
        return node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        plain = (
            each.value if isinstance(each, ast.FormattedValue) and not each.format_spec else each
            for each in node.values
        )
        parts = [self.visit(each) for each in plain]
        is_known = all(isinstance(each, ast.Constant) for each in parts)
        return ast.Constant("".join(str(each.value) for each in parts)) if is_known else node


def _statement(code: str, lines: list[str], node: ast.stmt, values: Mapping[str, Any]) -> Statement | None:
    source = source_of(code, node)
    around = "\n".join(lines[node.lineno - 1 : node.end_lineno]).strip()
    is_alone = around.startswith(source) and around.removeprefix(source).strip()[:1] in ("", "#")
    filler = _WithValues(values)
    match node:
        case ast.Expr(ast.Call(ast.Name(verb)) as call) if verb in routine_verbs() and is_alone:
            try:
                action = dry_run(filler.visit(call))
            except (UsageError, TypeError):
                return None
            return Statement(node.lineno, source, action, frozenset(filler.used)) if action else None
    return None
