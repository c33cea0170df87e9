"""Reads an AutoGLM reply. Nothing is evaluated, and what is not plainly one call is `Unusable`."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from phonewright.agent.conversation import Unusable

VERBS = (
    *("Launch", "Tap", "Type", "Type_Name", "Swipe", "Back", "Home", "Long Press", "Double Tap", "Wait"),
    *("Take_over", "Interact", "Note", "Call_API"),
)
_BY_LETTERS = {re.sub("[ _]", "", name).lower(): name for name in VERBS}
_NAMES = "|".join(name.replace(" ", "[ _]?") for name in sorted(VERBS, key=len, reverse=True))
_TEXT_KEYS = ("action", "app", "text", "message", "instruction")
_KEYS = "|".join([*_TEXT_KEYS, "element", "start", "end", "duration"])

_BOX = re.compile(r"<\|(?:begin|end)_of_box\|>")
_HEAD = re.compile(r"(?<![A-Za-z_])(?:(?P<do>do) ?\(\s{0,9}(?=action ?=)|finish ?\(\s{0,9}(?=message ?=))")
# The start of the call was lost, and what is left has the action's name and its closing quote.
_STUMP = re.compile(rf"""(?<![A-Za-z_])({_NAMES})\\?["'],\s{{0,9}}(?=(?:{_KEYS})\s{{0,9}}=)""", re.I)
_KEY = re.compile(r"\s*(\w+)\s*=\s*")
_STRING = re.compile(r""""((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)'""", re.S)
_NUMBER = r"-?\d{1,9}(?:\.\d{1,9})?"
_POINT = re.compile(rf"""["']?[\[(]{{1,2}}\s*({_NUMBER})\s*[,，]\s*({_NUMBER})\s*[\])]{{1,2}}?["']?(?=\s*[,)])""")
_BARE = re.compile(rf"({_NUMBER})|True|False|None")
_AFTER_VALUE = re.compile(r"\s*(?:,?\s*(\))|,)")
#: What may follow a call on its line.
_LINE_END = re.compile(r"""[ \t\r`;.。'"\]}]*(?:\n|\Z)""")
#: An action in any form, readable or not. A finish that follows one takes for granted what has not been done.
_ANY_ACTION = re.compile(rf"(?<![A-Za-z_])(?:do|{_NAMES})\(")
_NOT_YET = re.compile(
    r"(\b(not|never|before|after\w*|then|until|unless|if|when|once|later|would)|n't)\b[^\n.,]*\Z"
    r"|(不|别|之后|然后|再)[^\n，。]*\Z",
    re.I,
)
_DISOWNED = re.compile(r"(\b(not|never)|n't|不[要能应该]*|别) ?(call|use|调用|执行|使用)?[ `]*\Z", re.I)
_TRAILING = " \t\r\n`;.。'\"]}"
_ESCAPES = {"n": "\n", "t": "\t", "r": "", '"': '"', "'": "'", "\\": "\\"}
_MOST_HEADS = 50

_NO_CALL = "No action could be read in that reply."
_SEVERAL = "That reply holds several actions, and none was carried out."


@dataclass(frozen=True)
class Call:
    """One `do(...)` or `finish(...)`, with the thinking that came before it."""

    #: One of `VERBS`, or "finish".
    name: str
    arguments: dict[str, Any]
    thinking: str = ""

    def __str__(self) -> str:
        given = self.arguments if self.name == "finish" else {"action": self.name, **self.arguments}
        written = (f"{key}={json.dumps(v, ensure_ascii=False, separators=(',', ':'))}" for key, v in given.items())
        return f"{'finish' if self.name == 'finish' else 'do'}({', '.join(written)})"


def read_call(reply: str) -> Call:
    text = _BOX.sub("\n", reply)
    start = _answer_start(text)
    body, _, rest = text[start:].partition("</answer>")
    # The first answer may be one that the model took back, or quoted from the screen.
    if _HEAD.search(rest):
        raise Unusable(_SEVERAL)
    body = body.rstrip()
    found = list(_standing_calls(body)) or _from_stump(body)
    acts = [(at, call) for at, call in found if call.name != "finish"]
    if len({str(call) for _, call in acts}) > 1:
        raise Unusable(_SEVERAL)
    if not found:
        raise Unusable(_NO_CALL)
    at, call = (acts or found)[-1]
    if not _is_meant(call, body[:at]):
        raise Unusable(_NO_CALL)
    thinking = re.sub(r"</?(think|answer)>|```\w*", "", text[:start] + body[:at]).strip()
    return Call(call.name, call.arguments, thinking)


def thinking_so_far(text: str) -> str:
    """What can be shown of a reply that is still arriving."""
    shown = re.split(r"</think>|<answer>|\bdo\(|\bfinish\(", text, maxsplit=1)[0]
    return re.sub(r"<think>|<\|\w+\|>|<[/|\w]*$|\b(do?|f|fi|fin|fini|finis|finish)$", "", shown).lstrip()


def _answer_start(text: str) -> int:
    """After the thinking, where the reply marks that."""
    thought = text.find("</think>")
    start = thought + len("</think>") if thought >= 0 else 0
    answer = text.find("<answer>", start)
    return answer + len("<answer>") if answer >= 0 else start


