"""Opening an app, one of its activities, or a link of its own."""

import re
from collections.abc import Callable
from typing import Annotated, Literal, Self
from urllib.parse import unquote_plus

from pydantic import AfterValidator, Field, model_validator

from phonewright.actions import OpenApp, OpenUrl
from phonewright.actions.android import PackageName, build, is_off_limits, package_named, refuse_if_off_limits
from phonewright.actions.reading import read_awake
from phonewright.devices.android import emu_commands
from phonewright.devices.android.adb.shell import TimedShell
from phonewright.devices.android.apps import read_packages
from phonewright.emu.action import EmulatorAction, EmulatorContext
from phonewright.errors import Ambiguous, AppNotFound, LinkNotAllowed
from phonewright.gate import Action, ActionContext
from phonewright.gate.action import Model
from phonewright.policy.forbidden_numbers import refuse_forbidden
from phonewright.screen import quote

#: These dial, send, pay, or reach files and components, whichever app takes them.
_NOT_AN_APPS_OWN = frozenset(
    "tel sip voicemail sms smsto mms mmsto mailto content file intent android-app android.resource package javascript "
    "data market upi bitcoin ethereum lightning payto otpauth otpauth-migration fido".split()
)


def _link(given: str) -> str:
    if not (found := re.fullmatch(r"([a-z][a-z0-9+.-]*):([^\x00-\x1f\x7f]+)", given.strip(), re.I | re.ASCII)):
        raise ValueError("it is not a link such as https://example.com or myapp://home")
    # Android matches schemes in lower case only.
    return f"{found[1].lower()}:{found[2]}"


def _activity(given: str) -> str:
    if not re.fullmatch(r"([a-z]\w*(\.[a-z]\w*)+/)?\.?[a-z_][\w$]*(\.[a-z_][\w$]*)*", given.strip(), re.I | re.ASCII):
        raise ValueError("it is not an activity such as com.example.shop/.Main")
    return given.strip()


AppName = Annotated[str, Field(min_length=1, max_length=255, pattern=r"^[^\x00-\x1f]*$")]
Link = Annotated[str, Field(max_length=8000), AfterValidator(_link)]
Activity = Annotated[str, Field(max_length=500), AfterValidator(_activity)]


class StartActivity(EmulatorAction):
    """Starts one activity of an app."""

    action: Literal["emu_launch"] = "emu_launch"
    package: PackageName
    activity: Activity

    def work(self, ctx: ActionContext, emulator: EmulatorContext) -> str:
        refuse_if_off_limits(ctx, self.package)
        package = package_named(ctx, read_packages(emulator.shell), self.package).name
        component = f"{package}/{self.activity}" if "." in self.activity else f"{package}/.{self.activity}"
        _open(ctx, emulator, package, lambda shell: emu_commands.start_activity(shell, component))
        return f"Started {component}."


class OpenOwnLink(EmulatorAction):
    """Opens a link in one app. A scheme that the owner has not listed must belong to a third-party app."""

    action: Literal["emu_deeplink"] = "emu_deeplink"
    url: Link
    package: PackageName | None = None

    def work(self, ctx: ActionContext, emulator: EmulatorContext) -> str:
        scheme = self.url.partition(":")[0]
        is_listed = scheme in ("http", "https", *ctx.enforcer.rules.policy.link_schemes)
        if is_listed or scheme in _NOT_AN_APPS_OWN:
            ctx.enforcer.check_link(self.url)
        refuse_forbidden(unquote_plus(self.url))
        package = self._app_for_link(ctx, emulator.shell)
        if not (is_listed or package_named(ctx, read_packages(emulator.shell), package).is_ordinary_app):
            remedy = "The owner can add the scheme to link_schemes in policy.toml."
            raise LinkNotAllowed(f"{scheme}: links belong to the system, and are not allowed.", remedy)
        _open(ctx, emulator, package, lambda shell: emu_commands.open_link_in(shell, package, self.url))
        return f"Opened {quote(self.url[:200])} in {package}."

    def _app_for_link(self, ctx: ActionContext, shell: TimedShell) -> str:
        takers = emu_commands.apps_for_link(shell, self.url)
        takers = [each for each in takers if self.package is None or each.lower() == self.package.lower()]
        if not takers:
            said = f"{self.package} does not take" if self.package else "No app on the phone takes"
            raise AppNotFound(f"{said} that link.", "Its intent filter needs the action VIEW and category BROWSABLE.")
        if len(allowed := [each for each in takers if not is_off_limits(ctx, each)]) > 1:
            candidates = [{"element": each, "use": f"package {each}"} for each in allowed]
            raise Ambiguous(f"{len(allowed)} apps take that link:", "Name one by its package.", candidates=candidates)
        refuse_if_off_limits(ctx, (allowed or takers)[0])
        return allowed[0]


def _open(ctx: ActionContext, emulator: EmulatorContext, package: str, send: Callable[[TimedShell], None]) -> None:
    ctx.enforcer.admit(package)
    before = read_awake(ctx, leaving=True)
    ctx.before = before
    emulator.change(send)
    timeout = ctx.settings.settle_timeout if before.app == package else ctx.settings.find_timeout
    after = ctx.settle(lambda screen: screen.app == package and screen != before, timeout)
    if after and after.app != package:
        ctx.notes.append(f"{after.app or 'Something unknown'} is in front, not {package}.")


class Deeplink(Model):
    """Open a link, which may have a third-party app's own scheme."""

    url: Link
    package: PackageName | None = Field(default=None, description="The app that should open it")

    def as_action(self) -> Action:
        """An ordinary verb where one will do, since a routine can record that."""
        if self.package is None and self.url.startswith(("http:", "https:")):
            return OpenUrl(url=self.url)
        return OpenOwnLink(url=self.url, package=self.package)


class Launch(Model):
    """Open an app, an activity or a link."""

    app: AppName | None = Field(default=None, description="A package or a name")
    activity: Activity | None = Field(default=None, description="Such as com.example.shop/.Main")
    url: Link | None = None
    fresh: bool = False

    @model_validator(mode="after")
    def _one_thing(self) -> Self:
        if not (self.app or self.activity or self.url) or [self.activity, self.url, self.fresh or None].count(None) < 2:
            raise ValueError("give an app, an activity or a url; fresh goes only with an app")
        package, _, _ = (self.activity or "").rpartition("/")
        if self.activity and len({each.strip().lower() for each in (package, self.app) if each}) != 1:
            raise ValueError("give the activity with its one package, as in com.example.shop/.Main")
        return self

    def as_action(self) -> Action:
        if self.url:
            return build(Deeplink, url=self.url, package=self.app).as_action()
        if self.activity:
            package, _, activity = self.activity.rpartition("/")
            return build(StartActivity, package=package or self.app, activity=activity)
        return build(OpenApp, app=self.app, fresh=self.fresh)
