"""Apps' names, read from their APKs."""

import base64
import io
import re
import shutil
import struct
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import need

from phonewright.config import load_settings
from phonewright.devices.android.adb.client import Output
from phonewright.devices.android.adb.shell import Shell, line
from phonewright.devices.android.apk.names import (
    NameCache,
    Package,
    launcher_names,
    parse_launcher_packages,
    resolve_names,
)
from phonewright.devices.android.apk.resource_table import Table, resource_table
from phonewright.devices.android.apk.source import Budget, InMemory, Malformed
from phonewright.devices.android.backend import open_shell
from phonewright.errors import LinkLost
from phonewright.sim.android import apk

FRAMEWORK = Path("/usr/share/android-framework-res/framework-res.apk")
LABEL = apk.APP_LABEL
NAMES = {
    "com.android.browser": ("Browser",),
    "com.android.messaging": ("Messages", "信息"),
    "com.android.settings": ("Settings", "设置"),
    "com.example.arcade": ("Star Catcher",),
    "com.example.bank": ("Bank", "银行"),
    "com.example.clock": ("Clock",),
    "com.example.shop": ("Shop", "商店"),
    "com.example.wallet": ("Wallet",),
}


@pytest.fixture
def shell(sim):
    return open_shell(load_settings(), "sim")


def names(device):
    return {app.package: app.names for app in device.apps(named=True)}


def paths(shell, package):
    return re.findall("package:(.*)", shell.run("pm", "path", package).text)


def overwrite(shell, path, content):
    assert shell.script(f"{line('echo', base64.b64encode(content).decode())} | base64 -d > {line(path)}").status == 0


def build(strings, *, utf8=True, deflate=False):
    return apk.archive(b"", apk.resource_table("com.example", strings, utf8=utf8), deflate=deflate)


def read(content, *entries):
    budget = Budget()
    table = Table(resource_table(InMemory(content), budget), budget)
    return resolve_names(entries or [(LABEL,)], table.values)


def block(package, source, label="labelRes=0x7f020000 nonLocalizedLabel=null", splits=()):
    return (
        f"  Activity #0:\n    priority=0\n    labelRes=0x0 nonLocalizedLabel=Filter icon=0x0\n    ActivityInfo:\n"
        f"      packageName={package}\n      {label} icon=0x0 banner=0x0\n      ApplicationInfo:\n"
        f"        packageName={package}\n        sourceDir={source}\n"
        f"        splitSourceDirs=[{', '.join(splits)}]\n        enabled=true versionCode=7\n"
    )


class ThisMachine:
    """Stands in for the adb server, and runs `stat` and `dd` here, on files too big for the simulator's disk."""

    timeout = 30

    def __init__(self, listing):
        need(sys.platform == "linux", "needs the stat and dd of Linux")
        self.listing, self.sent = listing, []

    def shell(self, serial, command, timeout):
        if not command.startswith(("set", "dd")):
            return Output(self.listing.encode() if command.startswith("cmd") else b"", b"", 0)
        done = subprocess.run(["sh", "-c", command], capture_output=True, check=False)
        self.sent.append(len(done.stdout))
        return Output(done.stdout, done.stderr, done.returncode)


def test_every_app_is_named_without_input(device, sim):
    assert names(device) == NAMES
    assert sim.inputs() == []
    assert {command[0] for command in sim.commands()} == {"cmd", "getprop"}


def test_a_plain_listing_reads_no_apk(device, sim):
    assert [(app.package, app.names) for app in device.apps()] == [(package, ()) for package in NAMES]
    assert sim.state()["counts"]["round_trips"] == 1


def test_the_simulator_prints_no_label(shell):
    said = shell.run("cmd", "package", "resolve-activity", "-c", "android.intent.category.LAUNCHER", "com.example.bank")
    assert re.findall(r"labelRes=(\S+) nonLocalizedLabel=null", said.text) == ["0x7f020001", "0x7f020000"]
    assert "Bank" not in said.text
    assert shell.run("pm", "path", "com.example.absent") == Output(b"", b"", 1)


