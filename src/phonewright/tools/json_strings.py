"""Some clients send an object or a list as a string of JSON. This reads it, wherever the argument cannot be text."""

from functools import lru_cache
from typing import Any

from pydantic import BaseModel
from pydantic_core import from_json

from phonewright.actions import VERBS
from phonewright.errors import UsageError
from phonewright.policy.rules import any_case
from phonewright.textfile import check_no_key_twice

Schema = dict[str, Any]
_KINDS = {"{": "object", "[": "array"}


def unquoted(given: dict[str, Any], kind: type[BaseModel]) -> dict[str, Any]:
    schema = _schema_of(kind)
    return dict(_read(given, schema, schema.get("$defs", {}), ""))


def unquoted_step(step: dict[str, Any]) -> dict[str, Any]:
    """A step of a batch, whose arguments depend on its action."""
    name = any_case(step.get("action"))
    return unquoted(step, VERBS[name]) if isinstance(name, str) and name in VERBS else step


@lru_cache(maxsize=256)
def _schema_of(kind: type[BaseModel]) -> Schema:
    return kind.model_json_schema()


def _read(value: Any, schema: Schema, definitions: dict[str, Schema], name: str) -> Any:
    options = [definitions.get(each.get("$ref", "").rpartition("/")[2], each) for each in schema.get("anyOf", [schema])]
    by_type = {each.get("type"): each for each in options}
    if isinstance(value, str) and "string" not in by_type and _KINDS.get(value.lstrip()[:1], "") in by_type:
        value = _parsed(value, name)
    if isinstance(value, list) and "array" in by_type:
        return [_read(each, by_type["array"].get("items", {}), definitions, name) for each in value]
    if isinstance(value, dict) and "object" in by_type:
        known = by_type["object"].get("properties", {})
        # A selector's parts may stand beside the other arguments.
        if "selector" in known:
            known = definitions.get("Selector", {}).get("properties", {}) | known
        return {key: _read(each, known.get(key, {}), definitions, key) for key, each in value.items()}
    return value


def _parsed(text: str, name: str) -> Any:
    try:
        value = from_json(text, allow_inf_nan=False)
    except ValueError as error:
        # A selector may be plain words, and those may begin with a brace.
        if not text.lstrip().removeprefix("{").lstrip().startswith(('"', "'", "[")):
            return text
        raise UsageError(f"{name} is not valid JSON: {error}.", "Give it as an object or a list.") from None
    check_no_key_twice(text, name)
    return value
