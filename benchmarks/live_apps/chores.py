"""What a chore is, and what an app must offer for its chores to be judged."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field

from live_apps.installing import Release

#: The two starting states of a chore.
TAUGHT, OTHER = "taught", "other"


@dataclass(frozen=True)
class Chore:
    """An app's state is a flat dict of facts, in which a fact that does not hold is left out."""

    name: str
    app: "App"
    #: Does the chore, given a `Phone` and the values.
    teach: Callable
    #: Given the state before and the values: the facts that must hold afterwards. None is for one that must be gone.
    wants: Callable = lambda before, values: {}
    #: Given the same: what the run must return.
    reads: Callable | None = None
    values: dict = field(default_factory=dict)
    other_values: dict = field(default_factory=dict)

    def values_for(self, variant):
        return self.values if variant == TAUGHT else self.other_values


@dataclass(frozen=True)
class Start:
    """Where a run begins: its parameters, the app's state, and the secrets that the owner has stored."""

    values: dict
    state: dict
    secrets: dict = field(default_factory=dict)


class App(ABC):
    package: str
    release: Release
    #: At least a year newer, where there is one.
    newer: Release | None = None

    @abstractmethod
    def prepare(self, web, release, chore, variant) -> Start:
        """Put this release on the phone, with the data of that starting state."""

    @abstractmethod
    def state(self, web) -> dict:
        """Ask the app itself."""
