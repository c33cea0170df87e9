"""An element: one thing that a person would read or press, usually made of several nodes."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from phonewright.screen.geometry import Box
from phonewright.screen.tree import Flag, Role
from phonewright.screen.words import fold, tokens

PASSIVE_ROLES = frozenset({Role.TEXT, Role.IMAGE, Role.PROGRESS, Role.WEB})
#: Controls whose label is, by custom, the text beside them.
FORM_ROLES = frozenset({Role.FIELD, Role.CHECKBOX, Role.RADIO, Role.SWITCH, Role.SLIDER, Role.DROPDOWN, Role.WHEEL})


class Part(NamedTuple):
    """A string that belongs to an element, and the place on the screen that it comes from."""

    text: str
    box: Box


@dataclass(eq=False)
class Element:
    """A control or a text, with the words of the nodes merged into it."""

    index: int
    role: Role
    box: Box
    flags: frozenset[Flag]
    id: str = ""
    texts: tuple[Part, ...] = ()
    descriptions: tuple[Part, ...] = ()
    #: The ids of the nodes merged into this element.
    inner_ids: tuple[Part, ...] = ()
    #: What a field holds, or a wheel is set to.
    value: str = ""
    hint: str = ""
    #: The nearest text, for a control that has no words of its own.
    neighbour: str = ""
    #: It lies under a sheet or a drawer, so it can be neither used nor taken for what the screen shows.
    is_behind: bool = False

    @property
    def is_control(self) -> bool:
        return self.role not in PASSIVE_ROLES

    @property
    def takes_taps(self) -> bool:
        return self.is_control and self.role not in (Role.LIST, Role.WHEEL)

    @cached_property
    def own_name(self) -> str:
        hint = self.hint if self.role is Role.FIELD else ""
        return hint or _join(self.texts) or _join(self.descriptions)

    @property
    def name(self) -> str:
        return self.own_name or self.neighbour

    @cached_property
    def label(self) -> str:
        """The words that the name leaves out, such as a button's description beside its text."""
        return _join(tuple(part for part in self.texts + self.descriptions if part.text not in self.name))

    @cached_property
    def words(self) -> tuple[Part, ...]:
        """Everything that can be read on the element. A password's bullets are not words."""
        value = self.value if self.role is Role.FIELD and Flag.PASSWORD not in self.flags else ""
        in_field = tuple(Part(text, self.box) for text in (self.hint, value) if text)
        return self.texts + self.descriptions + in_field

    @property
    def possible_hint(self) -> str:
        """A field's value, where the dump does not say whether it is only the hint."""
        return self.value if Flag.MAYBE_HINT in self.flags else ""

    @property
    def is_icon(self) -> bool:
        """Whether it has no words, though it may have a sign or an icon font's character."""
        return not any(tokens(part.text) for part in self.words)

    @property
    def identity(self) -> tuple[Role, str, str]:
        """What stays the same when the element moves, gains the focus or is filled in."""
        return self.role, self.id, fold(self.name)


def _join(parts: tuple[Part, ...]) -> str:
    # A repeated word is noise, but a repeated digit may be part of an amount.
    texts = [part.text for part in parts]
    return " | ".join(text for at, text in enumerate(texts) if text.isdigit() or text not in texts[:at])
