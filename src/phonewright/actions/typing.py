"""Typing into a field: focus it, replace or extend what it holds, and read it back."""

import re
import time
from collections.abc import Callable
from typing import Literal

from pydantic import Field

from phonewright.actions.base import Kind, Place, Typed, Verb
from phonewright.actions.entering import Entering, app_of, note_echo, note_edited, note_origin
from phonewright.actions.keypads import enter_on_keypad
from phonewright.actions.reading import read_awake
from phonewright.actions.targets import Target, aim, note_target
from phonewright.devices.inputs import Text, Touch
from phonewright.errors import Disabled, NoFocus, NotFound, TextMismatch
from phonewright.gate import POLL_SECONDS, ActionContext, ApprovedScope
from phonewright.policy.risk.inputs import Risk
from phonewright.policy.secrets.masking import CODE_MARK, secret_mark
from phonewright.screen import Box, Element, Flag, Role, Screen, called, quote, tokens
from phonewright.screen.images.ocr import is_recognised
from phonewright.screen.readback import echo_of, figure_on, find_field, holds_text
from phonewright.screen.select import Words
from phonewright.screen.widgets.secret_entry import is_password_field, keypad_on, secret_prompt
from phonewright.store import Request

# Some phones report a password field as empty whatever it holds.
_UNKNOWN_LENGTH = 32


class IntoField(Verb, Place):
    """With no target, the field that has the focus."""

    kind = Kind.TYPING
    is_required = False


class TypeText(IntoField):
    """Replace a field's text (by default the focused one's), and read it back. Not for passwords or codes."""

    action: Literal["type_text"] = "type_text"
    text: Typed = Field(repr=False)
    append: bool = False

    group = "core"
    positional = ("text",)
    private_fields = ("text",)
    heading = "Typed text"

    def run(self, ctx: ActionContext) -> str:
        target = aim_at_field(ctx, self, self.text)
        is_password = takes_a_password(ctx, target)
        by_owner = ctx.enforcer.rules.by_owner
        scrubbed = ctx.home.scrubber().text(self.text)
        # Only the owner is told that a short text is a secret's value.
        name = ctx.home.vault.values().get(self.text) if by_owner else None
        is_secret = bool(name) or scrubbed != self.text
        mark = secret_mark(name) if name else ""
        shown = f"{len(self.text)} characters" if is_password else quote(mark or scrubbed[:80])

        def keep() -> None:
            """Only a recording keeps a password, and only as a secret."""
            recording = ctx.home.recordings.on(ctx.serial)
            if not is_password and not is_secret:
                ctx.entry.action["text"] = self.text
            elif recording and self.text.strip():
                wanted = secret_name(target.screen, target.element)
                name = ctx.home.adopt_secret(ctx.serial, wanted, self.text, app_of(target), by_owner=by_owner)
                ctx.entry.action["secret"] = name
                ctx.notes.append(f"The routine will type this as the secret {name}, which is stored encrypted.")

        return enter(
            ctx, target, Entering(self.text, shown, is_password or is_secret, self.append, mark), before_sending=keep
        )


class TypeSecret(IntoField):
    """Type a stored password, PIN or TOTP code by name. You never see it."""

    action: Literal["type_secret"] = "type_secret"
    name: Words

    group = "core"
    positional = ("name",)
    private_fields = ("name",)
    heading = "Secrets"

    def unlisted_in(self, scope: ApprovedScope) -> str:
        return "" if self.name.lower() in scope.secrets else "this secret"

    def run(self, ctx: ActionContext) -> str:
        secret = ctx.home.vault.get(self.name)
        ctx.entry.action["name"] = secret.name
        target = aim_at_field(ctx, self)
        value = ctx.home.vault.value_for(secret.name, app_of(target))
        shown = f"the secret {secret.name}"
        if secret.kind == "totp":
            ctx.home.inbox.remember(value)
        is_real = not ctx.home.store.unproven_secrets.get(secret.name)
        doubt = ctx.enforcer.clear_use(
            target.screen, "secret", secret.name, app_of(target), is_bound=bool(secret.apps), is_real=is_real
        )
        if target.element is None and not awaits_a_secret(ctx, target.screen):
            # On a dialler or a calculator, it would go to whoever looks at that.
            doubt = "nothing here is waiting for a PIN"
        grant = (
            ctx.enforcer.decide(target.screen, Text(""), Risk(doubt, target.element), ctx.entry, shown)
            if doubt
            else None
        )
        mark = CODE_MARK if secret.kind == "totp" else secret_mark(secret.name)
        return enter(ctx, target, Entering(value, shown, is_private=True, mark=mark), grant=grant)


