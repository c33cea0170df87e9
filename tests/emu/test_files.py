"""Push and pull, and the limits on both sides."""

import os
import random
import sysconfig

import pytest
from support.cli import BANK, SHOP, do
from support.device_actions import answer, approved, changes, code_of, on_phone
from support.real_adb import adb_server

import phonewright

NOTE = "/sdcard/Download/note.txt"
BYTES = random.Random(1).randbytes(200_000)


@pytest.fixture
def note(sim):
    on_phone(f"mkdir -p /sdcard/Download; echo hello > {NOTE}")
    return NOTE


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and "home" not in path.parts[-3:]}


@pytest.mark.parametrize("content", [BYTES, b"", "\ufeffcafé\r\n".encode(), "é".encode("utf-16")], ids=len)
@pytest.mark.usefixtures("named_roots")
def test_a_file_comes_back_as_it_went(emu, work, content):
    (work / "it's $a; b.bin").write_bytes(content)
    assert emu.push(work / "it's $a; b.bin", "/sdcard/new/").value == {
        "remote": "/sdcard/new/it's $a; b.bin",
        "bytes": len(content),
    }
    assert emu.pull("/sdcard/new/it's $a; b.bin", "../temp").status == "done"
    assert (work.parent / "temp" / "it's $a; b.bin").read_bytes() == content
    assert on_phone("ls /sdcard/new") == "it's $a; b.bin\n"


@pytest.mark.outside
@pytest.mark.usefixtures("named_roots")
def test_files_and_the_log_pass_through_the_real_adb(sim, sim_address, work, tmp_path, monkeypatch):
    (work / "a").write_bytes(BYTES)
    with adb_server(tmp_path) as adb:
        serial = adb.attach(sim_address["devices"]["sim"])
        monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(adb.port))
        with phonewright.connect(serial) as phone:
            phone.emu.push("a", "/sdcard/a")
            phone.emu.pull("/sdcard/a", "b")
            adb("-s", serial, "shell", "log", "hello")
            assert phone.emu.logcat().value["output"].endswith("hello")
            assert phone.care.scan().value["network"]["source"] == "history"
    assert (work / "b").read_bytes() == BYTES


@pytest.mark.usefixtures("named_roots")
def test_nothing_is_replaced_without_overwrite(cli, note, work):
    (work / "note.txt").write_text("mine")
    (work / "screenshot.png").write_text("mine")
    for line in (["pull", note, "."], ["push", "note.txt", "/sdcard/Download"], ["screenshot", "screenshot.png"]):
        ran = cli("emu", *line)
        assert (ran.code, "exists already" in ran.err) == (1, True)
    assert (set(files_under(work).values()), on_phone(f"cat {note}")) == ({b"mine"}, "hello\n")
    do(cli, f"emu push screenshot.png {note} --overwrite", f"emu pull {note} screenshot.png --overwrite")
    do(cli, "emu screenshot screenshot.png --overwrite")
    assert (on_phone(f"cat {note}"), (work / "screenshot.png").read_bytes()[1:4]) == ("mine", b"PNG")
    assert sorted(path.name for path in work.iterdir()) == ["note.txt", "screenshot.png"]


