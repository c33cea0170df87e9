"""OpenAI's Responses API, on which alone its newest models both reason and call tools."""

from collections.abc import Iterator

from phonewright.agent.conversation import Reply
from phonewright.agent.endpoint.chat import Json

_ITEMS = "reasoning_items"


def request_for(chat: Json) -> Json:
    """The same request. OpenAI is told to store nothing, so the reasoning travels with the history, encrypted."""
    body = {name: value for name, value in chat.items() if name not in ("messages", "tools", "reasoning_effort")}
    body["input"] = [item for message in chat["messages"] for item in _items(message)]
    # Strict is the default here, and would make every argument a required one.
    body["tools"] = [{"type": "function", **tool["function"], "strict": False} for tool in chat["tools"]]
    if effort := chat.get("reasoning_effort"):
        body["reasoning"] = {"effort": effort}
    return body | {"store": False, "include": ["reasoning.encrypted_content"]}


def reply_in(response: Json, seconds: float) -> Reply:
    output = response["output"]
    parts = [part for item in output if item["type"] == "message" for part in item["content"]]
    text = "".join(part.get("text") or part.get("refusal") or "" for part in parts)
    thoughts = [item for item in output if item["type"] == "reasoning"]
    summary = "\n".join(part["text"] for item in thoughts for part in item.get("summary") or ())
    calls = tuple(
        {"id": item["call_id"], "type": "function", "function": {"name": item["name"], "arguments": item["arguments"]}}
        for item in output
        if item["type"] == "function_call"
    )
    # With no id, an item is not looked for among those stored, nor tied to the items that followed it.
    kept = [
        {"type": "reasoning", "summary": item.get("summary") or [], "encrypted_content": item["encrypted_content"]}
        for item in thoughts
        if item.get("encrypted_content")
    ]
    is_cut = response.get("status", "completed") != "completed"
    return Reply(text, summary, calls, is_cut, seconds, carried={_ITEMS: kept} if kept else {})


def _items(message: Json) -> Iterator[Json]:
    content = message["content"]
    if message["role"] == "tool":
        yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": content}
        return
    yield from message.get(_ITEMS, ())
    if content:
        parts = list(map(_part, content)) if isinstance(content, list) else content
        yield {"type": "message", "role": message["role"], "content": parts}
    for call in message.get("tool_calls", ()):
        yield {"type": "function_call", "call_id": call["id"], **call["function"]}


def _part(part: Json) -> Json:
    if part["type"] == "text":
        return {"type": "input_text", "text": part["text"]}
    return {"type": "input_image", "image_url": part["image_url"]["url"], "detail": "auto"}
