"""Every action, as checked data. The same models serve Python, the command line, batches and routines."""

import re
from datetime import date, time
from operator import not_
from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from phonewright.devices.inputs import Input, Key
from phonewright.errors import UsageError, explain
from phonewright.screen.select.selector import Fraction, Selector, Words

_KEY_ALIASES = {
    "backspace": "delete",
    "del": "delete",
    "return": "enter",
    "app_switch": "recents",
    "wakeup": "wake",
    "esc": "escape",
}


def _lower(given: Any) -> Any:
    return given.strip().lower() if isinstance(given, str) else given


def _key_name(given: Any) -> Any:
    name = (
        re.sub(r"^(keycode_)?(dpad_|media_)?", "", re.sub("[ -]", "_", _lower(given)))
        if isinstance(given, str)
        else given
    )
    return _KEY_ALIASES.get(name, name) if isinstance(name, str) else name


def _as_text(given: Any) -> Any:
    if isinstance(given, bool):
        return "on" if given else "off"
    return str(given) if isinstance(given, int | float | date | time) else given


def _typeable(text: str) -> str:
    if re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f]", text := text.replace("\r\n", "\n")):
        raise ValueError("it holds a control character, which cannot be typed")
    return text


Direction = Annotated[Literal["up", "down", "left", "right"], BeforeValidator(_lower)]
Ref = Annotated[str, BeforeValidator(_lower), Field(pattern=r"^e\d+$")]
Timeout = Annotated[float, Field(ge=0, le=600)]
Duration = Annotated[float, Field(ge=0.05, le=20)]
Typed = Annotated[str, Field(max_length=5000), AfterValidator(_typeable)]


class _Model(BaseModel):
    """Stored keys and runs hold digests of these, so a field that is added must be left out while it is unset."""

    # Built on first use, so that a command pays only for the action that it runs.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Selecting(_Model):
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
    at: tuple[int, int] | None = None
    spot: tuple[Fraction, Fraction] | None = None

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


class Action(_Model):
    action: str
    #: A repeat with the same key returns the first result, and touches nothing.
    idempotency_key: Annotated[str, Field(min_length=1, max_length=200)] | None = None

    writes: ClassVar[bool] = True


class Reading(Action):
    writes = False


class Observe(Reading):
    action: Literal["observe"] = "observe"
    screenshot: bool = False


class Screenshot(Reading):
    action: Literal["screenshot"] = "screenshot"


class Pressing(Action):
    #: Why the owner should be asked, even if the rules see no risk. It can only add a question.
    sensitive: Annotated[Words, Field(max_length=300)] | None = None


class Tap(Pressing, Place):
    action: Literal["tap"] = "tap"


class DoubleTap(Pressing, Place):
    action: Literal["double_tap"] = "double_tap"


class LongPress(Pressing, Place):
    action: Literal["long_press"] = "long_press"
    seconds: Duration = 0.8


class TapImage(Pressing):
    action: Literal["tap_image"] = "tap_image"
    image: Words
    spot: tuple[Fraction, Fraction] = (0.5, 0.5)
    timeout: Timeout | None = None


class FindImage(Reading):
    action: Literal["find_image"] = "find_image"
    image: Words


class Snap(Reading):
    action: Literal["snap"] = "snap"
    box: tuple[int, int, int, int] | None = None


class Swipe(Action, Place):
    """The finger moves in `direction` across the target or the screen, or from `start` to `end`."""

    action: Literal["swipe"] = "swipe"
    direction: Direction | None = None
    start: tuple[int, int] | None = None
    end: tuple[int, int] | None = None
    seconds: Duration = 0.3

    is_required = False

    @model_validator(mode="after")
    def _one_path(self) -> Self:
        by_points = self.start and self.end and not (self.direction or self.is_given)
        if not by_points and not (self.direction and not (self.start or self.end)):
            raise ValueError("give a direction, or else a start and an end")
        return self


class Drag(Action):
    action: Literal["drag"] = "drag"
    source: Place
    destination: Place
    seconds: Duration = 1


class Scroll(Action, Place):
    """`direction` is where the content lies: "down" shows what is below."""

    action: Literal["scroll"] = "scroll"
    direction: Direction = "down"

    is_required = False


class ScrollUntil(Action, Selecting):
    action: Literal["scroll_until"] = "scroll_until"
    selector: Selector
    direction: Direction = "down"
    within: Selector | None = None
    max_scrolls: Annotated[int, Field(ge=1, le=200)] = 30


