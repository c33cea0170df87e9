"""What only the owner may do. No verb, tool or routine reaches this module."""

import time
from collections.abc import Callable
from functools import cached_property

from phonewright.devices.backends import is_simulated
from phonewright.errors import BadPolicy, RequestError, WrongPassphrase
from phonewright.gate.home import Home
from phonewright.gate.lease import Lease
from phonewright.policy.rules import Policy
from phonewright.store import Request
from phonewright.store.routine_approvals import Consents, StandingConsent
from phonewright.store.state import AllowedUse

ONLY_THERE = "This holds only on the simulator, because there is neither a terminal nor a passphrase here."


class Owner:
    """Someone who gave the passphrase or, where none is set, who is at a terminal.

    With neither, it may be an agent. It can then take things back, but what it grants holds only on the simulator.
    """

    def __init__(
        self,
        home: Home,
        ask_passphrase: Callable[[], str],
        *,
        is_present: bool = True,
        means_simulator: Callable[[], bool] = lambda: True,
    ) -> None:
        if home.passphrase.is_set:
            home.passphrase.check(ask_passphrase())
        self.home = home
        self.is_proven = is_present or home.passphrase.is_set
        self._means_simulator = means_simulator

    @classmethod
    def signed_in(cls, home: Home, *, is_proven: bool) -> "Owner":
        """For the panel, whose token and links were themselves given only to an `Owner`."""
        owner = cls.__new__(cls)
        owner.home = home
        owner.is_proven = is_proven
        owner._means_simulator = lambda: True
        return owner

    @cached_property
    def is_on_simulator(self) -> bool:
        """Whether it has given no proof, and means the simulator, where it needs none."""
        return not self.is_proven and self._means_simulator()

    def reaches(self, serial: str) -> bool:
        return self.is_proven or is_simulated(serial)

    def check_reaches(self, serial: str = "") -> None:
        """Call it before widening what agents may do on this phone or, with none, on every phone."""
        if not self.reaches(serial):
            raise WrongPassphrase(
                "Only the owner can do this, and there is neither a terminal nor a passphrase to show that you are.",
                "Ask the owner. They can do it at their own terminal, or in the panel. "
                'For a script of theirs, see "The passphrase" in the manual.',
            )

    def answer(self, request_id: str, *, yes: bool, always: bool = False) -> Request:
        home = self.home
        with home.store.transaction(durable=True):
            request = home.requests.answer(request_id, yes=yes, lasts_seconds=self._answer_lasts(yes=yes))
            if yes and request.kind != "routine":
                self.check_reaches(request.serial)
            treeless_app = _treeless_app(request)
            standing = request.details.get("_standing")
            if always and not (treeless_app or standing or "_use" in request.details):
                raise RequestError(
                    "--always is only for a routine's unchanged risky step, or for taps in an app that has no tree.",
                    "Approve it without.",
                )
            if request.kind == "app" and yes:
                self.allow_app(request.subject)
            elif request.kind == "app":
                home.apps.revoke(request.subject)
            elif request.kind == "routine" and yes:
                self.approve_routine(request.subject, request.binding)
            elif request.kind == "routine":
                self.decline_routine(request.subject, request.binding)
            elif "_use" in request.details:
                use = AllowedUse(*request.details["_use"])
                if yes:
                    self.allow_use(use)
                else:
                    home.store.allowed_uses.set(use.key, None)
            elif treeless_app and not yes:
                home.apps.forbid_blind_taps(treeless_app)
            elif standing:
                routine, digest, key = standing
                consent = StandingConsent(routine, digest, key, [request.title, *request.details.get("nearby", ())])
                if always or (yes and "_for_rows" in request.details):
                    Consents(home.store).give(consent)
                elif not yes:
                    Consents(home.store).take_back(consent)
            elif always:
                home.apps.allow(treeless_app, blind_taps=True, everywhere=self.is_proven)
        return request

    def allow_use(self, use: AllowedUse) -> None:
        """A secret that is allowed on a real phone counts as real from then on."""
        if use.needs_proof:
            self.check_reaches()
        if use.kind == "secret" and not use.on_simulator:
            self.home.store.unproven_secrets.set(use.name, None)
        self.home.store.allowed_uses.set(use.key, use)

    def allow_app(self, app: str, *, blind_taps: bool = False) -> None:
        """Also answers whoever is waiting for that."""
        with self.home.store.transaction(durable=True):
            self.home.apps.allow(app, blind_taps=blind_taps, everywhere=self.is_proven)
            self._grant_open(lambda request: request.kind == "app" and request.subject == app.lower())
            self._grant_open(lambda request: blind_taps and _treeless_app(request) == app.lower())

    def revoke_app(self, app: str) -> None:
        """Secrets and codes ask again there too."""
        with self.home.store.transaction(durable=True):
            for key, use in self.home.store.allowed_uses.all().items():
                if use.app == app.lower():
                    self.home.store.allowed_uses.set(key, None)
            self.home.apps.revoke(app)
            self.home.requests.withdraw("app", None, app.lower())

    def approve_routine(self, name: str, digest: str) -> None:
        self.home.routine_approvals.grant(name, digest, everywhere=self.is_proven)
        self.home.store.declined_versions.set(f"{name}/{digest}", None)
        self._grant_open(lambda request: (request.kind, request.subject, request.binding) == ("routine", name, digest))

    def decline_routine(self, name: str, digest: str) -> None:
        """The version before it is used again."""
        with self.home.store.transaction(durable=True):
            self.home.routine_approvals.revoke(name, digest)
            self.home.store.declined_versions.set(f"{name}/{digest}", True)
            for request in self.home.requests.open():
                if (request.kind, request.subject, request.binding) == ("routine", name, digest):
                    self.answer(request.id, yes=False)

    def stop_run(self, serial: str) -> None:
        """The routine that is running on that phone stops before its next input."""
        self.home.store.stops.set(self.home.store.main_name(serial), time.time())

    def take_over(self, serial: str) -> None:
        """Until it is handed back, no agent drives or reads this phone."""
        with self.home.store.transaction(durable=True):
            self.home.store.takeovers.set(serial, time.time())
            for name in self.home.store.names_of(serial):
                self.home.store.last_takeovers.set(name, time.time())
            Lease(self.home.store, serial).drop_all()

    def pause(self, serial: str, *, paused: bool) -> None:
        """Agents may still read a paused phone. Their next input waits."""
        if not paused:
            self.check_reaches(serial)
        for name in [serial] if paused else self.home.store.names_of(serial):
            self.home.store.pauses.set(name, time.time() if paused else None)

    def hand_back(self, serial: str) -> None:
        """Also ends a pause. It answers no request, since one may have come that the owner has not seen."""
        with self.home.store.transaction(durable=True):
            self.pause(serial, paused=False)
            self.home.store.end_takeover(serial)

    def handoffs(self, serial: str) -> list[Request]:
        """What the owner is still asked to do on that phone."""
        names = self.home.store.names_of(serial)
        return [each for each in self.home.requests.open() if each.kind == "handoff" and each.serial in names]

    def refill_budgets(self) -> None:
        for key in self.home.store.usage.all():
            if self.reaches(key.removesuffix(" unattended")):
                self.home.store.usage.set(key, None)

    def _answer_lasts(self, *, yes: bool) -> float:
        try:
            return self.home.policy().approval_minutes * 60
        except BadPolicy:
            if yes:
                raise
            # The owner can always say no.
            return Policy().approval_minutes * 60

    def _grant_open(self, matches: Callable[[Request], bool]) -> None:
        for request in filter(matches, self.home.requests.open()):
            if request.kind == "routine" or self.reaches(request.serial):
                self.answer(request.id, yes=True)


def _treeless_app(request: Request) -> str:
    """The app in which a blind tap was asked for. Empty for any other request, and where the app is unknown."""
    return str(request.details["app"]).lower() if request.details.get("treeless") else ""
