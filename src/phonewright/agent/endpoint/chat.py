"""Chat completions: the messages as every provider takes them, and a reply gathered from its pieces."""

import json
import time
from dataclasses import dataclass, field
from typing import Any

from phonewright.agent.conversation import Reply

Json = dict[str, Any]

REASONING = "reasoning_content"
#: Not every server heeds max_tokens, and a model that loops would stream for ever.
_MOST_CHARACTERS = 100_000
#: After OpenAI's two come those of vLLM, Zhipu, Mistral and DeepSeek.
_CUT_SHORT = (
    *("length", "content_filter", "abort", "sensitive", "network_error"),
    *("model_length", "error", "insufficient_system_resource"),
)
_STANDARD_FIELDS = ("role", "content", "tool_calls", "tool_call_id")


def messages_for(messages: list[Json], *, with_reasoning: bool) -> list[Json]:
    """DeepSeek wants reasoning on every message of the model's, even one that had none. Most others refuse it."""
    sent = []
    for message in messages:
        sent.append({name: message[name] for name in _STANDARD_FIELDS if name in message})
        if with_reasoning and message["role"] == "assistant":
            sent[-1][REASONING] = message.get(REASONING) or " "
    return sent


@dataclass
class ReplyBuilder:
    """Gathers a streamed reply from its pieces."""

    started: float = field(default_factory=time.monotonic)
    first_token: float | None = None
    text: str = ""
    reasoning: str = ""
    calls: list[Json] = field(default_factory=list)
    is_cut: bool = False
    #: Only a server that calls its reasoning by DeepSeek's name is known to take it back.
    returns_reasoning: bool = False

    def add(self, choice: Json) -> None:
        delta = choice.get("delta") or choice.get("message") or {}
        content = delta.get("content") or delta.get("refusal")
        self.text += _text_in(content)
        self.reasoning += delta.get(REASONING) or delta.get("reasoning") or _thinking_in(content)
        self.returns_reasoning = self.returns_reasoning or bool(delta.get(REASONING))
        for piece in delta.get("tool_calls") or ():
            self._add_to_call(piece)
        size = len(self.text) + len(self.reasoning) + sum(len(call["function"]["arguments"]) for call in self.calls)
        self.is_cut = self.is_cut or choice.get("finish_reason") in _CUT_SHORT or size > _MOST_CHARACTERS
        if self.first_token is None and size:
            self.first_token = time.monotonic() - self.started

    def _add_to_call(self, piece: Json) -> None:
        function = piece.get("function") or {}
        index = piece.get("index")
        call = next((each for each in self.calls[::-1] if each["index"] == index), None)
        # Some servers give every call the same index, or none, and Gemini may give no id either.
        has_new_id = call is not None and piece.get("id") not in (None, "", call.get("id"))
        is_whole = call is not None and not piece.get("id") and _is_json(call["function"]["arguments"])
        if call is None or (function.get("name") and (has_new_id or (is_whole and function.get("arguments")))):
            self.calls.append(call := {"index": index, "type": "function", "function": {"name": "", "arguments": ""}})
        arguments = function.get("arguments") or ""
        call["function"]["name"] = function.get("name") or call["function"]["name"]
        call["function"]["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)
        # Whatever else came with it, such as a signature of the model's thinking, must be sent back.
        call |= {name: value for name, value in piece.items() if value and name not in ("function", "index")}

    def reply(self) -> Reply:
        calls = tuple({name: value for name, value in call.items() if name != "index"} for call in self.calls)
        carried = {REASONING: self.reasoning} if self.returns_reasoning else {}
        seconds = time.monotonic() - self.started
        return Reply(self.text, self.reasoning, calls, self.is_cut, seconds, self.first_token, carried)


def _text_in(content: str | list[Json] | None) -> str:
    """Mistral's reasoning models give a list of parts."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content or ""


def _thinking_in(content: str | list[Json] | None) -> str:
    return "".join(_text_in(part.get("thinking")) for part in content) if isinstance(content, list) else ""


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
