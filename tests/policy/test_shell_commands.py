import pytest

from phonewright.errors import Refused
from phonewright.policy.shell_commands import check_command


@pytest.mark.parametrize(
    "line",
    [
        *("input tap 1 1", "/system/bin/input text a", "cmd input tap 1 1", "in''put tap 1 1", "\\input tap 1 1"),
        *("ls; input tap 1 1", "ls&&input tap 1 1", "ls\ninput tap 1 1", "ls | input tap 1 1", "inp\\\nut tap 1 1"),
        *("(input tap 1 1)", "echo $(input tap 1 1)", 'echo "$(input tap 1 1)"', "echo `input tap 1 1`"),
        *("A=1 input tap 1 1", "A+=1 input tap 1 1", ">out input tap 1 1", "ls;>out input tap 1 1"),
        *(">|out input tap 1 1", "2>&1 input tap 1 1", "f() { input tap 1 1; }; f", "cat <(input tap 1 1)"),
        *("for i in 1; do input tap 1 1; done", "if true; then input tap 1 1; fi", "sh -c 'input tap 1 1'"),
        *("timeout -s KILL 5 input tap 1 1", "su -c 'input tap 1 1'", "echo 1 1 | xargs input tap"),
        *("find . -exec input tap 1 1 ;", "sendevent x 1 1 1", "cat taps > /dev/input/event2", "service call phone 1"),
        *("cmd statusbar expand-notifications", "ime set a/.B"),
    ],
)
def test_input_is_refused_in_favour_of_the_verbs(line):
    with pytest.raises(Refused, match="Use tap, swipe, key or type"):
        check_command(line)


@pytest.mark.parametrize(
    "line",
    ["am start -n a.b/.C", "cmd activity start-activity a.b", "monkey -p a.b 1", "am broadcast -a ADB_INPUT_TEXT"],
)
def test_starting_an_app_is_refused_in_favour_of_open(line):
    with pytest.raises(Refused, match="Use open"):
        check_command(line)


@pytest.mark.parametrize("line", ["screencap -p", "uiautomator dump /dev/tty", "screenrecord a.mp4", "getevent"])
def test_reading_the_screen_unmasked_is_refused(line):
    with pytest.raises(Refused, match="Use observe"):
        check_command(line)


@pytest.mark.parametrize(
    "line",
    [
        *("x=input; $x tap 1 1", "input${IFS}tap", "/system/bin/inpu? tap 1 1", "env /system/bin/inpu? tap 1 1"),
        *("echo aW5wdXQ= | base64 -d | sh", "sh script.sh", "eval ls", ". ./script", "echo 'open", "xargs am"),
        *("echo ${ input tap 1 1;}", "ls #'\ninput tap 1 1 #'", "cat <<E\n'\nE\ninput tap 1 1 #'"),
        *("awk 'BEGIN{system(\"ls\")}'", "env " * 20 + "ls", "app_process / a.B"),
    ],
)
def test_a_command_that_hides_its_programs_is_refused(line):
    with pytest.raises(Refused, match="Name each program plainly"):
        check_command(line)


@pytest.mark.parametrize(
    "line",
    [
        *("getprop ro.product.model", "dumpsys input", "dumpsys input_method | grep mInputShown", "ime list"),
        *("pm list packages -3", "am force-stop a.b", "cmd package list packages", "ls /sdcard/*.png 2>/dev/null"),
        *("echo input tap", "cat < input", "ls > input", "df -h; uptime", 'echo "$HOME"', "[ -f a ] && cat a"),
        *("sh -c 'ls /sdcard'", "timeout 5 logcat -d", "ps | awk '{print $2}'", "grep '#' a", "service list"),
    ],
)
def test_other_commands_are_left_to_the_owner(line):
    assert check_command(line) is None


def runs(sim):
    return sim.commands().count(["getprop", "ro.product.brand"])


def test_each_command_needs_its_own_yes(phone, sim, cli):
    asked = phone.shell("getprop ro.product.brand")
    assert (asked.status, runs(sim)) == ("pending", 0)
    assert "getprop ro.product.brand" in cli("approvals").out
    cli("approve", asked.approval_id)
    assert phone.shell("getprop ro.product.brand; ls").status == "pending"
    assert phone.shell("getprop ro.product.brand").value["exit_status"] == 0
    assert (phone.shell("getprop ro.product.brand").status, runs(sim)) == ("pending", 1)


@pytest.mark.parametrize("line", ["input tap 540 900", "monkey -p com.example.bank 1", "pm clear com.android.settings"])
def test_autonomous_mode_does_not_lift_a_refusal(phone, sim, cli, policy, line):
    policy('mode = "autonomous"')
    assert phone.shell(line).status == "refused"
    assert line.split() not in sim.commands()
    assert cli("approvals", "--json").json == []


def test_work_that_is_limited_to_some_apps_has_no_shell(phone, sim, policy):
    policy('mode = "autonomous"')
    phone.narrow(apps=["com.example.shop"])
    assert (phone.shell("getprop ro.product.brand").status, runs(sim)) == ("refused", 0)
