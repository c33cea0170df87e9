"""Notices a model that goes round in circles."""

import re
from collections import Counter

from phonewright.agent.moves import Move, Observation
from phonewright.gate.action import Action
from phonewright.screen.images import pixels
from phonewright.screen.render import element_line
from phonewright.screen.touch import element_at

_CLOCK = re.compile(r"\d{1,2}(:\d\d)+")
_GRID = 60


class LoopDetector:
    """Counts each move on each screen. A screen that was never seen before is progress, and clears the counts."""

    def __init__(self) -> None:
        self._seen: set[int] = set()
        self._made: Counter[tuple[int, str]] = Counter()

    def times_made(self, observation: Observation, move: Move) -> int:
        """This time included."""
        screen = observation.screen
        drawn = pixels.bands(observation.png) if observation.png and screen.gap else []
        look = hash((screen.app, screen.activity, *(_CLOCK.sub("", element_line(e)) for e in screen.elements), *drawn))
        if look not in self._seen:
            self._seen.add(look)
            self._made.clear()
        key = (
            look,
            "wait" if move.wait_seconds else " ".join(_gist(observation, each) for each in move.actions) or move.said,
        )
        self._made[key] += 1
        return self._made[key]


def _gist(observation: Observation, action: Action) -> str:
    """A few pixels to one side is the same tap."""
    given = action.model_dump(exclude={"sensitive", "seconds"})
    for name in ("at", "start", "end"):
        if point := given.get(name):
            control = element_at(observation.screen, point) if name == "at" and not observation.screen.gap else None
            given[name] = control.index if control else [each // _GRID for each in point]
    return repr(given)
