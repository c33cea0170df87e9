"""Reads through the snapshot helper. Unlike the stock dump it does not wait for the screen to rest, so we do."""

import dataclasses
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from phonewright.devices.android import observe
from phonewright.devices.android.adb.shell import Shell
from phonewright.devices.android.parse import state as dumpsys
from phonewright.devices.android.resident import helpers, snapshot
from phonewright.devices.android.resident.motion import around, changed_nodes, outermost
from phonewright.devices.android.resident.snapshot import Snapshot
from phonewright.screen import Box, Overlay, Screen

MOVING = "most of it keeps moving (an animation or a list that scrolls by itself)"
#: How long to wait for most of the screen to stop, which is longer than a list coasts, and for a small part of it.
RESTLESS_SECONDS = 5
PART_SECONDS = 1.5
_LARGEST_PART = 0.4
#: In quiet periods: the wait for an app to react to input.
_REACTION = 4
_ATTEMPTS = 2


@dataclass(frozen=True)
class Reading:
    screen: Screen
    #: What dumpsys printed.
    state: str


def is_nearly_empty(screen: Screen) -> bool:
    if screen.unreadable:
        return screen.unreadable == observe.NO_WINDOW
    return sum(node.has_words for node in screen.nodes) < 2 or screen.has_empty_web_view


class Reader:
    """Runs the helper until two reads in a row agree. Raises `Unusable` where it cannot."""

    def __init__(self, shell: Shell, quiet_seconds: float) -> None:
        self._shell = shell
        self._quiet = quiet_seconds
        #: The tree that was last returned, and the kinds and ids of the nodes in it that never stopped.
        self._latest: Screen | None = None
        self._restless: set[tuple[str, str]] = set()
        self._input_at: float | None = None
        self._started_at = 0.0

    def note_input(self) -> None:
        self._input_at = time.monotonic()

    def read(self) -> Reading:
        helpers.check(self._shell, helpers.SNAPSHOT)
        for _ in range(_ATTEMPTS):
            screen = (reading := self._with_state(*self._at_rest())).screen
            if screen.unreadable in ("", MOVING) or not screen.awake:
                break
        return reading

    def _at_rest(self) -> tuple[Snapshot, str]:
        before, input_at = self._latest, self._input_at
        self._latest = self._input_at = None
        earlier = before if before and input_at is None else self._take(pauses=False).tree
        pauses = False
        started = time.monotonic()
        seen_changing: set[tuple[str, str]] = set()
        while True:
            pauses |= is_nearly_empty(earlier)
            later, state = self._take_with_state(pauses=pauses)
            tree = later.tree
            changed = changed_nodes(earlier, tree)
            names = {(node.kind, node.id) for node in changed}
            parts = outermost(changed)
            is_small = _area(parts) < tree.box.area * _LARGEST_PART
            is_steady = not changed and (earlier.keyboard, earlier.size) == (tree.keyboard, tree.size)
            is_known = changed and earlier is not before and names <= self._restless and (is_small or input_at is None)
            is_late = time.monotonic() - started >= (PART_SECONDS if is_small else RESTLESS_SECONDS)
            seen_changing |= names if is_small or is_late else set()
            if (is_steady or is_known or is_late) and not self._may_yet_react(before, tree, input_at):
                break
            earlier = tree
        self._latest = tree
        self._restless = self._restless | seen_changing if changed else set()
        if parts and not is_small:
            # Whatever were aimed at would be elsewhere by the time of the tap.
            return Snapshot(Screen((), tree.size, unreadable=MOVING)), state
        moving = (Overlay(box, "a part of the screen that keeps changing") for box in parts)
        return Snapshot(dataclasses.replace(tree, overlays=(*tree.overlays, *moving)), later.has_layers), state

    def _may_yet_react(self, before: Screen | None, now: Screen, input_at: float | None) -> bool:
        if before is None or input_at is None or time.monotonic() - input_at >= _REACTION * self._quiet:
            return False
        return {(node.kind, node.id) for node in changed_nodes(before, now)} <= self._restless

    def _take(self, *, pauses: bool) -> Snapshot:
        self._started_at = time.monotonic()
        return snapshot.take(self._shell, pauses=pauses)

    def _take_with_state(self, *, pauses: bool) -> tuple[Snapshot, str]:
        """The state is read while the helper starts, and so between two trees. If those agree, it is theirs."""
        time.sleep(max(self._started_at + self._quiet - time.monotonic(), 0))
        with ThreadPoolExecutor(1) as pool:
            state = pool.submit(self._shell.script, observe.WINDOW_STATE)
            return self._take(pauses=pauses), state.result().text

    def _with_state(self, taken: Snapshot, state: str) -> Reading:
        tree = taken.tree
        if not (taken.has_layers and dumpsys.parse_foreground(state).package):
            state = self._shell.script(observe.STATE).text
        # The helper's own rotation is always 0.
        rotation = dumpsys.parse_rotation(dumpsys.on_default_display(state)) or 0
        screen = observe.with_state(dataclasses.replace(tree, rotation=rotation), state)
        if taken.has_layers:
            screen = dataclasses.replace(screen, keyboard=tree.keyboard, navigation_bar=tree.navigation_bar)
        return Reading(screen, state)


def _area(boxes: list[Box]) -> float:
    """What moved is there twice: where it was, and where it is."""
    return min(sum(box.area for box in boxes), around(boxes).area) if boxes else 0
