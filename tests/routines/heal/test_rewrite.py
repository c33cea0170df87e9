"""A repair changes the selector, and leaves the rest of what the author wrote."""

# ruff: noqa: E501
import pytest

from phonewright.routines.rewrite import Rewriter
from phonewright.screen.select.selector import Selector

OLD, NEW = Selector(label="Näme"), Selector(id="name")


@pytest.mark.parametrize(
    ("code", "line", "verb", "expected"),
    [
        ('x = "é"; tap(label="Näme")  # why\n', 1, "tap", 'x = "é"; tap(id="name")  # why\n'),
        ('type_text(PARAMS["a"], label="Näme", append=True)', 1, "type_text", 'type_text(PARAMS["a"], id="name", append=True)'),
        ('if True:\n    long_press(\n        label="Näme",\n        seconds=2,\n    )\nkey("back")', 2, "long_press", 'if True:\n    long_press(id="name", seconds=2)\nkey("back")'),
        ('scroll_until(label="Näme")\ntap(label="Näme")\ntap(label="Näme")', 2, "tap", 'scroll_until(id="name")\ntap(id="name")\ntap(label="Näme")'),
    ],
)  # fmt: skip
def test_a_selector_that_is_written_out_is_replaced(code, line, verb, expected):
    rewriter = Rewriter(code)
    assert rewriter.reselect(line, verb, OLD, NEW)
    assert str(rewriter) == expected


@pytest.mark.parametrize("code", ["tap(label=name)", "tap(**where)", 'press(label="Näme")', 'tap(label="Other")'])
def test_any_other_is_left_alone(code):
    rewriter = Rewriter(code)
    assert not rewriter.reselect(1, "tap", OLD, NEW)
    assert str(rewriter) == code


@pytest.mark.parametrize(
    ("code", "line", "expected"),
    [
        ("for _ in range(2):\n\tx = [\n\t\tread_text('a'),\n\t]", 3, "for _ in range(2):\n\tnew()\n\tx = [\n\t\tread_text('a'),\n\t]"),
        ("if a: tap('b')", 1, "if a: tap('b')"),
        ("if a:\n    pass\nelif read_text('b'):\n    pass", 3, "if a:\n    pass\nelif read_text('b'):\n    pass"),
    ],
)  # fmt: skip
def test_a_line_is_added_only_where_it_keeps_the_codes_meaning(code, line, expected):
    rewriter = Rewriter(code)
    rewriter.insert_before(line, "new()")
    assert str(rewriter) == expected
