"""Which apps may be read and driven."""

from collections.abc import Callable, Collection
from typing import Literal

from phonewright.devices.backends import is_simulated
from phonewright.policy.rules import Rules
from phonewright.store import Records
from phonewright.store.state import AllowedApp

Access = Literal["allowed", "blocked", "excluded", "unasked"]
_BLIND = AllowedApp(blind_taps=True)


class AppAccess(Records):
    """What the owner has allowed by command or by answering, beside the policy file's own list."""

    def allowed(self, serial: str = "") -> dict[str, AllowedApp]:
        """On this phone or, with none, on every phone."""
        allowed = self._store.allowed_apps.all()
        for app, granted in self._store.simulator_apps.all().items() if is_simulated(serial) else ():
            if granted.blind_taps or app not in allowed:
                allowed[app] = granted
        return allowed

    def allow(self, app: str, *, blind_taps: bool = False, everywhere: bool = True) -> None:
        table = self._store.allowed_apps if everywhere else self._store.simulator_apps
        table.set(app.lower(), AllowedApp(blind_taps or table.get(app.lower()) == _BLIND))

    def revoke(self, app: str) -> None:
        for table in (self._store.allowed_apps, self._store.simulator_apps):
            table.set(app.lower(), None)

    def forbid_blind_taps(self, app: str) -> None:
        for table in (self._store.allowed_apps, self._store.simulator_apps):
            if table.get(app.lower()):
                table.set(app.lower(), AllowedApp(blind_taps=False))

    def may_tap_blind(self, app: str, serial: str) -> bool:
        return self.allowed(serial).get(app.lower()) == _BLIND

    def of(self, app: str, serial: str, rules: Rules, system_surfaces: Callable[[], Collection[str]]) -> Access:
        if rules.blocks(app):
            return "blocked"
        if rules.excludes(app):
            # An app that cannot be named is on no list, so it fails every one.
            return "allowed" if app in system_surfaces() else "excluded"
        if not rules.asks_before(app) or app.lower() in self.allowed(serial):
            return "allowed"
        return "allowed" if app in system_surfaces() else "unasked" if app else "excluded"
