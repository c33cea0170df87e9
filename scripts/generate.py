"""Writes the files that are derived from the verbs, tools and commands: `.venv/bin/python scripts/generate.py`."""

import json
import pkgutil
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import typer.main

from phonewright.actions.base import VERBS
from phonewright.actions.verbs import parameters
from phonewright.cli import commands
from phonewright.cli.app import INDEX, SECTIONS
from phonewright.screen.select.selector import Selector
from phonewright.server.clients import skill
from phonewright.tools.docs import INSTRUCTIONS, table_of
from phonewright.tools.schemas import input_schema
from phonewright.tools.table import DEFAULT_GROUPS, GROUPS, TOOLS
from phonewright.tools.tool import Tool

ROOT = Path(__file__).resolve().parent.parent
PLUGIN = ROOT / "integrations" / "hermes"
_SIGNATURES_HEAD = """\
# For editors and type checkers. scripts/generate.py writes it from the verbs.
from collections.abc import Mapping
from typing import Any, TypeAlias, TypedDict, Unpack

from phonewright.gate.results import Result

Anchor: TypeAlias = str | Mapping[str, Any]

"""

_REFERENCE_HEAD = """# Tools

This page is written from the tool table, by `scripts/generate.py`.
Over REST, `phone_tap` is `POST /v1/tap`.
[Agents](agents.md) says how to connect, and [the reference](reference.md#selectors) what a selector is.

Every tool also takes `session`, `device` and `idempotency_key`. An argument in bold is required.
"""

# Hermes lists no plugin's skill to the model, and has no place for a server's instructions.
_SKILL = 'Before you record, trim or fix a routine, read skill_view("phonewright:phone").'
_ALSO_SAID = {"phone_observe": INSTRUCTIONS} | {f"phone_routine_{verb}": _SKILL for verb in ("list", "record", "fix")}
#: The owner's too, though not always, so their help does not say so.
_UNMARKED = ("passphrase", "token")


def files() -> dict[Path, str]:
    top = _top_level_commands()
    owners = sorted([*_owners_commands(top), *_UNMARKED])
    tools = ",\n".join(json.dumps(_listed(tool), ensure_ascii=False) for tool in TOOLS.values())
    manifest, heading, _ = (PLUGIN / "plugin.yaml").read_text(encoding="utf-8").partition("provides_tools:\n")
    return {
        ROOT / "src/phonewright/cli" / INDEX.name: "".join(_index_line(name, each) for name, each in top.items()),
        ROOT / "docs/tools.md": _reference_page(),
        ROOT / "src/phonewright/actions/signatures.pyi": _signatures(),
        PLUGIN / "tools.json": f'{{"owners_commands": {json.dumps(owners)},\n"tools": [\n{tools}\n]}}\n',
        PLUGIN / "skills/phone/SKILL.md": skill.for_hermes(),
        PLUGIN / "plugin.yaml": manifest + heading + "".join(f"  - {name}\n" for name in TOOLS),
    }


def _reference_page() -> str:
    parts = [_REFERENCE_HEAD]
    for group, purpose in GROUPS.items():
        listed = "Listed by default" if group in DEFAULT_GROUPS else f"Listed with `--tools default,{group}`"
        parts.append(f"## {group}\n\n{purpose}. {listed}.\n\n{table_of(group, '`{0.name}`')}")
    return "\n".join(parts)


def _signatures() -> str:
    selector = [*Selector.model_fields.keys() - {"text"}, "idempotency_key"]
    groups = {"KeyArgs": ["idempotency_key"], "SelectorArgs": selector, "TargetArgs": [*selector, "ref", "at", "spot"]}
    written = {each.partition(":")[0]: each.removesuffix(" = ...") for each in parameters(VERBS["tap"])}
    lines = []
    base = "TypedDict"
    for group, names in groups.items():
        own = [f"    {each}" for name, each in written.items() if name in names and name not in groups.get(base, ())]
        lines += [f"class {group}({base}, total=False):", *own, ""]
        base = group
    lines.append("class Signatures:")
    for name, verb in sorted(VERBS.items()):
        every = {each.partition(":")[0]: each for each in parameters(verb)}
        group = [group for group, names in groups.items() if every.keys() >= set(names)][-1]
        own = "".join(f"{each}, " for key, each in every.items() if key not in groups[group]).removesuffix("*, ")
        lines.append(f"    def {name}(self, {own}**more: Unpack[{group}]) -> {verb.returns or 'Result'}: ...")
    return _SIGNATURES_HEAD + "\n".join(lines) + "\n"


def _listed(tool: Tool) -> dict[str, Any]:
    return {
        "name": tool.name,
        "group": tool.group,
        "toolset": "phonewright" if tool.group in DEFAULT_GROUPS else f"phonewright_{tool.group}",
        "only_reads": tool.only_reads,
        "description": f"{tool.description} {_ALSO_SAID.get(tool.name, '')}".strip(),
        "parameters": input_schema(tool),
    }


def _top_level_commands() -> dict[str, Any]:
    for module in pkgutil.iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}")
    listed = " ".join(SECTIONS.values()).split()
    if odd := commands.TOP_LEVEL.keys() ^ set(listed):
        raise SystemExit(f"SECTIONS in cli/app.py and the commands differ in: {', '.join(sorted(odd))}")
    return {name: typer.main.get_command(commands.TOP_LEVEL[name]) for name in listed}


def _index_line(name: str, command: Any) -> str:
    module = commands.TOP_LEVEL[name].registered_commands[0].callback.__module__
    return f"{name} {module.rpartition('.')[2]} {command.get_short_help_str()}\n"


def _owners_commands(group: dict[str, Any], *path: str) -> Iterator[str]:
    for name, each in group.items():
        if each.help.startswith("Owner:"):
            yield " ".join([*path, name])
        else:
            yield from _owners_commands(getattr(each, "commands", {}), *path, name)


if __name__ == "__main__":
    for file, text in files().items():
        file.write_text(text, encoding="utf-8", newline="\n")
