"""For a run that stopped: what it expected, beside what it saw."""

from contextlib import suppress
from dataclasses import dataclass

from phonewright.errors import PhonewrightError
from phonewright.gate.home import Home
from phonewright.gate.results import Result
from phonewright.routines.library import Library
from phonewright.routines.memory import RecordedTarget
from phonewright.routines.replay.history import Run
from phonewright.server.panel.templating import link

_WORDS_SHOWN = 24


@dataclass(frozen=True)
class Miss:
    expected: str
    expected_picture: str | None
    seen: list[str]
    seen_app: str
    seen_picture: str | None


def miss_of(home: Home, run: Run) -> Miss | None:
    result = run.result
    if not (result and result.error and result.status in ("failed", "unknown")):
        return None
    digest = next((entry.after for entry in home.trace.of_run(run.id, "routine")[::-1] if entry.after), None)
    screen, picture = home.screens.load(digest), link(f"screens/{digest}") if digest else None
    is_black = any(note.startswith("The screenshot is black") for note in result.notes)
    if result.screenshot and result.screenshot.exists() and not is_black:
        picture = link(f"pictures/{result.screenshot.name}")
    words = dict.fromkeys(each.own_name for each in screen.elements if each.own_name) if screen else ()
    return Miss(
        expected=str(result.error.details.get("expected", "")),
        expected_picture=link(f"runs/{run.id}/expected") if remembered(home, run) else None,
        seen=home.scrubber().data(list(words)[:_WORDS_SHOWN]),
        seen_app=screen.app if screen else "",
        seen_picture=picture,
    )


def remembered(home: Home, run: Run) -> RecordedTarget | None:
    """The recorded sight of the step that stopped it."""
    library, result = Library(home), run.result
    with suppress(PhonewrightError):
        if result and result.error and result.steps:
            said, verb = _said(result), result.steps[-1].action
            targets = library.memory(library.get(run.routine, run.version)).targets
            named = [each for each in targets if each.verb == verb and str(each.selector) in said]
            return max(named, key=lambda each: len(str(each.selector)), default=None)
    return None


def _said(result: Result) -> str:
    return f"{result.error.message} {result.error.details.get('expected')}" if result.error else ""
