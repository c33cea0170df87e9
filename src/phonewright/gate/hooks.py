"""What a routine's run, or a model's task, knows that the gate does not. Outside a run, a plain `Guide` stands in."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from phonewright.actions.base import Action, Condition, Shell, TypeSecret, WaitForOtp
from phonewright.devices.inputs import Input
from phonewright.errors import UsageError
from phonewright.policy.risk.inputs import Risk
from phonewright.policy.risk.lexicon import Lexicon
from phonewright.screen.model import Screen
from phonewright.screen.select.match import Accept, Match, shown
from phonewright.screen.select.resolve import resolve
from phonewright.screen.select.selector import Selector
from phonewright.store.recordings import Recording

if TYPE_CHECKING:
    from phonewright.screen.images.reference import Reference
    from phonewright.screen.images.switches import SwitchLooks

Cost = Literal["tree read", "screenshot", "text recognition", "image search", "target search"]


@dataclass(frozen=True)
class ApprovedScope:
    """What the owner was shown when approving a routine. Code can compute its arguments, so a run is held to this."""

    routine: str
    digest: str
    commands: frozenset[str]
    secrets: frozenset[str]
    takes_codes: bool
    #: The standing consents that this run has drawn on. Each is good once in a run.
    consents_used: set[str] = field(default_factory=set)

    def objection(self, action: Action) -> str:
        if isinstance(action, Shell) and action.command not in self.commands:
            unlisted = "this command"
        elif isinstance(action, TypeSecret) and action.name.lower() not in self.secrets:
            unlisted = "this secret"
        elif isinstance(action, WaitForOtp) and not self.takes_codes:
            unlisted = "a one-time code"
        else:
            return ""
        return f"the summary that was approved for {self.routine} does not list {unlisted}"


class Hooks:
    scope: ApprovedScope | None = None
    #: For work that may become a routine though nobody is recording it.
    recording: Recording | None = None

    @property
    def doubt(self) -> str:
        """Why the run may not be where it was meant to be. While there is one, whatever is risky asks."""
        return ""

    def locate(self, screen: Screen, selector: Selector, accept: Accept | None, photo: Callable[[], bytes]) -> Match:
        return resolve(screen, selector, accept)

    def waits_in_vain(self, screen: Screen) -> bool:
        """Whether a target that was just missed is known not to be on its way."""
        return False

    def in_view(self, screen: Screen, selector: Selector) -> list[Match]:
        """What scrolling should stop at."""
        return shown(screen, selector)

    def holds(self, screen: Screen, selector: Selector, condition: Condition) -> bool:
        return bool(shown(screen, selector)) != condition.gone

    def exists(self, screen: Screen, selector: Selector, notes: list[str]) -> bool:
        return bool(shown(screen, selector))

    def switch_looks(self, selector: Selector) -> SwitchLooks | None:
        """How a switch looked when it was recorded, where the tree did not give its state."""
        return None

    def check_aim(self, screen: Screen, what: Input, photo: Callable[[], bytes]) -> None:
        """Raises if the input was chosen for a screen that has since changed."""

    def remembered_risk(self, words: Lexicon) -> Risk | None:
        """Why the target just healed was risky as it was recorded, whatever it is called now."""
        return None

    def image(self, name: str) -> Reference:
        from phonewright.screen.images.reference import Reference

        try:
            return Reference.of(Path(name).expanduser().read_bytes(), name)
        except (OSError, ValueError) as error:
            raise UsageError(
                f"{name} cannot be read: {getattr(error, 'strerror', error)}.",
                "Outside a routine, an image is the path of a PNG file.",
            ) from None

    def spent(self, cost: Cost, seconds: float) -> None:
        """Told of each read and search as it ends."""
