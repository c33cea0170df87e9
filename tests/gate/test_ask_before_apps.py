"""With `ask_before_apps`, an app that the owner has not allowed is neither opened, driven nor read."""

from dataclasses import replace

import pytest
from support.phone_state import (
    BANK,
    BROWSER,
    LAUNCHER,
    SHOP,
    by_hand,
    facts,
    in_front,
    launches,
    must,
    outcome,
    received,
)

MESSAGES = "com.android.messaging"
CLAIM = [{"action": "tap", "text": text} for text in ("Shop", "Rewards", "Claim")]
ARRIVALS = {
    "icon": (SHOP, [{"action": "tap", "text": "Shop"}], "Green tea"),
    "link": (BROWSER, [{"action": "open_url", "url": "https://example.com"}], "A simulated page"),
}


@pytest.fixture(autouse=True)
def asking(policy):
    policy("ask_before_apps = true")


def test_it_is_off_by_default(phone, policy):
    policy("")
    must(phone.open_app(BANK))


def test_launching_asks_first_and_the_yes_is_remembered(phone, sim, owner, skip_minutes):
    asked = phone.open_app("Shop")
    assert (asked.status, launches(sim)) == ("pending", [])
    owner.answer(asked.approval_id, yes=True)
    must(phone.open_app("Shop"), phone.key("home"))
    skip_minutes(24 * 60)
    must(phone.open_app("Shop"))
    assert phone.open_app(BANK).status == "pending"


def test_an_app_listed_in_the_policy_needs_no_asking(phone, policy):
    policy(f'ask_before_apps = true\nallowed_apps = ["{SHOP}"]')
    must(phone.batch(CLAIM))


@pytest.mark.parametrize("way", ARRIVALS)
def test_arriving_pauses_before_any_tap_or_read(phone, sim, owner, cli, way):
    app, steps, words = ARRIVALS[way]
    sim.sms("Mum", "Good night")
    arrived = phone.batch(steps)
    assert (arrived.status, in_front(sim)) == ("done", app)
    sim.clear_log()
    paused = [phone.observe(screenshot=True), phone.tap(at=(540, 900)), phone.key("back"), phone.wait_for(words)]
    assert ({result.status for result in paused}, received(sim), in_front(sim)) == ({"pending"}, [], app)
    assert words not in str([result.to_json() for result in (arrived, *paused)]) + cli("trace", "--screens").out
    assert sim.state()["counts"]["screenshots"] == 0
    [request] = owner.home.requests.open()
    owner.answer(request.id, yes=True)
    assert words in phone.observe().screen


def test_on_a_yes_a_batch_goes_on_where_it_paused(phone, sim, owner, when_asked):
    when_asked(lambda request: owner.answer(request.id, yes=True))
    must(phone.batch(CLAIM))
    assert (received(sim), facts(sim, SHOP)["claimed_days"]) == (["Shop", "Rewards", "Claim"], [1])


def test_the_wait_counts_against_no_timeout(connect, sim, owner, policy, skip_minutes):
    def answer_slowly(request):
        skip_minutes(15)
        owner.answer(request.id, yes=True)

    policy("ask_before_apps = true\nmax_minutes = 5\napp_wait_seconds = 3600")
    steps = [CLAIM[0], {"action": "wait_for", "text": "Popular now", "timeout": 1}, *CLAIM[1:]]
    must(connect(on_request=answer_slowly).batch(steps))
    assert facts(sim, SHOP)["claimed_days"] == [1]


def test_a_no_ends_the_work_and_leaves_the_app_for_home(connect, sim, owner):
    result = connect(on_request=lambda request: owner.answer(request.id, yes=False)).batch(CLAIM)
    assert (outcome(result), received(sim), in_front(sim)) == (("refused", "denied"), ["Shop", "HOME"], LAUNCHER)


def test_a_no_leaves_for_home_also_when_the_caller_comes_back_with_open_app(phone, sim, owner):
    must(phone.tap("Shop"))
    owner.answer(phone.open_app(SHOP).approval_id, yes=False)
    assert (outcome(phone.open_app(SHOP)), in_front(sim), launches(sim)) == (("refused", "denied"), LAUNCHER, [])


