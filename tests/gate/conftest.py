"""The owner's side of a test, and phones that already show something worth guarding."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from support.first_uses import allow_codes
from support.phone_state import SHOP, must

from phonewright.config import load_settings
from phonewright.devices.android.device import AndroidDevice
from phonewright.devices.discovery import open_device
from phonewright.gate.gate import Gate
from phonewright.gate.home import Home
from phonewright.gate.owner import Owner
from phonewright.gate.session import WaitOptions
from phonewright.phone import Phone


@pytest.fixture
def owner(home):
    """On a connection to the store of its own, as in another terminal."""
    with Home(load_settings()) as opened:
        yield Owner(opened, ask_passphrase=str)


@pytest.fixture
def connect(sim):
    """Opens one more caller. `on_request` runs at the moment that it starts to wait for the owner."""
    with ExitStack() as stack:

        def open_phone(wait=0, on_request=None):
            settings = load_settings()
            gate = Gate(Home(settings), open_device(settings, "sim"), WaitOptions(wait, on_request))
            return stack.enter_context(Phone(gate, check=False))

        yield open_phone


@pytest.fixture
def when_asked(owner):
    """Has the owner react, from another thread, to the next request that opens."""

    def watch(react):
        deadline = time.monotonic() + 60
        while not (waiting := owner.home.requests.open()):
            assert time.monotonic() < deadline, "the owner was never asked"
            time.sleep(0.02)
        react(waiting[0])

    watchers = []
    with ThreadPoolExecutor() as pool:
        yield lambda react: watchers.append(pool.submit(watch, react))
    for watcher in watchers:
        watcher.result()


@pytest.fixture
def just_before_input(monkeypatch):
    """Has something happen when an input has been judged, and is about to be sent."""

    def arrange(event):
        prepare = AndroidDevice.prepare

        def after_event(device, what):
            event()
            return prepare(device, what)

        monkeypatch.setattr(AndroidDevice, "prepare", after_event)

    return arrange


@pytest.fixture
def skip_minutes(monkeypatch):
    """Moves this process's clocks on."""

    def skip(minutes):
        for name in ("time", "monotonic"):
            monkeypatch.setattr(time, name, lambda clock=getattr(time, name): clock() + minutes * 60)  # noqa: B008

    return skip


@pytest.fixture
def product(phone, sim):
    """A caller at a product's page, where "Buy now" is risky and "Add to basket" is not."""
    must(phone.open_app(SHOP), phone.tap("Green tea"))
    sim.clear_log()
    return phone


@pytest.fixture
def bank(phone, sim):
    """A caller that has signed in to the bank."""
    allow_codes()
    must(
        phone.open_app("com.example.bank"),
        phone.type_text("40211873", label="Customer number"),
        phone.type_text("tulip-5831", label="PIN"),
        phone.tap("Log in"),
        phone.wait_for_otp(enter=True, label="Code"),
    )
    sim.clear_log()
    return phone


@pytest.fixture
def transfer(bank, sim):
    """A transfer of $25 to Alice that only needs sending."""
    must(
        bank.tap("New transfer"),
        bank.type_text("Alice", label="Recipient"),
        bank.type_text("25", label="Amount"),
        bank.hide_keyboard(),
    )
    sim.clear_log()
    return bank
