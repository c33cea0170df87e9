"""Strict stand-ins for model providers. Each refuses what its docs and trackers say it does, and in the same shape.

A provider is given the calls that its model makes, as (name, arguments), and sends them in its own wire format.
"""

import json
import re

from support.fake_model import Raw, stream

THOUGHT = "The tab is at the bottom."
STANDARD = {"role", "content", "tool_calls", "tool_call_id", "name"}


def refusal(status, message, wrap=lambda error: {"error": error}, **fields):
    return Raw(status, json.dumps(wrap({"message": message, **fields})))


def google(status, message, *details):
    return refusal(status, message, lambda error: [{"error": error}], code=status, details=details)


def bare(status, message, **fields):
    return refusal(status, message, dict, **fields)


def schemas_in(request):
    todo = [tool["function"]["parameters"] for tool in request.get("tools", ())]
    for schema in todo:
        todo += [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]
    return todo


def has_picture(request):
    return "image_url" in json.dumps(request["messages"])


def of_the_model(request):
    return [each for each in request["messages"] if each["role"] == "assistant"]


def extra_fields(request, allowed=()):
    return [name for each in request["messages"] for name in each.keys() - STANDARD - set(allowed)]


class Provider:
    """OpenAI's chat completions, whose rules all the others share."""

    takes_pictures = True

    def __init__(self, server, *moves):
        self.moves = list(moves)
        self.refused = []
        self.made = 0
        server.answer = self.answer

    def answer(self, path, request):
        if refused := self.check(path, request):
            self.refused.append(refused.body)
            return refused
        move = self.moves.pop(0)
        if isinstance(move, Raw):
            return move
        self.made += 1
        return self.reply(request, {"name": move[0], "arguments": json.dumps(move[1])})

    def check(self, path, request):
        if path != "/v1/chat/completions":
            return refusal(404, "Not found")
        messages = request["messages"]
        asked = [(at + 1, call["id"]) for at, each in enumerate(messages) for call in each.get("tool_calls", ())]
        answered = [(at, each["tool_call_id"]) for at, each in enumerate(messages) if each["role"] == "tool"]
        if asked != answered:
            return refusal(400, "An assistant message with 'tool_calls' must be followed by tool messages")
        if any(each["role"] != "user" and not isinstance(each["content"], str) for each in messages):
            return refusal(400, "Image URLs are only allowed for messages with role 'user'")
        if any(each["type"] == "array" and "items" not in each for each in schemas_in(request)):
            return refusal(400, "array schema missing items", code="invalid_function_parameters")
        return self.own_rules(request)

    def own_rules(self, request):
        return None

    def reply(self, request, function):
        return stream(*self.thinking(), {"tool_calls": [self.call(function)]}, finish="tool_calls")

    def thinking(self):
        return []

    def call(self, function):
        return {"index": 0, "id": f"call_{self.made}", "type": "function", "function": function}


class UnverifiedOpenAi(Provider):
    def own_rules(self, request):
        if request["stream"]:
            said = "Your organization must be verified to stream this model."
            return refusal(400, said, param="stream", code="unsupported_value")
        return None

    def reply(self, request, function):
        return Raw(200, json.dumps({"choices": [{"message": {"content": None, "tool_calls": [self.call(function)]}}]}))


class OpenAiBehindAGateway(Provider):
    """A reasoning model, with no way through to the Responses API."""

    def own_rules(self, request):
        if request.get("reasoning_effort") == "none":
            return None
        said = (
            "Function tools with reasoning_effort are not supported for this model in /v1/chat/completions. "
            "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
        )
        return refusal(400, said, param="reasoning_effort", code=None)


