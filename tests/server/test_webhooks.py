"""Codes that Twilio, Telnyx or a forwarder posts."""

import base64
import hashlib
import hmac
import json
import time
from urllib.parse import urlencode

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from support.cli import BANK, do
from support.first_uses import allow_codes, allow_secret
from support.server import BANK_TASK, PIN, bearer, in_this_process

from phonewright.errors import Refused
from phonewright.inbox.webhooks import Delivery, read_delivery, twilio_signature

PUBLIC = "https://phone.example.com"
TEXT = "Your Acme code is 482913"


@pytest.fixture
def server(sim):
    with in_this_process(public=PUBLIC) as running:
        yield running


def code(cli):
    return cli("otp").out.strip()


def test_twilios_published_vector():
    fields = {"CallSid": "CA1234567890ABCDE", "Caller": "+14158675309", "Digits": "1234"}
    fields |= {"From": "+14158675309", "To": "+18005551212"}
    url, signature = "https://mycompany.com/myapp.php?foo=1&bar=2", "RSOYDt4T1cUTdK1PDd93/VVr8B8="
    assert twilio_signature("12345", url, fields.items()) == signature
    for seen_as in (url, url.replace(".com", ".com:1234")):
        delivery = Delivery([seen_as], {"x-twilio-signature": signature}, urlencode(fields).encode())
        assert read_delivery("twilio", "12345", delivery) is None
        with pytest.raises(Refused):
            read_delivery("twilio", "12346", delivery)


def from_twilio(server, text=TEXT, signed=None, url=f"{PUBLIC}/webhooks/twilio?to=a%20b"):
    fields = {"MessageSid": "SM1", "From": "+15005550006", "Body": text, "NewField": "", "ToCity": "Zürich"}
    signature = twilio_signature("auth-token", url, (fields | {"Body": signed or text}).items())
    return server.client().post("/webhooks/twilio?to=a%20b", data=fields, headers={"X-Twilio-Signature": signature})


def test_twilio_is_checked_against_the_public_address_and_never_replayed(server, cli):
    assert from_twilio(server).status_code == 403
    assert PUBLIC in cli("inbox", "webhook", "twilio", stdin="auth-token\r\n").out
    assert from_twilio(server, signed="Another text").status_code == 403
    assert from_twilio(server, url="https://elsewhere.example/webhooks/twilio?to=a%20b").status_code == 403
    assert code(cli) == ""
    assert from_twilio(server).text.endswith("<Response/>")
    assert code(cli) == "482913"
    # As after a day.
    server.home.store.change("DELETE FROM codes")
    assert from_twilio(server).status_code == 200
    assert code(cli) == ""


def test_twilios_json_is_bound_by_its_hash(server, cli):
    cli("inbox", "webhook", "twilio", stdin="auth-token")
    body = json.dumps({"MessageSid": "SM2", "Body": TEXT}).encode()
    path = f"/webhooks/twilio?bodySHA256={hashlib.sha256(body).hexdigest()}"
    twilio = server.client({"X-Twilio-Signature": twilio_signature("auth-token", PUBLIC + path, [])})
    assert [twilio.post(path, content=each).status_code for each in (body + b" ", body)] == [403, 200]
    assert code(cli) == "482913"


@pytest.mark.usefixtures("in_person")
def test_a_code_from_twilio_signs_the_agent_in(server, cli, sim):
    allow_codes(sender="+15005550006")
    allow_secret("bank_pin", BANK)
    cli("inbox", "webhook", "twilio", stdin="auth-token")
    server.home.vault.set("bank_pin", PIN)
    for verb, arguments in BANK_TASK[:4]:
        server.do(verb, **arguments)
    from_twilio(server, f"Your code is {sim.state()['apps'][BANK]['code']}")
    server.do("wait_for_otp", enter=True, label="Code", sender="+15005550006")
    assert sim.state()["apps"][BANK]["signed_in"]


def test_telnyx_needs_its_key_and_a_fresh_time(server, cli):
    key = Ed25519PrivateKey.generate()
    assert "Public Key" in cli("inbox", "webhook", "telnyx", stdin="KEY0123456789").err
    cli("inbox", "webhook", "telnyx", stdin=base64.b64encode(key.public_key().public_bytes_raw()))

    def post(signer=key, off_by=0, event="message.received"):
        text = {"id": "m1", "text": TEXT, "from": {"phone_number": "+15005550006"}}
        body, stamp = (
            json.dumps({"data": {"id": "e1", "event_type": event, "payload": text}}),
            int(time.time()) + off_by,
        )
        signature = base64.b64encode(signer.sign(f"{stamp}|{body}".encode()))
        headers = {"telnyx-signature-ed25519": signature, "telnyx-timestamp": str(stamp)}
        return server.client().post("/webhooks/telnyx", content=body, headers=headers).status_code

    assert [post(Ed25519PrivateKey.generate()), post(off_by=-400), post(off_by=400)] == [403] * 3
    assert (post(event="message.sent"), code(cli)) == (200, "")
    assert [(post(), code(cli)) for _ in range(2)] == [(200, "482913"), (200, "")]


def test_a_forwarder_gives_its_token_or_signs_with_it(server, cli):
    token = do(cli, "inbox webhook sms --json").json["token"]
    for wrong in ("", server.token("agent"), server.token("operator")):
        assert server.client(bearer(wrong or "x")).post("/webhooks/sms", json={"text": TEXT}).status_code == 403
    forwarder = server.client(bearer(token))
    assert forwarder.post("/webhooks/sms", json={"txt": TEXT}).status_code == 400
    assert forwarder.post("/webhooks/sms", data={"From": "Acme", "Text": TEXT}).json()["has_code"]
    assert code(cli) == "482913"

    body = json.dumps({"event": "sms:received", "payload": {"message": "验证码 771204", "phoneNumber": "1069"}})
    for off_by, status, got in ((-400, 403, ""), (0, 200, "771204"), (1, 200, "")):
        stamp = str(int(time.time()) + off_by)
        signature = hmac.new(token.encode(), (body + stamp).encode(), "sha256").hexdigest()
        answer = server.client({"X-Signature": signature, "X-Timestamp": stamp}).post("/webhooks/sms", content=body)
        assert (answer.status_code, code(cli)) == (status, got)
    signature = hmac.new(token.encode(), f"text=Code+482910{stamp}".encode(), "sha256").hexdigest()
    shifted = server.client({"X-Signature": signature, "X-Timestamp": f"0{stamp}"})
    assert shifted.post("/webhooks/sms", content="text=Code+48291").status_code == 403
    do(cli, "inbox webhook sms --remove")
    assert forwarder.post("/webhooks/sms", json={"text": TEXT}).status_code == 403