def test_a_file_outside_the_roots_is_neither_read_nor_written(emu, sim, note, work, tmp_path):
    for name in ("outside/key", "work2/key", "work/.env", "work/.git/config", "home/a"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("private")
    for name, target in (("link", "outside/key"), ("folder", "outside"), ("dangling", "outside/new")):
        (work / name).symlink_to(tmp_path / target)
    before = files_under(tmp_path)
    for path in "../outside/key link folder/key dangling .env .git/config ../work2/key ../home/a".split():
        tries = [emu.push(path, "/sdcard/x"), emu.install(path), emu.pull(note, path, overwrite=True)]
        tries.append(emu.screenshot(path, overwrite=True))
        assert ({each.status for each in tries}, files_under(tmp_path)) == ({"refused"}, before), path
    assert (changes(sim), on_phone("find /sdcard/ -type f | grep -v /dev/")) == ([], f"{note}\n")


def test_the_owners_roots_replace_the_usual_ones_but_never_open_the_home_folder(emu, note, tmp_path, policy, home):
    policy(f"file_roots = '{tmp_path / 'temp'}'")
    assert (emu.pull(note, "a").status, emu.pull(note, "../temp/a").status) == ("refused", "done")
    policy(f"file_roots = ['{tmp_path}', '{home}']")
    assert emu.pull(note, home / "policy.toml", overwrite=True).status == "refused"
    assert emu.push(home / "secret.key", "/sdcard/key").status == "refused"
    (home / "policy.toml").rename(tmp_path / "kept.toml")
    (home / "policy.toml").symlink_to(tmp_path / "kept.toml")
    assert emu.pull(note, tmp_path / "kept.toml", overwrite=True).status == "refused"
    policy("file_roots = []")
    assert emu.pull(note, "a").status == "refused"
    policy('file_roots = ["apks"]')
    assert emu.pull(note, "a").error.code == "bad_policy"


def test_the_top_of_the_disk_is_no_root_by_being_the_working_folder(emu, note, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path.anchor)
    assert emu.pull(note, tmp_path / "a").status == "refused"


def test_what_a_system_hides_in_the_users_folder_is_closed_unless_it_is_named(emu, note, work, policy, monkeypatch):
    monkeypatch.setenv("HOME", str(work))
    (agents := work / "Library" / "LaunchAgents").mkdir(parents=True)
    assert (emu.pull(note, agents).status, files_under(work)) == ("refused", {})
    policy(f"file_roots = '{agents}'")
    assert emu.pull(note, agents).status == "done"


def test_nothing_is_written_where_the_program_is_installed(emu, note, work, monkeypatch):
    (packages := work / "venv" / "purelib").mkdir(parents=True)
    monkeypatch.setattr(sysconfig, "get_path", lambda name: work / "venv" / name)
    assert (emu.pull(note, packages / "a.pth").status, files_under(work)) == ("refused", {})


@pytest.mark.usefixtures("named_roots")
def test_a_browsers_switches_are_pushed_only_as_the_owner_read_them(emu, work):
    remote, switches = "/data/local/tmp/webview-command-line", work / "switches"
    switches.write_text("_ --show-fps-counter")
    assert "--show-fps-counter" in " ".join(answer(emu.push(switches, remote)).lines())
    switches.write_text("_ --ignore-certificate-errors")
    assert (emu.push(switches, remote).status, on_phone(f"cat {remote} 2>/dev/null")) == ("pending", "")
    assert approved(emu.push, switches, remote).status == "done"
    assert on_phone(f"cat {remote}") == switches.read_text()


def test_a_pipe_is_not_waited_on(emu, note, work):
    os.mkfifo(work / "pipe")
    assert {emu.push("pipe", "/sdcard/a").status, emu.pull(note, "pipe", overwrite=True).status} == {"failed"}


CLOSED = {
    "sdcard/a": "usage",
    "/sdcard/../data/a": "usage",
    "/sdcard/a\nb": "usage",
    f"/sdcard/Android/data/{BANK[:-1]}\u200b{BANK[-1]}/a": "usage",
    "/sdcard2/a": "refused",
    "/data/data/com.android.providers.telephony/databases/mmssms.db": "refused",
    "/data/local/tmp/link": "refused",
    "/data/local/tmp//./phonewright-keyboard": "refused",
    f"/sdcard/ANDROID/data/{BANK.upper()}/files/a": "app_blocked",
}


def test_a_path_on_the_phone_that_is_not_open_is_neither_read_nor_written(emu, work, policy):
    policy(f'blocked_apps = ["{BANK}"]')
    on_phone("echo private > /data/private; ln -s /data/private /data/local/tmp/link")
    (work / "a").write_text("new")
    for remote, code in CLOSED.items():
        assert (code_of(emu.push, "a", remote, overwrite=True), code_of(emu.pull, remote, "b")) == (code, code), remote
    assert (on_phone("cat /data/private; find /sdcard/ -type f | grep -v /dev/"), (work / "b").exists()) == (
        "private\n",
        False,
    )


@pytest.mark.usefixtures("named_roots")
def test_limited_work_has_its_apps_own_folder(phone, emu, work):
    (work / "a").write_text("mine")
    phone.narrow(apps=[SHOP])
    tries = [emu.push("a", f"/sdcard/Android/data/{app}/") for app in (SHOP, BANK)]
    assert [each.status for each in tries] == ["done", "refused"]


@pytest.mark.parametrize(("remote", "code"), [("/sdcard/none", "not_found"), ("/sdcard/Download", "usage")])
def test_what_cannot_be_pulled_leaves_no_file(emu, note, work, remote, code):
    assert (emu.pull(remote, "a").error.code, list(work.iterdir())) == (code, [])


@pytest.mark.usefixtures("named_roots")
def test_secrets_and_codes_are_masked_in_a_pulled_text(emu, sim, work, secret):
    sim.sms("Bank", "Your code is 482913")
    on_phone(f"echo 'pin={secret} last=482913\nYour verification code is 771204' > /sdcard/log")
    masked = "pin=[secret pin] last=[one-time code]\nYour verification code is [one-time code]\n"
    assert (emu.pull("/sdcard/log").value["output"], bool(emu.pull("/sdcard/log", "log").notes)) == (masked, True)
    assert (work / "log").read_text() == masked


def test_what_cannot_be_masked_is_refused_or_asked_for(emu, work, secret, policy, named_roots):
    policy(f'{named_roots}mode = "autonomous"')
    for name, content in (("plain", BYTES + secret.encode()), ("packed", BYTES)):
        (work / name).write_bytes(content)
        emu.push(name, "/sdcard/")
    assert (emu.pull("/sdcard/plain", "a").status, emu.pull("/sdcard/packed").status) == ("refused", "failed")
    answer(emu.pull("/sdcard/packed", "a"), yes=False)
    assert (emu.pull("/sdcard/packed", "a").status, (work / "a").exists()) == ("refused", False)
    assert (approved(emu.pull, "/sdcard/packed", "b").status, (work / "b").read_bytes()) == ("done", BYTES)


@pytest.mark.usefixtures("named_roots")
def test_a_long_text_says_that_it_was_cut(cli, sim, work):
    (work / "long").write_text("line\n" * 10_000)
    ran = do(cli, "emu push long /sdcard/long", "emu pull /sdcard/long")
    assert (len(ran.out), "was cut" in ran.err) == (32_000, True)


@pytest.mark.usefixtures("named_roots")
def test_a_timeout_ends_the_whole_transfer_and_keeps_the_old_file(emu, sim, note, work):
    (work / "a").write_text("new")
    sim.fault("hang", "readlink", times=1)
    result = emu.push("a", note, overwrite=True, timeout=0.2)
    assert (result.status, result.error.code, "after 0.2 s" in result.message) == ("failed", "device_timeout", True)
    assert on_phone(f"cat {note}; ls /sdcard/Download") == "hello\nnote.txt\n"
