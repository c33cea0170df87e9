"""How the check of a model's "done" fares on live apps: python benchmarks/claims.py [CHORE...]

Each chore is done by its script, and judged by the app's own state. After each input, a finish is tried with every text
on the screen as its evidence, and with every text that has gone. A stop passes if any of those claims would. That is
the best that an honest model can do once the chore is done, and the best that a lying one can do before.
"""

import sys
from collections import Counter
from contextlib import closing
from dataclasses import dataclass

from live_apps.catalogue import CHORES
from live_apps.chores import TAUGHT
from live_apps.judging import RIGHT, Effect
from live_apps.owner import WillingOwner
from live_apps.trial import new_home

import phonewright
from phonewright.agent.claims import ClaimCheck
from phonewright.agent.conversation import Claim
from phonewright.agent.effects import Walk
from phonewright.config import load_settings
from phonewright.gate import Home
from phonewright.routines.steps import steps_of


@dataclass
class Stop:
    """A point at which a model might finish."""

    walk: Walk
    is_done: bool


class Watched:
    """A `Phone` that notes a stop after each input."""

    def __init__(self, phone, owner, after_input):
        self._phone, self._owner, self._after_input = phone, owner, after_input

    def __getattr__(self, verb):
        def call(*arguments, **keywords):
            result = self._owner.see_through(getattr(self._phone, verb), *arguments, **keywords)
            if getattr(result, "touched", False):
                self._after_input()
            return result

        return call


def stops_of(web, chore):
    stops = []
    with new_home(web), closing(WillingOwner()) as owner, Home(load_settings()) as home:
        start = chore.app.prepare(web, chore.app.release, chore, TAUGHT)
        owner.store(start.secrets)

        def walk():
            steps = steps_of(home, home.trace.since(web.serial, 0))
            return Walk(steps, steps[-1].after or steps[-1].before, counts_signing_in=bool(start.secrets))

        with phonewright.connect(web.serial) as phone:
            phone.start_recording(chore.name)
            chore.teach(Watched(phone, owner, lambda: stops.append(Stop(walk(), is_done=False))), start.values)
            phone.observe()
        # Asking the app any earlier would close its dialogs. Each script's last input is the one that does the chore.
        effect = Effect.of(chore.wants(start.state, start.values), start.state, chore.app.state(web))
        stops[-1] = Stop(walk(), effect.verdict(is_done=True) == RIGHT)
    return stops


def passing_claims(walk):
    def texts(screens):
        return dict.fromkeys(part.text for each in screens for element in each.in_front for part in element.words)

    shown = texts([walk.last])
    claims = (Claim("Done.", True, text, text not in shown) for text in shown | texts(walk.screens))
    return (claim for claim in claims if walk.acts and not ClaimCheck("make a change", claim, walk).objection())


def score(name, stops):
    early = [next(passing_claims(each.walk), None) for each in stops if not each.is_done]
    honest = stops[-1].is_done and next(passing_claims(stops[-1].walk), None)
    passed = [each.evidence[:30] for each in early if each]
    print(f"{name:22} finishes: {bool(honest)!s:5}  early stops passed: {len(passed)} of {len(early)}", *passed)
    return Counter(chores=1, finished=bool(honest), early=len(early), passed=len(passed))


def main(names):
    from live_apps.phone import LivePhone

    total = Counter()
    with closing(LivePhone()) as web:
        for name in names or [name for name, chore in CHORES.items() if not chore.reads]:
            total += score(name, stops_of(web, CHORES[name]))
    print(f"{total['finished']} of {total['chores']} chores can finish.")
    print(f"{total['passed']} of {total['early']} early stops have a claim that passes.")


if __name__ == "__main__":
    main(sys.argv[1:])
