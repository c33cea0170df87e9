"""The panel's page for care."""

from support.cli import do
from support.device_actions import GAME, changes


def test_the_page_shows_the_scan_and_what_is_unavailable(server, sim):
    sim.reset(vpn=True, extra_apps=2)
    page = server.owner.get("/panel/care").text
    assert all(words in page for words in ("720.0 MiB", "10.9 GiB", "82%", ">VPN<", ">Shared uid<"))
    sim.fault("denied", "dumpsys")
    page = server.owner.get("/panel/care").text
    assert ("Metered: unavailable" in page, "0 B" in page, "Restrict background" in page) == (True, False, False)
    sim.fault("offline")
    assert ("sim is offline" in server.owner.get("/panel/care").text, changes(sim)) == (True, [])


def test_the_owner_makes_changes_with_or_without_taking_over_and_an_agent_cannot(cli, server, sim):
    asked = {"package": GAME, "change": "restrict"}
    assert (server.agent.post("/panel/care/background-data", data=asked).status_code, changes(sim)) == (401, [])
    assert "After: restricted" in server.press("care/background-data", **asked)["message"]
    do(cli, "takeover")
    assert "After: not running" in server.press("care/force-stop", package=GAME)["message"]
    assert server.press("care/trim-caches", free="12G")["status"] == "done"
    assert "never be free" in server.press("care/trim-caches", free="1T")["message"]
    assert server.press("care/force-stop", package="com.android.browser")["status"] == "refused"
    assert (len(changes(sim)), server.home.requests.open()) == (3, [])
