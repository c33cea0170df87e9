"""Finding a remembered target on a changed screen, or declining to."""

from dataclasses import replace
from io import BytesIO

import pytest
from PIL import Image, ImageDraw
from support.dumps import button, field, line, node, pick, product_list, screen_of, text

from phonewright.errors import Ambiguous, NotFound
from phonewright.routines.heal.find_target import find_target, heal, thumbnail_of
from phonewright.routines.memory import Memory, RecordedTarget
from phonewright.screen.geometry import Box
from phonewright.screen.parse.android_xml import read_android_xml
from phonewright.screen.relocate import relocate, rules_out
from phonewright.screen.select.selector_for import selector_for


def page(*names, title="Account"):
    return screen_of(text(title, line(0)), *(button(name, line(at)) for at, name in enumerate(names, 2)))


def remember(screen, look=None, **target):
    element = pick(screen, **target)
    thumbnail = look and thumbnail_of(element, screen, lambda: look)
    recorded = RecordedTarget(
        "tap", selector_for(screen, element), screen, element.index, element.box.centre, look=thumbnail
    )
    return Memory.loads(Memory([recorded]).dumps(), "memory").targets[0]


def found(recorded, screen, photo=None):
    try:
        return find_target(recorded, screen).element
    except (NotFound, Ambiguous):
        match = heal(recorded, screen, photo=photo and (lambda: photo))
        return match and match.element


@pytest.mark.parametrize(
    ("was", "now"),
    [
        ("Claim", "Claim reward"),
        ("General settings", "General"),
        ("Notification", "Notifications"),
        ("Daily alert", "Daily reminder"),
        ("View demo", "Try the demo"),
        ("Inbox (3)", "Inbox (12)"),
        ("领取", "领取奖励"),
    ],
)
def test_a_reworded_target_is_found_though_it_has_moved(was, now):
    recorded = remember(page("Profile", was, "Help", "About"), text=was)
    assert found(recorded, page("Help", "Profile", "About", now)).name == now


@pytest.mark.parametrize(
    ("was", "now"),
    [
        ("Follow", "Unfollow"),
        ("Claim", "Claimed"),
        ("Turn on alerts", "Turn off alerts"),
        ("Clear", "Clear all"),
        ("Save", "Don't save"),
        ("Buy shares", "Sell shares"),
        ("Statements", "Offers"),
    ],
)
def test_what_stands_in_its_place_with_another_meaning_is_not_pressed(was, now):
    recorded = remember(page("Profile", was, "Help"), text=was)
    assert found(recorded, page("Profile", now, "Help")) is None


def test_an_element_that_is_known_to_be_something_else_is_no_candidate():
    recorded = remember(page("Claim", "Claim history", "Help"), text="Claim")
    assert found(recorded, page("Claim history", "Help")) is None


def test_two_that_are_as_likely_are_both_declined():
    recorded = remember(page("Claim", "Help", "About"), text="Claim")
    assert found(recorded, page("Claim points", "Claim voucher", "Help", "About")) is None


def test_a_new_row_that_could_be_either_of_two_lost_ones_is_neither():
    old = page("Profile", "Weekly digest", "Help", "Weekly report", "About")
    assert found(remember(old, text="Weekly digest"), page("Profile", "Weekly summary", "Help", "About")) is None


def test_a_button_follows_its_row_and_does_not_settle_for_the_next():
    def shop(*names):
        return screen_of(text("Products", line(0)), product_list(*names))

    recorded = remember(shop("Mint tea", "Green tea", "Cocoa"), id="add", inside="Green tea")
    assert found(recorded, shop("Green tea", "Cocoa", "Mint tea")).box.top == 100
    assert found(recorded, shop("Mint tea", "Black tea", "Cocoa")) is None


def test_a_telling_id_outlasts_a_change_of_words():
    def bar(words):
        return screen_of(text("Editor", line(0)), button(words, line(2), id="export_document"), button("Help", line(3)))

    assert found(remember(bar("Export"), text="Export"), bar("Get a copy")).name == "Get a copy"


