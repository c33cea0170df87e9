"""Phonewright's requests for the owner, and the one place where the plugin answers them."""

import hashlib
import json
from dataclasses import astuple, dataclass, fields

from . import program

#: On these, a program or a mere sender's address stands where a person would.
IMPERSONAL_PLATFORMS = ("api_server", "webhook", "msgraph_webhook", "homeassistant", "email", "sms")


@dataclass(frozen=True)
class Request:
    """A question for the owner. What an id asks never changes: other content is another request."""

    id: str
    kind: str
    state: str
    serial: str
    title: str
    lines: list[str]
    code: str
    is_chore: bool
    takes_always: bool
    needs_passphrase: bool

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.serial})" if self.serial else self.title

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(astuple(self)).encode()).hexdigest()

    def in_full(self) -> str:
        code = ["", *self.code.splitlines()] if self.code else []
        return "\n".join([f"{self.id}  {self.heading}", *(f"  {line}".rstrip() for line in self.lines + code)])

    def answer(self, *, yes: bool, always: bool = False) -> None:
        options = ["--always"] if always else []
        program.value("approve" if yes else "deny", self.id, *options)


def requests(*which: str) -> list[Request]:
    said = program.value("hermes", "requests", *which)
    return [Request(*((said | each)[field.name] for field in fields(Request))) for each in said["requests"]]


def request(request_id: str) -> Request:
    return requests("--", request_id)[0]
