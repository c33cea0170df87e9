"""The policy, applied to one phone: what may be read, what may be sent, and what must be asked."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Literal
from urllib.parse import unquote_plus

from phonewright.devices.backends import is_simulated
from phonewright.devices.inputs import (
    Command,
    HideKeyboard,
    Input,
    Key,
    Launch,
    OpenLink,
    Press,
    Stroke,
    Text,
    Touch,
    Wake,
)
from phonewright.devices.protocol import Device
from phonewright.errors import (
    AppBlocked,
    AppNotAllowed,
    DeviceError,
    LinkNotAllowed,
    ObserveOnly,
    Unsupported,
    UsageError,
)
from phonewright.gate.approver import ApprovalSpec, Approver
from phonewright.gate.home import Home
from phonewright.gate.hooks import Hooks
from phonewright.gate.input_checks import FieldRules, risk_of
from phonewright.gate.lease import Lease
from phonewright.gate.owner import Owner
from phonewright.gate.screen_reader import ScreenReader
from phonewright.policy import forbidden_numbers
from phonewright.policy.app_access import Access
from phonewright.policy.budget import Budget
from phonewright.policy.risk.inputs import Risk
from phonewright.policy.risk.lexicon import lexicon
from phonewright.policy.rules import Policy, Restriction, Restrictions, Rules, lists
from phonewright.policy.shell_commands import check_command
from phonewright.screen import Element, Flag, Role, Screen, element_at, quote
from phonewright.screen.browsers import is_browser, site_of
from phonewright.screen.images import ocr
from phonewright.store import Decision, Entry, Request
from phonewright.store.state import AllowedUse

#: Keys that the system takes before any app sees them.
SYSTEM_KEYS = frozenset(map(Key, "home wake sleep power volume_up volume_down mute play_pause next previous".split()))
# Vendors change the package and the class, but keep the end of the id.
_PERMISSION_BUTTON = re.compile(r"permission_(allow|deny|no_upgrade)\w*button\w*")
_PERMISSION_DIALOG = "permission dialog"


class PolicyEnforcer:
    """Decides, for one caller on one phone, whether an input is sent, refused, or put to the owner."""

    def __init__(
        self, home: Home, device: Device, lease: Lease, restrictions: Restrictions, owner: Owner | None
    ) -> None:
        self._home = home
        self._device = device
        self._restrictions = restrictions
        self._owner = owner
        self.rules = Rules(Policy(mode="observe"), by_owner=bool(owner))
        self.hooks = Hooks()
        self.reader = ScreenReader(
            home, device, lease, self.access, self._limits_apps, lambda cost, seconds: self.hooks.spent(cost, seconds)
        )
        self.approver = Approver(home, device.serial, self.reader)
        self.fields = FieldRules(home, device.serial, self.reader)
        self.budget = Budget(home.store, device.serial, restrictions)

    def refresh(self) -> None:
        self.rules = self.rules_now()

    def rules_now(self) -> Rules:
        policy = self._home.policy(self._device.serial)
        return replace(self._restrictions.over(policy), by_owner=self.rules.by_owner)

    def narrow(self, restriction: Restriction) -> None:
        self._restrictions.add(restriction, self._home.policy(self._device.serial))

    def access(self, app: str) -> Access:
        return self._home.apps.of(app, self._device.serial, self.rules, self._device.system_surfaces)

    def _limits_apps(self) -> bool:
        return bool(self.rules.policy.blocked_apps or self.rules.app_lists or self.rules.policy.ask_before_apps)

    def admit(self, app: str) -> None:
        """Raises unless the app may be read and driven."""
        access = self.access(app)
        if access == "blocked" and not lists(self.rules.policy.blocked_apps, app):
            remedy = "If the task needs it, ask the owner, who can lift this. Otherwise press Home or open another app."
            raise AppBlocked(f"{app} is the phone's settings, which are blocked until the owner allows them.", remedy)
        if access == "blocked":
            raise AppBlocked(f"The owner has blocked {app}.", "Press Home or open another app.")
        if access == "excluded":
            allowed = " and ".join(", ".join(apps) or "no app" for apps in self.rules.app_lists) or "known apps"
            raise AppNotAllowed(
                f"{app or 'An unknown app'} is outside this work, which is limited to {allowed}.",
                "Open an allowed app.",
            )
        if access == "unasked":
            self.approver.for_app(app, self.rules.policy)

    def check_may_act(self) -> None:
        if self.rules.mode == "observe":
            raise ObserveOnly(
                "The mode is observe, so nothing is sent to the phone.", "Only the owner can change that."
            )
        if not self.rules.by_owner:
            self.budget.check(self.rules.policy)

    def clear(
        self,
        screen: Screen,
        what: Input,
        entry: Entry,
        field: Element | None = None,
        typed: str = "",
        objection: str = "",
        caution: str | None = None,
    ) -> Request | None:
        """Raises unless the input may be sent. Returns the owner's grant where it took one.

        An `objection` says that a routine's text or command lies outside what was approved. A `caution` is the
        caller's own reason for asking.
        """
        if isinstance(what, Launch):
            self.admit(what.app)
        elif isinstance(what, OpenLink):
            self.check_link(what.url)
            # An app that has yet to be asked about pauses on arrival instead.
            if (app := self._device.app_for_link(what.url)) and self.access(app) in ("blocked", "excluded"):
                self.admit(app)
        elif isinstance(what, Command):
            self._check_command(what.line)
        elif not (isinstance(what, Wake | HideKeyboard) or (isinstance(what, Press) and what.key in SYSTEM_KEYS)):
            self.admit(screen.app)
            self._check_not_withheld(what)
            self._leave_permissions_to_owner(screen)
            self.fields.check_input(screen, what, field)
        if objection and isinstance(what, Text | Command):
            entry.log(Decision("risky", objection))
            return self.approver.for_input(screen, what, Risk(objection, field), self.rules.policy, typed)
        risk = risk_of(screen, self.reader.unmasked(screen), what, lexicon(self.rules.policy.risk), field)
        if risk is None and field is None and isinstance(what, Touch | Stroke):
            risk = self.hooks.remembered_risk(lexicon(self.rules.policy.risk))
        if caution and isinstance(what, Touch):
            reasons = [*([risk.reason] if risk else []), f"the caller marks it as sensitive: {quote(caution)}"]
            risk = replace(risk or Risk("", element_at(screen, what.point)), reason=", and ".join(reasons))
            return self.decide(screen, what, risk, entry, must_ask=True)
        return self.decide(screen, what, risk, entry, typed) if risk else None

    def decide(
        self, screen: Screen, what: Input, risk: Risk, entry: Entry, typed: str = "", must_ask: bool = False
    ) -> Request | None:
        entry.log(Decision("risky", risk.reason))
        if self.rules.by_owner:
            return None
        policy = self.rules.policy
        scope = self.hooks.scope
        if risk.blind:
            screen = ocr.without_text(screen)
        if scope and isinstance(what, Command) and what.line in scope.commands:
            entry.log(Decision("allowed", f"the owner approved {scope.routine} with this command in it"))
            return None
        if self.hooks.doubt:
            risk = Risk(f"{risk.reason}, and {self.hooks.doubt}", risk.control, risk.blind)
            return self.approver.for_input(screen, what, risk, policy, typed)
        # A dump that failed is not an app without a tree: a payment page's countdown does that.
        is_treeless = risk.blind and not screen.unreadable
        if is_treeless and not must_ask and self._home.apps.may_tap_blind(screen.app, self._device.serial):
            entry.log(Decision("allowed", "the owner allows blind taps in this app"))
            return None
        if self.rules.mode == "autonomous" and not must_ask:
            if self._device.is_virtual():
                entry.log(Decision("allowed", "autonomous mode on a virtual phone"))
                return None
            risk = Risk(f"{risk.reason} (autonomous mode is only for virtual phones)", risk.control, risk.blind)
        if (grant := self.approver.for_input(screen, what, risk, policy, typed, scope)) is None:
            entry.log(
                Decision(
                    "allowed", f"the owner's {'approval of the list' if scope and scope.row else 'standing consent'}"
                )
            )
        return grant

    def clear_use(
        self, screen: Screen, kind: Literal["secret", "code"], name: str, app: str, *, is_bound: bool, is_real: bool
    ) -> str | None:
        """Raises unless a secret, or a sender's code, may go into this app or site.

        Returns why the owner must be asked this time too, where a yes could not be remembered.
        """
        self.admit(screen.app)
        site = site_of(screen)
        in_browser = is_browser(screen) or self._is_default_browser(screen)
        if is_bound and not in_browser:
            return None
        doubt = None
        if in_browser and not site:
            doubt = "the browser does not show which site this is"
        elif not (name and app):
            doubt = "its sender is not known" if app else "the app is not known"
        on_simulator = is_simulated(self._device.serial)
        use = AllowedUse(kind, name, app.lower(), site, on_simulator, needs_proof=on_simulator and is_real)
        if doubt and not use.needs_proof:
            return doubt
        if self._owner:
            self._owner.allow_use(use)
        elif not (
            self._home.store.allowed_uses.get(use.key)
            or (self.rules.mode == "autonomous" and self._device.is_virtual())
        ):
            self.approver.for_use(screen, use)
        return doubt

    def _is_default_browser(self, screen: Screen) -> bool:
        with suppress(DeviceError, Unsupported):
            has_page = any(node.role is Role.WEB for node in screen.nodes) or bool(screen.gap)
            return has_page and self._device.app_for_link("https://example.invalid/") == screen.app
        return False

    def clear_change(self, change: ApprovalSpec, entry: Entry) -> Request | None:
        if change.asks == "never":
            return None
        entry.log(Decision("risky", change.reason))
        if self.rules.by_owner:
            return None
        if change.asks == "guarded" and self.rules.mode == "autonomous" and self._device.is_virtual():
            entry.log(Decision("allowed", "autonomous mode on a virtual phone"))
            return None
        return self.approver.for_change(change, entry.serial)

    def check_link(self, url: str) -> None:
        scheme = re.fullmatch(r"([a-z][a-z0-9+.-]*):[^\x00-\x1f]+", url, re.I)
        if scheme is None:
            raise UsageError("That is not a link.", "Start it with its scheme, as in https://example.com.")
        if scheme[1].lower() not in ("http", "https", *self.rules.policy.link_schemes):
            raise LinkNotAllowed(
                f"{scheme[1]}: links are not allowed.", "The owner can add the scheme to link_schemes in policy.toml."
            )
        forbidden_numbers.refuse_forbidden(unquote_plus(url))

    def _check_not_withheld(self, what: Input) -> None:
        """A notification has buttons of its app's, and a swipe across dismisses it. One up or down only scrolls."""
        is_across = isinstance(what, Stroke) and abs(what.end[0] - what.start[0]) >= abs(what.end[1] - what.start[1])
        point = (
            what.point if isinstance(what, Touch) else what.start if isinstance(what, Stroke) and is_across else None
        )
        if point and any(box.holds(point) for box in self.reader.withheld):
            raise AppBlocked("That notification may belong to an app that is not allowed.", "Leave it to the owner.")

    def _leave_permissions_to_owner(self, screen: Screen) -> None:
        if not is_permission_dialog(screen):
            if any(request.subject == _PERMISSION_DIALOG for request in self._home.requests.open()):
                self._home.requests.withdraw("handoff", self._device.serial, _PERMISSION_DIALOG)
            return
        asked = " ".join(element.name for element in screen.elements if not element.is_control)
        while True:
            # A finished handoff returns; with the dialog still there, the next round asks again.
            self.approver.for_hand(f"Answer the phone's permission dialog: {asked}", screen, _PERMISSION_DIALOG)

    def _check_command(self, line: str) -> None:
        check_command(line)
        forbidden_numbers.refuse_forbidden(line)
        if self.rules.app_lists:
            raise AppNotAllowed("This work is limited to certain apps, and a shell command cannot be.")
        for word in re.findall(r"\w+(?:\.\w+)+", re.sub(r"""["'\\]""", "", line)):
            if self.rules.blocks(word):
                raise AppBlocked(f"The owner has blocked {word}.")


def is_permission_dialog(screen: Screen) -> bool:
    is_controller = screen.app.endswith(".permissioncontroller")
    return is_controller or any(Flag.PERMISSION in n.flags or _PERMISSION_BUTTON.fullmatch(n.id) for n in screen.nodes)
