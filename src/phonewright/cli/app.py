"""The root command and its help. To start quickly, it imports nothing heavy and no module of commands."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from phonewright.cli.commands import TOP_LEVEL, new_tree
from phonewright.cli.output import Output
from phonewright.errors import UsageError

SECTIONS = {
    "Getting started": "demo doctor devices connect disconnect pair",
    "Reading the screen": "observe read-text read-list screenshot wait-for checkpoint media",
    "Acting": "tap type set swipe drag scroll key hide-keyboard open batch shell request-human do",
    "Routines": "routine schedule fleet",
    "Agents and the panel": "mcp serve token panel-link connect-info hermes",
    "The owner's say": "approvals approve deny takeover handback notify-test passphrase notify apps secret otp inbox "
    "identity policy resident",
    "Device care and emulators": "care emu",
    "Virtual phones": "up down destroy virtual ios",
    "Looking inside": "trace sim",
}
#: Each line has a command's name, its module and its summary. scripts/generate.py writes it.
INDEX = Path(__file__).with_name("index.txt")


class _Commands(Mapping[str, Any]):
    """The commands in the index. Each is imported and built when it is looked up."""

    def __init__(self) -> None:
        rows = [line.split(maxsplit=2) for line in INDEX.read_text(encoding="utf-8").splitlines()]
        self.modules = {name: module for name, module, _ in rows}
        self.summaries = {name: summary for name, _, summary in rows}

    def __getitem__(self, name: str) -> Any:
        import_module(f"phonewright.cli.commands.{self.modules[name]}")
        return typer.main.get_command(TOP_LEVEL[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self.modules)

    def __len__(self) -> int:
        return len(self.modules)


class _Root(TyperGroup):
    """Takes its commands from the index, and lists them under headings."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands: Any = _Commands()

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for heading, names in SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), self.commands.summaries[name]) for name in names.split()])


app = new_tree()


@app.callback(cls=_Root, invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    device: Annotated[
        str | None, typer.Option("--device", "-d", metavar="SERIAL", help='The phone\'s serial, or "sim".')
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print one JSON value.")] = False,
) -> None:
    """Give an agent a phone that it cannot misuse. Start with `phonewright demo`, then `phonewright doctor`.

    Exit codes: 0 done, 1 failed, 2 usage, 3 pending, 4 refused, 5 unknown.
    """
    keep_options(context, {"device": device, "json": json}, has_own=version)
    if context.invoked_subcommand:
        return
    if not version:
        raise UsageError("No command was given.", "See `phonewright --help`.")
    from importlib.metadata import version as installed

    Output(json).show({"version": installed("phonewright")}, installed("phonewright"))


def keep_options(context: typer.Context, shared: dict[str, Any], *, has_own: bool) -> None:
    """Adds the shared options that were given to `context.obj`, since they may stand before or after a command."""
    given = {name: value for name, value in shared.items() if value is not False and value not in (None, [])}
    context.obj = (context.obj or {}) | given
    if given.get("device") == "":
        # As from an unset variable in a script, which must not fall to whichever phone is attached.
        raise UsageError("--device is empty.", "Give a serial, or leave it out.")
    if has_own and context.invoked_subcommand:
        raise UsageError(f"Those options are not for `{context.invoked_subcommand}`.", "Leave them out.")
