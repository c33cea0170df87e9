"""Each kind of client signs in to the bank and pays, and the owner approves in a browser at phone size."""

import json
import os
import re
import shutil
import subprocess

import pytest
from mcp import StdioServerParameters
from playwright.sync_api import expect
from support import need
from support.cli import BANK, PROGRAM
from support.first_uses import allow_codes
from support.server import BANK_TASK, PIN, SEND, TRANSFER, mcp_client, over_http, transfers


@pytest.fixture(autouse=True)
def stored_pin(server):
    allow_codes()
    server.home.vault.set("bank_pin", PIN, apps=[BANK])


def approve(panel, sim):
    card = panel.get_by_role("article")
    expect(card).to_contain_text(re.compile(r"Tap “Send”.*Ada Lovelace.*25\.00", re.S))
    expect(card.get_by_alt_text("with the target outlined")).to_have_js_property("naturalWidth", 1080)
    assert transfers(sim) == []
    card.get_by_role("button", name="Approve").tap()
    expect(panel.get_by_text("Nothing is waiting")).to_be_visible()


def assert_paid_once_in_secret(sim, said):
    bank = sim.state()["apps"][BANK]
    assert (bank["transfers"], bank["pin"]) == ([TRANSFER], PIN)
    assert not re.search(rf"\b({PIN}|{bank['code']})\b", said)


@pytest.mark.parametrize(("way", "mode"), [("stdio", "auto"), ("http", "auto"), ("http", "legacy")])
def test_the_official_mcp_client(way, mode, server, sim, panel):
    stdio = StdioServerParameters(command=PROGRAM[0], args=[*PROGRAM[1:], "mcp"], env=dict(os.environ))
    with mcp_client(stdio if way == "stdio" else over_http(server), mode) as client:
        results = [client.call(f"phone_{verb}", **arguments) for verb, arguments in BANK_TASK]
        assert [each.content[0].text for each in results if each.is_error] == []
        asked = client.call("phone_tap", **SEND).content[0].text
        assert asked.startswith("pending:")
        waiting = client.start("phone_wait_for_approval", {"id": re.search(r"approval_id: (\w+)", asked)[1]})
        approve(panel, sim)
        results += [waiting.result(), client.call("phone_tap", **SEND)]
    assert "Transfer sent" in results[-1].content[0].text
    assert_paid_once_in_secret(sim, "".join(each.model_dump_json() for each in results))


@pytest.mark.outside
def test_a_script_that_has_only_the_guide_and_curl(server, sim, panel):
    need(shutil.which("curl"), "curl is not installed")
    guide, said = server.client().get("/agent.md").text, []

    def curl(verb, arguments):
        """The guide's own example, for a tool in its table, with arguments that the table names."""
        row = re.search(rf"^\| `/v1/{verb}` \|(.*?)\|", guide, re.M)[1]
        assert all(f"`{name}`" in row for name in arguments)
        example = re.search(r"^curl .*/v1/type_text.*(?= -d )", guide, re.M)[0]
        line = f"{example.replace('type_text', verb)} -d '{json.dumps(arguments)}'"
        environment = {"PATH": os.environ["PATH"], "TOKEN": server.token("agent")}
        said.append(subprocess.run(line, shell=True, env=environment, capture_output=True, check=True).stdout.decode())
        return json.loads(said[-1])

    assert "bank_pin" in curl("secrets", {})["message"]
    assert [curl(*step)["status"] for step in BANK_TASK] == ["done"] * len(BANK_TASK)
    request = curl("tap", SEND)["approval_id"]
    assert curl("wait_for_approval", {"id": request, "timeout": 0})["status"] == "pending"
    approve(panel, sim)
    assert curl("wait_for_approval", {"id": request})["status"] == "done"
    assert curl("tap", SEND)["status"] == "done"
    assert_paid_once_in_secret(sim, "".join(said))