def test_the_same_word_in_another_dialog_is_not_the_recorded_target():
    def dialog(question):
        return screen_of(text(question, line(8)), button("Cancel", line(9, 0, 400)), button("OK", line(9, 600)))

    recorded = remember(dialog("Use the dark theme?"), text="OK")
    with pytest.raises(NotFound, match="on another screen"):
        find_target(recorded, dialog("Join our mailing list?"))
    assert heal(recorded, dialog("Join our mailing list?")) is None


def test_a_password_field_is_never_healed_into_one_that_shows_its_text():
    def form(hint, **flags):
        return screen_of(text("Sign in", line(0)), field(line(2), hint=hint, **flags), button("Help", line(4)))

    recorded = remember(form("PIN", password=True), label="PIN")
    assert found(recorded, form("Your PIN", password=True)).hint == "Your PIN"
    assert found(recorded, form("PIN hint")) is None


def test_icons_that_only_their_pictures_tell_apart_are_found_by_them():
    def toolbar(*ids):
        boxes = [line(1, left, left + 100) for left in (700, 850)]
        icons = (node("ImageButton", box, id=name, clickable=True) for name, box in zip(ids, boxes, strict=True))
        return screen_of(text("Notes", line(0)), *icons, button("Archive", line(5)), button("Labels", line(6)))

    def photo(ring_at, cross_at, paper="white", ink="black"):
        image, file = Image.new("RGB", (1000, 2000), paper), BytesIO()
        draw = ImageDraw.Draw(image)
        draw.ellipse((ring_at + 20, 120, ring_at + 80, 180), outline=ink, width=8)
        draw.line((cross_at + 20, 120, cross_at + 80, 180, cross_at + 20, 180), fill=ink, width=8)
        image.save(file, "PNG")
        return file.getvalue()

    recorded = remember(toolbar("a1", "a2"), look=photo(700, 850), id="a1")
    assert found(recorded, toolbar("b7", "b8"), photo(850, 700, "black", "white")).id == "b8"
    assert found(recorded, toolbar("b7", "b8"), photo(0, 700)) is None


def listing(title, *rows):
    """A list of rows that can be tapped, each a name or a name and a second line."""

    def row(at, name, detail=""):
        parts = [text(name, line(at, 0, 500)), *[text(detail, line(at, 500))] * bool(detail)]
        return node("LinearLayout", line(at), *parts, clickable=True)

    built = (row(at, *each.split("|")) for at, each in enumerate(rows, 1))
    return screen_of(text(title, line(0)), node("ListView", (0, 100, 1000, 1900), *built, scrollable=True))


@pytest.mark.parametrize(
    ("title", "was", "now"),
    [
        ("Choose a recipient", "Ann", "Ann Smith"),
        ("Choose a recipient", "Ann Smith", "Ann"),
        ("Contacts", "Ann Smith", "Ann Jones"),
        ("Contacts", "Ann", "Anna"),
        ("联系人", "王丽", "王丽华"),
        ("Recent", "Ann|555 0101", "Ann Smith|555 0199"),
        ("Recent", "ann@example.com", "ann@mail.example.com"),
        ("Menu", "Green tea|$3.50", "Green tea cake|$9.00"),
        ("Recent", "Ann, 2 min ago", "Dee, 5 min ago"),
        ("Bills", "Invoice 1041", "Invoice 1042"),
        ("Cards", "Visa ••1234", "Visa ••9876"),
    ],
)
def test_a_person_a_product_or_an_amount_is_never_healed_into_another(title, was, now):
    recorded = remember(listing(title, "Bo", was, "Cy"), text=was.partition("|")[0])
    assert found(recorded, listing(title, "Bo", now, "Cy")) is None
    assert found(recorded, listing(title, "Cy", "Bo", was, now)).box.top == 300


@pytest.mark.parametrize(("was", "now"), [("Send to Ann", "Send to Ann Smith"), ("Ann", "Ann B")])
def test_nor_is_a_button_that_names_one(was, now):
    recorded = remember(page("Back", was, "Help", title="Transfer"), text=was)
    assert found(recorded, page("Back", now, "Help", title="Transfer")) is None


def test_a_command_on_such_a_page_is_still_healed():
    recorded = remember(page("Back", "Continue", "Help", title="Transfer"), text="Continue")
    assert found(recorded, page("Back", "Continue now", "Help", title="Transfer")).name == "Continue now"


