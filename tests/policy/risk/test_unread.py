"""What the rules cannot read asks where a screen could commit, and passes elsewhere."""

from dataclasses import replace

import pytest
from support.risk_pages import MENU, button, centre, field, page, text, view

from phonewright.devices.inputs import Key, Press, Stroke, Text, Touch
from phonewright.policy.risk.inputs import assess
from phonewright.policy.risk.lexicon import lexicon
from phonewright.screen.tree import Flag, Role

ENTER = Press(Key.ENTER)
# Finnish is not covered.
FINNISH_MENU = [button(name, width=200) for name in "Etusivu Haku Viestit Asetukset Ohje Kieli Tiedot".split()]


def risk_of(screen, what):
    return assess(screen, what, lexicon(), screen.focused_field)


def tap(screen, name):
    return risk_of(screen, Touch(centre(screen, name)))


def row(*labels, height=200):
    width = 1080 // len(labels)
    return [
        button(label, left=at * width, width=width, height=height, beside=at > 0) for at, label in enumerate(labels)
    ]


def gap(height):
    return view(Role.LAYOUT, height=height)


@pytest.mark.parametrize("label", ["Hand in my notice", "Extend time", "Accept the job", "Maksa", "ክፈል", "➤", ""])
def test_a_main_button_that_is_not_known_to_be_harmless_asks(label):
    assert tap(page(*MENU, button(label, id="a1")), "a1")


@pytest.mark.parametrize("label", ["Opening hours", "Choose a florist", "View florists", "✕"])
def test_unknown_words_pass_as_the_object_of_a_harmless_verb_or_the_subject_of_a_page(label):
    assert tap(page(*MENU, button(label)), label) is None


def test_unknown_words_pass_on_rows_tiles_and_small_buttons():
    names = ["Whitlock", "Okafor", "Lindqvist"]
    assert not any(tap(page(*MENU, *map(button, names)), name) for name in names)
    assert not any(tap(page(*MENU, *row(*names)), name) for name in names)
    assert tap(page(*MENU, button("Okafor", width=200, left=800)), "Okafor") is None


def test_a_name_passes_among_the_few_options_under_a_filter():
    screen = page(gap(400), text("Choose a contact"), field("", ""), button("Okafor"), button("Whitlock"))
    assert tap(screen, "Okafor")
    *others, last = screen.nodes
    touching = last._replace(box=last.box._replace(top=others[-1].box.bottom))
    assert tap(replace(screen, nodes=(*others, touching)), "Okafor") is None


def test_the_button_beside_cancel_asks_however_small_it_is():
    screen = page(*MENU, button("Cancel", left=500, width=200), button("Disband", left=750, width=200, beside=True))
    assert tap(screen, "Disband")
    assert tap(screen, "Cancel") is None


def test_buttons_that_are_stacked_like_rows_are_still_buttons():
    assert tap(page(*MENU, button("Disband"), button("Mute"), button("Cancel")), "Disband")
    assert risk_of(page(field("Title", "Hi", focused=True), button("Send"), button("Help"), button("Back")), ENTER)


def test_in_a_language_that_is_not_covered_a_small_button_asks_too():
    assert tap(page(button(description="Poista", id="a1", left=900, width=160), *FINNISH_MENU), "a1")
    assert tap(page(*FINNISH_MENU, button("Poista", width=200, left=800)), "Poista")


@pytest.mark.parametrize(
    ("said", "asks"),
    [
        ("Disband the team?", True),
        ("Your number moves to the new carrier tonight", True),
        ("Kaikki kuvat poistetaan", True),
        ("ሁሉም ፎቶዎች ይሰረዛሉ", True),
        ("Turn on dark mode?", False),
        ("Your changes have been saved", False),
    ],
)
def test_a_yes_passes_only_where_the_proposal_is_known_to_be_harmless(said, asks):
    assert bool(tap(page(gap(400), text(said), button("OK")), "OK")) == asks


def test_a_yes_on_a_form_is_for_what_was_entered():
    assert tap(page(gap(400), text("Give the new list a name"), field("Name", "Tea"), button("OK")), "OK") is None


