"""Which of a task's steps may have changed something, as against those that only moved about or filled a form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import dropwhile

from phonewright.agent.goal import Seen
from phonewright.devices import app_names
from phonewright.devices.protocol import App
from phonewright.policy.risk import wording
from phonewright.policy.risk.lexicon import WordLists, lexicon
from phonewright.policy.risk.surroundings import field_name
from phonewright.routines.record.landmarks import is_a_new_page, lasting_texts
from phonewright.routines.steps import OPENING, PRESSES, SCROLLS, TYPING, Step
from phonewright.screen import FORM_ROLES, Element, Flag, Role, Screen, fold, has_words, plain
from phonewright.screen.effects import has_changed
from phonewright.screen.navigation import declines, is_back, is_tab, opens_a_menu, says_it_goes_on
from phonewright.screen.relocate import says_failure
from phonewright.screen.widgets.secret_entry import keypad_on, names_a_secret
from phonewright.screen.widgets.settable import switch_for

_SAVES = re.compile(r"(confirm|submit|save|apply)( \w+){0,2}|确[认定]\w{0,2}|提交\w{0,2}|保存")
_COMMITS = re.compile(
    rf"{_SAVES.pattern}|ok|done|(send|pay|transfer|place order|book|delete|remove|create|add|post|update)\b.{{0,20}}"
    r"|(立即)?(发送|支付|付款|转账|删除|创建|添加|发布|完成)"
)
_CLOSES = re.compile(r"close|dismiss|关闭")
#: Besides the outcomes that the risk rules know, in all their languages.
_SUCCEEDED = re.compile(r"\b(claimed|booked|applied|redeemed|collected|transferred|thank(s| you)|congratulations)\b|已")
_DENIAL = re.compile(
    r"\b(not|no|must|required|expired|already|pending|in progress|unavailable|exceed\w*|\w+n't)\b"
    r"|[不未没]|已过期|已存在|超时|中\W*$"
)
_UNREAD = Screen((), (1, 1))
_BY_THE_OWNER = ("request_human", "by_hand")


@dataclass(frozen=True)
class Walk:
    """The steps that a task made, and the screen that it ended on."""

    steps: Sequence[Step]
    last: Screen
    #: Unless the task is to sign in, that is only the way to where its work begins.
    counts_signing_in: bool = False
    installed: Sequence[App] = ()
    _same: dict[tuple[int, int], bool] = field(default_factory=dict, init=False, repr=False)

    def before(self, at: int) -> Screen:
        """The screen that a step was made on. After the last step, the last screen."""
        if at == len(self.steps):
            return self.last
        return self.steps[at].before or (at and self.steps[at - 1].after) or _UNREAD

    @cached_property
    def screens(self) -> list[Screen]:
        every = (screen for step in self.steps for screen in (step.before, *step.reads) if screen)
        return list(dict.fromkeys([*every, self.last]))

    @cached_property
    def app_names(self) -> list[str]:
        packages = {each.app for each in self.screens}
        names = [name for app in self.installed if app.package in packages for name in app.names]
        names += [name for each in packages for name in (*app_names.known().get(each, ()), *each.split(".")[1:])]
        return [*names, *(other for name in names for other in app_names.synonyms(name))]

    @cached_property
    def seen(self) -> Seen:
        titles = [title for screen in self.screens for title in lasting_texts(screen)[:1]]
        titles += [each.own_name for each in self.last.in_front if Flag.SELECTED in each.flags]
        switches = ((each, switch_for(self.last, each)) for each in self.last.in_front if each.words)
        return Seen(
            places=[*self.app_names, *titles],
            pressed=[each.own_name for step in self.steps if step.verb in PRESSES and (each := step.element())],
            typed=[str(step.entry.action.get("text", "")) for step in self.steps if step.verb in TYPING],
            shown=[part.text for screen in self.screens for each in screen.in_front for part in each.texts],
            switched_off=[each.words[0].text for each, box in switches if box and Flag.CHECKED not in box.flags],
        )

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
        return next((each for each in map(self.before, range(at, -1, -1)) if self.is_same_page(each, screen)), None)

    def only_leaves(self, at: int) -> bool:
        """Whether the step did no more than move on, as "Done" does on a receipt."""
        step = self.steps[at]
        name = element.own_name if (element := step.element()) else ""
        closes = lexicon().bland.fills(name) or lexicon().acknowledges.fills(name) or _CLOSES.fullmatch(plain(name))
        return not (step.was_risky or step.verb in TYPING) and (at not in self.acts or bool(closes))

    def _signs_in(self, at: int) -> bool:
        step = self.steps[at]
        screens = [self.before(at), *([self.before(at + 1)] if self._was_filled(at) else [])]
        return not step.was_risky and (step.verb in ("type_secret", "wait_for_otp") or any(map(_is_a_sign_in, screens)))

    def _acts(self, at: int) -> bool:
        step = self.steps[at]
        before = self.before(at)
        after = self.before(at + 1)
        stays = self.is_same_page(before, after)
        if step.verb in _BY_THE_OWNER or self._chooses_an_option(at):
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
            opens_an_editor = _brings_a_field(before, after) and not commits(element)
            return (is_a_button or has_changed(before, after)) and not opens_an_editor
        if earlier := self._page_under(at, after):
            # A choice closes its own page, and the page under it then shows that.
            return has_changed(earlier, after) or self._was_filled(at)
        is_a_button = element.role is Role.BUTTON and step.verb != "long_press"
        if self._was_filled(at) and is_a_button:
            return commits(element) or not has_a_way_out(after)
        # With nothing entered, a page that is new is only the next one, unless it says what has happened.
        is_named_after_it = any(has_words(title, element.own_name) for title in lasting_texts(after)[:1])
        leads_on = not is_a_button or says_it_goes_on(element) or is_named_after_it or before.app != after.app
        return not leads_on and _tells_of_success(before, after)

    def _chooses_an_option(self, at: int) -> bool:
        opener = self.steps[at - 1].element() if at and self.steps[at - 1].verb in PRESSES else None
        option = self.steps[at].element() if self.steps[at].verb in PRESSES else None
        return bool(opener and opener.role is Role.DROPDOWN and option and option.role in (Role.ITEM, Role.RADIO))

    def _page_under(self, at: int, screen: Screen) -> Screen | None:
        """That page as it was, if the task went further in from it. One that it backed out of is opened anew."""
        for earlier in range(at - 1, -1, -1):
            if self.is_same_page(page := self.before(earlier), screen):
                step = self.steps[earlier]
                element = step.element()
                was_left = step.entry.action.get("key") in ("back", "home") or step.verb in OPENING
                return None if was_left or (element and (is_back(element) or is_tab(page, element))) else page
        return None

    def _was_filled(self, at: int) -> bool:
        """Whether something was entered on this step's page since it was opened."""
        for earlier in range(at - 1, -1, -1):
            if not self.is_same_page(self.before(earlier), self.before(at)):
                return False
            step = self.steps[earlier]
            if step.verb in (*TYPING, "set_value", "wait_for_otp") and not is_search(step.element()):
                return True
        return False

    def _only_asks(self, at: int) -> bool:
        """Whether the step brought up a dialog, a form or a review, on which the deed is still to be done."""
        before = self.before(at)
        after = self.before(at + 1)
        if self.same_page_before(at, after):
            return False
        element = self.steps[at].element()
        buttons = [each for each in self._new_buttons(after) if commits(each)]
        if buttons and any(declines(each) for each in after.in_front):
            return True
        submits = self._was_filled(at) and element is not None and commits(element)
        is_a_sheet = has_a_way_out(after) or bool(buttons and _brings_a_field(before, after))
        if is_a_sheet and not (submits or _tells_of_success(before, after)):
            return self.steps[at].verb in PRESSES
        shown = " ".join(each.own_name for each in after.in_front if each.role is not Role.FIELD)
        is_a_review = (element and says_it_goes_on(element)) or any(has_words(shown, each) for each in self.typed(at))
        was_sent = element is not None and (commits(element) or self.steps[at].was_risky)
        return bool(is_a_review) and any(not was_sent or _saves(each) for each in buttons)

    def unpressed_button(self) -> Element | None:
        """The button that would commit the form on the last screen, where the last change was only made in it."""
        step = self.steps[self.acts[-1]]
        control = step.element()
        if step.verb not in (*PRESSES, "set_value") or (control and commits(control)):
            return None
        is_an_edit = step.verb == "set_value" or bool(control and control.role in FORM_ROLES)
        is_an_edit = is_an_edit or self._chooses_an_option(self.acts[-1])
        has_fields = any(not is_search(each) for each in self.last.in_front_by_role.get(Role.FIELD, ()))
        was_filled = has_fields and (is_an_edit or bool(self.typed()))
        # A bare "Add" belongs to the field beside it, and not to the whole form.
        buttons = [each for each in self._new_buttons(self.last) if self.typed() or fold(each.own_name) != "add"]
        return next(
            (b for b in buttons if (was_filled and commits(b)) or ((has_fields or is_an_edit) and _saves(b))), None
        )

    def _new_buttons(self, screen: Screen) -> list[Element]:
        """One that the app opened with is part of its toolbar, and waits for nothing."""
        opening = next((at for at, step in enumerate(self.steps) if step.verb in OPENING), None)
        first = () if opening is None else self.before(opening + 1).in_front
        always = {each.identity for each in first if not each.texts or each.box.top < screen.size[1] / 4}
        buttons = screen.in_front_by_role.get(Role.BUTTON, ())
        return [each for each in buttons if Flag.DISABLED not in each.flags and each.identity not in always]

    def is_same_page(self, one: Screen, other: Screen) -> bool:
        if (key := (id(one), id(other))) not in self._same:
            self._same[key] = one.app == other.app and (one == other or not is_a_new_page(one, other))
        return self._same[key]


def commits(button: Element) -> bool:
    return bool(_COMMITS.fullmatch(plain(button.own_name)))


def _saves(button: Element) -> bool:
    return bool(_SAVES.fullmatch(plain(button.own_name)))


def has_a_way_out(screen: Screen) -> bool:
    """Whether it is a sheet or a dialog, by its one button that closes it."""
    buttons = screen.in_front_by_role.get(Role.BUTTON, ())
    return sum(declines(each) or bool(_CLOSES.fullmatch(plain(each.own_name))) for each in buttons) == 1


def says_success(text: str) -> bool:
    is_an_outcome = wording.reports(lexicon(WordLists()), text) or _SUCCEEDED.search(plain(text))
    return bool(is_an_outcome) and not (says_failure(text) or _DENIAL.search(plain(text)) or text.endswith(("?", "？")))


def _tells_of_success(before: Screen, after: Screen) -> bool:
    new = (each for each in after.in_front if not each.is_control and fold(each.own_name) not in before.by_words)
    return any(says_success(each.own_name) for each in new)


def is_search(control: Element | None) -> bool:
    return control is not None and bool(lexicon(WordLists()).searches.spans(field_name(control)))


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
