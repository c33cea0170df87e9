"""What a policy allows, in the owner's words."""

from collections.abc import Iterable, Sequence

from phonewright.devices.protocol import App
from phonewright.policy.rules import SETTINGS_APPS, Policy, Rules, lists

_MOST_NAMED = 4
_MODES = {
    "observe": "Observe: agents can only read",
    "guarded": "Guarded: risky actions ask you",
    "autonomous": "Autonomous: on a virtual phone, risky actions go ahead unasked",
}


class AppNames:
    """The names of a phone's apps. An app that has none, or is not on that phone, goes by its package."""

    def __init__(self, installed: Iterable[App]) -> None:
        self._names = {app.package.lower(): next(iter(app.names), app.package) for app in installed}

    def of(self, package: str) -> str:
        return self._names.get(package.lower(), package)

    def listed(self, packages: Sequence[str]) -> str:
        return _joined([self.of(each) for each in packages])

    def blocked_settings(self, rules: Rules) -> list[str]:
        """This phone's settings apps that are blocked without being in the owner's list."""
        if here := [each for each in self._names if lists(SETTINGS_APPS, each)]:
            unlisted = (each for each in here if not lists(rules.policy.blocked_apps, each))
            return [self.of(each) for each in unlisted if rules.blocks(each)]
        is_allowed = any(lists(SETTINGS_APPS, each) and not rules.blocks(each) for each in rules.policy.allowed_apps)
        return [] if is_allowed else ["Settings"]


def mode_text(policy: Policy) -> str:
    if policy.preset and policy.mode == "observe":
        return "Device care only: agents can scan, and change nothing"
    return "Device care only: each change asks you" if policy.preset else _MODES[policy.mode]


def apps_text(policy: Policy, names: AppNames) -> str:
    rules = Rules(policy)
    only = [each for each in (("*",) if policy.only_apps is None else policy.only_apps) if not rules.blocks(each)]
    if policy.preset:
        return "No app can be opened or read"
    if not only:
        return "No app"
    # A blocked app is an exception only where a wildcard would have let it in.
    but = [names.of(each) for each in policy.blocked_apps if lists(only, each) or _covers_any(each, only)]
    if any(lists(only, each) for each in SETTINGS_APPS):
        but += names.blocked_settings(rules)
    said = "Any app" if "*" in only else f"Only {names.listed(only)}"
    said += f" except {_joined(but)}" if but else ""
    said += ", to read only" if policy.mode == "observe" else ""
    return f"{said}. New apps ask first" if policy.ask_before_apps else said


def _covers_any(pattern: str, others: Sequence[str]) -> bool:
    """Whether two wildcards may overlap, as com.* and *.bank do."""
    head = pattern.partition("*")[0]
    return "*" in pattern and any("*" in each and each.startswith(head) for each in others)


def _joined(names: list[str]) -> str:
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
