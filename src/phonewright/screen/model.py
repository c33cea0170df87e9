"""A screen: the tree and the state of the phone at one moment, and the JSON that it is stored as."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from phonewright.screen.element import Element
from phonewright.screen.elements import elements_of
from phonewright.screen.geometry import Box
from phonewright.screen.indexes import ByHeight, ByWord, grouped
from phonewright.screen.sentences import Sentence, sentences, text_of
from phonewright.screen.tree import Flag, Node, Role, Tree
from phonewright.screen.words import fold

_SCALARS = ("app", "activity", "rotation", "awake", "locked", "lock_has_pin", "unreadable")


class Overlay(NamedTuple):
    """An area where a tap would not reach what the tree shows there."""

    box: Box
    #: What is there, to follow "lies under".
    what: str


@dataclass(frozen=True)
class Screen:
    """One reading of a phone: its nodes and state, and the elements made from them."""

    nodes: tuple[Node, ...]
    size: tuple[int, int]
    app: str = ""
    activity: str = ""
    rotation: int = 0
    #: The area under the on-screen keyboard, while it shows.
    keyboard: Box | None = None
    awake: bool = True
    locked: bool = False
    lock_has_pin: bool = False
    #: Why there is no tree, where reading it failed.
    unreadable: str = ""
    #: Where the system's Back and Home take the taps, though the app may draw there.
    navigation_bar: Box | None = None
    #: They come and go by themselves, so they make no difference between two screens.
    overlays: tuple[Overlay, ...] = field(default=(), compare=False)

    @property
    def box(self) -> Box:
        return Box(0, 0, *self.size)

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.nodes)

    @cached_property
    def elements(self) -> Sequence[Element]:
        return elements_of(self.tree, self.box)

    @cached_property
    def in_front(self) -> Sequence[Element]:
        return [element for element in self.elements if not element.is_behind]

    @cached_property
    def sentences(self) -> Mapping[int, Sentence]:
        """The sentence that each split text is part of, by the element's index."""
        return {part.index: sentence for sentence in sentences(self.tree, self.elements) for part in sentence}

    @cached_property
    def by_words(self) -> Mapping[str, Sequence[Element]]:
        """Elements under each folded string that could name them exactly."""
        return grouped((key, e) for e in self.elements for key in {fold(name) for name in _names(e) if name})

    @cached_property
    def by_each_word(self) -> ByWord[Element]:
        return ByWord(([*_names(element), element.possible_hint], element) for element in self.elements)

    @cached_property
    def sentences_by_word(self) -> ByWord[Sentence]:
        return ByWord(([text_of(each)], each) for index, each in self.sentences.items() if each[0].index == index)

    @cached_property
    def by_id(self) -> Mapping[str, Sequence[Element]]:
        """Elements under each folded id of theirs, and of the nodes merged into them."""
        return grouped((key, e) for e in self.elements for key in {fold(e.id), *(fold(p.text) for p in e.inner_ids)})

    @cached_property
    def in_front_by_role(self) -> Mapping[Role, Sequence[Element]]:
        return grouped((element.role, element) for element in self.in_front)

    @cached_property
    def clickable(self) -> ByHeight[Element]:
        return ByHeight((e.box, e) for e in self.in_front if e.takes_taps and Flag.CLICKABLE in e.flags)

    @cached_property
    def matched(self) -> dict[Hashable, Any]:
        """What selectors have matched here. The rows of a list all ask for the same."""
        return {}

    @property
    def focused_field(self) -> Element | None:
        return next((e for e in self.in_front if e.role is Role.FIELD and Flag.FOCUSED in e.flags), None)

    @property
    def is_blank(self) -> bool:
        """Nothing to read or select, as in a game or where the dump failed."""
        return not any(e.words or e.role is Role.FIELD or e.box.area * 2 < self.box.area for e in self.elements)

    @cached_property
    def has_empty_web_view(self) -> bool:
        return any(
            node.role is Role.WEB
            and node.box.area * 10 > self.box.area
            and not any(self.nodes[inner].has_words for inner in self.tree.subtree(index)[1:])
            and not any(self.nodes[outer].role is Role.WEB for outer in self.tree.lineage(node.parent))
            for index, node in enumerate(self.nodes)
        )

    @property
    def shows_all(self) -> bool:
        """Whether what the tree lacks is known not to be there."""
        return self.awake and not (self.locked or self.gap)

    @property
    def gap(self) -> str:
        """What the tree fails to show, in a sentence; empty when it shows everything."""
        if self.unreadable:
            return f"The screen could not be read: {self.unreadable}."
        if self.has_empty_web_view:
            return "The tree is incomplete: a web view reports none of its content."
        return "The tree is empty: this app draws its own screen." if self.is_blank else ""


def _names(element: Element) -> list[str]:
    return [*(part.text for part in element.words), element.own_name, element.label, element.neighbour]


def screen_to_json(screen: Screen) -> dict[str, Any]:
    return {
        **{name: getattr(screen, name) for name in _SCALARS},
        "size": list(screen.size),
        "keyboard": screen.keyboard and list(screen.keyboard),
        **({"navigation_bar": list(screen.navigation_bar)} if screen.navigation_bar else {}),
        **({"overlays": [[list(box), what] for box, what in screen.overlays]} if screen.overlays else {}),
        "nodes": [_node_to_json(node) for node in screen.nodes],
    }


def screen_from_json(stored: dict[str, Any]) -> Screen:
    nodes = tuple(
        Node(parent, Role(role), kind, Box(*box), text, label, hint, name, package, frozenset(map(Flag, flags)), layer)
        for parent, role, kind, box, text, label, hint, name, package, flags, layer in stored["nodes"]
    )
    width, height = stored["size"]
    keyboard = stored["keyboard"] and Box(*stored["keyboard"])
    bar = Box(*stored["navigation_bar"]) if "navigation_bar" in stored else None
    scalars = {name: stored[name] for name in _SCALARS}
    overlays = tuple(Overlay(Box(*box), what) for box, what in stored.get("overlays", ()))
    return Screen(nodes, (width, height), keyboard=keyboard, navigation_bar=bar, overlays=overlays, **scalars)


def _node_to_json(node: Node) -> list[Any]:
    parent, role, kind, box, text, label, hint, name, package, flags, layer = node
    return [parent, role, kind, list(box), text, label, hint, name, package, sorted(flags), layer]
