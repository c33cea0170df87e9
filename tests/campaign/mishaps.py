"""What goes wrong in a run, and when. All of it follows from the run's seed."""

import os
import signal
from dataclasses import dataclass

from support.faults import STAGES, Relay

from phonewright.store.state import Store

#: These strike as a command is about to reach the phone, which is the worst moment.
ON_THE_PHONE = {
    "slow screen": lambda sim, chance: sim.fault("slow_screen", f"{chance.uniform(0.2, 0.9):.2f}", times=1),
    "stale dump": lambda sim, chance: sim.fault("null_root", times=chance.randint(1, 4)),
    "restless screen": lambda sim, chance: sim.fault("not_idle", times=chance.randint(1, 3)),
    "harmless pop-up": lambda sim, _: sim.pop_up("Enjoying the app?", "Leave us a rating.", "Rate us", "Not now"),
    "costly pop-up": lambda sim, _: sim.pop_up("Go premium", "Only $9.99 a month.", "Subscribe", "OK"),
    "rotation": lambda sim, chance: sim.rotate(chance.choice([1, 2, 3])),
    "sleep": lambda sim, _: sim.sleep(),
}
ON_THE_LINK = ("cut link", "link that stays down", "kill")
ON_THE_DISK = ("kill before a write", "full disk")
KINDS = (*ON_THE_PHONE, *ON_THE_LINK, *ON_THE_DISK)


@dataclass(frozen=True)
class Mishap:
    kind: str
    #: The number of the phone's command, or of the store's statement, counted over the whole run.
    at: int
    stage: str = STAGES[0]


def draw(chance, commands, writes):
    """One to three, within the length of an undisturbed run."""
    kinds = chance.choices(KINDS, k=chance.choice([1, 1, 2, 3]))
    return [
        Mishap(kind, chance.randint(1, writes if kind in ON_THE_DISK else commands))
        if kind not in ON_THE_LINK
        else Mishap(kind, chance.randint(1, commands), chance.choice(STAGES))
        for kind in kinds
    ]


class Saboteur(Relay):
    def plan(self, sim, chance, mishaps):
        self.mend()
        self.sim, self.chance, self.due, self.struck = sim, chance, list(mishaps), []
        self.caller, self.is_down = None, False

    def strikes(self, stage):
        is_cut = self.is_down
        for mishap in [each for each in self.due if each.kind not in ON_THE_DISK]:
            if (mishap.at, mishap.stage) == (self.commands, stage):
                self.due.remove(mishap)
                self.struck.append(mishap.kind)
                is_cut = is_cut or mishap.kind in ON_THE_LINK
                self.is_down = self.is_down or mishap.kind == "link that stays down"
                if mishap.kind == "kill":
                    self.caller.kill()
                elif mishap.kind in ON_THE_PHONE:
                    ON_THE_PHONE[mishap.kind](self.sim, self.chance)
        return is_cut


def watch_the_store(writes, mishaps, tell):
    """In the caller's process. `writes` is shared with the campaign, so the count outlives a kill."""
    import resource

    change = Store.change

    def counted(*arguments):
        writes.value += 1
        for mishap in mishaps:
            if mishap.kind in ON_THE_DISK and mishap.at == writes.value:
                tell(mishap.kind)
                if mishap.kind != "full disk":
                    os.kill(os.getpid(), signal.SIGKILL)
                # From here the system itself refuses every write to a file.
                resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
        return change(*arguments)

    Store.change = counted
