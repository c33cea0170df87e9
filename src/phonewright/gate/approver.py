"""Getting the owner's yes: for a risky input, for an app, or for a hand on the phone."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, NoReturn

from phonewright.advice import Advice
from phonewright.devices.inputs import Command, Input, Press, Stroke, Text, Touch
from phonewright.errors import AppNotAllowed, Denied, DeviceError, DeviceTimeout, LinkLost, Pending, Unsupported
from phonewright.gate.home import Home
from phonewright.gate.hooks import ApprovedScope
from phonewright.gate.screen_reader import ScreenReader
from phonewright.policy.risk import evidence, wording
from phonewright.policy.risk.inputs import Risk
from phonewright.policy.risk.lexicon import Lexicon, lexicon
from phonewright.policy.rules import Policy
from phonewright.screen import FORM_ROLES, Box, Element, Flag, Role, Screen, element_line, plain, quote
from phonewright.screen.images.ocr import is_recognised
from phonewright.screen.widgets.secret_entry import private_keypad_at
from phonewright.store import Question, Request
from phonewright.store.routine_approvals import Consents
from phonewright.store.state import AllowedUse, AppPause

_CHOSEN = {Flag.CHECKED, Flag.SELECTED}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_DAY = r"(?<![\d.,$€£¥])[0-3]?\d(?:st|nd|rd|th)?"
#: "To Jan 25 kr" is a name and a price, and Swedish writes a price as 12:50 kr.
_NOT_MONEY = r"(?! ?(?:[$€£¥₹₽₩元円]|(?:kr|zł|sek|nok|dkk|usd|eur|gbp|chf|dollars?|euros?|pounds?)\b))"
_MOMENT = re.compile(
    rf"\b(?:{_DAY} {_MONTH}|{_MONTH} {_DAY})(?:,? 20\d\d)?(?![\w]|[.,]\d){_NOT_MONEY}"
    r"|(?<![\d-])20\d\d-[01]\d-[0-3]\d(?![\d-])|(?<![\d./])[0-3]?\d([./])[0-3]?\d\1(?:20)\d\d(?![\d./])"
    r"|(?:20\d\d年)?[01]?\d月[0-3]?\d日"
    rf"|(?<![\d.,$€£¥])(?<!kr )\d{{1,2}}(?::\d\d){{1,2}}(?![\d.,]){_NOT_MONEY}(?: ?[ap]m\b)?"
    r"|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b"
)
_BALANCE_WORDS = r"balance|saldo|solde|kontostand|баланс|余额|残高|잔액"
#: Alone, these may say that something is in stock, with its price after them.
_AVAILABLE = r"available|disponible|verfügbar|доступно|可用"
#: A line that says nothing but that it is the balance. On a bill, the "new balance" or "balance due" is what is paid.
_BALANCE = re.compile(rf"(?:(?:your|current|account|after|账户|当前|{_AVAILABLE}|{_BALANCE_WORDS}) ?)+")
_PAYS_IT_ALL = re.compile(rf"{_BALANCE_WORDS}|{_AVAILABLE}|\b(?:all|full|max|off|settle|cash out)\b|全部|全额")
_NOT_THE_AMOUNT = re.compile(r"\b(?:fees?|min|minimum|max|maximum|limit|interest|up to)\b|手续费|限额|最低")
# Long enough for a countdown to move, so that the strips which move by themselves are known.
_TICK_SECONDS = 1.1
_MARKER = 60


def terms(screen: Screen, control: Element, words: Lexicon) -> list[object]:
    """An amount or a name can be anywhere, so whatever is not known to change by itself counts."""
    balances = [element for element in screen.elements if _is_balance(screen, element, words)]
    rest = [element for element in screen.elements if element not in balances]
    chosen = [control, *(element for element in rest if element.flags & _CHOSEN)]
    # With no other sum on the screen, the balance may be the very amount.
    has_amount = any(_states_a_sum(e, words) and not _NOT_THE_AMOUNT.search(_label(screen, e)) for e in rest)
    if not has_amount or any(_PAYS_IT_ALL.search(plain(e.name)) for e in chosen):
        rest = list(screen.elements)
    content = [
        (e.role, [_MOMENT.sub("", plain(p.text)) for p in e.texts + e.descriptions], e.value, bool(e.flags & _CHOSEN))
        for e in rest
        if e.words or e.value or e.flags & {Flag.CHECKABLE, Flag.SELECTED}
    ]
    return [screen.app, content, evidence.which(screen, control)]


def _is_balance(screen: Screen, element: Element, words: Lexicon) -> bool:
    if element.is_control or not wording.has_amount(words, element.name):
        return False
    label = _label(screen, element)
    return bool(_BALANCE.fullmatch(label) and re.search(_BALANCE_WORDS, label))


def _label(screen: Screen, element: Element) -> str:
    place = screen.elements.index(element)
    return _letters(element.name) or (_letters(screen.elements[place - 1].name) if place else "")


def _letters(text: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", plain(text)))


def _states_a_sum(element: Element, words: Lexicon) -> bool:
    if element.role is Role.FIELD:
        return bool(re.fullmatch(r"\W*[\d.,]*[1-9][\d.,]*\W*", element.value))
    return wording.has_amount(words, element.name) and bool(re.search("[1-9]", element.name))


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
        question = Question("action", self._serial, subject, binding, title)
        request = self._standing(question)
        if request and request.state == "approved" and not self._looks_the_same(request):
            request = None
        if scope and self._stands(scope, screen, what, risk, policy):
            # The yes that came with the consent is spent too, or it would be left for someone else.
            return request if request and request.state == "approved" else None
        if request is None:
            details = self._evidence(screen, *((Text(""), Risk(risk.reason)) if keypad else (what, risk)), policy)
            if scope and (key := self._standing_key(screen, what, risk, policy)):
                details |= {"routine": scope.routine, "_standing": [scope.routine, scope.digest, key]}
            request = self._home.ask(question, details)
        if request.state != "approved":
            self._stop(request, f"{title} needs the owner's approval: {risk.reason}.")
        return request

    def _stands(self, scope: ApprovedScope, screen: Screen, what: Input, risk: Risk, policy: Policy) -> bool:
        """Whether the owner's standing consent covers this input. If so, this run has used it up."""
        key = self._standing_key(screen, what, risk, policy)
        given = {consent.key for consent in Consents(self._home.store).of(scope.routine, scope.digest)}
        if key is None or key not in given - scope.consents_used:
            return False
        scope.consents_used.add(key)
        return True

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

    def _standing_key(self, screen: Screen, what: Input, risk: Risk, policy: Policy) -> str | None:
        """None where the terms cannot be read for certain."""
        if risk.control is None or risk.blind or is_recognised(screen) or not isinstance(what, Touch | Stroke | Press):
            return None
        said = terms(screen, risk.control, lexicon(policy.risk))
        return self._home.cipher.digest(self._serial, _gesture(what, ""), said, self._masked(screen))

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
        return {
            "app": screen.app,
            "control": element_line(control) if control else "",
            "reason": risk.reason,
            "nearby": evidence.nearby(screen, (x, y), control, lexicon(policy.risk)),
            **self._sight(screen, control.box if control else marker),
            "treeless": risk.blind and not screen.unreadable,
            "_strips": self._still_strips() if risk.blind or is_recognised(screen) else [],
        }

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
        # Without a second picture nothing is known to move, so all of the first must stay.
        moves = [a != b for a, b in zip(first, self._strips() or first, strict=False)]
        return [None if any(moves[max(0, at - 1) : at + 2]) else first[at] for at in range(len(moves))]

    def _looks_the_same(self, request: Request) -> bool:
        if not any(then := request.details.get("_strips", ())):
            return True
        now = self._strips()
        return len(now) == len(then) and all(before in (None, after) for before, after in zip(then, now, strict=True))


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
