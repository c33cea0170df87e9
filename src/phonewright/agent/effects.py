"""Which of a task's steps may have changed something, as against those that only moved about or filled a form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile

from phonewright.policy.risk.lexicon import WordLists, lexicon
from phonewright.policy.risk.surroundings import field_name
from phonewright.routines.record.landmarks import is_a_new_page, lasting_texts
from phonewright.routines.steps import OPENING, PRESSES, SCROLLS, TYPING, Step
from phonewright.screen import Element, Flag, Role, Screen, has_words, plain
from phonewright.screen.effects import has_changed
from phonewright.screen.navigation import declines, is_back, is_tab, opens_a_menu, says_it_goes_on
from phonewright.screen.widgets.secret_entry import keypad_on, names_a_secret

_COMMITS = re.compile(r"(confirm|submit|save|apply)( \w+){0,2}|确[认定]\w{0,2}|提交\w{0,2}|保存")
_SENDS = re.compile(r"(send|pay|transfer|place order|book|delete|remove)\b.{0,20}|(立即)?(发送|支付|付款|转账|删除)")
_BY_THE_OWNER = ("request_human", "by_hand")


@dataclass(frozen=True)
class Walk:
    """The steps that a task made, and the screen that it ended on."""

    steps: Sequence[Step]
    last: Screen
    #: Unless the task is to sign in, that is only the way to where its work begins.
    counts_signing_in: bool = False

    def before(self, at: int) -> Screen:
        """The screen that a step was made on. After the last step, the last screen."""
        if at == len(self.steps):
            return self.last
        return self.steps[at].before or (at and self.steps[at - 1].after) or Screen((), self.last.size)

    @cached_property
    def screens(self) -> list[Screen]:
        every = (screen for step in self.steps for screen in (step.before, *step.reads) if screen)
        return list(dict.fromkeys([*every, self.last]))

    @cached_property
    def acts(self) -> list[int]:
        """The places of the steps that may have changed something."""
        acts = [at for at in range(len(self.steps)) if self._acts(at)]
        return acts if self.counts_signing_in else list(dropwhile(self._signs_in, acts))

    @property
    def shows_an_effect(self) -> bool:
        """Where there is no tree, the recorder judges by the pictures."""
        return any(
            self.steps[at].verb in ("set_value", *_BY_THE_OWNER)
            or self.before(at).gap
            or self.steps[at].is_on_pixels
            or has_changed(self.before(at), self.before(at + 1))
            for at in self.acts
        )

    def typed(self, until: int | None = None) -> list[str]:
        """What was typed before that step, searches aside."""
        steps = (step for step in self.steps[:until] if step.verb == "type_text" and not is_search(step.element()))
        return [text for step in steps if (text := str(step.entry.action.get("text", "")).strip())]

    def same_page_before(self, at: int, screen: Screen) -> Screen | None:
        """The latest sight of that screen's page, up to this step."""
        return next((each for each in map(self.before, range(at, -1, -1)) if is_same_page(each, screen)), None)

    def _signs_in(self, at: int) -> bool:
        step = self.steps[at]
        screens = [self.before(at), *([self.before(at + 1)] if self._was_filled(at) else [])]
        return not step.was_risky and (step.verb in ("type_secret", "wait_for_otp") or any(map(_is_a_sign_in, screens)))

    def _acts(self, at: int) -> bool:
        step = self.steps[at]
        before = self.before(at)
        after = self.before(at + 1)
        stays = is_same_page(before, after)
        if step.verb in _BY_THE_OWNER:
            return True
        if not stays and self._only_asks(at):
            return False
        if step.was_risky:
            return True
        if step.verb in (*OPENING, *SCROLLS) or not (step.entry.touched or step.verb == "set_value"):
            return False
        if step.verb == "key":
            return step.entry.action.get("key") == "enter" and not is_search(before.focused_field)
        if step.verb in (*TYPING, "wait_for_otp"):
            # A PIN or a code may submit itself.
            return not stays and step.verb != "type_text"
        if step.verb == "set_value":
            return not ((element := step.element()) and element.role is Role.FIELD)
        if step.verb in PRESSES:
            return self._press_acts(at, stays=stays)
        return stays and not step.only_scrolled(after)

    def _press_acts(self, at: int, *, stays: bool) -> bool:
        step = self.steps[at]
        before = self.before(at)
        after = self.before(at + 1)
        if (element := step.element()) is None or step.is_on_pixels:
            return step.is_on_pixels or (stays and has_changed(before, after))
        moves = element.role is Role.FIELD or is_tab(before, element) or is_back(element) or opens_a_menu(element)
        if moves or declines(element) or Flag.DISABLED in element.flags or _starts_a_search(before, element):
            return False
        if stays:
            is_a_button = element.takes_taps and element.role is not Role.ITEM
            return (is_a_button or has_changed(before, after)) and not _brings_a_field(before, after)
        if earlier := self.same_page_before(at, after):
            # A choice closes its own page, and the page under it then shows that.
            return has_changed(earlier, after) or self._was_filled(at)
        if self._was_filled(at) and element.role is not Role.ITEM:
            return True
        is_named_after_it = any(has_words(title, element.own_name) for title in lasting_texts(after)[:1])
        leads_on = element.role is not Role.BUTTON or says_it_goes_on(element) or is_named_after_it
        return not (leads_on or step.verb == "long_press" or before.app != after.app or _brings_a_field(before, after))

    def _was_filled(self, at: int) -> bool:
        """Whether something was entered on this step's page since it was opened."""
        for earlier in range(at - 1, -1, -1):
            if not is_same_page(self.before(earlier), self.before(at)):
                return False
            step = self.steps[earlier]
            if step.verb in (*TYPING, "set_value", "wait_for_otp") and not is_search(step.element()):
                return True
        return False

    def _only_asks(self, at: int) -> bool:
        """Whether the step brought up a dialog or a review, on which the deed is still to be confirmed."""
        step = self.steps[at]
        after = self.before(at + 1)
        if self.same_page_before(at, after) or not (button := waiting_button(after, or_sends=True)):
            return False
        if any(declines(each) for each in after.in_front):
            return True
        element = step.element()
        shown = " ".join(each.own_name for each in after.in_front if each.role is not Role.FIELD)
        is_a_review = (element and says_it_goes_on(element)) or any(has_words(shown, each) for each in self.typed(at))
        return bool(is_a_review) and (not step.was_risky or bool(_COMMITS.fullmatch(plain(button.own_name))))


