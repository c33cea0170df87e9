"""The verbs. A `Phone` has them as methods, and a routine has the same ones as functions."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, TypedDict, Unpack

from phonewright.gate.results import Result

Anchor = str | Mapping[str, Any]


class SelectorArgs(TypedDict, total=False):
    """The parts of a selector besides its text."""

    label: str
    id: str
    role: str
    checked: bool
    inside: Anchor
    right_of: Anchor
    below: Anchor
    nth: int
    icon: tuple[float, float]
    exact: bool


class Aimed(SelectorArgs, total=False):
    ref: str
    at: tuple[int, int] | None
    spot: tuple[float, float]
    idempotency_key: str


class Pressed(Aimed, total=False):
    #: Why the owner should be asked, even if the rules see no risk.
    sensitive: str


class AimedByText(Aimed, total=False):
    """For verbs whose first argument is something else."""

    text: str


class Verbs(ABC):
    @abstractmethod
    def _do(self, action: dict[str, Any]) -> Result: ...

    def _verb(self, action: str, where: Mapping[str, Any] | None = None, /, **given: Any) -> Result:
        arguments = {**(where or {}), **given}
        return self._do({"action": action} | {name: value for name, value in arguments.items() if value is not None})

    def tap(self, text: str | None = None, **where: Unpack[Pressed]) -> Result:
        """Tap the one element that matches, a ref, or the point `at`."""
        return self._verb("tap", where, text=text)

    def double_tap(self, text: str | None = None, **where: Unpack[Pressed]) -> Result:
        return self._verb("double_tap", where, text=text)

    def long_press(self, text: str | None = None, *, seconds: float | None = None, **where: Unpack[Pressed]) -> Result:
        return self._verb("long_press", where, text=text, seconds=seconds)

    def tap_image(
        self,
        image: str,
        *,
        spot: tuple[float, float] | None = None,
        timeout: float | None = None,
        sensitive: str | None = None,
        idempotency_key: str | None = None,
    ) -> Result:
        """Tap the one place that shows an image: in a routine, one saved with it; elsewhere, a PNG file."""
        how = {"spot": spot, "timeout": timeout, "sensitive": sensitive}
        return self._verb("tap_image", how, image=image, idempotency_key=idempotency_key)

    def find_image(self, image: str) -> tuple[int, int] | None:
        """The centre of the one place that shows an image, or None."""
        point = self._verb("find_image", image=image).value
        return (point[0], point[1]) if point else None

    def snap(self, box: tuple[int, int, int, int] | None = None) -> str:
        """Keep a picture of the screen, or of a box on it, for a later `changed_from`."""
        return str(self._verb("snap", box=box).value)

    def swipe(
        self,
        direction: str | None = None,
        *,
        start: tuple[int, int] | None = None,
        end: tuple[int, int] | None = None,
        seconds: float | None = None,
        **where: Unpack[AimedByText],
    ) -> Result:
        """Move a finger in `direction` across an element or the screen, or from `start` to `end`."""
        return self._verb("swipe", where, direction=direction, start=start, end=end, seconds=seconds)

    def drag(
        self, source: Anchor, destination: Anchor, *, seconds: float | None = None, idempotency_key: str | None = None
    ) -> Result:
        """Pick one thing up and drop it on another. Each is a text, or a target such as `{"at": (540, 900)}`."""
        return self._verb(
            "drag", source=source, destination=destination, seconds=seconds, idempotency_key=idempotency_key
        )

    def scroll(self, direction: str = "down", **where: Unpack[AimedByText]) -> Result:
        """Show what lies further in `direction`, in the largest list or the one around the target."""
        return self._verb("scroll", where, direction=direction)

    def scroll_until(
        self,
        text: str | None = None,
        *,
        direction: str = "down",
        within: Anchor | None = None,
        max_scrolls: int | None = None,
        **where: Unpack[SelectorArgs],
    ) -> Result:
        return self._verb("scroll_until", where, text=text, direction=direction, within=within, max_scrolls=max_scrolls)

    def key(self, key: str, *, idempotency_key: str | None = None) -> Result:
        """Press back, home, enter, volume_up or another key that types no character."""
        return self._verb("key", key=key, idempotency_key=idempotency_key)

    def hide_keyboard(self) -> Result:
        return self._verb("hide_keyboard")

    def type_text(self, value: str, /, *, append: bool = False, **where: Unpack[AimedByText]) -> Result:
        """Replace what a field holds, and read it back. With no selector, the field that has the focus."""
        rest = {name: given for name, given in where.items() if name not in _SELECTOR_PARTS}
        selector = {name: given for name, given in where.items() if name in _SELECTOR_PARTS and given is not None}
        return self._verb("type_text", rest, text=value, append=append, selector=selector or None)

    def type_secret(self, name: str, **where: Unpack[AimedByText]) -> Result:
        """Type the secret that the owner stored under this name. Its value is never shown."""
        return self._verb("type_secret", where, name=name)

    def clear_text(self, text: str | None = None, **where: Unpack[Aimed]) -> Result:
        return self._verb("clear_text", where, text=text)

    def set_value(self, value: str | float | bool, /, text: str | None = None, **where: Unpack[Aimed]) -> Result:
        """Set a switch ("on" or "off"), wheel, slider, stepper, drop-down or date picker, and read it back."""
        return self._verb("set_value", where, value=value, text=text)

    def wait_for_otp(
        self,
        *,
        enter: bool = False,
        sender: str | None = None,
        timeout: float | None = None,
        **where: Unpack[AimedByText],
    ) -> Result:
        """Wait for a fresh, unused one-time code. With `enter`, type it into the field and never return it."""
        return self._verb("wait_for_otp", where, enter=enter, sender=sender, timeout=timeout)

    def open_app(self, app: str, *, fresh: bool = False, idempotency_key: str | None = None) -> Result:
        """Open an app by package or name: where it was left or, if `fresh`, at its first screen."""
        return self._verb("open_app", app=app, fresh=fresh, idempotency_key=idempotency_key)

    def open_url(self, url: str, *, idempotency_key: str | None = None) -> Result:
        return self._verb("open_url", url=url, idempotency_key=idempotency_key)

    def wait_for(
        self,
        text: str | None = None,
        *,
        app: str | None = None,
        image: str | None = None,
        changed_from: str | None = None,
        gone: bool = False,
        changed: bool = False,
        timeout: float | None = None,
        **where: Unpack[SelectorArgs],
    ) -> Result:
        """Wait until something is on the screen or has `gone`, an app is in front, or the picture has changed."""
        sights = {"text": text, "app": app, "image": image, "changed_from": changed_from}
        return self._verb("wait_for", where, **sights, gone=gone, changed=changed, timeout=timeout)

    def checkpoint(
        self,
        name: str,
        *,
        text: str | None = None,
        app: str | None = None,
        image: str | None = None,
        changed_from: str | None = None,
        gone: bool = False,
        changed: bool = False,
        timeout: float | None = None,
        **where: Unpack[SelectorArgs],
    ) -> Result:
        """A named wait that says where the task should have got to."""
        sights = {"text": text, "app": app, "image": image, "changed_from": changed_from}
        return self._verb("checkpoint", where, name=name, **sights, gone=gone, changed=changed, timeout=timeout)

    def exists(self, text: str | None = None, **where: Unpack[SelectorArgs]) -> bool:
        return bool(self._verb("exists", where, text=text).value)

    def read_text(self, text: str | None = None, **where: Unpack[Aimed]) -> str:
        """An element's words, a field's or a wheel's value, or all the words in a list."""
        return str(self._verb("read_text", where, text=text).value or "")

    def media(self) -> list[dict[str, Any]]:
        """Each player's `app`, `state`, `title`, `artist` and `position_ms`."""
        return list(self._verb("media").value or ())

    def identity(self) -> dict[str, str]:
        """The number and address that the owner wants an agent to sign up with."""
        return dict(self._verb("identity").value or {})

    def request_human(self, reason: str) -> Result:
        """Ask the owner to do something on the phone. It is pending until they have finished."""
        return self._verb("request_human", reason=reason)

    def shell(self, command: str, *, idempotency_key: str | None = None) -> Result:
        """Run a raw command, with the owner's approval. The value has its `output` and `exit_status`."""
        return self._verb("shell", command=command, idempotency_key=idempotency_key)


_SELECTOR_PARTS = {"text", *SelectorArgs.__annotations__}
VERB_NAMES = tuple(name for name in vars(Verbs) if not name.startswith("_"))
