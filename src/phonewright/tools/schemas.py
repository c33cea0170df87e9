"""A tool's arguments as a short JSON schema, in the plain subset that every model's API takes."""

from typing import Any

from phonewright.actions import Kind
from phonewright.screen.select import Selector
from phonewright.tools.tool import Tool

Schema = dict[str, Any]

_TEXT = {"type": "string"}
_SELECTOR_HINT = "All parts must match, in any case."
#: The parts are described only on the tap tool, since a list of tools is paid for with every request.
_SELECTOR_AGAIN: Schema = {
    "type": "object",
    "description": "As in tap",
    "properties": {"text": _TEXT},
    "additionalProperties": True,
}
_KEY_HINT = "Any new string. A repeat gets the first result, and does not act."
_SELDOM_NEEDED = {"at", "spot", "image", "changed_from", "changed", "within", "max_scrolls", "seconds"}


def input_schema(tool: Tool, *, with_session: bool = False, brief: bool = True) -> Schema:
    """A `brief` one leaves out arguments that are seldom needed. They are still accepted."""
    full = tool.arguments.model_json_schema()
    is_tap = tool.verb == "tap"
    left_out = tool.hidden_arguments
    if brief and tool.group == "core" and not is_tap:
        left_out |= _SELDOM_NEEDED
    properties = {
        name: _described(each, full.get("$defs", {}), _selector() if is_tap else _SELECTOR_AGAIN)
        for name, each in full.get("properties", {}).items()
        if name not in left_out
    }
    if tool.verb == "pick":
        properties["device"] = _TEXT | {"description": "Its serial"}
    # To repeat a scroll or a wait does no harm, so a model need not think of a key for it.
    may_repeat = tool.verb == "wait_for_approval" or getattr(tool.arguments, "kind", None) is Kind.SCROLL
    if tool.sends_input and not (brief and may_repeat):
        properties["idempotency_key"] = _TEXT | ({"description": _KEY_HINT} if is_tap else {})
    if with_session:
        properties["session"] = _TEXT
    return {"type": "object", "properties": properties} | ({"required": full["required"]} if "required" in full else {})


def _selector() -> Schema:
    """Here an anchor is only text, though a whole selector is taken too."""
    parts = Selector.model_json_schema()["$defs"]["Selector"]["properties"]
    described = {name: _described(each, {}, _TEXT) for name, each in parts.items() if "description" in each}
    return {"type": "object", "description": _SELECTOR_HINT, "properties": described}


def _described(schema: Schema, definitions: dict[str, Schema], selector: Schema) -> Schema:
    hint = {"description": schema["description"]} if schema.get("description") else {}
    return _plain(schema, definitions, selector) | hint


def _plain(schema: Schema, definitions: dict[str, Schema], selector: Schema) -> Schema:
    default = {"default": schema["default"]} if schema.get("default") not in (None, False) else {}
    if "anyOf" in schema:
        return _plain(schema["anyOf"][0], definitions, selector) | default
    if name := schema.get("$ref", "").rpartition("/")[2]:
        return selector if name == "Selector" else _plain(definitions[name], definitions, selector) | default
    plain = {key: schema[key] for key in ("type", "enum") if key in schema} | default
    if item := schema.get("items") or next(iter(schema.get("prefixItems", ())), None):
        plain["items"] = _plain(item, definitions, selector)
    if "properties" in schema:
        plain["properties"] = {key: _plain(each, definitions, selector) for key, each in schema["properties"].items()}
    elif schema.get("type") == "object":
        plain["additionalProperties"] = True
    return plain
