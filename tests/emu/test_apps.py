"""Installing, removing, listing and opening apps."""

import io
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import need
from support.cli import BANK, SHOP, do, shop
from support.device_actions import GAME, answer, approved, changes, code_of, on_phone

from phonewright.devices.android import emu_commands
from phonewright.devices.android.apk.manifest import parse_apk_package
from phonewright.errors import DeviceError, InputRejected
from phonewright.sim.android.apk import sample

NOTES = "com.example.notes"
FRAMEWORK = Path("/usr/share/android-framework-res/framework-res.apk")


@pytest.fixture
def autonomous(policy):
    policy('mode = "autonomous"')


def test_an_app_is_installed_opened_updated_and_removed(emu, sim, apk):
    request = answer(emu.install(apk()))
    assert (request.title, changes(sim)) == (f"Install {NOTES}", [])
    assert emu.install("app.apk").value == {"package": NOTES, "replaced": False}
    assert "notes://7" in emu.deeplink("NOTES://7").screen
    assert approved(emu.install, apk(version=2)).message == f"Updated {NOTES}."
    assert sim.state()["apps"][NOTES]["version"] == 2
    assert approved(emu.uninstall, NOTES).status == "done"
    assert (NOTES in sim.state()["packages"], on_phone("ls /data/local/tmp")) == (False, "")


def test_an_apps_data_is_cleared_once_the_owner_agrees(emu, sim, cli, phone):
    phone.open_app(SHOP)
    phone.tap("Add", inside="Green tea")
    sim.clear_log()
    request = answer(emu.clear_data(SHOP))
    assert (request.title, shop(sim)["basket"], changes(sim)) == (f"Clear the data of {SHOP}", ["Green tea"], [])
    phone.close()
    do(cli, f"emu clear-data {SHOP.upper()}")
    assert (shop(sim)["basket"], changes(sim)) == ([], [f"pm clear {SHOP}"])
    assert cli("emu", "clear-data", SHOP).code == 3


@pytest.mark.parametrize(
    ("rules", "is_emulator", "package", "status"),
    [
        ("", True, SHOP, "done"),
        ("", False, SHOP, "refused"),
        ("allow_physical = true", False, SHOP, "pending"),
        ("ask_before_apps = true", True, SHOP, "pending"),
        (f'blocked_apps = ["{SHOP}"]', True, SHOP, "refused"),
        ("", True, "com.android.messaging", "refused"),
        ("", True, "com.example.absent", "failed"),
    ],
)
def test_data_is_cleared_unasked_only_for_an_allowed_app_on_an_emulator(
    emu, sim, policy, rules, is_emulator, package, status
):
    policy(f'mode = "autonomous"\n{rules}')
    sim.configure(emulator=is_emulator)
    assert (emu.clear_data(package).status, bool(changes(sim))) == (status, status == "done")


@pytest.mark.parametrize(
    ("said", "error"),
    [
        ("Exception occurred while executing 'clear':\njava.lang.SecurityException: PID 7 does not", InputRejected),
        ("Security exception: adb clearing user data is forbidden.", InputRejected),
        ("Failed", DeviceError),
    ],
)
def test_a_clearing_that_android_forbids_or_does_not_confirm_is_not_done(said, error):
    with pytest.raises(error) as raised:
        emu_commands.clear_data(SimpleNamespace(run=lambda *_: SimpleNamespace(text=said)), SHOP)
    assert raised.type is error


def test_a_yes_is_for_those_bytes_and_a_no_sends_nothing(emu, sim, apk):
    answer(emu.install(apk()))
    answer(emu.install(apk(version=2)), yes=False)
    answer(emu.uninstall(GAME), yes=False)
    assert (emu.install("app.apk").status, emu.uninstall(GAME).status) == ("refused", "refused")
    assert (changes(sim), on_phone("ls /data/local/tmp")) == ([], "")


def test_autonomous_mode_asks_only_on_a_real_phone(emu, sim, apk, policy):
    policy('mode = "autonomous"\nallow_physical = true')
    assert [emu.install(apk()).status, emu.uninstall(NOTES).status, emu.shell("id").status] == ["done"] * 3
    sim.configure(emulator=False)
    assert [emu.install(apk()).status, emu.uninstall(GAME).status, emu.shell("id").status] == ["pending"] * 3


@pytest.mark.usefixtures("autonomous")
def test_androids_refusal_is_a_failure_with_a_remedy(emu, sim, apk):
    emu.install(apk(version=5))
    for file, remedy in ((apk(version=4), "later version"), (apk(SHOP, name="b.apk"), "another key")):
        result = emu.install(file)
        assert (result.status, result.touched, remedy in result.error.remedy) == ("failed", False, True)
    assert on_phone("ls /data/local/tmp") == ""


@pytest.mark.usefixtures("autonomous")
def test_a_lost_answer_is_unknown_and_is_not_sent_again(emu, sim, apk):
    sim.fault("cut_after", "pm install")
    assert [emu.install(apk(), idempotency_key="k").status for _ in range(2)] == ["unknown"] * 2
    assert len(changes(sim)) == 1


def test_a_blocked_app_is_not_replaced_removed_listed_or_opened(emu, sim, apk, policy):
    policy(f'mode = "autonomous"\nblocked_apps = ["{SHOP}"]')
    tries = [emu.install(apk(SHOP)), emu.uninstall(SHOP), emu.launch(activity=f"{SHOP}/.Main"), emu.launch("Shop")]
    tries += [emu.deeplink("shop://rewards"), emu.deeplink("https://shop.example.com", package=SHOP)]
    assert ({each.error.code for each in tries}, changes(sim)) == ({"app_blocked"}, [])
    assert SHOP not in str(emu.packages(system=True).value)


