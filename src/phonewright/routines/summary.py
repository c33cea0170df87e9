"""What the owner is shown before approving a routine. It is read from the code, which is not run."""

import ast
from dataclasses import dataclass

from phonewright.actions import VERBS, Kind
from phonewright.gate import ApprovedScope, Home
from phonewright.policy.risk.controls import why_risky
from phonewright.policy.risk.lexicon import lexicon
from phonewright.policy.risk.surroundings import Surroundings
from phonewright.policy.risk.wording import commits
from phonewright.policy.rules import Policy
from phonewright.routines import params
from phonewright.routines.calls import called_in
from phonewright.routines.routine import Routine
from phonewright.routines.script import source_of
from phonewright.routines.task_pattern import template_in
from phonewright.screen import printable
from phonewright.screen.select import literal

_OTHER = "Other input"
_INDIRECT = "Indirect calls, which this summary cannot follow"
RISKY = "Risky steps, which ask on every run"
#: The headings that the owner should read with most care.
CAUTIONS = (VERBS["shell"].heading, _INDIRECT, RISKY)
#: In the order that the owner reads them. A verb may bring a heading of its own.
_HEADINGS = ("Apps and links", "Shell commands", "Taps", "Typed text", "Values set", "Secrets")
#: The verbs that a run is held to, each with the name of the argument that counts.
_HELD_TO = {"shell": "command", "type_secret": "name"}


@dataclass(frozen=True)
class Summary:
    sections: dict[str, list[str]]

    def lines(self) -> list[str]:
        return [f"{heading}: {'; '.join(items)}" for heading, items in self.sections.items() if items]


def approved_scope(routine: Routine) -> ApprovedScope:
    calls = _calls(params.parse(routine.code))
    commands, secrets = ({_literal(call) for verb, call in calls if verb == held} - {""} for held in _HELD_TO)
    takes_codes = any(verb == "wait_for_otp" for verb, _ in calls)
    return ApprovedScope(
        routine.name, routine.digest, frozenset(commands), frozenset(map(str.lower, secrets)), takes_codes
    )


def secrets_in(code: str) -> set[str]:
    return {_literal(call).lower() for verb, call in _calls(params.parse(code)) if verb == "type_secret"} - {""}


def missing_secrets(home: Home, routine: Routine) -> list[str]:
    """Those that it names and that are not stored."""
    return sorted(secrets_in(routine.code) - {secret.name for secret in home.vault.all()})


def summarise(routine: Routine, policy: Policy) -> Summary:
    tree = params.parse(routine.code)
    words = lexicon(policy.risk)
    calls = _calls(tree)

    def written(call: ast.Call) -> str:
        """The first argument or, with none, the keywords, as the code has them."""
        parts: list[ast.expr | ast.keyword] = [*call.args[:1]] or [*call.keywords]
        verb = VERBS[ast.unparse(call.func)]
        if verb.value_is_code:
            return "a one-time code"
        if len(verb.positional) > 1:
            parts = [*call.args, *call.keywords]
        if ast.unparse(call.func) not in _HELD_TO:
            return ", ".join(" ".join(source_of(routine.code, part).split()) for part in parts)
        # These go ahead unasked, so they are shown as their values, with no escape to hide behind.
        value = _literal(call)
        return literal(value) if value else f"{ast.unparse(call)} (computed, so it asks when it is reached)"

    sections: dict[str, list[str]] = {heading: [] for heading in _HEADINGS}
    for verb, call in calls:
        if heading := _heading(verb):
            sections.setdefault(heading, []).append(ast.unparse(call) if heading == _OTHER else written(call))
    sections["Runs the latest approved version of"] = called_in(routine.code)
    sections["Notices to you"] = [source_of(routine.code, call) for name, call in calls if name == "notify"]
    sections["Replayed by `do` for"] = [literal(task)] if (task := template_in(routine.code)) else []
    sections["Images"] = sorted(routine.images)
    sections["Parameters"] = [f"{name} = {value!r}" for name, value in (params.defaults(routine.code) or {}).items()]
    sections["Imports"] = [
        ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)
    ]
    called = {call.func for _, call in calls}
    sections[_INDIRECT] = [
        f"{node.id} on line {node.lineno}"
        for node in ast.walk(tree)
        if isinstance(node, ast.Name)
        if node.id in ("eval", "exec") or (_heading(node.id) and node not in called)
    ]
    remembered = [
        f"{recorded.selector} ({reason})"
        for recorded in routine.memory.targets
        if recorded.verb not in ("read_text", "exists")
        if recorded.element and (reason := why_risky(Surroundings(recorded.screen, words), recorded.element))
    ]
    worded = [each for each in sections["Taps"] if commits(words, each, is_button=True)]
    worded += [written(call) for _, call in calls if any(each.arg == "sensitive" for each in call.keywords)]
    said = " ".join(remembered)
    sections[RISKY] = remembered + [each for each in worded if each not in said]
    return Summary({heading: [printable(item) for item in dict.fromkeys(items)] for heading, items in sections.items()})


def _heading(name: str) -> str | None:
    """Whatever can change something has one. Scrolling cannot."""
    verb = VERBS.get(name)
    return verb.heading or _OTHER if verb and verb.writes and verb.kind is not Kind.SCROLL else None


def _calls(tree: ast.Module) -> list[tuple[str, ast.Call]]:
    nodes = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
    named = [(node.func.id, node) for node in nodes if isinstance(node.func, ast.Name)]
    return sorted(named, key=lambda each: each[1].lineno)


def _literal(call: ast.Call) -> str:
    """The command or the secret's name, where it is written out; otherwise empty."""
    keyword = _HELD_TO[ast.unparse(call.func)]
    given = next(iter([*call.args, *(each.value for each in call.keywords if each.arg == keyword)]), None)
    return given.value if isinstance(given, ast.Constant) and isinstance(given.value, str) else ""
