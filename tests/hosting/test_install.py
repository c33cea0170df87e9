"""The install script, on a temporary root."""

import pytest

pytestmark = pytest.mark.outside

RESTART = ["restart", "phonewright"]


def releases(machine):
    return list((machine.root / "opt/phonewright").glob("release-*"))


def current(machine):
    return (machine.root / "opt/phonewright/current").resolve()


def test_it_installs_the_checkout_and_starts_the_service(installed):
    assert installed.calls("pip")[0][-3:] == ["--constraint", "constraints.txt", "."]
    assert installed.calls("systemctl") == [["daemon-reload"], ["enable", "--quiet", "phonewright"], RESTART]
    assert (installed.root / "etc/phonewright.env").stat().st_mode & 0o777 == 0o600
    assert current(installed).stat().st_mode & 0o777 == 0o755


def test_a_second_run_replaces_the_program_and_keeps_the_settings(installed):
    first, settings = current(installed), installed.root / "etc/phonewright.env"
    settings.write_text("PHONEWRIGHT_PORT='9000'\n")
    assert installed.install().returncode == 0
    assert releases(installed) == [current(installed)] != [first]
    assert settings.read_text() == "PHONEWRIGHT_PORT='9000'\n"
    assert len(installed.calls("useradd")) == 1
    assert installed.calls("systemctl").count(RESTART) == 2


def test_an_upgrade_that_cannot_be_built_leaves_the_service_alone(installed):
    first = current(installed)
    installed.stand_in("pip", "exit 1")
    assert installed.install().returncode == 1
    assert releases(installed) == [current(installed)] == [first]
    assert installed.calls("systemctl").count(RESTART) == 1


def test_a_service_that_does_not_start_is_reported_and_the_old_release_kept(installed):
    first = current(installed)
    installed.stand_in("systemctl", '[ "$1" != restart ]')
    ran = installed.install()
    assert (ran.returncode, "journalctl" in ran.stderr, "is running" in ran.stdout) == (1, True, False)
    assert set(releases(installed)) == {first, current(installed)}


@pytest.mark.parametrize("reason", ["Usage", "as root", "systemd", "Python 3.11"])
def test_it_changes_nothing_where_it_cannot_work(machine, reason):
    if reason == "systemd":
        (machine.root / "run/systemd/system").rmdir()
    if reason == "Python 3.11":
        machine.stand_in("python3", "exit 1")
    ran = machine.install(*["--help"] * (reason == "Usage"), USER_ID="1000" if reason == "as root" else "0")
    assert (ran.returncode, reason in ran.stderr) == (1, True)
    assert machine.calls("apt-get") == []
    assert [path.name for path in machine.root.iterdir()] == ["run"]


def test_the_command_runs_as_the_services_user_with_its_home(installed):
    assert "sudo" in installed.command("secret", "list", USER_ID="1000").stderr
    assert installed.calls("runuser") == []
    assert installed.command("inbox", "add", "Your code is 123456").returncode == 0
    assert installed.calls("runuser")[0][:2] == ["-u", "phonewright"]
    assert list((installed.root / "var/lib/phonewright").iterdir())
