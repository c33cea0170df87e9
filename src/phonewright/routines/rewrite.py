"""Small edits to a routine's code, which leave its comments and layout as they were."""

import ast
from collections import defaultdict
from typing import Any

from phonewright.errors import UsageError
from phonewright.routines import params
from phonewright.routines.script import TEXT_COMES_FIRST, Source, call, source_of
from phonewright.screen.select import Selector, parse_selector


class Rewriter:
    """Lines are always those of the code as it was given."""

    def __init__(self, code: str) -> None:
        self._code = code
        self._tree = params.parse(code)
        self._replaced: dict[ast.expr, str] = {}
        self._inserted: dict[int, list[str]] = defaultdict(list)
        self._removed: set[int] = set()

    def has_literal(self, line: int, verb: str, selector: Selector) -> bool:
        return self._call(line, verb, selector) is not None

    def strings(self, line: int | None = None) -> set[str]:
        """What is written out in the calls on that line, or on any."""
        calls = (node for node in ast.walk(self._tree) if isinstance(node, ast.Call) and line in (None, node.lineno))
        constants = (node.value for each in calls for node in ast.walk(each) if isinstance(node, ast.Constant))
        return {value for value in constants if isinstance(value, str)}

    def reselect(self, line: int, verb: str, old: Selector, new: Selector) -> bool:
        """False where the selector is not written out in that call. A scroll to it, just before, follows suit."""
        node = self._call(line, verb, old)
        if node is None:
            return False
        scrolls = (self._call(earlier, "scroll_until", old) for earlier in range(line - 1, max(0, line - 3), -1))
        for each in filter(None, [node, next(filter(None, scrolls), None)]):
            self._replaced[each] = self._with_selector(each, new)
        return True

    def replace(self, node: ast.expr, source: str) -> None:
        self._replaced[node] = source

    def insert_before(self, line: int, *lines: str) -> None:
        """Above the statement that the line is part of, unless something else starts on the same line."""
        holders = [
            n for n in ast.walk(self._tree) if isinstance(n, ast.stmt) and n.lineno <= line <= (n.end_lineno or 0)
        ]
        statement = max(holders, key=lambda node: (node.lineno, node.col_offset))
        source = self._code.split("\n")[statement.lineno - 1].encode()
        indent = source[: statement.col_offset].decode()
        rest = source[statement.col_offset :]
        new = [indent + each for each in lines]
        inserted = self._inserted[statement.lineno]
        if not indent.strip() and not rest.startswith(b"elif") and "\n".join(new) not in "\n".join(inserted):
            inserted += new

    def remove(self, *lines: int) -> None:
        """The statements that start on those lines, which they must have to themselves."""
        for node in ast.walk(self._tree):
            if isinstance(node, ast.Expr) and node.lineno in lines:
                self._removed.update(range(node.lineno, (node.end_lineno or 0) + 1))

    def has_removed(self, line: int) -> bool:
        return line in self._removed

    def __str__(self) -> str:
        # Columns count bytes. Joined lines become None, so that line numbers hold until the end.
        lines: list[bytes | None] = list(self._code.encode().split(b"\n"))
        for node in sorted(self._replaced, key=lambda each: (each.lineno, each.col_offset), reverse=True):
            first = node.lineno - 1
            last = (node.end_lineno or 0) - 1
            head = (lines[first] or b"")[: node.col_offset]
            tail = (lines[last] or b"")[node.end_col_offset :]
            lines[first : last + 1] = [head + self._replaced[node].encode() + tail, *[None] * (last - first)]
        written = []
        for number, line in enumerate(lines, 1):
            written += self._inserted[number] + ([] if line is None or number in self._removed else [line.decode()])
        return "\n".join(written)

    def _call(self, line: int, verb: str, selector: Selector) -> ast.Call | None:
        for node in ast.walk(self._tree):
            is_verb = isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == verb
            if is_verb and isinstance(node, ast.Call) and node.lineno == line and _selector(node, verb) == selector:
                return node
        return None

    def _with_selector(self, node: ast.Call, selector: Selector) -> str:
        def written(value: ast.expr) -> Source:
            return Source(source_of(self._code, value))

        verb = ast.unparse(node.func)
        args = [] if verb in TEXT_COMES_FIRST else map(written, node.args)
        rest = {each.arg or "": written(each.value) for each in node.keywords if each.arg not in Selector.model_fields}
        return call(verb, *args, **selector.to_json(), **rest)


def _selector(node: ast.Call, verb: str) -> Selector | None:
    """None unless all of it is written out."""
    parts: dict[str, Any] = {each.arg or "": each.value for each in node.keywords}
    if "" in parts:
        return None
    if verb in TEXT_COMES_FIRST and node.args:
        parts["text"] = node.args[0]
    try:
        return parse_selector({name: ast.literal_eval(parts[name]) for name in parts.keys() & Selector.model_fields})
    except (ValueError, TypeError, UsageError):
        return None
