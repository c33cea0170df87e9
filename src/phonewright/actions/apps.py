"""Opening apps and links."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Literal
from urllib.parse import unquote_plus

from pydantic import AfterValidator, Field

from phonewright.actions.base import Kind, Verb
from phonewright.actions.codes import awaited_link
from phonewright.actions.reading import do_first, leave, read_awake
from phonewright.actions.targets import Target
from phonewright.advice import Advice
from phonewright.devices import app_names
from phonewright.devices.inputs import Launch, OpenLink
from phonewright.devices.protocol import App, Capability
from phonewright.errors import Ambiguous, AppNotFound, PhonewrightError, Refused
from phonewright.gate import ActionContext
from phonewright.inbox import links
from phonewright.policy.secrets.masking import link_mark
from phonewright.policy.secrets.origins import ANY_APP
from phonewright.screen import fold, has_words, quote, same_words, tokens
from phonewright.screen.select import Words

#: The system's other surfaces, such as the shade and the share sheet, show apps' names too.
_NOT_HOME = re.compile("^android$|systemui|intentresolver|permission|installer|security")
#: Ways to tell that an app is the one named, the surest first.
_NAMINGS: tuple[Callable[[App, str], bool], ...] = (
    lambda app, name: any(fold(label) == fold(name) for label in app.names[:1]),
    lambda app, name: any(same_words(label, name) for label in app.names),
    lambda app, name: app_names.is_called(app.package, name),
    lambda app, name: any(same_words(label, other) for label in app.names for other in app_names.synonyms(name)),
    lambda app, name: any(has_words(label, name) for label in app.names[:1]),
    lambda app, name: "".join(tokens(name)) in set(app.package.lower().split(".")[1:]) - {"android", "app", "apps"},
)


class OpenApp(Verb):
    """Open an app by name or package."""

    action: Literal["open_app"] = "open_app"
    app: Words
    fresh: bool = Field(default=False, description="At its first screen")

    group = "core"
    kind = Kind.OPENING
    positional = ("app",)
    heading = "Apps and links"

    def run(self, ctx: ActionContext) -> str:
        package = package_for(ctx, self.app)
        _admit(ctx, package)
        before = read_awake(ctx, leaving=True)
        fresh = self.fresh or _first_in_recording(ctx, package)
        if fresh and not self.fresh:
            ctx.notes.append("Opened at its first screen, so that the routine starts from the same place each time.")
        ctx.entry.action |= {"app": package, "fresh": fresh}
        if before.app == package:
            ctx.send(Launch(package, fresh))
        else:
            leave(ctx, before, Launch(package, fresh))
        # An app that is restarted while in front shows its old screen for a moment.
        restarts = fresh and before.app == package
        timeout = ctx.settings.settle_timeout / 2 if restarts else ctx.settings.find_timeout
        after = ctx.settle(lambda screen: screen.app == package and not (restarts and screen == before), timeout)
        if after and after.app != package:
            ctx.notes.append(f"{after.app or 'Something unknown'} is in front, not {package}.")
        return f"Opened {package}."


class OpenUrl(Verb):
    """Open a URL or [sign-in link]."""

    action: Literal["open_url"] = "open_url"
    url: Annotated[str, Field(max_length=8000), AfterValidator(str.strip)]

    group = "core"
    kind = Kind.OPENING
    positional = ("url",)
    heading = "Apps and links"

    def run(self, ctx: ActionContext) -> str:
        named = links.NAME.fullmatch(self.url.lower())
        link = named and awaited_link(ctx, named[1])
        url = link.value if link else self.url
        ctx.enforcer.check_link(url)
        before = read_awake(ctx, leaving=True)
        if not link:
            ctx.note_supplied(ANY_APP, unquote_plus(url))
        scheme, _, rest = url.partition(":")
        # Android matches schemes in lower case only.
        leave(ctx, before, OpenLink(f"{scheme.lower()}:{rest}"))
        if link:
            ctx.home.inbox.use(link)
        ctx.settle_on_change(before)
        return f"Opened {link_mark(links.host_of(url)) if link else quote(url[:200])}."


def app_of_recorded_icon(ctx: ActionContext, target: Target) -> str | None:
    """While recording, the app whose icon this is. Opened by its icon, it would resume wherever it was left."""
    icon = target.element
    if not (icon and icon.own_name and ctx.home.recordings.on(ctx.serial)):
        return None
    if target.screen.app not in ctx.system_surfaces() or _NOT_HOME.search(target.screen.app):
        return None
    with suppress(PhonewrightError):
        named = [app for app in ctx.apps(named=True) if any(naming(app, icon.own_name) for naming in _NAMINGS[:4])]
        return named[0].package if len(named) == 1 else None
    return None


def _admit(ctx: ActionContext, package: str) -> None:
    """After a no, or silence, an app that is in front already is left for Home."""
    try:
        ctx.enforcer.admit(package)
    except Refused:
        if ctx.enforcer.access(package) == "unasked" and ctx.glance().app == package:
            do_first(ctx, f"Left {package} for Home.", action="key", key="home")
        raise


def package_for(ctx: ActionContext, name: str) -> str:
    name = name.strip()
    if "." in name:
        exact = next((app.package for app in ctx.apps() if app.package.lower() == name.lower()), None)
        may_be_unlisted = name.count(".") > 1 and not ctx.can(Capability.APP_LIST)
        if exact or may_be_unlisted or ctx.enforcer.rules.blocks(name):
            return exact or name
    apps = ctx.apps(named=True)
    for names_it in _NAMINGS:
        found = [app for app in apps if names_it(app, name)]
        if len(found) == 1:
            return found[0].package
        if found:
            raise Ambiguous(
                f"{len(found)} apps are called {quote(name)}.", "Open one by its package.", candidates=_listed(found)
            )
    from rapidfuzz import fuzz

    def likeness(app: App) -> float:
        return max(fuzz.ratio(fold(name), fold(each)) for each in (app.package, *app.package.split("."), *app.names))

    nearest = [app for app in sorted(apps, key=likeness, reverse=True)[:3] if likeness(app) >= 60]
    message = f"No app that can be opened is called {quote(name)}."
    remedy = Advice.LIST_APPS() if ctx.can(Capability.APP_LIST) else "Give its id, or tap its icon."
    raise AppNotFound(message, remedy, nearest=True, candidates=_listed(nearest))


def _listed(apps: list[App]) -> list[dict[str, str]]:
    return [{"element": quote(app.names[0]) if app.names else app.package, "use": app.package} for app in apps]


def _first_in_recording(ctx: ActionContext, package: str) -> bool:
    """Resumed wherever it was left, an app would give the replay another screen than the recording."""
    recording = ctx.recording
    if recording is None:
        return False
    steps = [entry for entry in ctx.home.trace.since(ctx.serial, recording.after_entry) if entry.touched]
    seen = (ctx.home.screens.load(entry.after) for entry in steps if not entry.preparatory)
    return not any(screen and screen.app == package for screen in seen)