class OpenAiReasoning(OpenAiBehindAGateway):
    def check(self, path, request):
        if path != "/v1/responses":
            return super().check(path, request)
        if unknown := request.keys() - {"model", "input", "tools", "store", "include", "reasoning"}:
            return refusal(400, "Unsupported parameter", param=min(unknown), code="unsupported_parameter")
        if any("name" not in tool or tool.get("strict") is not False for tool in request["tools"]):
            return refusal(400, "Missing required parameter: 'tools[0].name'.")
        items = request["input"]
        calls, outputs = (
            [each["call_id"] for each in items if each["type"] == kind]
            for kind in ("function_call", "function_call_output")
        )
        if calls != outputs:
            return refusal(400, "No tool output found for function call")
        if any(each["type"] == "reasoning" and not each.get("encrypted_content") for each in items):
            return refusal(404, "Items are not persisted when `store` is set to false.")
        parts = [part for each in items if isinstance(each.get("content"), list) for part in each["content"]]
        if any(part["type"] not in ("input_text", "input_image") for part in parts):
            return refusal(400, "Invalid value: 'text'.", code="invalid_value")
        return None

    def reply(self, request, function):
        sealed = {"encrypted_content": f"sealed-{self.made}"} if request.get("include") else {}
        thought = {"type": "reasoning", "id": f"rs_{self.made}", "summary": [], **sealed}
        call = {"type": "function_call", "id": f"fc_{self.made}", "call_id": f"call_{self.made}", **function}
        return Raw(200, json.dumps({"status": "completed", "output": [thought, call]}))


class OpenAiPro(OpenAiReasoning):
    def own_rules(self, request):
        said = "This model is only supported in v1/responses and not in v1/chat/completions."
        return refusal(404, said, param="model", code=None)


class Anthropic(Provider):
    def own_rules(self, request):
        if any(not each["content"].strip() and "tool_calls" not in each for each in of_the_model(request)):
            return refusal(400, "messages: text content blocks must be non-empty")
        if request["messages"][-1]["role"] == "assistant":
            return refusal(400, "This model does not support assistant message prefill.")
        if not all(
            re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", n) for s in schemas_in(request) for n in s.get("properties", ())
        ):
            return refusal(400, "Property keys should match pattern")
        return None

    def reply(self, request, function):
        """The call's index counts the text before it, and one with no arguments gets no piece of them."""
        head = self.call(function | {"arguments": ""}) | {"index": 1}
        rest = [{"index": 1, "function": {"arguments": function["arguments"]}}] * (function["arguments"] != "{}")
        return stream({"content": THOUGHT}, *({"tool_calls": [each]} for each in [head, *rest]), finish="tool_calls")


class Gemini(Provider):
    def own_rules(self, request):
        for schema in schemas_in(request):
            if unknown := schema.keys() - {"type", "description", "enum", "items", "properties", "required"}:
                return google(400, f'Invalid JSON payload received. Unknown name "{min(unknown)}"')
            if schema["type"] == "object" and not schema.get("properties"):
                return google(400, "parameters.properties: should be non-empty for OBJECT type")
        for call in (call for each in of_the_model(request) for call in each.get("tool_calls", ())):
            if not call.get("extra_content", {}).get("google", {}).get("thought_signature"):
                return google(400, "Function call is missing a thought_signature in functionCall parts.")
        return None

    def reply(self, request, function):
        """A call has no index and may have no id, and the reply ends as if it had called nothing."""
        signed = {"extra_content": {"google": {"thought_signature": f"signed-{self.made}"}}}
        return stream({"tool_calls": [{"id": "", "type": "function", "function": function, **signed}]}, finish="stop")


class Mistral(Provider):
    def own_rules(self, request):
        if extra := extra_fields(request):
            wrong = {"type": "extra_forbidden", "loc": ["body", extra[0]], "msg": "Extra inputs are not permitted"}
            return bare(422, {"detail": [wrong]}, object="error")
        if "tool user" in " ".join(each["role"] for each in request["messages"]):
            return bare(400, "Unexpected role 'user' after role 'tool'", type="invalid_request_message_order")
        if not all(re.fullmatch(r"[a-zA-Z0-9]{9}", each.get("tool_call_id", "x" * 9)) for each in request["messages"]):
            return bare(400, "Tool call id must be a-z, A-Z, 0-9, with a length of 9.", type="invalid_function_call")
        if not all(each["content"] or "tool_calls" in each for each in of_the_model(request)):
            return bare(400, "Assistant message must have either content or tool_calls, but not none.")
        return None

    def thinking(self):
        parts = [{"type": "thinking", "thinking": [{"type": "text", "text": THOUGHT}]}, {"type": "text", "text": "So."}]
        return [{"content": [part]} for part in parts]

    def call(self, function):
        return {"index": 0, "id": f"D681Pev{self.made:02}", "function": function}


