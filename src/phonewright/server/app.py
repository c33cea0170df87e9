"""Builds the web app."""

from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from phonewright.errors import UsageError
from phonewright.gate import Home
from phonewright.server.address import Address
from phonewright.server.agents import Agents, ToolConfig
from phonewright.server.mcp import mcp_server
from phonewright.server.middleware import Middleware, RouteGroup, bearer_token, refusal
from phonewright.server.panel.routes import panel_groups
from phonewright.server.rest import rest_routes
from phonewright.server.webhooks import webhook_routes
from phonewright.tools.docs import agent_guide


class App(Middleware):
    """The web app: every group of routes, each with its authentication."""

    def __init__(self, home: Home, address: Address, config: ToolConfig) -> None:
        self.agents = Agents(home, config)
        # Stateless, so that a restart breaks no client. What an agent keeps, it keeps by a handle.
        mcp = StreamableHTTPSessionManager(
            mcp_server(self.agents.call, config.groups, is_shared=True),
            json_response=True,
            stateless=True,
            json_cancel_on_disconnect=True,
        )
        mcp_routes = [Route(path, StreamableHTTPASGIApp(mcp)) for path in ("/mcp", "/mcp/")]
        groups = [
            RouteGroup("agent", mcp_routes + rest_routes(self.agents, address), self._is_agent, _not_an_agent),
            *panel_groups(home, address, config.device),
            RouteGroup("signed", webhook_routes(home, address)),
            RouteGroup("open", _open_routes(address)),
        ]
        routed = Starlette(
            routes=[route for group in groups for route in group.routes],
            lifespan=lambda _: mcp.run(),
            exception_handlers={HTTPException: _no_such_route},
        )
        routed.router.redirect_slashes = False
        super().__init__(routed, groups, address, home.settings.requests_per_minute)

    def _is_agent(self, request: Request) -> bool:
        return self.agents.admits(bearer_token(request))


def _open_routes(address: Address) -> list[Route]:
    def guide(request: Request) -> Response:
        return PlainTextResponse(agent_guide(address.as_reached(request.headers["host"])))

    async def health(_: Request) -> Response:
        return JSONResponse({"status": "done"})

    async def to_panel(_: Request) -> Response:
        return RedirectResponse("/panel/")

    return [Route("/agent.md", guide), Route("/healthz", health), Route("/", to_panel), Route("/panel", to_panel)]


def _not_an_agent(_: Request) -> Response:
    remedy = "Send `Authorization: Bearer TOKEN`, with what `phonewright token agent` prints."
    return refusal(401, "unauthorized", "This needs the agent's token.", remedy)


def _no_such_route(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    remedy = "Agents start at /agent.md, and the owner at /panel/."
    return refusal(error.status_code, UsageError.code, f"{error.detail}.", remedy, error.headers)