class PressKey(Action):
    action: Literal["key"] = "key"
    key: Annotated[Key, BeforeValidator(_key_name)]


class HideKeyboard(Action):
    action: Literal["hide_keyboard"] = "hide_keyboard"


class IntoField(Action, Place):
    """With no target, the field that has the focus."""

    is_required = False


class TypeText(IntoField):
    action: Literal["type_text"] = "type_text"
    text: Typed = Field(repr=False)
    append: bool = False


class TypeSecret(IntoField):
    action: Literal["type_secret"] = "type_secret"
    name: Words


class ClearText(IntoField):
    action: Literal["clear_text"] = "clear_text"


class WaitForOtp(IntoField):
    action: Literal["wait_for_otp"] = "wait_for_otp"
    enter: bool = False
    sender: Words | None = None
    timeout: Timeout = 60


class SetValue(Action, Place):
    """With no target, the calendar or the wheels that are showing."""

    action: Literal["set_value"] = "set_value"
    value: Annotated[Words, BeforeValidator(_as_text), Field(max_length=200, repr=False), AfterValidator(_typeable)]

    is_required = False


class OpenApp(Action):
    action: Literal["open_app"] = "open_app"
    app: Words
    fresh: bool = False


class OpenUrl(Action):
    action: Literal["open_url"] = "open_url"
    url: Annotated[str, Field(max_length=8000), AfterValidator(str.strip)]


class Condition(Reading, Selecting):
    app: Words | None = None
    image: Words | None = None
    #: What a `snap` returned.
    changed_from: Words | None = None
    gone: bool = False
    #: What the selector finds, or else the screen, must read otherwise than before the last input.
    changed: bool = Field(default=False, exclude_if=not_)
    timeout: Timeout = 10

    @model_validator(mode="after")
    def _something_to_see(self) -> Self:
        if not (self.selector or self.image or ((self.app or self.changed_from or self.changed) and not self.gone)):
            raise ValueError("say what to look for: a selector (text, label, id, role), an image or an app")
        return self


class WaitFor(Condition):
    action: Literal["wait_for"] = "wait_for"


class Checkpoint(Condition):
    action: Literal["checkpoint"] = "checkpoint"
    name: Words


class Exists(Reading, Selecting):
    action: Literal["exists"] = "exists"
    selector: Selector


class ReadText(Reading, Place):
    action: Literal["read_text"] = "read_text"


class Media(Reading):
    action: Literal["media"] = "media"


class Identity(Reading):
    action: Literal["identity"] = "identity"


class RequestHuman(Reading):
    action: Literal["request_human"] = "request_human"
    reason: Annotated[Words, Field(max_length=500)]


class Shell(Action):
    action: Literal["shell"] = "shell"
    command: Annotated[Words, Field(max_length=4000), AfterValidator(_typeable)]


class Unlock(Action):
    """Left out of `ACTIONS`, so that only a schedule can ask for it."""

    action: Literal["unlock"] = "unlock"


class ByHand(Action):
    """Left out of `ACTIONS`, and refused unless the gate is the owner's."""

    action: Literal["by_hand"] = "by_hand"
    what: Input = Field(exclude=True, repr=False)


AnyAction = (
    Observe | Screenshot | Tap | DoubleTap | LongPress | Swipe | Drag | Scroll | ScrollUntil | PressKey | HideKeyboard
    | TypeText | TypeSecret | ClearText | WaitForOtp | OpenApp | OpenUrl | WaitFor | Checkpoint | Exists | ReadText
    | Media | Identity | RequestHuman | Shell | TapImage | FindImage | Snap | SetValue
)  # fmt: skip
ACTIONS: dict[str, type[Action]] = {kind.model_fields["action"].default: kind for kind in get_args(AnyAction)}


def parse_action(given: object, place: str = "") -> Action:
    """`place` says where it came from, such as "Step 3: "."""
    name = _lower(given.get("action")) if isinstance(given, dict) else None
    if not isinstance(given, dict) or not isinstance(name, str) or name not in ACTIONS:
        raise UsageError(f'{place}An action is an object whose "action" is one of: {", ".join(ACTIONS)}.')
    try:
        return ACTIONS[name].model_validate(given | {"action": name})
    except ValidationError as error:
        said = explain(error).replace("selector.", "").replace("selector: ", "").removeprefix(f"{name}: ")
        raise UsageError(f"{place}{name}: {said}.") from None
