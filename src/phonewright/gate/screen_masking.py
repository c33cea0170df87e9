"""Takes passwords, secrets, one-time codes and sign-in links out of a screen."""

import time
from contextlib import suppress

from phonewright.errors import SecretError
from phonewright.gate.home import Home
from phonewright.gate.system_screens import is_system_ui
from phonewright.inbox.links import host_of, whole
from phonewright.inbox.on_screen import codes_on, links_on
from phonewright.policy.secrets.masking import Scrubber, link_mark, reworded, secret_mark, with_nodes
from phonewright.policy.secrets.origin_mask import OriginMask
from phonewright.policy.secrets.origins import Entered
from phonewright.screen import Screen
from phonewright.screen.browsers import site_of
from phonewright.screen.widgets.secret_entry import without_entered_digits, without_shown_passwords


def masked(home: Home, serial: str, screen: Screen) -> Screen:
    """It has the same nodes in the same order."""
    # Bullets come first. In place of a mark, their number would tell a right guess from a wrong one.
    screen = _without_links(home, serial, without_entered_digits(without_shown_passwords(screen)))
    screen = home.scrubber().screen(screen)
    mask = OriginMask(home.origins, screen.app, _entered_there(home, screen), home.inbox.values())
    return mask.screen(screen, serial, codes_on(screen))


def _entered_there(home: Home, screen: Screen) -> list[Entered]:
    # The shade shows what any app has posted.
    if is_system_ui(screen.app):
        return home.origins.entered()
    apps = {screen.app, *(node.package for node in screen.nodes if node.package and node.parent < 0)}
    entered = [each for app in apps for each in home.origins.entered(app)]
    site = site_of(screen) if any(each.site for each in entered) else ""
    return [each for each in entered if not (site and each.site) or _domain(site) == _domain(each.site)]


def _domain(site: str) -> list[str]:
    """Roughly, since it is safer to mask on a neighbouring site than to miss a subdomain."""
    return site.removeprefix("http://").split(".")[-2:]


def _without_links(home: Home, serial: str, screen: Screen) -> Screen:
    nodes = list(screen.nodes)
    for index, links in links_on(screen).items():
        words = f"{nodes[index].text} {nodes[index].description}"
        for link in links:
            if not (link.endswith("…") or f"{link}..." in words):
                home.inbox.add_link(whole(link), serial)
        nodes[index] = reworded(nodes[index], Scrubber({link: link_mark(host_of(link)) for link in links}).text)
    return with_nodes(screen, nodes)


def note_earlier_entries(home: Home) -> None:
    """An earlier release kept no note of where it typed each secret. The trace and the bindings stand in, once."""
    if not home.store.origins_unknown.get():
        return
    with suppress(SecretError), home.store.transaction(durable=True):
        places = {(secret.name, app) for secret in home.vault.all() for app in secret.apps}
        for entry in home.trace.latest(home.settings.trace_entries):
            name = entry.action.get("name") if entry.verb == "type_secret" else None
            if name and (screen := home.screens.load(entry.before)):
                places.add((name, screen.app))
        for value, name in home.vault.values().items():
            for app in (app for each, app in places if each == name):
                home.origins.note_entered(app, Entered(value, secret_mark(name), "", "", False, time.time()))
        home.store.origins_unknown.set("", None)
