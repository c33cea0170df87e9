"""The panel's routes, and signing in to them by a link or by the operator's token."""

import re
from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from phonewright.gate import Home
from phonewright.server.address import Address
from phonewright.server.middleware import RouteGroup, bearer_token, refusal
from phonewright.server.panel import (
    activity,
    care,
    first_steps,
    lessons,
    phone,
    requests,
    routines,
    runs,
    schedules,
    setup,
    setup_access,
    setup_apps,
    setup_phones,
    setup_policy,
)
from phonewright.server.panel.keys import COOKIE_SECONDS, PanelKeys
from phonewright.server.panel.request import Pages, Panel, PanelRequest, form_fields, wants_json
from phonewright.server.panel.templating import render

pages = Pages()

#: Chat apps fetch a link to show a preview of it, which would use it up.
_PREVIEWER = re.compile(r"bot\b|preview|facebookexternalhit|whatsapp|slack|synapse", re.I)
_PAGE = re.compile(r"/panel/[\w/?&=%-]*", re.ASCII)


class _CachedFiles(StaticFiles):
    """Static files that a browser may keep briefly, so that not every page fetches them through a tunnel."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "private, max-age=300"
        return response


def panel_groups(home: Home, address: Address, device: str | None) -> list[RouteGroup]:
    panel = Panel(home, address, device, PanelKeys(home))
    static = Mount("/panel/static", _CachedFiles(packages=[("phonewright.server.panel", "static")]))
    modules = (
        requests,
        phone,
        lessons,
        routines,
        runs,
        schedules,
        activity,
        care,
        setup,
        setup_policy,
        setup_apps,
        setup_phones,
        setup_access,
        first_steps,
    )
    owners = [route for tab in (*(module.pages for module in modules), pages) for route in tab.routes(panel)]
    is_owner = partial(_is_signed_in, panel)
    return [
        RouteGroup("owner", owners, is_owner, _ask_to_sign_in),
        RouteGroup("entrance", [static, *_sign_in_routes(panel)], is_owner),
    ]


def _is_signed_in(panel: Panel, request: Request) -> bool:
    keys = panel.keys
    return keys.is_cookie(request.cookies.get(keys.cookie_name, "")) or keys.is_token(bearer_token(request))


def _ask_to_sign_in(request: Request, problem: str = "", then: str = "") -> Response:
    """In place of the page, so that a notice's link still leads to its request."""
    if wants_json(request):
        return refusal(401, "unauthorized", "You have been signed out.", "Reload the page to sign in.")
    html = render("sign_in.html", problem=problem, then=then or request.url.path, offers_link=False)
    return HTMLResponse(html, 401, {"WWW-Authenticate": "Bearer"})


def _sign_in_routes(panel: Panel) -> list[Route]:
    def reopened(request: Request) -> Response:
        is_in = _is_signed_in(panel, request)
        return RedirectResponse("/panel/", 303) if is_in else _ask_to_sign_in(request, then="/panel/")

    async def by_token(request: Request) -> Response:
        fields = form_fields(await request.body())
        then = fields["then"] if _PAGE.fullmatch(fields.get("then", "")) else "/panel/"
        if cookie := await run_in_threadpool(panel.keys.cookie_for_token, fields.get("token", "").strip()):
            return _signed_in(panel, request, cookie, then)
        return _ask_to_sign_in(request, "That is not the operator's token.", then)

    return [
        Route("/panel/enter/{code}", partial(_by_link, panel), methods=["GET", "POST"]),
        Route("/panel/sign-in", by_token, methods=["POST"]),
        Route("/panel/sign-in", reopened),
    ]


@pages.get("requests")
def first_tab(_req: PanelRequest) -> Response:
    return RedirectResponse("/panel/", 303)


@pages.get("surround")
def surround(req: PanelRequest) -> Response:
    """The count of requests and the phones, for a page that has no live part of its own."""
    return req.page("page.html")


@pages.post("sign-out")
def sign_out(req: PanelRequest) -> Response:
    req.panel.keys.sign_out(req.cookie)
    response = req.done("", "")
    response.delete_cookie(req.panel.keys.cookie_name, "/panel")
    return response


def _by_link(panel: Panel, request: Request) -> Response:
    is_ahead_of_time = "sec-purpose" in request.headers or _PREVIEWER.search(request.headers.get("user-agent", ""))
    if request.method == "HEAD" or (request.method == "GET" and is_ahead_of_time):
        return HTMLResponse(render("sign_in.html", offers_link=True))
    if cookie := panel.keys.cookie_for_link(request.path_params["code"]):
        return _signed_in(panel, request, cookie, "/panel/")
    if _is_signed_in(panel, request):
        return RedirectResponse("/panel/", 303)
    return _ask_to_sign_in(request, "That link has been used, or has expired.", "/panel/")


def _signed_in(panel: Panel, request: Request, cookie: str, then: str) -> Response:
    is_https = request.url.scheme == "https" or panel.address.as_reached(request.headers["host"]).startswith("https:")
    response = RedirectResponse(then, 303)
    # Lax, or the link in a notice would arrive without it.
    response.set_cookie(
        panel.keys.cookie_name, cookie, COOKIE_SECONDS, path="/panel", secure=is_https, httponly=True, samesite="lax"
    )
    return response