@pytest.mark.parametrize(("other", "was", "now"), [("$10", "$25", "$250"), ("Golf 8:00", "Golf 9:00", "Golf 11:00")])
def test_one_of_a_series_is_known_by_its_figure(other, was, now):
    recorded = remember(listing("Choose", was, other), text=was)
    assert found(recorded, listing("Choose", now, other)) is None
    assert found(recorded, listing("Choose", now, other, was)).name == was


@pytest.mark.parametrize(
    ("was", "now"),
    [("June 21, 4:50 AM", "Tue, Jul 2, 5:05 PM"), ("Savings $1200", "Savings $980"), ("2 days", "1 day")],
)
def test_a_date_or_a_balance_that_has_moved_on_stops_nothing(was, now):
    recorded = remember(listing("Overview", "Bo", was, "Cy"), text=was)
    assert find_target(recorded, listing("Overview", "Bo", now, "Cy")).element.name == now


def test_a_telling_id_does_not_make_one_person_another():
    def recent(name):
        return screen_of(text("Recent", line(0)), button(name, line(2), id="last_payee"), button("Help", line(3)))

    assert found(remember(recent("Ann"), text="Ann"), recent("Anna")) is None


def test_a_namesake_is_not_told_from_the_first_by_its_place():
    recorded = remember(listing("Recent", "Bo", "Ann", "Cy"), text="Ann")
    assert found(recorded, listing("Recent", "Bo", "Ann", "Cy", "Ann")) is None


@pytest.mark.parametrize("holder", ["ListView", "LinearLayout"])
@pytest.mark.parametrize(("was", "now"), [("Ann", "Ann Smith"), ("Ann", "Dee"), ("Flat 12", "Flat 14")])
def test_a_button_does_not_settle_for_a_row_that_is_like_its_own(holder, was, now):
    def debts(*names):
        def row(at, name):
            parts = text(name, line(at, 0, 400)), text("$25", line(at, 400, 700)), button("Pay", line(at, 800))
            return node("LinearLayout", line(at), *parts)

        rows = (row(at, name) for at, name in enumerate(names, 1))
        return screen_of(text("Owed", line(0)), node(holder, (0, 100, 1000, 1900), *rows))

    recorded = remember(debts("Bo", was, "Cy"), text="Pay", inside=was)
    assert found(recorded, debts("Bo", now, "Cy")) is None
    assert found(recorded, debts(now, "Bo", "Cy", was)).box.top == 400


def test_the_same_figure_is_a_better_match_than_one_beside_it():
    old = page("Tip $10", "Tip $20", "Tip $30")
    assert heal(remember(old, text="Tip $20"), page("Tip $5", "Tip $15", "Tip $20")).element.name == "Tip $20"


def live(data, name, *swaps, without=(), down=((), 0)):
    """A live app's screen with other words, without some of its parts, or with some moved down."""
    screen = read_android_xml((data / "live" / f"{name}.xml").read_bytes())
    gone, moved = ({at for top in tops for at in screen.tree.subtree(top)} for tops in (without, down[0]))

    def changed(at, each):
        box = each.box._replace(top=each.box.top + down[1], bottom=each.box.bottom + down[1])
        each = each._replace(text=dict(swaps).get(each.text, each.text), box=box if at in moved else each.box)
        return each._replace(text="", description="", box=Box(0, 0, 0, 0)) if at in gone else each

    return replace(screen, nodes=tuple(changed(*each) for each in enumerate(screen.nodes)))


def at(screen, index):
    return next(each for each in screen.elements if each.index == index)


def moves_to(old, index, new, look=None):
    element = relocate(old, at(old, index), new, look)
    return element and element.index


def pictured(*indexes):
    return lambda element: 1.0 if element.index in indexes else 0.3


