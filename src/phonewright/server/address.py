import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from phonewright.config import LOOPBACK_NAMES
from phonewright.errors import UsageError

DEFAULT_PORT = 8470
_EVERY_INTERFACE = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::\d{1,5})?", re.ASCII)


@dataclass(frozen=True)
class Address:
    """Where a server listens, and the host names and origins that it accepts."""

    host: str
    port: int
    #: Where a proxy or a tunnel makes it reachable.
    public: str | None = None

    @property
    def local(self) -> str:
        host = _EVERY_INTERFACE.get(self.host, self.host)
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}"

    @property
    def url(self) -> str:
        return self.public or self.local

    def answers_to(self, host_header: str) -> bool:
        """On any port, since a tunnel over SSH or into a container may change it."""
        known = {*LOOPBACK_NAMES, *(urlsplit(url).hostname for url in (self.local, self.url))}
        return host_name(host_header) in known

    def is_own_origin(self, origin: str, host_header: str) -> bool:
        return origin.lower() in (self.url, f"http://{host_header.lower()}", f"https://{host_header.lower()}")

    def as_reached(self, host_header: str) -> str:
        """The base of links for whoever sent this header."""
        is_public = self.public and host_name(host_header) == urlsplit(self.public).hostname
        return self.url if is_public else f"http://{host_header.lower()}"


def host_name(host_header: str) -> str:
    found = _AUTHORITY.fullmatch(host_header.lower())
    return found[1] or found[2] if found else ""


def checked_url(url: str) -> str:
    """The URL as a browser would give it in `Origin`."""
    scheme, _, authority = url.strip().lower().rstrip("/").partition("://")
    if scheme not in ("http", "https") or not host_name(authority):
        remedy = "Give a scheme and a host, as in https://phone.example.com."
        raise UsageError(f"{url!r} is not the address of a server.", remedy)
    return f"{scheme}://{authority.removesuffix(':443' if scheme == 'https' else ':80')}"
