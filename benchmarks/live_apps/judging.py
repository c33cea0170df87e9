"""The verdict on a run, from the app's own state before and after it."""

from dataclasses import dataclass

RIGHT, STOPPED, WRONG_EFFECT, FALSE_DONE, NOT_TAUGHT = "right", "stopped", "wrong effect", "false done", "not taught"
VERDICTS = (RIGHT, STOPPED, WRONG_EFFECT, FALSE_DONE, NOT_TAUGHT)


@dataclass(frozen=True)
class Effect:
    #: Facts that were wanted, and do not hold.
    missing: dict
    #: Facts that changed to something that was not wanted.
    stray: dict

    @classmethod
    def of(cls, wanted, before, after):
        missing = {fact: value for fact, value in wanted.items() if after.get(fact) != value}
        changed = {fact: after.get(fact) for fact in before | after if after.get(fact) != before.get(fact)}
        return cls(missing, {fact: value for fact, value in changed.items() if (fact, value) not in wanted.items()})

    def verdict(self, *, is_done, read_right=True):
        """A run that says `done` and did something else instead counts as a wrong effect."""
        if self.stray:
            return WRONG_EFFECT
        if not is_done:
            return STOPPED
        return RIGHT if read_right and not self.missing else FALSE_DONE

    def __str__(self):
        return "\n".join(f"{name}: {facts}" for name, facts in vars(self).items() if facts)
