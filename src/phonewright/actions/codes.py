"""Waiting for a one-time code, and typing it without ever showing it."""

import time
from contextlib import suppress
from typing import Literal

from phonewright.actions.base import Timeout
from phonewright.actions.entering import Entering, app_of
from phonewright.actions.reading import read_awake
from phonewright.actions.targets import Target
from phonewright.actions.typing import IntoField, aim_at_field, awaits_a_secret, enter, is_field
from phonewright.devices.inputs import Text
from phonewright.errors import MailError, NoCode, Refused, SecretError
from phonewright.gate import ActionContext, ApprovedScope
from phonewright.inbox.inbox import FRESH_SECONDS, LINK_SECONDS, Code
from phonewright.inbox.on_screen import shows_messages
from phonewright.policy.risk.inputs import Risk
from phonewright.policy.secrets.masking import CODE_MARK
from phonewright.screen.select import Words
from phonewright.screen.widgets.secret_entry import keypad_on

_POLL_SECONDS = 0.5
_MAIL_POLL_SECONDS = 5
#: A code older than this and than the last input may be from an earlier try, so a newer one is given time to come.
_DOUBTFUL_AGE = 30
_GRACE_SECONDS = 10
_SHOWN = "the one-time code"
_FEWEST_BOXES = 4


class WaitForOtp(IntoField):
    """Wait for a one-time code (text, notification or e-mail). enter=true types it; you never see it."""

    action: Literal["wait_for_otp"] = "wait_for_otp"
    enter: bool = False
    sender: Words | None = None
    timeout: Timeout = 60

    group = "core"
    value_is_code = True
    heading = "Secrets"
    value_is_news = True

    def unlisted_in(self, scope: ApprovedScope) -> str:
        return "" if scope.takes_codes else "a one-time code"

    def run(self, ctx: ActionContext) -> str:
        if not self.enter and not ctx.enforcer.rules.policy.reveal_codes:
            raise Refused(
                "The policy does not hand one-time codes to an agent.",
                "Pass enter=True and the field's selector, to have the code typed there.",
            )
        code = _arrival(ctx, self)
        if not self.enter:
            _use(ctx, code)
            ctx.value = code.value
            return "A one-time code arrived."
        target = _code_field(ctx, self)
        doubt = ctx.enforcer.clear_use(
            target.screen, "code", code.source, app_of(target), is_bound=False, is_real=code.is_shared
        )
        if not (_asks_for_a_code(target) and (target.element or awaits_a_secret(ctx, target.screen))):
            # Typed into a search box or a chat, the code would go to whoever reads that.
            doubt = "this field does not ask for a code"
        grant = (
            ctx.enforcer.decide(target.screen, Text(""), Risk(doubt, target.element), ctx.entry, _SHOWN)
            if doubt
            else None
        )
        entering = Entering(code.value, _SHOWN, is_private=True, mark=CODE_MARK)
        return enter(ctx, target, entering, lambda: _use(ctx, code), grant)


def _arrival(ctx: ActionContext, action: WaitForOtp) -> Code:
    started = time.monotonic()
    next_mail_check = 0.0
    mail_problem = ""
    while True:
        ctx.hooks.while_waiting()
        ctx.reader.keep_watch()
        ctx.reader.check_messages()
        if time.monotonic() >= next_mail_check:
            try:
                ctx.home.check_mail(FRESH_SECONDS)
            except (MailError, SecretError) as error:
                mail_problem = f" {error.message}"
            next_mail_check = time.monotonic() + _MAIL_POLL_SECONDS
        code = ctx.home.inbox.newest(ctx.serial, action.sender)
        waited = time.monotonic() - started
        is_doubtful = code and time.time() - code.received > max(_DOUBTFUL_AGE, ctx.seconds_since_input())
        if code and (not is_doubtful or waited >= min(_GRACE_SECONDS, action.timeout)):
            return code
        if waited >= action.timeout:
            sender = f" from {action.sender}" if action.sender else ""
            problems = f"{mail_problem} {ctx.reader.why_messages_are_missing()}".rstrip()
            raise NoCode(
                f"No fresh, unused code{sender} arrived within {action.timeout:g} s.{problems}",
                "Have the app send another, or ask the owner to pass one on.",
            )
        time.sleep(_POLL_SECONDS)


def awaited_link(ctx: ActionContext, host: str | None) -> Code:
    """The latest sign-in link, to this host or to any."""
    deadline = time.monotonic() + ctx.settings.find_timeout
    while True:
        ctx.reader.keep_watch()
        ctx.reader.check_messages()
        with suppress(MailError, SecretError):
            ctx.home.check_mail(LINK_SECONDS)
        if link := ctx.home.inbox.newest_link(ctx.serial, host):
            return link
        if time.monotonic() >= deadline:
            raise NoCode(
                f"No unused sign-in link{f' to {host}' if host else ''} has arrived in the last hour.",
                "Have the app send another, or open the message that holds it.",
            )
        time.sleep(_POLL_SECONDS * 2)


def _use(ctx: ActionContext, code: Code) -> None:
    if not ctx.home.inbox.use(code):
        raise NoCode("Someone else has just used that code.", "Have the app send another.")


def _code_field(ctx: ActionContext, action: WaitForOtp) -> Target:
    """With no selector and no focus, the screen's only field or only row of boxes."""
    if not action.is_given:
        screen = read_awake(ctx)
        fields = list(filter(is_field, screen.in_front))
        in_one_row = all(each.box.shares_row(fields[0].box) for each in fields)
        if (
            not (screen.focused_field or keypad_on(screen))
            and in_one_row
            and (len(fields) == 1 or len(fields) >= _FEWEST_BOXES)
        ):
            return Target(screen, fields[0].box.centre, fields[0])
    return aim_at_field(ctx, action)


def _asks_for_a_code(target: Target) -> bool:
    from phonewright.inbox.codes import mentions_code

    screen = target.screen
    field = target.element
    if field is None:
        return any(mentions_code(part.text) for each in screen.in_front for part in each.words)
    if mentions_code(f"{field.own_name} {field.label} {field.id}"):
        return True
    # Neither a field that is called something else nor a reply box is made a code field by a message beside it.
    is_boxes = sum(is_field(each) and each.box.shares_row(field.box) for each in screen.elements) >= _FEWEST_BOXES
    may_be_announced = is_boxes or not (field.own_name or shows_messages(screen.app))
    return may_be_announced and any(mentions_code(each.name) for each in screen.elements if not each.is_control)