def awaits_a_secret(ctx: ActionContext, screen: Screen) -> bool:
    """Whether a page with no field asks for a secret, and has a private keypad or a hidden field to take it."""
    keypad = keypad_on(screen)
    has_a_place = keypad.is_private if keypad else _has_hidden_focus(screen) or ctx.focus().keyboard_shown
    return has_a_place and bool(secret_prompt(screen))


class ClearText(IntoField):
    """Empty a field."""

    action: Literal["clear_text"] = "clear_text"

    positional = ("text",)

    def run(self, ctx: ActionContext) -> str:
        target = aim_at_field(ctx, self, "")
        if target.element is None:
            raise NoFocus(
                "No text field that can be seen has the focus.", "Name the field, or type over what it holds."
            )
        enter(ctx, target, Entering("", "nothing"))
        return f"Cleared {target}."


def is_field(element: Element) -> bool:
    return element.role is Role.FIELD


def aim_at_field(ctx: ActionContext, action: IntoField, text: str | None = None) -> Target:
    """The field that is meant. It has no element where a keypad or a hidden field will take the text.

    `text` is None for a secret or a code.
    """
    if action.is_given:
        target = aim(ctx, action, is_field)
        if target.element is None or not is_field(target.element):
            raise NotFound(f"{target} is not a text field.", "If it opens one, tap it, then type with no selector.")
        return target
    screen = read_awake(ctx)
    field = screen.focused_field
    keypad = keypad_on(screen)
    # The field of the page under a PIN's sheet may still have the focus.
    if keypad and (field is None or (keypad.is_private and Flag.PASSWORD not in field.flags)):
        return Target(screen, keypad.box.centre, None)
    if field is None and not _has_hidden_field(screen, text):
        raise NoFocus("No text field has the focus.", "Name the field with a selector, or tap it first.")
    if field and Flag.DISABLED in field.flags:
        raise Disabled(f"{called(field)} is disabled.")
    return Target(screen, (field.box if field else screen.box).centre, field)


def _has_hidden_focus(screen: Screen) -> bool:
    return bool(screen.keyboard) or any(node.role is Role.FIELD and Flag.FOCUSED in node.flags for node in screen.nodes)


def _has_hidden_field(screen: Screen, text: str | None) -> bool:
    """Keys that no field takes can set off an app's shortcuts, so the page must give some sign of one."""
    has_focus = _has_hidden_focus(screen)
    has_fields = any(is_field(each) and Flag.DISABLED not in each.flags for each in screen.in_front)
    if text is None:
        return not screen.gap and bool(secret_prompt(screen)) and bool(has_focus or not has_fields)
    return bool(has_focus or (re.fullmatch(r"[\d.,]+", text) and figure_on(screen)))


def takes_a_password(ctx: ActionContext, target: Target) -> bool:
    """Whether what goes there must be taken for a password."""
    screen = target.screen
    if target.element:
        return is_password_field(target.element)
    if keypad := keypad_on(screen):
        return keypad.is_private
    return bool(screen.gap or is_recognised(screen) or secret_prompt(screen)) or ctx.focus().is_password


