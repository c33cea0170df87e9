"""A routine's steps in plain words. What has no plain wording is shown as its code, so that nothing is hidden."""

import ast
from dataclasses import dataclass

from phonewright.actions import VERBS, Kind
from phonewright.routines.editing import Editor, is_checkpoint, own_text
from phonewright.routines.heal.find_target import holds_a_value
from phonewright.routines.script import TEXT_COMES_FIRST, WORD_PARTS, source_of
from phonewright.screen import quote
from phonewright.server.panel.templating import link
from phonewright.server.panel.wording import plain

_VERBS = {
    "open_app": "Open",
    "open_url": "Open the link",
    "type_text": "Type",
    "type_secret": "Type the secret",
    "set_value": "Set the value",
    "clear_text": "Clear",
    "key": "Press",
    "checkpoint": "Check the screen for",
    "scroll_until": "Scroll to",
    "read_text": "Read",
    "read_list": "Read the list",
    "wait_for_otp": "Wait for a one-time code",
    "tap_image": "Tap the picture",
    "request_human": "Ask you:",
    "run_routine": "Run the routine",
    "notify": "Tell you",
    "shell": "Run the shell command",
}
_PARTS = {
    "right_of": "to the right of",
    "nth": "number",
    "at": "at the point",
    "app": "in the app",
    "image": "the picture",
}
_FLAGS = {
    ("gone", True): "to be gone",
    ("changed", True): "a change",
    ("fresh", True): "afresh",
    ("enter", True): "and enter it",
    ("append", True): "after what is there",
    ("enabled", True): "that can be used",
    ("enabled", False): "that is greyed out",
    ("checked", True): "that is on",
    ("checked", False): "that is off",
}
#: These only make finding it surer.
_UNSAID = ("exact", "timeout", "role", "spot", "icon", "seconds", "max_scrolls")


@dataclass(frozen=True)
class ShownStep:
    line: int
    last_line: int
    #: Empty where only the code can say it.
    words: str
    code: str
    is_check: bool
    picture: str | None
    #: What it types or looks for, where that can be changed.
    text: str | None


def shown_steps(editor: Editor) -> list[ShownStep]:
    routine = editor.routine
    places = {id(each): at for at, each in enumerate(editor.memory.targets)}
    shown = []
    for step in editor.steps:
        target = editor.target_of(step)
        path = f"routines/{routine.name}/targets/{places.get(id(target))}"
        picture = link(path, version=routine.version) if target else None
        code = source_of(routine.code, step)
        text = str(own.value) if (own := own_text(step)) else None
        lines = step.lineno, step.end_lineno or step.lineno
        shown.append(ShownStep(*lines, _statement(editor, step), code, is_checkpoint(step), picture, text))
    return shown


def step_at(steps: list[ShownStep], line: int | None) -> ShownStep | None:
    return next((each for each in steps if each.line <= (line or 0) <= each.last_line), None)


def _statement(editor: Editor, statement: ast.stmt) -> str:
    match statement:
        case ast.Expr(ast.Call() as call):
            return _call(editor, call)
        case ast.Assign([ast.Name(name)], ast.Call() as call) if said := _call(editor, call):
            return f"{said}, as ‹{name}›"
        case ast.Expr(ast.Name(name)):
            return f"Give ‹{name}› as its result"
        case ast.If(test, body, []):
            parts = [_condition(editor, test), *(_statement(editor, each) for each in body)]
            if all(parts):
                return f"If {parts[0]}: {'; '.join(each[0].lower() + each[1:] for each in parts[1:])}"
    return ""


def _condition(editor: Editor, test: ast.expr) -> str:
    match test:
        case ast.Call(ast.Name("exists")) if said := _call(editor, test):
            return f"{said.removeprefix('Exists ')} is showing"
        case ast.UnaryOp(ast.Not(), ast.Call(ast.Name("exists")) as call) if said := _call(editor, call):
            return f"{said.removeprefix('Exists ')} is not showing"
        case ast.Subscript() if said := _value(test):
            return f"{said} is given"
    return ""


def _call(editor: Editor, call: ast.Call) -> str:
    name = ast.unparse(call.func)
    if name not in VERBS and name not in _VERBS:
        return ""
    args = [_value(each) for each in call.args]
    keywords = {each.arg or "": each.value for each in call.keywords}
    values = {key: _value(value) for key, value in keywords.items()}
    if not all([*args, *values, *values.values()]):
        return ""
    verb = VERBS.get(name)
    enters = name == "set_value" or bool(verb and verb.kind is Kind.TYPING and name not in TEXT_COMES_FIRST)
    args = args[1:] if name == "checkpoint" else args
    names = args[enters:] + [values.pop(key) for key in ("text", "label") if key in values]
    target = editor.target_of(call)
    # What a step reads or sets is another text on each run.
    element = target.element if target and not holds_a_value(target) else None
    if "id" in values and (names or (element and element.name)):
        del values["id"]
        names = names or [plain(quote(element.name[:60])) if element else ""]
    words = [_VERBS.get(name) or name.replace("_", " ").capitalize(), *args[:enters]]
    words += ["in"] if enters and names else []
    words += names or ([f"the {element.role.lower()}"] if element and not (enters or "id" in values) else [])
    if name in ("checkpoint", "wait_for") and len(words) == 1 and "app" in values:
        words.append(f"the app {values.pop('app')}")
    for key, value in values.items():
        flag = _FLAGS.get((key, value == "True")) if value in ("True", "False") else None
        if flag or key not in _UNSAID:
            words.append(flag or f"{_PARTS.get(key, key.replace('_', ' '))} {value}")
    return " ".join(words)


def _value(node: ast.expr) -> str:
    """Empty for one that is computed."""
    match node:
        case ast.Constant(str() as text):
            # A new line presses Enter, which only the code would show.
            return plain(quote(text)) if text.isprintable() else ""
        case ast.Constant(value):
            return str(value)
        case ast.Subscript(ast.Name("PARAMS"), ast.Constant(str() as name)) | ast.Name(name):
            return f"‹{name}›"
        case ast.Tuple(parts) | ast.List(parts):
            return ", ".join(map(_value, parts)) if all(map(_value, parts)) else ""
        case ast.Dict(keys, parts) if all(map(_value, parts)):
            named = (part for key, part in zip(keys, parts, strict=True) if getattr(key, "value", "") in WORD_PARTS)
            return " ".join(map(_value, named))
        case ast.JoinedStr(parts):
            pieces = [str(each.value) if isinstance(each, ast.Constant) else _value(each) for each in parts]
            return _value(ast.Constant("".join(pieces))) if all(pieces) else ""
        case ast.FormattedValue(ast.Subscript() as value, -1, None):
            return _value(value)
    return ""
