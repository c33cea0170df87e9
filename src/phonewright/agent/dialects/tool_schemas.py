"""The tools that the built-in agent's model is offered, in the part of JSON Schema that every provider takes."""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from phonewright.actions import VERBS
from phonewright.tools.schemas import Schema, input_schema
from phonewright.tools.table import TOOLS
from phonewright.tools.tool import PREFIX, Tool

OFFERED = [*(tool.verb for tool in TOOLS.values() if tool.verb in VERBS and tool.group == "core"), "long_press"]
#: Gemini and Cerebras refuse a tool with no arguments, and others one with no schema.
FILLER = "leave_empty"
MOST_STEPS = 20
BATCH = f"{PREFIX}batch"
_TEXT = {"type": "string"}

FINISH = {
    "name": "finish",
    "description": "End the task, once the screen shows that it is done or you find that it cannot be.",
    "parameters": {
        "type": "object",
        "properties": {
            "success": {"type": "boolean"},
            "message": _TEXT | {"description": "For the user: the outcome or the answer"},
            "evidence": _TEXT
            | {
                "description": "Needed for success, and checked. The words of one element, copied from the screen: "
                "what your actions changed, or the answer to a question, or the title of the page to be opened."
            },
            "gone": {"type": "boolean", "description": "The evidence is what you removed from this page."},
        },
        "required": ["success", "message"],
    },
}
ASK_USER = {
    "name": "ask_user",
    "description": "Ask the user for a choice or a fact that the task leaves open. Never for a password or a code.",
    "parameters": {"type": "object", "properties": {"question": _TEXT}, "required": ["question"]},
}


@cache
def verb_functions() -> list[Schema]:
    return [function_of(TOOLS[PREFIX + verb]) for verb in OFFERED]


def function_of(tool: Tool) -> Schema:
    schema = input_schema(tool)
    schema["properties"].pop("idempotency_key", None)
    schema["properties"] = schema["properties"] or {FILLER: _TEXT}
    return {"name": tool.name, "description": tool.description, "parameters": _portable(schema)}


@cache
def batch_function() -> Schema:
    """A step names its arguments too, since a server that holds the model to the schema allows no others."""
    named: Schema = {}
    for function in verb_functions():
        for name, schema in function["parameters"]["properties"].items():
            named.setdefault(name, _bare(schema))
    named.pop(FILLER, None)
    step = {"type": "object", "properties": {"action": _TEXT | {"enum": OFFERED}, **named}, "required": ["action"]}
    return {
        "name": BATCH,
        "description": f"Make up to {MOST_STEPS} steps whose targets you know, such as filling a form. Each takes the "
        "arguments of its tool. Aim by selector. It halts at the first that fails.",
        "parameters": {
            "type": "object",
            "properties": {"steps": {"type": "array", "items": step}},
            "required": ["steps"],
        },
    }


def decoded(value: Any, schema: Schema) -> Any:
    """The arguments without their nulls. Many models write an object or a list as a string of JSON."""
    if isinstance(value, str) and schema.get("type") in ("object", "array"):
        with suppress(ValueError, RecursionError):
            value = loaded if isinstance(loaded := json.loads(value), dict | list) else value
    if isinstance(value, list) and "items" in schema:
        return [decoded(each, schema["items"]) for each in value]
    if isinstance(value, Mapping) and (known := schema.get("properties")):
        return {name: decoded(each, known.get(name, {})) for name, each in value.items() if each is not None}
    return value


def _portable(schema: Schema) -> Schema:
    """Gemini refuses `additionalProperties`, and an object that names no property."""
    plain: Schema = {key: schema[key] for key in ("type", "description", "enum", "required") if key in schema}
    if "default" in schema:
        default = json.dumps(schema["default"], ensure_ascii=False)
        plain["description"] = f"{schema.get('description', '')} (default {default})".strip()
    if "items" in schema:
        plain["items"] = _portable(schema["items"])
    if properties := schema.get("properties"):
        # llama.cpp's grammar lets a model write only the parts of a selector that are named.
        properties = _selector_parts() if schema.get("additionalProperties") else properties
        plain["properties"] = {name: _portable(each) for name, each in properties.items()}
    elif schema.get("type") == "object":
        plain = _TEXT | {"description": f"A JSON object. {plain.get('description', '')}".strip()}
    return plain


@cache
def _selector_parts() -> Schema:
    parts: Schema = _bare(input_schema(TOOLS[f"{PREFIX}tap"])["properties"]["selector"])["properties"]
    return parts


def _bare(schema: Schema) -> Schema:
    bare: Schema = {key: schema[key] for key in ("type", "items") if key in schema}
    if "properties" in schema:
        bare["properties"] = {name: _bare(each) for name, each in schema["properties"].items()}
    return bare
