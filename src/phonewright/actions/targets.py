"""From a selector, a ref or coordinates to a point that a finger can reach."""

import time
from dataclasses import dataclass
from functools import partial

from phonewright.actions.base import Place
from phonewright.actions.reading import do_first, read_awake, read_screen
from phonewright.errors import Covered, Disabled, NotFound, OffScreen, StaleRef
from phonewright.gate import POLL_SECONDS, ActionContext
from phonewright.screen import (
    Box,
    Element,
    Flag,
    Point,
    Role,
    Screen,
    bar_over,
    called,
    covers,
    element_at,
    element_line,
    overlays_on,
    quote,
    tap_point,
)
from phonewright.screen.select import Accept, Match, Selector
from phonewright.screen.select.match import pressable, rest_is_harmless
from phonewright.screen.select.resolve import candidates


@dataclass(frozen=True)
class Target:
    screen: Screen
    point: Point
    element: Element | None

    def __str__(self) -> str:
        return called(self.element) if self.element else "{},{}".format(*self.point)


def aim(
    ctx: ActionContext, place: Place, accept: Accept | None = None, *, presses: bool = True, wakes: bool = True
) -> Target:
    """The target on the screen as it is now. One that the last input may still be bringing up is waited for."""
    read = partial(read_awake if wakes else read_screen, ctx)
    screen = read(fresh=place.ref is not None)
    deadline = time.monotonic() + ctx.settings.find_timeout - ctx.seconds_since_input()
    hid_keyboard = scrolled = False
    while True:
        try:
            found = aim_on(ctx, screen, place, accept, presses=presses)
        except (NotFound, Disabled, Covered) as miss:
            if (direction := miss.details.get("scroll")) and not scrolled:
                do_first(
                    ctx,
                    "A bar covered the target, so the page was scrolled first.",
                    action="scroll",
                    direction=direction,
                )
                screen = read_awake(ctx)
                scrolled = True
                continue
            if place.selector is None or screen.unreadable or time.monotonic() >= deadline:
                raise
            if ctx.hooks.waits_in_vain(screen):
                raise
            time.sleep(POLL_SECONDS)
            screen = read(fresh=True)
            continue
        if not (presses and screen.keyboard and screen.keyboard.holds(found.point)):
            return found
        # Coordinates would mean something else once the keyboard has gone and the layout has moved.
        if hid_keyboard or place.at:
            raise Covered(f"The keyboard covers {found}.", "Hide it with hide_keyboard, then observe.")
        do_first(ctx, "The keyboard covered the target, and was hidden first.", action="hide_keyboard")
        screen = read_awake(ctx)
        hid_keyboard = True


def aim_on(
    ctx: ActionContext, screen: Screen, place: Place, accept: Accept | None = None, *, presses: bool = True
) -> Target:
    if place.at:
        return Target(screen, on_screen(screen, place.at), element_at(screen, place.at))
    selector = place.selector
    if selector and presses and accept is None:
        accept = pressable(screen, selector)
    match = ctx.locate(screen, selector, accept) if selector else _by_ref(ctx, screen, place.ref or "")
    element = match.element
    if not presses:
        return Target(screen, match.box.centre, element)
    if selector:
        check_not_a_guess(screen, selector, match)
    check_enabled(element)
    point = element.box.at(*place.spot) if place.spot else reach(screen, element, match.box)
    if "\n" in match.part_of:
        note = f"Only part of the merged label {quote(match.part_of)} matched. Check that the tap did not miss."
        if note not in ctx.notes:
            ctx.notes.append(note)
    return Target(screen, on_screen(screen, point), element)


def check_not_a_guess(screen: Screen, selector: Selector, match: Match) -> None:
    """Part of a label may be the opposite of the whole. Giving a field the focus commits nothing."""
    wanted = selector.text or selector.label or ""
    if match.part_of and match.element.role is not Role.FIELD and not rest_is_harmless(match.part_of, wanted):
        raise NotFound(
            f"{quote(wanted)} is only part of a label, and the rest may change what it means.",
            "If that is the one, give all of its words.",
            candidates=candidates(screen, [match.element]),
        )


def check_enabled(element: Element) -> None:
    if Flag.DISABLED in element.flags:
        raise Disabled(f"{element_line(element)} is disabled.", "Something else on the screen must be done first.")


def reach(screen: Screen, element: Element, part: Box | None = None) -> Point:
    """Where a finger reaches the element. If a scroll would bring it clear, the error says which way."""
    if point := tap_point(screen, element, part or element.box):
        return point
    over = covers(screen, element)
    if (overlays := overlays_on(screen, element)) and not bar_over(screen, element, over):
        raise Covered(f"{called(element)} lies under {overlays[0].what}.", "Wait for it to go, or scroll it clear.")
    scrolls = any(Flag.SCROLLABLE in screen.nodes[at].flags for at in screen.tree.lineage(element.index))
    bar = bar_over(screen, element, over) or (None if over else screen.navigation_bar)
    way = {"scroll": "down" if bar.top * 2 > screen.size[1] else "up"} if bar and scrolls else {}
    raise Covered(
        f"{called(element)} lies under {'other controls.' if over else 'the navigation bar.'}",
        "Scroll it clear." if way else "Close what covers it.",
        candidates=candidates(screen, over[:4]),
        **way,
    )


def note_target(ctx: ActionContext, target: Target, **more: object) -> None:
    """For the trace, and so for a recording."""
    place = {"point": list(target.point), "element": target.element and target.element.index}
    ctx.entry.targets.append(place | {name: value for name, value in more.items() if value})


def on_screen(screen: Screen, point: Point) -> Point:
    if not screen.box.holds(point):
        raise OffScreen(
            "{},{} is outside the screen, which is {}x{}.".format(*point, *screen.size), "Coordinates are in pixels."
        )
    return point


def _by_ref(ctx: ActionContext, screen: Screen, ref: str) -> Match:
    shown = ctx.home.screens.last_view(ctx.session.view)
    if shown is None:
        raise StaleRef(f"No screen has been shown yet, so {ref} names nothing.", "Observe first.")
    element = shown[0].element(ref, screen)
    return Match(element, element.box)
