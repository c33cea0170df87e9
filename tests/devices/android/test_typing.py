"""Any text arrives intact and runs nothing, and the owner's keyboard comes back."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import phonewright
from phonewright.devices.android import keyboard
from phonewright.devices.inputs import Text
from phonewright.errors import UsageError
from phonewright.sim.core.phone import PINYIN_KEYBOARD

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


@pytest.fixture
def pinyin(shell):
    shell.script(f"ime enable {PINYIN_KEYBOARD}; ime set {PINYIN_KEYBOARD}")


def test_letters_get_past_a_pinyin_keyboard_without_a_broadcast(sim, phone, start, pinyin):
    start("shop")
    before = keyboards(sim)
    assert phone.type_text("Espresso", **SEARCH).status == "done"
    assert (typed(sim), keyboards(sim)) == ("Espresso", before)
    assert "am" not in [command[0] for command in sim.commands()]


@pytest.mark.parametrize(("text", "label"), [("40211873", "Customer number"), ("hunter2", "PIN")])
def test_digits_and_passwords_need_no_other_keyboard(sim, phone, start, pinyin, text, label):
    start("bank")
    assert phone.type_text(text, label=label).status == "done"
    assert (text in sim.state()["fields"].values(), "ime" in [each[0] for each in sim.commands()]) == (True, False)


@pytest.mark.parametrize("lack", [lambda sim: sim.configure(adb_keyboard=False), lambda sim: sim.fault("ime_denied")])
def test_with_no_way_past_the_keyboard_the_keys_are_tried_and_read_back(sim, phone, start, pinyin, lack):
    lack(sim)
    start("shop")
    assert phone.type_text("OK", **SEARCH).status == "done"
    assert (phone.type_text("Espresso", **SEARCH).error.code, typed(sim)) == ("text_mismatch", "E")


GBOARD = "com.google.android.inputmethod.latin/com.android.inputmethod.latin.LatinIME"
SUBTYPE = "rank=1 item=ImeSubtypeListItem{mImeName=Gboard mSubtypeId=1 mIsSystemLocale=false mIsSystemLanguage=false}"


@pytest.mark.parametrize(
    ("said", "composes"),
    [
        ([GBOARD, "en-US", ""], False),
        ([GBOARD, "kok-IN", ""], False),
        ([GBOARD, "zh-Hans-CN", ""], True),
        ([GBOARD, "en-US", SUBTYPE], True),
        (["com.sohu.inputmethod.sogou.xiaomi/.SogouIME", "en-US", ""], True),
        ([ADB_KEYBOARD, "zh-CN", ""], False),
        (["null", "zh-CN", ""], False),
    ],
)
def test_which_keyboards_are_trusted_with_letters(monkeypatch, said, composes):
    monkeypatch.setattr(keyboard, "run_each", lambda *scripts: [f"{each}\n" for each in said])
    assert keyboard.may_compose(None) == composes


def test_the_keyboard_changes_only_after_the_tap_that_was_aimed_under_the_owners(sim, phone, start):
    start("bank")
    phone.type_text("2468", label="PIN")
    sim.clear_log()
    assert phone.type_text("é", label="Customer number").status == "done"
    steps = [each[:2] for each in sim.commands() if each[:2] in (["input", "tap"], ["ime", "set"], ["am", "broadcast"])]
    assert [verb for _, verb in steps] == ["tap", "set", "broadcast", "set"]


def test_an_adb_keyboard_that_does_not_listen_is_named_and_nothing_is_erased(sim, phone, start, monkeypatch):
    monkeypatch.setattr(keyboard, "_BINDING_SECONDS", 0)
    sim.configure(android=16)
    sim.fault("old_adb_keyboard")
    start("shop")
    phone.type_text("tea", **SEARCH)
    before = keyboards(sim)
    result = phone.type_text("é", **SEARCH)
    assert (result.status, "v2.5-dev" in result.error.remedy) == ("failed", True)
    assert (typed(sim), keyboards(sim)) == ("tea", before)


@pytest.mark.parametrize("android", [9, 12, 13])
def test_append_goes_after_the_last_line(sim, phone, start, shell, android):
    sim.configure(android=android)
    start("shop")
    phone.type_text("one\ntwo\nthree", **SEARCH)
    shell.run("input", "tap", 140, 380)
    assert (phone.type_text("!", append=True).status, typed(sim)) == ("done", "one\ntwo\nthree!")
