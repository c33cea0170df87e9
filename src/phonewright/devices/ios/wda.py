"""A client of WebDriverAgent that knows whether a failed request was ever acted on.

`DeviceUnavailable` means that it was not. `LinkLost`, `DeviceTimeout` and `WdaError` mean that it may have been.
"""

import json
import ssl
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

from phonewright.devices.connection import MOST_OUTPUT
from phonewright.errors import DeviceError, DeviceTimeout, DeviceUnavailable, LinkLost, Unsupported

if TYPE_CHECKING:
    from httpx2 import Client

START_REMEDY = "Unlock the iPhone, start WebDriverAgent and forward its port. `phonewright doctor --device ios:` helps."
_SETTINGS = {
    # Another client may have asked for every alert to be accepted.
    "defaultAlertAction": "",
    "respectSystemAlerts": True,
    "defaultActiveApplication": "auto",
    # The gate does its own waiting.
    "waitForIdleTimeout": 0,
    "animationCoolOffTimeout": 0,
    # React Native goes beyond the usual 50 levels, and XCTest fails beyond 62.
    "snapshotMaxDepth": 62,
    "shouldUseCompactResponses": False,
    "elementResponseAttributes": "type,rect",
}
_CONNECT_SECONDS = 5
_READ_ATTEMPTS = 3


class WdaError(DeviceError):
    """WebDriverAgent answered with an error. `said` may quote typed text, so it is not in the message."""

    def __init__(self, kind: str, said: str) -> None:
        super().__init__(f"WebDriverAgent answered: {kind}.", "Its log has the reason.")
        self.kind = kind
        self.said = said


class _SessionEnded(DeviceUnavailable):
    """Another client ended our session. That is checked first, so the request did nothing."""


@dataclass
class Wda:
    """The WebDriverAgent at one address, and our session with it."""

    url: str = field(repr=False)
    #: How to speak of it: the URL may hold a password.
    name: str
    timeout: float
    _session: str = ""

    def status(self, timeout: float | None = None) -> dict[str, Any]:
        answer = self._exchange("GET", "/status", None, timeout)
        if not isinstance(answer["value"], dict):
            raise self._not_wda()
        return answer["value"] | {"sessionId": answer.get("sessionId")}

    def read(self, path: str, timeout: float | None = None) -> Any:
        """GET a path in the session, joining a new session if ours has been ended."""

        def attempt() -> Any:
            return self._exchange("GET", f"/session/{self._session or self._join()}{path}", None, timeout)["value"]

        for _ in range(_READ_ATTEMPTS - 1):
            with suppress(_SessionEnded):
                return attempt()
        return attempt()

    def read_if_any(self, path: str) -> Any:
        """As `read`, but None where there is no such alert or element."""
        try:
            return self.read(path)
        except WdaError as error:
            if error.kind.startswith(("no such", "stale element")):
                return None
            raise

    def send(self, path: str, body: dict[str, Any], extra_seconds: float = 0, *, in_session: bool = True) -> Any:
        """POST once, and never again whatever comes of it."""
        prefix = f"/session/{self._session}" if in_session else ""
        return self._exchange("POST", prefix + path, body, self.timeout + extra_seconds)["value"]

    def _join(self) -> str:
        """Join the session, or else start one. A second would end another client's, and close its app."""
        session = self.status()["sessionId"]
        if not session:
            answer = self._exchange("POST", "/session", {"capabilities": {"alwaysMatch": {}}}, None)
            session = answer.get("sessionId")
        if not (isinstance(session, str) and session.replace("-", "").isalnum()):
            raise self._not_wda()
        self._exchange("POST", f"/session/{session}/appium/settings", {"settings": _SETTINGS}, None)
        self._session = session
        return session

    def _exchange(self, method: str, path: str, body: dict[str, Any] | None, timeout: float | None) -> dict[str, Any]:
        try:
            answer = json.loads(self._fetch(method, path, body, timeout or self.timeout))
            value = answer["value"]
        except (ValueError, KeyError, TypeError, RecursionError):
            # A proxy's error page does not say whether the request got through.
            raise DeviceError(self._not_wda().message, START_REMEDY) from None
        kind = value.get("error") if isinstance(value, dict) else None
        if kind == "invalid session id":
            self._session = ""
            raise _SessionEnded(
                "Another client ended the WebDriverAgent session, so nothing was sent.",
                "Stop Appium or any other tool that uses it, and try again.",
            )
        if kind == "unknown command":
            raise Unsupported("This WebDriverAgent is too old for that.", "Build its latest release.")
        if kind:
            raise WdaError(str(kind), str(value.get("message")))
        return dict(answer)

    def _fetch(self, method: str, path: str, body: dict[str, Any] | None, timeout: float) -> bytes:
        import httpx2

        limits = httpx2.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS))
        deadline = time.monotonic() + timeout
        data = bytearray()
        client = _client(self.url.startswith("https"))
        try:
            with client.stream(method, self.url + path, json=body, timeout=limits) as got:
                for chunk in got.iter_bytes():
                    data += chunk
                    if len(data) > MOST_OUTPUT or time.monotonic() > deadline:
                        raise httpx2.ReadTimeout("")
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.InvalidURL, UnicodeError):
            raise DeviceUnavailable(f"WebDriverAgent does not answer at {self.name}.", START_REMEDY) from None
        except httpx2.TimeoutException:
            message = f"WebDriverAgent at {self.name} timed out: no answer within {timeout:g} s."
            raise DeviceTimeout(message, "Check the link, or raise PHONEWRIGHT_COMMAND_TIMEOUT.") from None
        except httpx2.HTTPError:
            raise LinkLost(f"The link to WebDriverAgent at {self.name} broke.", START_REMEDY) from None
        return bytes(data)

    def _not_wda(self) -> DeviceUnavailable:
        return DeviceUnavailable(f"What answers at {self.name} is not WebDriverAgent.", START_REMEDY)


@cache
def _client(is_secure: bool) -> "Client":
    # No proxy, which would see typed secrets. No kept connection, whose loss would leave an input in doubt.
    import httpx2

    # Loading the system's certificates takes longer than a request does.
    trust = True if is_secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return httpx2.Client(verify=trust, trust_env=False, limits=httpx2.Limits(max_keepalive_connections=0))
