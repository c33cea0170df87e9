"""Everyday chores in TiddlyWiki."""

from live_apps.chores import Chore
from live_apps.looking import after, before, lines
from live_apps.tiddlywiki.app import TIDDLYWIKI

_TEXT = "Type the text for this tiddler"
_FOCUS = "$:/config/AutoFocus"
#: Pixels that the slider's thumb moves for each chapter. At its middle, it is on 5.
_CHAPTER = 34


def _open_wiki(phone):
    phone.open_app(TIDDLYWIKI.package, fresh=True)


def _edit_note(phone, title):
    """Every open note has an edit button, just before its title."""
    _open_wiki(phone)
    phone.tap("Recent")
    phone.tap(title, role="button")
    phone.tap(ref=next(line.ref for line in before(phone, title) if line.words == "edit"))


def new_note(phone, values):
    _open_wiki(phone)
    phone.tap("new tiddler")
    phone.type_text(values["title"])
    phone.type_text(values["text"], label=_TEXT)
    phone.tap("ok")


def note_made(before, values):
    return {f"{values['title']}/{name}": values[name] for name in ("title", "text")}


def rewrite_note(phone, values):
    _edit_note(phone, values["title"])
    fields = [line for line in after(phone, "tag name") if line.role == "Field"]
    phone.type_text(values["text"], ref=fields[0].ref)
    phone.tap("ok")


def tag_note(phone, values):
    _edit_note(phone, values["title"])
    phone.type_text(values["tag"], label="tag name")
    phone.tap("add", right_of="tag list")
    phone.tap("ok")


def note_tagged(before, values):
    fact = f"{values['title']}/tags"
    return {fact: sorted([*before[fact], values["tag"]])}


def delete_note(phone, values):
    _edit_note(phone, values["title"])
    phone.tap("delete", exact=True)
    phone.tap("OK", exact=True)


def note_deleted(before, values):
    return {fact: None for fact in before if fact.startswith(f"{values['title']}/")}


def look_up_note(phone, values):
    """Under a note's title come its date, its tag and its text."""
    _open_wiki(phone)
    phone.type_text(values["title"], role="field")
    phone.tap(values["title"], below="Title matches:")
    phone.read_text(ref=after(phone, values["title"])[2].ref)


def tick_task(phone, values):
    _open_wiki(phone)
    phone.tap(values["task"], role="checkbox")


def slide_progress(phone, values):
    """A drag ends at the first new value, so the track is tapped."""
    _open_wiki(phone)
    slider = next(line for line in lines(phone) if line.role == "Slider")
    phone.tap(at=(slider.x + (int(values["chapters"]) - 5) * _CHAPTER, slider.y))


def choose_setting(phone, values):
    _open_wiki(phone)
    phone.tap("control panel")
    phone.scroll_until("Default focus field for new tiddlers")
    phone.scroll("down")
    phone.tap(role="dropdown", right_of="Default focus field for new tiddlers")
    phone.tap(values["field"])


CHORES = [
    Chore(
        "wiki-new-note",
        TIDDLYWIKI,
        new_note,
        note_made,
        values={"title": "Gift ideas", "text": "A teapot for Ann."},
        other_values={"title": "Car service", "text": "Due at 60,000 km; ask about the tyres."},
    ),
    Chore(
        "wiki-rewrite-note",
        TIDDLYWIKI,
        rewrite_note,
        lambda before, values: {f"{values['title']}/text": values["text"]},
        values={"title": "Bike lock", "text": "The spare key is with Sam."},
        other_values={"title": "Boiler", "text": "Serviced again in October."},
    ),
    Chore(
        "wiki-tag-note",
        TIDDLYWIKI,
        tag_note,
        note_tagged,
        values={"title": "Pancakes", "tag": "weekend"},
        other_values={"title": "Lisbon", "tag": "summer"},
    ),
    Chore(
        "wiki-delete-note",
        TIDDLYWIKI,
        delete_note,
        note_deleted,
        values={"title": "Lentil soup"},
        other_values={"title": "Boiler"},
    ),
    Chore(
        "wiki-look-up-note",
        TIDDLYWIKI,
        look_up_note,
        reads=lambda before, values: before[f"{values['title']}/text"],
        values={"title": "Lisbon"},
        other_values={"title": "Bike lock"},
    ),
    Chore(
        "wiki-tick-task",
        TIDDLYWIKI,
        tick_task,
        lambda before, values: {f"{values['task']}/status": "done"},
        values={"task": "Call the dentist"},
        other_values={"task": "Buy stamps"},  # It is ticked already.
    ),
    Chore(
        "wiki-slide-progress",
        TIDDLYWIKI,
        slide_progress,
        lambda before, values: {"Reading/chapters": values["chapters"]},
        values={"chapters": "7"},
        other_values={"chapters": "4"},
    ),
    Chore(
        "wiki-choose-setting",
        TIDDLYWIKI,
        choose_setting,
        lambda before, values: {f"{_FOCUS}/title": _FOCUS, f"{_FOCUS}/text": values["field"]},
        values={"field": "tags"},
        other_values={"field": "text"},
    ),
]
