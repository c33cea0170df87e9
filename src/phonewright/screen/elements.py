"""From nodes to elements: keep every word and control, merge what belongs together, drop the layout."""

from collections import defaultdict
from collections.abc import Sequence

from phonewright.screen.element import FORM_ROLES, Element, Part
from phonewright.screen.geometry import Box
from phonewright.screen.tree import Flag, Node, Role, Tree
from phonewright.screen.widgets.wheels import wheel_at
from phonewright.screen.words import fold, tokens

# A clickable layout with more text than this, or more of the screen, is a backdrop rather than a button.
_MOST_MERGED_TEXTS = 6
_MOST_MERGED_AREA = 0.4
_MOST_TAB_AREA = 0.1
# Labels are close to their control in document order; a fixed window keeps the work linear.
_NEIGHBOUR_WINDOW = 8
_LONGEST_LABEL = 60


def elements_of(tree: Tree, screen: Box) -> tuple[Element, ...]:
    nodes = tree.nodes
    screen_area = screen.area
    controls: dict[int, Role] = {}
    owners = [-1] * len(nodes)
    members: dict[int, list[int]] = defaultdict(list)
    sizeless: dict[int, list[int]] = defaultdict(list)
    wheels: dict[int, str] = {}
    loose: list[int] = []
    for index, node in enumerate(nodes):
        owner = owners[node.parent] if node.parent >= 0 else -1
        if node.visible and (wheel := wheel_at(tree, index, screen)):
            controls[index] = Role.WHEEL
            wheels[index] = wheel.value
            owner = -1
        elif node.visible and (role := _control_role(tree, index, within_control=owner >= 0)):
            controls[index] = role
            owner = -1 if role is Role.LIST else index
        elif node.visible:
            merges = owner >= 0 and node.role not in (Role.PROGRESS, Role.WEB)
            (members[owner] if merges else loose).append(index)
        elif owner >= 0 and node.has_words and Flag.HIDDEN not in node.flags:
            sizeless[owner].append(index)
        owners[index] = -1 if node.role is Role.WEB else owner

    elements = []
    for index, role in controls.items():
        inner = members[index]
        if _is_backdrop(nodes[index], [nodes[i] for i in inner if nodes[i].has_words], screen_area):
            loose += inner
            inner = []
        element = _element(nodes, index, role, inner)
        element.value = wheels.get(index, element.value)
        if not element.words and len(sizeless[index]) == 1 and element.box.area < screen_area * _MOST_TAB_AREA:
            # A tab bar gives the labels that it does not draw no size.
            label = nodes[sizeless[index][0]]
            element.texts = _parts([(label.text or label.description or label.hint, element.box)])
        # A list's wordless wrapper around the real control is not a second control.
        if element.words or role is not Role.ITEM or _pressable(nodes[index]) or len(tree.subtree(index)) == 1:
            elements.append(element)
    for index in loose:
        node = nodes[index]
        if node.has_words or node.role is Role.PROGRESS:
            role = node.role if node.role in (Role.IMAGE, Role.PROGRESS, Role.WEB) else Role.TEXT
            elements.append(_element(nodes, index, role, []))
    elements.sort(key=lambda element: element.index)
    for element in elements:
        element.is_behind = element.index in tree.behind

    for position, element in enumerate(elements):
        is_backdrop = element.role not in FORM_ROLES and element.box.area > screen_area * _MOST_MERGED_AREA
        needs_name = (element.takes_taps or element.role is Role.WHEEL) and not (element.texts or element.descriptions)
        if needs_name and not is_backdrop:
            around = elements[max(0, position - _NEIGHBOUR_WINDOW) : position + _NEIGHBOUR_WINDOW + 1]
            neighbour = _nearest_label(tree, element, around)
            element.neighbour = "" if fold(neighbour) == fold(element.hint) else neighbour
    return tuple(elements)


