"""What each target looked like when it was recorded. It is kept beside the code, as memory.json."""

import base64
import json
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from phonewright.errors import RoutineError
from phonewright.screen import Element, Point, Screen, element_line, screen_from_json, screen_to_json
from phonewright.screen.select import Selector

if TYPE_CHECKING:
    from phonewright.screen.images.switches import SwitchLooks

FORMAT = 1


@dataclass(frozen=True)
class RecordedTarget:
    """One use of a selector. It is found again by that selector, so it outlives edits to the lines around it."""

    verb: str
    selector: Selector
    screen: Screen
    #: The position, among the screen's nodes, of the element that was meant; None for a checkpoint.
    node: int | None = None
    point: Point | None = None
    #: For a checkpoint, the screen before the step that it checks.
    before: Screen | None = None
    #: For a target with no words, a thumbnail of it.
    look: bytes | None = None
    #: What finds it since a repair, where the code computes its selector and so could not be rewritten.
    found_by: Selector | None = None
    #: For one that a run learnt, the only line that it holds for.
    line: int | None = None
    #: For a switch whose state the tree does not give.
    switch: "SwitchLooks | None" = None
    #: For a checkpoint: the recorder chose its words, only to tell that a page had come up.
    is_a_landmark: bool = False
    #: It was recorded with other values of the parameters, so what stood around it says little. Never stored.
    is_adapted: bool = False

    @property
    def element(self) -> Element | None:
        return next((element for element in self.screen.elements if element.index == self.node), None)


@dataclass
class Memory:
    """All of a routine's recorded targets."""

    targets: list[RecordedTarget] = field(default_factory=list)

    def of(self, verb: str, selector: Selector, line: int) -> list[RecordedTarget]:
        return [s for s in self.targets if (s.verb, s.selector) == (verb, selector) and s.line in (None, line)]

    def for_any_line(self) -> "Memory":
        """For files, whose lines people move."""
        return Memory([replace(each, line=None) for each in self.targets])

    def dumps(self) -> str:
        """A line for each target and each screen, so that a change shows in git as a short diff."""
        screens = list(dict.fromkeys(screen for s in self.targets for screen in (s.before, s.screen) if screen))
        targets = _rows([_to_json(each, screens) for each in self.targets])
        stored = _rows([screen_to_json(screen) for screen in screens])
        return f'{{"format": {FORMAT},\n"targets": {targets},\n"screens": {stored}}}\n'

    @classmethod
    def loads(cls, text: str, source: str) -> "Memory":
        try:
            stored = json.loads(text)
            if stored["format"] > FORMAT:
                raise RoutineError(f"{source} was written by a newer Phonewright.", "Upgrade Phonewright to use it.")
            screens = [screen_from_json(screen) for screen in stored["screens"]]
            return cls([_from_json(target, screens) for target in stored["targets"]])
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise RoutineError(f"{source} is damaged: {error}.", "Restore it, or record the routine again.") from None


def _to_json(recorded: RecordedTarget, screens: list[Screen]) -> dict[str, Any]:
    parts = {
        "verb": recorded.verb,
        "selector": recorded.selector.to_json(),
        "found_by": recorded.found_by and recorded.found_by.to_json(),
        "looked_like": recorded.element and element_line(recorded.element),
        "screen": screens.index(recorded.screen),
        "before": recorded.before and screens.index(recorded.before),
        "node": recorded.node,
        "point": recorded.point,
        "line": recorded.line,
        "look": recorded.look and base64.b64encode(recorded.look).decode(),
        "landmark": recorded.is_a_landmark or None,
        "switch": recorded.switch and recorded.switch.to_json(),
    }
    return {name: value for name, value in parts.items() if value is not None}


def _from_json(stored: dict[str, Any], screens: list[Screen]) -> RecordedTarget:
    x, y = stored.get("point") or (None, None)
    return RecordedTarget(
        stored["verb"],
        Selector(**stored["selector"]),
        screens[stored["screen"]],
        stored.get("node"),
        None if x is None or y is None else (int(x), int(y)),
        screens[stored["before"]] if "before" in stored else None,
        base64.b64decode(stored["look"]) if "look" in stored else None,
        Selector(**stored["found_by"]) if "found_by" in stored else None,
        stored.get("line"),
        _switch_from_json(stored["switch"]) if "switch" in stored else None,
        bool(stored.get("landmark")),
    )


def _switch_from_json(stored: dict[str, Any]) -> "SwitchLooks":
    from phonewright.screen.images.switches import SwitchLooks

    return SwitchLooks.from_json(stored)


def _rows(items: list[dict[str, Any]]) -> str:
    return "[\n" + ",\n".join(json.dumps(item, ensure_ascii=False) for item in items) + "\n]"
