"""Errors, results and steps in the owner's words. The engine's own are for agents and terminals.

A sentence is chosen by an error's code, its advice and its details.
"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from phonewright import errors
from phonewright.advice import Advice, Remedy, worded
from phonewright.errors import PhonewrightError
from phonewright.gate import Result
from phonewright.screen import Role
from phonewright.store import Decision, Entry

_START_AGAIN = 'tick "Start again" on the page of {routine}.'
_START_EMULATOR = "Start the emulator {name} on the computer that runs Phonewright."
_ADVICE = {
    Advice.ATTACH: "Turn on USB debugging in the phone's Developer options, and plug it in.",
    Advice.PICK_PHONE: "Choose one at the top of the page.",
    Advice.SEVERAL_PHONES: "Several phones are attached. Choose one at the top of the page.",
    Advice.LIST_PHONES: "Those that are attached are at the top of the page.",
    Advice.LIST_APPS: "Setup lists them, under Apps.",
    Advice.UNLOCK: "Take it over on the Phone page, and unlock it.",
    Advice.WAIT_FOR_HAND_BACK: "Hand it back first, on the Phone page.",
    Advice.ADD_SECRET: "Add one in Setup, under Secrets.",
    Advice.LIST_REQUESTS: "The open ones are under Requests.",
    Advice.APPROVE_AND_REPEAT: "Answer it under Requests.",
    Advice.APPROVE_AND_GO_ON: "{cause} Answer it under Requests.",
    Advice.START_RECORDING: "Press Record on the Phone page.",
    Advice.END_RECORDING: "Finish or discard the recording first.",
    Advice.RECORD_SOMETHING: "Do the task first, or discard the recording.",
    Advice.FINISH_STEP: "Go back and finish that step, or save it anyway.",
    Advice.LIST_ROUTINES: "They are all under Routines.",
    Advice.ADD_IMAGE: "Teach that step again.",
    Advice.GIVE_PARAM: "Fill in {name}.",
    Advice.RAISE_TIMEOUT: "",
    Advice.RUN: "Press Run on the routine's page.",
    Advice.RESUME: "It can be resumed from here.",
    Advice.SKIP_OR_RETRY: "Look at the phone, and say on the run's page whether it did.",
    Advice.RESUME_PLAINLY: "Resume it without skipping.",
    Advice.RESUME_OR_RESTART: f"Open that run and resume it, or {_START_AGAIN}",
    Advice.FIX: "The app may have changed.",
    Advice.RESTART_FIX: f"If that is meant, {_START_AGAIN}",
    Advice.WRITE_TIME: "Write one time, as 08:00, 20:30 or 8:30pm.",
    Advice.NAME_ZONE: "Name one such as Europe/Berlin, Asia/Shanghai or UTC.",
    Advice.REMOVE_SCHEDULE: "To change it, first remove it.",
    Advice.MAKE_EMULATOR: "Make an emulator on the computer that runs Phonewright.",
    Advice.START_EMULATOR: _START_EMULATOR,
    Advice.EMULATOR_NOT_READY: f"It is not ready. {_START_EMULATOR}",
    Advice.WAIT_FOR_BOOT: "It is still starting.",
    Advice.STOP_EMULATOR: "Stop the emulator {name} first.",
    Advice.RENAME_OR_DESTROY: "Give the new phone another name.",
}
_CHECK_THE_LINK = "Check its cable or Wi-Fi."
_CHANGED = "The screen changed just before the step."
#: What happened, and what to do if the error has no advice of its own. An error of any other code is about something
#: that the owner gave or set up, and its message says what is wrong with that.
_BY_ERROR: dict[type[PhonewrightError], tuple[str, str]] = {
    errors.NotFound: ("{target} was not on the screen.", ""),
    errors.Ambiguous: ("{target} was there more than once, so it was not clear which was meant.", ""),
    errors.Covered: ("{target} was behind something else, such as the keyboard or a pop-up.", ""),
    errors.Disabled: ("{target} was greyed out.", ""),
    errors.CheckpointMissed: ("The screen that should have come next did not appear.", ""),
    errors.WaitTimedOut: ("{target} did not come or go in time.", ""),
    errors.StaleRef: (_CHANGED, ""),
    errors.ScreenChanged: (_CHANGED, ""),
    errors.OffScreen: ("That point is off the screen.", ""),
    errors.TextMismatch: ("The field did not end up holding what was typed.", ""),
    errors.ValueMismatch: ("{target} could not be set to that value.", ""),
    errors.NoFocus: ("No text field is selected on the phone.", "Tap one first."),
    errors.CannotType: ("The phone could not type that text there.", "Try its own keyboard."),
    errors.Locked: ("The phone is locked.", _ADVICE[Advice.UNLOCK]),
    errors.DeviceBusy: ("The phone is in use, or paused.", "The Phone page shows who has it, and you can take over."),
    errors.DeviceUnavailable: ("The phone cannot be reached.", _CHECK_THE_LINK),
    errors.LinkLost: ("The connection to the phone broke.", _CHECK_THE_LINK),
    errors.DeviceTimeout: ("The phone took too long to answer.", _CHECK_THE_LINK),
    errors.DeviceError: ("The phone did not answer as it should.", "Try again."),
    errors.UnreadableDump: ("The phone's screen could not be read.", "Try again."),
    errors.InputRejected: ("The phone refused that.", "If it refuses every tap, look in its Developer options."),
    errors.NoCode: (
        "No new one-time code arrived.",
        "Have the app send another, or pass one on in Setup, under Inbox.",
    ),
    errors.ObserveOnly: ("The policy lets agents only look.", "Its mode is in Setup, under Policy."),
    errors.AppBlocked: ("That app is blocked.", "Setup lists them, under Apps."),
    errors.AppNotAllowed: ("That app is not allowed for this.", "Setup lists them, under Apps."),
    errors.BudgetSpent: ("The budget of actions or minutes is spent.", "Refill it in Setup, under Policy."),
    errors.Stopped: ("You stopped it.", ""),
    errors.ListInDoubt: ("The list could not be read for certain.", ""),
    errors.Denied: ("You said no.", ""),
    errors.ForbiddenNumber: ("Phonewright never enters a card or identity number.", "Take over, and type it yourself."),
    errors.WrongPassphrase: ("This sign-in holds only for the simulated phone.", "Sign in with a link of the owner's."),
    errors.Pending: ("It stopped to ask you.", ""),
    errors.Interrupted: ("It was stopped before it had finished.", ""),
    errors.InProgress: ("That is already under way.", ""),
    errors.KeyReused: ("That form has been sent already.", "Open the page again."),
    errors.InternalError: ("Something went wrong inside Phonewright.", "Its log has the details. Please report it."),
}
_BY_CODE = {kind.code: words for kind, words in _BY_ERROR.items()}
#: Where the advice tells the cause better than the code does.
_CAUSES = {
    Advice.ATTACH: "No phone is attached.",
    Advice.PICK_PHONE: "Several phones are attached.",
    Advice.WAIT_FOR_HAND_BACK: "You have taken the phone over.",
}
_PHONE_STATES = {
    "offline": ("{} is offline", "Unplug it and plug it in again, or check its Wi-Fi."),
    "unauthorized": ("{} has not allowed this computer", "Unlock it, and accept its question about USB debugging."),
}
_DECISIONS = {
    "risky": "Risky: {}",
    "allowed": "Allowed: {}",
    "asked": "You were asked",
    "approved": "You approved it",
    "by the owner": "By you",
    "licences accepted": "Licences accepted: {}",
}
_ATTEMPTS = {"key": "Press", "type_text": "Type", "wait_for_otp": "Type the code", "request_human": "Ask for your hand"}
_RELATIONS = {"inside": "in ", "right_of": "right of ", "below": "below "}
#: A quoted text, with the part of a selector or the kind of element that the engine puts before it.
_QUOTED = re.compile(
    rf'(?:(, )?\b(text|label|id|role|inside|right_of|below)=|\b({"|".join(Role)}) )?("(?:[^"\\]|\\.)*")'
)
#: How a remedy marks a command, an option or a variable, none of which the panel has.
_FOR_A_TERMINAL = re.compile(r"`|(?<!\S)--\w|\bPHONEWRIGHT_")


def in_words(what: PhonewrightError | Result | Entry | Decision) -> str:
    """For an error, what happened and what to do. For a result or a step of the trace, how it ended."""
    if isinstance(what, Decision):
        return _DECISIONS[what.kind].format(plain(what.detail))
    if isinstance(what, Entry):
        return _entry_in_words(what)
    if isinstance(what, Result):
        return in_words(what.error) if what.error else plain(what.message)
    return f"{cause_of(what)} {remedy_of(what)}".strip()


def cause_of(error: PhonewrightError) -> str:
    if isinstance(error.remedy, Remedy) and error.remedy.advice in _CAUSES:
        return _CAUSES[error.remedy.advice]
    return _cause(error.code, error.message, _target(error.details.get("selector")) or "What the step needed")


def remedy_of(error: PhonewrightError) -> str:
    if error.code in _BY_CODE and not isinstance(error.remedy, Remedy):
        return _BY_CODE[error.code][1]
    remedy = in_panel_terms(error.remedy)
    return "" if _FOR_A_TERMINAL.search(remedy) else plain(remedy)


def in_panel_terms(text: str) -> str:
    return worded(text, _ADVICE)


def absence_in_words(serial: str, state: str | None) -> tuple[str, str]:
    """A heading and a remedy for a phone that cannot be used. `state` is its listing's, if it has one."""
    if not serial:
        return "No phone is attached", _ADVICE[Advice.ATTACH]
    problem, remedy = _PHONE_STATES.get(state or "", ("{} is not connected", _CHECK_THE_LINK))
    return problem.format(serial), remedy


