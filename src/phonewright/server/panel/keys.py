"""Sign-in links and cookies. Only digests are stored, and all end when the operator's token is rotated."""

import secrets
import time

from phonewright.gate import Home, Owner
from phonewright.server.tokens import Tokens
from phonewright.store.state import Table

LINK_MINUTES = 10
COOKIE_SECONDS = 7 * 86400
#: It starts a key that is only for the simulator. The stored digest covers it, so it cannot be taken off.
_SIMULATOR = "sim."


class PanelKeys:
    """Issues and checks the panel's sign-in links, cookies and CSRF tokens."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._store = home.store
        self._tokens = Tokens(home)
        #: Browsers share cookies between the ports of a host.
        self.cookie_name = f"phonewright_{home.cipher.digest('cookie')[:8]}"

    def link(self, owner: Owner, base_url: str) -> str:
        return f"{base_url}/panel/enter/{self._issue(self._store.panel_links, LINK_MINUTES * 60, owner.is_proven)}"

    def cookie_for_link(self, code: str) -> str | None:
        """Of any number of callers, one gets a cookie."""
        if not self._holds(self._store.panel_links, code):
            return None
        with self._store.transaction(durable=True):
            is_first = self._holds(self._store.panel_links, code)
            self._store.panel_links.set(self._digest(code), None)
            is_proven = not code.startswith(_SIMULATOR)
            return self._issue(self._store.panel_cookies, COOKIE_SECONDS, is_proven) if is_first else None

    def cookie_for_token(self, token: str) -> str | None:
        is_proven = self._tokens.opens("operator", token)
        return self._issue(self._store.panel_cookies, COOKIE_SECONDS, is_proven) if self.is_token(token) else None

    def is_token(self, token: str) -> bool:
        return self._tokens.opens("operator", token) or self._tokens.opens_simulators_panel(token)

    def is_proof(self, cookie: str, token: str) -> bool:
        """Whether either was given to an owner who had a terminal or the passphrase."""
        return (not cookie.startswith(_SIMULATOR) and self.is_cookie(cookie)) or self._tokens.opens("operator", token)

    def is_cookie(self, cookie: str) -> bool:
        return self._holds(self._store.panel_cookies, cookie)

    def sign_out(self, cookie: str) -> None:
        self._store.panel_cookies.set(self._digest(cookie), None)

    def sign_out_others(self, owner: Owner, cookie: str) -> bool:
        """Ends every other cookie and link. False if the operator's token stays, being the environment's to change."""
        with self._store.transaction(durable=True):
            expires = self._store.panel_cookies.get(self._digest(cookie))
            for table in (self._store.panel_links, self._store.panel_cookies):
                for digest in table.all():
                    table.set(digest, None)
            is_new = self._tokens.sign_out_everywhere(owner)
            self._store.panel_cookies.set(self._digest(cookie), expires)
        return is_new

    def csrf(self, cookie: str) -> str:
        return self._home.cipher.digest("csrf", cookie)

    def _issue(self, table: Table[float], seconds: float, is_proven: bool) -> str:
        key = ("" if is_proven else _SIMULATOR) + secrets.token_urlsafe(24)
        now = time.time()
        with self._store.transaction(durable=True):
            for digest, expires in table.all().items():
                if expires < now:
                    table.set(digest, None)
            table.set(self._digest(key), now + seconds)
        return key

    def _holds(self, table: Table[float], key: str) -> bool:
        return bool((table.get(self._digest(key)) or 0) > time.time())

    def _digest(self, key: str) -> str:
        return self._home.cipher.digest(key, self._tokens.of("operator"))
