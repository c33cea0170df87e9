"""Phonewright for Hermes Agent: tools, slash commands and a dashboard pane that call the `phonewright` program.

It uses only the standard library, since it runs among Hermes's own packages.
"""

import json
from functools import partial
from pathlib import Path
from typing import Any

from . import calls, chat, host, owner_command_filter, prompt
from .commands import PHONE_HINT, ROUTINES_HINT, Commands
from .sessions import Sessions

_HERE = Path(__file__).parent


def register(ctx: Any) -> None:
    """Register the tools, hooks, commands and skill. This starts nothing and writes nothing."""
    table = json.loads((_HERE / "tools.json").read_text(encoding="utf-8"))
    sessions = Sessions(partial(host.setting, ctx))
    commands = Commands()

    def before_a_tool(tool_name: str = "", args: Any = None, **about: Any) -> dict[str, str] | None:
        if tool_name == "delegate_task":
            # A sub-agent is another conversation, and would find the phone busy.
            sessions.release(**about)
        return owner_command_filter.check(table["owners_commands"], tool_name, args or {})

    for tool in table["tools"]:
        ctx.register_tool(
            name=tool["name"],
            toolset=tool["toolset"],
            schema={part: tool[part] for part in ("name", "description", "parameters")},
            handler=partial(calls.call, sessions, tool),
            emoji="📱",
        )
    ctx.register_hook("pre_tool_call", before_a_tool)
    ctx.register_hook("post_approval_response", prompt.note_chats_answer)
    ctx.register_hook("pre_gateway_dispatch", chat.note_sender)
    ctx.register_hook("on_session_end", sessions.release)
    ctx.register_hook("on_session_finalize", sessions.close)
    ctx.register_command("phone", commands.phone, "Answer the phone's requests, or get a panel link", PHONE_HINT)
    ctx.register_command("routines", commands.routines, "Read, approve and schedule routines", ROUTINES_HINT)
    ctx.register_skill("phone", _HERE / "skills" / "phone" / "SKILL.md", "Drive the phone; teach and repair routines")
    if hasattr(ctx, "register_automation_blueprint"):
        _offer_blueprint(ctx)


def _offer_blueprint(ctx: Any) -> None:
    ctx.register_automation_blueprint(
        "daily-routine",
        title="Daily phone routine",
        description="Run an approved routine each day. This uses the model, and needs the phone unlocked; "
        "/routines daily needs neither.",
        schedule_template="{minute} {hour} * * *",
        prompt_template="Call phone_routine_run once, with the name {routine}, and report how it ended in two lines. "
        "If it is not done, say why, and neither run it again nor drive the phone yourself.",
        slots=[
            {"name": "routine", "type": "text", "label": "Which routine?", "help": "/routines lists them"},
            {"name": "time", "type": "time", "label": "At what time?", "default": "08:00"},
        ],
        tags=["phone"],
    )
