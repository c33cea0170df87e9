"""How far a task has got. One that waits, or was held up, is kept, so that the same call goes on from there."""

import json
import time
from dataclasses import asdict, dataclass, field
from typing import Self

from phonewright.actions.base import parse_action
from phonewright.agent.history import Exchange, History
from phonewright.agent.moves import Observation
from phonewright.gate import Action, Home, Result
from phonewright.store.state import PausedTask
from phonewright.store.trace import RunKind

#: As long as the request that it waits on stays open.
_PAUSE_SECONDS = 3600
#: Until then, the same call is more likely a late answer than the next day's.
_SAME_CALL_SECONDS = 12 * 3600


@dataclass
class Progress:
    #: What the same call finds it by.
    key: str
    #: The name under which its actions are traced.
    run: str
    history: History
    after_entry: int
    kind: RunKind = "task"
    steps: list[Result] = field(default_factory=list)
    #: What the model is to be told with the next screen.
    told: list[str] = field(default_factory=list)
    #: The actions of the latest move that are still to be made, and the screen that the first was chosen on.
    due: list[Action] = field(default_factory=list)
    due_on: Observation | None = None
    calls: int = 0
    model_seconds: float = 0
    #: Without the waits for the owner.
    seconds: float = 0
    #: Why it will not become a routine.
    unteachable: str = ""
    #: It was kept too long ago to go on.
    has_lapsed: bool = False

    def keep(self, home: Home, serial: str) -> None:
        stored = vars(self) | {
            "history": asdict(self.history),
            "steps": [step.to_stored() for step in self.steps],
            "due": [action.model_dump(mode="json", exclude_none=True) for action in self.due],
            "due_on": self.due_on and home.screens.keep(self.due_on.screen),
        }
        # It holds whatever the model has typed.
        sealed = home.cipher.seal(json.dumps(stored)).decode()
        home.store.paused_tasks.set(home.cipher.digest(serial, self.key), PausedTask(time.time(), sealed))

    @classmethod
    def take(cls, home: Home, serial: str, key: str) -> Self | None:
        """The one that is kept under this key for this phone. It is handed out once."""
        with home.store.transaction():
            paused = home.store.paused_tasks.all()
            key = home.cipher.digest(serial, key)
            old = {each for each in paused if time.time() - paused[each].at > _SAME_CALL_SECONDS}
            for each in {key, *old}:
                home.store.paused_tasks.set(each, None)
        if key not in paused.keys() - old:
            return None
        stored = json.loads(home.cipher.unseal(paused[key].sealed.encode()))
        progress = cls(**stored)
        history = stored["history"]
        screen = home.screens.load(stored["due_on"])
        progress.history = History(
            history["task"], [Exchange(**each) for each in history["exchanges"]], history["notes"]
        )
        progress.steps = [Result.from_stored(step) for step in stored["steps"]]
        progress.due = list(map(parse_action, stored["due"]))
        progress.due_on = Observation(screen) if screen else None
        if stored["due_on"] and screen is None:
            progress.due = []
            progress.told = [*progress.told, "That was not carried out. Look again."]
        progress.has_lapsed = time.time() - paused[key].at > _PAUSE_SECONDS
        return progress
