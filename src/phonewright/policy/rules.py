"""The owner's policy, and the restrictions that a caller may lay over it."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from phonewright.errors import Refused
from phonewright.policy.risk.lexicon import WordLists
from phonewright.store.state import Usage

Mode = Literal["observe", "guarded", "autonomous"]
_MODES: tuple[Mode, ...] = get_args(Mode)
#: Blocked whatever `blocked_apps` says, until the owner allows one by this very name.
SETTINGS_APPS = (
    "com.android.settings",
    "com.android.settings.*",
    "com.google.android.settings.*",
    "com.android.tv.settings",
    "com.miui.securitycenter",
    "com.apple.preferences",
    "com.apple.passwords",
    "com.huawei.hmos.settings",
    "com.ohos.settings",
)


def any_case(given: Any) -> Any:
    return given.strip().lower() if isinstance(given, str) else given


def _listed(given: Any) -> Any:
    return [given] if isinstance(given, str) else given


def _package(name: str) -> str:
    # A label here would match nothing, and silently block nothing.
    if not (name in ("android", "*") or "." in name) or not all(char.isalnum() or char in "._-*" for char in name):
        raise ValueError(f"{name!r} is not a package name such as com.example.bank")
    return name


def _scheme(given: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9+.-]*", scheme := given.rstrip(":/")):
        raise ValueError(f"{given!r} is not a scheme such as geo or mailto")
    return scheme


def _folder(given: str) -> str:
    # Relative to wherever an agent was started, it would be no limit at all.
    if not (Path(path := given.strip()).is_absolute() or path.startswith("~")) or "\0" in path:
        raise ValueError(f"{given!r} is not a folder's whole path, such as ~/apks")
    return path


Preset = Annotated[Literal["care"], BeforeValidator(any_case)]
AnyCaseMode = Annotated[Mode, BeforeValidator(any_case)]
Packages = Annotated[
    tuple[Annotated[str, BeforeValidator(any_case), AfterValidator(_package)], ...], BeforeValidator(_listed)
]
Scheme = Annotated[str, BeforeValidator(any_case), AfterValidator(_scheme)]
Folder = Annotated[str, AfterValidator(_folder)]
Count = Annotated[int, Field(gt=0, strict=True)]
Amount = Annotated[float, Field(gt=0, strict=True, allow_inf_nan=False)]


class Policy(BaseModel):
    """What policy.toml says."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    mode: AnyCaseMode = "guarded"
    #: Allows that family of tools, and nothing else.
    preset: Preset | None = None
    blocked_apps: Packages = ()
    only_apps: Packages | None = None
    ask_before_apps: bool = False
    allowed_apps: Packages = ()
    #: Besides http and https.
    link_schemes: Annotated[tuple[Scheme, ...], BeforeValidator(_listed)] = ()
    reveal_codes: bool = False
    allow_physical: bool = False
    #: Where the emulator toolbox may read and write files. By default, the working and the temporary folder.
    file_roots: Annotated[tuple[Folder, ...], BeforeValidator(_listed)] | None = None
    max_actions: Count = 1000
    max_minutes: Amount = 120
    idle_minutes: Amount = 20
    approval_minutes: Amount = 10
    app_wait_seconds: Amount = 120
    risk: WordLists = WordLists()

    @property
    def blocked(self) -> tuple[str, ...]:
        """The owner's own list, and the settings apps that they have not allowed."""
        unallowed = (app for app in SETTINGS_APPS if app not in self.allowed_apps)
        return tuple(dict.fromkeys([*self.blocked_apps, *unallowed]))


class Restriction(BaseModel):
    """Limits that a caller puts on itself. Its budgets count from the moment that it does."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    mode: AnyCaseMode | None = None
    preset: Preset | None = None
    apps: Packages | None = None
    max_actions: Count | None = None
    max_minutes: Amount | None = None
    #: Any other app asks first. It is for a host's own settings, so no model is told of it.
    ask_unless: SkipJsonSchema[Packages | None] = None


@dataclass(frozen=True)
class Rules:
    """The policy with every restriction applied. The strictest word wins, so nothing can widen it."""

    policy: Policy
    restrictions: Sequence[Restriction] = ()
    #: For the owner's own hand there is no mode, preset or budget, and nobody else to ask. The rest still holds.
    by_owner: bool = False

    @property
    def mode(self) -> Mode:
        if self.by_owner:
            return "guarded"
        return min([self.policy.mode, *(each.mode for each in self.restrictions if each.mode)], key=_MODES.index)

    @property
    def preset(self) -> str | None:
        return next(filter(None, [self.policy.preset, *(each.preset for each in self.restrictions)]), None)

    def check_preset(self, of_action: str | None) -> None:
        if self.preset not in (None, of_action) and not self.by_owner:
            raise Refused(f"The policy allows only the {self.preset} tools.", "Only the owner can change that.")

    @property
    def app_lists(self) -> list[tuple[str, ...]]:
        """An app must be on every one of these."""
        return [
            apps for apps in (self.policy.only_apps, *(each.apps for each in self.restrictions)) if apps is not None
        ]

    def blocks(self, app: str) -> bool:
        is_named = app.lower() in self.policy.allowed_apps
        return lists(self.policy.blocked_apps if is_named else self.policy.blocked, app)

    def excludes(self, app: str) -> bool:
        return not all(lists(apps, app) for apps in self.app_lists)

    def asks_before(self, app: str) -> bool:
        exempt = [each.ask_unless for each in self.restrictions if each.ask_unless is not None]
        exempt += [self.policy.allowed_apps] if self.policy.ask_before_apps else []
        return not (self.by_owner or all(lists(apps, app) for apps in exempt))

    def check(self, wanted: Restriction) -> None:
        """Asking for more would change nothing, but the caller should learn that it did not get it."""
        wider = [f"mode {wanted.mode}"] if wanted.mode and _MODES.index(wanted.mode) > _MODES.index(self.mode) else []
        wider += [app for app in wanted.apps or () if self.blocks(app) or self.excludes(app)]
        for name in ("max_actions", "max_minutes"):
            limits = [limit for each in (self.policy, *self.restrictions) if (limit := getattr(each, name))]
            if (getattr(wanted, name) or 0) > min(limits):
                wider.append(f"{name} {getattr(wanted, name):g}")
        if wider:
            raise Refused(f"A caller may narrow the policy, never widen it: {', '.join(wider)}.", "Ask the owner.")


def lists(patterns: Sequence[str], app: str) -> bool:
    return bool(app) and any(fnmatchcase(app.lower(), pattern) for pattern in patterns)


class Restrictions:
    """A caller's restrictions, each with how much of its budget has been used."""

    def __init__(self, inherited: Restrictions | None = None) -> None:
        """What is `inherited` holds here too, and its budgets are shared."""
        self._inherited = inherited
        self._own: list[tuple[Restriction, Usage]] = []

    def __iter__(self) -> Iterator[tuple[Restriction, Usage]]:
        yield from self._inherited or ()
        yield from self._own

    def over(self, policy: Policy) -> Rules:
        return Rules(policy, [restriction for restriction, _ in self])

    def add(self, restriction: Restriction, policy: Policy) -> None:
        self.over(policy).check(restriction)
        self._own.append((restriction, Usage(time.time(), time.time())))

    def lift(self) -> None:
        self._own = []
