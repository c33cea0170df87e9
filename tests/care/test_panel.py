"""The panel's page for care."""

from support.cli import SHOP, do
from support.device_actions import GAME, changes


def test_the_page_shows_the_scan_and_what_is_unavailable(server, sim):
    sim.reset(vpn=True, extra_apps=2)
    page = server.owner.get("/panel/care").text
    assert all(words in page for words in ("720.0 MiB", "4.2 GiB", "10.9 GiB", "82%", ">VPN<", ">Shared count<"))
    sim.fault("denied", "dumpsys")
    page = server.owner.get("/panel/care").text
    assert ("On mobile data: unavailable" in page, "0 B" in page, "Restrict background" in page) == (True, False, False)
    sim.fault("offline")
    assert ("sim is offline" in server.owner.get("/panel/care").text, changes(sim)) == (True, [])


def test_a_page_that_refreshes_itself_does_not_scan(server, sim):
    assert server.owner.get("/panel/care?live=1").status_code == 200
    assert sim.commands() == []


def test_the_policys_lists_limit_agents_and_not_the_owner(server, sim, policy):
    policy(f'only_apps = ["{SHOP}"]')
    page = server.owner.get("/panel/care").text
    assert (GAME in page, "needs attention" in page) == (True, False)
    assert server.call("care_force_stop", package=GAME)["status"] == "refused"
    assert server.call("care_trim_caches", free="12G")["status"] == "refused"
    assert server.press("care/force-stop", package=GAME)["status"] == "done"
    assert server.press("care/trim-caches", free="12G")["status"] == "done"
    assert len(changes(sim)) == 2


def test_the_owners_change_to_a_blocked_app_stays_out_of_an_agents_recording(server, policy):
    policy(f'blocked_apps = ["{GAME}"]')
    server.do("routine_record", name="task")
    server.do("open_app", app=SHOP)
    assert server.press("care/force-stop", package=GAME)["status"] == "done"
    assert GAME not in str([server.do("routine_stop"), server.do("routine_show", name="task")])


def test_a_paused_phone_is_offered_and_not_waited_for(server, sim):
    server.press("phone/pause")
    assert "sim is paused. Take over first." in server.press("care/force-stop", package=GAME)["message"]
    assert ("Take over</button>" in server.owner.get("/panel/care").text, changes(sim)) == (True, [])


def test_the_owner_makes_changes_with_or_without_taking_over_and_an_agent_cannot(cli, server, sim):
    asked = {"package": GAME, "change": "restrict"}
    assert (server.agent.post("/panel/care/background-data", data=asked).status_code, changes(sim)) == (401, [])
    assert "On sim, Star Catcher is kept off mobile data" in server.press("care/background-data", **asked)["message"]
    do(cli, "takeover")
    assert "Stopped Star Catcher on sim." in server.press("care/force-stop", package=GAME)["message"]
    assert server.press("care/trim-caches", free="12G")["status"] == "done"
    assert "never be free" in server.press("care/trim-caches", free="1T")["message"]
    assert server.press("care/force-stop", package="com.android.browser")["status"] == "refused"
    assert (len(changes(sim)), server.home.requests.open()) == (3, [])