def plain(text: str) -> str:
    """With what the engine quoted for a terminal, alone or in a selector, as it reads on the phone."""

    def unquote(found: re.Match[str]) -> str:
        comma, name, role, literal = found.groups()
        text = unquoted(literal).replace(" | ", " · ") if role else unquoted(literal)
        return f"{' ' if comma else ''}{_RELATIONS.get(name, '')}{_in_quotes(text)}"

    return _QUOTED.sub(unquote, text)


def unquoted(literal: str) -> str:
    with suppress(ValueError):
        return str(json.loads(literal))
    return literal[1:-1]


def _in_quotes(text: str) -> str:
    """On one line, and with no closing mark inside, so that a screen's words cannot pass for the panel's."""
    return f"“{' '.join(text.split()).translate(str.maketrans('“”', '‘’'))}”"


def _cause(code: str | None, message: str, target: str) -> str:
    if code is None or code not in _BY_CODE:
        return plain(message)
    return _BY_CODE[code][0].format(target=target)


def _target(selector: Mapping[str, Any] | None) -> str:
    words = selector and (selector.get("text") or selector.get("label"))
    return _in_quotes(words) if words else ""


def _entry_in_words(entry: Entry) -> str:
    action = entry.action
    if entry.code:
        attempt = _ATTEMPTS.get(entry.verb, entry.verb.replace("_", " ").capitalize())
        named = _target(action.get("selector")) or action.get("app") or action.get("key") or ""
        return f"{f'{attempt} {named}'.strip()}: {_cause(entry.code, entry.message, 'It')}"
    if entry.status == "done" and entry.verb == "by_hand":
        return "You used the phone."
    if entry.status == "done" and entry.verb == "swipe" and "start" in action:
        across, down = (end - start for start, end in zip(action["start"], action["end"], strict=True))
        ways = ("left", "right") if abs(across) > abs(down) else ("up", "down")
        return f"Swiped {ways[max(across, down, key=abs) > 0]}."
    return plain(entry.message)