def _standing_calls(body: str) -> Iterator[tuple[int, Call]]:
    """The calls that end the reply or have a line to themselves. One within a sentence is only spoken of."""
    heads = list(_HEAD.finditer(body))
    end = 0
    if len(heads) > _MOST_HEADS:
        raise Unusable(_NO_CALL)
    for head, following in pairwise([*heads, None]):
        if head is None or head.start() < end:
            continue
        read = _arguments(body, head.end(), following.start() if following else len(body))
        if read is None or not _LINE_END.match(body, read[1]):
            # The last action is the one that was meant, so an earlier one must not stand in for it.
            if head["do"] and not following:
                raise Unusable(_NO_CALL)
            continue
        arguments, end = read
        starts_a_line = not body[: head.start()].rpartition("\n")[2].strip(" \t`{")
        ends_the_reply = not body[end:].strip(_TRAILING)
        if head["do"] and (starts_a_line or ends_the_reply):
            yield head.start(), _call(arguments)
        elif ends_the_reply:
            yield head.start(), Call("finish", {"message": arguments["message"]})


def _from_stump(body: str) -> list[tuple[int, Call]]:
    stumps = [] if _HEAD.search(body) else list(_STUMP.finditer(body))
    read = _arguments(body, stumps[-1].end(), len(body)) if stumps else None
    if read is None or body[read[1] :].strip(_TRAILING):
        return []
    at = stumps[-1].start()
    return [(len(re.sub(r"""\[\{[^\n]{0,40}$|["']$""", "", body[:at])), _call({"action": stumps[-1][1]} | read[0]))]


def _is_meant(call: Call, before: str) -> bool:
    """False for a call that the model disowns, or a finish that it is only thinking about or planning."""
    if call.name != "finish":
        return not _DISOWNED.search(before[-40:])
    return not ("<think>" in before or _ANY_ACTION.search(before) or _NOT_YET.search(before[-200:]))


def _call(arguments: dict[str, Any]) -> Call:
    name = str(arguments["action"])
    if (known := _BY_LETTERS.get(re.sub("[ _-]", "", name).lower())) is None:
        raise Unusable(f"There is no action {name[:40]!r}. The actions are: {', '.join(VERBS)}.")
    return Call(known, {key: value for key, value in arguments.items() if key != "action"})


def _arguments(body: str, at: int, limit: int) -> tuple[dict[str, Any], int] | None:
    """A call's arguments, and where it ends. A text with stray quotes in it may not run past `limit`."""
    arguments: dict[str, Any] = {}
    while key := _KEY.match(body, at):
        read = _value(body, key.end(), key[1])
        if read is None or not _goes_on_well(body, read[1]):
            read = _text_with_quotes(body, key.end(), limit)
        after = read and _AFTER_VALUE.match(body, read[1])
        if read is None or not after or key[1] in arguments:
            return None
        arguments[key[1]] = read[0]
        at = after.end()
        if after[1]:
            return arguments, at
    return None


def _goes_on_well(body: str, at: int) -> bool:
    after = _AFTER_VALUE.match(body, at)
    return bool(after and (_LINE_END if after[1] else _KEY).match(body, after.end()))


def _value(body: str, at: int, key: str) -> tuple[Any, int] | None:
    if key not in _TEXT_KEYS and (point := _POINT.match(body, at)):
        return [_number(point[1]), _number(point[2])], point.end()
    if string := _STRING.match(body, at):
        return _unescaped(string[1] or string[2] or ""), string.end()
    if (bare := _BARE.match(body, at)) is None:
        return None
    # As a number, text=007 would lose its noughts.
    is_number = bare[1] and key not in _TEXT_KEYS
    return _number(bare[1]) if is_number else None if bare[0] == "None" else bare[0], bare.end()


def _text_with_quotes(body: str, at: int, limit: int) -> tuple[str, int] | None:
    """It runs to the quote that closes the call, unless that would take in another argument, or the prose after."""
    quote = body[at : at + 1]
    if quote not in ('"', "'"):
        return None
    for close in re.compile(rf"{quote}(?=\s{{0,9}}\))").finditer(body, at + 1, limit):
        inner = body[at + 1 : close.start()]
        # In `say ("hi") twice` the quote before the bracket has a partner. In `hi") and then prose` it has none.
        ends_early = re.match(rf"[^{quote}]*{quote}\s*\)", inner)
        if ends_early or re.search(rf"{quote}\s*,\s*({_KEYS})\s*=", inner):
            return None
        if _goes_on_well(body, close.end()):
            return _unescaped(inner), close.end()
    return None


def _unescaped(text: str) -> str:
    """An escape that is not a common one stays as it was written, as in a Windows path."""
    return re.sub(r"\\(u(?!d[89a-f])[0-9a-f]{4}|.)", _meaning, text, flags=re.I | re.S)


def _meaning(escape: re.Match[str]) -> str:
    return chr(int(escape[1][1:], 16)) if len(escape[1]) > 1 else _ESCAPES.get(escape[1], escape[0])


def _number(text: str) -> float:
    return float(text) if "." in text else int(text)
