"""Small screens, built from the top down."""

from phonewright.screen.geometry import Box
from phonewright.screen.model import Screen
from phonewright.screen.tree import Flag, Node, Role


def view(role, text="", *, flags=(), left=40, width=1000, height=80, beside=False, kind="View", **more):
    """`beside` keeps it on the row of the view before it."""
    return beside, Node(0, role, kind, Box(left, 0, left + width, height), text, flags=frozenset(flags), **more)


def text(words, **more):
    return view(Role.TEXT, words, **more)


def button(label="", flags=(), **more):
    return view(Role.BUTTON, label, flags={Flag.CLICKABLE, *flags}, **more)


def field(hint, value, *, focused=False, **more):
    return view(Role.FIELD, value, hint=hint, flags={Flag.CLICKABLE, *[Flag.FOCUSED] * focused}, **more)


def page(*views):
    nodes = [Node(-1, Role.LAYOUT, "FrameLayout", Box(0, 0, 1080, 2400))]
    top = bottom = 60
    for beside, node in views:
        top = top if beside else bottom + 20
        bottom = top + node.box.height
        nodes.append(node._replace(box=node.box._replace(top=top, bottom=bottom)))
    return Screen(tuple(nodes), (1080, 2400), app="com.example.app")


def centre(screen, name):
    return next(node.box.centre for node in screen.nodes if name in (node.text, node.id))


#: Enough controls to make a page of what would be a dialog.
MENU = [button(name, width=200) for name in ("Deals", "Stores", "Recipes", "News", "Inbox", "Profile", "Language")]
