"""A model's way through a task, made direct. A step that may have done something is never dropped."""

from dataclasses import replace
from itertools import pairwise

from phonewright.devices import app_names
from phonewright.gate import Gate
from phonewright.routines.record.image_steps import ScreenshotCache
from phonewright.routines.steps import OPENING, Step
from phonewright.screen import Flag, Role, Screen, element_line, has_words, same_words
from phonewright.screen.effects import turned_the_page
from phonewright.screen.navigation import is_back, is_tab, only_leads_on

_MOVING_KEYS = ("back", "home", "wake", "recents")


def direct(gate: Gate, steps: list[Step], task: str = "") -> list[Step]:
    """A visit to a page or an app that the task names is no detour."""
    screenshots = ScreenshotCache(gate.home.store.folder("screenshots"))
    surfaces = gate.device.system_surfaces()
    lifted = [_as_scroll(_as_launch(gate, step, steps[:at], surfaces)) for at, step in enumerate(steps)]
    kept = [
        step for step, following in pairwise([*lifted, None]) if step and not _was_idle(step, following, screenshots)
    ]
    return _without_wandering(_without_round_trips(kept, task), surfaces, _apps_named(gate, task, kept))


def _as_launch(gate: Gate, step: Step, earlier: list[Step], surfaces: frozenset[str]) -> Step:
    """An icon is on another page of the launcher tomorrow."""
    icon = step.element()
    before = step.before
    after = step.after
    if not (step.verb == "tap" and icon and before and after and before.app in surfaces and after.app not in surfaces):
        return step
    names = [name for app in gate.apps() if app.package == after.app for name in app.names]
    if "sensitive" in step.entry.action or not any(same_words(icon.name, name) for name in names):
        return step
    # Coming back to an app must not drop what was begun in it.
    is_return = any(each.after and each.after.app == after.app for each in earlier)
    opening = {"action": "open_app", "app": after.app, "fresh": not is_return}
    return replace(step, entry=replace(step.entry, action=opening, targets=[]))


def _as_scroll(step: Step) -> Step:
    action = step.entry.action
    if not (step.before and step.after and "start" in action and step.only_scrolled(step.after)) or step.was_risky:
        return step
    lists = (node.box for node in step.before.nodes if Flag.SCROLLABLE in node.flags)
    # `scroll` moves the largest list, and a date wheel beside it is another.
    if step.is_on(Role.WHEEL) or not max(lists, key=lambda box: box.area).holds(tuple(action["start"])):
        return step
    scrolling = {"action": "scroll", "direction": "down" if action["end"][1] < action["start"][1] else "up"}
    return replace(step, entry=replace(step.entry, action=scrolling))


def _was_idle(step: Step, following: Step | None, screenshots: ScreenshotCache) -> bool:
    if not _are_the_same(step.before, step.after) or step.was_risky:
        return False
    if step.verb != "tap":
        return step.verb == "scroll" or _key(step) in _MOVING_KEYS
    if step.is_on_pixels:
        return "photo_after" in step.entry.targets[0] and not screenshots.changed(step.entry.targets[0])
    element = step.element()
    if element is None or step.before is None or element.role is Role.FIELD or Flag.DISABLED in element.flags:
        return True
    if not element.takes_taps:
        # A web page's buttons are often plain text to the tree.
        return not any(step.before.nodes[at].role is Role.WEB for at in step.before.tree.lineage(element.index))
    # "Add to basket" may show nothing but a toast. A tap that had to be made again to turn the page was lost.
    again = following.element() if following and following.verb == "tap" and _turned_the_page(following) else None
    is_repeated = again is not None and again.index == element.index
    if is_tab(step.before, element):
        return is_repeated or Flag.SELECTED in element.flags
    return is_repeated and element.role is Role.ITEM


def _without_round_trips(steps: list[Step], task: str) -> list[Step]:
    """One with nothing after it stays: going to look may have been the task."""
    end = max((at for at, step in enumerate(steps) if _key(step) not in _MOVING_KEYS), default=0)
    for first in range(end):
        depth = 0
        for last, step in enumerate(steps[first:end], first):
            way = _way_of(step, task)
            if way is None:
                break
            # A row that picks an option closes its own page, so no way back matches it.
            depth += way
            if last > first and depth <= 0 and way <= 0 and _are_the_same(steps[first].before, step.after):
                return _without_round_trips(steps[:first] + steps[last + 1 :], task)
    return steps


def _way_of(step: Step, task: str) -> int | None:
    """1 for a page further in, -1 for one back out, and 0 for a scroll or a tab. None if it may have done more."""
    if step.was_risky or step.entry.status != "done":
        return None
    if step.verb == "scroll" or _key(step) == "back":
        return 0 if step.verb == "scroll" else -1
    element = step.element() if step.verb == "tap" else None
    if element is None or step.before is None:
        return None
    if is_back(element):
        return -1
    is_named = any(has_words(task, part.text) for part in element.words)
    if is_named or not (only_leads_on(step.before, element) and _turned_the_page(step)):
        return None
    return 0 if is_tab(step.before, element) else 1


def _apps_named(gate: Gate, task: str, steps: list[Step]) -> set[str]:
    # Asking the phone for its apps' names is slow, and only one of two openings can be dropped.
    if not task or sum(step.verb == "open_app" for step in steps) < 2:
        return set()
    called = {app.package: [app.package, *app.names, *app_names.known().get(app.package, ())] for app in gate.apps()}
    return {package for package, names in called.items() if any(has_words(task, name) for name in names)}


def _without_wandering(steps: list[Step], surfaces: frozenset[str], named: set[str]) -> list[Step]:
    """Opening an app needs no Home first, no search of the launcher, and no other app opened by mistake."""
    kept: list[Step] = []
    # Among the recent apps, which the launcher draws, a swipe closes one.
    launchers = frozenset() if any(_key(step) == "recents" for step in steps) else surfaces
    for step in steps:
        while step.verb in OPENING and kept and _is_on_the_way(kept[-1], step, launchers, named):
            kept.pop()
        kept.append(step)
    return kept


def _is_on_the_way(step: Step, opening: Step, launchers: frozenset[str], named: set[str]) -> bool:
    if step.verb == "open_app":
        one = step.entry.action
        other = opening.entry.action
        is_mistake = one["app"] not in named or one["app"] == other.get("app")
        return opening.verb == "open_app" and is_mistake and bool(other.get("fresh") or not one.get("fresh"))
    # In the shade, a swipe dismisses a notification or sets the brightness.
    apps = {each.app for each in (step.before, step.after) if each}
    is_in_launcher = len(apps) == 1 and apps <= launchers and not any("systemui" in app for app in apps)
    searches = is_in_launcher and step.verb in ("swipe", "scroll") and not step.was_risky
    return searches or _key(step) in _MOVING_KEYS[1:]


def _key(step: Step) -> str | None:
    return step.entry.action.get("key")


def _turned_the_page(step: Step) -> bool:
    return bool(step.before and step.after and turned_the_page(step.before, step.after))


def _are_the_same(one: Screen | None, other: Screen | None) -> bool:
    if one is None or other is None or one.gap or other.gap:
        return False
    lines = [[each.app, each.activity, each.keyboard, *map(element_line, each.elements)] for each in (one, other)]
    return lines[0] == lines[1]