def test_known_apps_are_not_read_again(device, sim):
    names(device)
    sim.fault("cut_before", "dd if=")
    assert names(device) == NAMES


def test_an_update_or_a_new_language_is_noticed(device, shell):
    names(device)
    overwrite(shell, paths(shell, "com.example.arcade")[0], build({"": ["Star Catcher 2"]}))
    overwrite(shell, paths(shell, "com.example.shop")[1], build({"de": ["Laden"]}))
    assert names(device) == NAMES | {"com.example.arcade": ("Star Catcher 2",), "com.example.shop": ("Shop", "Laden")}


def test_a_bad_apk_costs_only_its_own_names(device, shell):
    overwrite(shell, paths(shell, "com.example.arcade")[0], b"not a zip")
    overwrite(shell, paths(shell, "com.example.shop")[1], b"not a zip")
    shell.run("rm", paths(shell, "com.android.browser")[0])
    assert names(device) == NAMES | {"com.example.arcade": (), "com.example.shop": ("Shop",), "com.android.browser": ()}


def test_a_broken_link_is_an_error_and_is_not_remembered(device, sim):
    sim.fault("cut_before", "dd if=/system/app/Settings", times=1)
    with pytest.raises(LinkLost):
        names(device)
    assert names(device) == NAMES


def test_a_short_read_is_tried_again_next_time(tmp_path, monkeypatch):
    file = tmp_path / "a $(name); too.apk"
    file.write_bytes(build({"": ["Tea"]}))
    server = ThisMachine(block("a.tea", file))
    whole = server.shell
    with monkeypatch.context() as patch:
        patch.setattr(server, "shell", lambda s, command, t: whole(s, command.replace("skip=0", "skip=9"), t))
        assert launcher_names(Shell(server, "x"), tmp_path) == {"a.tea": ()}
    assert launcher_names(Shell(server, "x"), tmp_path) == {"a.tea": ("Tea",)}


@pytest.mark.parametrize("content", [b"", b"\xff{", b"[]", b'{"key": 3}', b"[" * 100_000], ids=range(5))
def test_a_corrupt_cache_is_rebuilt(device, home, content):
    names(device)
    (file,) = (home / "cache" / "app-names").iterdir()
    file.write_bytes(content)
    assert names(device) == NAMES
    assert "设置" in file.read_text(encoding="utf-8")


def test_a_cache_that_cannot_be_written_is_done_without(device, home):
    (home / "cache").write_text("a file, not a folder")
    assert names(device) == NAMES


def test_writers_never_leave_half_a_cache(tmp_path):
    versions = [{"key": (str(number) * 50_000,)} for number in range(8)]
    NameCache(tmp_path, "10.0.0.2:5555").save(versions[0])

    def save_and_load(known):
        NameCache(tmp_path, "10.0.0.2:5555").save(known)
        return NameCache(tmp_path, "10.0.0.2:5555").load()

    with ThreadPoolExecutor(8) as pool:
        assert all(loaded in versions for loaded in pool.map(save_and_load, versions * 10))
    assert len(list((tmp_path / "app-names").iterdir())) == 1
    assert NameCache(tmp_path, "another phone").load() == {}


def test_the_listing_gives_entries_and_language_splits():
    splits = [
        f"/d/split_{name}.apk" for name in ("config.arm64_v8a", "config.fil", "config.x86", "config.hdpi", "maps")
    ]
    listing = block("a.b", "/d/base.apk", splits=splits)
    listing += block("a.b", "/d/base.apk", "labelRes=0x0 nonLocalizedLabel=Two\nlines", splits)
    listing += block("a.c", "null", "labelRes=0x0 nonLocalizedLabel=null")
    assert parse_launcher_packages(listing) == [
        Package("a.b", ("/d/base.apk", "/d/split_config.fil.apk"), "7", [(LABEL,), ("Two\nlines",)]),
        Package("a.c", (), "7", [()]),
    ]
    assert parse_launcher_packages("No activities found\n") == []


