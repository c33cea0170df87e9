"""Notices go through Apprise to a server on loopback, and a notifier that fails costs no request."""

import json

import pytest
from support.notifier import TOKEN
from support.phone_state import SHOP, facts, must


def test_one_notice_says_what_is_asked_and_how_to_answer(transfer, hook):
    [request_id] = {transfer.tap("Send").approval_id for _ in range(2)}
    [notice] = hook.notices
    for part in ('Tap "Send"', "com.example.bank", "Phone: sim", "Alice", '"25"', f"phonewright approve {request_id}"):
        assert part in notice


def test_an_app_and_a_hand_are_announced_too(phone, hook, policy):
    policy("ask_before_apps = true")
    ids = [phone.open_app(SHOP).approval_id, phone.request_human("Unlock it").handoff_id]
    assert all(id in notice for id, notice in zip(ids, hook.notices, strict=True))


def test_a_notice_holds_no_secret(phone, hook, owner):
    owner.home.vault.set("pin", "tulip-5831-fern")
    phone.request_human("Type tulip-5831-fern for me")
    phone.shell("echo tulip-5831-fern")
    assert (len(hook.notices), "tulip" in str(hook.notices)) == (2, False)


@pytest.mark.parametrize("status", [500, None], ids=["an error", "hangs up"])
def test_a_failing_notifier_loses_no_request_and_is_tried_again(product, sim, hook, owner, status):
    hook.status = status
    request_id = product.tap("Buy now").approval_id
    assert ([request.id for request in owner.home.requests.open()], hook.notices) == ([request_id], [])
    hook.status = 200
    assert (product.tap("Buy now").approval_id, len(hook.notices)) == (request_id, 1)
    owner.answer(request_id, yes=True)
    must(product.tap("Buy now"))
    assert facts(sim, SHOP)["orders"] == ["Green tea"]


def test_a_notifier_that_raises_does_not_keep_the_notice_from_the_next(phone, hook, owner, monkeypatch):
    owner.home.notices.clear()
    for url in (hook.url.replace("json", "xml"), hook.url):
        owner.home.notices.add(url)
    monkeypatch.setattr("apprise.plugins.custom_xml.NotifyXML.send", lambda *_, **__: 1 / 0)
    assert (phone.request_human("Help").status, len(hook.notices)) == ("pending", 1)


def test_addresses_that_can_no_longer_be_decrypted_lose_no_request(hook, home, cli, sim):
    (home / "secret.key").write_bytes(bytes(32))
    assert (cli("request-human", "Help").code, len(cli("approvals", "--json").json), hook.notices) == (3, 1, [])


def test_notify_test_says_whether_the_notice_went(hook, cli):
    assert (cli("notify-test").code, len(hook.notices)) == (0, 1)
    hook.status = 500
    assert cli("notify-test").code == 1
    assert (cli("notify", "clear").code, cli("notify-test").code) == (0, 1)


def test_services_are_told_apart_by_name_and_removed_singly(hook, cli):
    assert cli("notify", "add", f"{hook.url}2").code == cli("notify", "add", f"{hook.url}3", "--name", "Work").code == 0
    assert cli("notify", "list", "--json").json == ["JSON", "JSON 2", "Work"]
    assert (cli("notify", "remove", "json").code, cli("notify", "list", "--json").json) == (0, ["JSON 2", "Work"])
    assert cli("notify-test", "work").code == 0
    assert [notice.endswith("named Work.") for notice in hook.notices] == [True]
    ran = cli("notify", "remove", hook.url)
    assert (ran.code, "JSON 2, Work" in ran.err, TOKEN in ran.err) == (1, True, False)


def test_a_name_is_neither_taken_twice_nor_an_address(hook, cli, owner):
    for name in ("json", hook.url, "x" * 41):
        assert cli("notify", "add", f"{hook.url}2", "--name", name).code == 1
    assert cli("notify", "add", hook.url, "--name", "Home").code == 0
    assert (owner.home.notices.names(), owner.home.notices.addresses()) == (["Home"], [hook.url])


def test_addresses_that_were_stored_without_names_get_them(hook, owner):
    owner.home.vault.set_credential("notify", json.dumps([hook.url, f"{hook.url}2"]))
    assert owner.home.notices.send("a", "b") == [True, True]
    owner.home.notices.remove("JSON")
    assert (owner.home.notices.names(), owner.home.notices.addresses()) == (["JSON 2"], [f"{hook.url}2"])


def test_an_address_is_kept_encrypted_and_never_shown(hook, cli, home):
    hook.status = 500
    said = [cli(*arguments) for arguments in (["notify", "list"], ["notify-test"])]
    assert TOKEN not in str(said)
    assert not any(TOKEN.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    "url",
    ["owner@example.com", "nosuch://x", "json://[", "json://127.0.0.1/\x1b", "json://127.0.0.1/a json://127.0.0.1/b"],
)
def test_what_is_not_one_address_is_refused(cli, url):
    ran = cli("notify", "add", url)
    assert (ran.code, "not an Apprise address" in ran.err, cli("notify", "list", "--json").json) == (1, True, [])
