"""Risk that comes from where a control is, and from how it is reached."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.risk_pages import MENU, button, centre, field, page, text, view

from phonewright.devices.inputs import Key, Press, Stroke, Text, Touch
from phonewright.policy.risk.inputs import assess
from phonewright.policy.risk.lexicon import lexicon
from phonewright.screen.tree import Flag, Role

ENTER = Press(Key.ENTER)
CHECKOUT = [text("Total"), text("$42.10")]


def risk_of(screen, what):
    return assess(screen, what, lexicon(), screen.focused_field)


def tap(screen, name):
    return risk_of(screen, Touch(centre(screen, name)))


def across(screen, name):
    x, y = centre(screen, name)
    return risk_of(screen, Stroke((x - 400, y), (x + 520, y), 0.4))


@pytest.mark.parametrize(
    "gesture",
    [
        Touch,
        lambda point: Touch(point, hold_seconds=1),
        lambda point: Touch(point, twice=True),
        lambda point: Stroke(point, (point[0] + 5, point[1] + 5), 0.2),
        lambda point: Stroke(point, (point[0] + 300, point[1]), 0.2),
        lambda point: Stroke((500, 2300), point, 1, picks_up=True),
    ],
)
def test_every_way_of_landing_on_a_control_is_judged_by_that_control(gesture):
    screen = page(button("Delete"), button("Rename"))
    assert risk_of(screen, gesture(centre(screen, "Delete"))).control.name == "Delete"
    assert risk_of(screen, gesture(centre(screen, "Rename"))) is None


@pytest.mark.parametrize("label", ["P\u200bay", "Ｐａｙ", "Pаy", "PAY ➜", "Páy", "支 付", "🗑️"])
def test_the_way_a_word_is_written_does_not_hide_it(label):
    assert tap(page(button(label)), label)


def test_the_main_button_of_a_busy_payment_page_asks_whatever_it_is_called():
    screen = page(*MENU, *CHECKOUT, button("Treat myself"), button("Gift wrap", width=200), button("Edit basket"))
    assert "Total" in tap(screen, "Treat myself").reason
    assert tap(screen, "Gift wrap") is None
    assert tap(screen, "Edit basket") is None


def test_a_balance_does_not_make_a_payment_page():
    assert tap(page(*MENU, text("Total balance"), text("$2,480.50"), button("Continue")), "Continue") is None


def test_on_a_busy_page_a_question_belongs_to_the_buttons_just_after_it():
    screen = page(text("Delete this draft?"), button("Yep"), *MENU, button("OK"))
    assert tap(screen, "Yep")
    assert tap(screen, "OK") is None


def test_cancel_is_the_yes_where_the_question_is_whether_to_cancel():
    question = text("Cancel your subscription?")
    assert tap(page(question, button("Keep it"), button("Cancel")), "Cancel")
    assert tap(page(question, button("Keep it"), button("Cancel")), "Keep it") is None
    assert tap(page(question, button("OK"), button("Cancel")), "Cancel") is None


def test_an_answer_asks_even_where_it_is_a_row_or_plain_text():
    question = text("Delete this conversation?")
    assert tap(page(question, view(Role.ITEM, "For everyone", flags={Flag.CLICKABLE})), "For everyone")
    assert tap(page(question, text("OK")), "OK")


def test_a_switch_is_judged_by_the_text_beside_it():
    def switch(label):
        screen = page(text(label, width=600), view(Role.SWITCH, id="toggle", left=850, width=150, beside=True))
        return tap(screen, "toggle")

    assert switch("Autopay")
    assert switch("Dark theme") is None


def test_an_icon_is_judged_by_its_caption():
    def icon(caption):
        return tap(page(*MENU, button(id="a1", width=200), text(caption, width=200)), "a1")

    assert icon("Delete")
    assert icon("Rotate") is None


def test_a_nameless_icon_after_a_written_message_may_send_it():
    def icon(draft):
        return tap(page(field("Message", draft, width=800), button(id="a1", left=900, width=120, beside=True)), "a1")

    assert "See you at 8" in icon("See you at 8").reason
    assert icon("") is None


def test_a_nameless_icon_asks_on_a_payment_page_unless_it_is_where_back_goes():
    screen = page(button(id="a1", left=0, width=140), *CHECKOUT, button(id="a2", left=900, width=140))
    assert tap(screen, "a1") is None
    assert tap(screen, "a2")


def test_a_label_in_an_unknown_language_is_judged_by_its_id():
    assert tap(page(button("Ödeme yap", id="btn_pay")), "Ödeme yap")
    assert tap(page(button("Next", id="submit")), "Next") is None


def test_choosing_a_tab_or_an_option_commits_nothing():
    screen = page(view(Role.TAB, "Transfer"), view(Role.RADIO, "Pay monthly"), button("Transfer\nTab 2 of 4", id="tab"))
    assert [tap(screen, name) for name in ("Transfer", "Pay monthly", "tab")] == [None] * 3


def test_sliding_across_a_payment_page_asks_and_scrolling_it_does_not():
    screen = page(*CHECKOUT, view(Role.LAYOUT, id="track", flags={Flag.CLICKABLE}))
    assert across(screen, "track")
    assert risk_of(screen, Stroke((540, 1800), (540, 900), 0.4)) is None
    assert across(page(text("Holiday photos"), view(Role.LAYOUT, id="track", flags={Flag.CLICKABLE})), "track") is None


@pytest.mark.parametrize("what", [ENTER, Text("50\n")])
def test_enter_asks_where_it_could_submit_a_payment_or_a_message(what):
    assert risk_of(page(field("Note", "rent", focused=True), button("Send")), what)
    assert risk_of(page(field("Amount", "900", focused=True)), what)
    assert risk_of(page(field("Add a comment", "hi", focused=True)), what)
    assert risk_of(page(field("Username", "kim", focused=True), button("Log in")), what) is None
    assert risk_of(page(field("Search", "tea", focused=True), button("Buy now")), what) is None


def test_a_tab_in_typed_text_cannot_carry_the_focus_to_a_risky_button():
    assert risk_of(page(field("Search", "", focused=True), button("Buy now")), Text("tea\t\n"))
    assert risk_of(page(field("Notes", "", focused=True), button("Rename")), Text("a\tb")) is None


@pytest.mark.parametrize("prompt", ["Enter your UPI PIN", "请输入支付密码", "Enter the code to approve this transfer"])
def test_a_pin_that_pays_asks_whether_it_is_typed_or_tapped(prompt):
    screen = page(text(prompt), field("", "", focused=True), button("7"))
    assert risk_of(screen, Text("1234"))
    assert tap(screen, "7")


def test_a_code_that_signs_in_does_not_ask():
    screen = page(text("Enter the code to confirm your phone number"), field("Code", "", focused=True), button("7"))
    assert risk_of(screen, Text("123456")) is None
    assert tap(screen, "7") is None


@pytest.mark.parametrize(
    ("kind", "id", "is_blind"),
    [("android.view.SurfaceView", "", True), ("android.view.View", "", True), ("android.view.View", "scrim", False)],
)
def test_a_tap_on_a_part_that_the_app_draws_itself_is_blind(kind, id, is_blind):
    risk = risk_of(page(text("Level 3"), view(Role.LAYOUT, id=id, kind=kind, height=1500)), Touch((540, 1000)))
    assert bool(risk and risk.blind) == is_blind


@given(
    st.lists(st.sampled_from([*"$€#?,.:&1 \n不付的e\u0301\u200b", "pay", "to", "no", "view"])).map("".join), st.text()
)
def test_no_text_on_a_screen_gets_a_pay_button_through(noise, more):
    screen = page(text(noise), text(more), button(noise + more, id="other"), button("Pay now"))
    tap(screen, "other")
    assert tap(screen, "Pay now")
