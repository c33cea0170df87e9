"""The parsers, on outputs captured from real phones, and on the shapes that no capture has."""

import json

import pytest

from phonewright.devices.android.apps import packages_from
from phonewright.devices.android.parse.diskstats import AppSize, parse_diskstats
from phonewright.devices.android.parse.health import (
    parse_battery,
    parse_data_policies,
    parse_data_saver,
    parse_df,
    parse_processes,
)
from phonewright.devices.android.parse.listings import parse_packages
from phonewright.devices.android.parse.netstats import parse_netstats
from phonewright.units import parse_size, size_text


@pytest.fixture
def captures(data):
    """Each capture in those folders, with either kind of line end, and what is expected of it."""
    expected = json.loads((data / "outputs" / "expected.json").read_text(encoding="utf-8"))

    def of(*folders):
        names = [name for name in expected if name.partition("/")[0] in folders]
        assert {name.partition("/")[0] for name in names} == set(folders)
        for name in names:
            text = (data / "outputs" / name).read_text(encoding="utf-8")
            yield from ((text.replace("\n", end), expected[name]) for end in ("\n", "\r\n"))

    return of


DISK = "Latency: 2ms [512B Data Write]\nData-Free: 900K / 4000K total = 22% free\nFile-based Encryption: true\n"
NAMES = 'App Size: 1030\nPhotos Size: 70\nVideos Size: 0\nPackage Names: ["a.b","C.d"]\n'


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("lists", "data_includes_cache"),
    [
        ("App Sizes: [1000,30]\nApp Data Sizes: [5000000000,12]\nCache Sizes: [400,0]\n", True),
        ("App Sizes: [5000001000,42]\nCache Sizes: [400,0]\n", True),
        ("App Sizes: [5000000600,42]\nCache Sizes: [400,0]", False),
    ],
    ids=["data apart", "data with the code", "cache apart"],
)
def test_diskstats_in_each_form_that_android_has_printed(lists, data_includes_cache, end):
    found = parse_diskstats((DISK + NAMES + lists).replace("\n", end), data_includes_cache=data_includes_cache)
    assert found.apps == {"a.b": AppSize(5000001000, 400), "C.d": AppSize(42, 0)}
    assert found.kinds == {"apps": 5000001042, "photos": 70, "videos": 0}


@pytest.mark.parametrize(
    "text",
    [
        DISK,
        "Can't find service: diskstats\n",
        DISK + "Package Names: []\nApp Sizes: []\nApp Data Sizes: []\nCache Sizes: []\n",
        NAMES + "App Sizes: [1]\nApp Data Sizes: [1,2]\nCache Sizes: [1,2]\n",
        NAMES + "App Sizes: [1,2]\nApp Data Sizes: [1,2]\nCache Sizes: [1,",
        NAMES + "App Sizes: [1,-2]\nApp Data Sizes: [1,2]\nCache Sizes: [1,2]\n",
    ],
)
def test_diskstats_that_are_absent_cut_or_uneven_give_no_sizes(text):
    assert parse_diskstats(text) is None


def test_df(captures):
    for text, expected in captures("df"):
        found = parse_df(text)
        sizes = [expected[f"{name}_kib"] * 1024 for name in ("total", "used", "available")]
        assert [found.total_bytes, found.used_bytes, found.free_bytes] == sizes
        assert found.used_percent == expected["use_percent"]


