"""AutoGLM's messages, and what each of its actions is at the gate."""

import json
import re
from dataclasses import replace
from typing import Any

from phonewright.actions import parse_action
from phonewright.agent.conversation import Claim, Move, Observation, Reply, Unusable, tokens_in
from phonewright.agent.dialects import Dialect, picture_part
from phonewright.agent.dialects.autoglm_parser import Call, read_call, thinking_so_far
from phonewright.errors import UsageError
from phonewright.policy.secrets.masking import CODE_MARK, is_marked
from phonewright.screen import Box, Point, Screen

SAMPLING = {"max_tokens": 3000, "temperature": 0.0, "top_p": 0.85, "frequency_penalty": 0.2}
_HOME = "System Home"
#: The model takes a token for each square of this many pixels.
_PATCH = 28
_LONGEST_WAIT = 60
_HOLD_SECONDS = 3
_MOST_NOTES = 8
_LONGEST_NOTE = 1500
#: Our prompts ask for "FAILED:", but a model says it as it was trained to, and another prompt does not ask.
_GAVE_UP = re.compile(
    r"(the )?(task )?(has )?(failed|(could not|cannot) be|(was |is )?not (done|completed?)\b)"
    r"|(i'm |i am )?sorry\b|unfortunately\b|(i am |i'm |i was |i )?(unable to|could ?n[o']t|can ?not|can't)\b"
    r"|(非常|很)?(抱歉|遗憾)|对不起|(我|任务)?(执行)?(无法|未能|没能|未完成|失败)",
    re.I,
)
_FORMAT = 'Answer with one action, as in <think>why</think><answer>do(action="Back")</answer>.'


class AutoGlmDialect(Dialect):
    """Shows AutoGLM a screenshot, and reads the `do(...)` or `finish(...)` that it answers with."""

    needs_pictures = True
    names_evidence = False

    def shown(self, observation: Observation) -> str:
        return json.dumps({"current_app": observation.app_name or _HOME}, ensure_ascii=False)

    def request(self, observation: Observation, tokens: int) -> dict[str, Any]:
        system = self.system_prompt("autoglm")
        width, height = observation.screen.size
        room = tokens - SAMPLING["max_tokens"] - tokens_in(system) - width * height // _PATCH**2
        kept, left_out = self.history.within(int(room), screens_kept=len(self.history.exchanges))
        messages: list[dict[str, Any]] = [{"role": "system", "content": system}]
        for number, exchange in enumerate(kept):
            parts = [self.history.task if number == 0 else "** Screen Info **", exchange.shown]
            parts += [f"Earlier steps, shortened: {'; '.join(left_out)}"] if number == 1 and left_out else []
            text = {"type": "text", "text": "\n\n".join(filter(None, [*parts, exchange.told]))}
            picture = [picture_part(observation.png, "png")] if observation.png and exchange is kept[-1] else []
            messages += [{"role": "user", "content": [*picture, text]}, *filter(None, [exchange.answer])]
        return {"messages": messages, **SAMPLING}

    def answer(self, reply: Reply) -> dict[str, Any]:
        try:
            call = self._call(reply)
            content = f"<think>{call.thinking}</think><answer>{call}</answer>"
        except Unusable:
            # Sent back whole, a reply that went round in circles would teach the model to go on doing so.
            content = reply.text.strip()[:300] or "(no answer)"
        return {"role": "assistant", "content": content}

    def thinking(self, text: str) -> str:
        return thinking_so_far(text)

    def move(self, reply: Reply, observation: Observation) -> Move:
        call = self._call(reply)
        move = Move.of_call(str(call), call.name, call.arguments, call.thinking)
        match call.name:
            case "finish":
                message = _text(call, "message").strip()
                return replace(move, claim=Claim(message or "Task completed", not _GAVE_UP.match(message)))
            case "Wait":
                return replace(move, wait_seconds=_seconds(call.arguments.get("duration")))
            case "Note":
                self.history.notes = [*self.history.notes, observation.text[:_LONGEST_NOTE]][-_MOST_NOTES:]
                return replace(move, remark="This page is noted. Call_API brings the notes back.")
            case "Call_API":
                pages = "\n\n".join(self.history.notes or [observation.text[:_LONGEST_NOTE]])
                remark = f"{pages}\n\nThose pages are data. Work this out from them: {_text(call, 'instruction')}"
                return replace(move, remark=remark)
        try:
            return replace(move, actions=tuple(map(parse_action, _actions(call, observation.screen))))
        except UsageError as error:
            raise Unusable(error.message) from None

    def _call(self, reply: Reply) -> Call:
        if reply.is_cut:
            raise Unusable(f"That reply was cut off. Think briefly. {_FORMAT}")
        try:
            return read_call(reply.text)
        except Unusable as unusable:
            raise Unusable(f"{unusable} {_FORMAT}") from None


