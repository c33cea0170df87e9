"""The owner's edits to one step of a routine. Each saves a new version, which is not approved."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from phonewright.errors import RoutineError, UsageError
from phonewright.routines import params, saving
from phonewright.routines.library import Library
from phonewright.routines.memory import Memory, RecordedTarget
from phonewright.routines.rewrite import Rewriter
from phonewright.routines.routine import Content, Routine
from phonewright.routines.script import TEXT_COMES_FIRST, WARNING, WORD_PARTS, Param, declared
from phonewright.routines.statements import action_of
from phonewright.screen import Screen
from phonewright.screen.select import Selector, literal

_ENTERING = ("type_text", "set_value")


class Editor:
    """A step is a statement at the top level of the code, and is named by its first line."""

    def __init__(self, library: Library, routine: Routine) -> None:
        self._library = library
        self.routine = routine
        self.memory = library.memory(routine)
        self._params = params.defaults(routine.code) or {}
        self.steps = [each for each in params.parse(routine.code).body if not _only_declares(each)]

    def step(self, line: int) -> ast.stmt:
        found = [each for each in self.steps if each.lineno <= line <= _last_line(each)]
        if len(found) != 1:
            raise RoutineError(f"Line {line} does not hold one step by itself.", "Edit the code instead.")
        return found[0]

    def target_of(self, node: ast.AST) -> RecordedTarget | None:
        """What is remembered of its first call that aims at something."""
        return next((self._targets[call] for call in _calls(node) if call in self._targets), None)

    def screen_of(self, line: int) -> Screen | None:
        """The one on which that step was recorded."""
        target = self.target_of(self.step(line))
        return target.screen if target else None

    def remove(self, line: int) -> Routine:
        return self.replace(line, [], Memory(), {})

    def replace(self, line: int, lines: Sequence[str], memory: Memory, images: Mapping[str, bytes]) -> Routine:
        """The checkpoint that follows the step goes with it, and so do the warnings about them."""
        step = self.step(line)
        following = self.steps[self.steps.index(step) + 1 :][:1]
        gone = [step, *(each for each in following if is_checkpoint(each) and not is_checkpoint(step))]
        if len(gone) == len(self.steps) and not lines:
            raise RoutineError("That is the routine's only step.", "Delete the routine instead.")
        source = self.routine.code.split("\n")
        end = _last_line(self.step(gone[-1].lineno))
        while source[end : end + 1] and source[end].startswith(WARNING):
            end += 1
        code = "\n".join([*source[: step.lineno - 1], *lines, *source[end:]])
        if unused := [name for name in self._params if _uses(self.routine.code, name) and not _uses(code, name)]:
            code = _declaring(code, {name: value for name, value in self._params.items() if name not in unused})
        return self._save(code, gone, memory, images)

    def change_text(self, line: int, text: str) -> Routine:
        step = self.step(line)
        if not text.strip():
            raise UsageError("The text is empty.", "Fill it in, or remove the step.")
        rewriter = Rewriter(self.routine.code)
        rewriter.replace(_required_text(step), literal(text))
        # Other words name another thing. Other text goes into the same field.
        return self._save(str(rewriter), [] if _verb(step) in _ENTERING else [step])

    def make_parameter(self, line: int, name: str) -> Routine:
        """Later steps that look for the same words, such as a search's result, follow it."""
        own = _required_text(self.step(line))
        if not re.fullmatch(r"\w{1,200}", name):
            raise UsageError(f"{name!r} cannot name a parameter.", "Use letters, digits and underscores.")
        if params.named(self._params, name):
            raise UsageError(f"There is a parameter {name} already.", "Choose another name.")
        later = (call for step in self.steps if step.lineno > line for call in _calls(step))
        # A typed "1" is not the "1" of every button.
        words = [] if str(own.value).isdigit() else [each for call in later for each in _words(call)]
        rewriter = Rewriter(self.routine.code)
        for node in (own, *(each for each in words if each.value == own.value)):
            rewriter.replace(node, repr(Param(name)))
        return self._save(_declaring(str(rewriter), self._params | {name: own.value}), [])

    @cached_property
    def _targets(self) -> dict[ast.Call, RecordedTarget]:
        """Where a selector is used several times, each use has the target of its turn."""
        found = {}
        by_use: dict[tuple[str, Selector], list[RecordedTarget]] = {}
        for each in self.memory.targets:
            by_use.setdefault((each.verb, each.selector), []).append(each)
        turns: Counter[tuple[str, Selector]] = Counter()
        for call in (call for step in self.steps for call in _calls(step)) if by_use else ():
            action = action_of(self.routine.code, call, self._params)
            if action and (selector := getattr(action, "selector", None)):
                use = action.action, selector
                if known := by_use.get(use, [])[turns[use] : turns[use] + 1]:
                    found[call] = known[0]
                turns[use] += 1
        return found

    def _save(
        self,
        code: str,
        gone: Sequence[ast.stmt],
        added: Memory | None = None,
        images: Mapping[str, bytes] | None = None,
    ) -> Routine:
        forgotten = {id(self._targets.get(call)) for step in gone for call in _calls(step)}
        kept = [each for each in self.memory.targets if id(each) not in forgotten]
        memory = Memory(kept + (added.targets if added else [])).for_any_line()
        content = Content(code, memory.dumps(), {**self.routine.images, **(images or {})})
        return saving.save_content(self._library, self.routine.name, content)


