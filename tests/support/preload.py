"""What every caller's process would load and build, done once before they are forked."""

import gc
from functools import cache
from importlib import import_module

import typer

from phonewright.actions.base import VERBS
from phonewright.cli.app import app

_OURS = ("phone", "routines.replay.start", "screen.images.pixels", "inbox.codes")
for name in ("support.faults", "cryptography.fernet", *(f"phonewright.{each}" for each in _OURS)):
    import_module(name)
for kind in VERBS.values():
    kind.model_rebuild()
typer.main.get_command = cache(typer.main.get_command)
list(typer.main.get_command(app).commands.values())
gc.freeze()
