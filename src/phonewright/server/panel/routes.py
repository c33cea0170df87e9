"""The panel's routes: the few that lead in, and the owner's."""

from functools import partial

from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from phonewright.gate import Home
from phonewright.server.address import Address
from phonewright.server.middleware import RouteGroup
from phonewright.server.panel import activity, care, live, owner_input, requests, routines, runs, setup, sign_in
from phonewright.server.panel.keys import PanelKeys
from phonewright.server.panel.request import Panel

_MODULES = (requests, live, owner_input, routines, runs, activity, care, setup, sign_in)


class _CachedFiles(StaticFiles):
    """Static files that a browser may keep briefly, so that not every page fetches them through a tunnel."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "private, max-age=300"
        return response


def panel_groups(home: Home, address: Address, device: str | None) -> list[RouteGroup]:
    panel = Panel(home, address, device, PanelKeys(home))
    static = Mount("/panel/static", _CachedFiles(packages=[("phonewright.server.panel", "static")]))
    owners = [route for module in _MODULES for route in module.pages.routes(panel)]
    is_owner = partial(sign_in.is_signed_in, panel)
    return [
        RouteGroup("owner", owners, is_owner, sign_in.ask_to_sign_in),
        RouteGroup("entrance", [static, *sign_in.sign_in_routes(panel)], is_owner),
    ]