def test_work_that_is_limited_to_one_app_reaches_no_other(phone, emu, sim, apk):
    phone.narrow(apps=[BANK])
    tries = [emu.install(apk()), emu.uninstall(SHOP), emu.launch(activity=f"{SHOP}/.Main"), emu.deeplink("shop://a")]
    tries += [emu.shell("ls"), emu.record_start(), emu.logcat(package=SHOP), emu.pull("/sdcard/a")]
    assert ({each.error.code for each in tries}, changes(sim)) == ({"app_not_allowed"}, [])
    assert [each["package"] for each in emu.packages().value] == [BANK]


def test_an_app_that_must_be_asked_about_is_not_reached_before_that(emu, sim, apk, policy):
    policy('mode = "autonomous"\nask_before_apps = true')
    assert {emu.uninstall(SHOP).status, emu.install(apk(SHOP)).status} == {"pending"}
    assert {emu.launch(activity=f"{SHOP}/.Main").status, emu.deeplink("shop://rewards").status} == {"pending"}
    assert changes(sim) == []


def test_packages_are_listed_one_to_a_line(cli, sim):
    assert do(cli, "emu packages EXAMPLE").out.split() == [GAME, BANK, "com.example.clock", SHOP, "com.example.wallet"]
    assert "com.android.browser" in do(cli, "emu packages --system").out.split()


@pytest.mark.parametrize("what", ["Shop", f"{SHOP}/.Main", f"{SHOP}/Main", f"{SHOP}/{SHOP}.Main", "shop://home"])
def test_launch_takes_an_app_an_activity_or_a_link(cli, sim, what):
    assert do(cli, f"emu launch {what} --json").json["screen"].startswith(SHOP)
    assert [each["package"] for each in sim.inputs()] == [SHOP]


def test_an_activity_that_does_not_exist_is_a_failure_even_where_android_exits_with_0(emu, sim):
    sim.configure(android=9)
    result = emu.launch(SHOP, activity=".Gone")
    assert (result.status, "does not exist" in result.message, sim.inputs()) == ("failed", True, [])


def test_a_link_reaches_the_app_whole_whatever_it_holds(emu, sim):
    url = "shop://rewards?a=1&b='$(id)' ;ls"
    assert emu.deeplink(url).status == "done"
    assert [each["url"] for each in sim.inputs()] == [url]


def test_an_app_cannot_open_the_way_to_a_scheme_that_dials_or_pays(emu, sim, apk, policy):
    policy('mode = "autonomous"')
    emu.install(apk(scheme="tel"))
    assert (emu.deeplink("tel:5550100").error.code, sim.inputs()) == ("link_not_allowed", [])
    policy('link_schemes = ["tel"]')
    assert emu.deeplink("tel:5550100").status == "done"


@pytest.mark.usefixtures("autonomous")
def test_a_link_that_two_apps_take_opens_neither_until_one_is_named(emu, sim, apk):
    emu.install(apk(scheme="shop"))
    assert (emu.deeplink("shop://a").error.code, sim.inputs()) == ("ambiguous", [])
    assert emu.deeplink("shop://a", package=NOTES).screen.startswith(NOTES)


NOT_VALID = [
    (["launch", f"{SHOP}/.Main --es a b"], "usage"),
    (["launch", "/.Main"], "usage"),
    (["launch", "com.example.none/.Main"], "app_not_found"),
    (["deeplink", "rewards"], "usage"),
    (["deeplink", "shop://a\nb"], "usage"),
    (["deeplink", "nobody://a"], "app_not_found"),
    (["deeplink", "intent://a#Intent;end"], "link_not_allowed"),
    (["deeplink", "shop://pay?card=4111%201111%201111%201111"], "forbidden_number"),
    (["uninstall", f"{SHOP} {BANK}"], "usage"),
    (["uninstall", "com.android.browser"], "refused"),
    (["install", "notes.txt"], "usage"),
    (["install", "missing.apk"], "usage"),
    (["install", "."], "usage"),
]


@pytest.mark.usefixtures("autonomous")
def test_what_is_not_valid_is_not_sent(emu, sim, work):
    (work / "notes.txt").write_text("not an app")
    for (verb, given), code in NOT_VALID:
        call = (lambda what: emu.launch(activity=what)) if verb == "launch" else getattr(emu, verb)
        assert code_of(call, given) == code, given
    assert changes(sim) == []


@pytest.mark.outside
def test_the_package_of_a_real_apk_is_read():
    need(FRAMEWORK.exists(), "needs Debian's android-framework-res")
    with FRAMEWORK.open("rb") as file:
        assert parse_apk_package(file) == "android"


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_damaged_manifest_gives_no_other_name_and_no_crash():
    def archive(*manifests):
        with zipfile.ZipFile(file := io.BytesIO(), "w") as apk:
            for manifest in manifests:
                apk.writestr("AndroidManifest.xml", manifest)
        return file

    whole = zipfile.ZipFile(io.BytesIO(sample(NOTES))).read("AndroidManifest.xml")
    assert {parse_apk_package(archive(whole[:at])) for at in range(0, len(whole), 7)} == {None, NOTES}
    assert (parse_apk_package(archive(whole, whole)), parse_apk_package(archive(bytes(64)))) == (None, None)
