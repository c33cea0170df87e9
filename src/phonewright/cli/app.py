"""The command tree."""

from copy import copy
from functools import cache
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from phonewright.cli.call import DEVICE, Call, command, group
from phonewright.cli.commands import (
    actions,
    agent,
    apps,
    care,
    emu,
    fleet,
    fleet_schedules,
    hermes,
    inbox,
    ios,
    observe,
    owner,
    phones,
    policy,
    resident,
    routines,
    schedules,
    secrets,
    serving,
    sim,
    trace,
    virtual,
)
from phonewright.errors import UsageError

#: The command that opens each part of the help. The rest follow in the order that they are added below.
_HEADINGS = {
    "demo": "Getting started",
    "observe": "Reading the screen",
    "tap": "Acting",
    "routine": "Routines",
    "mcp": "Agents and the panel",
    "approvals": "The owner's say",
    "up": "Virtual phones",
    "care": "Device care and emulators",
    "trace": "Looking inside",
}


class _Sectioned(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        rows: list[tuple[str, str]] = []
        for name, each in self.commands.items():
            if name in _HEADINGS:
                rows = sections[_HEADINGS[name]] = []
            rows.append((name.ljust(max(map(len, self.commands))), each.get_short_help_str()))
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows)


app = group(cls=_Sectioned)


@command(app, DEVICE, default=True)
def _root(call: Call, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """Give an agent a phone that it cannot misuse. Start with `phonewright demo`, then `phonewright doctor`.

    Exit codes: 0 done, 1 failed, 2 usage, 3 pending, 4 refused, 5 unknown.
    """
    from importlib.metadata import version as installed

    if not version:
        raise UsageError("No command was given.", "See `phonewright --help`.")
    call.output.show({"version": installed("phonewright")}, installed("phonewright"))


@command(app)
def demo(call: Call) -> None:
    """Teach a task, replay it with no model, and watch the gate guard a bank app. Needs no phone."""
    from phonewright.cli.demo import run_demo

    run_demo(call.output)


fleet.app.add_typer(fleet_schedules.app)
for module in (
    phones,
    observe,
    actions,
    agent,
    routines,
    schedules,
    fleet,
    serving,
    hermes,
    owner,
    apps,
    secrets,
    inbox,
    policy,
    resident,
    care,
    emu,
    virtual,
    ios,
    trace,
    sim,
):
    app.add_typer(module.app)


def app_for(arguments: list[str]) -> typer.Typer:
    """Typer builds every command that it is given, which takes longer than most of them take to run."""
    words = iter(arguments)
    for word in words:
        if word in ("--device", "-d"):
            next(words, None)
        elif word in ("--help", "-h"):
            return _outline(app)
        elif word != "--json":
            return _only(app, word) or app
    return app


@cache
def _only(tree: typer.Typer, name: str) -> typer.Typer | None:
    """The tree with just that command or group in it. A module's tree that has no name lends its own to the root."""
    part = copy(tree)
    part.registered_commands = [each for each in tree.registered_commands if each.name == name]
    part.registered_groups = []
    for inner in filter(None, (each.typer_instance for each in tree.registered_groups)):
        is_named = isinstance(inner.info.name, str)
        if kept := (inner if inner.info.name == name else None) if is_named else _only(inner, name):
            part.add_typer(kept)
    return part if part.registered_commands or part.registered_groups else None


@cache
def _outline(tree: typer.Typer) -> typer.Typer:
    """Enough for the list of commands: their names and summaries, without their options or their own commands."""
    part = copy(tree)
    is_named = isinstance(tree.info.name, str)
    part.registered_commands = [copy(each) for each in tree.registered_commands if not is_named]
    for each in part.registered_commands:
        each.callback = lambda: None
    part.registered_groups = []
    for inner in filter(None, (each.typer_instance for each in tree.registered_groups if not is_named)):
        part.add_typer(_outline(inner))
    return part
