"""The panel for another program to show in a frame. It listens on no port: only whoever started it can ask it."""

import base64
import json
import re
import secrets
from importlib.resources import files
from typing import Any, BinaryIO
from urllib.parse import urldefrag

import anyio
import httpx2
from markupsafe import escape
from pydantic import BaseModel, Field, ValidationError
from starlette.applications import Starlette

from phonewright.errors import InternalError, explain
from phonewright.gate import Owner
from phonewright.server.address import DEFAULT_PORT, Address
from phonewright.server.middleware import Middleware
from phonewright.server.panel.routes import panel_groups
from phonewright.server.panel.templating import render
from phonewright.server.tokens import Tokens

_STATIC = files("phonewright.server.panel") / "static"
_SIGNED_OUT = {"status": 401}


class EmbeddedRequest(BaseModel):
    """An HTTP request that the host program passes on from its frame."""

    path: str = Field(pattern=r"^/panel/[^\s\\]*$")
    method: str = Field(default="GET", pattern="^(GET|POST)$")
    accept: str = "text/html"
    body: str = ""
    #: It is for a new frame, so the answer is a `page` that needs no other file.
    opens: bool = False
    #: What the last page left for this one.
    kept: dict[str, str] = {}


class EmbeddedPanel:
    """Serves the panel over a pipe, until a sign-out or a change of the passphrase or the operator's token."""

    def __init__(self, owner: Owner, device: str | None) -> None:
        home = owner.home
        # Nothing listens there for this panel. It is the server that the pages tell agents and webhooks to use.
        address = Address("127.0.0.1", DEFAULT_PORT, home.servers.url())
        owners = next(group for group in panel_groups(home, address, device) if group.name == "owner")
        app = Middleware(Starlette(routes=owners.routes), [owners], address, home.settings.requests_per_minute)
        self._client = httpx2.AsyncClient(
            # The browser may be on another computer.
            transport=httpx2.ASGITransport(app, client=("frame", 0)),
            base_url=address.url,
            headers={"Authorization": f"Bearer {Tokens(home).operators(owner)}"},
            trust_env=False,
        )
        self._store = home.store
        self._passphrase = home.store.passphrase.get()

    async def serve(self, reading: BinaryIO, writing: BinaryIO) -> None:
        """Each line is a JSON-RPC request whose `params` are an `EmbeddedRequest`."""

        async def reply(line: bytes) -> None:
            said: dict[str, Any] = {}
            try:
                message = json.loads(line)
                said["id"] = message["id"]
                said["result"] = await self.answer(EmbeddedRequest.model_validate(message["params"]))
            except ValidationError as error:
                said["error"] = {"message": f"{explain(error)}."}
            except Exception as error:  # the host would wait for ever
                said["error"] = {"message": InternalError.of(error).message}
            writing.write(json.dumps(said).encode() + b"\n")
            writing.flush()

        async with anyio.create_task_group() as replies:
            while line := await anyio.to_thread.run_sync(reading.readline):
                replies.start_soon(reply, line)

    async def answer(self, asked: EmbeddedRequest) -> dict[str, Any]:
        if asked.path == "/panel/sign-out" or self._store.passphrase.get() != self._passphrase:
            self._client.headers.pop("Authorization", None)
        if "Authorization" not in self._client.headers:
            return _SIGNED_OUT
        url = urldefrag(asked.path).url
        response = await self._client.request(asked.method, url, headers={"Accept": asked.accept}, content=asked.body)
        status = response.status_code
        kind = response.headers.get("content-type", "")
        if status == 401:
            return _SIGNED_OUT
        if kind.startswith("image/") and not asked.opens:
            return {"status": status, "picture": _data_url(kind, response.content)}
        is_page = kind.startswith("text/html")
        if asked.opens:
            said = {"title": "This cannot be shown", "message": "There is no such page, or the panel is too busy."}
            surround = {"waiting": 0, "chosen_phone": "", "phone_modes": {}}
            html = response.text if is_page else render("message.html", **surround, **said)
            return {"status": status, "page": _self_contained(_defer_pictures(html), asked)}
        return {"status": status, "text": _defer_pictures(response.text) if is_page else response.text}


def _defer_pictures(html: str) -> str:
    """framed.js asks for them. Only a template can hold these patterns, since all other text is escaped."""
    logo = _data_url("image/svg+xml", (_STATIC / "logo.svg").read_bytes())
    return re.sub(r'(<img [^>]*)\bsrc="/', r'\1data-src="/', html.replace('"/panel/static/logo.svg"', f'"{logo}"'))


def _self_contained(html: str, asked: EmbeddedRequest) -> str:
    nonce = secrets.token_hex(16)
    modules = {
        f"panel/{file.name}": _data_url("text/javascript", file.read_bytes().replace(b' from "./', b' from "panel/'))
        for file in _STATIC.iterdir()
        if file.name.endswith(".js")
    }
    modules["panel/browser.js"] = modules.pop("panel/framed.js")
    policy = f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; img-src data:"
    head = f"""<head>
  <meta http-equiv="Content-Security-Policy" content="{policy}; form-action 'none'; base-uri 'none'">
  <meta name="framed" content="{escape(json.dumps({"path": asked.path, "kept": asked.kept}))}">
  <script type="importmap" nonce="{nonce}">{json.dumps({"imports": modules})}</script>
  <script type="module" nonce="{nonce}">import "panel/browser.js";</script>"""
    html = re.sub(
        r'<link rel="stylesheet" href="/panel/static/([\w.]+)">',
        lambda found: f'<style nonce="{nonce}">{(_STATIC / found[1]).read_text(encoding="utf-8")}</style>',
        html,
    )
    script = rf'<script type="module" nonce="{nonce}">import "panel/\1";'
    return re.sub(r'<script type="module" src="/panel/static/([\w.]+)">', script, html).replace("<head>", head, 1)


def _data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
