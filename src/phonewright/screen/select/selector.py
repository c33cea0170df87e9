"""A selector: a description of an element, looked up afresh each time that it is used."""

from __future__ import annotations

from operator import not_
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from phonewright.errors import UsageError, explain
from phonewright.screen.select.pattern import checked_pattern
from phonewright.screen.tree import Role
from phonewright.screen.words import fold, quote

_ROLES = [role.lower() for role in Role if role is not Role.LAYOUT]


def _not_blank(text: str) -> str:
    if not fold(text):
        raise ValueError("it is blank")
    return text


def _is_unset(part: object) -> bool:
    return part is None


Words = Annotated[str, AfterValidator(_not_blank)]
Pattern = Annotated[Words, AfterValidator(checked_pattern)]
Fraction = Annotated[float, Field(ge=0, le=1)]


class Selector(BaseModel):
    """Every part that is given must hold. A plain string stands for `{"text": ...}`."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    text: Words | None = Field(default=None, description="Visible words or field value")
    label: Words | None = Field(default=None, description="Description, hint or caption")
    # Stored runs and idempotency keys know an action by its dump, so newer parts are left out of that unless set.
    pattern: Pattern | None = Field(default=None, description="Text with * wildcards", exclude_if=_is_unset)
    id: Words | None = Field(default=None, description="Resource id")
    role: str | None = Field(default=None, description="button, field, item, etc")
    checked: bool | None = Field(default=None, description="Only if on")
    enabled: bool | None = Field(default=None, description="Only if usable", exclude_if=_is_unset)
    inside: Selector | None = Field(default=None, description="In this text's row or card")
    right_of: Selector | None = Field(default=None, description="Right of this text")
    below: Selector | None = Field(default=None, description="Below this text")
    nth: int | None = Field(default=None, description="Which match, from 1")
    #: A wordless control at these fractions of the screen's width and height. With `inside`, only the first counts.
    #: Only the recorder writes it, so it has no description and is not offered as an option or to models.
    icon: tuple[Fraction, Fraction] | None = Field(default=None, exclude_if=not_)
    exact: bool = Field(default=False, description="Whole texts only")

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        return {"text": given} if isinstance(given, str) else given

    @field_validator("role")
    @classmethod
    def _known_role(cls, role: str | None) -> str | None:
        if role is not None and fold(role) not in _ROLES:
            raise ValueError(f"a role is one of {', '.join(_ROLES)}")
        return role and fold(role)

    @field_validator("nth")
    @classmethod
    def _counts_from_one(cls, nth: int | None) -> int | None:
        if nth is not None and nth < 1:
            raise ValueError("it counts from 1")
        return nth

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not (self.is_by_name or self.role or self.icon or self.inside or self.right_of or self.below):
            raise ValueError("a selector needs text, label, pattern, id, role, inside, right_of or below")
        return self

    @property
    def is_by_name(self) -> bool:
        """Whether it says what the element is called, and not only where it is."""
        return bool(self.text or self.label or self.pattern or self.id)

    @property
    def may_heal(self) -> bool:
        """False where it says how the element must read or whether it must be usable, which no other will satisfy."""
        return self.pattern is None and self.enabled is None and all(anchor.may_heal for anchor in self.anchors)

    @property
    def anchors(self) -> list[Selector]:
        return [anchor for anchor in (self.inside, self.right_of, self.below) if anchor]

    @property
    def words(self) -> list[str]:
        """All the visible words that it goes by, those of its anchors included."""
        return [*filter(None, (self.text, self.label)), *(words for anchor in self.anchors for words in anchor.words)]

    def to_json(self) -> dict[str, Any]:
        """The parts that are set, with an anchor that is only text written as that text."""
        parts: dict[str, Any] = {}
        for name, value in self:
            if isinstance(value, Selector):
                anchor = value.to_json()
                parts[name] = anchor["text"] if anchor.keys() == {"text"} else anchor
            elif value != type(self).model_fields[name].default:
                parts[name] = value
        return parts

    def __str__(self) -> str:
        return ", ".join(f"{name}={literal(value)}" for name, value in self.to_json().items())


def parse_selector(given: object) -> Selector:
    try:
        return Selector.model_validate(given)
    except ValidationError as error:
        raise UsageError(f"{explain(error)}.") from None


def literal(value: object) -> str:
    """The value as Python source."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(key)}: {literal(item)}" for key, item in value.items()) + "}"
    return quote(value) if isinstance(value, str) else repr(value)
