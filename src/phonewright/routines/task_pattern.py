"""A routine's TASK: the request that it answers, with a {slot} for each parameter.

A request that is wrongly taken for the same one would do the wrong thing, while one that is wrongly passed over only
costs model calls. So every doubt here means "no".
"""

import ast
import re
import unicodedata
from collections.abc import Callable, Mapping
from string import Formatter
from typing import Any

from phonewright.errors import RoutineError
from phonewright.policy.secrets.masking import is_marked
from phonewright.routines import params
from phonewright.screen import as_whole_words, plain, tokens

#: A template's fixed texts, each with the slot that follows it.
_Parts = list[tuple[str, str | None]]

_FEWEST_FIXED_WORDS = 2
_QUOTES = "\"“”「」『』《》'‘’"
#: One character for one, so that a place in the narrow text is the same place in the text as it was typed.
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
_COURTESY = re.compile(r"^(please,? |请(帮我)?|帮我)|(,? please)?[.!。．！ ]*$", re.I)
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
#: Words that make a value a description, a condition or a second errand, and not a thing to type.
_NOT_A_VALUE = re.compile(
    r"\b(and|then|or|but|also|plus|not|no|never|except|unless|if|when|only|with|without|for|from|to|in|on|at|by|of"
    r"|under|over|below|above|near|before|after|than|instead|it|its|this|that|these|those|them|him|her|me|us|my|your"
    r"|our|his|their|the|a|an|same|other|another|all|each|every|both|half|any|some|more|less|most|least|(any|some|every"
    r"|no)(thing|one|body|where)|whatever|what|which|who|usual|first|last|next|previous|latest|best|cheap\w*|\w{3,}est"
    r"|again|twice|now|later|today|tonight|tomorrow|yesterday|(mon|tues|wednes|thurs|fri|satur|sun)days?|daily"
    r"|(hour|week|month|year|quick|immediate)ly|please|too|\w+sel(f|ves)|buy|order|pay|send|delete|cancel)\b"
    r"|并|然后|再|和|或|但|不|别|没|除|如果|的|最|这|那|它|他|她|我|你|所有|全部|每|任何|随便|一些|一样|什么|哪|上次|刚才"
    r"|[今明昨]天|以[上下内]|之[前后]|加入|买|下单|付|输入|打开|点击|删|发[送给]|取消|[吗呢]",
    re.IGNORECASE,
)


def normal(task: str) -> str:
    """Without the differences that typing it twice would bring, but in its own letter case."""
    return _COURTESY.sub("", _tidy(task))


def template_in(code: str) -> str | None:
    node = params.declaration(code, "TASK")
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def check_template(code: str) -> None:
    if (node := params.declaration(code, "TASK")) is None:
        return
    template = template_in(code)
    declared = params.defaults(code) or {}
    try:
        unknown = [slot for _, slot in _parts(template or "") if slot is not None and slot not in declared]
    except ValueError:
        template = None
    if not template or unknown:
        raise RoutineError(
            f"Line {node.lineno}: TASK must be a text, and each {{slot}} in it one of PARAMS.",
            'Write it as TASK = "search the shop for {item}".',
            line=node.lineno,
        )


def is_value_in(task: str, value: str) -> bool:
    """Whether the value stands in the task once, as whole words."""
    return bool(tokens(value)) and len(re.findall(_as_whole_words(value), normal(task), re.I)) == 1


def template_for(task: str, values: Mapping[str, str]) -> str | None:
    """None where the values overlap or touch, or leave too little of the task to know it by."""
    template = normal(task).replace("{", "{{").replace("}", "}}")
    places = [(found, name) for name in values if (found := re.search(_as_whole_words(values[name]), template, re.I))]
    start = len(template) + 1
    for found, name in sorted(places, key=lambda each: -each[0].start()):
        if found.end() >= start:
            return None
        template = f"{template[: found.start()]}{{{name}}}{template[found.end() :]}"
        start = found.start()
    fixed = sum(len(tokens(text)) for text, _ in _parts(template))
    return template if len(places) == len(values) and (fixed >= _FEWEST_FIXED_WORDS or not values) else None


def fixed_words(template: str) -> list[str]:
    return re.findall(r"[^\W_]+", " ".join(text for text, _ in _parts(template)).lower())