def test_a_forged_entry_cannot_take_an_apps_name_away(tmp_path):
    (tmp_path / "bank.apk").write_bytes(build({"": ["Bank"]}))
    server = ThisMachine(block("a.bank", tmp_path / "absent.apk") + block("a.bank", tmp_path / "bank.apk"))
    assert launcher_names(Shell(server, "x"), tmp_path) == {"a.bank": ("Bank",)}


@pytest.mark.parametrize("utf8", [True, False])
@pytest.mark.parametrize("deflate", [True, False])
def test_default_names_of_all_entries_come_before_translations(utf8, deflate):
    strings = {
        "": ["Phone", "People"],
        "de": ["Tele\xadfon", "People"],
        "enXA": ["[Þĥöñé]", None],
        "zh": ["电话", None],
    }
    content = build(strings, utf8=utf8, deflate=deflate)
    assert read(content, (LABEL,), (LABEL + 1,), (" Speed\n dial",)) == (
        "Phone",
        "People",
        "Speed dial",
        "Telefon",
        "电话",
    )


def test_references_are_followed_but_not_in_circles():
    content = build({"": [LABEL + 1, "Tea", LABEL + 3, LABEL + 2], "fr": [None, "Thé", None, None]})
    assert read(content) == ("Tea", "Thé")
    assert read(content, (LABEL + 2,)) == ()
    assert read(content, (LABEL + 2, "The application's")) == ("The application's",)
    assert read(content, (LABEL + 9,), (0x7F090000,), (0x7E020000,)) == ()


@pytest.mark.parametrize("compact", [False, True])
@pytest.mark.parametrize("layout", ["dense", "sparse", "offset16"])
def test_each_layout_of_entries(layout, compact):
    table = laid_out(layout, compact)
    found = [read(apk.archive(b"", table), (LABEL + index,)) for index in range(5)]
    assert found == [(), ("Tea 🍵",), (), ("x" * 130,), ()]


