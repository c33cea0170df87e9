"""The gate's promises, on each platform."""

import re
import threading
from contextlib import contextmanager
from io import BytesIO

import pytest
from PIL import Image
from support.cli import BANK, SHOP, do
from support.first_uses import allow_codes
from support.platforms import inside, kinds

import phonewright
from phonewright.config import load_settings
from phonewright.devices.discovery import open_device
from phonewright.devices.inputs import Text
from phonewright.devices.protocol import Message
from phonewright.errors import CannotType
from phonewright.gate.home import Home

PIN = "tR7kq9Zx"
OTHERS = ["ios:sim", "hdc:sim"]
SETTINGS = {"ios:sim": "com.apple.Preferences", "hdc:sim": "com.huawei.hmos.settings"}


@pytest.fixture(params=OTHERS)
def serial(request):
    return request.param


@pytest.fixture
def remote(sim, serial):
    return inside(sim, serial)


@pytest.fixture
def phone(remote, serial):
    with phonewright.connect(serial, check=False) as session:
        yield session


def bank(remote):
    return remote.state()["apps"][BANK]


@contextmanager
def forwarding(remote):
    """Only Android's texts can be read. On the others, something of the owner's passes them on."""
    stop, seen = threading.Event(), {"", bank(remote)["code"]}

    def forward():
        with Home(load_settings()) as home:
            while remote.serial != "sim" and not stop.wait(0.1):
                if (code := bank(remote)["code"]) not in seen:
                    seen.add(code)
                    home.inbox.add([Message(code, "HarbourBank", f"Your Harbour Bank code is {code}.", age=0)])

    (thread := threading.Thread(target=forward)).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@pytest.mark.parametrize(
    ("serial", "build"), [("sim", {}), ("ios:sim", {}), ("ios:sim", {"ios_scale": 2}), ("hdc:sim", {})]
)
def test_the_bank_task_is_recorded_and_replayed(cli, remote, serial, build, home, monkeypatch):
    allow_codes()
    remote.configure(**build)
    monkeypatch.setenv("ANDROID_SERIAL", serial)
    monkeypatch.setenv("PHONEWRIGHT_REUSE_READ_SECONDS", "1")
    cli("secret", "set", "bank_pin", "--app", BANK, stdin=PIN)
    do(cli, "routine record pay")
    with forwarding(remote), phonewright.connect(check=False) as phone:
        results = [
            phone.open_app("Bank"),
            phone.type_text("40211873", label="Customer number"),
            phone.type_secret("bank_pin", label="PIN"),
            phone.tap("Log in"),
            phone.wait_for_otp(enter=True, label="Code"),
            phone.tap("New transfer"),
            phone.type_text("Ada Lovelace", label="Recipient"),
            phone.type_text("25.00", label="Amount"),
        ]
        assert [str(each) for each in results if each.status != "done"] == []
        asked = phone.tap("Send")
        assert (asked.status, bank(remote)["transfers"]) == ("pending", [])
        do(cli, f"approve {asked.approval_id}")
        assert "Transfer sent" in phone.tap("Send").screen
    first_code, routine = bank(remote)["code"], do(cli, "routine stop --json").json["code"]
    do(cli, "routine approve pay --yes")

    with forwarding(remote):
        run = cli("routine", "run", "pay", "--param", "amount=31.50", "--json")
    assert (run.json["status"], len(bank(remote)["transfers"])) == ("pending", 1), run.out
    do(cli, f"approve {run.json['approval_id']}")
    resumed = do(cli, "routine resume pay --json")

    assert bank(remote)["transfers"] == [{"to": "Ada Lovelace", "amount": amount} for amount in ("25.00", "31.50")]
    assert bank(remote)["pin"] == PIN
    said = "".join([routine, run.out, resumed.out, do(cli, "trace --json").out, *map(str, results)])
    stored = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert PIN.encode() not in said.encode() + stored
    assert not re.search(rf"(?<![\w.])({first_code}|{bank(remote)['code']})\b", said)


def test_settings_is_neither_opened_nor_read_nor_driven(phone, remote, serial):
    assert [phone.open_app(name).error.code for name in ("Settings", SETTINGS[serial])] == ["app_blocked"] * 2
    assert remote.inputs() == []
    by_its_icon = phone.tap("Settings")
    assert "Wi-Fi" not in by_its_icon.screen
    assert [each.error.code for each in (phone.tap(at=(500, 600)), phone.screenshot())] == ["app_blocked"] * 2
    assert kinds(remote) == [("tap", "Settings")]


