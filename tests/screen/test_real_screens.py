"""Every captured Android screen."""

import json
import statistics

import pytest

from phonewright.screen.model import screen_from_json, screen_to_json
from phonewright.screen.parse.android_xml import read_android_xml
from phonewright.screen.render import render
from phonewright.screen.select.match import find
from phonewright.screen.select.selector import parse_selector
from phonewright.screen.select.selector_for import selector_for
from phonewright.screen.touch import element_at, tap_point
from phonewright.screen.tree import Flag, Role
from phonewright.screen.view import advance
from phonewright.screen.words import quote


@pytest.fixture(scope="module")
def screens(data):
    files = [file for folder in ("screens", "pairs") for file in sorted((data / folder).rglob("*.xml"))]
    assert files
    return {file.relative_to(data).as_posix(): read_android_xml(file.read_bytes()) for file in files}


def test_every_dump_is_read_with_all_its_nodes(screens, data):
    for name, screen in screens.items():
        last_dump = (data / name).read_bytes().rpartition(b"<hierarchy")[2]
        assert len(screen.nodes) >= last_dump.count(b" bounds=") > 0, name


def test_the_median_screen_is_under_520_characters(screens):
    assert statistics.median(len(render(s)) for name, s in screens.items() if name.startswith("screens/")) < 520


def test_no_visible_word_is_lost(screens):
    for name, screen in screens.items():
        shown = render(screen)
        strings = {s.strip() for n in screen.nodes if n.visible for s in (n.text, n.description, n.hint)}
        assert [each for each in strings if quote(each)[1:-1] not in shown] == [], name


def test_no_control_is_lost(screens):
    for name, screen in screens.items():
        controls = {
            index
            for index, node in enumerate(screen.nodes)
            if node.visible and (node.role is Role.FIELD or node.flags & {Flag.CLICKABLE, Flag.CHECKABLE})
        }
        assert controls <= {element.index for element in screen.elements if element.is_control}, name


def test_each_control_has_a_selector_that_finds_just_it(screens):
    for name, screen in screens.items():
        for control in (element for element in screen.in_front if element.is_control):
            selector = parse_selector(json.loads(json.dumps(selector_for(screen, control).to_json())))
            assert [match.element for match in find(screen, selector)] == [control], f"{name}: {selector}"


def test_a_tap_aimed_at_a_button_is_received_by_it_or_by_a_part_of_it(screens):
    for name, screen in screens.items():
        for control in (element for element in screen.elements if Flag.CLICKABLE in element.flags):
            if control.takes_taps and (point := tap_point(screen, control, control.box)):
                hit = element_at(screen, point)
                is_inert = Flag.CLICKABLE not in hit.flags
                assert is_inert or hit.index in screen.tree.subtree(control.index), f"{name}: {control.name}"


def test_a_stored_screen_is_unchanged_and_keeps_its_refs(screens):
    for name, screen in screens.items():
        again = screen_from_json(json.loads(json.dumps(screen_to_json(screen))))
        assert again == screen, name
        view = advance(None, screen)[0]
        later, change, _ = advance(view, again)
        assert screen.gap or (change, later.refs) == ("none", view.refs), name
