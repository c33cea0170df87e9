"""MiniWoB++. An episode's instruction gives a chore its values, and the task's own reward is the only fact."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from live_apps.chores import TAUGHT, App, Start
from live_apps.installing import Release

_EPISODE, _LISTENERS = (Path(__file__).with_name(f"{name}.js").read_text() for name in ("episode", "listeners"))
_STORE = "(episode) => { Object.assign(localStorage, { episode, rewards: '[]' }); }"


@dataclass(frozen=True)
class Episode:
    seed: int
    #: A CSS selector for the boxes that are ticked from the start.
    ticked: str = ""


@dataclass(frozen=True)
class Task(App):
    page: str
    #: Its named groups are the values, except that `password` is a secret.
    instruction: str
    taught: Episode
    other: Episode
    #: Puts the values into the form that the chore takes.
    convert: Callable = dict

    package = "org.farama.miniwob"
    release = Release("miniwob", "1.1.0")

    def prepare(self, web, release, chore, variant):
        episode = self.taught if variant == TAUGHT else self.other
        web.put(self.package, release, f"miniwob/{self.page}.html")
        web.run_in_every_page(_EPISODE)
        web.run_in_every_page(_LISTENERS)
        web.in_storage(self.package, _STORE, json.dumps({"seed": str(episode.seed), "ticked": episode.ticked}))
        web.bring_up(self.package)
        web.wait_until("!!core.ept0")
        said = web.evaluate("core.getUtterance()")
        web.call(web.home())
        if not (found := re.fullmatch(self.instruction, said)):
            raise ValueError(f"Episode {episode.seed} of {self.page} asks for something else: {said}")
        values = self.convert(found.groupdict())
        secrets = {"password": values.pop("password")} if "password" in values else {}
        return Start(values, {}, secrets)

    def state(self, web):
        rewards = web.in_storage(self.package, "() => JSON.parse(localStorage.rewards)")
        return {"rewards": rewards} if rewards else {}
