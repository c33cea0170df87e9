"""Takes the phone, runs each check, and leaves the phone on its home screen."""

import time
from collections.abc import Callable
from contextlib import suppress
from unittest import SkipTest

from phonewright.advice import Advice
from phonewright.devices import conformance
from phonewright.devices.android.adb.shell import Shell, line, run_each
from phonewright.devices.android.resident.device import ResidentDevice
from phonewright.devices.conformance import Rig, await_screen, expect, send_input
from phonewright.devices.inputs import Key, Launch, Press, Wake
from phonewright.devices.protocol import Capability, Device, KeepsAwake
from phonewright.errors import DeviceBusy, Interrupted, Locked, PhonewrightError, Unsupported
from phonewright.gate import Owner
from phonewright.gate.lease import Lease
from phonewright.selftest import checks
from phonewright.selftest.held_phone import HeldPhone
from phonewright.selftest.report import Outcome, Report, Verdict, about_this_computer, describe_error, describe_screen
from phonewright.selftest.settings_app import open_search, settings_package

#: Is given each outcome as it comes and, for a failure, the error, which may hold private text.
Listener = Callable[[Outcome, BaseException | None], None]

#: They name the kind of phone. None of them is the owner's to set, or tells two phones of a kind apart.
_PROPERTIES = {
    "maker": "ro.product.manufacturer",
    "model": "ro.product.model",
    "android": "ro.build.version.release",
    "api level": "ro.build.version.sdk",
}
#: Those that reading the screen, typing or holding the phone could leave changed.
_SETTINGS = (
    "secure default_input_method",
    "secure enabled_input_methods",
    "secure enabled_accessibility_services",
    "system accelerometer_rotation",
    "system user_rotation",
    "system screen_off_timeout",
    "global stay_on_while_plugged_in",
)
#: The wait for a screen, as so many times the wait for an element. A slow phone takes seconds over one read.
_PATIENCE = 4


def run_self_test(owner: Owner, device: Device, listener: Listener) -> Report:
    """Raises if the test cannot begin. Whatever happens after that is in the report."""
    home = owner.home
    owner.check_reaches(device.serial)
    if not {Capability.TREE, Capability.INPUT} <= device.capabilities or not (app := settings_package(device)):
        raise Unsupported("The self-test needs a phone that can be read and driven, and that has a Settings app.")
    lease = Lease(home.store, home.recognise(device))
    idle_seconds = home.policy().idle_minutes * 60
    try:
        lease.claim(idle_seconds, home.settings.busy_timeout)
        if any(map(home.recordings.on, home.store.names_of(device.serial))):
            raise DeviceBusy(f"A routine is being recorded on {device.serial}.", Advice.END_RECORDING())
        phone = HeldPhone(device, lease, home.settings.command_timeout * 2)
        phone.confirm()
        if isinstance(device, KeepsAwake):
            device.keep_awake(lambda: not phone.stopped and lease.is_in_use(idle_seconds))
        rig = Rig(device.serial, app, field=None, patience=home.settings.find_timeout * _PATIENCE)
        rig.device = phone
        rig.to_the_form = lambda: open_search(rig)
        return _SelfTest(rig, phone, device, listener).run()
    finally:
        lease.release()


class _SelfTest:
    def __init__(self, rig: Rig, phone: HeldPhone, device: Device, listener: Listener) -> None:
        self._rig = rig
        self._phone = phone
        self._device = device
        self._listener = listener
        self._is_resident = isinstance(device, ResidentDevice) and bool(device.switch.installed())
        self._shell: Shell | None = device.open_shell() if Capability.UPKEEP in device.capabilities else None
        self._report = Report(about_this_computer() | self._about_the_phone())
        self._settings_before = self._read_settings()

    def run(self) -> Report:
        if self._run(self.the_phone_is_awake_and_unlocked):
            self._run(checks.doctor_finds_no_problem)
            self._run(checks.messages_and_players_can_be_listed)
            if self._run(checks.settings_has_a_search_field):
                for check in conformance.CHECKS:
                    self._run(check)
                self._run(checks.text_beyond_ascii_arrives)
                self._run(checks.the_keyboard_is_seen_and_can_be_hidden)
                self._run(checks.a_routine_is_taught_and_replayed)
            # A fresh start of Settings empties its search.
            with suppress(PhonewrightError, KeyboardInterrupt):
                send_input(self._rig, Launch(self._rig.app, fresh=True))
                send_input(self._rig, Press(Key.HOME))
            self._run(self.the_resident_path_was_used)
            self._run(self.no_setting_has_changed)
        self._report.set_timings(self._phone.seconds)
        return self._report

    def the_phone_is_awake_and_unlocked(self, rig: Rig) -> None:
        screen = rig.device.observe()
        if not screen.awake or (screen.locked and not screen.lock_has_pin):
            send_input(rig, Wake())
            screen = await_screen(rig, lambda now: now.awake and (now.lock_has_pin or not now.locked), "it wakes")
        if screen.locked:
            raise Locked("The phone is locked.", Advice.UNLOCK())
        send_input(rig, Press(Key.HOME))

    def the_resident_path_was_used(self, rig: Rig) -> None:
        if not self._is_resident:
            raise SkipTest("it is not on")
        helped, stock = (len(self._phone.seconds.get(kind, ())) for kind in ("resident read", "read"))
        # A nearly empty screen is rightly read both ways.
        expect(helped > stock, f"the snapshot helper makes most reads; it made {helped} of {helped + stock}")

    def no_setting_has_changed(self, rig: Rig) -> None:
        if self._shell is None:
            raise SkipTest("this kind of phone does not show its settings")
        changed = [name for name, value in self._read_settings().items() if value != self._settings_before[name]]
        expect(not changed, f"these are as they were: {', '.join(changed)}")

    def _run(self, check: Callable[[Rig], None]) -> bool:
        """Whether it passed. After a stop, nothing more is tried."""
        if self._phone.stopped:
            return False
        started = time.monotonic()
        verdict: Verdict = "passed"
        failure: BaseException | None = None
        why = []
        try:
            self._phone.confirm()
            check(self._rig)
        except SkipTest as skip:
            verdict, why = "skipped", [str(skip)]
        except KeyboardInterrupt:
            self._phone.stopped = Interrupted("Interrupted.")
        except Exception as error:  # a bug is what the report is for
            failure = error
        if failure := self._phone.stopped or failure:
            verdict, why = "failed", describe_error(failure)
            why += [describe_screen(self._phone.last)] if self._phone.last else []
            why += ["the self-test stopped here"] if self._phone.stopped else []
        outcome = Outcome(check.__name__.replace("_", " "), verdict, round(time.monotonic() - started, 1), why)
        self._report.outcomes.append(outcome)
        self._listener(outcome, failure)
        return verdict == "passed"

    def _about_the_phone(self) -> dict[str, str]:
        about = {
            "driver": type(self._device).__name__,
            "path": "resident" if self._is_resident else "stock",
            "virtual": "yes" if self._device.is_virtual() else "no",
        }
        if self._shell:
            said = run_each(self._shell, *(line("getprop", name) for name in _PROPERTIES.values()))
            about |= {name: value.strip() for name, value in zip(_PROPERTIES, said, strict=True)}
        return about

    def _read_settings(self) -> dict[str, str]:
        if self._shell is None:
            return {}
        return dict(zip(_SETTINGS, run_each(self._shell, *(f"settings get {name}" for name in _SETTINGS)), strict=True))
