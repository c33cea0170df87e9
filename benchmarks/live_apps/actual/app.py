"""Actual Budget. Each budget is made once through its API, kept in the cache, and put back before every run."""

import hashlib
import json
from pathlib import Path

from live_apps.actual.budgets import BUDGETS
from live_apps.chores import App, Start
from live_apps.installing import CACHE, Release

_DATABASES, _MAKE_BUDGET, _STATE = (
    Path(__file__).with_name(f"{name}.js").read_text() for name in ("databases", "make_budget", "state")
)
_NOTHING = json.dumps({"local": {}, "databases": []})
_HAS_STARTED = (
    "!!window.$send && /server/i.test(document.body.innerText) && !/Initializing/.test(document.body.innerText)"
)
_IS_OPEN = "!!window.$query && location.pathname !== '/'"


class Actual(App):
    package = "org.actualbudget"
    release, newer = Release("actual", "25.1.0"), Release("actual", "26.9.0")

    def prepare(self, web, release, chore, variant):
        web.put(self.package, release)
        recipe = json.dumps([BUDGETS[variant], _DATABASES, _MAKE_BUDGET, _STATE])
        file = CACHE / "budgets" / f"{release.version}-{hashlib.sha256(recipe.encode()).hexdigest()[:12]}.json"
        if not file.exists():
            file.parent.mkdir(exist_ok=True)
            file.write_text(json.dumps(self._make(web, BUDGETS[variant])))
        made = json.loads(file.read_text())
        web.in_storage(self.package, _DATABASES, made["storage"])
        return Start(chore.values_for(variant), made["state"])

    def state(self, web):
        web.bring_up(self.package)
        web.wait_until(_IS_OPEN)
        return web.evaluate(_STATE)

    def _make(self, web, budget):
        """The state is read after a restart, which shows that the budget was stored."""
        web.in_storage(self.package, _DATABASES, _NOTHING)
        web.bring_up(self.package)
        web.wait_until(_HAS_STARTED)
        web.evaluate(_MAKE_BUDGET, budget)
        web.call(web.launch(self.package, fresh=True))
        return {"state": self.state(web), "storage": web.in_storage(self.package, _DATABASES)}


ACTUAL = Actual()
