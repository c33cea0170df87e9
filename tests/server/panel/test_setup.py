"""What Setup says of the policy, and who may set the passphrase or see the agents' token."""

import re

import pytest
from support.cli import BANK, SHOP
from support.server import bearer, eventually, in_this_process

from phonewright.devices.protocol import App
from phonewright.gate import Owner
from phonewright.policy.file import check_policy
from phonewright.server.connect_info import KINDS
from phonewright.server.panel.policy_words import AppNames, apps_text
from phonewright.server.tokens import Tokens

SETTINGS = "com.android.settings"
NAMES = AppNames([App(BANK, ("Bank",)), App(SHOP, ("Shop",)), App(SETTINGS, ("Settings",))])
PHRASE = {"new": "four plain words here", "again": "four plain words here"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "Any app except Settings"),
        (f'allowed_apps = ["{SETTINGS}"]', "Any app"),
        ('allowed_apps = ["com.*"]', "Any app except Settings"),
        (f'blocked_apps = ["{BANK}", "org.*"]', "Any app except Bank, org.* and Settings"),
        ('blocked_apps = ["a.a", "a.b", "a.c", "a.d"]', "Any app except a.a, a.b, a.c and 2 more"),
        ('blocked_apps = ["*"]', "No app"),
        ("only_apps = []", "No app"),
        (f'only_apps = ["{SHOP}", "{BANK}"]', "Only Shop and Bank"),
        (f'only_apps = ["{SHOP}", "{BANK}", "{SETTINGS}"]\nblocked_apps = ["{BANK}"]', "Only Shop"),
        (f'only_apps = ["com.example.*"]\nblocked_apps = ["{BANK}", "a.b"]', "Only com.example.* except Bank"),
        ('only_apps = ["com.example.*"]\nblocked_apps = ["*.bank", "org.*"]', "Only com.example.* except *.bank"),
        ('only_apps = ["com.*"]', "Only com.* except Settings"),
        (f'only_apps = ["{SHOP}"]\nask_before_apps = true', "Only Shop. New apps ask first"),
        ('mode = "observe"', "Any app except Settings, to read only"),
        ('preset = "care"\nask_before_apps = true', "No app can be opened or read"),
    ],
)
def test_the_apps_that_a_policy_allows(text, said):
    assert apps_text(check_policy(text), NAMES) == said


def signed_in(server):
    (client := server.client()).get(server.link())
    csrf = re.search(r'name="csrf" value="(\w+)"', client.get("/panel/setup").text)[1]

    def press(path, **fields):
        return client.post(f"/panel/{path}", data=fields | {"csrf": csrf}, headers={"Accept": "application/json"})

    return client, press


def test_a_first_passphrase_signs_out_all_but_the_browser_that_set_it(server):
    (mine, press), (other, _) = signed_in(server), signed_in(server)
    by_token, link = server.owner, server.link()
    assert "differ" in press("setup/passphrase", new="a long enough one", again="another").json()["message"]
    assert "8 characters" in press("setup/passphrase", new="short", again="short").json()["message"]
    assert (server.home.passphrase.is_set, other.get("/panel/setup").status_code) == (False, 200)
    assert press("setup/passphrase", **PHRASE).json()["status"] == "done"
    server.home.passphrase.check(PHRASE["new"])
    assert [each.get("/panel/setup").status_code for each in (mine, other, by_token)] == [200, 401, 401]
    assert server.client().get(link).status_code == 401


def test_changing_or_removing_it_takes_the_current_one(server):
    _, press = signed_in(server)
    server.home.passphrase.set("the first passphrase")
    for fields in (PHRASE, {"change": "remove"}):
        assert "not the owner's passphrase" in press("setup/passphrase", current="a guess", **fields).json()["message"]
    assert press("setup/passphrase", current="the first passphrase", **PHRASE).json()["status"] == "done"
    assert press("setup/passphrase", current=PHRASE["new"], change="remove").json()["status"] == "done"
    assert not server.home.passphrase.is_set


def test_a_sign_in_for_the_simulator_widens_nothing_and_hides_nothing_from_the_owner(server, policy, home):
    policy(text := f'blocked_apps = ["{BANK}"]\nask_before_apps = true\n')
    token = server.token("agent")
    client = server.client(bearer(Tokens(server.home).operators(Owner(server.home, str, is_present=False))))
    forms = {
        "passphrase": PHRASE,
        "apps": {"package": BANK, "change": "unblock"},
        "apps/asking": {"asks": "no"},
        "agent": {},
        "phones/connect": {"address": "127.0.0.1:1"},
    }
    assert {client.post(f"/panel/setup/{path}", data=fields).status_code for path, fields in forms.items()} == {403}
    assert (server.home.passphrase.is_set, (home / "policy.toml").read_text()) == (False, text)
    assert token == server.token("agent") and token not in client.get("/panel/setup/agent?client=cursor").text
    client.post("/panel/first-steps", data={"change": "hide"})
    assert ["First steps" in each.get("/panel/").text for each in (client, server.owner)] == [False, True]


def test_the_agents_token_is_shown_only_when_asked_for_and_can_be_replaced(server):
    token = server.token("agent")
    pages = [server.owner.get(f"/panel/setup/agent{query}").text for query in ("", *(f"?client={k}" for k in KINDS))]
    assert [token in page for page in pages] == [False, *[True] * len(KINDS)]
    server.do("devices")
    server.press("setup/agent")
    assert server.agent.post("/v1/devices", json={}).status_code == 401
    assert "None has connected yet" in server.owner.get("/panel/setup").text


def test_with_no_phone_the_simulated_one_is_started_from_the_panel(cli):
    with in_this_process() as server:
        assert "No phone is attached" in server.owner.get("/panel/care").text
        try:
            assert server.press("setup/phones/simulator")["status"] == "done"
            eventually(lambda: "1 of 5 done" in server.owner.get("/panel/").text)
            server.do("key", key="home", device="sim")
        finally:
            cli("sim", "stop")


def test_every_page_still_opens_under_a_broken_policy(server, policy):
    policy("mode = observe")
    for page in ("care", "setup", "setup/apps", "setup/policy", "setup/secrets", "setup/phones"):
        response = server.owner.get(f"/panel/{page}")
        assert (response.status_code, "phonewright policy" in response.text) == (200, False), page
