"""The verbs as Python calls. A `Phone` has them as methods, and a routine has the same ones as functions."""

from abc import ABCMeta, abstractmethod
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from phonewright.actions.base import VERBS, NumberAsText, Verb, parse_action
from phonewright.gate import Result

_TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}


if TYPE_CHECKING:
    from phonewright.actions.signatures import Signatures
else:
    Signatures = object

#: So that pytest shows a failure at the test's own line.
__tracebackhide__ = True


class Verbs(Signatures, metaclass=ABCMeta):
    """Gives its subclasses a method for each verb. A subclass says what carrying one out means."""

    def __init_subclass__(cls) -> None:
        for name in VERBS.keys() - vars(cls).keys():
            setattr(cls, name, method_for(name))

    @abstractmethod
    def _do(self, action: Verb) -> Result: ...


def method_for(name: str) -> Callable[..., Any]:
    verb = VERBS[name]

    def method(self: Verbs, /, *args: Any, **kwargs: Any) -> Any:
        result = self._do(parse_action(verb.call_to_json(args, kwargs)))
        return verb.returned(result.value) if verb.returns else result

    method.__name__ = name
    method.__qualname__ = name
    method.__doc__ = verb.__doc__
    return method


def routine_verbs() -> dict[str, type[Verb]]:
    return {name: verb for name, verb in VERBS.items() if verb.in_routines}


def parameters(verb: type[Verb]) -> Iterator[str]:
    """A verb's parameters as they are written in Python, for type stubs."""
    schema = verb.model_json_schema()
    defined = schema.get("$defs", {})
    fields = {name: each for name, each in schema["properties"].items() if name not in ("action", "selector")}
    parts = defined["Selector"]["properties"] if "selector" in schema["properties"] else {}
    required = set(schema.get("required", ()))

    def written(name: str, each: dict[str, Any], *, is_required: bool) -> str:
        field = verb.model_fields.get("text" if name == "value" and name not in verb.model_fields else name)
        is_typed = field is not None and NumberAsText in field.metadata and each is not parts.get(name)
        kind = "str | float" if is_typed else _type_of(each)
        return f"{name}: {kind}" if is_required else f"{name}: {kind.removesuffix(' | None')} | None = ..."

    for name in verb.positional:
        is_shadowed = name in fields and name in parts
        each = fields.pop(name) if name in fields else parts.pop(name)
        yield written("value" if is_shadowed else name, each, is_required=name in required)
        if is_shadowed:
            yield "/"
    yield "*"
    for name, each in (fields | parts).items():
        yield written(name, each, is_required=False)


def _type_of(schema: dict[str, Any]) -> str:
    if choices := schema.get("anyOf"):
        return " | ".join(map(_type_of, choices))
    if items := schema.get("prefixItems"):
        return f"tuple[{', '.join(map(_type_of, items))}]"
    if name := schema.get("$ref", "").rpartition("/")[2]:
        return "Anchor" if name in ("Selector", "Place") else "str"
    return _TYPES[schema["type"]]
