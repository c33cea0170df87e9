"""Each verb, judged by what the phone received."""

from io import BytesIO

import pytest
from PIL import Image

from phonewright.devices.inputs import Key, Press

SHOP = "com.example.shop"


def shop(sim):
    return sim.state()["apps"][SHOP]


@pytest.mark.parametrize("android", [7, 9, 10, 12, 13, 14, 16])
def test_one_round_trip_reads_the_tree_and_the_state_on_every_version(sim, shell, device, start, android):
    sim.configure(android=android)
    shell.script("settings put system user_rotation 1")
    start("shop", (540, 380))
    screen = device.observe()
    assert (screen.app, screen.activity, screen.rotation, screen.size) == (SHOP, f"{SHOP}.Main", 1, (2400, 1080))
    assert (screen.awake, screen.locked, screen.focused_field.id) == (True, False, "search")
    assert screen.keyboard.holds((1200, 1000))
    assert not screen.keyboard.holds((1200, 380))
    assert sim.state()["counts"] == {"tree_reads": 1, "screenshots": 0, "round_trips": 1}


def test_looking_sends_nothing_and_leaves_no_file(phone, sim, shell, start, tmp_path):
    start("shop")
    assert 'Text "Corner Shop"' in phone.observe().screen
    assert (phone.exists("Green tea"), phone.exists("Whisky")) == (True, False)
    assert phone.read_text(id="section") == "Popular now"
    phone.screenshot(tmp_path / "shot.png")
    assert Image.open(tmp_path / "shot.png").size == (1080, 2400)
    assert (sim.inputs(), shell.run("ls", "/data/local/tmp").text) == ([], "")


def test_a_tap_by_selector_by_ref_or_by_point_lands_once(phone, sim, start, received):
    start("shop")
    assert phone.tap("Add", inside="Green cocoa").status == "done"
    ref = next(line for line in phone.observe().screen.splitlines() if '"Add"' in line).split()[0]
    assert phone.tap(ref=ref).change == "little"
    assert phone.tap(at=(540, 2250)).change == "whole"
    assert received() == [("tap", "Add"), ("tap", "Add"), ("tap", "Catalogue")]
    assert shop(sim)["basket"] == ["Green cocoa", "Green tea"]


@pytest.mark.parametrize(
    ("target", "code"),
    [
        ({"text": "Add"}, "ambiguous"),
        ({"text": "Whisky"}, "not_found"),
        ({"at": (1080, 5)}, "off_screen"),
        ({"ref": "e1"}, "stale_ref"),
    ],
    ids=str,
)
def test_a_target_in_doubt_is_not_tapped(phone, sim, start, target, code):
    start("shop")
    result = phone.tap(**target)
    assert (result.status, result.error.code, sim.inputs()) == ("failed", code, [])


def test_a_ref_is_checked_again_before_the_tap(phone, sim, start):
    start("shop")
    ref = next(line for line in phone.observe().screen.splitlines() if '"Add"' in line).split()[0]
    start("bank")
    assert (phone.tap(ref=ref).error.code, sim.inputs()) == ("stale_ref", [])


def test_a_disabled_button_is_not_tapped(phone, start, received):
    start("shop")
    phone.tap("Rewards")
    phone.tap("Claim")
    assert phone.tap("Claimed").error.code == "disabled"
    assert received() == [("tap", "Rewards"), ("tap", "Claim")]


def test_a_double_tap_is_two_taps_on_one_point_in_one_command(phone, sim, start):
    start("shop")
    phone.tap("Green tea")
    sim.clear_log()
    assert phone.double_tap("Photo").status == "done"
    first, second = sim.inputs()
    assert (first["hit"], first) == ("Photo", second)


def test_a_long_press_is_held(phone, start, received):
    start("shop")
    assert "Quick actions" in phone.long_press("Green tea").screen
    assert received() == [("long_press", "Green tea")]


@pytest.mark.parametrize(("way", "sign"), [("up", (0, -1)), ("down", (0, 1)), ("left", (-1, 0)), ("right", (1, 0))])
def test_a_swipe_moves_the_finger_that_way(phone, sim, start, way, sign):
    start("shop")
    phone.swipe(way)
    (swipe,) = sim.inputs()
    assert tuple((end > at) - (end < at) for at, end in zip(swipe["start"], swipe["end"], strict=True)) == sign


def test_a_swipe_can_have_its_own_path_and_speed(phone, sim):
    phone.swipe(start=(100, 1900), end=(900, 1800), seconds=1.5)
    assert [(each["start"], each["end"], each["ms"]) for each in sim.inputs()] == [([100, 1900], [900, 1800], 1500)]


def test_a_drag_picks_up_and_drops(phone, received):
    phone.drag("Shop", "Bank")
    after = phone.observe().screen
    assert received() == [("drag", "Shop")]
    assert after.index('"Bank"') < after.index('"Shop"')


def test_a_drag_on_a_phone_that_has_none_fails_untouched(phone, sim):
    sim.configure(android=7)
    result = phone.drag("Shop", "Bank")
    assert (result.status, result.error.code, sim.inputs()) == ("failed", "unsupported", [])


def test_scrolling_skips_no_row_and_says_where_the_list_ends(phone, device, start):
    start("shop", (540, 2250))
    seen, notes = set(), []
    while not notes:
        seen |= {node.text for node in device.observe().nodes if node.id == "name"}
        notes = phone.scroll().notes
    assert len(seen) == 60
    assert "the end" in notes[0]


