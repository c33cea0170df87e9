"""Small dumps, written as a phone writes them."""

from xml.sax.saxutils import quoteattr

from phonewright.screen.parse.android_xml import read_android_xml
from phonewright.screen.select.resolve import resolve
from phonewright.screen.select.selector import parse_selector

WHOLE = (0, 0, 1000, 2000)


def node(kind, box, *children, text="", label="", id="", **others):
    attributes = {
        "class": kind if "." in kind else f"android.widget.{kind}",
        "package": "com.example",
        "text": text,
        "content-desc": label,
        "resource-id": id and f"com.example:id/{id}",
        "bounds": "[{},{}][{},{}]".format(*box),
    } | {name.replace("_", "-"): str(v).lower() if isinstance(v, bool) else str(v) for name, v in others.items()}
    written = " ".join(f"{name}={quoteattr(value)}" for name, value in attributes.items())
    return f"<node {written}>{''.join(children)}</node>"


def line(number, left=0, right=1000):
    """The box of a line of the screen, 100 high."""
    return (left, number * 100, right, number * 100 + 100)


def text(words, box, **others):
    return node("TextView", box, text=words, **others)


def button(words, box, **others):
    return node("Button", box, text=words, clickable=True, **others)


def field(box, value="", hint="", **others):
    return node("EditText", box, text=value or hint, hint=hint, clickable=True, **others)


def keypad(*extra_keys):
    """Three keys to a line, from line 14 down."""
    keys = [*"123456789", *extra_keys[:1], "0", *extra_keys[1:]]
    return [button(key, line(14 + at // 3, at % 3 * 333, at % 3 * 333 + 333)) for at, key in enumerate(keys)]


def product_list(*names, first_line=1):
    rows = [
        node("LinearLayout", line(at), text(name, line(at, 0, 600)), button("Add", line(at, 800), id="add"))
        for at, name in enumerate(names, first_line)
    ]
    return node("androidx.recyclerview.widget.RecyclerView", (0, 100, 1000, 1900), *rows, id="list", scrollable=True)


def dump(*nodes):
    return f'<?xml version="1.0"?><hierarchy rotation="0">{node("FrameLayout", WHOLE, *nodes)}</hierarchy>'.encode()


def screen_of(*nodes):
    return read_android_xml(dump(*nodes))


def pick(screen, selector=None, **parts):
    return resolve(screen, parse_selector(selector or parts)).element
