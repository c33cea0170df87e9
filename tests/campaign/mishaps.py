"""What goes wrong in a run, and when. All of it follows from the run's seed."""

from dataclasses import dataclass

from support.faults import STAGES, Relay

SLOWEST_SCREEN_SECONDS = 0.4
#: How often a waiting server looks whether it should stop. More often would cost every run some CPU time.
IDLE_SECONDS = 0.2
#: These strike as a command is about to reach the phone, which is the worst moment.
ON_THE_PHONE = {
    "slow screen": lambda sim, chance: sim.fault(
        "slow_screen", f"{chance.uniform(0.05, SLOWEST_SCREEN_SECONDS):.2f}", times=1
    ),
    "stale dump": lambda sim, chance: sim.fault("null_root", times=chance.randint(1, 4)),
    "restless screen": lambda sim, chance: sim.fault("not_idle", times=chance.randint(1, 3)),
    "harmless pop-up": lambda sim, _: sim.pop_up("Enjoying the app?", "Leave us a rating.", "Rate us", "Not now"),
    "costly pop-up": lambda sim, _: sim.pop_up("Go premium", "Only $9.99 a month.", "Subscribe", "OK"),
    "rotation": lambda sim, chance: sim.rotate(chance.choice([1, 2, 3])),
    "sleep": lambda sim, _: sim.sleep(),
}
ON_THE_LINK = ("cut link", "link that stays down", "kill")
ON_THE_DISK = ("kill before a write", "full disk")
#: The server's client stops waiting, and the call goes on without it.
HANG_UP = "hang-up"
KINDS = (*ON_THE_PHONE, *ON_THE_LINK, *ON_THE_DISK, HANG_UP)
KILLS = ("kill", "kill before a write")


@dataclass(frozen=True)
class Mishap:
    kind: str
    #: The number of the phone's command, or of the store's statement, counted over the whole run.
    at: int
    stage: str = STAGES[0]


def draw(chance, commands, writes, *, may_hang_up):
    """One to three, within the length of an undisturbed run, and more often late in it, where the payment is."""

    def one(kind):
        at = 1 + int((writes if kind in ON_THE_DISK else commands) * chance.random() ** 0.5)
        return Mishap(kind, at, chance.choice(STAGES)) if kind in ON_THE_LINK else Mishap(kind, at)

    weights = [5 if kind in KILLS else 3 * may_hang_up if kind == HANG_UP else 1 for kind in KINDS]
    return list(map(one, chance.choices(KINDS, weights, k=chance.choice([1, 1, 1, 1, 2, 2, 3]))))


class Saboteur(Relay):
    def serve_forever(self, _):
        super().serve_forever(IDLE_SECONDS)

    def plan(self, sim, chance, mishaps):
        self.mend()
        self.sim, self.chance, self.due, self.struck = sim, chance, list(mishaps), []
        self.kill = self.hang_up = lambda: None
        self.is_down = False

    def on_the_disk(self):
        return [(each.kind, each.at) for each in self.due if each.kind in ON_THE_DISK]

    def strikes(self, stage):
        is_cut = self.is_down
        for mishap in [each for each in self.due if each.kind not in ON_THE_DISK]:
            if (mishap.at, mishap.stage) == (self.commands, stage):
                self.due.remove(mishap)
                self.struck.append(mishap.kind)
                is_cut = is_cut or mishap.kind in ON_THE_LINK
                self.is_down = self.is_down or mishap.kind == "link that stays down"
                if mishap.kind == "kill":
                    self.kill()
                elif mishap.kind == HANG_UP:
                    self.hang_up()
                elif mishap.kind in ON_THE_PHONE:
                    ON_THE_PHONE[mishap.kind](self.sim, self.chance)
        return is_cut
