"""What the system's own screens show of other apps: their notifications, and their thumbnails in Recents."""

import re
from collections.abc import Callable, Iterator, Sequence

from phonewright.devices.protocol import Message
from phonewright.policy.secrets.masking import reworded, with_nodes
from phonewright.screen import Box, Flag, Screen, fold

WITHHELD = "[a notification that is withheld]"
_SYSTEM_UI = re.compile("systemui|springboard|sceneboard", re.I)
_LAUNCHER = re.compile(rf"{_SYSTEM_UI.pattern}|launcher|quickstep|\.home$|recents", re.I)
_ROW = re.compile("expandableNotificationRow|status_bar_latest_event_content|NotificationCell|ShortLook")
_THUMBNAIL = re.compile(r"snapshot|thumbnail|task_?view|^task$|^card:", re.I)
_RECENTS = re.compile("recents|overview_panel|switcher", re.I)
_SHORTEST_START = 8


def is_system_ui(app: str) -> bool:
    return bool(_SYSTEM_UI.search(app))


def is_launcher(app: str) -> bool:
    return bool(_LAUNCHER.search(app))


def may_show_notifications(screen: Screen) -> bool:
    return (is_system_ui(screen.app) and bool(screen.nodes)) or any(_rows(screen))


def withheld_rows(
    screen: Screen,
    posted: Sequence[Message],
    allows: Callable[[str], bool],
    named: Callable[[str], bool | None],
    *,
    doubts: bool,
) -> list[int]:
    """The notifications of apps that are not allowed. The tree does not say whose each is, so their words must.

    `named` says whether the app with a label is allowed, if there is one. A row that is nobody's is withheld where
    the caller `doubts` it.
    """
    hidden = [each for each in posted if not allows(each.app)]
    shown = [each for each in posted if each not in hidden]
    rows = set()
    for row in _rows(screen):
        nodes = [screen.nodes[at] for at in screen.tree.subtree(row)]
        texts = [text for node in nodes for text in (node.text, node.description) if text]
        # An iPhone reads a whole notification out as "APP, time, title, text".
        labels = [node.text for node in nodes if node.id == "app_name_text"] or [t.split(",")[0] for t in texts[:1]]
        by_name = set(map(named, labels))
        is_known = True in by_name or any(_quotes(text, shown) for text in texts)
        if False in by_name or ((doubts or hidden) and texts and not is_known):
            rows.add(row)
    for index, node in enumerate(screen.nodes):
        if is_system_ui(node.package or screen.app) and (
            _quotes(node.text, hidden) or _quotes(node.description, hidden)
        ):
            outer = list(screen.tree.lineage(index))
            known = [at for at in outer if _ROW.search(screen.nodes[at].id)]
            pressed = [at for at in outer if Flag.CLICKABLE in screen.nodes[at].flags]
            rows.add((known[-1:] or pressed or outer)[0])
    return sorted(row for row in rows if rows.isdisjoint(list(screen.tree.lineage(row))[1:]))


def without_rows(screen: Screen, rows: Sequence[int]) -> Screen:
    nodes = list(screen.nodes)
    for row in rows:
        for index in screen.tree.subtree(row):
            nodes[index] = reworded(nodes[index], lambda _: "")._replace(id="", flags=frozenset())
        nodes[row] = nodes[row]._replace(text=WITHHELD)
    return with_nodes(screen, nodes)


def thumbnails(screen: Screen) -> list[Box]:
    """Every app's, since a picture of an allowed one may show a secret. Recents of an unknown layout is one."""
    if not is_launcher(screen.app):
        return []
    if found := [node.box for node in screen.nodes if node.visible and _THUMBNAIL.search(node.id)]:
        return found
    panels = [at for at, node in enumerate(screen.nodes) if node.visible and _RECENTS.search(node.id)]
    # Some launchers keep an empty panel in the home screen's tree.
    is_recents = _RECENTS.search(screen.activity) or any(len(screen.tree.subtree(at)) > 1 for at in panels)
    return [screen.box] if is_recents else []


def _rows(screen: Screen) -> Iterator[int]:
    """The outermost of the views that are known to be notifications."""
    ours = (at for at, node in enumerate(screen.nodes) if node.id and is_system_ui(node.package or screen.app))
    rows = {at for at in ours if _ROW.search(screen.nodes[at].id)}
    return (row for row in rows if rows.isdisjoint(screen.tree.lineage(screen.nodes[row].parent)))


def _quotes(text: str, messages: Sequence[Message]) -> bool:
    """Whether it is the title or a line of one of them, or the start of one, or has one in it."""
    if not (messages and (said := fold(text.rstrip("…. ")))):
        return False
    lines = {fold(line.rstrip("…. ")) for each in messages for line in (each.sender, *each.text.splitlines())} - {""}
    return said in lines or any(
        (len(said) >= _SHORTEST_START and line.startswith(said)) or (len(line) >= _SHORTEST_START and line in said)
        for line in lines
    )
