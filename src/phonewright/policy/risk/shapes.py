"""What a control's place and size say about it, in any language."""

import re
from dataclasses import dataclass
from functools import cached_property

from phonewright.policy.risk.spelling import runs_right_to_left, terms
from phonewright.screen import Element, Flag, Role, Screen
from phonewright.screen.widgets.calendars import calendar_on

# A dialog has few things to press.
_MOST_DIALOG_CONTROLS = 6
# As shares of the screen's width and height.
_NARROWEST_MAIN_BUTTON = 0.3
_LOWEST_BUTTON = 0.03
_TALLEST_BUTTON = 0.1
_BAR = 1 / 7
_MOST_LABEL_PARTS = 3
_FEWEST_ALIKE = 3
_MOST_STACKED_BUTTONS = 4
_LONGEST_MENU = 10
_PICKER = re.compile("(?:date|time|number)_?picker", re.IGNORECASE)
_LIST_OF_ROWS = re.compile("RecyclerView|ListView|Table|CollectionView")
_INPUT_ROLES = (Role.FIELD, Role.CHECKBOX, Role.RADIO, Role.DROPDOWN, Role.WHEEL, Role.SLIDER)


def has_one_text(control: Element) -> bool:
    """Whether it has no more than a label. An icon font's character beside it is no second text."""
    return sum(bool(terms(part.text)) for part in control.texts) <= 1 and len(control.texts) <= _MOST_LABEL_PARTS


