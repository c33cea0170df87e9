"""The panel as `phonewright hermes panel` serves it."""

import io
import json
import re

import anyio
import pytest
from support import ROOT
from support.cli import save

from phonewright.config import load_settings
from phonewright.gate.home import Home
from phonewright.gate.owner import Owner
from phonewright.server.panel.embedded import EmbeddedPanel
from phonewright.server.tokens import Tokens


@pytest.fixture
def owner():
    with Home(load_settings()) as home:
        yield Owner(home, str)


@pytest.fixture
def ask(owner):
    panel = EmbeddedPanel(owner, None)

    def exchange(path, **more):
        line = json.dumps({"id": 1, "params": {"path": path, **more}}).encode()
        anyio.run(panel.serve, io.BytesIO(line), answers := io.BytesIO())
        said = json.loads(answers.getvalue())
        return said.get("result") or said["error"]

    return exchange


def test_only_one_script_touches_what_a_frame_does_not_have():
    scripts = (ROOT / "src" / "phonewright" / "server" / "panel" / "static").glob("*.js")
    lacking = re.compile(r"\bfetch\(|(?<![.\w])(location|history)\.|(session|local)Storage")
    assert [each.name for each in scripts if lacking.search(each.read_text(encoding="utf-8"))] == ["browser.js"]


def test_a_page_needs_no_other_file_and_text_stays_text(ask, cli):
    planted = '<script type="module" src="/panel/static/phone.js"><head>'
    save(cli, f"tap('{planted}')")
    page = ask("/panel/", opens=True, kept={"toast": f'">{planted}'})["page"]
    assert "/panel/static" not in re.sub("&lt;script.*?head&gt;", "", page)
    assert re.findall(r'>import "panel/(\w+)', page) == ["browser", "panel"]
    assert page.count("<head>") == 1


@pytest.mark.parametrize("path", ["/v1/observe", "//localhost/panel/", "/panel/../mcp", "/panel/sign-in"])
def test_only_the_owners_pages_are_served(ask, path):
    assert ask(path).get("status", 404) == 404


@pytest.mark.parametrize("ending", ["sign out", "new token", "new passphrase"])
def test_it_is_signed_out_for_good(ask, owner, ending):
    assert ask("/panel/waiting") == {"status": 200, "text": '{"waiting":0}'}
    if ending == "sign out":
        ask("/panel/sign-out", method="POST")
    elif ending == "new token":
        Tokens(owner.home).rotate(owner, "operator")
    else:
        owner.home.passphrase.set("green kettle café")
    assert ask("/panel/waiting") == {"status": 401}
