"""Getting the owner's yes: for a risky input, for an app, or for a hand on the phone."""

import math
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal, NoReturn

from phonewright.advice import Advice
from phonewright.devices.inputs import Command, Input, Press, Stroke, Text, Touch
from phonewright.errors import AppNotAllowed, Denied, DeviceError, DeviceTimeout, LinkLost, Pending, Unsupported
from phonewright.gate.consent_terms import RowValues, terms
from phonewright.gate.home import Home
from phonewright.gate.hooks import ApprovedScope
from phonewright.gate.screen_reader import ScreenReader
from phonewright.policy.risk import evidence
from phonewright.policy.risk.inputs import Risk
from phonewright.policy.risk.lexicon import lexicon
from phonewright.policy.rules import Policy
from phonewright.screen import FORM_ROLES, Box, Element, Screen, element_at, element_line, quote
from phonewright.screen.images.ocr import is_recognised
from phonewright.screen.widgets.secret_entry import private_keypad_at
from phonewright.store import Question, Request
from phonewright.store.routine_approvals import Consents
from phonewright.store.state import AllowedUse, AppPause
from phonewright.units import counted

# Long enough for a countdown to move, so that the strips which move by themselves are known.
_TICK_SECONDS = 1.1
_MARKER = 60
_MOST_ROWS_IN_A_NOTICE = 20
# Under a day, so that a daily routine is not said to repeat itself.
_LATELY_SECONDS = 20 * 3600
_MOST_COMPARED = 100


@dataclass(frozen=True)
class ApprovalSpec:
    """What the owner is asked. A yes holds once, and only for the same title, summary and `bound_to`."""

    title: str
    reason: str
    #: "guarded" does not ask in autonomous mode on a virtual phone.
    asks: Literal["always", "guarded", "never"]
    summary: tuple[str, ...] = ()
    #: What is not shown and must not change either, such as a file's digest.
    bound_to: str = ""
    #: Shown whole before the owner answers, and left out of lists and notices.
    full_text: str = ""