@dataclass
class Shapes:
    """Tells a screen's dialogs, main buttons, rows, tiles and bars apart."""

    screen: Screen

    @cached_property
    def controls(self) -> list[Element]:
        """The controls in front, without a backdrop that only closes what lies on it."""
        most = self.screen.box.area / 2
        return [e for e in self.screen.in_front if e.takes_taps and (e.words or e.box.area < most)]

    @cached_property
    def is_dialog(self) -> bool:
        """A dialog, or a page with as little to press as one."""
        return len(self.controls) <= _MOST_DIALOG_CONTROLS

    @cached_property
    def is_modal(self) -> bool:
        """Whether what is in front is a small window, or a sheet laid over a page."""
        windows = [node.box for node in self.screen.nodes if node.parent < 0]
        floats = all(box.top > self.screen.size[1] * _BAR / 2 or box.left > 0 for box in windows)
        return floats or bool(self.screen.tree.behind)

    @cached_property
    def has_inputs(self) -> bool:
        return any(element.role in _INPUT_ROLES for element in self.screen.in_front) or self.has_picker

    @cached_property
    def has_picker(self) -> bool:
        """Whether it shows wheels, a calendar or a clock to choose from."""
        return (
            any(element.role is Role.WHEEL for element in self.screen.in_front)
            or any(node.visible and _PICKER.search(f"{node.kind} {node.id}") for node in self.screen.nodes)
            or calendar_on(self.screen) is not None
        )

    @cached_property
    def may_be_mirrored(self) -> bool:
        return any(runs_right_to_left(part.text) for element in self.screen.in_front for part in element.words)

    def is_main_button(self, control: Element) -> bool:
        return control.role is Role.BUTTON and (self.is_dialog or self.is_wide(control)) and not self.is_tab(control)

    def ends_the_page(self, control: Element) -> bool:
        """Whether it is what a page leads up to: a wide button that is one of two, or the last of more."""
        return control in self._wide_buttons and (
            len(self._wide_buttons) < _FEWEST_ALIKE or control.box.shares_row(self._wide_buttons[-1].box)
        )

    @cached_property
    def _wide_buttons(self) -> list[Element]:
        lowest = max(self.screen.size) * _LOWEST_BUTTON
        wide = [e for e in self.controls if e.role is Role.BUTTON and self.is_wide(e) and e.box.height >= lowest]
        wide = [e for e in wide if has_one_text(e) and not (self.is_in_top_bar(e) or self.is_tab(e))]
        return sorted(wide, key=lambda each: each.box.bottom)

    def is_wide(self, control: Element) -> bool:
        return control.box.width >= self.screen.size[0] * _NARROWEST_MAIN_BUTTON

    def stands_alone(self, control: Element) -> bool:
        """Whether it has a button's size, and is not one of a menu's or a list's many."""
        is_low = control.box.height <= max(self.screen.size) * _TALLEST_BUTTON
        return is_low and not (self.is_listed(control) or self.is_tile(control) or self.is_tab(control))

    def is_listed(self, control: Element) -> bool:
        """Whether it is a row, or is repeated in each of a list's rows."""
        return control.role is Role.ITEM or len(self.column(control)) >= _FEWEST_ALIKE

    def is_an_option(self, control: Element) -> bool:
        """Whether it is one of a few rows that touch, under a field that narrows them down."""
        box = control.box
        touches = any(box.top == e.box.bottom or box.bottom == e.box.top for e in self.column(control))
        fields = [e for e in self.screen.in_front if e.role is Role.FIELD]
        is_plain_view = not self.screen.nodes[control.index].kind.endswith("Button")
        return touches and is_plain_view and len(fields) == 1 and fields[0].box.bottom <= box.top

    def is_content(self, control: Element) -> bool:
        """Whether it is surely a list's row or a part of one. A form may stack a few buttons like rows."""
        tree = self.screen.tree
        node = tree.nodes[control.index]
        if node.kind.endswith("Button"):
            return any(e.role is Role.CHECKBOX and control.box.holds(e.box.centre) for e in self.controls)
        rows = {e.index for e in self.controls if e.role is Role.ITEM}
        return (
            not rows.isdisjoint(tree.lineage(control.index))
            or (node.parent >= 0 and bool(_LIST_OF_ROWS.search(tree.nodes[node.parent].kind)))
            or self.is_a_choice(control)
            or len(self.column(control)) > _MOST_STACKED_BUTTONS
        )

    def is_section(self, control: Element) -> bool:
        """Whether it is a tall row with a title, a description and buttons of its own, which are what is pressed."""
        is_tall = control.box.height > max(self.screen.size) * _TALLEST_BUTTON
        if not (control.role is Role.ITEM and is_tall and len(control.texts) > 1):
            return False
        inside = self.screen.tree.subtree(control.index)[1:]
        return sum(e.index in inside and bool(e.texts) for e in self.controls) >= _FEWEST_ALIKE

    def is_tile(self, control: Element) -> bool:
        """Whether it is one of a row of pictures with captions, as on an app's home page."""
        return control.box.height * 2 > control.box.width and len(self._row(control)) >= _FEWEST_ALIKE

    def is_tab(self, control: Element) -> bool:
        """Whether it is in a row that has one chosen, or in a bar of equal parts along the bottom of a page."""
        row = self._row(control)
        width, height = self.screen.size
        is_bar = sum(e.box.width for e in row) >= width * 0.9 and control.box.bottom >= height * (1 - _BAR)
        return self.is_beside_chosen(control) or (len(row) >= _FEWEST_ALIKE and is_bar and not self.is_modal)

    def is_beside_chosen(self, control: Element) -> bool:
        row = self._row(control)
        return len(row) >= _FEWEST_ALIKE and sum(Flag.SELECTED in e.flags for e in row) == 1

    def is_in_a_grid(self, control: Element) -> bool:
        return self.is_tile(control) and len(self.column(control)) > 1

    @cached_property
    def has_tabs(self) -> bool:
        return any(control.role is Role.TAB or self.is_tab(control) for control in self.controls)

    def is_a_choice(self, control: Element) -> bool:
        """Whether it is a row with a box to tick, or one of more rows than a menu has."""
        ticks = (e for e in self.controls if e.role in (Role.CHECKBOX, Role.RADIO) and e.box.shares_row(control.box))
        is_tickable = self.screen.nodes[control.index].kind.endswith("CheckedTextView")
        return is_tickable or any(ticks) or (control.role is Role.ITEM and len(self._alike(control)) > _LONGEST_MENU)

    def is_a_stepper(self, field: Element) -> bool:
        """Whether it is a small number between two buttons."""
        level = [e.box.centre[0] for e in self.controls if e.role is Role.BUTTON and e.box.shares_row(field.box)]
        is_between = bool(level) and min(level) < field.box.left and max(level) > field.box.right
        return is_between and field.value.isdigit() and not self.is_wide(field)

    def holds_others(self, control: Element) -> bool:
        return any(control.box.holds(e.box.centre) and e.box.area < control.box.area for e in self.screen.in_front)

    def is_in_top_bar(self, element: Element) -> bool:
        return element.box.bottom <= self.screen.size[1] * _BAR

    def is_in_a_bar(self, control: Element) -> bool:
        return self.is_in_top_bar(control) or control.box.top >= self.screen.size[1] * (1 - _BAR * 1.5)

    def is_where_back_goes(self, control: Element) -> bool:
        width = self.screen.size[0]
        reach = width - control.box.left if self._is_mirrored else control.box.right
        return reach <= width / 5 and self.is_in_top_bar(control)

    def is_in_far_corner(self, control: Element) -> bool:
        width = self.screen.size[0]
        reach = control.box.right if self._is_mirrored else width - control.box.left
        return reach <= width / 3 and self.is_in_top_bar(control)

    @cached_property
    def _is_mirrored(self) -> bool:
        """Right-to-left text does not prove that the layout is mirrored. The side that the title is on does."""
        titles = [e for e in self.screen.in_front if e.texts and not e.is_control and self.is_in_top_bar(e)]
        return self.may_be_mirrored and (not titles or titles[0].box.centre[0] >= self.screen.size[0] * 0.48)

    def fields_beside(self, control: Element) -> list[Element]:
        return [e for e in self.screen.in_front if e.role is Role.FIELD and e.box.shares_row(control.box)]

    def follows(self, control: Element, field: Element) -> bool:
        """Whether it comes after the field on their row, which is where Send goes."""
        middle = field.box.centre[0]
        return middle < control.box.left or (self.may_be_mirrored and control.box.right < middle)

    def column(self, control: Element) -> list[Element]:
        sides = (control.box.left, control.box.right)
        return list({e.box.top: e for e in self._alike(control) if (e.box.left, e.box.right) == sides}.values())

    def _alike(self, control: Element) -> list[Element]:
        kind = self.screen.nodes[control.index].kind
        return [e for e in self.controls if e.role is control.role and self.screen.nodes[e.index].kind == kind]

    def _row(self, control: Element) -> list[Element]:
        box = control.box
        level = [e for e in self._alike(control) if e.box.shares_row(box)]
        alike = [e for e in level if abs(e.box.width - box.width) + abs(e.box.height - box.height) <= box.width / 8]
        return list({e.box.left: e for e in alike}.values())