def laid_out(layout, compact):
    """Strings 1 and 3 of four, in the encodings of Android 8 and 14."""
    emoji = b"\6\12Tea \xed\xa0\xbc\xed\xbd\xb5\0"
    strings = emoji + b"\x80\x82\x80\x82" + b"x" * 130 + b"\0"
    pool = apk.chunk(0x1, struct.pack("<5I", 2, 0, 0x100, 36, 0), struct.pack("<2I", 0, len(emoji)) + strings)
    first, second = (
        struct.pack("<HHI", 0, 0x0308, index) if compact else struct.pack("<HHIHxBI", 8, 0, 0, 8, 3, index)
        for index in (0, 1)
    )
    flags, count, offsets = {
        "dense": (0, 4, struct.pack("<4i", -1, 0, -1, len(first))),
        "sparse": (1, 2, struct.pack("<4H", 1, 0, 3, len(first) // 4)),
        "offset16": (2, 4, struct.pack("<4h", -1, 0, -1, len(first) // 4)),
    }[layout]
    header = struct.pack("<BB2xIII60x", 2, flags, count, 84 + len(offsets), 64)
    plain = apk.resource_table("com.example", {"": [None] * 4})
    package = plain[40 : -(84 + 16)]
    package = apk.chunk(0x200, package[8:288], package[288:] + apk.chunk(0x201, header, offsets + first + second))
    return apk.chunk(0x2, struct.pack("<I", 1), pool + package)


def test_a_false_encryption_flag_and_a_similar_name_are_ignored():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("assets/resources.arsc", b"decoy")
        archive.writestr("resources.arsc.old", b"decoy")
        archive.writestr("resources.arsc", apk.resource_table("com.example", {"": ["Tea"]}))
        archive.getinfo("resources.arsc").flag_bits |= 1
        archive.comment = b"channel=store" * 1000
    assert read(file.getvalue()) == ("Tea",)


def test_bombs_are_refused():
    with pytest.raises(Malformed, match="unlikely size"):
        read(apk.archive(b"", bytes(65 * 2**20), deflate=True))
    with pytest.raises(Malformed, match="costs too much"):
        read(apk.archive(b"", apk.chunk(0x2, bytes(4), apk.chunk(0x0, b"") * 300_000)))


@settings(max_examples=1000)
@given(st.booleans(), st.booleans(), st.dictionaries(st.integers(0, 1300), st.integers(0, 255), max_size=12))
def test_damage_raises_nothing_but_malformed(utf8, deflate, changes):
    content = bytearray(build({"": [LABEL + 1, "Tea"], "zh": [None, "茶"]}, utf8=utf8, deflate=deflate))
    for at, byte in changes.items():
        content[at % len(content)] = byte
    with suppress(Malformed):
        assert all(0 < len(name) <= 200 for name in read(bytes(content)))


@pytest.mark.outside
def test_a_real_apk_agrees_with_aapt():
    need(FRAMEWORK.exists() and shutil.which("aapt"), "needs Debian's android-framework-res and aapt")
    manifest = subprocess.check_output(["aapt", "dump", "xmltree", FRAMEWORK, "AndroidManifest.xml"], text=True)
    label = re.search(r"E: application.*?android:label\(\w+\)=@0x(\w+)", manifest, re.S)[1]
    badging = subprocess.run(["aapt", "dump", "badging", FRAMEWORK], capture_output=True, check=False).stdout.decode()
    theirs = re.findall(r"^application-label(?!-\w+-X[ABC])[\w-]*:'(.*)'$", badging, re.M)

    ours = read(FRAMEWORK.read_bytes(), (int(label, 16),))
    assert ours[0] == "Android System"
    assert "Android 系统" in ours
    assert set(ours) == {" ".join(re.sub("[\u200b\u200e\u200f]", "", name).split()) for name in theirs}


@pytest.mark.outside
def test_a_large_table_takes_few_round_trips(tmp_path, monkeypatch):
    need(FRAMEWORK.exists(), "needs Debian's android-framework-res")
    monkeypatch.setattr("phonewright.devices.android.apk.names._FRAMEWORK", str(FRAMEWORK))
    (tmp_path / "a.apk").write_bytes(build({"": [0x01040000]}))  # @android:string/cancel
    server = ThisMachine(block("a.b", tmp_path / "a.apk"))
    found = launcher_names(Shell(server, "x"), tmp_path)["a.b"]
    assert found[0] == "Cancel"
    assert {"取消", "Abbrechen"} < set(found)
    assert len(server.sent) < 25
    # Its strings have so many configurations that they are half of the file.
    assert sum(server.sent) < FRAMEWORK.stat().st_size * 0.6


def test_a_large_app_is_read_only_in_part(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.apk", "w") as archive:
        archive.writestr("classes.dex", bytes(20 * 2**20))
        archive.writestr("resources.arsc", apk.resource_table("com.example", {"": ["Tea"]}))
        archive.writestr("assets/film", bytes(20 * 2**20))
    server = ThisMachine(block("a.b", tmp_path / "a.apk"))
    assert launcher_names(Shell(server, "x"), tmp_path) == {"a.b": ("Tea",)}
    assert len(server.sent) == 3
    assert sum(server.sent) < 2**20


@pytest.mark.outside
def test_aapt_accepts_the_simulators_apks(shell, tmp_path):
    need(shutil.which("aapt"), "needs Debian's aapt")
    for package, expected in NAMES.items():
        found = []
        for path in paths(shell, package):
            (tmp_path / "pulled.apk").write_bytes(shell.exec_out("cat", path))
            said = subprocess.check_output(["aapt", "dump", "--values", "resources", tmp_path / "pulled.apk"])
            found += re.findall(r'\(string\d+\) "(.*)"', said.decode())
            assert f"package: name='{package}'".encode() in subprocess.check_output(
                ["aapt", "dump", "badging", tmp_path / "pulled.apk"]
            )
        assert tuple(found) == expected
