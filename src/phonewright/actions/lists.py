"""Reading a whole list, from its top to its end."""

import re
import time
from typing import Annotated, Literal

from pydantic import Field

from phonewright.actions.base import Kind, Selecting, Verb
from phonewright.actions.gestures import SCROLL_SECONDS, scroll_by
from phonewright.actions.reading import do_first, read_awake, read_screen
from phonewright.actions.targets import Target, note_target
from phonewright.errors import ListInDoubt, NotFound
from phonewright.gate import POLL_SECONDS, ActionContext
from phonewright.screen import Screen, fold, plain, quote
from phonewright.screen.lists.finding import is_list, list_around, main_list, runs_sideways, same_list, scroller_of
from phonewright.screen.lists.joining import ROUNDING, JoinedRows, Overlap, is_telling
from phonewright.screen.lists.rows import Cell, page_of
from phonewright.units import counted

#: A list travels on as far as the finger would in this time: after a slow stroke, and after a fast one.
_FLING_SECONDS = 0.15, 0.25
#: The next fling may be this much longer than the longest so far.
_SPARE = 1.3
#: The longest stroke, as a share of the list's height.
_LONGEST = 0.44
# In widths of the screen, and those a second. A shorter or a slower stroke could be taken for a press.
_SHORTEST = 0.055
_SLOWEST = 0.35
#: In widths of the screen. A pull this short neither refreshes a list nor closes its sheet.
_NUDGE = 0.12
#: One stroke that moves nothing may have been lost, or have come before the next rows did.
_STILL_STROKES = 2
_MOST_STROKES_BACK = 5
_MOST_SETBACKS = 4
#: At its end, a list may shorten by this share of a page, as its spinner goes.
_SHRINKS_BY = 0.2
_MOST_STROKES_TO_THE_TOP = 300
_LOST = "its rows changed as it scrolled, or do not show how far it moved"
_OFFERS_MORE = re.compile(
    r"(load|show|see|view) ((up to )?\d+ )?(more|older|earlier|all)( \w+)?\W*|(点击)?(加载|查看)更多\W*"
)


class ReadList(Verb, Selecting):
    """Scroll through a list, by default the main one, for all its rows."""

    action: Literal["read_list"] = "read_list"
    limit: Annotated[int, Field(ge=1, le=100_000)] = 1000

    group = "core"
    kind = Kind.SCROLL
    positional = ("text",)
    returns = "list[list[str]]"
    value_is_news = True
    is_resumable = True

    def run(self, ctx: ActionContext) -> str:
        screen, index = self._find(ctx)
        reader = _ListReader(ctx, screen, index)
        try:
            rest = reader.read(self.limit)
        except ListInDoubt:
            # The last row may be only a part of one.
            ctx.value = reader.rows.texts[:-1] if reader.has_found_the_top else []
            raise
        ctx.value = reader.rows.texts[: self.limit]
        ctx.is_cut_short = bool(rest)
        count = counted(len(ctx.value), "row")
        return f"Read {count}, cut short: {rest}." if rest else f"Read {count}, to the end of the list."

    def _find(self, ctx: ActionContext) -> tuple[Screen, int]:
        """A list that the last input may still be bringing up, or filling, is waited for."""
        screen = read_awake(ctx)
        if screen.keyboard:
            do_first(ctx, "The keyboard was hidden first, since it could cover rows.", action="hide_keyboard")
            screen = read_awake(ctx)
        deadline = time.monotonic() + ctx.settings.find_timeout - ctx.seconds_since_input()
        while True:
            is_late = time.monotonic() >= deadline
            try:
                index = self._list_on(ctx, screen)
                if is_late or page_of(screen, index).rows:
                    break
            except NotFound:
                if is_late or screen.unreadable or ctx.hooks.waits_in_vain(screen):
                    raise
            time.sleep(POLL_SECONDS)
            screen = read_awake(ctx, fresh=True)
        ctx.before = screen
        # A recording then names the list itself, and not a row that it held that day.
        if self.selector and (element := next((each for each in screen.elements if each.index == index), None)):
            note_target(ctx, Target(screen, element.box.centre, element))
        return screen, index

    def _list_on(self, ctx: ActionContext, screen: Screen) -> int:
        if (selector := self.selector) is None:
            index = main_list(screen)
        else:
            try:
                named = ctx.locate(screen, selector, None).element.index
            except NotFound:
                # A list that is too short to scroll is no element.
                lists = [at for at in range(len(screen.nodes)) if is_list(screen, at) and at not in screen.tree.behind]
                lists = [at for at in lists if not selector.id or fold(screen.nodes[at].id) == fold(selector.id)]
                is_short = len(lists) == 1 and scroller_of(screen, lists[0]) != lists[0]
                if selector.to_json().keys() - {"id", "role"} or not is_short:
                    raise
                named = lists[0]
            if runs_sideways(screen, named):
                raise NotFound(f"{selector} scrolls sideways.", "Only a list that runs down the screen can be read.")
            index = list_around(screen, named)
        if index is None:
            missing = f"{selector} is not in a list." if selector else "There is no list on the screen."
            raise NotFound(screen.gap or missing, "Open the page that has the list.")
        return index