def own_text(step: ast.stmt) -> ast.Constant | None:
    """What the step types, sets or looks for, where that is written out."""
    match step:
        case ast.Expr(ast.Call(ast.Name(verb), [ast.Constant(str()) as value, *_])) if verb in _ENTERING:
            return value
        case ast.Expr(ast.Call(ast.Name(verb)) as call) if verb not in _ENTERING:
            return next(_words(call), None)
    return None


def _required_text(step: ast.stmt) -> ast.Constant:
    if (text := own_text(step)) is None:
        raise RoutineError("That step has no text of its own to change.", "Show it again, or edit the code.")
    return text


def _words(call: ast.Call) -> Iterator[ast.Constant]:
    first = call.args[:1] if ast.unparse(call.func) in TEXT_COMES_FIRST else []
    for node in (*first, *(each.value for each in call.keywords if each.arg in WORD_PARTS)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node


def _calls(node: ast.AST) -> list[ast.Call]:
    calls = (each for each in ast.walk(node) if isinstance(each, ast.Call))
    return sorted(calls, key=lambda each: (each.lineno, each.col_offset))


def _verb(step: ast.stmt) -> str:
    match step:
        case ast.Expr(ast.Call(ast.Name(verb))):
            return verb
    return ""


def is_checkpoint(step: ast.stmt) -> bool:
    return _verb(step) == "checkpoint"


def _only_declares(statement: ast.stmt) -> bool:
    match statement:
        case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant()):
            return True
        case ast.Assign([ast.Name("PARAMS" | "TASK")]) | ast.AnnAssign(ast.Name("PARAMS" | "TASK")):
            return True
    return False


def _last_line(node: ast.stmt | ast.expr) -> int:
    return node.end_lineno or node.lineno


def _uses(code: str, name: str) -> bool:
    """A parameter that fills the routine's TASK counts as used."""
    return bool(re.search(rf"""PARAMS\[["']{re.escape(name)}["']\]|\{{{re.escape(name)}\}}""", code))


def _declaring(code: str, defaults: Mapping[str, Any]) -> str:
    """With these as its PARAMS, where they stood or else below the docstring."""
    body = params.parse(code).body
    lines = code.split("\n")
    if old := params.declaration(code):
        start = next(each.lineno for each in body if each.lineno <= old.lineno <= _last_line(each)) - 1
        end = _last_line(old)
    else:
        start = end = _last_line(body[0]) if ast.get_docstring(ast.Module(body, [])) else 0
    rest = "\n".join(lines[end:]).lstrip("\n")
    return "".join(f"{line}\n" for line in lines[:start]) + declared(defaults) + rest
