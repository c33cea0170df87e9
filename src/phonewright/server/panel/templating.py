"""Renders the panel's templates, with their filters."""

import re
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from phonewright.routines.schedules.fit import BROKEN_SCHEDULES
from phonewright.routines.summary import CAUTIONS, RISKY
from phonewright.screen import printable
from phonewright.server.panel.wording import cause_of, in_panel_terms, in_words, plain, remedy_of, unquoted

_QUOTED = r'("(?:[^"\\]|\\.)*")'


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
    return (unquoted(found[1] or ""), unquoted(found[2])) if found else ("", plain(line))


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
_environment.globals |= {
    "link": link,
    "cautions": (*CAUTIONS, BROKEN_SCHEDULES),
    "worded_headings": (RISKY, BROKEN_SCHEDULES),
}
_environment.filters |= {
    "moment": _moment,
    "duration": _duration,
    "term": _term,
    "in_words": in_words,
    "cause": cause_of,
    "remedy": remedy_of,
    "plain": plain,
    "with_commands": _with_commands,
    "sentence": lambda text: text[:1].upper() + text[1:],
}