def _pressable(node: Node) -> bool:
    return Flag.CLICKABLE in node.flags or Flag.LONG_CLICKABLE in node.flags


def _control_role(tree: Tree, index: int, *, within_control: bool) -> Role | None:
    node = tree.nodes[index]
    if node.role in FORM_ROLES or node.role in (Role.TAB, Role.ITEM):
        return node.role
    if Flag.CHECKABLE in node.flags:
        return Role.CHECKBOX
    if Flag.SCROLLABLE in node.flags or (node.role is Role.LIST and _pressable(node)):
        return Role.LIST
    if _pressable(node):
        in_list = node.parent >= 0 and tree.nodes[node.parent].role is Role.LIST
        return Role.ITEM if in_list and node.role is not Role.BUTTON and len(tree.subtree(index)) > 1 else Role.BUTTON
    # Compose puts a wordless, inert Button inside the node that takes the tap.
    return Role.BUTTON if node.role is Role.BUTTON and not within_control else None


def _is_backdrop(control: Node, worded: list[Node], screen_area: int) -> bool:
    if control.role is Role.FIELD or len(worded) < 2:
        return False
    return len(worded) > _MOST_MERGED_TEXTS or control.box.area > screen_area * _MOST_MERGED_AREA


def _element(nodes: Sequence[Node], index: int, role: Role, inner: list[int]) -> Element:
    node = nodes[index]
    merged = [nodes[i] for i in inner]
    is_field = role is Role.FIELD
    with_text = merged if is_field else [node, *merged]
    labels = [(each.description, each.box) for each in [node, *merged]] + [(each.hint, each.box) for each in with_text]
    return Element(
        index=index,
        role=role,
        box=node.box,
        flags=node.flags,
        id=node.id,
        texts=_parts([(each.text, each.box) for each in with_text]),
        descriptions=_parts(labels),
        inner_ids=_parts([(each.id, each.box) for each in merged]),
        value=node.text if is_field else "",
        hint=node.hint.strip() if is_field else "",
    )


def _parts(strings: list[tuple[str, Box]]) -> tuple[Part, ...]:
    return tuple(Part(text.strip(), box) for text, box in strings if text.strip())


def _nearest_label(tree: Tree, control: Element, around: Sequence[Element]) -> str:
    scored = []
    for other in around:
        encloses = control.index in tree.subtree(other.index)
        if other is control or other.role is Role.LIST or (other.is_control and not encloses):
            continue
        if other.is_behind != control.is_behind or _is_on_a_wheel(tree, other, around):
            continue
        for part in other.texts[:1] if encloses else other.texts or other.descriptions:
            if len(part.text) <= _LONGEST_LABEL and tokens(part.text):
                distance = 0.0 if encloses else _label_distance(control, part.box)
                if distance is not None:
                    scored.append((distance, other.index, part.text))
    return min(scored)[2] if scored else ""


def _is_on_a_wheel(tree: Tree, element: Element, around: Sequence[Element]) -> bool:
    return any(each.role is Role.WHEEL and element.index in tree.subtree(each.index) for each in around)


def _label_distance(control: Element, label: Box) -> float | None:
    """How far a text is from being this control's label, in lines of that text; None if it cannot be."""
    box = control.box
    line = label.height
    if box.holds(label.centre):
        return 0.1
    if box.shares_row(label):
        if label.right <= box.centre[0]:
            return 0.2 + min((box.left - label.right) / line, 20) / 20
        # What follows a field is a unit or a counter.
        gap = (label.left - box.right) / line
        return 0.2 + gap / 4 if gap <= 4 and control.role is not Role.FIELD else None
    if not box.shares_column(label):
        return None
    above = (box.top - label.bottom) / line
    below = (label.top - box.bottom) / line
    if -0.5 <= above <= 1.5:
        return (1.3 if control.role in FORM_ROLES else 3) + above
    return 1.5 + below if -0.5 <= below <= 1 and control.role not in FORM_ROLES else None
