"""The phone's owner, who keeps the default policy and says yes to every request."""

from phonewright import Pending
from phonewright.config import load_settings
from phonewright.gate.home import Home
from phonewright.gate.owner import Owner
from phonewright.routines.library import Library

_MOST_REQUESTS = 20


class WillingOwner:
    def __init__(self):
        self._home = Home(load_settings())
        self._owner = Owner(self._home, str)
        self.asked = 0

    def close(self):
        self._home.store.close()

    def store(self, secrets):
        for name, value in secrets.items():
            self._home.vault.set(name, value)

    def approve_routine(self, name):
        self._owner.approve_routine(name, Library(self._home).get(name, None).digest)

    def see_through(self, call, *arguments, **keywords):
        """Make a call, and again after each approval. The owner lends no hand."""
        for _ in range(_MOST_REQUESTS):
            try:
                return call(*arguments, **keywords)
            except Pending as waiting:
                if not waiting.result.approval_id:
                    raise
                self.asked += 1
                self._owner.answer(waiting.result.approval_id, yes=True)
        return call(*arguments, **keywords)


class Attended:
    """A `Phone` whose owner is at hand."""

    def __init__(self, phone, owner):
        self._phone, self._owner = phone, owner

    def __getattr__(self, verb):
        call = getattr(self._phone, verb)
        return lambda *arguments, **keywords: self._owner.see_through(call, *arguments, **keywords)
