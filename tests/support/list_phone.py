"""A phone that shows one long list, with the habits of real ones. It has no socket, so that many lists can be tried."""

import random
from contextlib import contextmanager
from dataclasses import dataclass, field

from phonewright.config import load_settings
from phonewright.devices.inputs import Stroke
from phonewright.devices.protocol import Capability, Device, Focus
from phonewright.gate import Gate, Home
from phonewright.phone import Phone
from phonewright.screen import Box, Flag, Node, Role, Screen

WIDTH, HEIGHT = 1080, 2400
VIEW = Box(0, 300, WIDTH, 2300)
APP = "com.example.list"
#: A finger moves this far before a list follows it.
_SLOP = 22
_HEADING = 90


@dataclass
class ListPhone(Device):
    """A row of one text is a heading. `travel` gives how far a stroke carries the list, for each pixel of its own."""

    rows: list
    heights: list | None = None
    offset: int = 0
    travel: object = None
    sticky: bool = False
    #: Rows come this many at a time, after this many reads at the end of the list.
    batch: int = 0
    loading_reads: int = 2
    spinner: bool = True
    #: It is a web page, with a bar and a button that are fixed over the rows.
    web: bool = False
    #: Called before each read.
    on_read: object = None
    inputs: list = field(default_factory=list)
    reads: int = 0

    serial = "sim"
    capabilities = frozenset({Capability.INPUT})
    keys = frozenset()

    def __post_init__(self):
        self.heights = self.heights or [_HEADING if len(row) == 1 else 170 for row in self.rows]
        self._loaded = self.batch or len(self.rows)
        self._waited = 0
        self._chance = random.Random(len(self.rows))
        self.offset = min(self.offset, self._limit)

    def connect(self):
        return Phone(Gate(Home(load_settings()), self), check=False)

    @property
    def _is_loading(self):
        return self._loaded < len(self.rows)

    @property
    def _limit(self):
        foot = 150 * (self._is_loading and self.spinner) + 160 * self.web
        return max(0, sum(self.heights[: self._loaded]) + foot - VIEW.height)

    def observe(self):
        self.reads += 1
        if self.on_read:
            self.on_read(self)
        if self._is_loading and self.offset >= self._limit - 150:
            self._waited += 1
            if self._waited > self.loading_reads:
                self._loaded, self._waited = min(len(self.rows), self._loaded + self.batch), 0
        nodes = [Node(-1, Role.LAYOUT, "FrameLayout", Box(0, 0, WIDTH, HEIGHT), package=APP)]

        def add(parent, role, box, text="", *flags):
            if (shown := Box(*box).overlap(VIEW)).area:
                nodes.append(Node(parent, role, role.value, shown, text, package=APP, flags=frozenset(flags)))
            return len(nodes) - 1

        holder = add(0, Role.LAYOUT if self.web else Role.LIST, VIEW, "", *[Flag.SCROLLABLE] * bool(self._limit))
        top = VIEW.top - self.offset
        places = []
        for row, height in zip(self.rows[: self._loaded], self.heights, strict=False):
            places.append((row, top, height))
            top += height
        if self.sticky and (passed := [each for each in places if len(each[0]) == 1 and each[1] < VIEW.top]):
            following = next((y for row, y, _ in places if len(row) == 1 and y >= VIEW.top), HEIGHT)
            places.remove(passed[-1])
            places.append((passed[-1][0], min(VIEW.top, following - _HEADING), _HEADING))
        for row, y, height in places:
            if y < VIEW.bottom and y + height > VIEW.top:
                at = add(holder, Role.LAYOUT, (0, y, WIDTH, y + height), "", *[Flag.CLICKABLE] * (len(row) > 1))
                # A title, a line at the foot of the row, and an amount beside the title.
                spots = [(40, y + 20), (40, y + height - 70), (800, y + 40)]
                for text, (left, line) in zip(row, spots, strict=False):
                    add(at, Role.TEXT, (left, line, left + 250, line + 50), text)
        if self._is_loading and self.spinner:
            add(holder, Role.PROGRESS, (490, top + 25, 590, top + 125))
        if self.web and self._limit:
            add(holder, Role.BUTTON, (860, 1900, 1040, 2080), "New", Flag.CLICKABLE)
            bar = add(holder, Role.LAYOUT, (0, 2140, WIDTH, 2300))
            for place, name in enumerate(("Home", "Cards", "More")):
                add(bar, Role.BUTTON, (place * 360, 2160, place * 360 + 360, 2280), name, Flag.CLICKABLE)
        return Screen(tuple(nodes), (WIDTH, HEIGHT), APP, "List")

    def focus(self):
        return Focus(f"{APP}/List", "", False, False)

    def system_surfaces(self):
        return frozenset()

    @contextmanager
    def prepare(self, what):
        yield lambda: self._move(what)

    def _move(self, what):
        assert isinstance(what, Stroke)
        self.inputs.append(what)
        finger = what.start[1] - what.end[1]
        speed = abs(finger) / what.seconds
        assert abs(finger) > 2 * _SLOP and speed * 0.15 > 2 * _SLOP and what.seconds < 0.4, (
            "a phone would take that for a press"
        )
        # As Android's Scroller flings at 420 dpi.
        distance = abs(finger) - _SLOP + 2043 * (0.35 * speed / 2043) ** 1.736 * self._chance.uniform(0, 1.5)
        distance *= self.travel(self) if self.travel else 1
        self.offset = round(max(0, min(self._limit, self.offset + distance * (1 if finger > 0 else -1))))