def test_a_no_to_a_launch_touches_nothing(phone, sim, owner):
    owner.answer(phone.open_app(SHOP).approval_id, yes=False)
    assert (outcome(phone.open_app(SHOP)), received(sim), launches(sim)) == (("refused", "denied"), [], [])


def test_two_minutes_of_silence_end_it_and_the_request_stays_open(connect, sim, owner, skip_minutes):
    phone = connect(wait=3600, on_request=lambda _: skip_minutes(2))
    result = phone.batch(CLAIM)
    assert (outcome(result), received(sim), in_front(sim)) == (
        ("refused", "app_not_allowed"),
        ["Shop", "HOME"],
        LAUNCHER,
    )
    skip_minutes(24 * 60)
    assert [request.id for request in owner.home.requests.open()] == [result.approval_id]
    owner.answer(result.approval_id, yes=True)
    must(phone.batch(CLAIM))


def test_silence_ends_it_across_separate_commands_too(cli, sim, skip_minutes):
    assert [cli("tap", "Shop").code, cli("tap", "Rewards").code] == [0, 3]
    skip_minutes(2)
    assert (cli("tap", "Rewards").code, received(sim)) == (4, ["Shop", "HOME"])


def test_the_systems_own_surfaces_need_no_permission(phone, sim, owner):
    must(phone.observe(), phone.key("notifications"), phone.observe(), phone.key("back"), phone.key("home"))
    owner.allow_app(SHOP)
    must(phone.open_app(SHOP), phone.tap("Find a store"))
    assert "While using the app" in phone.observe().screen
    assert owner.home.requests.open() == []


def test_a_disallowed_app_left_open_means_starting_from_home(phone, sim, device, owner):
    by_hand(device, BANK)
    result = phone.observe()
    assert (result.status, received(sim), owner.home.requests.open()) == ("done", ["HOME"], [])
    assert LAUNCHER in result.screen


def test_an_app_left_open_under_a_dark_screen_is_not_taken_for_an_arrival(phone, sim, device, owner):
    by_hand(device, BANK)
    must(phone.key("sleep"), phone.tap("Shop"))
    assert [request.subject for request in owner.home.requests.open()] == [SHOP]


@pytest.mark.parametrize(
    ("step", "app"),
    [
        ({"action": "observe"}, LAUNCHER),
        ({"action": "key", "key": "home"}, LAUNCHER),
        ({"action": "open_app", "app": SHOP}, SHOP),
        ({"action": "open_url", "url": "https://shop.example.com"}, SHOP),
    ],
)
def test_on_a_slow_phone_the_app_left_open_is_given_time_to_go(connect, sim, device, owner, monkeypatch, step, app):
    monkeypatch.setenv("PHONEWRIGHT_SETTLE_TIMEOUT", "30")
    by_hand(device, BANK)
    sim.fault("slow_screen", "0.6", times=1)
    owner.allow_app(SHOP)
    assert app in connect().batch([step]).screen
    assert (len(sim.inputs()), owner.home.requests.open()) == (2, [])


def test_allowing_an_app_answers_its_request_and_revoking_holds_at_once(phone, sim, cli):
    assert phone.open_app(SHOP).status == "pending"
    assert (cli("apps", "allow", SHOP).code, cli("approvals", "--json").json) == (0, [])
    must(phone.open_app(SHOP))
    assert cli("apps", "revoke", SHOP).code == 0
    assert phone.tap("Rewards").status != "done"
    assert (received(sim), phone.open_app(SHOP).status) == (["HOME"], "pending")


def test_a_yes_for_an_app_answers_the_same_question_from_another_phone(phone, owner):
    request = owner.home.requests.get(phone.open_app(SHOP).approval_id)
    other = owner.home.requests.add(replace(request, serial="another"), request.details)
    owner.answer(request.id, yes=True)
    assert owner.home.requests.get(other.id).state == "approved"


def test_only_the_owner_can_allow_or_revoke(phone, cli, owner):
    owner.allow_app(BANK)
    owner.home.passphrase.set("correct horse")
    assert (cli("apps", "allow", SHOP).code, cli("apps", "revoke", BANK).code) == (4, 4)
    assert (phone.open_app(SHOP).status, phone.open_app(BANK).status) == ("pending", "done")
