"""Renders the panel's templates, with their filters and its wording of advice."""

import re
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from phonewright.advice import Advice, worded
from phonewright.routines.schedules.fit import BROKEN_SCHEDULES
from phonewright.routines.summary import CAUTIONS
from phonewright.screen import printable

_WORDINGS = {
    Advice.ATTACH: (
        "Turn on USB debugging in the phone's Developer options and plug it in, or try the simulated one with "
        "`phonewright serve --device sim`."
    ),
    Advice.PICK_PHONE: "Choose one.",
    Advice.LIST_APPS: "Setup lists them, under Apps.",
    Advice.UNLOCK: "Wake it and unlock it on the picture.",
    Advice.WAIT_FOR_HAND_BACK: "Hand it back first, on the Phone page.",
    Advice.ADD_SECRET: "Add one in Setup, under Secrets.",
    Advice.LIST_REQUESTS: "The open ones are under Requests.",
    Advice.GIVE_PARAM: "Fill in {name}.",
    Advice.RESUME_OR_RESTART: 'Open that run and resume it, or tick "Start again" on the page of {routine}.',
    Advice.WRITE_TIME: "Write one time, as 08:00, 20:30 or 8:30pm.",
    Advice.NAME_ZONE: "Name one such as Europe/Berlin, Asia/Shanghai or UTC.",
    Advice.REMOVE_SCHEDULE: "To change it, first remove it.",
}
_QUOTED = r'"((?:[^"\\]|\\.)*)"'


def in_panel_terms(text: str) -> str:
    return worded(text, _WORDINGS)


def render(template: str, /, **values: Any) -> str:
    return _environment.get_template(template).render(values)


def link(path: str, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value not in (None, "")})
    return f"/panel/{path}{f'?{given}' if given else ''}"


def _shown(value: object) -> object:
    """Escapes characters that reorder a line, which could make a payee or a line of code read as another."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _moment(seconds: float, style: str = "relative") -> Markup:
    """A time element, which the page's script puts in the reader's own time zone."""
    moment = datetime.fromtimestamp(seconds, UTC)
    shape = Markup('<time datetime="{}" data-style="{}">{}</time>')
    return shape.format(moment.isoformat(timespec="seconds"), style, moment.strftime("%d %b %H:%M UTC"))


def _duration(seconds: float) -> str:
    if seconds >= 60:
        return f"{int(seconds // 60)} min {int(seconds % 60)} s"
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"


def _term(line: str) -> tuple[str, str]:
    """A field's name and its value, or no name and the text, without the quotes that a terminal needs."""
    found = re.fullmatch(rf"(?:{_QUOTED} = )?{_QUOTED}", line)
    return (found[1] or "", found[2]) if found else ("", line)


def _with_commands(advice: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(printable(in_panel_terms(advice))))))


_environment = Environment(
    loader=PackageLoader("phonewright.server.panel"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_shown,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.globals |= {"link": link, "cautions": (*CAUTIONS, BROKEN_SCHEDULES)}
_environment.filters |= {
    "moment": _moment,
    "duration": _duration,
    "term": _term,
    "with_commands": _with_commands,
    "sentence": lambda text: text[:1].upper() + text[1:],
}
