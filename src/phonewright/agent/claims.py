"""Checks a model's claim of success against what the phone showed. It knows what changed, and not what that means."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from urllib.parse import unquote_plus

from phonewright.agent.conversation import Claim
from phonewright.agent.effects import Walk, has_a_way_out, says_success
from phonewright.agent.goal import Goal, goals_of, needs_working_out, telling_words
from phonewright.gate import Result
from phonewright.routines.steps import OPENING, PRESSES, SCROLLS, TYPING
from phonewright.screen import Element, Flag, Role, Screen, fold, has_words, quote, tokens
from phonewright.screen.effects import has_changed
from phonewright.screen.navigation import is_back, is_tab, tabs_beside
from phonewright.screen.relocate import reports_a_new_failure, says_failure
from phonewright.screen.relocate.rows import Rows
from phonewright.screen.sentences import text_of
from phonewright.screen.widgets.settable import switch_for

_STATES = frozenset({Flag.CHECKED, Flag.SELECTED, Flag.DISABLED})
_UNSEEN_KEYS = ("volume_up", "volume_down", "mute", "play_pause", "next", "previous", "power", "wake", "sleep")
#: A line of the screen's text, copied whole.
_LINE = re.compile(r'\W*(?:e\d+\W+)?(?:[A-Z][a-z]+ )?"(.+?)"(?: .*)?', re.S)
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
#: A list's numbering, a day of the month or a count of rows, which an answer may add to what it read.
_SMALL_NUMBER = re.compile(r"(?<![\d.,:$£€¥₹])([12]?\d|3[01])(?![.,:]?\d| ?[%€元])")


@dataclass(frozen=True)
class ClaimCheck:
    """One claim about one task. `objection` says why it does not hold."""

    task: str
    claim: Claim
    walk: Walk
    #: The task's results, for what its reads and routines gave.
    results: Sequence[Result] = ()

    @cached_property
    def goals(self) -> set[Goal]:
        return goals_of(self.task, self.walk.seen)

    @cached_property
    def evidence(self) -> str:
        given = self.claim.evidence.strip()
        line = _LINE.fullmatch(given)
        return line[1] if line and not _showing(self.walk.last, given) else given

    @cached_property
    def found(self) -> list[Element]:
        """What shows the evidence on the last screen, other than a field that the model filled."""
        return [each for each in _showing(self.walk.last, self.evidence) if not self._is_own_typing(each)]

    def objection(self) -> str:
        """Empty if there is none."""
        goals = self.goals
        if self._is_done_by_keys():
            return ""
        if not tokens(self.evidence):
            return "it names no words on the screen as evidence"
        if goals & {Goal.CHANGE, Goal.KEYS}:
            objection = self._against_a_change()
            # The answer may be on one page, and the change on another.
            if objection and Goal.ANSWER in goals and self.walk.shows_an_effect:
                objection = self._against_the_end() or self._against_an_answer()
        elif Goal.ANSWER in goals:
            objection = self._against_an_answer() or self._against_the_subject()
        else:
            objection = self._against_arriving()
        return objection or (self._against_the_figures() if Goal.ANSWER in goals else "")

    def shows_no_effect(self) -> bool:
        """For a claim that names no evidence: whether the steps fell short of anything that the task could mean."""
        walk = self.walk
        if self.goals & {Goal.CHANGE, Goal.KEYS}:
            return not (self._is_done_by_keys() or (walk.shows_an_effect and not walk.unpressed_button()))
        if Goal.SEARCH in self.goals:
            return not self._queries()
        if self.goals & {Goal.INPUT, Goal.FILL}:
            return all(step.verb in OPENING for step in walk.steps)
        return Goal.ANSWER not in self.goals and self._way_not_taken() is not None

    def _is_done_by_keys(self) -> bool:
        keys = (step.entry.action.get("key") for step in self.walk.steps)
        return self.goals == {Goal.KEYS} and any(key in _UNSEEN_KEYS for key in keys)

    @property
    def _named(self) -> str:
        return quote(self.evidence[:100])

    def _absence(self) -> str:
        if _showing(self.walk.last, self.evidence):
            return f"{self._named} is only what was typed into a field"
        return f"{self._named} is not on the screen" + (", whose text cannot be read" if self.walk.last.gap else "")

    def _is_own_typing(self, element: Element) -> bool:
        if element.role is not Role.FIELD:
            return False
        typed = (str(step.entry.action.get("text", "")) for step in self.walk.steps if step.verb in TYPING)
        return any(_has(element.value, each) for each in typed) and _has(element.value, self.evidence)

    @cached_property
    def _values(self) -> list[str]:
        return [" ".join(_texts_in(each.value)) for each in self.results if each.value is not None]

    def _against_an_answer(self) -> str:
        seen = (each for screen in self.walk.screens for each in _showing(screen, self.evidence))
        is_read = any(_has(value, self.evidence) for value in self._values)
        return "" if is_read or any(not self._is_own_typing(each) for each in seen) else self._absence()

    def _against_the_subject(self) -> str:
        """Any screen has some words to cite, even one that asks for a sign-in."""
        names = (each.name for screen in self.walk.screens for each in _showing(screen, self.evidence))
        cited = telling_words(self.evidence, *(form for name in names for form in (name, name.replace("-", ""))))
        asked = telling_words(self.task, self.claim.message) - telling_words(*self.walk.app_names)
        is_given = _has(self.claim.message, self.evidence) or figures_in(self.evidence) & figures_in(self.claim.message)
        # "What is there?" has no subject, and whatever was read on purpose is to the point.
        is_open = not telling_words(self.task) or any(_has(value, self.evidence) for value in self._values)
        if cited & asked or is_given or is_open or self._is_worked_from_several():
            return ""
        return f"{self._named} is no part of the question or of the answer"

    def _against_the_figures(self) -> str:
        given = figures_in(self.claim.message) - figures_in(self.task)
        shown = (each for screen in self.walk.screens for each in screen.in_front if not self._is_own_typing(each))
        seen = figures_in(" ".join([*map(_words_of, shown), *self._values]))
        is_counted = needs_working_out(self.task) and not figures_in(self.evidence) - given
        exact = figures_in(_SMALL_NUMBER.sub(" ", self.claim.message))
        made_up = (given & exact) - seen if given & seen else given
        is_made_up = made_up and not is_counted and not self._is_worked_from_several()
        return f"the answer's {min(made_up)} was on no screen" if is_made_up else ""

    def _is_worked_from_several(self) -> bool:
        """A sum or a count has rows behind it. One figure that is cited, and another given, is a misreading."""
        rows = Rows(self.walk.last)
        is_listed = any(rows.of(each).is_entry or each.role is Role.ITEM for each in self.found)
        return needs_working_out(self.task) and (is_listed or not self.found or bool(self._values))

    def _against_arriving(self) -> str:
        walk = self.walk
        if Goal.FILL in self.goals:
            has_typed = any(step.verb in (*TYPING, "set_value", "wait_for_otp") for step in walk.steps)
            if not has_typed:
                return "nothing was typed"
            return "" if _showing(walk.last, self.evidence) else self._absence()
        if not self.found:
            return self._absence()
        if Goal.SEARCH in self.goals and (objection := self._against_a_search()):
            return objection
        if Goal.INPUT in self.goals:
            inputs = [at for at, step in enumerate(walk.steps) if step.verb not in OPENING]
            if not inputs:
                return "no input was sent to the app"
            is_new = any(self._state(walk.before(at)) != self._state(walk.last) for at in inputs)
            return "" if is_new else f"{self._named} was there before any input"
        return "" if Goal.SEARCH in self.goals else self._against_the_way()

    def _against_the_way(self) -> str:
        way_in = self._way_not_taken()
        return f"{quote(way_in.own_name[:60])}, which the task names, was never opened" if way_in else ""

    def _queries(self) -> list[int]:
        """The steps that entered what the task looks for. An app in another script needs it translated."""
        wanted = telling_words(self.task) - telling_words(*self.walk.app_names)
        queries = []
        for at, step in enumerate(self.walk.steps):
            action = step.entry.action
            text = unquote_plus(str(action.get("text") or action.get("value") or action.get("url") or ""))
            if text and (telling_words(text) & wanted or text.isascii() != "".join(wanted).isascii()):
                queries.append(at)
        return queries

    def _against_a_search(self) -> str:
        """A result may have been in view before, so it is enough that the search was sent."""
        walk = self.walk
        if not (queries := self._queries()):
            return "what the task searches for was never entered"
        for at, step in enumerate(walk.steps[queries[0] :], queries[0]):
            before, after, element = walk.before(at), walk.before(at + 1), step.element()
            is_a_press = step.verb in PRESSES and not (element and (is_tab(before, element) or is_back(element)))
            sends = is_a_press or step.entry.action.get("key") == "enter"
            if (sends and has_changed(before, after)) or (at in queries and self._state(before) != self._state(after)):
                return ""
        return "the search was typed, and not sent"

    def _way_not_taken(self) -> Element | None:
        """A tab, an icon or a row with the page's name is the way there, and not the page."""
        screen = self.walk.last
        if re.search(r"\b(find|scroll)\b|找", self.task, re.I):
            return None
        taken = [each.own_name for step in self.walk.steps if (each := step.element())]
        taken += [str(step.entry.action.get("app", "")).rpartition(".")[2] for step in self.walk.steps]
        taken += [each.own_name for each in screen.in_front if not each.takes_taps or each.flags & _STATES]
        for element in screen.in_front:
            name = element.words[0].text if element.takes_taps and element.words else ""
            if _has(self.task, name) and not any(_has(each, name) for each in taken):
                is_another_open = is_tab(screen, element) and any(
                    Flag.SELECTED in each.flags for each in tabs_beside(screen, element)
                )
                if element in self.found or is_another_open:
                    return element
        return None

    def _against_a_change(self) -> str:
        walk = self.walk
        if self._ends_with_a_routine():
            return self._against_an_answer()
        if self.claim.is_gone and (self.found or not walk.last.shows_all):
            return f"{self._named} is still on the screen" if self.found else "the screen's text cannot be read"
        if not (self.claim.is_gone or self.found):
            return "" if self._was_on_a_receipt() else self._absence()
        if not walk.acts:
            unchanged = "no step changed anything: they only opened pages or filled in fields"
            return "" if self._was_kept() else (Goal.ARRIVE in self.goals and self._against_the_way()) or unchanged
        return self._against_the_end() or self._against_the_cause()

    def _was_on_a_receipt(self) -> bool:
        """Whether the claim held on a page that told of success, and the steps since have only left it."""
        walk = self.walk
        for at in takewhile(walk.only_leaves, reversed(range(len(walk.steps)))):
            then = replace(self, walk=replace(walk, steps=walk.steps[:at], last=walk.before(at)))
            if then.found:
                return then._says_success and not then._against_a_change()
        return False

    def _ends_with_a_routine(self) -> bool:
        """A routine is `done` only where the screen showed its effects, and it may have left that page."""
        is_last = [(each.action, each.status) for each in self.results if each.touched][-1:] == [("routine", "done")]
        return is_last and any(self.walk.steps[at].entry.run_kind == "routine" for at in self.walk.acts)

    def _was_kept(self) -> bool:
        """An editor that saves by itself: what was typed shows on the page that Back led to."""
        steps = self.walk.steps
        went_back = any(
            step.entry.action.get("key") == "back" or ((each := step.element()) and is_back(each))
            for step in steps[-1:]
        )
        earlier = self.walk.same_page_before(len(steps) - 1, self.walk.last) if went_back else None
        is_new = earlier is not None and self._state(earlier) != self._state(self.walk.last)
        return is_new and any(_has(_words_of(each), text) for each in self.found for text in self.walk.typed())

    def _against_the_end(self) -> str:
        """Whether the screen says that it went wrong, or that it is not over."""
        walk = self.walk
        at = walk.acts[-1]
        stays = walk.is_same_page(walk.before(at), walk.last)
        is_failure = any(says_failure(each.own_name) for each in self.found)
        is_failure = is_failure or (stays and reports_a_new_failure(walk.before(at), walk.last))
        if is_failure and not says_failure(self.task):
            return "the screen reports a failure"
        if self._says_success:
            return ""
        if stays and self._form_is_still_filled(at):
            return "the form still holds what was typed, and nothing says that it went through"
        if button := walk.unpressed_button():
            return f"{quote(button.own_name[:60])} has not been pressed"
        return ""

    @property
    def _says_success(self) -> bool:
        return any(says_success(_words_of(each)) for each in self.found)

    def _form_is_still_filled(self, at: int) -> bool:
        """An app can turn a form down in any words. It then leaves it as it was, with its button."""
        walk = self.walk
        step = walk.steps[at]
        pressed = step.element() if step.verb in PRESSES else None
        is_there = step.verb == "key" or any(
            pressed and each.identity == pressed.identity and Flag.DISABLED not in each.flags
            for each in walk.last.in_front_by_role.get(Role.BUTTON, ())
        )
        values = [each.value for each in walk.last.in_front_by_role.get(Role.FIELD, ())]
        typed = walk.typed(at)[-1:]
        is_in_a_field = any(_has(value, text) for value in values for text in typed)
        is_elsewhere = any(e.role is not Role.FIELD for text in typed for e in _showing(walk.last, text))
        return is_there and is_in_a_field and not is_elsewhere

    def _against_the_cause(self) -> str:
        walk = self.walk
        now = self._state(walk.last)
        if self._was_set() or self._was_kept():
            return ""
        places = [at for at, step in enumerate(walk.steps) if step.verb != "hide_keyboard"]
        cause = next((at for at in reversed(places) if self._state(walk.before(at)) != now), None)
        if cause is None:
            return f"{self._named} was never there" if self.claim.is_gone else f"{self._named} was there from the start"
        moved = f"{self._named} {'went' if self.claim.is_gone else 'came'} only by moving about or typing"
        if not (acts := [at for at in walk.acts if at <= cause]):
            return f"{self._named} was the same before any change"
        # An app may have been left on the page that its last use ended on.
        start = int(walk.steps[0].verb in OPENING and cause in acts)
        sights = [each for each in map(walk.before, range(start, acts[-1] + 1)) if walk.is_same_page(each, walk.last)]
        if sights and self._state(sights[0]) == now and (self.found or all(self._state(s) == now for s in sights)):
            return f"{self._named} was {'not on this page' if self.claim.is_gone else 'the same'} before"
        step = walk.steps[cause]
        if cause in acts:
            is_an_outcome = self._says_success or (step.was_risky and not has_a_way_out(walk.last))
            is_an_arrival = walk.counts_signing_in or step.verb not in (*PRESSES, "key")
            if sights or (self.found and (is_an_outcome or is_an_arrival or self._is_about_what_was_done(cause, None))):
                return ""
            return f"{self._named} is only part of a new page, and neither tells an outcome nor names what was done"
        came_back = sights and step.verb not in SCROLLS and not walk.is_same_page(walk.before(cause), walk.last)
        return "" if came_back or self._is_about_what_was_done(acts[-1], cause) else moved

    def _was_set(self) -> bool:
        """The gate has read the value back, though it may have been right already."""
        step = self.walk.steps[self.walk.acts[-1]]
        control = step.element()
        if step.verb != "set_value" or step.entry.status != "done":
            return False
        names = [str(step.entry.action.get("value", "")), control.name if control else ""]
        return any(_has(_words_of(each), name) for each in self.found for name in names)

    def _is_about_what_was_done(self, act: int, move: int | None) -> bool:
        """On a page that was not seen before, as a basket is, it must name what was entered or acted on."""
        walk = self.walk
        subjects = walk.typed(act)
        for at, step in enumerate(walk.steps[: act + 1]):
            if element := step.element():
                row = Rows(walk.before(at)).of(element)
                titles = element.texts if element.role is Role.ITEM else row.captions if row.is_entry else ()
                subjects += [part.text for part in titles[:1]]
        opened = None if move is None else walk.steps[move].element()
        subjects = [each for each in subjects if not (opened and _has(_words_of(opened), each))]
        return any(_has(_words_of(element), each) for element in self.found for each in subjects)

    def _state(self, screen: Screen) -> list[object]:
        """How the evidence stands on a screen: its words, its switch and its row."""
        showing = [each for each in _showing(screen, self.evidence) if not self._is_own_typing(each)]
        rows = Rows(screen) if showing else None
        states: list[object] = []
        for element in showing:
            row = rows.of(element) if rows else None
            beside = [part.text for part in row.captions] if row and row.is_entry else []
            switch = switch_for(screen, element)
            states.append((_words_of(element), element.flags & _STATES, switch and switch.flags & _STATES, beside))
        return states


