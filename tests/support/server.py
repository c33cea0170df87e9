"""A server on loopback, and its clients."""

import json
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from types import SimpleNamespace

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from phonewright.config import load_settings
from phonewright.gate.home import Home
from phonewright.gate.owner import Owner
from phonewright.server.address import Address
from phonewright.server.agents import ToolConfig
from phonewright.server.panel.keys import PanelKeys
from phonewright.server.running import serving
from phonewright.server.tokens import Tokens
from support.cli import BANK, PROGRAM
from support.first_uses import allow_codes

PIN = "739146"
#: Up to the tap that asks.
BANK_TASK = [
    ("open_app", {"app": BANK}),
    ("type_text", {"selector": {"label": "Customer number"}, "text": "40211873"}),
    ("type_secret", {"selector": {"label": "PIN"}, "name": "bank_pin"}),
    ("tap", {"selector": {"text": "Log in"}}),
    ("wait_for_otp", {"selector": {"label": "Code"}, "enter": True}),
    ("tap", {"selector": {"text": "New transfer"}}),
    ("type_text", {"selector": {"label": "Recipient"}, "text": "Ada Lovelace"}),
    ("type_text", {"selector": {"label": "Amount"}, "text": "25.00"}),
]
SEND = {"selector": {"text": "Send"}}
BANK_STEPS = [{"action": verb, **arguments} for verb, arguments in [*BANK_TASK, ("tap", SEND)]]
TRANSFER = {"to": "Ada Lovelace", "amount": "25.00"}


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def transfers(sim):
    return sim.state()["apps"][BANK]["transfers"]


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
    return outcome


@dataclass
class Server:
    url: str
    home: Home

    def token(self, side):
        return Tokens(self.home).of(side)

    def client(self, headers=None):
        return httpx2.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False, verify=False)

    @cached_property
    def agent(self):
        return self.client(bearer(self.token("agent")))

    @cached_property
    def owner(self):
        return self.client(bearer(self.token("operator")) | {"Accept": "application/json"})

    def call(self, verb, /, **arguments):
        return self.agent.post(f"/v1/{verb}", json=arguments).json()

    def do(self, verb, /, **arguments):
        result = self.call(verb, **arguments)
        assert result["status"] == "done", result
        return result

    def press(self, path, /, **fields):
        """Send one of the panel's forms."""
        return self.owner.post(f"/panel/{path}", data=fields).json()

    def link(self):
        return PanelKeys(self.home).link(Owner(self.home, str), self.url)

    def reach_send(self):
        self.home.vault.set("bank_pin", PIN, apps=[BANK])
        allow_codes()
        self.do("batch", steps=BANK_STEPS[:-1])


@contextmanager
def in_this_process(public=None, **offer):
    with (
        Home(load_settings()) as home,
        serving(home, Address("127.0.0.1", 0, public), ToolConfig(**offer), tunnels=False, tell=print) as (address, _),
    ):
        yield Server(address.local, home)


@contextmanager
def as_a_program(*options):
    process = subprocess.Popen([*PROGRAM, "serve", "--port", "0", "--json", *options], stdout=subprocess.PIPE)
    try:
        with Home(load_settings()) as home:
            said = json.loads(process.stdout.readline())
            yield Server(said["local"], home), process, said
    finally:
        process.terminate()
        process.communicate()


@contextmanager
def mcp_client(transport, mode="auto"):
    """The official client, for code that is not async."""
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(transport, mode=mode)) as client:
        yield SimpleNamespace(
            tools=lambda: portal.call(client.list_tools).tools,
            call=lambda name, /, **arguments: portal.call(client.call_tool, name, arguments),
            start=partial(portal.start_task_soon, client.call_tool),
            instructions=client.instructions,
        )


def over_http(server, query=""):
    http = httpx2.AsyncClient(headers=bearer(server.token("agent")), timeout=120, trust_env=False, verify=False)
    return streamable_http_client(f"{server.url}/mcp{query}", http_client=http)
