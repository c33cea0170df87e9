"""What is particular to driving an iPhone."""

import socket
from functools import partial

import pytest
import wda
from support.cli import BANK, SHOP, do
from support.platforms import kinds

import phonewright
from phonewright.config import load_settings
from phonewright.devices.discovery import open_device
from phonewright.devices.inputs import Text, Touch
from phonewright.devices.ios.wda import _client
from phonewright.errors import LinkLost
from phonewright.screen.dumps import read_dump


@pytest.mark.parametrize("scale", [2, 2.88])
def test_a_tap_lands_on_its_pixel_at_any_scale(phone, iphone, scale):
    iphone.configure(ios_scale=scale)
    assert "1080x2400" in phone.observe().screen
    phone.tap(at=(1000, 2000))
    (tap,) = iphone.inputs()
    assert (tap["x"], tap["y"]) == pytest.approx((1000, 2000), abs=1.5)


@pytest.mark.outside
@pytest.mark.parametrize("scale", [2, 3])
def test_facebook_wda_drives_the_stand_in(iphone, url, scale):
    iphone.configure(ios_scale=scale)
    client = wda.Client(url)
    assert client.status()["ready"]
    app = client.session(BANK)
    assert (app.scale, tuple(app.window_size())) == (scale, (1080 // scale, 2400 // scale))
    assert client.screenshot().size == (1080, 2400)
    app(className="TextField").get().set_text("40211873")
    app(className="SecureTextField").get().tap()
    app.send_keys("7391")
    assert [each.name for each in read_dump(app.source().encode()).elements][-3:] == [
        "Customer number",
        "PIN",
        "Log in",
    ]
    app.tap(*app(label="Log in").get().bounds.center)
    assert iphone.state()["apps"][BANK]["pin"] == "7391"
    app.app_launch(SHOP)
    app(label="Find a store", className="Cell").get().tap()
    assert (client.app_current()["bundleId"], app.alert.buttons()[-1]) == ("com.apple.springboard", "Don't allow")
    app.alert.dismiss()
    client.home()
    client.lock()
    assert (app.alert.exists, client.locked()) == (False, True)


def test_a_read_recovers_from_an_ended_session(phone, iphone):
    phone.observe()
    iphone.fault("evicted", "/source", 1)
    assert phone.tap("Shop").status == "done"
    assert kinds(iphone) == [("tap", "Shop")]


def test_input_that_meets_an_ended_session_fails_and_is_not_sent_again(phone, iphone):
    iphone.fault("evicted", "/actions", 1)
    result = phone.tap("Shop")
    assert (result.status, result.touched, iphone.inputs()) == ("failed", False, [])
    assert sum(target.endswith("/actions") for _, target in iphone.commands()) == 1
    assert phone.tap("Shop").status == "done"


def test_text_that_is_stopped_after_the_field_was_cleared_is_in_doubt(phone, iphone):
    phone.open_app(BANK)
    phone.type_text("123", label="Customer number")
    iphone.fault("evicted", "/wda/keys", 1)
    assert phone.type_text("456", label="Customer number").status == "unknown"
    assert iphone.state()["fields"]["customer"] == ""


@pytest.mark.outside
def test_another_clients_session_is_shared_and_stops_accepting_alerts(phone, url):
    other = wda.Client(url).session()
    other.appium_settings({"defaultAlertAction": "accept"})
    session = other.session_id
    phone.observe()
    assert (wda.Client(url).status()["sessionId"], other.appium_settings()["defaultAlertAction"]) == (session, "")


def test_a_slow_tree_is_given_up_for_a_picture_and_a_tap_on_it_asks(iphone, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_COMMAND_TIMEOUT", "3")
    with phonewright.connect("ios:sim", check=False) as phone:
        phone.open_app(SHOP)
        iphone.clear_log()
        iphone.fault("slow_tree", "1.3")
        seen = phone.observe()
        assert ("took too long" in seen.screen, seen.screenshot.exists()) == (True, True)
        assert iphone.state()["counts"]["tree_reads"] == 1
        assert (phone.tap(at=(500, 900)).status, iphone.inputs()) == ("pending", [])


def test_the_keyboard_is_never_hidden_by_pressing_return(phone, iphone):
    phone.open_app(BANK)
    phone.type_text("7391", label="PIN")
    iphone.fault("no_done_button")
    iphone.clear_log()
    refused = phone.hide_keyboard()
    assert (refused.status, "blank part" in refused.error.remedy, iphone.inputs()) == ("failed", True, [])
    iphone.clear_faults()
    assert (phone.hide_keyboard().status, kinds(iphone)) == ("done", [("tap", "Done")])


def test_the_systems_proxy_never_sees_a_request(phone, iphone, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.getsockname()[1]}")
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        _client.cache_clear()
        assert phone.tap("Shop").status == "done"
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()


def test_typed_text_is_in_no_address_log_or_error(iphone, caplog):
    caplog.set_level("DEBUG")
    device = open_device(load_settings(), "ios:sim")
    for what in (Touch((410, 850)), Touch((540, 672))):
        with device.prepare(what) as send:
            send()
    iphone.fault("cut_after", "/wda/keys")
    with device.prepare(Text("hunter2")) as send, pytest.raises(LinkLost) as lost:
        send()
    assert iphone.state()["fields"]["pin"] == "hunter2"
    assert "hunter2" not in f"{lost.value} {caplog.text} {iphone.commands()}"


def test_without_xcode_an_app_is_opened_by_its_id_and_from_then_on_by_its_name(cli, iphone, url, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_WDA_URL", url)
    monkeypatch.setenv("ANDROID_SERIAL", "ios:")
    assert "tap its icon" in cli("open", "Bank").err
    missing = cli("open", "com.example.missing", "--json").json
    assert (missing["status"], missing["error"]["code"]) == ("failed", "input_rejected")
    do(cli, f"open {BANK}", "key home", "open bank")
    assert [each["package"] for each in iphone.inputs() if each["kind"] == "launch"] == [BANK, BANK]


@pytest.mark.parametrize("form", ["{},", " HTTP://user:hunter2@{}/ "])
def test_an_address_may_be_typed_loosely_and_its_password_is_never_shown(cli, url, monkeypatch, form):
    address = url.removeprefix("http://")
    monkeypatch.setenv("PHONEWRIGHT_WDA_URL", form.format(address))
    said = do(cli, "devices").out + do(cli, "doctor --device ios:").out
    assert (f"ios:{address}  device" in said, "hunter2" in said) == (True, False)


@pytest.mark.parametrize("given", ["ftp://x", "http://", "http://x:port", "two words", "a={0},A={0}/other", "sim={0}"])
def test_a_bad_address_is_named(cli, monkeypatch, closed_port, given):
    monkeypatch.setenv("PHONEWRIGHT_WDA_URL", given.format(f"127.0.0.1:{closed_port}"))
    error = cli("--device", "ios:", "observe", "--json").json["error"]
    assert (error["code"], "PHONEWRIGHT_WDA_URL" in error["message"]) == ("bad_settings", True)


def test_several_iphones_are_told_apart_and_doctor_gives_the_steps(cli, url, closed_port, monkeypatch):
    assert "iproxy" in cli("doctor", "--device", "ios:").out
    monkeypatch.setenv("PHONEWRIGHT_WDA_URL", f"work={url}, spare=127.0.0.1:{closed_port}")
    rows = [(row["serial"], row["state"]) for row in do(cli, "devices --json").json]
    assert rows == [("sim", "device"), ("ios:work", "device"), ("ios:spare", "offline")]
    assert "Several phones" in cli("--device", "ios:", "observe").err
    do(cli, "--device IOS:Work observe")
    down = cli("doctor", "--device", "ios:spare")
    assert (down.code, "does not answer" in down.out, "xcodebuild" in down.out) == (1, True, True)


def test_a_real_phone_whose_status_names_a_simulator_version_is_real(iphone, monkeypatch):
    device = open_device(load_settings(), "ios:sim")
    monkeypatch.setattr(device.wda, "status", partial(_with_simulator_version, device.wda.status))
    assert device.is_virtual()
    iphone.configure(emulator=False)
    assert not device.is_virtual()


def _with_simulator_version(status):
    return status() | {"ios": {"simulatorVersion": "13.3"}}
