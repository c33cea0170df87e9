"""Every tool, in groups."""

import difflib
import re

from phonewright.errors import UsageError
from phonewright.tools import access, actions, routines, virtual, waiting
from phonewright.tools.tool import PREFIX, Tool

#: Groups keep a model's list short. They grant nothing: the policy does that.
GROUPS = {
    "core": "Reading the screen, acting, signing in and asking the owner",
    "phones": "Choosing and releasing a phone, and narrowing the policy",
    "routines": "Recording and replaying tasks",
    "more": "The less common actions",
    "images": "Screens without text",
    "care": "Device care: storage, battery and apps' use of the network",
    "emu": "The emulator toolbox",
    "virtual": "Starting and stopping virtual phones",
}
DEFAULT_GROUPS = ("core", "phones", "routines")
_AROUND_ANY_WORK = ("wait_for_approval", "devices", "pick", "release")
#: These groups can be listed alone, so they bring along what their work needs.
_COMPANIONS = {"care": _AROUND_ANY_WORK, "emu": (*_AROUND_ANY_WORK, "observe")}
#: Every preset allows these.
ALWAYS_ALLOWED = (*_AROUND_ANY_WORK, "narrow")

_DECLARED = [each for module in (actions, waiting, access, routines) for each in vars(module).values()]
_ALL = [*actions.action_tools(), *(each for each in _DECLARED if isinstance(each, Tool)), *virtual.TOOLS]
TOOLS = {tool.name: tool for group in GROUPS for tool in _ALL if tool.group == group}


def tool_named(name: str) -> Tool:
    by_verb = {tool.verb: tool for tool in TOOLS.values()}
    verb = name.removeprefix(PREFIX)
    if verb not in by_verb:
        close = [by_verb[each].name for each in difflib.get_close_matches(verb, by_verb, n=2)]
        raise UsageError(
            f"There is no tool {name[:80]!r}.", f"Did you mean {' or '.join(close)}?" if close else "List the tools."
        )
    return by_verb[verb]


def tools_in(groups: str) -> list[Tool]:
    """`groups` is a list such as "default,images", or "all"."""
    meanings = {"all": tuple(GROUPS), "default": DEFAULT_GROUPS} | {group: (group,) for group in GROUPS}
    words = re.findall(r"[^\s,]+", groups.lower()) or ["default"]
    if unknown := [word for word in words if word not in meanings]:
        raise UsageError(f"There is no group of tools {unknown[0]!r}.", f"Give any of: {', '.join(meanings)}.")
    chosen = {group for word in words for group in meanings[word]}
    companions = {verb for group in chosen for verb in _COMPANIONS.get(group, ())}
    return [tool for tool in TOOLS.values() if tool.group in chosen or tool.verb in companions]
