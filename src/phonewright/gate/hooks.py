"""The one way to vary what the gate does."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol

from phonewright.devices.inputs import Input
from phonewright.errors import UsageError
from phonewright.gate.results import Result
from phonewright.policy.risk.inputs import Risk
from phonewright.policy.risk.lexicon import Lexicon
from phonewright.screen import Screen
from phonewright.screen.select import Accept, Match, Selector, shown
from phonewright.screen.select.resolve import resolve
from phonewright.store import Entry, Recording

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
    #: The digests of the routines that it calls. A consent holds for those versions alone.
    calls: tuple[str, ...] = ()
    #: False where its values came from a message or a webhook.
    takes_consent: bool = True
    row: ListedRow | None = None


class ListedRow(Protocol):
    """The row of a list that a run is for. The owner can approve a risky step once for all the rows."""

    #: Names this approval of this list.
    id: str
    #: Those that differ from row to row, as text.
    values: Mapping[str, str]
    #: Those that the screen of a risky step has shown so far.
    shown: set[str]

    @property
    def has_drawn(self) -> bool:
        """Whether an earlier step of this row went ahead on the approval. A bare "Are you sure?" may follow one."""

    def offer(self) -> list[str]:
        """This row and those after it, for the owner to read. Empty if the list was shown at an earlier row."""

    def spend(self, key: str) -> bool:
        """False if this row has drawn on that approval already."""


class Hooks:
    """What a caller or a run knows that the gate does not. `Gate.hooked` installs a subclass for a while."""

    #: The hooks that these were laid over. They still hear of each action, input and wait.
    outer: Hooks | None = None
    scope: ApprovedScope | None = None
    #: For work that may become a routine though nobody is recording it.
    recording: Recording | None = None

    def before_action(self, entry: Entry) -> None:
        """May refuse it, by raising."""
        if self.outer:
            self.outer.before_action(entry)

    def before_input(self) -> None:
        """May stop the input, by raising."""
        if self.outer:
            self.outer.before_input()

    def while_waiting(self) -> None:
        """May end a wait for the owner, a pause or a sleep, by raising."""
        if self.outer:
            self.outer.while_waiting()

    def after_action(self, result: Result) -> None:
        if self.outer:
            self.outer.after_action(result)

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

    def holds(self, screen: Screen, selector: Selector, *, gone: bool) -> bool:
        return bool(shown(screen, selector)) != gone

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


class Cancellable(Hooks):
    """Stops work that is no longer wanted before its next input. `check` raises once that is so."""

    def __init__(self, check: Callable[[], None]) -> None:
        self._check = check

    def before_input(self) -> None:
        super().before_input()
        self._check()

    def while_waiting(self) -> None:
        super().while_waiting()
        self._check()
