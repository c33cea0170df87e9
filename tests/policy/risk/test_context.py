"""Labels that are harmless as a rule, on forms, menus and dialogs with more than one control."""

import pytest
from support.risk_pages import MENU, button, centre, field, page, text, view

from phonewright.devices.inputs import Key, Press, Touch
from phonewright.policy.risk.inputs import assess
from phonewright.policy.risk.lexicon import lexicon
from phonewright.screen import Flag, Role


def tap(screen, name):
    return assess(screen, Touch(centre(screen, name)), lexicon())


def form(*views):
    return page(view(Role.LAYOUT, height=400), *views, *MENU)


@pytest.mark.parametrize(
    ("hint", "save", "cancel"),
    [
        ("New password", "Continue", "Cancel"),
        ("Nova senha", "Salvar", "Cancelar"),
        ("Новый номер телефона", "Изменить", "Отмена"),
        ("新しい暗証番号", "変更する", "キャンセル"),
        ("Tageslimit", "Speichern", "Abbrechen"),
    ],
)
def test_saving_a_new_credential_or_limit_asks_by_tap_or_by_enter(hint, save, cancel):
    screen = form(field(hint, "4711", focused=True), button(save), button(cancel))
    assert tap(screen, save)
    assert assess(screen, Press(Key.ENTER), lexicon())
    assert tap(screen, cancel) is None


def test_the_tick_of_a_password_form_asks_and_its_eye_does_not():
    tick = button(id="check", left=940, width=100)
    eye = button(id="toggle", left=940, width=100, beside=True)
    screen = page(tick, view(Role.LAYOUT, height=400), field("New password", "4711", width=880), eye, *MENU)
    assert tap(screen, "check")
    assert tap(screen, "toggle") is None


@pytest.mark.parametrize("label", ["Continue", "Next", "Sign in", "Change email"])
def test_a_sign_in_form_asks_nothing(label):
    fields = field("Email", "sam@example.org"), field("Password", "4711")
    assert tap(form(*fields, button(label), text("New here? Email us"), button("Reset password")), label) is None


def test_adding_a_review_asks_once_there_is_a_draft():
    assert tap(form(field("Your review", "Lovely staff"), button("Add review", width=300)), "Add review")
    assert tap(form(text("Reviews"), button("Add review", width=300)), "Add review") is None


@pytest.mark.parametrize("label", ["Sair", "Esci", "Выйти", "Keluar", "خروج"])
def test_the_bare_word_for_signing_out_asks_as_a_row(label):
    assert tap(form(view(Role.ITEM, label, flags={Flag.CLICKABLE})), label)


def test_a_way_out_that_repeats_the_question_is_the_yes_unless_another_button_is():
    question = text("Закрыть вклад досрочно?")
    assert tap(page(question, button("Отмена"), button("Закрыть")), "Закрыть")
    assert tap(page(question, button("Отмена"), button("Закрыть")), "Отмена") is None
    assert tap(page(question, button("Да"), button("Закрыть")), "Закрыть") is None
