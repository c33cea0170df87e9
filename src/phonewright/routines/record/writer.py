"""Writes steps out as a routine's lines, with the checkpoints between them and the memory of their targets."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from phonewright.actions import VERBS
from phonewright.actions.typing import is_field
from phonewright.actions.values import STATES
from phonewright.gate import Home
from phonewright.gate.enforcer import SYSTEM_KEYS
from phonewright.gate.redaction import NOT_KEPT
from phonewright.routines.heal.find_target import has_a_picture, thumbnail_of
from phonewright.routines.memory import Memory, RecordedTarget
from phonewright.routines.record.image_steps import ImageWriter, Press, ScreenshotCache
from phonewright.routines.record.intents import as_intents
from phonewright.routines.record.landmarks import is_a_new_page, landmark, lasting_texts, row_that_went
from phonewright.routines.replay.effects import stays_as_it_is
from phonewright.routines.script import WARNING, Script, Source, call, name_from
from phonewright.routines.steps import OPENING, PRESSES, READS, TYPING, WAITS, Step
from phonewright.routines.targets import lasting_selector, value_selector
from phonewright.screen import Element, Flag, Role, Screen, is_stable, quote
from phonewright.screen.effects import has_changed, turned_the_page
from phonewright.screen.images.ocr import is_recognised, without_text
from phonewright.screen.navigation import declines
from phonewright.screen.readback import figure_on
from phonewright.screen.relocate import reports_a_new_failure
from phonewright.screen.relocate.traits import id_words
from phonewright.screen.select import Selector, find
from phonewright.screen.widgets.dates import dates_in, time_in
from phonewright.screen.widgets.settable import is_caption, is_switch

_NOT_OPTIONS = ("action", "selector", "ref", "at", "spot", "from_icon", "tapped_out")
#: On an element this large a share of the screen, where the finger landed matters.
_CANVAS_SHARE = 0.25


class Writer:
    """Turns steps into a script, its images, its memory of targets, and warnings about it."""

    def __init__(self, home: Home, script: Script, images_taken: Collection[str] = ()) -> None:
        self.script = script
        self.memory = Memory()
        self._screenshots = ScreenshotCache(home.store.folder("screenshots"))
        self._drawn = ImageWriter(self._screenshots, script, images_taken)
        self.images = self._drawn.images
        #: Where a replay may not do what was done. Each is also a comment in the code.
        self.warnings: list[str] = []
        #: For each text that is read: its line, and its name.
        self._reads: list[tuple[int, str]] = []

    def write(self, steps: list[Step], *, checks_start: bool = True, checks_end: bool = True) -> None:
        steps = as_intents(steps, self._screenshots, self.script.chosen.values())
        first = steps[0]
        goes_home = first.entry.action.get("key") == "home"
        if checks_start and first.before and first.verb not in (*OPENING, *WAITS) and not goes_home:
            self.checkpoint("start", None, first.before, only_arrives=True)
        scrolls: list[Step] = []
        interrupted: tuple[Step, str] | None = None
        for previous, step, following in zip([None, *steps], steps, [*steps[1:], None], strict=False):
            if step.verb not in VERBS:
                self._warn(f"{step.verb} is left out, since a routine cannot do it.")
            elif step.verb == "scroll" and not step.entry.targets and following:
                scrolls.append(step)
            elif not (following and _only_focuses(step, following)):
                self._scroll_to(scrolls, step)
                scrolls = []
                is_checked = following.verb == "checkpoint" if following else not checks_end
                is_checked = is_checked or step.needs_no_check
                name = self._press_on_pixels(step, following) if step.is_on_pixels else self._call(step)
                if interrupted:
                    self._make_optional(step)
                    step = replace(interrupted[0], reads=step.reads)
                    name = interrupted[1]
                # The checkpoint comes once the pop-up is out of the way.
                interrupted = (step, name) if following and _is_put_off(step, following) else None
                is_checked = is_checked or interrupted is not None
                if name and not is_checked and not self._check_after(step, name, previous):
                    self._warn_if_unseen(step, following)
        self._give_reads()

    def checkpoint(
        self,
        name: str,
        before: Screen | None,
        after: Screen,
        also_on: Screen | None = None,
        tapped: Element | None = None,
        *,
        only_arrives: bool = False,
        opener: Step | None = None,
    ) -> bool:
        """False where nothing that lasts sets the screen apart.

        A step that `only_arrives` commits nothing. The `opener` is the step before, which may have opened a menu.
        """
        # A replay may be where nothing reads text from pictures.
        after = without_text(after)
        values = list(self.script.params.values())
        parts = landmark(before, after, values, also_on, tapped)
        if opener and opener.before and (parts.get("gone") or "text" not in parts):
            # That a menu has closed does not show that its command did anything to the row.
            parts = row_that_went(opener.before, opener.element(), after) or parts
        if parts:
            written = self.script.with_params(parts)
            if parts.get("changed") and parts.get("text") in values:
                written["text"] = self.script.as_param(parts["text"])
            self.script.lines.append(call("checkpoint", name, **written))
            if selected := {key: value for key, value in parts.items() if key in Selector.model_fields}:
                is_a_landmark = only_arrives and (before is None or is_a_new_page(before, after))
                seen = RecordedTarget(
                    "checkpoint", Selector(**selected), after, before=before, is_a_landmark=is_a_landmark
                )
                self.memory.targets.append(seen)
            elif "changed" in parts:
                self._warn(f"the checkpoint {quote(name)} holds on any change of the screen.")
        return bool(parts)

    def _warn(self, warning: str) -> None:
        self.warnings.append(warning)
        self.script.lines.append(f"{WARNING} {warning}")

    def _make_optional(self, step: Step) -> None:
        condition = call("exists", **self._target(step, 0, remember=False))
        self.script.lines[-1:] = [f"if {condition}:", f"    {self.script.lines[-1]}"]

    def _warn_if_unseen(self, step: Step, following: Step | None) -> None:
        element = step.element()
        key = step.entry.action.get("key")
        is_press = step.verb in (*PRESSES, "drag") or (key and key not in SYSTEM_KEYS)
        gives_focus = following is not None and (following.verb in TYPING or bool(element and not element.is_control))
        if is_press and not (gives_focus or (element and step.before and stays_as_it_is(step.before, element))):
            ending = "" if following else ", so a run will end as unknown"
            self._warn(f"nothing on the screen showed that {_in_words(step)} worked{ending}.")

    def _give_reads(self) -> None:
        """What was read is the routine's last expression, and so the run's value."""
        lines = self.script.lines
        if len(self._reads) == 1 and self._reads[0][0] == len(lines) - 1:
            return
        named = {}
        for number, (at, name) in enumerate(self._reads, 1):
            named[f"{name}_{number}" if name in named else name] = variable = f"read_{number}"
            lines[at] = f"{variable} = {lines[at]}"
        if named:
            pairs = ", ".join(f"{quote(name)}: {variable}" for name, variable in named.items())
            lines.append(f"{{{pairs}}}" if len(named) > 1 else "read_1")

    def _press_on_pixels(self, step: Step, following: Step | None) -> str:
        """Returns a few words for the step if a tree came up that can check it. Otherwise the picture does."""
        after = without_text(step.after) if step.after else None
        has_tree = bool(after and step.before and not after.is_blank and after.nodes != step.before.nodes)
        presses = [_press_of(each) for each in (step, following) if each and each.is_on_pixels]
        count = len(self.images)
        name = self._drawn.write(presses[0], next(iter(presses[1:]), None), needs_check=not has_tree)
        if len(self.images) == count:
            self._warn(_by_point(step))
        return name if has_tree else ""

    def _scroll_to(self, scrolls: list[Step], step: Step) -> None:
        """Scrolling is written as its purpose, because a list is another length on another day."""
        directions = [each.entry.action.get("direction", "down") for each in scrolls]
        goes_on = step.verb == "scroll_until" and not step.entry.action.keys() & {"within", "max_scrolls"}
        # A list is read from its top, wherever it was left.
        if step.verb == "read_list" and "selector" not in step.entry.action:
            return
        if goes_on and set(directions) <= {step.entry.action.get("direction", "down")}:
            return
        parts = self._target(step, 0, remember=False) if scrolls and step.entry.targets else {"at": None}
        start = scrolls[0].before if scrolls else None
        has_goal = not parts.keys() & {"at", "spot", "nth"} and start and not find(start, Selector(**parts))
        if has_goal and len(set(directions)) == 1:
            way = {"direction": directions[0]} if directions[0] != "down" else {}
            self.script.lines.append(call("scroll_until", **self.script.with_params(parts), **way))
        else:
            self.script.lines += [call("scroll", direction) for direction in directions]

    def _call(self, step: Step) -> str:
        """Write the step, and return a few words for it."""
        verb = step.verb
        action = step.entry.action
        options = {name: value for name, value in action.items() if name not in _NOT_OPTIONS and value is not False}
        target = self._target(step, 0) if step.entry.targets and verb != "drag" else {}
        if not step.entry.targets and "selector" in action:
            target = Selector(**action["selector"]).to_json()
        # What is typed or set becomes a parameter, below.
        args = [options.pop(key) for key in VERBS[verb].positional[:1] if key in options.keys() - {"text", "value"}]
        places = [self._target(step, number) for number in (0, 1)] if verb == "drag" else []
        written = target if verb in TYPING else self.script.with_params(target)
        if places:
            tied = map(self.script.with_params, places)
            args = [place["text"] if place.keys() == {"text"} else place for place in tied]
            options = {name: value for name, value in options.items() if name == "seconds"}
        elif verb == "type_text":
            written = self.script.with_params(target) if "inside" in target else target
            verb, args, options = self._typing(step, options)
        elif verb == "set_value":
            value = options.pop("value")
            is_state = value.lower() in STATES and not self.script.chosen_param(value)
            args = [value if is_state else self.script.param(_label(step, target, value), value)]
            args += [written.pop("text")] if "text" in written else []
        elif verb in READS:
            self._reads.append((len(self.script.lines), _label(step, target)))
        elif verb in WAITS and options.keys() & {"image", "changed_from"}:
            self._warn(f"a {verb} on a picture is left out, since that picture is no part of this routine.")
            return ""
        elif verb == "checkpoint" and "selector" in action and step.before:
            self.memory.targets.append(RecordedTarget(verb, Selector(**action["selector"]), step.before))
        self.script.lines.append(call(verb, *args, **written, **options))
        if any("at" in each for each in (target, *places)) or ("start" in action and not _is_scroll(step)):
            self._warn(_by_point(step))
        if verb in OPENING:
            return "app is open" if verb == "open_app" else "link is open"
        words = next((written[key] for key in ("text", "label", "id") if key in written), None)
        words = verb.replace("_", " ") if isinstance(words, Source) else getattr(words, "name", words)
        return f"after {words or (args[0] if verb == 'key' else verb.replace('_', ' '))}"[:48]

    def _typing(self, step: Step, options: dict[str, Any]) -> tuple[str, list[Any], dict[str, Any]]:
        text = options.pop("text")
        if "secret" in options:
            return "type_secret", [options["secret"]], {}
        if text in ("", NOT_KEPT):
            return "clear_text", [], {}
        return "type_text", [self.script.param(_label(step, {}), text)], options

    def _target(self, step: Step, number: int, *, remember: bool = True) -> dict[str, Any]:
        noted = step.entry.targets[number]
        x, y = point = tuple(noted["point"])
        screen = step.before
        element = step.element(number)
        asked = step.entry.action if step.verb != "drag" else step.entry.action[("source", "destination")[number]]
        if screen is None or element is None or screen.is_blank:
            return {} if step.verb in TYPING else {"at": point}
        own = Selector(**asked["selector"]) if "selector" in asked else None
        values = self.script.params.values()
        keeps_its_words = step.verb == "set_value" and (
            is_caption(screen, element) or (asked["value"].lower() in STATES and not is_switch(element))
        )
        if step.verb in ("read_text", "set_value") and not keeps_its_words:
            selector = value_selector(screen, element, own, values)
        else:
            near = (x, y) if "at" in asked else None
            accept = is_field if step.verb in TYPING else None
            selector = lasting_selector(screen, element, asked=own, near=near, values=values, accept=accept)
        if step.verb == "tap" and element.role in (Role.SWITCH, Role.CHECKBOX):
            # Its new state could not be read, so at least it is never turned the other way.
            selector = selector.model_copy(update={"checked": Flag.CHECKED in element.flags})
        if remember and not is_recognised(screen):
            verb = "type_secret" if "secret" in step.entry.action else step.verb
            png = self._screenshots.png(noted)
            look = (
                thumbnail_of(element, screen, lambda: png)
                if png and has_a_picture(element) and "switch" not in noted
                else None
            )
            recorded = RecordedTarget(
                verb, selector, screen, element.index, (x, y), look=look, switch=noted.get("switch")
            )
            self.memory.targets.append(recorded)
        box = element.box
        is_canvas = element.role is Role.SLIDER or (box.area > screen.box.area * _CANVAS_SHARE and not element.texts)
        if step.verb in (*PRESSES, "swipe", "drag") and ("spot" in asked or ("at" in asked and is_canvas)):
            spot = (round((x - box.left) / box.width, 3), round((y - box.top) / box.height, 3))
            return selector.to_json() | {"spot": spot}
        return selector.to_json()

    def _check_after(self, step: Step, name: str, previous: Step | None) -> bool:
        """Write the checkpoint, if the step needs one. False if it does, and nothing showed its effect."""
        before = step.before
        readable = [screen for screen in step.reads if not screen.unreadable and not screen.locked]
        changed = [screen for screen in readable if screen != before or step.verb in OPENING]
        if not changed or before is None:
            return False
        # The last read in the same app is where things came to rest; the first may be a splash or a spinner.
        after = [screen for screen in changed if screen.app == changed[0].app][-1]
        # A flick never travels the same distance twice, so where it ended is nothing to check.
        if step.only_scrolled(after):
            return True
        if not turned_the_page(before, after) and any(reports_a_new_failure(before, each) for each in changed):
            self._warn(f"the app reported a failure after {_in_words(step)}.")
            return True
        if step.verb in TYPING and not turned_the_page(before, after):
            return True
        if step.verb in OPENING:
            # Where a replay starts is not known, so what was on the screen before opening says nothing.
            return self.checkpoint(name, None, after, changed[0], only_arrives=True)
        only_arrives = step.verb in PRESSES and not step.was_risky
        return has_changed(before, after) and self.checkpoint(
            name, before, after, changed[0], step.element(), only_arrives=only_arrives, opener=previous
        )


def _press_of(step: Step) -> Press:
    assert step.before
    options = {name: value for name, value in step.entry.action.items() if name in ("seconds", "sensitive")}
    return Press("tap" if step.verb == "tap_image" else step.verb, step.entry.targets[0], step.before, options)


def _label(step: Step, target: dict[str, Any], value: str = "") -> str:
    """A name for what was typed, set or read."""
    screen = step.before
    element = step.element()
    if screen is None:
        return name_from()
    if element is None and (dates_in(value) or time_in(value)):
        return "date" if dates_in(value) else "time"
    element = element or figure_on(screen)
    labels = [words for key in ("label", "right_of", "below", "text") if isinstance(words := target.get(key), str)]
    if element:
        is_named = element.role in (Role.FIELD, Role.WHEEL, Role.SLIDER)
        labels += [element.own_name, element.label, element.neighbour] if is_named else []
        labels += [" ".join(sorted(id_words(element.id), key=element.id.lower().find))]
        labels += [each.own_name for each in screen.in_front[: screen.in_front.index(element)] if each.texts][-1:]
    return name_from(*filter(is_stable, labels), *lasting_texts(screen)[:1])


def _in_words(step: Step) -> str:
    element = step.element()
    return f"the {step.verb.replace('_', ' ')}" + (
        f" on {quote(element.name[:40])}" if element and element.name else ""
    )


def _by_point(step: Step) -> str:
    return f"{_in_words(step)} goes by raw coordinates, and lands on whatever is there."


def _is_scroll(step: Step) -> bool:
    return step.after is not None and step.only_scrolled(step.after)


def _is_put_off(step: Step, following: Step) -> bool:
    """Whether a pop-up came up unasked after the step, and was declined. It may not come tomorrow."""
    button = following.element()
    tapped = step.element()
    if not (following.verb == "tap" and button and declines(button) and following.after) or following.was_risky:
        return False
    only_arrives = step.verb in OPENING or bool(tapped and step.before and stays_as_it_is(step.before, tapped))
    return (
        only_arrives
        and not following.is_on_pixels
        and not find(following.after, Selector(text=button.own_name, exact=True))
    )


def _only_focuses(step: Step, following: Step) -> bool:
    """A tap on the field that is typed into next, as people do. Typing focuses its field by itself."""
    if step.verb != "tap" or following.verb not in TYPING:
        return False
    tapped = step.element()
    typed = following.element()
    is_same_page = step.before and following.before and step.before.activity == following.before.activity
    return bool(is_same_page and tapped and typed and is_field(tapped) and tapped.identity == typed.identity)
