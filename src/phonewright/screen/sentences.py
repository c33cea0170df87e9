"""Texts that a page splits over several nodes, and that a person reads as one."""

import re
from collections.abc import Sequence
from itertools import pairwise

from phonewright.screen.element import Element
from phonewright.screen.tree import Role, Tree

#: In heights of a line: the widest gap between two parts, and the widest at which they are one word.
_SPACE = 0.5
_NO_SPACE = 0.1
_NO_SPACE_BEFORE = re.compile(r"[,.;:!?)](?!\w)|[\u3000-\u9fff]")
_FIGURE_SEAM = re.compile(r"[$€£¥+.,-]\d|\d[.,%]|[+-][$€£¥]")

Sentence = tuple[Element, ...]


def sentences(tree: Tree, elements: Sequence[Element]) -> list[Sentence]:
    runs: list[list[Element]] = []
    for element in elements:
        if runs and _continues_line(tree, runs[-1][-1], element):
            runs[-1].append(element)
        else:
            runs.append([element])
    return [tuple(run) for run in runs if len(run) > 1]


def text_of(sentence: Sequence[Element]) -> str:
    """Join a sentence's parts, with no space where a figure or a sign was split off, as in "$" "12" ".50"."""
    text = sentence[0].own_name
    for first, second in pairwise(sentence):
        touches = abs(second.box.left - first.box.right) <= min(first.box.height, second.box.height) * _NO_SPACE
        # A space may lie inside either box, so two words or two numbers stay apart.
        splits_figure = touches and _FIGURE_SEAM.fullmatch(text[-1] + second.own_name[0])
        text += second.own_name if splits_figure or _NO_SPACE_BEFORE.match(second.own_name) else f" {second.own_name}"
    return text


def _continues_line(tree: Tree, first: Element, second: Element) -> bool:
    # A text with an id is a thing of its own, such as the value beside a caption.
    if not all(each.role is Role.TEXT and each.texts and not (each.id or each.label) for each in (first, second)):
        return False
    if tree.nodes[first.index].parent != tree.nodes[second.index].parent or first.flags != second.flags:
        return False
    line = min(first.box.height, second.box.height)
    gap = second.box.left - first.box.right
    # A part that wraps has the box of all its lines, which overlaps the part beside it.
    wraps = first.box.overlap(second.box).area and first.box.height != second.box.height
    return first.box.shares_row(second.box) and bool(wraps or -line * _NO_SPACE <= gap <= line * _SPACE)