def waiting_button(screen: Screen, *, or_sends: bool = False) -> Element | None:
    """One that says it would commit what the page holds."""
    patterns = (_COMMITS, _SENDS) if or_sends else (_COMMITS,)
    buttons = (each for each in screen.in_front if each.role is Role.BUTTON and Flag.DISABLED not in each.flags)
    return next((each for each in buttons if any(words.fullmatch(plain(each.own_name)) for words in patterns)), None)


def is_same_page(one: Screen, other: Screen) -> bool:
    return one.app == other.app and (one == other or not is_a_new_page(one, other))


def is_search(field: Element | None) -> bool:
    return field is not None and bool(lexicon(WordLists()).searches.spans(field_name(field)))


def _is_a_sign_in(screen: Screen) -> bool:
    fields = screen.in_front_by_role.get(Role.FIELD, ())
    has_own_keys = (keypad := keypad_on(screen)) is not None and keypad.is_private
    return has_own_keys or any(Flag.PASSWORD in each.flags or names_a_secret(each.name) for each in fields)


def _starts_a_search(screen: Screen, button: Element) -> bool:
    return is_search(button) and len(button.own_name.split()) == 1 and is_search(screen.focused_field)


def _brings_a_field(before: Screen, after: Screen) -> bool:
    """As where a form opens, or a cell becomes its editor."""
    then, now = (len(each.in_front_by_role.get(Role.FIELD, ())) for each in (before, after))
    return now > then
