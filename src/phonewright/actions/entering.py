"""A text that is being entered, and the note of its origin that masking goes by."""

import time
from contextlib import suppress
from dataclasses import dataclass

from phonewright.actions.targets import Target
from phonewright.errors import PhonewrightError
from phonewright.gate import ActionContext
from phonewright.policy.secrets.masking import Scrubber, bare, is_marked
from phonewright.policy.secrets.origin_mask import is_made_of
from phonewright.policy.secrets.origins import Entered, field_key
from phonewright.screen import Element
from phonewright.screen.browsers import site_of
from phonewright.screen.widgets.secret_entry import is_password_field


@dataclass(frozen=True, repr=False)
class Entering:
    text: str
    #: How the text may be spoken of.
    shown: str
    is_private: bool = False
    append: bool = False
    #: For a secret or a code, what screens show in its place.
    mark: str = ""


def app_of(target: Target) -> str:
    """In a split screen or under an overlay, the field may not belong to the app in front."""
    return (target.element and target.screen.nodes[target.element.index].package) or target.screen.app


def note_origin(ctx: ActionContext, target: Target, fields: list[Element], entering: Entering, old: str) -> None:
    """Call it before the text is sent, since this process may not live to see it arrive. The fields held `old`."""
    keys = [field_key(target.screen, field) for field in fields]
    key = keys[0] if keys else ""
    with ctx.home.store.transaction():
        ctx.home.origins.hold(ctx.serial, target.screen.app, keys, entering.mark or None)
        if entering.mark:
            ctx.entered[entering.text] = entering.mark
            _note_entered(ctx, target, entering.text, entering.mark, key)
        # A password is not kept, unless it holds nothing that is not kept already.
        elif not entering.is_private or bare(entering.text) in map(bare, ctx.home.hidden_values()):
            ctx.note_supplied(target.screen.app, (old if entering.append else "") + entering.text, key)


def note_edited(ctx: ActionContext, field: Element | None) -> None:
    """What an agent's field holds once a key, or the app, has changed it. A masked value is never taken for that."""
    screen = ctx.reader.last
    if screen and field and not (is_marked(field.value) or is_password_field(field)):
        ctx.note_supplied(screen.app, field.value, field_key(screen, field))


def note_echo(ctx: ActionContext, target: Target, entering: Entering, held: str) -> None:
    """A field may drop, cut or double characters, and what is left would not be recognised as the secret."""
    if is_made_of(held, entering.text) and Scrubber({entering.text: entering.mark}).text(held) != entering.mark:
        ctx.reader.forget()
        _note_entered(ctx, target, held, entering.mark, "")
        with suppress(PhonewrightError):
            ctx.reader.read()


def _note_entered(ctx: ActionContext, target: Target, value: str, mark: str, field: str) -> None:
    site = site_of(ctx.reader.unmasked(target.screen))
    is_plain = target.element is not None and not is_password_field(target.element)
    ctx.home.origins.note_entered(target.screen.app, Entered(value, mark, site, field, is_plain, time.time()))