def figures_in(text: str) -> set[str]:
    """Without separators or trailing zeros, so that "1,200.00" is "1200". Each part of a date or a time is one."""
    whole = (re.sub(r"[.,]0{1,2}$|(?<=[.,]\d)0$", "", each) for each in _FIGURE.findall(text))
    return {re.sub(r"[.,](?=\d{3})", "", each).replace(",", ".").lstrip("0") or "0" for each in whole}


def _showing(screen: Screen, words: str) -> list[Element]:
    """The status bar's clock and notifications are no part of the app."""
    own = (each for each in screen.in_front if screen.nodes[each.index].package in (screen.app, ""))
    sentences = {index: text_of(sentence) for index, sentence in screen.sentences.items()}
    return [each for each in own if _has(_words_of(each), words) or _has(sentences.get(each.index, ""), words)]


def _words_of(element: Element) -> str:
    value = element.value if element.role is not Role.FIELD else ""
    return " ".join(filter(None, [*(part.text for part in element.words), value])) or element.neighbour


def _has(text: str, words: str) -> bool:
    return bool(fold(words)) and has_words(text, words.replace(" | ", " "))


def _texts_in(value: object) -> Iterable[str]:
    if isinstance(value, dict | list | tuple):
        return [text for each in (value.values() if isinstance(value, dict) else value) for text in _texts_in(each)]
    return [str(value)]
