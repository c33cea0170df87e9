"""A stretch of the trace as steps, each with the screens around it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from phonewright.actions import VERBS, Kind
from phonewright.actions.base import verbs_of
from phonewright.gate import Home
from phonewright.screen import Element, Flag, Point, Role, Screen
from phonewright.screen.images.ocr import shows_only_pixels
from phonewright.store import Entry

WAITS = verbs_of(Kind.WAIT)
TYPING = verbs_of(Kind.TYPING)
PRESSES = verbs_of(Kind.PRESS)
OPENING = verbs_of(Kind.OPENING)
SCROLLS = verbs_of(Kind.SCROLL)
#: What these read is a recorded routine's value.
READS = ("read_text", "read_list")


@dataclass
class Step:
    """An action from the trace, with the screens before and after it."""

    entry: Entry
    before: Screen | None
    #: Each later read, until the next step.
    reads: list[Screen]

    @property
    def verb(self) -> str:
        return self.entry.verb

    @property
    def needs_no_check(self) -> bool:
        """It sent nothing, or read its own effect back, or was a scroll, which finding the next target checks."""
        verb = VERBS.get(self.verb)
        return verb is not None and (verb.checks_itself or not verb.writes or verb.kind is Kind.SCROLL)

    @property
    def after(self) -> Screen | None:
        return self.reads[-1] if self.reads else None

    @property
    def was_risky(self) -> bool:
        return self.entry.was_risky

    @property
    def start(self) -> Point | None:
        """Where the finger came down."""
        point = self.entry.targets[0]["point"] if self.entry.targets else self.entry.action.get("start")
        return (point[0], point[1]) if point else None

    def is_on(self, role: Role) -> Element | None:
        """The control of that role on which the finger came down."""
        controls = self.before.in_front if self.before and self.start else ()
        return next(
            (each for each in controls if each.role is role and self.start and each.box.holds(self.start)), None
        )

    def element(self, number: int = 0) -> Element | None:
        if not (self.before and self.entry.targets):
            return None
        index = self.entry.targets[number]["element"]
        return next((each for each in self.before.elements if each.index == index), None)

    @property
    def is_on_pixels(self) -> bool:
        """A press by an image, or by coordinates where the tree shows nothing."""
        if not (self.before and self.entry.targets and self.verb in PRESSES):
            return False
        x, y = self.entry.targets[0]["point"]
        is_by_place = "selector" not in self.entry.action and shows_only_pixels(self.before, (x, y))
        return self.verb == "tap_image" or is_by_place

    def only_scrolled(self, after: Screen) -> bool:
        """Whether it was a flick up or down a list."""
        action = self.entry.action
        before = self.before
        if self.verb != "swipe" or before is None or (before.app, before.activity) != (after.app, after.activity):
            return False
        x, y = action.get("start", (0, 0))
        end_x, end_y = action.get("end", (0, 0))
        is_vertical = action.get("direction") in ("up", "down") or abs(end_y - y) > abs(end_x - x)
        return is_vertical and all(any(Flag.SCROLLABLE in n.flags for n in each.nodes) for each in (before, after))


def first_risky(entries: Iterable[Entry]) -> str:
    """What was said of the first risky input that was sent. One that was not confirmed says only what went wrong."""
    entry = next((each for each in entries if each.touched and each.was_risky), None)
    if entry is None or entry.status == "done":
        return entry.message if entry else ""
    return f"A {entry.verb.replace('_', ' ')} that may have gone through: {min(entry.details_of('risky'))}."


def steps_of(home: Home, entries: Sequence[Entry], *, with_reads: bool = False) -> list[Step]:
    """`with_reads`, each of the `READS` is a step too. A model reads only to find its way."""
    kept = {name for name, verb in VERBS.items() if verb.is_always_recorded} | set(READS if with_reads else ())
    steps: list[Step] = []
    for entry in entries:
        verb = entry.verb
        if entry.preparatory and verb != "hide_keyboard":
            continue
        if entry.touched or (entry.status == "done" and verb in kept):
            step = Step(entry, home.screens.load(entry.before), [])
            if steps and step.before:
                steps[-1].reads.append(step.before)
            steps.append(step)
        if steps and (after := home.screens.load(entry.after)):
            steps[-1].reads.append(after)
    return steps
