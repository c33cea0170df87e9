"""What every request passes before its route: the host, the origin, the rate, who is asking, and the size."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import anyio
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from phonewright.errors import OutcomeUnknown, PhonewrightError
from phonewright.server.address import Address

MOST_BODY_BYTES = 1024 * 1024
_BODY_SECONDS = 30
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # With no-referrer, a browser would post forms from the origin "null".
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RouteGroup:
    """Routes, and who may use them. A route that is in no group is not served."""

    name: str
    routes: Sequence[BaseRoute]
    #: None for routes that are open, or check a signature of their own.
    admits: Callable[[Request], bool] | None = None
    #: With None, others get in too, and are only counted apart.
    turns_away: Callable[[Request], Response] | None = None

    def serves(self, scope: Scope) -> bool:
        return any(route.matches(scope)[0] is not Match.NONE for route in self.routes)


def bearer_token(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


@dataclass(eq=False)
class Middleware:
    """Checks each request before it reaches `app`, and adds the security headers to each response."""

    app: ASGIApp
    groups: Sequence[RouteGroup]
    address: Address
    requests_per_minute: int
    _counts: Counter[str] = field(default_factory=Counter)
    _counting_since: float = field(default_factory=time.monotonic)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})

        has_answered = False

        async def send_with_headers(message: Message) -> None:
            nonlocal has_answered
            if message["type"] == "http.response.start":
                has_answered = True
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        try:
            passed = await self._checked_body(Request(scope, receive))
        except ClientDisconnect:
            return None
        except PhonewrightError as error:
            _log.warning("%s", error)
            passed = refusal(503, error.code, "The server cannot read its store.", "Its log has the reason.")
        if isinstance(passed, Response):
            return await passed(scope, receive, send_with_headers)
        unread: list[Message] = [{"type": "http.request", "body": passed}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        try:
            await self.app(scope, receive_again, send_with_headers)
        except asyncio.CancelledError:
            # Uvicorn does this as it stops, and would answer 500, which clients repeat by themselves.
            if not has_answered:
                await _cut_short()(scope, receive, send_with_headers)
        return None

    async def _checked_body(self, request: Request) -> bytes | Response:
        host = request.headers.get("host", "")
        origin = request.headers.get("origin")
        if not self.address.answers_to(host):
            remedy = "If it should, start it with --url and that address."
            return refusal(421, "wrong_host", "This server does not answer to that host name.", remedy)
        if origin is not None and not self.address.is_own_origin(origin, host):
            return refusal(403, "wrong_origin", "Pages of other sites may not call this server.")
        group = next((group for group in self.groups if group.serves(request.scope)), None)
        is_known = await _is_admitted(group, request)
        # Counted apart, so that neither a stranger nor an agent in a loop can shut the owner or a webhook out.
        stranger = "" if is_known else f" from {request.client and request.client.host}"
        if wait := self._wait(f"{group and group.name}{stranger}"):
            message = f"The limit is {self.requests_per_minute} requests a minute."
            return refusal(429, "rate_limited", message, f"Wait {wait} s.", {"Retry-After": str(wait)})
        if not (group and group.turns_away):
            return await _body(request)
        if is_known:
            body = await _body(request)
            # A key can be withdrawn while a slow body is on its way.
            if await _is_admitted(group, request):
                return body
        return await run_in_threadpool(group.turns_away, request)

    def _wait(self, who: str) -> int:
        if (elapsed := time.monotonic() - self._counting_since) >= 60:
            self._counts = Counter()
            self._counting_since = time.monotonic()
            elapsed = 0
        self._counts[who] += 1
        return 60 - int(elapsed) if self._counts[who] > self.requests_per_minute else 0


async def _is_admitted(group: RouteGroup | None, request: Request) -> bool:
    return bool(group and group.admits and await run_in_threadpool(group.admits, request))


async def _body(request: Request) -> bytes | Response:
    body = bytearray()
    with anyio.move_on_after(_BODY_SECONDS):
        async for chunk in request.stream():
            body += chunk
            if len(body) > MOST_BODY_BYTES:
                return refusal(413, "too_large", "A request may be 1 MiB at most.")
        return bytes(body)
    return refusal(408, "too_slow", f"The request did not arrive within {_BODY_SECONDS} s.")


def refusal(
    http_status: int, code: str, message: str, remedy: str = "", headers: Mapping[str, str] | None = None
) -> Response:
    """The answer to a request that reached no tool, in the shape of a tool's result."""
    error = {"code": code, "message": message, "remedy": remedy, "touched": False}
    status = "refused" if http_status in (401, 403, 421) else "failed"
    headers = {"WWW-Authenticate": "Bearer"} if http_status == 401 else headers
    return JSONResponse({"status": status, "message": message, "touched": False, "error": error}, http_status, headers)


def _cut_short() -> Response:
    message = "The server stopped during this call, which may have happened."
    error = {"code": OutcomeUnknown.code, "message": message, "remedy": "Observe before acting again.", "touched": True}
    return JSONResponse({"status": "unknown", "message": message, "touched": True, "error": error}, 424)
