"""The doctor and the scan, which only read."""

import tracemalloc

import pytest
from support.cli import BANK, SHOP, do
from support.device_actions import GAME, changes, on_phone

from phonewright.care.report import scan_text
from phonewright.care.scan import recommendations

MIB = 2**20


def by_package(result):
    return {app["package"]: app for app in result.value["apps"]}


def test_apps_are_ranked_with_their_state_and_nothing_changes(phone, sim, policy):
    policy('mode = "observe"')
    on_phone(f"cmd netpolicy add restrict-background-whitelist {sim.state()['packages'][BANK]['uid']}")
    sim.clear_log()
    result = phone.care.scan()
    assert [
        (name, app["total_bytes"], app["metered_bytes"], app["running"], app["background_data"])
        for name, app in by_package(result).items()
    ] == [
        (SHOP, 1110 * MIB, 210 * MIB, False, "default"),
        (GAME, 1080 * MIB, 720 * MIB, True, "default"),
        (BANK, 90 * MIB, 30 * MIB, False, "exempt"),
        ("com.example.wallet", 30 * MIB, 0, False, "default"),
        ("com.android.adbkeyboard", 0, 0, False, "default"),
        ("com.example.clock", 0, 0, False, "default"),
    ]
    assert (result.value["storage"]["free_bytes"], result.value["battery"]["percent"]) == (
        sim.state()["free_bytes"],
        82,
    )
    assert [each["arguments"] for each in result.value["recommendations"]] == [{"package": GAME, "change": "restrict"}]
    assert (result.touched, result.screen, changes(sim), sim.state()["counts"]["tree_reads"]) == (False, None, [], 0)
    assert by_package(phone.care.scan(days=90))[BANK]["total_bytes"] == 120 * MIB


@pytest.mark.parametrize("extra_apps", [0, 146])
def test_the_round_trips_do_not_grow_with_the_apps(phone, sim, extra_apps):
    sim.reset(extra_apps=extra_apps)
    assert len(phone.care.scan().value["apps"]) == 6 + extra_apps
    # The first scan also read each app's name.
    before = sim.state()["counts"]["round_trips"]
    phone.care.scan()
    assert sim.state()["counts"]["round_trips"] - before == 6


@pytest.mark.parametrize("android", [8, 9, 16])
def test_apps_have_their_names_and_sizes_and_a_cache_counts_once(phone, sim, android):
    sim.reset(android=android)
    result = phone.care.scan()
    apps = by_package(result)
    assert [apps[GAME][key] for key in ("name", "storage_bytes", "cache_bytes")] == [
        "Star Catcher",
        (1500 + 700 + 2100) * MIB,
        2100 * MIB,
    ]
    assert apps["com.android.adbkeyboard"]["name"] is None
    assert result.value["storage_by_kind"]["photos"] == 18200 * MIB


def test_sizes_that_android_has_not_measured_are_unavailable(cli, sim):
    sim.fault("sizes_unmeasured")
    report = do(cli, "care scan --json").json["value"]
    assert (report["storage_by_kind"], {app["storage_bytes"] for app in report["apps"]}) == (None, {None})
    assert "Largest     unavailable" in do(cli, "care scan").out


def test_the_largest_apps_are_named_though_the_table_is_cut(phone):
    said = scan_text(phone.care.scan().value, str, most_apps=1, bars=False)
    assert f"Largest     Star Catcher ({GAME}) 4.2 GiB, Shop ({SHOP}) 1.3 GiB" in said


def test_a_huge_history_is_given_up_for_the_totals_since_boot_in_bounded_memory(phone, sim):
    sim.reset(extra_apps=146)
    phone.care.scan()
    before = sim.state()["counts"]["round_trips"]
    sim.fault("huge_traffic_history")
    tracemalloc.start()
    try:
        result = phone.care.scan()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    print(f"peak: {peak / MIB:.2f} MiB")
    assert peak < MIB
    assert result.value["network"] == {"source": "since_boot", "since": None, "no_history": "oversized", "vpn": False}
    assert (by_package(result)[SHOP]["total_bytes"], sim.state()["counts"]["round_trips"] - before) == (37 * MIB, 7)


@pytest.mark.parametrize(("android", "total"), [(14, 37 * MIB), (13, 37 * MIB), (12, None)])
def test_without_a_history_the_metered_share_is_unavailable(phone, sim, android, total):
    sim.reset(android=android)
    sim.fault("no_traffic_history")
    result = phone.care.scan()
    assert (by_package(result)[SHOP]["total_bytes"], result.value["network"]["no_history"]) == (total, "absent")
    assert {app["metered_bytes"] for app in result.value["apps"]} == {None}