class _ListReader:
    """Scrolls a list and joins its pages. Raises `ListInDoubt` where it cannot tell how far the list has moved."""

    def __init__(self, ctx: ActionContext, screen: Screen, index: int) -> None:
        self._ctx = ctx
        self._screen = screen
        scroller = scroller_of(screen, index)
        self._scrolls = scroller is not None
        self._node = screen.nodes[index if scroller is None else scroller]
        self._only = None if scroller in (None, index) else screen.nodes[index]
        self._page = page_of(screen, index if scroller is None else scroller, self._only)
        self.rows = JoinedRows(self._page)
        self.has_found_the_top = False
        #: The longest fling so far, with some to spare, after slow strokes (True) and after the others.
        self._flings: dict[bool, float] = {}
        #: The furthest that it has got, and how often since then it has had to go back.
        self._furthest = 0
        self._setbacks = 0
        self._floating: set[Cell] = set()

    def read(self, limit: int) -> str:
        """Returns why there are more rows than were read, if there are."""
        if self._scrolls:
            self._go_to_the_top()
            self.rows = JoinedRows(self._page)
        self.has_found_the_top = True
        still = 0
        moved_at = time.monotonic()
        while len(self.rows) <= limit and still < _STILL_STROKES:
            if still or not self._scrolls:
                self._wait_for_rows()
            if not self._scrolls:
                break
            if still:
                # A list may be loading more without showing it.
                time.sleep(max(0, moved_at + self._ctx.settings.settle_timeout - time.monotonic()))
            still = 0 if self._go_on() else still + 1
            moved_at = moved_at if still else time.monotonic()
        if len(self.rows) > limit:
            return f"the list goes on past the limit of {limit}"
        if self._page.loading_at is not None:
            raise self._doubt("it is still loading")
        has_gone_back = self.rows.offset < self._furthest - self._page.box.height * _SHRINKS_BY
        if has_gone_back or (self._scrolls and self._page.ends_in_a_cut_text):
            raise self._doubt("it stopped moving before its end")
        is_offer = _OFFERS_MORE.fullmatch(plain(self.rows.last_words))
        return f"the rest is behind {quote(self.rows.last_words)}, which was not tapped" if is_offer else ""

    def _go_to_the_top(self) -> None:
        """Only a short stroke that moves nothing shows the top: a long one could land on rows that look the same."""
        is_far = False
        still = 0
        for _ in range(_MOST_STROKES_TO_THE_TOP):
            before = self._page
            length = self._longest if is_far else min(self._next_length(), round(self._screen.size[0] * _NUDGE))
            self._stroke(-length)
            shift = Overlap(before, self._page).shift(-self._reach(length), 0)
            has_moved = before != self._page and (shift is None or shift < -ROUNDING)
            still = 0 if has_moved else still + (not is_far)
            if still == _STILL_STROKES:
                return
            is_far = has_moved and (shift is None or -shift * 2 > length)
        raise self._doubt("its top was not reached")

    def _go_on(self) -> bool:
        """Scrolls on by a page, and says whether anything came of it."""
        count = len(self.rows)
        length = max(self._next_length() // 2**self._setbacks, self._shortest)
        if not self._flings and self._page.has_rows_alike:
            # Until the list has moved, a bar that is fixed over it would pass for a row that tells the others apart.
            length = min(length, round(self._shortest * _SPARE))
        reach = self._reach(length)
        self._stroke(length)
        if (shift := self._join(0, reach)) is None:
            # A list that draws its rows late may have been read too soon.
            self._look(read_screen(self._ctx, fresh=True))
            shift = self._join(0, reach)
        if shift is None:
            if not (possible := Overlap(self.rows.page, self._page).exact_shifts(0, reach)):
                self._note_travel(length, reach * _SPARE)
            self._go_back(max(length // 2, self._shortest), max(possible, default=self._page.box.height))
        elif shift > ROUNDING:
            self._note_travel(length, shift)
        if shift is None or shift < -ROUNDING:
            self._setbacks += 1
        elif self.rows.offset > self._furthest:
            self._furthest = self.rows.offset
            self._setbacks = 0
        if self._setbacks > _MOST_SETBACKS:
            raise self._doubt(_LOST)
        return shift is None or abs(shift) > ROUNDING or len(self.rows) != count

    def _go_back(self, length: int, most: int) -> None:
        """Returns to rows that were read, from a shift that is not known, and is no more than `most`."""
        for count in range(1, _MOST_STROKES_BACK + 1):
            self._stroke(-length)
            if self._join(-count * self._reach(length), most) is not None:
                return
        raise self._doubt(_LOST)

    def _join(self, least: float, most: float) -> int | None:
        """Joins on the page that shows. Returns its shift from the last, or None where that cannot be told."""
        overlap = Overlap(self.rows.page, self._page)
        if not self.rows.page.rows:
            self.rows = JoinedRows(self._page)
            return 0
        shift = overlap.shift(least, most)
        if shift is None and not overlap.exact_shifts(least, most):
            if overlap.old == overlap.new:
                return 0
            # Some lists jump back as they load more.
            overlap = Overlap(self.rows.as_one_page(), self._page)
            shift = overlap.shift_by_landmarks()
        elif shift is not None and (floating := overlap.floating(shift)):
            self._floating |= floating
            self.rows.remove(floating)
            self._page = self._page.without(floating)
            overlap = Overlap(self.rows.page, self._page)
        return shift if shift is not None and self.rows.add(overlap, shift) else None

    def _wait_for_rows(self) -> None:
        """Where the list shows that it is loading more."""
        deadline = time.monotonic() + self._ctx.settings.find_timeout
        while self._page.loading_at is not None and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
            self._look(read_screen(self._ctx, fresh=True))
            if self._join(0, ROUNDING) is None:
                raise self._doubt("the rows changed while it loaded more")

    def _next_length(self) -> int:
        """The longest stroke after which it will be plain how far the list moved. Among rows alike, under one row."""
        length = self._longest
        while length > self._shortest and not is_telling(self._page, self._reach(length)):
            length = max(int(length * 0.8), self._shortest)
        return length

    @property
    def _longest(self) -> int:
        return max(round(self._page.box.height * _LONGEST), self._shortest)

    @property
    def _shortest(self) -> int:
        return round(self._screen.size[0] * _SHORTEST)

    def _seconds(self, length: int) -> float:
        return min(SCROLL_SECONDS, length / (min(self._screen.size) * _SLOWEST))

    def _reach(self, length: int) -> int:
        """The furthest that a stroke may move the list."""
        speed = length / self._seconds(length)
        usual = _FLING_SECONDS[1] * min(1, speed / min(self._screen.size))
        seen = self._flings.get(self._is_slow(length), self._flings.get(False, 0))
        reach = length + speed * max(_FLING_SECONDS[0], usual, seen)
        # Among rows that are alike, a fling that went further than was thought would pass for a shorter one.
        return round(reach * _SPARE if self._page.has_rows_alike and not self._is_slow(length) else reach)

    def _note_travel(self, length: int, travel: float) -> None:
        seconds = (travel / length - 1) * self._seconds(length) * _SPARE
        self._flings[self._is_slow(length)] = max(seconds, self._flings.get(self._is_slow(length), 0))

    def _is_slow(self, length: int) -> bool:
        return self._seconds(length) < SCROLL_SECONDS

    def _stroke(self, down: int) -> None:
        after = scroll_by(self._ctx, self._screen, self._page.box, down, self._seconds(abs(down)))
        if after is None:
            raise self._doubt("the screen could not be read")
        self._look(after if self._ctx.reader.may_see(after) else read_screen(self._ctx))

    def _look(self, screen: Screen) -> None:
        if screen.unreadable:
            raise self._doubt("the screen could not be read")
        is_same_page = (screen.app, screen.activity) == (self._screen.app, self._screen.activity)
        index = same_list(self._node, screen) if is_same_page else None
        if index is None:
            raise self._doubt("it is no longer on the screen")
        self._screen = screen
        self._node = screen.nodes[index]
        self._scrolls = self._scrolls or scroller_of(screen, index) == index
        self._page = page_of(screen, index, self._only).without(self._floating)

    def _doubt(self, why: str) -> ListInDoubt:
        count = max(0, len(self.rows) - 1) if self.has_found_the_top else 0
        return ListInDoubt(
            f"The list could not be read past {counted(count, 'row')}: {why}.",
            "It was only scrolled, so it can be read again.",
        )