@pytest.mark.parametrize(("hint", "left"), [("Kirjoita tähän", 900), ("", 900), ("اكتب هنا يا صديقي", 20)])
def test_an_icon_after_a_filled_field_asks_whichever_way_the_row_runs(hint, left):
    def icon(draft):
        composer = field(hint, draft, left=200, width=660), button(id="a1", left=left, width=120, beside=True)
        return tap(page(*MENU, *composer), "a1")

    assert "Moi" in icon("Moi").reason
    assert icon("") is None


@pytest.mark.parametrize("hint", ["Search", "City", "Tìm kiếm"])
def test_an_icon_after_a_field_that_is_known_to_be_harmless_passes(hint):
    screen = page(*MENU, field(hint, "Oslo", width=800), button(id="a1", left=900, width=120, beside=True))
    assert tap(screen, "a1") is None


def test_the_far_corner_of_the_top_bar_may_send_a_filled_form():
    def corner(label, draft):
        return tap(page(button(label, id="a1", left=900, width=160), *MENU, field("Message", draft)), "a1")

    assert corner("", "See you at 8")
    assert corner("Toot", "See you at 8")
    assert corner("", "") is None


def test_back_is_in_the_other_corner_of_a_mirrored_page():
    corners = button(id="a1", left=0, width=140), button(id="a2", left=940, width=140, beside=True)
    screen = page(*corners, text("3 محدد", left=600, width=300, beside=True), *MENU)
    assert tap(screen, "a1")
    assert tap(screen, "a2") is None


def test_a_swipe_along_an_unread_strip_asks():
    def across(*views):
        screen = page(gap(900), *views)
        y = screen.nodes[-1].box.centre[1]
        return risk_of(screen, Stroke((100, y), (1000, y), 0.4))

    assert across(text("Pyyhkäise maksaaksesi"))
    assert across(text("Slide to disband"))
    assert across(text("Photos from the holiday")) is None


def test_enter_asks_on_a_form_that_cannot_be_read():
    assert risk_of(page(gap(400), field("Viesti", "Moi", focused=True)), ENTER)
    assert risk_of(page(*MENU, field("Name", "Kim", focused=True), button("Hand in my notice")), ENTER)
    assert risk_of(page(*MENU, field("Name", "Kim", focused=True), button("Next")), ENTER) is None


def test_a_pin_under_a_sum_asks_in_a_language_that_is_not_covered():
    def typed(*said):
        pin = view(Role.FIELD, flags={Flag.FOCUSED, Flag.PASSWORD})
        return risk_of(page(*map(text, said), pin), Text("1234"))

    assert typed("Hyväksy maksu", "49,90 €")
    assert typed("Kirjaudu sisään") is None


@pytest.mark.parametrize("role", [Role.ITEM, Role.BUTTON])
def test_enter_does_not_press_a_row_of_a_list(role):
    task = view(Role.CHECKBOX, width=100), view(role, "Buy milk", flags={Flag.CLICKABLE}, left=160, beside=True)
    draft = field("New task", "Call Kim", focused=True)
    assert risk_of(page(draft, *task), ENTER) is None
    assert risk_of(page(draft, *task, button("Buy now")), ENTER)


def test_a_tile_passes_only_if_the_next_page_must_ask_for_the_details():
    def tile(label, *above):
        return tap(page(*MENU, *above, *row("Cards", label, "Offers", "Help")), label)

    assert [tile(label) for label in ("Transfer", "Top up", "Chuyển tiền", "Pay")] == [None] * 4
    assert all(map(tile, ("Delete", "Send", "Pay Okafor", "Pay $20", "Pay and delete")))
    assert tile("Pay", text("Total"), text("$42.10"))
    assert tile("Pay", text("Electricity"), text("$42.10"))
    assert tile("Pay", text("Balance"), text("$42.10")) is None
    assert tile("Transfer", field("Recipient", "Kim"))
    assert tile("Transfer", text("3 selected"))


def test_confirm_passes_on_a_picker_and_not_where_it_books():
    def confirm(*said):
        picker = view(Role.LAYOUT, kind="android.widget.DatePicker", height=600)
        return tap(page(*map(text, said), picker, *row("Cancel", "Confirm", height=100)), "Confirm")

    assert confirm("Choose a date") is None
    assert confirm("Book a table")
    assert confirm("Choose a date", "$42.10")
    assert tap(page(text("Choose a date"), *row("Cancel", "Confirm", height=100)), "Confirm")
