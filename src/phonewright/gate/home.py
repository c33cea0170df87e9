"""The one place that wires together what lives in a home folder."""

import json
from collections.abc import Iterable
from typing import Any, Self

from phonewright.config import Settings
from phonewright.devices.protocol import Device, Wireless
from phonewright.inbox.inbox import ANY_SIMULATED, Inbox
from phonewright.inbox.links import host_of
from phonewright.policy.app_access import AppAccess
from phonewright.policy.approvals.notices import Notices
from phonewright.policy.approvals.passphrase import Passphrase
from phonewright.policy.file import load_policy
from phonewright.policy.rules import SETTINGS_APPS, Policy, lists
from phonewright.policy.secrets.masking import CODE_MARK, Scrubber, is_guessable, link_mark, secret_mark
from phonewright.policy.secrets.origin_mask import OriginMask
from phonewright.policy.secrets.origins import Origins
from phonewright.policy.secrets.vault import Vault
from phonewright.store import Cipher, Question, Request, Store
from phonewright.store.processes import Servers
from phonewright.store.requests import Requests
from phonewright.store.routine_approvals import RoutineApprovals
from phonewright.store.screens import Screens
from phonewright.store.trace import Recordings, Trace


class Home:
    """A home folder: its settings, its store, and the objects that own each kind of record."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = store = Store(settings.home)
        self.cipher = Cipher(store)
        self.screens = Screens(store)
        self.trace = Trace(store, self.screens, settings)
        self.recordings = Recordings(store)
        self.routine_approvals = RoutineApprovals(store)
        self.requests = Requests(store)
        self.servers = Servers(store)
        self.vault = Vault(store, self.cipher)
        self.origins = Origins(store, self.cipher, settings.trace_days)
        self.notices = Notices(self.vault)
        self.apps = AppAccess(store)
        self.passphrase = Passphrase(store)
        self.inbox = Inbox(store, self.cipher)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.store.close()

    def policy(self, serial: str = "") -> Policy:
        """The file's, with any settings app that the owner has allowed by command, on this phone or on all."""
        policy = load_policy(self.settings.home)
        named = [app for app in self.apps.allowed(serial) if lists(SETTINGS_APPS, app)]
        return policy.model_copy(update={"allowed_apps": (*policy.allowed_apps, *named)}) if named else policy

    def recognise(self, device: Device) -> str:
        """Its serial, once it is noted which phone a wireless name stands for, so that one lease covers both."""
        if isinstance(device, Wireless):
            own = device.cable_serial()
            if own != (self.store.cable_serials.get(device.serial) or device.serial):
                self.store.cable_serials.set(device.serial, own)
        return device.serial

    def scrubber(self) -> Scrubber:
        """Masks what is too long to guess. Shorter values are masked by their origin, as they are read off a phone."""
        marks = {each.value: each.mark for each in self.origins.entered()}
        marks |= {value: secret_mark(name) for value, name in self.vault.values().items()}
        for link in self.inbox.links():
            marks |= dict.fromkeys([link, link.partition("://")[2]], link_mark(host_of(link)))
        return Scrubber({value: mark for value, mark in marks.items() if not is_guessable(value)})

    def masked_output(self, text: str, more_codes: Iterable[str] = ()) -> str:
        """A log, a file or a command's output, where any app may have echoed what was entered."""
        text = self.scrubber().text(Scrubber(dict.fromkeys(more_codes, CODE_MARK)).text(text))
        return OriginMask(self.origins, None, self.origins.entered(), self.inbox.values()).text(text)

    def note_supplied(self, app: str, text: str, field: str = "") -> None:
        self.origins.note_supplied(app, text, field, self.hidden_values)

    def adopt_secret(self, serial: str, wanted: str, value: str, app: str, *, by_owner: bool) -> str:
        """Keep a password that was typed during the recording on that phone. A new one is noted with the recording."""
        with self.store.transaction():
            known = {secret.name for secret in self.vault.all()}
            if (name := self.vault.adopt(wanted, value, app, by_owner=by_owner)) not in known:
                stored = {name: self.cipher.digest(self.vault.get(name).sealed.decode())}
                self.recordings.note(serial, secrets=self.recordings.notes(serial).secrets | stored)
        return name

    def hidden_values(self) -> set[str]:
        return {*self.vault.values(), *self.inbox.values(), *(each.value for each in self.origins.entered())}

    def ask(self, question: Question, details: dict[str, Any]) -> Request:
        """Put a new question to the owner. It is stored before anyone is told, so a failed notice loses nothing."""
        # A path, a package or a digest that happens to hold a secret's letters must stay usable.
        ours = {name: value for name, value in details.items() if name in ("app", "screenshot") or name[0] == "_"}
        return self.announce(self.requests.add(question, self.scrubber().data(details) | ours))

    def announce(self, request: Request) -> Request:
        """Send the notice for an open request, unless one has already gone."""
        if request.state == "open" and not request.notified:
            answer = f"Answer with: phonewright approve {request.id} (or deny)"
            lines = [*([f"Phone: {request.serial}"] if request.serial else []), *request.lines(), answer]
            # It holds no token: whoever reads the notice still has to be signed in.
            lines += [f"{url}/panel/requests/{request.id}"] if (url := self.servers.url()) else []
            if any(self.notices.send(f"Phonewright: {request.title}", "\n".join(lines))):
                self.requests.mark_notified(request)
        return request

    def check_mail(self, max_age: float) -> None:
        if stored := self.vault.credential("mailbox"):
            from phonewright.inbox.mail import Mailbox, fetch_mail

            self.inbox.add(fetch_mail(Mailbox(**json.loads(stored)), max_age), self.phones_fed_by("mailbox"))

    def phones_fed_by(self, source: str) -> str | None:
        """What the inbox files a source's codes under."""
        return ANY_SIMULATED if self.store.simulator_sources.get(source) else None
