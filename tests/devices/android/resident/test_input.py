"""Input is sent once and to the window that was read, and the owner's keyboard always comes back."""

import subprocess
import sys

import pytest
from support.cli import BANK, SHOP, do, shop, taps
from support.resident import installed, ran, sideload
from support.server import eventually

from phonewright.devices.android import keyboard
from phonewright.devices.android.resident import typing
from phonewright.devices.android.resident.device import ResidentDevice
from phonewright.devices.android.resident.helpers import KEYBOARD
from phonewright.sim.android import apk
from phonewright.sim.core.phone import PINYIN_KEYBOARD, STOCK_KEYBOARD

WORDS = "Zoë 你好 🙂"
OWNERS = (STOCK_KEYBOARD, STOCK_KEYBOARD)
DIES_WHILE_TYPING = """
import os, phonewright
from phonewright.devices.android import keyboard
keyboard.cursor_commands = lambda *given: os._exit(9)
phonewright.connect("sim").type_text("你好", label="Search the shop")
"""


def keyboards(sim):
    settings = sim.state()["settings"]
    return settings["default_input_method"], settings["enabled_input_methods"]


def broadcasts(sim):
    return [words[3] for words in ran(sim, "am") if words[1] == "broadcast"]


@pytest.fixture
def before_sending(monkeypatch):
    def arrange(event):
        prepare = ResidentDevice.prepare

        def once(device, what):
            monkeypatch.setattr(ResidentDevice, "prepare", prepare)
            event()
            return prepare(device, what)

        monkeypatch.setattr(ResidentDevice, "prepare", once)

    return arrange


def test_a_risky_tap_still_waits_for_the_owner(fast, sim, cli):
    fast.tap("Green tea")
    asked = fast.tap("Buy now")
    assert asked.status == "pending" and shop(sim)["orders"] == []
    do(cli, f"approve {asked.approval_id}")
    assert fast.tap("Buy now").status == "done" and shop(sim)["orders"] == ["Green tea"]


def test_a_tap_whose_answer_is_lost_is_not_sent_again(fast, sim):
    sim.fault("cut_after", "input tap", times=1)
    assert fast.tap("Add", inside="Green tea").status == "unknown" and shop(sim)["basket"] == ["Green tea"]


@pytest.mark.parametrize("android", [8, 14])
def test_a_dialog_that_comes_after_the_read_is_not_tapped(android, fast, sim, before_sending):
    sim.configure(android=android)
    before_sending(lambda: sim.pop_up("Offer", "Subscribe?", "Yes"))
    assert fast.tap(at=(540, 1300)).status == "failed" and taps(sim) == []


def test_text_is_not_sent_to_a_dialog_that_comes_after_the_read(fast, sim, before_sending):
    fast.tap(label="Search the shop")
    before_sending(lambda: sim.pop_up("Offer", "Subscribe?", "Yes"))
    assert fast.type_text(WORDS).status == "failed" and broadcasts(sim) == [] and keyboards(sim) == OWNERS


@pytest.mark.parametrize("has_adb_keyboard", [False, True])
def test_the_helper_types_any_language(has_adb_keyboard, fast, sim):
    sim.configure(adb_keyboard=has_adb_keyboard)
    fast.type_text("old", label="Search the shop")
    assert fast.type_text(WORDS).status == fast.type_text("é", append=True).status == "done"
    assert sim.state()["fields"]["search"] == f"{WORDS}é"
    assert broadcasts(sim) == [KEYBOARD.package] * 2 and keyboards(sim) == OWNERS


def test_it_takes_ascii_past_a_pinyin_keyboard(fast, sim, device):
    sim.configure(adb_keyboard=False)
    device.shell.script(f"ime enable {PINYIN_KEYBOARD}; ime set {PINYIN_KEYBOARD}")
    assert fast.type_text("Espresso", label="Search the shop").status == "done"
    assert sim.state()["fields"]["search"] == "Espresso" and keyboards(sim)[0] == PINYIN_KEYBOARD


def test_a_secret_reaches_the_field_and_no_log(fast, sim, cli, device, home):
    assert cli("secret", "set", "word", stdin="s3sämé-ouvre").code == 0
    fast.open_app(BANK)
    typed = fast.type_secret("word", label="Customer number")
    if typed.status == "pending":
        do(cli, f"approve {typed.approval_id}")
        typed = fast.type_secret("word", label="Customer number")
    assert typed.status == "done" and "s3sämé-ouvre" in sim.state()["fields"].values()
    kept = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
    said = f"{typed}{device.shell.run('logcat', '-d').text}".encode()
    assert not any(form in kept + said for form in ("s3sämé".encode(), b"czNzw6Rtw6k"))


@pytest.mark.parametrize("has_adb_keyboard", [False, True])
def test_a_keyboard_that_was_replaced_is_never_selected(has_adb_keyboard, fast, sim, device):
    sim.configure(adb_keyboard=has_adb_keyboard)
    sideload(device, apk.sample(KEYBOARD.package, version=2))
    typed = fast.type_text(WORDS, label="Search the shop")
    assert "not the file that was installed" in typed.notes[-1] and typing.IME not in str(ran(sim, "ime"))
    assert (typed.status, broadcasts(sim)) == (("done", [keyboard.PACKAGE]) if has_adb_keyboard else ("failed", []))


def test_text_that_cannot_be_typed_leads_to_the_helper(phone, sim):
    sim.configure(adb_keyboard=False)
    phone.open_app(SHOP)
    assert "`phonewright resident on`" in phone.type_text(WORDS, label="Search the shop").error.remedy


def test_the_phone_puts_the_keyboard_back_when_we_die(really_on, phone, sim):
    phone.open_app(SHOP)
    phone.close()
    assert subprocess.run([sys.executable, "-c", DIES_WHILE_TYPING]).returncode == 9
    assert ["ime", "set", typing.IME] in sim.commands()
    eventually(lambda: keyboards(sim) == OWNERS)


@pytest.mark.parametrize("command", ["tap Shop", "resident off"])
def test_after_a_restart_of_the_phone_the_next_command_does(command, turned_on, sim, cli, device):
    note = f"echo {STOCK_KEYBOARD} disable {typing.IME} > {keyboard.UNDO_FILE}"
    device.shell.script(f"{note}; ime enable {typing.IME}; ime set {typing.IME}")
    assert "draws no keys" in cli("doctor").out
    do(cli, command)
    assert keyboards(sim) == OWNERS and bool(installed(sim)) == (command == "tap Shop")