@pytest.mark.parametrize(
    ("denied", "key"),
    [
        ("df", "storage"),
        ("battery", "battery"),
        ("pm list", "apps"),
        ("netpolicy", "background_data"),
        ("ps", "running"),
        ("diskstats", "storage_bytes"),
        ("dumpsys netstats", "total_bytes"),
    ],
)
def test_what_the_phone_withholds_is_unavailable_and_the_rest_is_shown(phone, sim, denied, key):
    sim.fault("denied", "ps -A" if denied == "ps" else denied)
    report = phone.care.scan().value
    assert (report if key in report else report["apps"][0])[key] is None
    assert sum(report[part] is None for part in ("storage", "battery", "apps")) == (key in report)
    assert "unavailable" in scan_text(report, str, most_apps=None, bars=True)


def test_android_7_lists_its_apps_without_their_traffic(phone, sim):
    sim.reset(android=7)
    game = by_package(phone.care.scan())[GAME]
    assert [game[key] for key in ("running", "total_bytes", "background_data", "shared_uid")] == [
        True,
        None,
        None,
        None,
    ]


def test_a_vpn_and_a_shared_uid_are_marked_and_not_advised_against(cli, phone, sim):
    sim.reset(vpn=True, extra_apps=3)
    apps = by_package(phone.care.scan())
    assert (apps[SHOP]["vpn_double_count"], apps[SHOP]["metered_bytes"]) == (True, 210 * MIB)
    assert [apps[f"com.example.extra{n}"]["shares_uid_with"] for n in (1, 3)] == [["com.example.extra2"], []]
    sim.fault("no_traffic_history")
    doubled = [name for name, app in by_package(phone.care.scan()).items() if app["vpn_double_count"]]
    rows = do(cli, "care scan").out.splitlines()
    assert doubled == ["com.example.tunnel"] == [row.split()[0] for row in rows if row.endswith("  VPN")]
    assert sum(row.endswith("shared uid") for row in rows) == 2


def test_apps_that_the_policy_keeps_from_the_caller_are_not_named(cli, sim, policy):
    sim.reset(extra_apps=2)
    policy(f'blocked_apps = ["{BANK}", "com.example.extra2"]')
    ran = do(cli, "care scan --json")
    assert (BANK in ran.out, "extra2" in ran.out, ran.json["value"]["apps_withheld"]) == (False, False, 2)
    assert "Bank" not in ran.out + do(cli, "care scan").out
    assert "Nothing that is shown here needs attention." in do(cli, f"care scan --only-app {SHOP}").out
    assert [app["package"] for app in do(cli, f"care scan --only-app {SHOP} --json").json["value"]["apps"]] == [SHOP]


def test_a_long_table_says_that_it_is_cut(cli, sim):
    sim.reset(extra_apps=30)
    assert "... and 16 more." in do(cli, "care scan").out
    assert do(cli, "care scan --all").out.count("com.example.extra") == 30


def test_advice_on_a_full_hot_and_flat_phone():
    battery = {"percent": 9, "plugged": [], "temperature_c": 44.5, "health": "good"}
    storage = {"used_bytes": 9700 * MIB, "free_bytes": 300 * MIB}
    full, hot, flat = recommendations({"storage": storage, "battery": battery, "apps": None})
    assert (full["tool"], full["arguments"]) == ("care_trim_caches", {"free": "1500M"})
    assert ("44.5°C" in hot["text"], "9%" in flat["text"]) == (True, True)


def test_the_doctor_says_what_will_not_work(cli, sim):
    def levels():
        return {each["subject"]: each["level"] for each in cli("care", "doctor", "--json").json["value"]["findings"]}

    assert levels() == dict.fromkeys(["adb", "phone", "android", "cache trimming"], "ok")
    sim.reset(android=7)
    sim.fault("no_trim")
    assert levels() == {"adb": "ok", "phone": "ok", "android": "warning", "cache trimming": "warning"}
    sim.fault("unauthorized")
    assert (levels(), cli("care", "doctor").code) == ({"phone": "problem"}, 1)


def test_the_doctor_without_adb(cli):
    ran = cli("care", "doctor")
    assert (ran.code, ran.out.split()[:2]) == (1, ["problem", "adb:"])
