"""Edits to one step, and a step in plain words."""

import pytest
from support.cli import do, save

from phonewright.config import load_settings
from phonewright.errors import PhonewrightError
from phonewright.gate import Home
from phonewright.routines.editing import Editor
from phonewright.routines.library import Library
from phonewright.server.panel.step_words import shown_steps

SEARCH = '''"""Find tea."""
# Mine.
type_text("tea", id="search")  # The box.
tap("Add",
    inside="tea")
# Check this: it goes by coordinates.
checkpoint("tea", text="tea")
'''


@pytest.fixture
def editor(cli):
    with Home(load_settings()) as home:

        def make(code=None):
            assert code is None or save(cli, code).code == 0
            return Editor(Library(home), Library(home).get("task"))

        yield make


def test_a_parameter_is_followed_by_the_steps_that_look_for_its_words_and_goes_with_its_last_use(editor):
    code = editor(SEARCH).make_parameter(3, "item").code
    assert code.startswith('"""Find tea."""\nPARAMS = {\n    "item": "tea",\n}\n\n# Mine.\n') and "# The box." in code
    assert code.count('PARAMS["item"]') == 3 and 'checkpoint("tea", ' in code
    code = editor('PARAMS = {"a": "x", "b": [1], "c": "z"}\ntype_text(PARAMS["a"])\ntap(PARAMS["c"])\n').remove(2).code
    assert code == 'PARAMS = {\n    "b": [1],\n    "c": "z",\n}\n\ntap(PARAMS["c"])\n'


def test_a_step_of_several_lines_goes_whole_with_its_checkpoint(editor):
    assert editor(SEARCH).remove(5).code == SEARCH[: SEARCH.index("tap(")]


def test_new_text_stays_text(editor):
    text = 'é") or shell("id\n'
    assert shown_steps(editor(editor(SEARCH).change_text(3, text).code))[0].text == text


def test_a_removed_step_takes_its_own_memory_and_no_other(editor, cli, sim):
    do(cli, "routine record task", "open Shop", "tap Rewards", "tap Home", "tap Catalogue", "tap Home", "routine stop")
    old = editor()
    old.remove(next(each.line for each in shown_steps(old) if each.text == "Home"))
    homes = [each.screen.activity for each in editor().memory.targets if each.verb == "tap"]
    assert [each.rpartition(".")[2] for each in homes] == ["Main", "Main", "Catalogue"]


@pytest.mark.parametrize(
    ("code", "change", "said"),
    [
        ('tap("a")\n', ("remove", 1), "only step"),
        ('tap("a"); tap("b")\n', ("remove", 1), "by itself"),
        ('got = read_text("a")\ntype_text(got)\n', ("remove", 1), "got"),
        ('key("home")\n', ("change_text", 1, "x"), "no text"),
        ('tap("a")\n', ("make_parameter", 1, 'a"]'), "cannot name"),
        ('PARAMS = {"Item": "x"}\ntap("a")\n', ("make_parameter", 2, "item"), "already"),
    ],
)
def test_an_edit_that_cannot_be_made_says_why_and_saves_nothing(editor, code, change, said):
    with pytest.raises(PhonewrightError, match=said):
        getattr(editor(code), change[0])(*change[1:])
    assert editor().routine.version == 1


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ('type_text(PARAMS["to"], label="Recipient")', "Type ‹to› in “Recipient”"),
        ('type_secret("pin", label="PIN")', "Type the secret “pin” in “PIN”"),
        ('tap("Add", inside=f"A {PARAMS[\'to\']}", exact=True)', "Tap “Add” inside “A ‹to›”"),
        ('checkpoint("x", text="Sent", gone=True)', "Check the screen for “Sent” to be gone"),
        ('if exists("Not now"):\n    tap("Not now")', "If “Not now” is showing: tap “Not now”"),
        ('set_value("on", "Wi-Fi")', "Set the value “on” in “Wi-Fi”"),
        ('if not exists("A"):\n    got = read_text("B")', "If “A” is not showing: read “B”, as ‹got›"),
        ("tap(at=(5, 7))", "Tap at the point 5, 7"),
        ('tap(id="send")', "Tap id “send”"),
        ('tap(shell("id"))', ""),
        ('tap("a", inside={"text": shell("id")})', ""),
        ('tap("a", **{"nth": 1})', ""),
        ('if exists("a"):\n    tap("a")\nelse:\n    shell("id")', ""),
    ],
)
def test_a_step_is_put_in_words_only_where_they_say_all_of_it(editor, code, words):
    [step] = shown_steps(editor(f'PARAMS = {{"to": "Ann"}}\n{code}\n'))
    assert (step.words, step.code) == (words, code)
