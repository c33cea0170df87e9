"""The agent's token and the operator's. Each opens its own side of the server, and no other."""

import hmac
import re
import secrets
from collections.abc import Callable
from typing import Literal

from phonewright.errors import ServerError
from phonewright.gate import Home, Owner

Side = Literal["agent", "operator"]
SIDES: tuple[Side, ...] = ("agent", "operator")

_GIVEN_TOKEN = re.compile(r"[\x21-\x7e]{32,512}")


class Tokens:
    """Reads and rotates the tokens. Each use reads the store, so a rotation holds at once in a running server."""

    def __init__(self, home: Home) -> None:
        self._home = home

    def of(self, side: Side) -> str:
        if token := self._home.vault.credential(f"token:{side}"):
            return token
        with self._home.store.transaction(durable=True):
            return self._home.vault.credential(f"token:{side}") or self._keep(side, _new(side))

    def operators(self, owner: Owner) -> str:
        return self.of("operator") if owner.is_proven else self._simulators()

    def opens_simulators_panel(self, offered: str) -> bool:
        return hmac.compare_digest(offered.encode(errors="replace"), self._simulators().encode())

    def opens(self, side: Side, offered: str) -> bool:
        return hmac.compare_digest(offered.encode(errors="replace"), self.of(side).encode())

    def rotate(self, owner: Owner, side: Side) -> str:
        if self._given(side):
            raise ServerError(f"That token is set by {_variable(side)}.", "Change it there, and restart the server.")
        return self._keep(side, _new(side))

    def sign_out_everywhere(self, owner: Owner) -> bool:
        """False if there is no operator's token yet, or it is the environment's to change."""
        if self._given("operator") or not self._home.vault.credential("token:operator"):
            return False
        return bool(self.rotate(owner, "operator"))

    def adopt_given(self, owner: Callable[[], Owner]) -> None:
        """Store the tokens that the environment sets. A new operator's token is the owner's to choose."""
        wanted = {side: self._given(side) or self.of(side) for side in SIDES}
        if wanted["agent"] == wanted["operator"]:
            raise ServerError(
                "The agent's token and the operator's are the same, so an agent could approve its own requests.",
                f"Give {' and '.join(map(_variable, SIDES))} different values, or unset them.",
            )
        if wanted["operator"] != self.of("operator"):
            owner()
        with self._home.store.transaction(durable=True):
            for side, token in wanted.items():
                if token != self.of(side):
                    self._keep(side, token)

    def _simulators(self) -> str:
        """It opens the panel for the simulator alone, and ends with the operator's token."""
        return f"pw_simulator_{self._home.cipher.digest('simulator', self.of('operator'))}"

    def _given(self, side: Side) -> str | None:
        if (
            given := self._home.settings.agent_token if side == "agent" else self._home.settings.operator_token
        ) is None:
            return None
        if not _GIVEN_TOKEN.fullmatch(token := given.get_secret_value().strip()):
            raise ServerError(
                f"{_variable(side)} is not a usable token.",
                "Give at least 32 ASCII characters with no spaces, or unset it to have one made.",
            )
        return token

    def _keep(self, side: Side, token: str) -> str:
        with self._home.store.transaction(durable=True):
            self._home.vault.set_credential(f"token:{side}", token)
        return token


def _new(side: Side) -> str:
    return f"pw_{side}_{secrets.token_urlsafe(32)}"


def _variable(side: Side) -> str:
    return f"PHONEWRIGHT_{side.upper()}_TOKEN"