def values_for(code: str, task: str) -> dict[str, str] | None:
    """The values in which the task differs from a routine's defaults. None if it is another request."""
    defaults = params.defaults(code) or {}
    try:
        parts = _parts(normal(template_in(code) or ""))
    except ValueError:
        return None
    slots = [slot for _, slot in parts if slot is not None]
    typed = _COURTESY.sub("", _spaced(task))
    if not parts or not set(slots) <= defaults.keys() or (spans := _spans(parts, defaults, typed)) is None:
        return None
    found: dict[str, str] = {}
    for slot, (start, end) in zip(slots, spans, strict=True):
        is_quoted = start > 0 and end < len(typed) and typed[start - 1] in _QUOTES and typed[end] in _QUOTES
        known = "" if defaults[slot] is None else str(defaults[slot])
        value = _value(typed[start:end].strip(), known, is_quoted=is_quoted)
        if value is None or found.setdefault(slot, value) != value:
            return None
    return {slot: value for slot, value in found.items() if value != str(defaults[slot])}


def _spans(parts: _Parts, defaults: Mapping[str, Any], task: str) -> list[tuple[int, int]] | None:
    """Where each slot's value stands in the task."""

    def cut(gap: Callable[[str], str]) -> list[tuple[int, int]] | None:
        pattern = "".join(_loosely(text) + (f"({gap(slot)})" if slot else "") for text, slot in parts)
        found = re.fullmatch(pattern, task.translate(_NARROW), re.I)
        return found and list(found.regs[1:])

    if (as_learnt := cut(lambda slot: _loosely(_tidy(str(defaults[slot]))))) is not None:
        return as_learnt
    # Two ways to cut it up are two meanings.
    shortest = cut(lambda _: r" ?\S.*?")
    return shortest if shortest == cut(lambda _: r" ?\S.*") else None


def _value(given: str, known: str, *, is_quoted: bool) -> str | None:
    """What stands in quotes is typed just as it was given."""
    # A secret that was written into the task is only its name by now.
    if is_marked(given):
        return None
    if is_quoted:
        return None if given != known and set(given) & set(_QUOTES) - {"'", "’"} else given
    if plain(given) == plain(known):
        return known
    return value if _is_alike(value := _tidy(given), _tidy(known)) else None


def _is_alike(value: str, known: str) -> bool:
    if not known:
        return len(value.split()) <= 2 and not _NOT_A_VALUE.search(value)
    if _has_digits(known) and not any(char.isalpha() for char in known):
        is_number = re.fullmatch(r"\W?[0-9]+(\W{1,2}[0-9]+)*\W?", value) and _signs(value) <= _signs(known) | {"."}
        # "1,000" and "1.000" are each a thousand to some and one to others.
        is_unclear = re.search(r"[.,]\d{3}$", value) or value.count(".") > max(1, known.count("."))
        return bool(is_number and not is_unclear)
    if "@" in value or "@" in known:
        return "@" in known and bool(re.fullmatch(r"[\w.+-]*@[\w.-]+", value))
    words, slack = (tokens, 2) if _UNSPACED.search(value) else (str.split, 1)
    is_short = 0 < len(words(value)) <= max(len(words(known)), slack) + slack
    # In "tea 3" the number may be how many.
    has_same_kinds = _signs(value) <= _signs(known) | {"-", "'", " "} and _has_digits(value) <= _has_digits(known)
    return is_short and has_same_kinds and bool(tokens(value)) and not _NOT_A_VALUE.search(value)


def _has_digits(text: str) -> bool:
    return any(char.isdigit() for char in text)


def _signs(text: str) -> set[str]:
    return set(re.findall(r"\W", text))


def _parts(template: str) -> _Parts:
    return [(text, slot) for text, slot, _, _ in Formatter().parse(template)]


def _loosely(text: str) -> str:
    return re.sub('["“”]', '["“”]', re.sub("['’]", "['’]", re.escape(text)))


def _as_whole_words(value: str) -> str:
    return as_whole_words(_tidy(value))


def _tidy(text: str) -> str:
    return _spaced(text).translate(_NARROW)


def _spaced(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").split())
