"""Screens as JSON, for the trace and for what a routine remembers. Stored data depends on this layout."""

from typing import Any

from phonewright.screen.geometry import Box
from phonewright.screen.model import Screen
from phonewright.screen.tree import Flag, Node, Role

_SCALARS = ("app", "activity", "rotation", "awake", "locked", "lock_has_pin", "unreadable")


def screen_to_json(screen: Screen) -> dict[str, Any]:
    return {
        **{name: getattr(screen, name) for name in _SCALARS},
        "size": list(screen.size),
        "keyboard": screen.keyboard and list(screen.keyboard),
        **({"navigation_bar": list(screen.navigation_bar)} if screen.navigation_bar else {}),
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
    return Screen(nodes, (width, height), keyboard=keyboard, navigation_bar=bar, **scalars)


def _node_to_json(node: Node) -> list[Any]:
    parent, role, kind, box, text, label, hint, name, package, flags, layer = node
    return [parent, role, kind, list(box), text, label, hint, name, package, sorted(flags), layer]
