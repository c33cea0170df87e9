"""Where the server would answer a browser's address bar with JSON, the owner gets a page."""

from starlette.datastructures import Headers
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import Message, Scope, Send

from phonewright.server.panel.templating import render

_NO_SUCH_PAGE = ("There is no such page", "The address may be mistyped, or from an older version.")
_BY_STATUS = {
    403: ("That came from another site", "Only the panel's own pages can make changes."),
    408: ("That took too long to arrive", "Check your connection, and try again."),
    413: ("That is too large", "The panel takes 1 MB at most."),
    421: ("This is not the panel's address", "Use the address that Phonewright showed when it started."),
    424: ("Phonewright has stopped", "What you asked for may have happened. Look before you try again."),
    429: ("Too much at once", "Wait a minute, and try again."),
    503: ("Phonewright cannot read its records", "The disk of the computer that runs it may be full."),
}


def with_pages(scope: Scope, send: Send) -> Send:
    """`send`, or for a browser at one of the panel's addresses, one that puts a page in the place of any JSON."""
    is_for_panel = scope["type"] == "http" and scope["path"].startswith("/panel/")
    if not (is_for_panel and "text/html" in Headers(scope=scope).get("accept", "")):
        return send
    is_replaced = False

    async def send_page(message: Message) -> None:
        nonlocal is_replaced
        headers = Headers(raw=message.get("headers", []))
        if headers.get("content-type") == "application/json":
            is_replaced = True
            page = _page(scope, message["status"])
            kept = [(name, value) for name, value in headers.raw if name not in (b"content-type", b"content-length")]
            await send({"type": "http.response.start", "status": page.status_code, "headers": kept + page.raw_headers})
            await send({"type": "http.response.body", "body": page.body})
        elif not is_replaced:
            await send(message)

    return send_page


def _page(scope: Scope, status: int) -> Response:
    if status == 404 and scope["path"].endswith("/"):
        query = scope["query_string"].decode("latin-1")
        return RedirectResponse(scope["path"].rstrip("/") + (f"?{query}" if query else ""), 303)
    title, advice = _BY_STATUS.get(status, _NO_SUCH_PAGE)
    return HTMLResponse(render("refusal.html", title=title, advice=advice), status if status in _BY_STATUS else 404)
