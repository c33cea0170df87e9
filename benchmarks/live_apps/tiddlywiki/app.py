"""TiddlyWiki. Each field of each tiddler is a fact, apart from drafts and what only says how the page looks now."""

import json
import re
from pathlib import Path

from live_apps.chores import App, Start
from live_apps.installing import Release
from live_apps.tiddlywiki.wikis import WIKIS

_STORAGE = Path(__file__).with_name("storage.js").read_text()
_TIDDLERS = """() => $tw.wiki.filterTiddlers("[all[tiddlers]!has[plugin-type]!has[draft.of]]")
  .map((title) => $tw.wiki.getTiddler(title).getFieldStrings())"""
_NOT_DATA = re.compile(r"\$:/(temp/|state/|status/|boot/|library/|build$|isEncrypted$|StoryList$|HistoryList$)")
_BOOKKEEPING = {"created", "modified", "creator", "modifier", "type"}


class TiddlyWiki(App):
    package = "com.tiddlywiki"
    release, newer = Release("tiddlywiki", "5.1.23"), Release("tiddlywiki", "5.4.1")

    def prepare(self, web, release, chore, variant):
        web.put(self.package, release)
        web.run_in_every_page(_STORAGE)
        web.in_storage(self.package, "(text) => { localStorage.tiddlers = text; }", json.dumps(WIKIS[variant]))
        return Start(chore.values_for(variant), _facts(WIKIS[variant]))

    def state(self, web):
        web.bring_up(self.package)
        web.wait_until("!!window.$tw?.rootWidget")
        return _facts(web.evaluate(_TIDDLERS))


def _facts(tiddlers):
    return {
        f"{tiddler['title']}/{name}": sorted(value.split()) if name == "tags" else value
        for tiddler in tiddlers
        if not _NOT_DATA.match(tiddler["title"])
        for name, value in tiddler.items()
        if value and name not in _BOOKKEEPING
    }


TIDDLYWIKI = TiddlyWiki()