def enter(
    ctx: ActionContext,
    target: Target,
    entering: Entering,
    before_sending: Callable[[], None] | None = None,
    grant: Request | None = None,
) -> str:
    screen = target.screen
    field = target.element
    text = entering.text
    ctx.enforcer.fields.check_typing(screen, field, text, append=entering.append)
    if field is None:

        def before_unseen() -> None:
            if before_sending:
                before_sending()
            note_origin(ctx, target, [], entering, "")

        return _enter_unseen(ctx, target, entering, before_unseen, grant)
    boxes = [] if entering.append else _split_boxes(screen, field, entering)
    if boxes:
        steps = [(Target(screen, box.box.centre, box), character) for box, character in zip(boxes, text, strict=True)]
    else:
        steps = [(target, text)]
    raw = ctx.reader.raw or screen
    old = raw.nodes[field.index].text
    for number, (place, piece) in enumerate(steps):
        erase = 0 if entering.append else _length_to_erase(raw, place.element)
        what = Text(piece, erase, appends=entering.append and bool(old))
        # The whole text is judged once, with its first piece.
        with ctx.sending(what, place.element, entering.shown, grant, judged=number > 0) as type_it:
            if number == 0:
                note_target(ctx, target)
                if before_sending:
                    before_sending()
            if place.element:
                _focus(
                    ctx,
                    place,
                    place.element,
                    is_private=entering.is_private,
                    again=number > 0,
                    needs_keyboard=not text.isascii(),
                )
            if entering.is_private:
                ctx.reader.expect_private(screen.app, _places(screen, boxes or [field], ctx.reader.last))
            note_origin(ctx, target, boxes or [field], entering, old)
            type_it()
        grant = None
    _read_back(ctx, target, boxes or [field], entering, old)
    return f"Typed {entering.shown} into {target}."


def _enter_unseen(
    ctx: ActionContext,
    target: Target,
    entering: Entering,
    before_sending: Callable[[], None],
    grant: Request | None,
) -> str:
    """On a keypad or into a hidden field. What the page then shows is all that can be read back."""
    screen = target.screen
    text = entering.text
    keypad = keypad_on(target.screen)
    if keypad and not entering.append:
        enter_on_keypad(ctx, screen, text, entering.shown, before_sending, grant)
    else:
        erase = 0 if entering.append or screen.gap else _UNKNOWN_LENGTH
        with ctx.sending(Text(text, erase), None, entering.shown, grant) as type_it:
            before_sending()
            type_it()
    said = f"Typed {entering.shown}{' on the keypad' if keypad else ''}."
    if entering.is_private or entering.append or not text:
        if not keypad:
            ctx.settle_on_change(screen)
            ctx.notes.append("The tree shows no field, so the text was not read back.")
        for node in ctx.reader.last.nodes if entering.mark and ctx.reader.last and text.isdigit() else ():
            if text in re.sub(r"\D", "", node.text) and all(node.text != each.text for each in screen.nodes):
                note_echo(ctx, target, entering, node.text)
        return said
    after = ctx.settle(lambda now: echo_of(text, screen, now) is not None)
    if after and not after.unreadable and echo_of(text, screen, after) is None:
        figure = figure_on(after)
        shows = f"shows {quote(figure.own_name)}" if figure else "does not show it"
        raise TextMismatch(
            f"Typed {entering.shown}, but the page {shows}.",
            "Tap where it should go, and type it again. Give an amount with all of its decimals.",
        )
    return said


def _places(before: Screen, fields: list[Element], now: Screen | None) -> list[Box]:
    """Where the fields were, and where the keyboard has since pushed them."""
    moved = [find_field(before, field, now) for field in fields] if now else []
    return [field.box for field in [*fields, *moved] if field]


def _length_to_erase(raw: Screen, field: Element | None) -> int:
    if field is None:
        return 0
    node = raw.nodes[field.index]
    is_unknown = Flag.PASSWORD in node.flags and not node.text and not node.hint
    return _UNKNOWN_LENGTH if is_unknown else len(node.text)


