"""Getting a cookie, by a link or by the operator's token."""

import re
from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from phonewright.server.middleware import bearer_token, refusal
from phonewright.server.panel.keys import COOKIE_SECONDS
from phonewright.server.panel.request import Pages, Panel, PanelRequest, form_fields, wants_json
from phonewright.server.panel.templating import render

pages = Pages()

#: Chat apps fetch a link to show a preview of it, which would use it up.
_PREVIEWER = re.compile(r"bot\b|preview|facebookexternalhit|whatsapp|slack|synapse", re.I)
_PAGE = re.compile(r"/panel/[\w/?&=%-]*", re.ASCII)


def is_signed_in(panel: Panel, request: Request) -> bool:
    keys = panel.keys
    return keys.is_cookie(request.cookies.get(keys.cookie_name, "")) or keys.is_token(bearer_token(request))


def ask_to_sign_in(request: Request, problem: str = "", then: str = "") -> Response:
    """In place of the page, so that a notice's link still leads to its request."""
    if wants_json(request):
        return refusal(401, "unauthorized", "You have been signed out.", "Reload the page to sign in.")
    html = render("sign_in.html", problem=problem, then=then or request.url.path, offers_link=False)
    return HTMLResponse(html, 401, {"WWW-Authenticate": "Bearer"})


def sign_in_routes(panel: Panel) -> list[Route]:
    async def by_token(request: Request) -> Response:
        fields = form_fields(await request.body())
        then = fields["then"] if _PAGE.fullmatch(fields.get("then", "")) else "/panel/"
        if cookie := await run_in_threadpool(panel.keys.cookie_for_token, fields.get("token", "").strip()):
            return _signed_in(panel, request, cookie, then)
        return ask_to_sign_in(request, "That is not the operator's token.", then)

    return [
        Route("/panel/enter/{code}", partial(_by_link, panel), methods=["GET", "POST"]),
        Route("/panel/sign-in", by_token, methods=["POST"]),
    ]


@pages.post("sign-out")
def sign_out(req: PanelRequest) -> Response:
    req.panel.keys.sign_out(req.cookie)
    response = req.done("", "/panel/")
    response.delete_cookie(req.panel.keys.cookie_name, "/panel")
    return response


def _by_link(panel: Panel, request: Request) -> Response:
    headers = request.headers
    is_ahead_of_time = "sec-purpose" in headers or _PREVIEWER.search(headers.get("user-agent", ""))
    if request.method == "HEAD" or (request.method == "GET" and is_ahead_of_time):
        return HTMLResponse(render("sign_in.html", offers_link=True))
    if cookie := panel.keys.cookie_for_link(request.path_params["code"]):
        return _signed_in(panel, request, cookie, "/panel/")
    if is_signed_in(panel, request):
        return RedirectResponse("/panel/", 303)
    return ask_to_sign_in(request, "That link has been used, or has expired.", "/panel/")


def _signed_in(panel: Panel, request: Request, cookie: str, then: str) -> Response:
    is_https = request.url.scheme == "https" or panel.address.as_reached(request.headers["host"]).startswith("https:")
    response = RedirectResponse(then, 303)
    # Lax, or the link in a notice would arrive without it.
    response.set_cookie(
        panel.keys.cookie_name, cookie, COOKIE_SECONDS, path="/panel", secure=is_https, httponly=True, samesite="lax"
    )
    return response
