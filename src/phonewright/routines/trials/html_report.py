"""One HTML file, with no script and no link to anything else, that shows each step of some trials and its screen."""

import base64
import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.resources import files
from io import BytesIO

from jinja2 import Environment, StrictUndefined
from PIL import Image

from phonewright.actions import Observe
from phonewright.errors import PhonewrightError
from phonewright.gate import Gate, Home, Hooks, Result
from phonewright.policy.secrets.masking import CODE_MARK, Scrubber, bare
from phonewright.routines.replay.reports import codes_given, heal_in_words, heals_in
from phonewright.routines.trials.trial import Trial
from phonewright.screen import Screen, printable
from phonewright.screen.render import render

_LONGEST_SIDE = 1000


@dataclass
class StepScreen:
    """The masked screen after a step."""

    #: Held so that its identity is not given to another.
    step: Result
    screen: Screen | None = None
    #: A WebP, in Base64.
    picture: str = ""
    why_no_picture: str = ""


class ScreenCapture(Hooks):
    """Keeps the screen after each action, as `observe --screenshot` would show it to an agent."""

    def __init__(self, gate: Gate, screens: dict[int, StepScreen]) -> None:
        """They are put in `screens`, by the identity of each step's result."""
        self._gate = gate
        self._screens = screens

    def after_action(self, result: Result) -> None:
        super().after_action(result)
        # A run that is waiting for its last effect looks again and again, and those are no steps.
        if result.action == "observe":
            return
        kept = self._screens[id(result)] = StepScreen(result)
        reader = self._gate.reader
        try:
            self._gate.enforcer.rules.check_preset(Observe.preset)
            reader.current()
            kept.picture = _shrunk(reader.picture())
        except Exception as error:  # a missing picture must not hide what happened to the phone
            kept.why_no_picture = error.message if isinstance(error, PhonewrightError) else type(error).__name__
        kept.screen = reader.last


def _shrunk(png: bytes) -> str:
    image = Image.open(BytesIO(png)).convert("RGB")
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    image.save(buffer := BytesIO(), "WEBP", quality=75, method=2)
    return base64.b64encode(buffer.getvalue()).decode()


def html_report(home: Home, trials: Sequence[Trial], screens: dict[int, StepScreen], summary: str) -> bytes:
    codes = codes_given(each.result for each in trials)
    scrubbers = (home.scrubber(), Scrubber(dict.fromkeys(codes, CODE_MARK)))

    def safe(value: object) -> str:
        text = str(value)
        for scrubber in scrubbers:
            text = scrubber.text(text)
        return printable(text)

    def screen_of(step: Result) -> StepScreen:
        kept = screens.get(id(step), StepScreen(step))
        # A code that the file typed itself is shown as any typed text is, perhaps a digit to a box.
        letters = bare("".join(node.text + node.description for node in kept.screen.nodes)) if kept.screen else ""
        if any(bare(code) in letters for code in codes):
            return StepScreen(step, why_no_picture="This screen is left out, because it shows a one-time code.")
        return kept

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {
        "text": safe,
        "screen": screen_of,
        "compact": render,
        "heals": heals_in,
        "heal": heal_in_words,
        "json": lambda value: json.dumps(value, ensure_ascii=False),
    }
    template = environment.from_string(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    when = datetime.now().astimezone().strftime("%Y-%m-%d %H:%M %Z")
    return template.render(trials=trials, summary=summary, when=when).encode()
