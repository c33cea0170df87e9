"""Which apps may be read and driven."""

from collections.abc import Callable, Collection
from typing import Literal

from phonewright.policy.rules import Rules
from phonewright.store import Records
from phonewright.store.state import AllowedApp

Access = Literal["allowed", "blocked", "excluded", "unasked"]


class AppAccess(Records):
    def allowed(self) -> dict[str, AllowedApp]:
        """What the owner has allowed by command or by answering, beside the policy file's own list."""
        return self._store.allowed_apps.all()

    def allow(self, app: str, *, blind_taps: bool = False) -> None:
        self._store.allowed_apps.set(app.lower(), AllowedApp(blind_taps or self.may_tap_blind(app)))

    def revoke(self, app: str) -> None:
        self._store.allowed_apps.set(app.lower(), None)

    def forbid_blind_taps(self, app: str) -> None:
        if self.may_tap_blind(app):
            self._store.allowed_apps.set(app.lower(), AllowedApp(blind_taps=False))

    def may_tap_blind(self, app: str) -> bool:
        return self._store.allowed_apps.get(app.lower()) == AllowedApp(blind_taps=True)

    def of(self, app: str, rules: Rules, system_surfaces: Callable[[], Collection[str]]) -> Access:
        if rules.blocks(app):
            return "blocked"
        if rules.excludes(app):
            # An app that cannot be named is on no list, so it fails every one.
            return "allowed" if app in system_surfaces() else "excluded"
        if not rules.asks_before(app) or self._store.allowed_apps.get(app.lower()):
            return "allowed"
        return "allowed" if app in system_surfaces() else "unasked" if app else "excluded"
