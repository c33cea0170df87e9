"""Teaches one chore in a home folder of its own, and replays it."""

import os
import tempfile
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from unittest import mock

import phonewright
from live_apps.chores import OTHER, TAUGHT
from live_apps.judging import NOT_TAUGHT, RIGHT, Effect
from live_apps.owner import Attended, WillingOwner

RUNS = ("same", "other", "newer")


@dataclass(frozen=True)
class Outcome:
    verdict: str
    #: What happened, for a reader.
    account: str = ""


@dataclass
class Trial:
    code: str = ""
    #: Why the chore was not taught.
    trouble: str = ""
    outcomes: dict = field(default_factory=dict)


def releases(chore, runs):
    """The release that each of these runs needs, leaving out a run for which there is none."""
    wanted = {run: chore.app.newer if run == "newer" else chore.app.release for run in runs}
    return {run: release for run, release in wanted.items() if release}


def try_chore(web, chore, runs=RUNS):
    with new_home(web), closing(WillingOwner()) as owner:
        trial = _teach(web, owner, chore)
        for run, release in releases(chore, runs).items():
            variant = TAUGHT if run == "same" else OTHER
            trial.outcomes[run] = Outcome(NOT_TAUGHT) if trial.trouble else _replay(web, owner, chore, release, variant)
    return trial


@contextmanager
def new_home(web):
    """With the default settings, and no sight of the user's own phones."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("PHONEWRIGHT_", "ANDROID_"))}
    kept |= {name: value for name, value in os.environ.items() if name == "PHONEWRIGHT_BASE_URL"}
    with tempfile.TemporaryDirectory() as home:
        ours = {"PHONEWRIGHT_HOME": home, "ANDROID_ADB_SERVER_PORT": str(web.port), "PHONEWRIGHT_OCR": "false"}
        with mock.patch.dict(os.environ, kept | ours, clear=True):
            yield


def _teach(web, owner, chore):
    start = chore.app.prepare(web, chore.app.release, chore, TAUGHT)
    owner.store(start.secrets)
    with phonewright.connect(web.serial) as phone:
        try:
            phone.start_recording(chore.name)
            chore.teach(Attended(phone, owner), start.values)
            code = phone.stop_recording(params=start.values)
            owner.approve_routine(chore.name)
        except Exception as error:
            return Trial(trouble=f"{type(error).__name__}: {error}\n{_screen(phone)}")
    effect = _effect(web, chore, start)
    return Trial(code, "" if effect.verdict(is_done=True) == RIGHT else f"The teaching itself went wrong.\n{effect}")


def _replay(web, owner, chore, release, variant):
    start = chore.app.prepare(web, release, chore, variant)
    owner.store(start.secrets)
    owner.asked = 0
    with phonewright.connect(web.serial) as phone:
        try:
            result = owner.see_through(phone.run_routine, chore.name, start.values)
        except phonewright.PhonewrightError as error:
            result = error.result or phonewright.Result.of_error("run_routine", error)
        screen = "" if result.screen and result.change == "whole" else _screen(phone)
    effect = _effect(web, chore, start)
    wanted = chore.reads and chore.reads(start.state, start.values)
    verdict = effect.verdict(is_done=result.status == "done", read_right=not chore.reads or result.value == wanted)
    account = [
        f"given {start.values}; the owner was asked {owner.asked} times",
        f"read {result.value!r}, where the app has {wanted!r}" if chore.reads else "",
        str(effect),
        *(f"heal: {heal}" for heal in (result.run or {}).get("heals", ())),
        str(result),
        screen,
    ]
    return Outcome(verdict, "\n".join(filter(None, account)))


def _effect(web, chore, start):
    return Effect.of(chore.wants(start.state, start.values), start.state, chore.app.state(web))


def _screen(phone):
    try:
        return phone.observe().screen
    except phonewright.PhonewrightError as error:
        return f"The screen could not be read: {error}"
