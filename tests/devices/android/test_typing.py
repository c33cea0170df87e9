"""Any text arrives intact and runs nothing, and the owner's keyboard comes back."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import phonewright
from phonewright.devices.inputs import Text
from phonewright.errors import UsageError

SEARCH, SEARCH_POINT = {"id": "search"}, (540, 380)
ADB_KEYBOARD = "com.android.adbkeyboard/.AdbIME"
AWKWARD = [
    *"'\"`$\\;&|<>(){}[]*?!#~% s-",
    "%s",
    "$(wm size 500x500)",
    "`wm size 500x500`",
    "; wm size 500x500",
    "$HOME",
]
ASCII = st.lists(st.sampled_from(AWKWARD) | st.characters(min_codepoint=32, max_codepoint=126), max_size=24)
ANY = st.lists(st.sampled_from([*AWKWARD, "\n", "\t"]) | st.characters(exclude_categories=["Cc", "Cs"]), max_size=24)


def typed(sim):
    return sim.state()["fields"]["search"]


def keyboards(sim):
    return {name: value for name, value in sim.state()["settings"].items() if "input_method" in name}


@settings(max_examples=150)
@given((ASCII | ANY).map("".join))
@example("a$a #b %s %%s 100% sure")
@example("-d 1 --help")
@example("%" * 199 + " s%s" + "'" * 450)
def test_any_text_arrives_intact_and_runs_nothing(sim, device, shell, text):
    sim.reset()
    shell.script("am start -n com.example.shop/.Main; input tap {} {}".format(*SEARCH_POINT))
    before = keyboards(sim)
    sim.clear_log()
    with device.prepare(Text(text)) as send:
        send()
    assert typed(sim) == text
    assert {command[0] for command in sim.commands()} <= {"input", "am", "ime", "pm", "settings", "dumpsys", "getprop"}
    assert [each["key"] for each in sim.inputs() if each["kind"] != "text"] == ["MOVE_END"]
    assert (keyboards(sim), shell.run("ls", "/data/local/tmp").text) == (before, "")


@settings(max_examples=25)
@given((ASCII | ANY).map("".join))
@example("  ")
def test_any_text_replaces_the_last_and_is_read_back(sim, phone, start, text):
    start("shop")
    result = phone.type_text(text, **SEARCH)
    assert (result.status, typed(sim)) == ("done", text), str(result)


@pytest.mark.parametrize("android", [7, 14])
@pytest.mark.parametrize("text", ["green tea", "绿茶 é 😀", "two\nlines"])
def test_a_field_is_focused_and_filled_and_the_keyboard_is_put_back(sim, phone, start, android, text):
    sim.configure(android=android)
    start("shop")
    before = keyboards(sim)
    assert phone.type_text(text, **SEARCH).status == "done"
    assert (typed(sim), keyboards(sim)) == (text, before)
    assert sim.state()["apps"]["com.example.shop"]["query"] == ""


def test_append_goes_after_the_text_wherever_the_cursor_was_and_clear_empties(sim, phone, start):
    start("shop")
    phone.type_text("green", **SEARCH)
    phone.tap(at=(140, 380))
    assert phone.type_text(" tea", append=True).status == "done"
    assert typed(sim) == "green tea"
    phone.tap(at=(140, 380))
    assert phone.clear_text(**SEARCH).status == "done"
    assert typed(sim) == ""


@pytest.mark.parametrize("character", ["'", "😀"])
def test_the_longest_text_can_replace_another(sim, phone, start, character):
    start("shop")
    for text in ("x" * 5000, character * 5000):
        assert phone.type_text(text, **SEARCH).status == "done"
        assert typed(sim) == text


@pytest.mark.parametrize("text", ["bell\x07", "half \ud83d", "x" * 5001], ids=["control", "surrogate", "long"])
def test_text_that_no_keyboard_can_type_is_a_usage_error(sim, phone, start, text):
    start("shop")
    with pytest.raises(UsageError):
        phone.type_text(text, **SEARCH)
    assert sim.inputs() == []


def test_with_no_field_in_focus_nothing_is_typed(sim, phone, start):
    start("shop")
    assert (phone.type_text("tea").error.code, sim.inputs()) == ("no_focus", [])


def test_a_keyboard_that_the_owner_chose_or_enabled_stays_so(sim, shell, phone, start):
    start("shop")
    for verb in ("enable", "set"):
        shell.run("ime", verb, ADB_KEYBOARD)
        before = keyboards(sim)
        assert phone.type_text(f"é {verb}", **SEARCH).status == "done"
        assert keyboards(sim) == before


def test_the_keyboard_is_put_back_when_the_link_breaks_while_typing(sim, phone, start):
    start("shop")
    before = keyboards(sim)
    sim.fault("cut_after", "am broadcast", times=1)
    assert phone.type_text("é", **SEARCH).status == "unknown"
    assert (typed(sim), keyboards(sim)) == ("é", before)


def test_the_next_session_puts_back_a_keyboard_that_the_last_could_not(sim, start):
    start("shop")
    before = keyboards(sim)
    sim.fault("cut_before", "ime disable", times=1)
    with phonewright.connect("sim") as first:
        first.type_text("é", **SEARCH)
    assert keyboards(sim)["default_input_method"] == ADB_KEYBOARD
    with phonewright.connect("sim") as second:
        second.key("home")
    assert keyboards(sim) == before


def test_a_restore_that_the_phone_refuses_is_tried_again(sim, device, start):
    start("shop", SEARCH_POINT)
    before = keyboards(sim)
    with device.prepare(Text("é")):
        sim.fault("ime_denied")
    sim.clear_faults()
    with device.prepare(Text("a")):
        assert keyboards(sim) == before
