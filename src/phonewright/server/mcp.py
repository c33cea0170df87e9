"""The tool table as an MCP server, over stdio or HTTP."""

import base64
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from importlib.metadata import version
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.session import ServerSession
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from phonewright.errors import PhonewrightError, UsageError
from phonewright.gate import Result
from phonewright.server.agents import in_a_thread
from phonewright.tools.dispatcher import Dispatcher
from phonewright.tools.docs import INSTRUCTIONS
from phonewright.tools.reply import as_json, as_text
from phonewright.tools.schemas import input_schema
from phonewright.tools.screenshot import scaled_file
from phonewright.tools.table import tools_in
from phonewright.tools.tool import Tool

Replier = Callable[[Result], types.CallToolResult]
Call = Callable[[str, Mapping[str, Any], Replier, float], Awaitable[types.CallToolResult]]
Context = ServerRequestContext[Any, Any]
_WATCH_SECONDS = 1


def mcp_server(
    call: Call,
    routines: Callable[[], Sequence[Tool]],
    groups: str,
    *,
    call_seconds: float,
    is_shared: bool,
    notices: "_Notices | None" = None,
) -> Server[Any]:
    async def list_tools(context: Context, _: object) -> types.ListToolsResult:
        asked = context.request.query_params.get("tools") if context.request else None
        try:
            tools = tools_in(asked or groups)
        except UsageError as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from None
        if notices:
            notices.session = context.session
        if any(tool.group == "routines" for tool in tools):
            tools += await anyio.to_thread.run_sync(routines)
        return types.ListToolsResult(tools=[_listed(tool, is_shared) for tool in tools])

    async def call_tool(_: Context, asked: types.CallToolRequestParams) -> types.CallToolResult:
        # Progress would not do: at their defaults, clients give up on time however much of it they are sent.
        return await call(asked.name, asked.arguments or {}, _reply, time.monotonic() + call_seconds)

    server: Server[Any] = Server(
        "phonewright",
        version=version("phonewright"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_subscriptions_listen=ListenHandler(notices.bus) if notices else None,
    )
    # The SDK's own traces every call to whatever collector the environment names.
    server.middleware.clear()
    return server


async def serve_stdio(dispatcher: Dispatcher, groups: str) -> None:
    in_order = anyio.Lock()

    async def call(name: str, given: Mapping[str, Any], reply: Replier, deadline: float) -> types.CallToolResult:
        # A model may send "type" and "tap" at once, and means them in that order.
        only_waits = name == "phone_wait_for_approval" and not given.get("proceed")
        async with nullcontext() if only_waits else in_order:
            return await in_a_thread(lambda check: reply(dispatcher.call(name, given, check, deadline)))

    notices = _Notices()
    seconds = dispatcher.home.settings.call_seconds
    server = mcp_server(call, dispatcher.routine_tools, groups, call_seconds=seconds, is_shared=False, notices=notices)
    options = server.create_initialization_options(NotificationOptions(tools_changed=True))
    async with stdio_server() as (reading, writing), anyio.create_task_group() as tasks:
        tasks.start_soon(notices.watch, dispatcher.home.routine_approvals.revision)
        try:
            await server.run(reading, writing, options)
        finally:
            dispatcher.long_calls.close()
        tasks.cancel_scope.cancel()


class _Notices:
    """Tells a client that has listed the tools when the owner approves a routine, or takes an approval back."""

    def __init__(self) -> None:
        self.bus = InMemorySubscriptionBus()
        self.session: ServerSession | None = None

    async def watch(self, revision: Callable[[], object]) -> None:
        known = None
        while True:
            with suppress(PhonewrightError):
                earlier, known = known, await anyio.to_thread.run_sync(revision)
                if self.session and earlier not in (None, known):
                    # Newer clients listen on a stream that they ask for, and older ones on the connection.
                    if self.session.protocol_version in MODERN_PROTOCOL_VERSIONS:
                        await self.bus.publish(ToolsListChanged())
                    else:
                        await self.session.send_tool_list_changed()
            await anyio.sleep(_WATCH_SECONDS)


def _listed(tool: Tool, is_shared: bool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=input_schema(tool, with_session=is_shared),
        annotations=types.ToolAnnotations(read_only_hint=True) if tool.only_reads else None,
    )


def _reply(result: Result) -> types.CallToolResult:
    """The JSON goes in `_meta`: as structured content, some clients would show it to the model instead of the text."""
    picture = scaled_file(result.screenshot) if result.screenshot else None
    content: list[types.ContentBlock] = [types.TextContent(text=as_text(result, picture.caption if picture else None))]
    if picture:
        content.append(types.ImageContent(data=base64.b64encode(picture.jpeg).decode(), mime_type="image/jpeg"))
    facts = as_json(result, lambda _: picture and {"scale": picture.scale})
    return types.CallToolResult(content=content, is_error=result.status != "done", _meta={"phonewright/result": facts})
