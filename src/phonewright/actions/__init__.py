"""The verbs. Each is one class, with its arguments, description, traits and `run`, in a file for its family."""

import pkgutil
from importlib import import_module

from phonewright.actions.apps import OpenApp, OpenUrl
from phonewright.actions.base import VERBS, Kind, Place, Pressing, Typed, Verb, parse_action
from phonewright.actions.codes import WaitForOtp
from phonewright.actions.gestures import Drag, Scroll, Swipe
from phonewright.actions.keys import PressKey
from phonewright.actions.reads import Observe, Screenshot
from phonewright.actions.taps import LongPress, Tap
from phonewright.actions.typing import TypeSecret, TypeText
from phonewright.actions.values import SetValue
from phonewright.actions.waits import Checkpoint, Condition

# A verb registers itself as it is declared, so that a new file needs no mention anywhere else.
for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