@pytest.mark.parametrize("name", ["林俊杰", "周杰倫 Fans", "Blink 182"])
def test_the_only_follow_button_is_not_that_of_another_row(data, name):
    old, new = live(data, "follow-unasked"), live(data, "follow-unasked", ("周杰倫", name))
    for before, after in ((old, new), (new, old)):
        assert moves_to(before, 23, after) is None
        assert rules_out(before, at(before, 23), after, at(after, 23))
    lower = live(data, "follow-unasked", ("青花瓷", "周"), down=([17], 203))
    assert moves_to(old, 23, lower) == 23
    assert not rules_out(old, at(old, 23), lower, at(lower, 23))


def test_nor_is_the_one_that_is_left_when_its_own_row_says_following(data):
    old, new = live(data, "nth-wrong-target"), live(data, "nth-wrong-target", without=[32])
    assert moves_to(old, 32, new) is None
    assert rules_out(old, at(old, 32), new, at(new, 39))


@pytest.mark.parametrize("clickable", [True, False])
def test_a_row_needs_no_list_and_no_other_row(clickable):
    def result(name, days=1):
        parts = text(name, line(3, 0, 400)), text(f"{days} days", line(3, 400, 700)), button("Follow", line(3, 800))
        return screen_of(
            text("Search", line(0)), button("Help", line(1)), node("View", line(3), *parts, clickable=clickable)
        )

    recorded = remember(result("Ann"), text="Follow")
    assert found(recorded, result("Bo")) is None
    assert found(recorded, result("Ann", days=2)).name == "Follow"


OTHER_ALARMS = [(f"0{hour}", f"1{hour}") for hour in ("4:30", "5:00", "6:00", "6:10", "6:20", "7:00")]
OTHER_SONG = ("搁浅", "Halo"), ("周杰伦", "Beyoncé")
OTHER_TIME = ("14", "03"), ("16", "05"), ("25", "41"), ("23小时59分钟后响铃", "2分钟后响铃"), ("04:30", "09:00")


@pytest.mark.parametrize(
    ("name", "icons", "swaps", "changes"),
    [
        ("fab-nth", [43], OTHER_ALARMS, {}),
        ("fab-nth", [43], OTHER_ALARMS, {"without": [45]}),
        ("fab-nth", [43], [], {"without": [21, 27, 33, 39]}),
        ("fab-nth", [43], [], {"without": [7, 8]}),
        ("fab-nth", [43, 14, 20], [], {"down": ([8], -60)}),
        ("icon-named-by-neighbour", [5, 7], [("微信", "微信(3)")], {}),
        ("wheel", [17, 22], OTHER_TIME, {}),
        ("nth-wrong-target", [62, 64, 73, 75], [], {"without": [40], "down": ([55, 66, 77], -698)}),
        ("nth-wrong-target", [62, 64], [], {"down": ([55], 248), "without": [66]}),
        ("nth-wrong-target", [93, 95], OTHER_SONG, {}),
        ("nth-wrong-target", [93, 95], OTHER_SONG, {"without": [17]}),
    ],
)
def test_a_wordless_icon_is_found_among_other_content(data, name, icons, swaps, changes):
    one, other = live(data, name), live(data, name, *swaps, **changes)
    for old, new in ((one, other), (other, one), (one, one)):
        for icon in icons:
            assert moves_to(old, icon, new) == moves_to(old, icon, new, lambda _: 1.0) == icon
            assert moves_to(old, icon, new, pictured()) is None
            assert [each for each in icons if not rules_out(old, at(old, icon), new, at(new, each))] == [icon]


@pytest.mark.parametrize(
    ("name", "icon", "swaps", "changes"),
    [
        ("nth-wrong-target", 62, [], {"without": [55], "down": ([66, 77], -248)}),
        ("nth-wrong-target", 64, [("歌曲 • Michael Jackson", "歌曲 • Tori Kelly")], {}),
        ("nth-wrong-target", 93, [], {"without": [86]}),
        ("fab-nth", 26, [("06:00", "06:30")], {}),
        ("fab-nth", 43, [], {"without": [43]}),
        ("wheel", 22, [], {"without": [13]}),
    ],
)
def test_an_icon_whose_row_or_bar_is_gone_is_not_found_in_another(data, name, icon, swaps, changes):
    old, new = live(data, name), live(data, name, *swaps, **changes)
    assert moves_to(old, icon, new) is None
    assert moves_to(old, icon, new, lambda _: 1.0) is None


