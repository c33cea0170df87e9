"""The PIN that unlocks one phone for its schedules. It is kept apart from the secrets that an agent can type."""

from phonewright.errors import SecretError
from phonewright.gate.home import Home


class LockPin:
    """One phone's lock-screen PIN, which gets a single try until the owner allows another."""

    FAILED = (
        "its PIN will not be tried again",
        "Store the right one with `phonewright schedule pin set`, "
        "or allow one more try with `phonewright schedule pin retry`.",
    )

    def __init__(self, home: Home, serial: str) -> None:
        self._home = home
        self._serial = serial
        self._purpose = f"unlock {serial}"

    @property
    def is_set(self) -> bool:
        return self._home.vault.credential(self._purpose) is not None

    def set(self, pin: str | None) -> None:
        if pin and pin.strip().isdecimal():
            # `echo 2468 | ...` on Windows adds a space, which would cost the one try.
            pin = pin.strip()
        if pin is not None and not (len(pin.strip()) >= 4 and pin.isascii() and pin.isprintable()):
            raise SecretError(
                "A lock screen's PIN or password has at least four characters, all of them plain ASCII.",
                "A pattern cannot be entered.",
            )
        self._home.vault.set_credential(self._purpose, pin)
        self.allow_another_try()

    def problem(self) -> tuple[str, str] | None:
        """Why it cannot be tried, and the remedy."""
        if not self.is_set:
            return "no PIN is stored for it", "The owner can store one with `phonewright schedule pin set`."
        if self._home.store.unlock_tried.get(self._serial):
            return f"the last try failed, so {self.FAILED[0]}", self.FAILED[1]
        return None

    def value(self) -> str:
        return self._home.vault.credential(self._purpose) or ""

    def spend_try(self) -> None:
        """The try counts as failed from before it is made, so that a crash cannot bring a second."""
        with self._home.store.transaction(durable=True):
            self._home.store.unlock_tried.set(self._serial, True)

    def allow_another_try(self) -> None:
        self._home.store.unlock_tried.set(self._serial, None)