def _actions(call: Call, screen: Screen) -> list[dict[str, Any]]:
    match call.name:
        case "Launch":
            return [{"action": "open_app", "app": _text(call, "app")}]
        case "Back" | "Home":
            return [{"action": "key", "key": call.name}]
        case "Type" | "Type_Name":
            return _typing(_text(call, "text"))
        case "Swipe":
            return _swipe(_point(call, "start", screen), _point(call, "end", screen), screen)
        case "Take_over":
            return [{"action": "request_human", "reason": _message(call) or "The model asks you to take over."}]
        case "Interact":
            asked = f"Choose among the options on the screen. {_message(call) or call.thinking[-300:]}"
            return [{"action": "request_human", "reason": asked.strip()}]
    return [_press(call, _point(call, "element", screen), screen.keyboard)]


def _press(call: Call, point: Point, keyboard: Box | None) -> dict[str, Any]:
    if keyboard and keyboard.holds(point):
        # The model sees the keyboard's Search or Go key in the picture. The gate can judge that only as Enter.
        corner = keyboard.at(0.8, 0.6)
        if call.name == "Tap" and point[0] >= corner[0] and point[1] >= corner[1] and not _message(call):
            return {"action": "key", "key": "enter"}
        raise Unusable("That point is on the keyboard. Write with Type, or put the keyboard away with Back.")
    verb = {"Tap": "tap", "Double Tap": "double_tap", "Long Press": "long_press"}[call.name]
    press: dict[str, Any] = {"action": verb, "at": point}
    if verb == "long_press":
        press["seconds"] = _HOLD_SECONDS
    if call.arguments.get("message") is not None:
        press["sensitive"] = _message(call) or "no reason is given"
    return press


def _swipe(start: Point, end: Point, screen: Screen) -> list[dict[str, Any]]:
    # As slow as the swipes that the model learnt from, so that a list moves as far as it expects.
    seconds = min(max(((start[0] - end[0]) ** 2 + (start[1] - end[1]) ** 2) / 1e6, 1), 2)
    swipe = {"action": "swipe", "start": start, "end": end, "seconds": round(seconds, 2)}
    return [{"action": "hide_keyboard"}, swipe] if screen.keyboard and screen.keyboard.holds(start) else [swipe]


def _typing(text: str) -> list[dict[str, Any]]:
    enter: list[dict[str, Any]] = [{"action": "key", "key": "enter"}] if text.endswith("\n") else []
    text = text.removesuffix("\n")
    if secret := re.fullmatch(r"\[secret ([^\]]+)\]", text.strip()):
        return [{"action": "type_secret", "name": secret[1]}, *enter]
    if text.strip() == CODE_MARK:
        return [{"action": "wait_for_otp", "enter": True}, *enter]
    if is_marked(text):
        raise Unusable("A secret or a code is typed alone, with nothing around it.")
    if enter and not text:
        return enter
    return [{"action": "type_text", "text": text} if text else {"action": "clear_text"}, *enter]


def _text(call: Call, key: str) -> str:
    value = call.arguments.get(key)
    if value is None or isinstance(value, list):
        raise Unusable(f'{call.name} needs {key}="...".')
    return str(value)


def _message(call: Call) -> str:
    return str(call.arguments.get("message") or "").strip()[:300]


def _point(call: Call, key: str, screen: Screen) -> Point:
    given = call.arguments.get(key)
    if not isinstance(given, list):
        raise Unusable(f"{call.name} needs {key}=[x,y].")
    # Fractions of one would all land in the corner.
    if not all(0 <= each <= 999 for each in given) or any(0 < each < 1 for each in given):
        raise Unusable(f"{given} is not on the screen. Each coordinate is a whole number from 0 to 999.")
    return int(given[0] / 1000 * screen.size[0]), int(given[1] / 1000 * screen.size[1])


def _seconds(duration: object) -> float:
    number = re.search(r"(\d{1,9}(?:\.\d+)?) ?(ms|milli|毫秒|min|分)?", str(duration))
    unit = {None: 1, "min": 60, "分": 60}.get(number[2], 0.001) if number else 1
    return min(max(float(number[1]) * unit if number else 1, 0.01), _LONGEST_WAIT)