@pytest.mark.parametrize(("serial", "fault"), [("ios:sim", ""), ("ios:sim", "alert_not_in_tree"), ("hdc:sim", "")])
def test_a_permission_is_left_to_the_owner(phone, remote, fault):
    phone.open_app(SHOP)
    if fault:
        remote.fault(fault)
    phone.tap("Find a store")
    remote.clear_log()
    results = [phone.tap(at=(540, 1150)), phone.key("back")]
    assert [(each.status, bool(each.handoff_id)) for each in results] == [("pending", True)] * 2
    assert "access this device's location" in results[0].message
    assert remote.inputs() == []


def test_an_apps_own_dialog_is_judged_and_not_handed_over(phone, remote):
    remote.configure(rating_prompt=True)
    phone.open_app(SHOP)
    phone.tap("Rewards")
    assert phone.tap("Not now").status == "done"


def test_a_broken_link_is_unknown_and_the_tap_is_not_repeated(phone, remote, serial):
    remote.fault("cut_after", "/actions" if serial == "ios:sim" else "uiInput click", 1)
    assert phone.tap("Shop").status == "unknown"
    assert kinds(remote) == [("tap", "Shop")]


def test_gestures_and_keys_land(phone, remote):
    phone.open_app(SHOP)
    phone.tap("Catalogue")
    assert phone.scroll_until("Mint syrup").status == phone.tap("Mint syrup").status == "done"
    assert "All products" in phone.key("back").screen
    phone.key("home")
    remote.clear_log()
    results = [phone.drag({"text": "Shop"}, {"text": "Bank"}), phone.key("volume_up"), phone.long_press("Bank")]
    assert [each.status for each in results] == ["done"] * 3
    assert kinds(remote) == [("drag", "Shop"), ("key", "VOLUME_UP"), ("tap", "Bank")]
    assert "simulated page" in phone.open_url("https://example.com/?a=1&b='2'").screen
    assert remote.inputs()[-1]["url"] == "https://example.com/?a=1&b='2'"


def test_a_sleeping_phone_is_woken_and_one_with_a_passcode_is_left_alone(phone, remote):
    remote.sleep()
    assert phone.tap("Shop").status == "done"
    remote.configure(lock_pin="2468")
    remote.sleep()
    locked = phone.tap("Rewards")
    assert (locked.error.code, remote.state()["wrong_pins"]) == ("locked", 0)


def test_what_the_phone_lacks_is_named_and_nothing_is_sent(phone, remote):
    errors = [each.error for each in (phone.shell("id"), phone.key("recents"))]
    assert [error.code for error in errors] == ["unsupported"] * 2
    assert [error.details for error in errors] == [{"capability": "shell"}, {"key": "recents"}]
    assert remote.inputs() == []


def test_a_carriage_return_cannot_submit_a_form_unjudged(phone, remote):
    phone.open_app(BANK)
    remote.clear_log()
    with pytest.raises(CannotType), open_device(load_settings(), phone.serial).prepare(Text("1234\r")):
        pass
    assert remote.inputs() == []


def test_a_code_in_messages_is_hidden_and_the_keyboards_suggestions_are_never_shown(phone, remote):
    remote.sms("HarbourBank", "Your code is 482913.")
    assert "482913" not in phone.open_app("Messages").screen
    phone.open_app(BANK)
    phone.tap(label="Customer number")
    seen = phone.observe(screenshot=True)
    keyboard = Image.open(BytesIO(seen.screenshot.read_bytes())).crop((0, 1500, 1080, 2400))
    assert ("482913" in seen.screen, "qwerty" in seen.screen, len(keyboard.getcolors())) == (False, False, 1)


def test_autonomous_mode_is_only_for_a_virtual_phone(phone, remote, policy):
    policy('mode = "autonomous"')
    phone.open_app(SHOP)
    phone.tap("Green tea")
    remote.configure(emulator=False)
    assert phone.tap("Buy now").status == "pending"
    remote.configure(emulator=True)
    assert phone.tap("Buy now").status == "done"
