"""A task that a model finished, as a draft routine; and the approved routine that answers a request."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count

from phonewright.errors import PhonewrightError, RoutineError
from phonewright.gate import Gate
from phonewright.gate.redaction import NOT_KEPT
from phonewright.policy.forbidden_numbers import forbidden_kind
from phonewright.policy.secrets.masking import is_marked
from phonewright.routines import params, task_pattern
from phonewright.routines.library import Library
from phonewright.routines.record.prune_steps import direct
from phonewright.routines.record.writer import Writer
from phonewright.routines.routine import Content, Routine, is_name
from phonewright.routines.script import Param, Script
from phonewright.routines.steps import PRESSES, Step
from phonewright.screen import Element, Flag, Role, Screen, fold, has_words, quote, tokens
from phonewright.screen.select import literal

_RELATIVE_DAY = re.compile(
    r"\b(today|tonight|tomorrow|yesterday|(mon|tues|wednes|thurs|fri|satur|sun)day|(this|next|last) (week|month)"
    r"|in \d+ (minute|hour|day|week)s?)\b|[今明后昨][天晚早日]|(周|星期)[一二三四五六日天末]|[本上下]个?[周月]",
    re.I,
)
#: As a calendar names its days.
_DAY = re.compile(
    r"^\d\d?$|\d[/-]\d|\d[日号]|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(\b|uary|ruary|ch|il|e\b|y\b|ust|\w*ber)",
    re.I,
)
_FEWEST_ROWS = 3
_MOST_WORDS_IN_A_NAME = 5


def routine_for(library: Library, task: str) -> tuple[Routine, dict[str, str]] | None:
    """The one approved routine that answers this request, with the values that differ from its own."""
    found = []
    for name in library.names():
        # A routine that someone has damaged must not stop every other task.
        with suppress(PhonewrightError):
            routine = library.latest_approved(name)
            if routine and (values := task_pattern.values_for(routine.code, task)) is not None:
                params.bind(routine.code, values)
                found.append((routine, values))
    found = [each for each in found if not each[1]] or found
    return found[0] if len(found) == 1 else None


def learn(gate: Gate, task: str, steps: list[Step]) -> Routine:
    """Raises, with the reason, where a routine would not do what the model did."""
    check_repeatable(steps)
    if forbidden_kind(task):
        raise RoutineError("The task holds a number that is never stored.")
    if not (steps := direct(gate, steps, task)):
        raise RoutineError("None of the steps changed anything.")
    _check_lasting(task, steps)
    template, writer = _written(gate, task, steps)
    code = f"TASK = {literal(template)}\n{'' if writer.script.params else chr(10)}{writer.script}"
    return _kept(Library(gate.home, gate.serial), template, Content(code, writer.memory.dumps(), writer.images))


def check_repeatable(steps: list[Step]) -> None:
    for step in steps:
        action = step.entry.action
        if step.entry.status != "done":
            raise RoutineError(f"A {step.verb} step was sent, and its effect was not confirmed.")
        if action.get("text") == NOT_KEPT and "secret" not in action:
            raise RoutineError(
                "A password was typed as plain text, which is not kept.", "Ask the owner to store it as a secret."
            )


def _check_lasting(task: str, steps: list[Step]) -> None:
    """A number that the model read off a screen, or worked out from the date, is another one next time."""
    is_dated = _RELATIVE_DAY.search(task)
    for at, step in enumerate(steps):
        is_typed = step.verb == "type_text"
        element = step.element()
        text = _value_of(step) if is_typed else element.name if element and is_dated else ""
        numbers = [each for each in tokens(text) if each[0].isdigit() and each not in tokens(task)]
        if is_dated and numbers and (is_typed or _DAY.search(text)):
            raise RoutineError(f"{quote(text[:60])} may stand for {quote(is_dated[0])}, which a replay would not know.")
        shown = (e for each in steps[: at + 1] if each.before for e in each.before.elements if e.role is not Role.FIELD)
        if is_typed and numbers and any(has_words(each.name, number) for each in shown for number in numbers):
            raise RoutineError(
                f"It typed {quote(text[:60])} from what a screen showed, which may be another next time."
            )


@dataclass
class _TaskScript(Script):
    """Only the given values are parameters. Whatever else was typed stays as it was."""

    values: list[str] = field(default_factory=list)

    def param(self, label: str, value: str) -> Param | str:
        known = next((name for name, each in self.params.items() if fold(each) == fold(value)), None)
        return Param(known) if known else super().param(label, value) if value in self.values else value


def _written(gate: Gate, task: str, steps: list[Step]) -> tuple[str, Writer]:
    """With as many of the task's values as can safely be others."""
    values = list(dict.fromkeys(value for value in map(_value_of, steps) if _may_vary(task, value)))
    values = [value for value in values if not decides_a_later_step(value, values, steps)]
    while True:
        writer = Writer(gate.home, _TaskScript(values=values))
        with_scrolls = []
        for step in steps:
            if step.verb != "type_text" and (row := _value_of(step)) in values and not _was_typed(row, steps):
                writer.script.param("item", row)
                with_scrolls.append(_scroll_to(row, step))
            with_scrolls.append(step)
        writer.write(with_scrolls)
        template = task_pattern.template_for(task, writer.script.params)
        fixed = list(_fixed_texts("\n".join(writer.script.lines)))
        # Not by whole words: "Anna Smith" may be the suggestion for "Ann", and "$5.00" the price of "5".
        tied = [value for value in values if any(fold(value) in fold(text) for text in fixed)]
        if template and not tied and len(writer.script.params) == len({fold(value) for value in values}):
            return template, writer
        values = [value for value in values if value not in tied] if tied else values[:-1]


