"""Finding the SDK on each system, and what `doctor` says of it."""

import platform

import pytest
from support import fake_sdk

from phonewright.config import load_settings
from phonewright.devices.sdk.images import Image
from phonewright.devices.sdk.locate import find_sdk


@pytest.fixture
def user(tmp_path, monkeypatch):
    """A computer on which only the usual places are looked in."""
    for name in ("PHONEWRIGHT_SDK", "ANDROID_HOME", "ANDROID_SDK_ROOT"):
        monkeypatch.delenv(name, raising=False)
    for name, folder in {"HOME": "", "USERPROFILE": "", "LOCALAPPDATA": "Local", "PATH": "bin"}.items():
        monkeypatch.setenv(name, str(tmp_path / folder))
    return tmp_path


@pytest.mark.parametrize(
    ("system", "place", "script", "program"),
    [
        ("Linux", "Android/Sdk", "avdmanager", "emulator"),
        ("Darwin", "Library/Android/sdk", "avdmanager", "emulator"),
        ("Windows", "Local/Android/Sdk", "avdmanager.bat", "emulator.exe"),
    ],
)
def test_the_usual_place_is_found_with_its_newest_tools(user, monkeypatch, system, place, script, program):
    monkeypatch.setattr(platform, "system", lambda: system)
    monkeypatch.setenv("ANDROID_HOME", str(user / "long gone"))
    for version in ("9.0", "12.0"):
        fake_sdk.write(user / place / "cmdline-tools" / version / "bin" / script, "")
    sdk = find_sdk(load_settings())
    assert sdk.script("avdmanager") == user / place / "cmdline-tools/12.0/bin" / script
    assert sdk.emulator == user / place / "emulator" / program


def test_android_home_comes_first_even_in_quotes(user, monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    for place in ("Android/Sdk", "my sdk"):
        fake_sdk.write(user / place / "cmdline-tools/latest/bin/avdmanager", "")
    monkeypatch.setenv("ANDROID_HOME", f'"{user / "my sdk"}" ')
    assert find_sdk(load_settings()).root == user / "my sdk"


@pytest.mark.parametrize(
    ("machine", "kernel", "abi"),
    [("AMD64", "10.0", "x86_64"), ("arm64", "", "arm64-v8a"), ("x86_64", "RELEASE_ARM64_T8103", "arm64-v8a")],
)
def test_the_image_suits_the_processor(monkeypatch, machine, kernel, abi):
    monkeypatch.setattr(platform, "machine", lambda: machine)
    monkeypatch.setattr(platform, "version", lambda: kernel)
    assert Image.default().abi == abi


@pytest.mark.parametrize(("system", "word"), [("Linux", "kvm"), ("Darwin", "brew"), ("Windows", "Expand-Archive")])
def test_with_no_sdk_and_no_phone_doctor_and_up_give_this_systems_recipe(cli, monkeypatch, system, word):
    monkeypatch.setattr(platform, "system", lambda: system)
    for said in (cli("doctor").out, cli("up").err):
        assert [each for each in ("kvm", "brew", "Expand-Archive") if each in said] == [word]
        assert "Java 17" in said
    assert cli("virtual", "--json").json == []


def test_someone_with_a_phone_gets_one_line_and_no_warning(cli, sim):
    ran = cli("doctor", "--json")
    (finding,) = [each for each in ran.json["findings"] if each["subject"] == "virtual phones"]
    assert (ran.code, finding["level"], finding["remedy"]) == (0, "ok", "")


def test_with_no_phone_doctor_checks_acceleration(sdk, cli, monkeypatch, closed_port):
    monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(closed_port))
    monkeypatch.setenv("JAVA_HOME", "java")
    assert "installed and usable" in cli("doctor").out
    sdk.quirk("no_kvm")
    assert "no hardware acceleration" in cli("doctor").out