def _split_boxes(screen: Screen, field: Element, entering: Entering) -> list[Element]:
    """A row of narrow fields, one for each character, as codes and PINs often have."""
    row = [each for each in screen.elements if is_field(each) and each.box.shares_row(field.box)]
    is_narrow = all(each.box.width * 4 < screen.size[0] for each in row)
    row.sort(key=lambda each: each.box.left)
    if not (is_narrow and len(row) == len(entering.text) >= 4):
        return []
    # A licence key's four fields take four characters each.
    is_meant = entering.is_private or (field is row[0] and field.box.width * 2 <= field.box.height * 3)
    return row if is_meant else []


def _focus(
    ctx: ActionContext, target: Target, field: Element, *, is_private: bool, again: bool, needs_keyboard: bool
) -> None:
    """Tap the field unless it has the focus, and make sure of the focus without a tree read where that is possible."""
    had_focus = Flag.FOCUSED in field.flags and not again
    if had_focus and (target.screen.keyboard or not needs_keyboard):
        return
    before = ctx.focus()
    with ctx.sending(Touch(target.point), field, judged=again) as tap:
        tap()
    deadline = time.monotonic() + (0 if again else ctx.settings.settle_timeout / 2)
    while (now := ctx.focus()).window == before.window:
        moved = had_focus or now.editor != before.editor or not before.keyboard_shown
        # Anything private goes only where the phone confirms a password field, or the tree shows the focus.
        if now.keyboard_shown and moved and (now.is_password or not is_private):
            return
        if (now.keyboard_shown and moved) or time.monotonic() >= deadline:
            break
        time.sleep(POLL_SECONDS / 3)

    def has_focus(screen: Screen) -> bool:
        found = find_field(target.screen, field, screen)
        return found is not None and Flag.FOCUSED in found.flags

    if not ((after := ctx.settle(has_focus)) and has_focus(after)):
        raise NoFocus(
            f"{called(field)} was tapped and did not take the focus, so no more was typed.",
            "Look at where the tap led.",
        )


def _read_back(ctx: ActionContext, target: Target, fields: list[Element], entering: Entering, old: str) -> None:
    def content(screen: Screen, *, unmasked: bool = True) -> str | None:
        found = [again for field in fields if (again := find_field(target.screen, field, screen))]
        raw = (unmasked and ctx.reader.raw) or screen
        return "".join(raw.nodes[each.index].text for each in found) if len(found) == len(fields) else None

    def arrived(screen: Screen) -> bool:
        now = content(screen)
        return now is None or holds_text(fields[0], now, entering.text, old, append=entering.append)

    after = ctx.settle(arrived)
    if after is None or after.unreadable:
        return
    now = content(after)
    if entering.mark and now:
        # A read that came too soon may have found the field empty, and let go of it.
        note_origin(ctx, target, fields, entering, old)
        if now not in (old, entering.text):
            note_echo(ctx, target, entering, now)
    elif now and now != entering.text and not entering.is_private:
        note_edited(ctx, find_field(target.screen, fields[0], after))
    if now is None:
        ctx.notes.append("The field has gone, as when a form submits itself, so the text was not read back.")
    elif not now and entering.text and Flag.PASSWORD in fields[0].flags and not fields[0].hint:
        ctx.notes.append("This phone does not report what a password field holds, so it was not read back.")
    elif not arrived(after):
        holds = f"{len(now)} characters" if entering.is_private else quote((content(after, unmasked=False) or "")[:80])
        raise TextMismatch(
            f"Typed {entering.shown}, but {called(fields[0])} holds {holds}.", "Typing again replaces it."
        )


def secret_name(screen: Screen, field: Element | None) -> str:
    """What to call a password that was entered there."""
    label = "_".join(tokens(field.name or field.id)[:3]) if field else "pin" if keypad_on(screen) else ""
    return re.sub(r"\W", "", f"{screen.app.rpartition('.')[2]}_{label or 'password'}".lower()).strip("_")[:48]
