"""Runs in Hermes's own Python, with no model. Each line of input names a function here, and gives its arguments."""

import asyncio
import contextvars
import functools
import json
import os
import sys
import traceback
from contextlib import ExitStack
from unittest.mock import patch

answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)

import model_tools  # noqa: E402
from gateway.config import Platform  # noqa: E402
from gateway.platforms.base import MessageEvent  # noqa: E402
from gateway.session import SessionSource  # noqa: E402
from gateway.session_context import set_session_vars  # noqa: E402
from hermes_cli import plugins  # noqa: E402
from tools import approval, delegate_tool, terminal_tool  # noqa: E402

approvals = sys.modules["hermes_plugins.phonewright.approvals"]
#: Each reading starts the program, and several cases put the same request.
request_as_first_read = functools.cache(approvals.request)


def crash(*_, **__):
    raise RuntimeError("It has crashed.")


def call(name, arguments, task, at="terminal", answer="deny", mishap=None, hurries=False):
    """One call by the model. `at` is where the owner is, and `answer` what they would say to a prompt."""
    prompts, manager = [], plugins.get_plugin_manager()

    def at_the_terminal(command, description, **options):
        prompts.append({"text": description, **options})
        return crash() if mishap == "the prompt crashes" else answer

    def in_the_chat(prompt):
        prompts.append({"text": prompt["description"], "key": prompt["pattern_key"]})
        approval.resolve_gateway_approval("chat", answer)

    with ExitStack() as stack:
        variables = {"terminal": {"HERMES_INTERACTIVE": "1"}, "cron": {"HERMES_CRON_SESSION": "1"}}.get(at, {})
        stack.enter_context(patch.dict(os.environ, variables | {"COLUMNS": "80", "LINES": "24"}))
        approval.set_current_session_key("chat")
        stack.callback(approval.disable_session_yolo, "chat")
        stack.callback(approval.unregister_gateway_notify, "chat")
        terminal_tool.set_approval_callback(at_the_terminal if at == "terminal" else None)
        if at not in ("terminal", "cron"):
            set_session_vars(platform=at, chat_id="7")
            approval.register_gateway_notify("chat", in_the_chat)
        if hurries:
            stack.enter_context(patch.object(approvals, "request", request_as_first_read))
        if mishap == "yolo":
            approval.enable_session_yolo("chat")
        elif mishap == "a sub-agent approves itself":
            terminal_tool.set_approval_callback(delegate_tool._subagent_auto_approve)
        elif mishap == "the hooks crash":
            stack.enter_context(patch.dict(manager._hooks, {hook: [crash] for hook in manager._hooks}))
        elif mishap == "the hooks are skipped":
            stack.enter_context(patch.dict(manager._hooks, clear=True))
        elif mishap == "the time runs out":
            stack.enter_context(patch.object(approval, "resolve_gateway_approval"))
            stack.enter_context(patch.object(approval, "_get_approval_timeout", lambda: 0))
        return {"said": model_tools.handle_function_call(name, arguments, task_id=task), "prompts": prompts}


def command(line, platform=None, **source):
    """A slash command, in the way that the terminal or the gateway runs one."""
    name, _, words = line.removeprefix("/").partition(" ")
    handler = plugins.get_plugin_command_handler(name)

    async def in_the_gateway():
        event = MessageEvent(text=line, source=SessionSource(Platform(platform), "7", **source))
        plugins.invoke_hook("pre_gateway_dispatch", event=event, gateway=None, session_store=None)
        return await handler(event.get_command_args().strip())

    return asyncio.run(in_the_gateway()) if platform else plugins.resolve_plugin_command_result(handler(words))


def hook(name, **about):
    return plugins.invoke_hook(name, **about)


def offered():
    """What Hermes has loaded, and what it would send to a model."""
    loaded = next(each for each in plugins.get_plugin_manager().list_plugins() if each["name"] == "phonewright")
    toolsets = [name for name, *_ in plugins.get_plugin_toolsets() if name.startswith("phonewright")]
    tools = model_tools.get_tool_definitions(toolsets, quiet_mode=True, skip_tool_search_assembly=True)
    return {"plugin": loaded, "tools": [each["function"] for each in tools]}


def cron(**arguments):
    return json.loads(model_tools.registry.dispatch("cronjob", arguments))


for line in sys.stdin:
    function, arguments = json.loads(line)
    try:
        said = {"value": contextvars.copy_context().run(globals()[function], **arguments)}
    except Exception:
        said = {"crash": traceback.format_exc()}
    print(json.dumps(said), file=answers, flush=True)
