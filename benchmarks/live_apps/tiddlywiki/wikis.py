"""The two small wikis from which TiddlyWiki's chores start."""

from live_apps.chores import OTHER, TAUGHT

_TO_DO = """<$list filter="[tag[task]sort[rank]]">

<$checkbox field="status" checked="done" unchecked="open"> <$view field="title"/></$checkbox>

</$list>"""
_READING = """Chapters read: <$range field="chapters" min="0" max="10" increment="1"/> {{!!chapters}}"""
_NOTES = {
    "Pancakes": ("Two eggs, a cup of flour and a cup of milk.", "recipe"),
    "Lentil soup": ("Simmer red lentils with cumin for twenty minutes.", "recipe"),
    "Bike lock": ("The spare key is in the blue drawer.", "home"),
    "Boiler": ("Serviced in March by Hill Heating.", "home"),
    "Lisbon": ("Take tram 28 early, before the queues.", "travel"),
}


def _wiki(notes, tasks, chapters, opened):
    tiddlers = [
        *({"title": title, "text": text, "tags": tags} for title, (text, tags) in notes.items()),
        *(
            {"title": title, "tags": "task", "status": status, "rank": str(rank)}
            for rank, (title, status) in enumerate(tasks.items())
        ),
        {"title": "To do", "text": _TO_DO},
        {"title": "Reading", "text": _READING, "chapters": str(chapters)},
    ]
    dated = [tiddler | {"modified": f"202403{10 + at // 4}1200{at:02}000"} for at, tiddler in enumerate(tiddlers)]
    settings = {"$:/DefaultTiddlers": opened, "$:/SiteTitle": "Notebook", "$:/config/AnimationDuration": "0"}
    return [*dated, *({"title": title, "text": text} for title, text in settings.items())]


WIKIS = {
    TAUGHT: _wiki(
        _NOTES, {"Buy stamps": "open", "Call the dentist": "open", "Water plants": "done"}, 2, "[[To do]] Reading"
    ),
    OTHER: _wiki(
        {"Boiler manual": ("It is in the hall cupboard.", "home"), "Oslo": ("Ferries leave hourly.", "travel")}
        | _NOTES,
        {"Pay rent": "done", "Water plants": "open", "Return books": "open", "Buy stamps": "done"},
        9,
        "Reading [[To do]] Oslo",
    ),
}
