"""What every verb declares, and the kinds of argument that verbs share."""

import re
from decimal import Decimal
from enum import Enum, auto
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator

from phonewright.errors import UsageError, explain
from phonewright.gate import Action
from phonewright.gate.action import Model
from phonewright.policy.rules import any_case
from phonewright.screen.select import Selector, Words
from phonewright.screen.select.selector import Fraction

#: Every verb that a caller can ask for, by name.
VERBS: dict[str, type["Verb"]] = {}


class Kind(Enum):
    """The families of verbs that the recorder and the replay treat alike."""

    PRESS = auto()
    STROKE = auto()
    #: It only brings something into view, so it is safe to repeat.
    SCROLL = auto()
    TYPING = auto()
    OPENING = auto()
    WAIT = auto()
    OTHER = auto()


class Verb(Action):
    """An action that callers can name. Its docstring describes it to people and to models.

    Declaring a subclass in this package gives it to `Phone`, batches, routines, the tools and the owner's summary.
    """

    #: The group of tools that lists it.
    group: ClassVar[Literal["core", "more", "images"]] = "more"
    kind: ClassVar[Kind] = Kind.OTHER
    #: The arguments that Python and routines may give by position. "text" is the selector's, unless it is a field.
    positional: ClassVar[tuple[str, ...]] = ()
    #: For one that returns a bare value and not a `Result`: that value's type, as it is written.
    returns: ClassVar[str | None] = None
    #: Whether its value says more than its message does, and so is shown too.
    value_is_news: ClassVar[bool] = False
    #: Its heading in the summary that the owner approves. Without one, whatever writes is under "Other input".
    heading: ClassVar[str | None] = None
    #: Whether it reads its own effect back, and so needs no checkpoint.
    checks_itself: ClassVar[bool] = False
    #: Whether a recording keeps it even where it sent nothing.
    is_always_recorded: ClassVar[bool] = False
    in_routines: ClassVar[bool] = True

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        if "action" in cls.__annotations__:
            VERBS[cls.model_fields["action"].default] = cls

    @classmethod
    def call_to_json(cls, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        """A call in Python, as the object that `parse_action` takes."""
        name = cls.model_fields["action"].default
        if "text" in cls.model_fields:
            # The keyword is then the selector's.
            parts = {key: kwargs.pop(key) for key in kwargs.keys() & Selector.model_fields.keys()}
            kwargs["selector"] = {key: value for key, value in parts.items() if value is not None} or None
        if len(args) > len(cls.positional) or kwargs.keys() & cls.positional[: len(args)]:
            raise TypeError(f"{name}() takes by position, once each: {', '.join(cls.positional) or 'nothing'}")
        given = kwargs | dict(zip(cls.positional, args, strict=False))
        return {"action": name} | {key: value for key, value in given.items() if value is not None}

    @classmethod
    def returned(cls, value: Any) -> Any:
        """The bare value, from how it is kept in a result."""
        return value

    @property
    def is_aimed_by_selector(self) -> bool:
        return getattr(self, "selector", None) is not None


def typeable(text: str) -> str:
    if re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f]", text := text.replace("\r\n", "\n")):
        raise ValueError("it holds a control character, which cannot be typed")
    return text


Direction = Annotated[Literal["up", "down", "left", "right"], BeforeValidator(any_case)]
Ref = Annotated[str, BeforeValidator(any_case), Field(pattern=r"^e\d+$")]
Timeout = Annotated[float, Field(ge=0, le=600)]
#: Text that may be given as a number.
NumberAsText = BeforeValidator(lambda value: format(Decimal(str(value)), "f") if type(value) in (int, float) else value)
Typed = Annotated[str, Field(max_length=5000), AfterValidator(typeable), NumberAsText]
Duration = Annotated[float, Field(ge=0.05, le=20)]


class Selecting(Model):
    """The parts of a selector may stand beside the other arguments: `{"action": "tap", "text": "OK"}`."""

    selector: Selector | None = None

    @model_validator(mode="before")
    @classmethod
    def _gather_selector(cls, given: Any) -> Any:
        if isinstance(given, str):
            return {"selector": given}
        if not isinstance(given, dict) or given.get("selector") is not None:
            return given
        parts = {key: given[key] for key in given if key in Selector.model_fields and key not in cls.model_fields}
        rest = {key: value for key, value in given.items() if key not in parts}
        parts = {key: value for key, value in parts.items() if value is not None}
        return rest | {"selector": parts} if parts else rest


class Place(Selecting):
    """An element, by selector or ref, or a point. `spot` aims at fractions of an element's width and height."""

    ref: Ref | None = None
    at: tuple[int, int] | None = Field(default=None, description="[x, y] in the phone's pixels")
    spot: tuple[Fraction, Fraction] | None = Field(default=None, description="[across, down] in it, 0 to 1")

    is_required: ClassVar[bool] = True

    @property
    def is_given(self) -> bool:
        return bool(self.selector or self.ref or self.at)

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        ways = sum(way is not None for way in (self.selector, self.ref, self.at))
        if ways > 1 or (self.is_required and not ways):
            raise ValueError("give one target: a selector (text, label, id, role), a ref, or a point (at)")
        if self.spot and not (self.selector or self.ref):
            raise ValueError("spot is a place within an element, so it needs a selector or a ref")
        return self


class Pressing(Verb):
    #: Why the owner should be asked, even if the rules see no risk. It can only add a question.
    sensitive: Annotated[Words, Field(max_length=300)] | None = None

    kind = Kind.PRESS
    heading = "Taps"

    @property
    def caution(self) -> str | None:
        return self.sensitive


def verbs_of(*kinds: Kind) -> tuple[str, ...]:
    return tuple(name for name, verb in VERBS.items() if verb.kind in kinds)


def parse_action(given: object, place: str = "") -> Verb:
    """`place` says where it came from, such as "Step 3: "."""
    name = any_case(given.get("action")) if isinstance(given, dict) else None
    if not isinstance(given, dict) or not isinstance(name, str) or name not in VERBS:
        raise UsageError(f'{place}An action is an object whose "action" is one of: {", ".join(VERBS)}.')
    try:
        return VERBS[name].model_validate(given | {"action": name})
    except ValidationError as error:
        said = explain(error).replace("selector.", "").replace("selector: ", "").removeprefix(f"{name}: ")
        raise UsageError(f"{place}{name}: {said}.") from None
