"""The nine steps that every action takes, from any front end, batch, routine, schedule or model."""

import logging
import time

from phonewright.devices.protocol import Resident
from phonewright.errors import (
    DeviceError,
    DeviceTimeout,
    InternalError,
    LinkLost,
    Pending,
    PhonewrightError,
    WindowChanged,
)
from phonewright.gate.action import Action
from phonewright.gate.context import ActionContext
from phonewright.gate.redaction import journal_form, scrub_result
from phonewright.gate.results import Result, noting_store_errors
from phonewright.gate.session import Session
from phonewright.policy.secrets.masking import Scrubber
from phonewright.store import Decision, Entry

_log = logging.getLogger(__name__)


def run_action(session: Session, action: Action, *, preparatory: bool = False) -> Result:
    """Never raises: whatever happens, the result says whether the phone was touched."""
    ctx = _context_for(session, action, preparatory=preparatory)
    while True:
        try:
            # 1. Check that this caller may do this now.
            _check(ctx, action)
            # 2. Claim the phone.
            _claim(ctx, action)
            if action.is_aimed_by_selector:
                ctx.reader.insist_on_tree()
            # The action takes the next six steps through its context, and repeats them for each input:
            # 3. Read the screen, with secrets masked                 ctx.reader
            # 4. Aim at one element                                   ctx.locate
            # 5. Judge the input: allow it, refuse it, or ask         ctx.judge
            # 6. Journal "about to send", and spend the approval      ctx.journal
            # 7. Send it, once                                        ctx.send
            # 8. Settle: read until its effect shows                  ctx.settle
            result = Result("done", action.action, action.run(ctx))
        except Exception as cause:  # even a bug must not pass a sent input off as a failure
            if (error := _unless_retried(ctx, action, cause)) is None:
                continue
            result = Result.of_error(action.action, error, touched=ctx.entry.touched)
        # 9. Report: scrub the result, and complete the journal.
        return _report(ctx, action, result)


def _context_for(session: Session, action: Action, *, preparatory: bool) -> ActionContext:
    entry = Entry(session.serial, journal_form(action), preparatory=preparatory or action.is_preparatory)
    entry.run, entry.run_kind = session.run or (None, None)
    scope = session.hooks.scope
    objection = ""
    if scope and (unlisted := action.unlisted_in(scope)):
        objection = f"the summary that was approved for {scope.routine} does not list {unlisted}"
    return ActionContext(session, entry, objection, action.caution, holds_phone=action.holds_phone)


def _check(ctx: ActionContext, action: Action) -> None:
    ctx.enforcer.rules.check_preset(action.preset)
    if not action.runs_during_takeover:
        ctx.session.lease.check_takeover()
    if action.writes:
        ctx.enforcer.check_may_act()
    ctx.hooks.before_action(ctx.entry)


def _claim(ctx: ActionContext, action: Action) -> None:
    if action.writes and action.holds_phone and not ctx.session.is_holding:
        ctx.session.claim()
    # An action that has begun is not cut in half.
    if action.writes and not ctx.entry.preparatory:
        ctx.session.wait_while_paused()


def _unless_retried(ctx: ActionContext, action: Action, cause: Exception) -> PhonewrightError | None:
    """The error to report. None where the action can begin again without repeating any input."""
    try:
        if _can_begin_again(ctx, action, cause):
            return None
    except Exception as later:
        cause = later
    if isinstance(cause, PhonewrightError):
        return cause
    _log.debug("%s failed", action.action, exc_info=cause)
    return InternalError.of(cause)


def _can_begin_again(ctx: ActionContext, action: Action, cause: Exception) -> bool:
    session = ctx.session
    entry = ctx.entry
    # A selector, unlike a point, means the same in the new window.
    if isinstance(cause, WindowChanged) and action.is_aimed_by_selector and not (entry.touched or ctx.has_aimed_again):
        ctx.has_aimed_again = True
        ctx.before = None
        entry.targets = []
        return True
    if not isinstance(cause, Pending):
        return False
    entry.log(Decision("asked", cause.request_id))
    if (entry.touched and not action.is_resumable) or not session.wait_for_owner(cause):
        return False
    ctx.enforcer.refresh()
    if session.is_holding:
        session.claim()
    return True


def _report(ctx: ActionContext, action: Action, result: Result) -> Result:
    entry = ctx.entry
    result.touched = entry.touched
    result.seconds = time.time() - entry.at
    result.notes = ctx.notes
    result.value = ctx.value
    result.cut_short = ctx.is_cut_short or None
    result.screenshot = ctx.screenshot
    if not entry.preparatory and isinstance(device := ctx.session.device, Resident):
        result.notes += device.take_notes()
    if result.status == "unknown" and action.holds_phone:
        result.notes.append("Input was sent. Look at the screen before acting again.")
    try:
        if action.is_scrubbed:
            scrub_result(result, ctx.home.scrubber(), keeps_value=action.value_is_code)
        if ctx.entered and isinstance(result.error, DeviceError | DeviceTimeout | LinkLost | InternalError):
            # A driver may quote what it was sending.
            scrub_result(result, Scrubber(ctx.entered))
    except PhonewrightError as error:
        # What cannot be scrubbed cannot be shown.
        ctx.reader.forget()
        return Result.of_error(result.action, error, touched=entry.touched)
    entry.status = result.status
    entry.message = result.message
    entry.seconds = result.seconds
    entry.code = result.error.code if result.error else None
    with noting_store_errors(result):
        with ctx.home.store.transaction():
            entry.after = ctx.keep(ctx.reader.last)
            ctx.write_entry()
        ctx.home.trace.prune_if_due(entry.id or 0)
    return result
