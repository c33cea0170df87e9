"""Tells a browser from other apps, and reads which site it shows."""

import re

from phonewright.screen.model import Screen
from phonewright.screen.tree import Flag, Role

_BROWSER = re.compile(
    r"browser|chrom(?:e|ium)|firefox|mozilla|fennec|opera\b|emmx|msedge|duckduckgo|safari|vivaldi|ecosia|ucmobile"
    r"|tencent\.mtt|quark|naver\.whale|mark\.via|cromite|vanadium|googlequicksearchbox|baidu\.searchbox",
    re.I,
)
#: The ids that browsers give their address bars, in lower case.
_ADDRESS_BARS = frozenset(
    """url_bar url_field location_bar_edit_text url_bar_title mozac_browser_toolbar_url_view addressbar_url_box
    display_url omnibartextinput addressbaredit bro_omnibar_address_title_text tabbaritemtitle""".split()
)
_HOST = re.compile(r"(http://|https://)?(?:www\.)?((?:[\w-]+\.)+[\w-]+(?::\d+)?)(?:[/?#]\S*|, .*)?")


def is_browser(screen: Screen) -> bool:
    return bool(_BROWSER.search(screen.app) or _address_bars(screen))


def site_of(screen: Screen) -> str:
    """The host in the address bar. Empty where that is hidden, is being edited, or names a page only by its title."""
    bars = [screen.nodes[index] for index in _address_bars(screen)]
    if len(bars) != 1 or Flag.FOCUSED in bars[0].flags or not bars[0].visible:
        return ""
    found = _HOST.fullmatch(bars[0].text.strip("\u200e\u200f\u202a\u202c ").lower())
    # Anyone on the way can read or change a page that is not encrypted, so it is another site.
    return f"{'http://' if found[1] == 'http://' else ''}{found[2]}" if found else ""


def _address_bars(screen: Screen) -> list[int]:
    """A page can give its own parts any id."""
    ids = _ADDRESS_BARS | {"url", "address"} if _BROWSER.search(screen.app) else _ADDRESS_BARS
    named = (index for index, node in enumerate(screen.nodes) if node.id and node.id.lower() in ids)
    return [at for at in named if all(screen.nodes[outer].role is not Role.WEB for outer in screen.tree.lineage(at))]
