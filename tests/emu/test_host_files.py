"""Which files on this computer the toolbox asks about while the policy lists no `file_roots`."""

import time

import pytest
from support.device_actions import answer, approved, changes, on_phone

from phonewright.devices.android.adb import files

NOTE = "/sdcard/note"


@pytest.fixture(autouse=True)
def note(sim, policy):
    policy('mode = "autonomous"')
    on_phone(f"echo hello > {NOTE}")


def received():
    return on_phone("cat /sdcard/got 2>/dev/null")


@pytest.mark.parametrize("name", ["../temp/other-home/secret.key", "named.apk", "link.apk"])
def test_a_file_that_is_no_apk_is_pushed_only_after_a_yes(emu, sim, work, name):
    (key := work.parent / "temp" / "other-home" / "secret.key").parent.mkdir()
    key.write_text("private")
    (work / "named.apk").write_text("private")
    (work / "link.apk").symlink_to(key)
    request = answer(emu.push(name, "/sdcard/got"))
    assert (str((work / name).resolve()) in request.title, changes(sim), received()) == (True, [], "")
    assert (emu.push(name, "/sdcard/got").status, received()) == ("done", "private")
    assert emu.push(name, "/sdcard/got", overwrite=True).status == "pending"


def test_an_apk_is_pushed_unasked(emu, apk):
    assert (emu.push(apk(), "/sdcard/got").status, on_phone("head -c 2 /sdcard/got")) == ("done", "PK")


def test_a_yes_to_a_push_is_for_that_file_its_bytes_and_its_place(emu, work):
    for name in ("a", "b"):
        (work / name).write_text("shown")
    (link := work / "link").symlink_to("a")
    answer(emu.push(link, "/sdcard/got"))
    assert emu.push(link, "/sdcard/elsewhere").status == "pending"
    link.unlink()
    link.symlink_to("b")
    answer(emu.push(link, "/sdcard/got"))
    (work / "b").write_text("other")
    assert (emu.push(link, "/sdcard/got").status, received()) == ("pending", "")


def test_a_push_with_two_reasons_asks_once_and_gives_both(emu, work):
    remote = "/data/local/tmp/webview-command-line"
    (work / "a").write_text("_ --show-fps-counter")
    shown = " ".join(answer(emu.push("a", remote)).lines())
    assert (str(work / "a") in shown, "--show-fps-counter" in shown) == (True, True)
    assert (emu.push("a", remote).status, on_phone(f"cat {remote}")) == ("done", "_ --show-fps-counter")


@pytest.mark.parametrize("mode", ["observe", "guarded", "autonomous"])
def test_a_new_file_elsewhere_is_made_only_after_a_yes(emu, work, policy, mode):
    policy(f'mode = "{mode}"')
    request = answer(emu.pull(NOTE, "conftest.py"))
    answer(emu.screenshot("a.png"))
    assert (str(work / "conftest.py") in request.title, list(work.iterdir())) == (True, [])
    assert (emu.pull(NOTE, "conftest.py").status, emu.screenshot("a.png").status) == ("done", "done")
    assert ((work / "conftest.py").read_text(), (work / "a.png").read_bytes()[1:4]) == ("hello\n", b"PNG")


def test_its_own_folder_takes_new_files_unasked_and_nothing_else(emu, work, home):
    own = home / "files"
    assert (emu.pull(NOTE, own).status, (own / "note").read_text()) == ("done", "hello\n")
    on_phone(f"echo other > {NOTE}")
    (own / "out").symlink_to(work / "new")
    (own / "in").symlink_to(home / "new")
    tries = [emu.pull(NOTE, own / name, overwrite=True) for name in ("note", "out", "in", "../new")]
    tries.append(emu.push(own / "note", "/sdcard/got"))
    assert [each.status for each in tries] == ["pending", "pending", "refused", "refused", "pending"]
    assert ((own / "note").read_text(), received()) == ("hello\n", "")
    assert ((work / "new").exists(), (home / "new").exists()) == (False, False)


def test_a_yes_to_a_pull_is_for_those_bytes_and_the_file_as_it_was(emu, work):
    answer(emu.pull(NOTE, "a", overwrite=True))
    (work / "a").write_text("mine")
    assert answer(emu.pull(NOTE, "a", overwrite=True)).title.startswith("Replace")
    (work / "a").write_text("mine, edited")
    answer(emu.pull(NOTE, "a", overwrite=True))
    on_phone(f"echo other > {NOTE}")
    answer(emu.pull(NOTE, "a", overwrite=True))
    assert (work / "a").read_text() == "mine, edited"
    assert (emu.pull(NOTE, "a", overwrite=True).status, (work / "a").read_text()) == ("done", "other\n")


def test_a_file_that_is_edited_during_the_transfer_is_kept(emu, work, monkeypatch):
    def pull_while_editing(*arguments):
        (work / "a").write_text("mine, edited")
        return pull(*arguments)

    pull = files.pull
    (work / "a").write_text("mine")
    answer(emu.pull(NOTE, "a", overwrite=True))
    monkeypatch.setattr(files, "pull", pull_while_editing)
    assert (emu.pull(NOTE, "a", overwrite=True).error.code, (work / "a").read_text()) == ("usage", "mine, edited")


def test_a_pull_with_two_reasons_asks_once(emu, apk, work, secret):
    emu.push(apk(), "/sdcard/got")
    assert (approved(emu.pull, "/sdcard/got", "b").status, (work / "b").read_bytes()) == ("done", apk().read_bytes())


def test_a_video_is_saved_only_after_a_yes(emu, sim, work):
    emu.record_start()
    answer(emu.record_stop("."))
    assert (sim.state()["recording"], list(work.iterdir())) == (True, [])
    time.sleep(1)  # a name that was taken from the clock would differ
    assert emu.record_stop(".").status == "done"
    assert [path.read_bytes()[-4:] for path in work.iterdir()] == [b"moov"]
