"""Text messages that a service posts to us: whether one is genuine, and what it says."""

import base64
import hashlib
import hmac
import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import parse_qsl, urlsplit

from pydantic_core import from_json

from phonewright.devices.protocol import Message
from phonewright.errors import Refused, UsageError

Service = Literal["twilio", "telnyx", "sms"]

_CLOCK_SECONDS = 300
_LONGEST_TEXT = 20_000


@dataclass(frozen=True)
class Delivery:
    #: With its query. A proxy may have changed the address that the sender signed, so there can be several.
    urls: Sequence[str]
    #: By their names in lower case.
    headers: Mapping[str, str]
    body: bytes


def read_delivery(service: Service, key: str, delivery: Delivery) -> Message | None:
    """Verify a request and return its message; None for another kind of event. Raises if it is not genuine."""
    return READERS[service](key, delivery)


def checked_key(service: Service, key: str) -> str:
    key = key.strip()
    if service == "telnyx" and len(_from_base64(key)) != 32:
        raise UsageError("That is not a Telnyx public key.", "Give the 44 characters of Public Key, not an API key.")
    if not re.fullmatch(r"[\x21-\x7e]{1,512}", key):
        raise UsageError("That is not a token: it is empty, or has spaces or letters that are not ASCII.")
    return key


def twilio_signature(token: str, url: str, fields: Iterable[tuple[str, str]]) -> str:
    signed = url + "".join(name + value for name, value in sorted(set(fields)))
    return base64.b64encode(hmac.digest(token.encode(), signed.encode(), "sha1")).decode()


def _twilio(token: str, delivery: Delivery) -> Message | None:
    body_hash = dict(parse_qsl(urlsplit(delivery.urls[0]).query)).get("bodySHA256")
    form = [] if body_hash else _form(delivery.body)
    signatures = [twilio_signature(token, url, form) for each in delivery.urls for url in _with_and_without_port(each)]
    is_signed = any(_matches(signature, delivery.headers.get("x-twilio-signature", "")) for signature in signatures)
    if not is_signed or body_hash not in (None, hashlib.sha256(delivery.body).hexdigest()):
        raise _forged()
    fields = _json_object(delivery.body) if body_hash else dict(form)
    return _message(fields.get("MessageSid") or delivery.body.hex(), fields.get("From"), fields.get("Body"), age=0)


def _telnyx(public_key: str, delivery: Delivery) -> Message | None:
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    stamp = delivery.headers.get("telnyx-timestamp", "")
    age = _age(stamp)
    signature = _from_base64(delivery.headers.get("telnyx-signature-ed25519", ""))
    try:
        key = Ed25519PublicKey.from_public_bytes(_from_base64(public_key))
        key.verify(signature, f"{stamp}|".encode() + delivery.body)
    except InvalidSignature:
        raise _forged() from None
    event = _member(_json_object(delivery.body), "data")
    if event.get("event_type") != "message.received":
        return None
    text = _member(event, "payload")
    identity = text.get("id") or event.get("id") or delivery.body.hex()
    return _message(identity, _member(text, "from").get("phone_number"), text.get("text"), age)


def _forwarder(token: str, delivery: Delivery) -> Message | None:
    headers = delivery.headers
    body = delivery.body
    age = 0.0
    if "x-signature" in headers:
        age = _age(stamp := headers.get("x-timestamp", ""))
        expected = hmac.new(token.encode(), body + stamp.encode(), "sha256").hexdigest()
        is_genuine = _matches(expected, headers["x-signature"].lower())
    else:
        is_genuine = _matches(token, re.sub(r"(?i)^bearer +", "", headers.get("authorization", "")))
    if not is_genuine:
        raise _forged()
    outer = _json_object(body) if body.decode("utf-8-sig", "replace").lstrip().startswith("{") else dict(_form(body))
    if outer.get("event", "sms:received") != "sms:received":
        return None
    fields = {name.lower(): value for name, value in (outer | _member(outer, "payload")).items()}
    text, sender = (
        next((fields[name] for name in names if fields.get(name)), None)
        for names in (("text", "message", "body", "content"), ("from", "sender", "phonenumber"))
    )
    if not isinstance(text, str):
        raise UsageError("The message has no text.", 'Send {"from": "...", "text": "..."}, as JSON or as a form.')
    # Its own ids may start again from 1 when the app is installed anew.
    return _message(body.hex(), sender, text, age)


READERS: dict[Service, Callable[[str, Delivery], Message | None]] = {
    "twilio": _twilio,
    "telnyx": _telnyx,
    "sms": _forwarder,
}


def _message(identity: object, sender: object, text: object, age: float) -> Message | None:
    return Message(str(identity), str(sender or "")[:200], text[:_LONGEST_TEXT], age) if isinstance(text, str) else None


def _age(stamp: str) -> float:
    # A forwarder signs its body and the stamp with nothing between, so a leading 0 could be the body's last digit.
    if not re.fullmatch(r"[1-9]\d{0,11}", stamp, re.ASCII):
        raise _forged()
    if abs(age := time.time() - int(stamp)) > _CLOCK_SECONDS:
        raise Refused(f"Its timestamp is more than {_CLOCK_SECONDS} s from this computer's clock.")
    return max(0, age)


def _with_and_without_port(url: str) -> list[str]:
    parts = urlsplit(url)
    bare = re.sub(r":\d+$", "", parts.netloc)
    usual = f"{bare}:{443 if parts.scheme == 'https' else 80}"
    return [url.replace(parts.netloc, netloc, 1) for netloc in {parts.netloc, bare, usual}]


def _form(body: bytes) -> list[tuple[str, str]]:
    return parse_qsl(body.decode(errors="replace"), keep_blank_values=True)


def _json_object(body: bytes) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(parsed := from_json(body.decode("utf-8-sig")), dict):
            return parsed
    raise UsageError("The body is not a JSON object in UTF-8.")


def _member(whole: Mapping[str, Any], name: str) -> dict[str, Any]:
    return part if isinstance(part := whole.get(name), dict) else {}


def _from_base64(text: str) -> bytes:
    try:
        return base64.b64decode(text, validate=True)
    except ValueError:
        return b""


def _matches(expected: str, offered: str) -> bool:
    return hmac.compare_digest(expected.encode(), offered.strip().encode(errors="replace"))


def _forged() -> Refused:
    return Refused("The signature or token is missing or wrong.")