class Approver:
    """Finds the owner's answer to a question, or stores the question and raises `Pending`."""

    def __init__(self, home: Home, serial: str, reader: ScreenReader) -> None:
        self._home = home
        self._serial = serial
        self._reader = reader

    def for_input(
        self, screen: Screen, what: Input, risk: Risk, policy: Policy, typed: str, scope: ApprovedScope | None = None
    ) -> Request | None:
        """The grant that lets this input through; None where a standing consent does. `typed` is how text is shown."""
        digest = self._home.cipher.digest
        if isinstance(what, Command):
            subject = binding = digest(what.line)
        else:
            gesture = _gesture(what, typed)
            is_aimed = risk.control is not None and not isinstance(what, Stroke)
            subject = digest(screen.app, gesture, evidence.which(screen, risk.control) if is_aimed else repr(what))
            binding = digest(evidence.shown(screen, risk.control), self._masked(screen), self._text_bound(what))
        # Which key it is would tell a digit of the PIN.
        keypad = private_keypad_at(screen, what.point) if isinstance(what, Touch) else None
        said = f"Tap a key of the keypad in {screen.app}" if keypad else _title(screen, what, risk, typed)
        title = self._home.scrubber().text(said)
        # What a yes is for includes the list that it was shown with.
        binding = digest(binding, scope.row.id) if scope and scope.row else binding
        question = Question("action", self._serial, subject, binding, title)
        request = self._standing(question)
        if request and request.state == "approved" and not self._looks_the_same(request):
            request = None
        row_key = self._row_key(scope, screen, what, risk, policy, typed) if scope else None
        if scope and (self._stands(scope, screen, what, risk, policy) or self._covers_row(scope, row_key)):
            # The yes that came with the consent is spent too, or it would be left for someone else.
            return request if request and request.state == "approved" else None
        if request is None:
            details = self._evidence(screen, *((Text(""), Risk(risk.reason)) if keypad else (what, risk)), policy)
            rows = scope.row.offer() if scope and scope.row and row_key and not self._is_given(scope, row_key) else []
            if scope and scope.row and len(rows) > 1:
                question = replace(question, title=f"{title}, for each of {len(rows)} rows")
                details |= _listing(rows, [name for name in scope.row.values if name not in scope.row.shown])
                details |= {"_standing": [scope.routine, scope.digest, row_key], "_for_rows": True}
            elif scope and (key := self._standing_key(scope, screen, what, risk, policy)):
                details |= {"routine": scope.routine, "_standing": [scope.routine, scope.digest, key]}
            details |= {"_routine": scope.routine, "_is_from_outside": not scope.takes_consent} if scope else {}
            request = self._home.ask(question, details)
        title = request.title
        if request.state != "approved":
            self._stop(request, f"{title} needs the owner's approval: {risk.reason}.")
        return request

    def _stands(self, scope: ApprovedScope, screen: Screen, what: Input, risk: Risk, policy: Policy) -> bool:
        """Whether the owner's standing consent covers this input. If so, this run has used it up."""
        key = self._standing_key(scope, screen, what, risk, policy)
        if key is None or key in scope.consents_used or not self._is_given(scope, key):
            return False
        scope.consents_used.add(key)
        return True

    def _covers_row(self, scope: ApprovedScope, key: str | None) -> bool:
        return bool(key and scope.row and self._is_given(scope, key) and scope.row.spend(key))

    def _is_given(self, scope: ApprovedScope, key: str) -> bool:
        return any(consent.key == key for consent in Consents(self._home.store).of(scope.routine, scope.digest))

    def for_change(self, change: ApprovalSpec, serial: str) -> Request:
        digest = self._home.cipher.digest
        title = self._home.scrubber().text(change.title)
        binding = digest(change.summary, change.bound_to)
        question = Question("action", serial, digest(change.title), binding, title)
        details = {"reason": change.reason, "summary": list(change.summary)}
        if change.full_text:
            details["code"] = change.full_text
        request = self._standing(question) or self._home.ask(question, details)
        if request.state != "approved":
            self._stop(request, f"{title} needs the owner's approval: {change.reason}.")
        return request

    def for_use(self, screen: Screen, use: AllowedUse) -> NoReturn:
        """Ask about the first use of a secret, or of a sender's code, in an app or a site."""
        what = f"the secret {use.name}" if use.kind == "secret" else f"one-time codes from {quote(use.name[:80])}"
        title = f"Let the agent type {what} into {use.place}"
        question = Question("action", self._serial, self._home.cipher.digest(use.key), "", title)
        request = self._standing(question)
        if request is None or request.state == "approved":
            reason = "this is the first time there, and a yes is remembered"
            request = self._home.ask(
                question, {"app": use.app, "reason": reason, "_use": use, **self._sight(screen, None)}
            )
        self._stop(request, f"Typing {what} into {use.place} for the first time needs the owner's approval.")

    def for_app(self, app: str, policy: Policy) -> NoReturn:
        """Pause for an app that is not allowed yet. A no, or silence, ends the pause with a refusal."""
        question = Question("app", self._serial, app.lower(), "", f"Let the agent use {app}")
        request = self._standing(question)
        if request is None or request.state == "approved":
            request = self._home.ask(question, {"app": app})
        since = self.paused_since(app, policy) or time.time()
        is_over = request.state == "denied" or time.time() - since >= policy.app_wait_seconds
        self._home.store.app_pauses.set(self._serial, None if is_over else AppPause(app, request.id, since))
        if is_over and request.state == "open":
            raise AppNotAllowed(
                f"The owner has not answered about {app}. The request stays open.",
                Advice.APPROVE_AND_REPEAT(request=request.id),
                approval_id=request.id,
            )
        self._stop(request, f"{app} is not an app that the owner has allowed.", until=since + policy.app_wait_seconds)

    def paused_since(self, app: str, policy: Policy) -> float | None:
        pause = self._home.store.app_pauses.get(self._serial)
        if pause is None or pause.app != app or time.time() - pause.since >= policy.idle_minutes * 60:
            return None
        # A yes ends the pause, even if the app is revoked afterwards.
        return pause.since if self._home.requests.is_withheld(pause.request) else None

    def for_hand(self, reason: str, screen: Screen | None, subject: str | None = None) -> None:
        """Returns once the owner has finished what `reason` asks."""
        reason = self._home.scrubber().text(reason)
        question = Question(
            "handoff", self._serial, subject or self._home.cipher.digest(reason), "", "Lend a hand on the phone"
        )
        request = self._standing(question)
        if request and request.state == "approved" and self._home.requests.use(request):
            return
        if request is None or request.state == "approved":
            details = {"app": screen.app if screen else "", "reason": quote(reason), **self._sight(screen, None)}
            request = self._home.ask(question, details)
        self._stop(request, f"The owner is needed on the phone: {reason}")

    def _standing(self, question: Question) -> Request | None:
        """A question that is put again gives a notice that failed another try."""
        request = self._home.requests.standing(question)
        return request and self._home.announce(request)

    def _standing_key(
        self, scope: ApprovedScope, screen: Screen, what: Input, risk: Risk, policy: Policy
    ) -> str | None:
        """None where the terms cannot be read for certain."""
        if not (
            scope.takes_consent and risk.control and _is_read(screen, risk) and isinstance(what, Touch | Stroke | Press)
        ):
            return None
        said = terms(screen, risk.control, lexicon(policy.risk))
        return self._home.cipher.digest(self._serial, _gesture(what, ""), said, self._masked(screen), *scope.calls)

    def _row_key(
        self, scope: ApprovedScope, screen: Screen, what: Input, risk: Risk, policy: Policy, typed: str
    ) -> str | None:
        """The same for each row whose screen differs from the others' only by showing that row's own values."""
        if not (scope.row and _is_read(screen, risk) and (risk.control or isinstance(what, Text))):
            return None
        row = RowValues(scope.row.values)
        said = terms(screen, risk.control, lexicon(policy.risk), row)
        scope.row.shown |= row.found
        if scope.row.values and not (scope.row.shown or scope.row.has_drawn):
            return None
        gesture = row.generalised(_gesture(what, typed))
        digest = self._home.cipher.digest(self._serial, gesture, said, self._masked(screen), *scope.calls)
        return f"{scope.row.id} {digest}"

    def _masked(self, screen: Screen) -> list[str]:
        """Two amounts that were both taken for codes would otherwise read alike."""
        pairs = zip(self._reader.unmasked(screen).nodes, screen.nodes, strict=False)
        return [real.text + real.description for real, shown in pairs if real != shown]

    def _text_bound(self, what: Input) -> list[object]:
        """A title shortens or hides the text, and a yes is for that text alone.

        A code counts by its name, and not by its digits or the one for its first box, because a TOTP moves on.
        """
        if not isinstance(what, Text):
            return []
        return ["" if len(what.text) == 1 or what.text in self._home.inbox.values() else what.text, what.erase > 0]

    def _stop(self, request: Request, message: str, **more: Any) -> NoReturn:
        ids = {"handoff_id" if request.kind == "handoff" else "approval_id": request.id}
        if request.state == "denied":
            raise Denied(f"The owner said no: {request.title}.", "Do not try another way to do the same thing.", **ids)
        raise Pending(message, Advice.APPROVE_AND_REPEAT(request=request.id), **ids, **more)

    def _evidence(self, screen: Screen, what: Input, risk: Risk, policy: Policy) -> dict[str, Any]:
        if isinstance(what, Command):
            return {"command": quote(what.line), "reason": risk.reason}
        control = risk.control
        aim = what.point if isinstance(what, Touch) else what.start if isinstance(what, Stroke) else None
        x, y = aim or (control.box if control else screen.box).centre
        marker = Box(x - _MARKER, y - _MARKER, x + _MARKER, y + _MARKER) if aim else None
        nearby = evidence.nearby(screen, (x, y), control, lexicon(policy.risk))
        return {
            "app": screen.app,
            "control": element_line(control) if control else "",
            "reason": risk.reason,
            "nearby": nearby,
            **(self._sent_before(screen.app, control, nearby, policy) if control else {}),
            **self._sight(screen, control.box if control else marker),
            "treeless": risk.blind and not screen.unreadable,
            "_strips": self._still_strips() if risk.blind or is_recognised(screen) else [],
        }

    def _sent_before(self, app: str, control: Element, nearby: list[str], policy: Policy) -> dict[str, Any]:
        """Tells of the same press, among the same words, that was sent lately on whatever approval."""
        for entry in self._home.trace.risky_inputs(self._serial, time.time() - _LATELY_SECONDS, _MOST_COMPARED):
            then = self._home.screens.load(entry.before)
            if not (then and then.app == app and entry.targets):
                continue
            x, y = entry.targets[0]["point"]
            pressed = element_at(then, (x, y))
            is_alike = pressed is not None and pressed.name == control.name
            if is_alike and nearby == evidence.nearby(then, (x, y), pressed, lexicon(policy.risk)):
                minutes = counted(math.ceil((time.time() - entry.at) / 60), "minute")
                return {"again": f"the same was sent {minutes} before this was asked", "_sent_before": entry.id}
        return {}

    def _sight(self, screen: Screen | None, target: Box | None) -> dict[str, Any]:
        """A secure window or a slow link must not keep the question from being asked."""
        file = None
        remarks: list[str] = []
        with suppress(DeviceError, DeviceTimeout, LinkLost, Unsupported):
            file = str(self._reader.save_picture(remarks, target)) if self._reader.last else None
        kept = screen and self._home.screens.keep(screen)
        return {"screenshot": file, "_is_black": bool(remarks), "_screen": kept, "_target": target}

    def _strips(self) -> list[str]:
        from phonewright.screen.images import pixels

        try:
            return pixels.bands(self._reader.picture())
        except (DeviceError, Unsupported):
            return []

    def _still_strips(self) -> list[str | None]:
        """With no tree, a grant is bound to the picture, less the strips that move and those next to them."""
        first = self._strips()
        time.sleep(_TICK_SECONDS)
        # With only one of the two pictures nothing is known to move, so all of it must stay.
        second = self._strips() or first
        first = first or second
        moves = [a != b for a, b in zip(first, second, strict=False)]
        return [None if any(moves[max(0, at - 1) : at + 2]) else first[at] for at in range(len(moves))]

    def _looks_the_same(self, request: Request) -> bool:
        if not any(then := request.details.get("_strips", ())):
            return True
        now = self._strips()
        return len(now) == len(then) and all(before in (None, after) for before, after in zip(then, now, strict=True))