def _scroll_to(row: str, step: Step) -> Step:
    """Another row may be further down."""
    action = {"action": "scroll_until", "selector": {"text": row, "exact": True}}
    return Step(replace(step.entry, action=action, targets=[]), step.before, [])


def _value_of(step: Step) -> str:
    """What it typed, or the name of the row that it chose."""
    if step.verb == "type_text":
        return str(step.entry.action.get("text", ""))
    row = _row_of(step)
    return row.texts[0].text if row else ""


def _may_vary(task: str, value: str) -> bool:
    # The word that a task begins with says what to do, even if a row has the same name.
    is_verb = fold(task_pattern.normal(task)).startswith(fold(value))
    return task_pattern.is_value_in(task, value) and not (is_verb or is_marked(value))


def _was_typed(value: str, steps: list[Step]) -> bool:
    return any(step.verb == "type_text" and fold(_value_of(step)) == fold(value) for step in steps)


def decides_a_later_step(value: str, values: list[str], steps: list[Step]) -> bool:
    """As where the model searched, and then chose among the results: another value would need another choice."""
    later = steps[next(at for at, step in enumerate(steps) if _value_of(step) == value) + 1 :]
    return any(step.is_on_pixels or (_is_a_choice(step) and _value_of(step) not in values) for step in later)


def _is_a_choice(step: Step) -> bool:
    """Many lists are of plain buttons, and many suggestions are in no list."""
    screen = step.before
    element = step.element()
    if screen is None or element is None or step.verb not in PRESSES or element.role is Role.FIELD:
        return False
    holders = list(screen.tree.lineage(element.index))
    is_in_a_row = any(each.role is Role.ITEM and each.index in holders for each in screen.elements)
    is_listed = any(screen.nodes[at].role is Role.LIST for at in holders)
    return is_in_a_row or is_listed or bool(element.id and len(_rows_like(screen, element)) > 1)


def _row_of(step: Step) -> Element | None:
    """The row of a list that was pressed, or whose button was."""
    screen = step.before
    element = step.element()
    if screen is None or element is None or step.verb not in PRESSES:
        return None
    holders = list(screen.tree.lineage(element.index))
    row = next((e for e in screen.elements[::-1] if e.role is Role.ITEM and e.texts and e.index in holders), None)
    return row if row and _scrolls(screen, holders) and len(_rows_like(screen, row)) >= _FEWEST_ROWS else None


def _scrolls(screen: Screen, holders: list[int]) -> bool:
    return any(screen.nodes[at].role is Role.LIST or Flag.SCROLLABLE in screen.nodes[at].flags for at in holders)


def _rows_like(screen: Screen, row: Element) -> list[Element]:
    return [each for each in screen.elements if (each.role, each.id) == (row.role, row.id)]


def _fixed_texts(lines: str) -> Iterator[str]:
    """What the code looks for or types, whatever its parameters are."""
    for call in ast.walk(ast.parse(lines)):
        if isinstance(call, ast.Call):
            only_names = ast.unparse(call.func) in ("checkpoint", "key")
            words = [each.value for each in call.keywords if each.arg not in ("role", "direction", "app")]
            for written in [*call.args[only_names:], *words]:
                if not isinstance(written, ast.Subscript):
                    constants = (each.value for each in ast.walk(written) if isinstance(each, ast.Constant))
                    yield from (each for each in constants if isinstance(each, str))


def _kept(library: Library, template: str, content: Content) -> Routine:
    """A task that was learnt before gets a new version, which is not used until it is approved."""
    base = "-".join(task_pattern.fixed_words(template)[:_MOST_WORDS_IN_A_NAME])[:40].strip("-")
    base = base if is_name(base) else "task"
    for number in count(1):
        name = base if number == 1 else f"{base}-{number}"
        if not library.versions(name):
            return library.add(name, content)
        latest = library.get(name)
        if fold(task_pattern.template_in(latest.code) or "") == fold(template):
            break
    if latest.code == content.code and not library.is_approved(latest):
        return latest
    approved = library.latest_approved(name)
    return library.offer(approved, content, content.code)[0] if approved else library.add(name, content)
