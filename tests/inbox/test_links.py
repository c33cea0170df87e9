"""A sign-in link is masked like a code, and opened by its name."""

import pytest
from support.cli import do
from support.stored import contents

from phonewright.inbox.links import find_links
from phonewright.inbox.mail import _sender_and_text

LINK = "https://shop.example.com/rewards/enter?t=Zq7walrusKx4heron"
NAME = "[sign-in link to shop.example.com]"


@pytest.mark.parametrize(
    ("message", "found"),
    [
        (f"Tap to sign in: {LINK}.", [LINK]),
        ("Zum Anmelden: bank.example/l/Ab3xYz9 (10 Minuten)", ["bank.example/l/Ab3xYz9"]),
        ("点击登录https://t.example.cn/a8Kd92x，请勿转发", ["https://t.example.cn/a8Kd92x"]),
        ("https://app.example/magic?token=9f8e7d6c5b4a", ["https://app.example/magic?token=9f8e7d6c5b4a"]),
        ("Reset your password (https://id.example/r/QmFzZTYoVG9rZW4)", ["https://id.example/r/QmFzZTYoVG9rZW4"]),
        ("Track your parcel: https://post.example/t/1Z999AA10123", []),
        ("Sign in at https://bank.example/login to see it", []),
        ("Look at this https://video.example/watch?v=dQw4w9WgXcQ", []),
    ],
)
def test_a_link_is_one_when_it_has_a_key_and_is_for_signing_in(message, found):
    assert find_links(message) == found


@pytest.mark.parametrize("name", [NAME, "sign-in link"])
def test_it_is_masked_and_opens_once_by_name(cli, sim, home, name):
    sim.sms("Shop", f"Tap to sign in: {LINK}")
    said = [do(cli, "open Messages"), opened := cli("open", name), again := cli("open", name), do(cli, "trace")]
    assert (f"Tap to sign in: {NAME}" in said[0].out, f"Opened {NAME}" in opened.out) == (True, True)
    assert (again.code, [each["url"] for each in sim.inputs() if each.get("url")]) == (1, [LINK])
    assert "walrus" not in "".join(each.out + each.err for each in said)
    assert [place for place, content in contents(home) if b"walrus" in content] == []


def test_a_name_opens_no_other_sites_link(cli, sim):
    sim.sms("Shop", f"Tap to sign in: {LINK}")
    assert (cli("open", "[sign-in link to bank.example]").code, sim.inputs()) == (1, [])


def test_a_mails_button_is_found():
    body = f'<a href="https://shop.example.com/u/83Kd92xA">Unsubscribe</a><a href="{LINK}">Sign in</a>'
    _, text = _sender_and_text(f"From: a@shop.example.com\nSubject: Hi\nContent-Type: text/html\n\n{body}".encode())
    assert find_links(text) == [LINK]