def test_battery(captures):
    for text, expected in captures("dumpsys_battery"):
        found = parse_battery(text)
        assert (found.percent, found.status) == (100 * expected["level"] // expected["scale"], expected["status"])
        assert ("ac" in found.plugged, "usb" in found.plugged) == (expected["ac"], expected["usb"])
        assert found.temperature_c == expected["temperature_c"]


def test_data_policies(captures):
    for text, expected in captures("dumpsys_netpolicy"):
        found = parse_data_policies(text)
        rejected, allowed = expected["reject_metered_background"], expected["allow_metered_background"]
        assert found.policies == dict.fromkeys(rejected, 1) | dict.fromkeys(allowed, 4)
    for text, expected in captures("dumpsys_netpolicy", "cmd_netpolicy"):
        assert parse_data_saver(text) is expected["data_saver"]


def test_packages(captures):
    for text, expected in captures("pm_list_packages"):
        assert parse_packages(text) == expected["packages"]


def test_netstats(captures):
    def plain(usages):
        return usages and {str(uid): {"rx": each.received, "tx": each.sent} for uid, each in usages.items()}

    for text, expected in captures("dumpsys_netstats", "dumpsys_connectivity_trafficcontroller"):
        found = parse_netstats(text.split("\n"))
        assert plain(found.since_boot) == expected["since_boot_by_uid"]
        assert plain(found.history) == expected["history_by_uid"]
        assert found.has_vpn == ("iface=tun1" in text)


def history(*entries, after=""):
    lines = ["UID stats:", "  Complete history:"]
    for ident, rest in entries:
        lines += [f"  ident=[{{{ident}}}] {rest}", "      st=1000 rb=70 rp=1 tb=30 tp=1 op=0"]
    return parse_netstats([*lines, *after.split("\n")])


def test_tags_are_not_counted_again_and_a_vpn_is_kept_out_of_the_metered_share():
    tagged = "UID tag stats:\n  ident=[{type=0, metered=true}] uid=7 set=DEFAULT tag=0x0\n      st=1000 rb=5 tb=5"
    usage = history(
        ("type=0, metered=true", "uid=7 set=DEFAULT tag=0x0"),
        ("type=0, metered=true", "uid=7 set=FOREGROUND tag=0x0"),
        ("type=0, metered=true", "uid=7 set=DEFAULT tag=0xff01"),
        ("type=0, metered=true", "uid=7 set=DBG_VPN_IN tag=0x0"),
        ("type=17, metered=true", "uid=7 set=DEFAULT tag=0x0"),
        after=tagged,
    ).history[7]
    assert (usage.received, usage.metered, usage.metered_in_background, usage.through_vpn) == (210, 200, 100, 100)


def test_a_network_that_does_not_say_makes_the_metered_share_unknown():
    found = history(("type=MOBILE", "uid=7 set=DEFAULT tag=0x0"), ("type=0, metered=true", "uid=7 set=DEFAULT tag=0x0"))
    assert (found.history[7].received, found.history[7].metered) == (140, None)


def test_a_networks_name_cannot_pass_for_its_facts():
    name = 'type=1, wifiNetworkKey="x", metered=true, {type=17, }] uid=9 "wpa2-psk, metered=false'
    found = history((name, "uid=7 set=DEFAULT tag=0x0"))
    assert (list(found.history), found.history[7].metered, found.has_vpn) == ([7], 0, False)


def test_a_dump_that_timed_out_is_known_to_be_cut():
    assert history(after="\n*** SERVICE 'netstats' DUMP TIMEOUT (10000ms) EXPIRED ***").is_cut


@pytest.mark.parametrize("parse", [parse_df, parse_battery, parse_data_policies, parse_processes])
@pytest.mark.parametrize("text", ["", "Permission Denial: can't dump", "USER PID NAME\nshell 4 1 S sh"])
def test_what_cannot_be_read_is_none(parse, text):
    assert parse(text) is None


def test_a_process_counts_by_its_uid_or_its_name_and_only_for_the_main_user():
    names = "".join(
        f"package:a.{name} uid:{uid}\n" for name, uid in zip("bcde", (10001, 10002, 10003, 10003), strict=True)
    )
    rows = ["system 1 0 S system_server", "u0_a1 2 0 S renamed", "u10_a2 3 0 S a.c", "u0_a3 4 0 S a.d:sync"]
    found = packages_from(names, names, names, "\n".join(rows))
    assert {name: each.pids for name, each in found.items()} == {"a.b": (2,), "a.c": (), "a.d": (4,), "a.e": ()}


def test_sizes():
    assert {parse_size(text) for text in ("1.5G", " 1.5 gb", "1.5GiB", "1536m", "1610612736B")} == {3 * 2**29}
    assert {parse_size(text) for text in ("8", "1,5G", "-1G", "1e3M", "G", "")} == {None}
    assert list(map(size_text, (0, 1023, 3 * 2**29, None))) == ["0 B", "1023 B", "1.5 GiB", "unavailable"]
