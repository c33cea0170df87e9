"""Reading uiautomator's and Appium's dumps, whole and damaged."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.dumps import WHOLE, button, dump, field, line, node, screen_of, text

from phonewright.errors import UnreadableDump
from phonewright.screen.geometry import Box
from phonewright.screen.model import Screen, screen_from_json, screen_to_json
from phonewright.screen.parse.android_xml import read_android_xml
from phonewright.screen.render import render
from phonewright.screen.tree import Flag, Role

SIMPLE = dump(button("确定 OK", line(1), id="ok"))
APPIUM = b"""<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>
<hierarchy index="0" class="hierarchy" rotation="1" width="2000" height="950">
  <android.widget.FrameLayout class="android.widget.FrameLayout" package="com.example" bounds="[0,0][2000,1000]">
    <android.widget.EditText class="android.widget.EditText" text="Email" showing-hint="true" bounds="[0,0][900,90]"/>
    <android.widget.Button text="Go" clickable="true" enabled="false" displayed="true" bounds="[0,100][900,200]"/>
    <android.widget.Button text="Later" clickable="true" displayed="false" bounds="[0,200][900,300]"/>
  </android.widget.FrameLayout>
</hierarchy>"""


def names(xml):
    return [element.name for element in read_android_xml(xml).elements]


def nested(levels):
    return b"<hierarchy>%s<node text='deep' bounds='[0,0][9,9]'/>%s</hierarchy>" % (
        b"<node bounds='[0,0][9,9]'>" * (levels - 1),
        b"</node>" * (levels - 1),
    )


def test_a_uiautomator_dump_gives_the_app_the_size_and_the_controls():
    screen = read_android_xml(SIMPLE)
    (element,) = screen.elements
    assert (screen.app, screen.size, screen.rotation) == ("com.example", (1000, 2000), 0)
    assert (element.role, element.name, element.id, element.box) == (Role.BUTTON, "确定 OK", "ok", line(1))


def test_an_appium_source_gives_the_same_model():
    screen = read_android_xml(APPIUM)
    email, go = screen.elements
    assert (screen.app, screen.size, screen.rotation) == ("com.example", (2000, 1000), 1)
    assert (email.role, email.hint, email.value) == (Role.FIELD, "Email", "")
    assert (go.role, Flag.DISABLED in go.flags) == (Role.BUTTON, True)


@pytest.mark.parametrize(
    "saved",
    [
        SIMPLE + b"UI hierchary dumped to: /dev/tty\n",
        b"WARNING: linker: unused DT entry\r\n" + SIMPLE,
        b"\xef\xbb\xbf" + SIMPLE,
        SIMPLE.decode().encode("utf-16"),
        SIMPLE.replace(b"><", b">\r\r\n<"),
        dump(text("earlier", line(1))) + SIMPLE,
    ],
    ids=["status line", "noise before", "BOM", "UTF-16", "line ends", "the last of two"],
)
def test_a_dump_is_read_however_it_was_saved(saved):
    assert names(saved) == ["确定 OK"]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (b"&#55357;&#56832; hi", "😀 hi"),
        (b"half &#55357;", "half �"),
        (b"a&#0;b\x01c", "a.b.c"),
        (b"caf\xe9", "caf�"),
        (b"Tom &amp; Jerry &lt;3 &amp;#38;", "Tom & Jerry <3 &#38;"),
    ],
)
def test_characters_that_xml_cannot_hold_do_not_cost_the_screen(written, read):
    assert names(dump(text("WORDS", line(1))).replace(b"WORDS", written)) == [read]


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        (b"", "no <hierarchy>"),
        (b"ERROR: could not get idle state.", "no <hierarchy>"),
        (b"\x89PNG\r\n\x1a\n", "no <hierarchy>"),
        (SIMPLE[:-40], "cut off"),
        (SIMPLE + SIMPLE[:-40], "cut off"),
        (SIMPLE.replace(b"</node>", b"", 1), "not well-formed"),
    ],
)
def test_a_broken_dump_is_an_error_with_its_cause(broken, cause):
    with pytest.raises(UnreadableDump, match=cause) as raised:
        read_android_xml(broken)
    assert raised.value.remedy


def test_a_dump_over_16_mib_is_refused_and_one_just_under_is_read():
    padded = SIMPLE.ljust(16 * 2**20)
    assert names(padded) == ["确定 OK"]
    with pytest.raises(UnreadableDump, match="16 MiB"):
        read_android_xml(padded + b" ")


def test_a_thousand_levels_are_read():
    assert '"deep"' in render(read_android_xml(nested(1000)))


@pytest.mark.parametrize("levels", [1001, 200_000])
def test_more_than_a_thousand_levels_are_refused(levels):
    with pytest.raises(UnreadableDump, match="1,000 levels"):
        read_android_xml(nested(levels))


def test_entities_are_never_expanded(tmp_path):
    private = tmp_path / "private"
    private.write_text("private words")
    declared = f'<!DOCTYPE hierarchy [<!ENTITY x SYSTEM "{private.as_uri()}">]>'.encode()
    with pytest.raises(UnreadableDump) as raised:
        read_android_xml(declared + dump(text("WORDS", line(1))).replace(b"WORDS", b"&x;"))
    assert "private words" not in str(raised.value)


@pytest.mark.parametrize(
    "xml", [b'<hierarchy rotation="0"/>', b"<hierarchy></hierarchy>", dump(node("android.view.SurfaceView", WHOLE))]
)
def test_an_empty_tree_says_so(xml):
    assert "The tree is empty" in render(read_android_xml(xml))


def test_a_password_is_never_read_in_the_clear():
    screen = screen_of(field(line(1), "hunter2", "Password", password=True))
    assert screen.elements[0].value == "•••••••"
    assert "hunter2" not in json.dumps(screen_to_json(screen))


@given(st.lists(st.tuples(st.integers(0, len(APPIUM) - 1), st.binary(max_size=3)), min_size=1, max_size=4))
def test_damage_gives_a_screen_or_a_clear_error(changes):
    damaged = bytearray(APPIUM)
    for at, replacement in changes:
        damaged[at : at + 1] = replacement
    with suppress(UnreadableDump):
        assert render(read_android_xml(bytes(damaged)))


def test_a_stored_screen_comes_back_equal():
    nodes = screen_of(field(line(1), "é", "Name", focused=True), button("OK", line(2), drawing_order=3)).nodes
    state = {"rotation": 3, "keyboard": Box(0, 9, 5, 20), "awake": False, "locked": True, "lock_has_pin": True}
    for screen in (Screen(nodes, (5, 20), "a.b", "a.b.Main", **state), Screen((), (0, 0), unreadable="why")):
        again = screen_from_json(json.loads(json.dumps(screen_to_json(screen))))
        assert (again, render(again)) == (screen, render(screen))
