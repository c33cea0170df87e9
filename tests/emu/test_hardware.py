"""For someone with an emulator: `pytest -m hardware tests/emu`, naming it with ANDROID_SERIAL among several.

These tests leave a text message, a notification and a changed place and battery on it. A real phone is skipped.
"""

import time

import pytest
from support.device_actions import answer

import phonewright

pytestmark = pytest.mark.hardware


@pytest.fixture
def phone(policy):
    policy('mode = "autonomous"')
    with phonewright.connect() as session:
        try:
            session.emu.status()
        except phonewright.Refused:
            pytest.skip("the phone is not an emulator")
        session.key("home")
        yield session


def approved(call, *arguments, **options):
    """This session raises for whatever is not done."""
    with pytest.raises(phonewright.Pending) as asked:
        call(*arguments, **options)
    answer(asked.value.result)
    return call(*arguments, **options)


def test_the_status_and_a_scan_agree_on_the_storage(phone):
    status, report = phone.emu.status().value, phone.care.scan().value
    assert status["booted"]
    assert status["free_bytes"] == pytest.approx(report["storage"]["free_bytes"], rel=0.05)
    assert None not in (report["apps"], report["data_saver"], report["network"]["source"])
    assert phone.care.doctor().value["can_trim"]


def test_a_file_goes_and_comes_back(phone, emu, work):
    (work / "a").write_bytes(bytes(range(256)) * 1000)
    approved(emu.push, "a", "/sdcard/Download/toolbox-test", overwrite=True)
    approved(emu.pull, "/sdcard/Download/toolbox-test", "b")
    emu.shell("rm /sdcard/Download/toolbox-test")
    assert (work / "b").read_bytes() == (work / "a").read_bytes()


def test_the_log_has_what_was_written(emu):
    emu.shell("log -t Toolbox hello")
    assert emu.logcat("Toolbox:V").value["output"].endswith("hello")


def test_the_console_changes_the_phones_world(phone, emu):
    emu.gps(51.5007, -0.1246)
    if emu.status().value["api_level"] >= 29:
        emu.notify("Hello")
    emu.battery(57, charging=True)
    emu.sms("5550100", "Your code is 482913")
    time.sleep(3)
    assert phone.care.scan().value["battery"]["percent"] == 57
    assert "[one-time code]" in emu.shell("content query --uri content://sms/inbox --projection body").value["output"]


def test_the_network_goes_and_comes_back(emu):
    for profile, wifi in (("offline", "0"), ("slow", "0"), ("fast", "1")):
        emu.network(profile)
        time.sleep(1)
        assert emu.shell("settings get global wifi_on").value["output"].strip() == wifi


def test_a_video_is_a_whole_mp4(emu, work):
    emu.record_start(seconds=20)
    emu.swipe("up")
    result = approved(emu.record_stop, "a.mp4")
    assert (result.status, (work / "a.mp4").read_bytes()[4:8]) == ("done", b"ftyp")