def _is_read(screen: Screen, risk: Risk) -> bool:
    return not (risk.blind or is_recognised(screen))


def _listing(rows: list[str], unseen: list[str]) -> dict[str, Any]:
    """A long list is shown whole before the owner answers, and is left out of notices."""
    rule = "A yes covers each row once, on a screen that differs from this one only by that row's values."
    rule += f" No screen has shown these, so they are not checked: {', '.join(unseen)}." if unseen else ""
    if len(rows) <= _MOST_ROWS_IN_A_NOTICE:
        return {"summary": [rule, *rows]}
    return {"summary": [rule, f"{len(rows)} rows, which the request itself lists."], "code": "\n".join(rows)}


def _gesture(what: Input, typed: str) -> str:
    match what:
        case Touch(twice=True):
            return "Double-tap"
        case Touch(hold_seconds=held):
            return "Long-press" if held else "Tap"
        case Stroke(picks_up=picks_up):
            return "Drag" if picks_up else "Swipe"
        case Text():
            return f"Type {typed}"
        case Press(key):
            return f"Press {key.title()}"
    return "Run a shell command"


def _title(screen: Screen, what: Input, risk: Risk, typed: str) -> str:
    if isinstance(what, Command):
        return _gesture(what, typed)
    point = what.point if isinstance(what, Touch) else what.start if isinstance(what, Stroke) else None
    control = risk.control
    name = control and (control.name or control.id)
    near = " the control near" if control and control.neighbour and control.role not in FORM_ROLES else ""
    target = "" if point is None else f"{near} {quote(name[:60])}" if name else " at {},{}".format(*point)
    return f"{_gesture(what, typed)}{target} in {screen.app or 'an unknown app'}"