class Groq(Provider):
    takes_pictures = False

    def own_rules(self, request):
        if extra := extra_fields(request):
            return refusal(400, f"'messages.2' : for 'role:assistant' property '{extra[0]}' is unsupported")
        return refusal(400, "messages[4].content must be a string") if has_picture(request) else None

    def thinking(self):
        return [{"reasoning": THOUGHT}]


class Cerebras(Groq):
    def own_rules(self, request):
        fields = {"param": "validation_error", "code": "wrong_api_format"}
        if extra := extra_fields(request, ["reasoning"]):
            return bare(400, f"property 'messages.1.assistant.{extra[0]}' is unsupported", **fields)
        for schema in schemas_in(request):
            if schema.keys() & {"minItems", "maxItems"}:
                return bare(400, "Unsupported JSON schema fields", **fields)
            if schema["type"] == "object" and not schema.get("properties"):
                return bare(400, "Object fields require at least one of: 'properties' or 'anyOf'", **fields)
        # It is not named as a picture.
        return bare(422, "content.1.type: Input should be 'text'", **fields) if has_picture(request) else None


class GroqBehindAGateway(Groq):
    """The gateway gives the reasoning DeepSeek's name, and passes on what comes back."""

    def thinking(self):
        return [{"reasoning_content": THOUGHT}]


class DeepSeek(Provider):
    takes_pictures = False

    def own_rules(self, request):
        if has_picture(request):
            return refusal(400, "Failed to deserialize the JSON body: unknown variant `image_url`, expected `text`")
        if not all(each.get("reasoning_content") for each in of_the_model(request)):
            return refusal(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
        return None

    def thinking(self):
        return [{"content": None, "reasoning_content": THOUGHT if self.made % 2 else ""}]


class DeepSeekSlowToThink(DeepSeek):
    def thinking(self):
        return super().thinking() if self.made > 2 else []


class Ollama(Provider):
    takes_pictures = False

    def __init__(self, server, *moves, context=32768):
        super().__init__(server, *moves)
        loaded = [{"name": "another:8b", "context_length": 9}, {"name": "a-general-model:latest"}]
        loaded[1]["context_length"] = context
        server.pages["/api/ps"] = Raw(200, json.dumps({"models": loaded}))

    def own_rules(self, request):
        return refusal(500, "this model is missing data required for image input") if has_picture(request) else None

    def thinking(self):
        return [{"content": "", "reasoning": THOUGHT}]

    def reply(self, request, function):
        raw = super().reply(request, function)
        raw.body = raw.body.replace('{"object"', '{"system_fingerprint": "fp_ollama", "object"')
        return raw


class Vllm(Provider):
    """With a text model whose template wants the user and the model to take turns."""

    takes_pictures = False

    def own_rules(self, request):
        if has_picture(request):
            return refusal(400, "a-general-model is not a multimodal model", type="BadRequestError", code=400)
        roles = " ".join(each["role"] for each in request["messages"])
        if re.search("user user|assistant assistant|tool user", roles):
            return refusal(400, "Conversation roles must alternate", type="BadRequestError", code=400)
        return None

    def reply(self, request, function):
        """Its parsers for calls that are written as XML give an object as a string."""
        given = json.loads(function["arguments"])
        given = {name: json.dumps(each) if isinstance(each, dict | list) else each for name, each in given.items()}
        return super().reply(request, function | {"arguments": json.dumps(given)})


class LlamaCpp(Provider):
    takes_pictures = False

    def own_rules(self, request):
        said = "image input is not supported - hint: if this is unexpected, you may need to provide the mmproj"
        return refusal(500, said, type="server_error", code=500) if has_picture(request) else None

    def reply(self, request, function):
        """Its grammar lets the model write only what the schema names."""
        schema = next(
            t["function"]["parameters"] for t in request["tools"] if t["function"]["name"] == function["name"]
        )
        given = _within(json.loads(function["arguments"]), schema)
        return super().reply(request, function | {"arguments": json.dumps(given)})

    def thinking(self):
        return [{"reasoning_content": THOUGHT}]


def _within(value, schema):
    if isinstance(value, dict):
        known = schema["properties"]
        return {name: _within(each, known[name]) for name, each in value.items() if name in known}
    return [_within(each, schema["items"]) for each in value] if isinstance(value, list) else value