def icon_bar(*icons, step=120):
    """Nodes 2 and up are the icons, each given by its attributes."""
    boxes = (line(0, 500 + place * step, 600 + place * step) for place in range(len(icons)))
    built = (node("ImageButton", box, clickable=True, **icon) for icon, box in zip(icons, boxes, strict=True))
    return screen_of(text("Notes", line(0, 0, 300)), *built, button("Archive", line(5)), button("Labels", line(6)))


def test_an_icon_that_may_have_moved_is_picked_only_by_its_picture():
    old, new = icon_bar({}, {}), icon_bar({}, {}, {})
    assert moves_to(old, 3, new) is None
    assert moves_to(old, 3, new, pictured(4)) == 4
    assert moves_to(old, 3, new, pictured(2, 4)) is None


@pytest.mark.parametrize(("was", "now"), [("", "Search"), ("Search", ""), ("Search", "Find a note")])
def test_an_icon_keeps_its_picture_when_its_description_changes(was, now):
    old, new = icon_bar({}, {"label": was}), icon_bar({}, {"label": now})
    assert moves_to(old, 3, new, pictured(3)) == 3
    assert moves_to(old, 3, new, pictured()) is None
    assert moves_to(old, 3, new) is None


def test_the_same_picture_does_not_excuse_the_opposite_description():
    assert moves_to(icon_bar({"label": "Like"}), 2, icon_bar({"label": "Unlike"}), pictured(2)) is None


def test_a_rebuilt_icon_font_is_not_one_icon_turning_into_another():
    old = icon_bar({"text": "\ue001", "id": "search"}, {"text": "\ue002", "id": "play"})
    assert moves_to(old, 3, icon_bar({"text": "\ue011", "id": "a1"}, {"text": "\ue012", "id": "a2"})) == 3
    assert moves_to(old, 3, icon_bar({"text": "\ue001", "id": "a1"}, {"text": "\ue012", "id": "a2"})) is None


def test_a_tick_and_a_cross_may_be_described_in_other_words():
    old = icon_bar({"label": "cancel"}, {"label": "ok"})
    new = icon_bar({"label": "Discard changes"}, {"label": "Confirm changes"})
    assert [moves_to(old, icon, new) for icon in (2, 3)] == [2, 3]
    assert moves_to(old, 3, icon_bar({"label": "Confirm changes"}, {"label": "Discard changes"})) is None


def test_a_renamed_toolbar_button_stays_with_its_note():
    def notes(label, *titles):
        def note(top, title):
            edit = node("Button", line(top, 800, 900), label=label, clickable=True)
            head = node("View", line(top), edit, text(title, line(top, 0, 500)))
            return node("View", (0, top * 100, 1000, top * 100 + 600), head, text("Some words", line(top + 2)))

        return screen_of(text("Wiki", line(0)), *(note(1 + 6 * place, title) for place, title in enumerate(titles)))

    for old in (notes("edit", "Ideas"), notes("edit", "Ideas", "Trip")):
        edit = at(old, 4)
        assert relocate(old, edit, notes("Edit this note", "Trip", "Ideas")).box.top == 700
        assert relocate(old, edit, notes("Edit this note", "Trip")) is None


def test_a_figure_with_a_description_is_known_by_the_description():
    def budget(planned, spent):
        cells = button(planned, line(2, 0, 400), label="Plan for food"), button(spent, line(2, 500), label="Spending")
        return screen_of(text("Budget", line(0)), *cells)

    assert moves_to(budget("60.00", "-45.00"), 2, budget("45.00", "-60.00")) == 2


def test_a_blank_picker_is_known_by_its_label_when_it_shows_words():
    def form(**shown):
        def part(top, label, words):
            return node(
                "View", (0, top * 100, 1000, top * 100 + 200), text(label, line(top)), button(words, line(top + 1))
            )

        return screen_of(text("New entry", line(0)), *(part(2 + 2 * n, *each) for n, each in enumerate(shown.items())))

    old = form(Payee="", Category="")
    assert relocate(old, at(old, 4), form(Category="Pick one", Payee="Who was paid?")).name == "Who was paid?"
    assert moves_to(old, 4, form(Account="Pick one", Category="")) is None