def test_scroll_until_stops_when_the_words_show_and_goes_back_too(phone, sim, start, received):
    start("shop", (540, 2250))
    assert phone.scroll_until("Honey tea").status == "done"
    assert phone.tap("Add", inside="Honey tea").status == "done"
    scrolls = len(received())
    assert phone.scroll_until("Honey tea").touched is False
    assert len(received()) == scrolls
    assert phone.scroll_until("Green tea", direction="up").status == "done"
    assert shop(sim)["basket"] == ["Honey tea"]


def test_scroll_until_gives_up_at_its_limit(phone, start, received):
    start("shop", (540, 2250))
    assert phone.scroll_until("Whisky", max_scrolls=2).error.code == "not_found"
    assert [kind for kind, _ in received()] == ["swipe", "swipe"]


def test_every_key_is_sent_as_a_code_of_its_own(device, sim):
    for key in Key:
        with device.prepare(Press(key)) as send:
            send()
    codes = [each["key"] for each in sim.inputs()]
    assert len(set(codes) - {"0"}) == len(codes) == len(Key)


def test_back_home_and_enter_do_what_they_say(phone, sim, start):
    start("shop")
    phone.type_text("mint", label="Search the shop")
    assert "5 found for mint" in phone.key("enter").screen
    assert "Popular now" in phone.key("back").screen
    assert phone.key("home").screen.startswith("com.android.launcher3")
    assert [each["key"] for each in sim.inputs()[-3:]] == ["ENTER", "BACK", "HOME"]


@pytest.mark.parametrize(
    ("name", "package"),
    [(SHOP, SHOP), ("shop", SHOP), ("COM.EXAMPLE.SHOP", SHOP), ("star catcher", "com.example.arcade")],
)
def test_an_app_opens_by_package_or_by_name(phone, received, name, package):
    assert phone.open_app(name).screen.startswith(package)
    assert received() == [("launch", package)]


@pytest.mark.parametrize("name", ["Shopp", "com.example.missing", "--user 0", "$(input keyevent 3)"])
def test_an_app_that_is_not_installed_is_named_as_such(phone, sim, name):
    result = phone.open_app(name)
    assert (result.status, result.error.code, sim.inputs()) == ("failed", "app_not_found", [])


def test_an_app_resumes_unless_it_is_opened_fresh(phone, start):
    start("shop", (540, 2250))
    phone.key("home")
    assert "All products" in phone.open_app(SHOP).screen
    assert "Popular now" in phone.open_app(SHOP, fresh=True).screen


@pytest.mark.parametrize(
    "url",
    ["https://example.com/?a=1&b=2#top", "http://example.com/it's;$(input keyevent 3) `id`", "https://例え.example/é"],
)
def test_a_link_arrives_intact(phone, sim, received, url):
    assert phone.open_url(url).status == "done"
    assert received() == [("launch", "com.android.browser")]
    assert sim.state()["apps"]["com.android.browser"]["url"] == url


def test_which_app_would_take_a_link_is_known_without_opening_it(device, sim):
    before = sim.state()["apps"]
    links = ["https://shop.example.com/rewards", "https://example.com/a&b", "tel:5550100"]
    assert [device.app_for_link(link) for link in links] == [SHOP, "com.android.browser", None]
    assert (sim.inputs(), sim.state()["apps"]) == ([], before)


def test_a_deep_link_opens_inside_its_app(phone):
    assert "Daily rewards" in phone.open_url("HTTPS://shop.example.com/rewards").screen


@pytest.mark.parametrize("url", ["shop://rewards", "tel:5550100", "intent:#Intent;end", "file:///sdcard/a"])
def test_other_kinds_of_link_are_refused(phone, sim, url):
    assert (phone.open_url(url).status, sim.inputs()) == ("refused", [])


def test_the_owner_can_allow_more_kinds_of_link(phone, policy, received):
    policy('link_schemes = ["shop", "tel"]')
    assert "Daily rewards" in phone.open_url("shop://rewards").screen
    unopened = phone.open_url("tel:5550100")
    assert (unopened.status, unopened.message) == ("failed", "No app on the phone opens that link.")
    assert received() == [("launch", SHOP)]


@pytest.mark.parametrize("condition", [{"text": "Popular now"}, {"app": "Shop"}, {"text": "Browser", "gone": True}])
def test_waiting_ends_when_the_condition_comes_true(phone, sim, start, condition):
    assert phone.wait_for(**condition, timeout=0).error.code == "wait_timed_out"
    sim.fault("slow_screen", "0.4", times=1)
    start("shop")
    assert phone.wait_for(**condition, timeout=60).screen.startswith(SHOP)
    assert sim.inputs() == []


@pytest.mark.parametrize("android", [12, 14])
def test_media_state_follows_the_player(phone, sim, start, android):
    sim.configure(android=android)
    start("arcade")
    (player,) = phone.media()
    assert (player["state"], player["title"], player["artist"]) == ("playing", "Night Sky, Again", "Star Catcher")
    phone.key("play_pause")
    assert phone.media()[0]["state"] == "paused"


def test_an_app_with_no_tree_says_so_and_comes_with_a_picture(phone, start):
    start("arcade")
    result = phone.observe()
    assert "The tree is empty" in result.screen
    assert Image.open(BytesIO(result.screenshot.read_bytes())).getbbox()
