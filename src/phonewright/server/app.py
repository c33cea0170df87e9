"""Builds the web app, and holds the routes that need no token: the signed webhooks and the open pages."""

import time
from dataclasses import replace
from functools import partial

from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from phonewright.devices.protocol import Message
from phonewright.errors import KeyReused, PhonewrightError, Refused, UsageError
from phonewright.gate import Home
from phonewright.inbox.webhooks import READERS, Delivery, Service, read_delivery
from phonewright.routines.schedules import webhook
from phonewright.server.address import Address
from phonewright.server.agents import Agents, ToolConfig
from phonewright.server.mcp import mcp_server
from phonewright.server.middleware import Middleware, RouteGroup, bearer_token, refusal
from phonewright.server.panel.refusals import with_pages
from phonewright.server.panel.routes import panel_groups
from phonewright.server.rest import rest_routes
from phonewright.tools.docs import agent_guide

_EMPTY_TWIML = '<?xml version="1.0" encoding="UTF-8"?><Response/>'


class App(Middleware):
    """The web app: every group of routes, each with its authentication."""

    def __init__(self, home: Home, address: Address, config: ToolConfig) -> None:
        self.agents = Agents(home, config)
        # Stateless, so that a restart breaks no client. What an agent keeps, it keeps by a handle.
        mcp = StreamableHTTPSessionManager(
            mcp_server(
                self.agents.call,
                self.agents.routine_tools,
                config.groups,
                call_seconds=home.settings.call_seconds,
                is_shared=True,
            ),
            json_response=True,
            stateless=True,
            json_cancel_on_disconnect=True,
        )
        mcp_routes = [Route(path, StreamableHTTPASGIApp(mcp)) for path in ("/mcp", "/mcp/")]
        groups = [
            RouteGroup("agent", mcp_routes + rest_routes(self.agents, address), self._is_agent, _not_an_agent),
            *panel_groups(home, address, config.device),
            RouteGroup("signed", _webhook_routes(home, address)),
            RouteGroup("open", _open_routes(address)),
        ]
        routed = Starlette(
            routes=[route for group in groups for route in group.routes],
            lifespan=lambda _: mcp.run(),
            exception_handlers={HTTPException: _no_such_route},
        )
        routed.router.redirect_slashes = False
        super().__init__(routed, groups, address, home.settings.requests_per_minute)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await super().__call__(scope, receive, with_pages(scope, send))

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


def _webhook_routes(home: Home, address: Address) -> list[Route]:
    async def receive(service: Service, request: Request) -> Response:
        query = request.scope["query_string"].decode("latin-1")
        bases = dict.fromkeys([address.url, address.as_reached(request.headers["host"])])
        urls = [f"{base}/webhooks/{service}{f'?{query}' if query else ''}" for base in bases]
        return await run_in_threadpool(
            _take_delivery, home, service, Delivery(urls, request.headers, await request.body())
        )

    async def trigger(request: Request) -> Response:
        return await run_in_threadpool(_take_trigger, home, request, await request.body())

    routes = [Route(f"/webhooks/{service}", partial(receive, service), methods=["POST"]) for service in READERS]
    return [*routes, Route(webhook.path_of("{number}"), trigger, methods=["POST"])]


def _take_trigger(home: Home, request: Request, body: bytes) -> Response:
    key = request.headers.get("idempotency-key", "")
    try:
        wait = webhook.accept(home, request.path_params["number"], bearer_token(request), key, body)
    except PhonewrightError as error:
        http_status = 403 if isinstance(error, Refused) else 400 if isinstance(error, UsageError) else 503
        return refusal(422 if isinstance(error, KeyReused) else http_status, error.code, error.message, error.remedy)
    if wait:
        message = "This trigger has reached its limit for the hour."
        return refusal(429, "rate_limited", message, f"Wait {wait} s.", {"Retry-After": str(wait)})
    return JSONResponse({"status": "pending", "message": "The event is stored, and runs at most once."}, 202)


def _take_delivery(home: Home, service: Service, delivery: Delivery) -> Response:
    if (key := home.vault.credential(f"webhook:{service}")) is None:
        remedy = f"The owner can run `phonewright inbox webhook {service}`."
        return refusal(403, Refused.code, "This webhook is not set up.", remedy)
    try:
        message = read_delivery(service, key, delivery)
    except (Refused, UsageError) as error:
        return refusal(403 if isinstance(error, Refused) else 400, error.code, error.message, error.remedy)
    has_code = message is not None and _add_once(home, service, replace(message, key=f"{service}:{message.key}"))
    if service == "twilio":
        return Response(_EMPTY_TWIML, media_type="text/xml")
    return JSONResponse({"status": "done", "has_code": has_code})


def _add_once(home: Home, service: Service, message: Message) -> bool:
    """Twilio signs no time, so a delivery that held a code is remembered for longer than the inbox keeps it."""
    key = home.cipher.digest(message.key)
    with home.store.transaction(durable=True):
        phones = home.phones_fed_by(f"webhook:{service}")
        is_new = not home.store.webhook_deliveries.get(key) and bool(home.inbox.add([message], phones))
        if is_new:
            home.store.webhook_deliveries.set(key, time.time())
    return is_new
