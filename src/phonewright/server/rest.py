"""The tool table as routes under /v1/."""

from functools import partial
from typing import Any

from pydantic_core import from_json
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from phonewright.errors import InProgress, InternalError, KeyReused, UsageError
from phonewright.gate import Result
from phonewright.server.address import Address
from phonewright.server.agents import Agents
from phonewright.server.middleware import refusal
from phonewright.server.openapi import answers_get, openapi
from phonewright.textfile import check_no_key_twice
from phonewright.tools.reply import as_json, as_text
from phonewright.tools.table import tool_named
from phonewright.tools.tool import PREFIX, ROUTINE_PREFIX

# Never 5xx where input may have been sent: clients and proxies repeat those by themselves.
_BY_STATUS = {"done": 200, "pending": 202, "refused": 403, "failed": 409, "unknown": 424}
_BY_CODE = {UsageError.code: 400, KeyReused.code: 422, InternalError.code: 500}
_IN_QUERY = ("device", "session")


def rest_routes(agents: Agents, address: Address) -> list[Route]:
    async def call(request: Request) -> Response:
        verb = request.path_params["verb"].removeprefix(PREFIX)[:80]
        try:
            # Which routines there are depends on the phone, so that is left to the dispatcher.
            tool = None if verb.startswith(ROUTINE_PREFIX) else tool_named(PREFIX + verb)
        except UsageError as error:
            return refusal(404, error.code, error.message, f"{error.remedy} /agent.md lists them.")
        if request.method != "POST" and not (tool and answers_get(tool)):
            remedy = "Send its arguments as JSON."
            return refusal(405, UsageError.code, f"{verb} needs a POST.", remedy, {"Allow": "POST"})
        reply = partial(_reply, request, partial(agents.offer_picture, address.as_reached(request.headers["host"])))
        try:
            return await agents.call(tool.name if tool else verb, _arguments(request, await request.body()), reply)
        except UsageError as error:
            return reply(Result.of_error(verb, error))

    async def screenshot(request: Request) -> Response:
        if jpeg := agents.picture(request.path_params["handle"]):
            return Response(jpeg, media_type="image/jpeg")
        return refusal(404, UsageError.code, "That screenshot is no longer kept.", "Take another.")

    def description(request: Request) -> Response:
        return JSONResponse(
            openapi(agents.routine_tools()) | {"servers": [{"url": address.as_reached(request.headers["host"])}]}
        )

    return [
        Route("/v1/screenshots/{handle}", screenshot),
        Route("/v1/{verb:path}", call, methods=["GET", "POST"]),
        Route("/openapi.json", description),
    ]


def _arguments(request: Request, body: bytes) -> dict[str, Any]:
    """The body is JSON whatever its declared type, since that is what plain `curl -d` sends."""
    query = request.query_params
    if unknown := query.keys() - {"format", *_IN_QUERY}:
        raise UsageError(f"The query cannot hold {min(unknown)[:80]!r}.", "Arguments go in the JSON body of a POST.")
    if query.get("format", "json").lower() not in ("json", "text"):
        raise UsageError("format is json or text.")
    try:
        given = from_json(text := body.decode("utf-8-sig").strip() or "{}", allow_inf_nan=False)
    except ValueError as error:
        raise UsageError(f"The body is not JSON in UTF-8: {error}.", 'Send an object, as in {"app": "Shop"}.') from None
    if not isinstance(given, dict):
        raise UsageError("The body is not a JSON object.", "Send the arguments by name, within { and }.")
    check_no_key_twice(text, "The body")
    beside = {name: query[name] for name in _IN_QUERY if name in query}
    if "idempotency-key" in request.headers:
        beside["idempotency_key"] = request.headers["idempotency-key"].strip('"')
    if twice := [name for name, value in beside.items() if given.get(name) not in (None, value)]:
        raise UsageError(f"{twice[0]} is given twice, with different values.")
    return given | beside


def _reply(request: Request, offer_picture: partial[dict[str, Any] | None], result: Result) -> Response:
    status = _BY_STATUS[result.status]
    code = result.error.code if result.error else ""
    if code == InProgress.code:
        status = 409
    elif result.status == "failed" and not result.touched:
        status = _BY_CODE.get(code, status)
    if request.query_params.get("format", "").lower() != "text":
        return JSONResponse(as_json(result, offer_picture), status)
    picture = result.screenshot and offer_picture(result.screenshot)
    caption = "screenshot: {url} (scale {scale})".format(**picture) if picture else None
    return PlainTextResponse(as_text(result, caption) + "\n", status)
