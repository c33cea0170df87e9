"""The history of requests, and handing the phone back."""

from playwright.sync_api import expect
from support.cli import do, install, shop
from support.owner import press, shows

BUY = {"text": "Buy now"}


def reach_buy(server):
    server.do("open_app", app="Shop", fresh=True)
    server.do("tap", text="Green tea")
    return server.call("tap", **BUY)["approval_id"]


def test_a_denial_stays_a_denial(panel, server, sim):
    request = reach_buy(server)
    press(panel, "Deny")
    expect(panel.locator("#answered .pill")).to_have_text(["Denied"])
    server.home.store.change("UPDATE requests SET expires = 1")
    press(panel, "Activity")
    press(panel, "Request Denied")
    shows(panel, "Denied")
    expect(panel.get_by_role("button", name="Approve")).to_have_count(0)
    assert server.call("wait_for_approval", id=request)["status"] == "refused"
    assert server.press(f"requests/{request}", answer="approve")["status"] == "failed"
    # It holds only for a time, so the agent may ask anew.
    assert server.call("tap", **BUY)["approval_id"] != request
    assert shop(sim)["orders"] == []


def test_an_unused_yes_is_taken_back(panel, server, sim):
    reach_buy(server)
    press(panel, "Approve")
    expect(panel.locator("#answered .pill")).to_have_text(["Approved, not used yet"])
    press(panel, "Take it back")
    expect(panel.locator("#answered .pill")).to_have_text(["Denied"])
    assert (server.call("tap", **BUY)["status"], shop(sim)["orders"]) == ("refused", [])


def test_a_used_yes_shows_what_came_of_it_and_a_repeat_is_called_one(panel, server, sim):
    first = reach_buy(server)
    server.press(f"requests/{first}", answer="approve")
    server.do("tap", **BUY)
    reach_buy(server)
    panel.reload()
    expect(panel.get_by_role("article")).to_contain_text("This would be a second time")
    expect(panel.locator("#answered li")).to_contain_text("Green tea")
    panel.locator("#answered li a").tap()
    expect(panel.get_by_role("link", name="What came of it")).to_contain_text("Done")
    assert shop(sim)["orders"] == ["Green tea"]


def test_the_history_is_paged_and_loses_none(server):
    asked = [server.call("shell", command=f"echo {number}")["approval_id"] for number in range(3)]
    server.press(f"requests/{asked[2]}", answer="deny")
    server.press(f"requests/{asked[0]}", answer="deny")
    requests = server.home.requests
    assert [each.id for each in requests.closed(5)] == [asked[0], asked[2]]
    assert [each.id for each in requests.closed(5, requests.get(asked[0]).answered)] == [asked[2]]
    assert server.owner.get("/panel/history").text.count(">Denied<") == 2


def test_handing_back_answers_no_request(server):
    server.press("phone/take-over")
    request = server.call("request_human", reason="Solve the puzzle")["handoff_id"]
    server.press("phone/hand-back")
    assert server.call("request_human", reason="Solve the puzzle")["handoff_id"] == request
    assert "can go on" in server.press(f"requests/{request}", answer="approve")["message"]
    server.do("request_human", reason="Solve the puzzle")


def test_the_handback_command_finishes_only_what_the_takeover_showed(phone, cli):
    phone.request_human("Solve the puzzle")
    assert "Solve the puzzle" in do(cli, "takeover").out
    phone.request_human("Scan your finger")
    assert "Scan your finger" in do(cli, "handback").out
    assert [phone.request_human(each).status for each in ("Solve the puzzle", "Scan your finger")] == [
        "done",
        "pending",
    ]


def test_having_done_one_thing_leaves_the_phone_with_the_owner_for_another_or_paused(server):
    first, second = (server.call("request_human", reason=each)["handoff_id"] for each in ("Solve it", "Scan it"))
    server.press("phone/pause")
    server.press("phone/take-over")
    assert "still have the phone" in server.press(f"requests/{first}", answer="approve")["message"]
    assert server.call("observe")["error"]["code"] == "device_busy"
    said = server.press(f"requests/{second}", answer="approve")["message"]
    assert "still paused" in said and "can go on" not in said
    server.do("observe")


def test_a_yes_for_each_run_is_shown_to_hold_and_is_taken_back_and_what_it_paid_counts_as_sent(panel, server, cli, sim):
    install(cli, 'open_app("Shop", fresh=True)\ntap("Green tea")\ntap("Buy now")\n')
    do(cli, f"approve {cli('routine', 'run', 'task', '--json').json['approval_id']} --always", "routine run task")
    server.home.store.change("UPDATE trace SET at = 1 WHERE at < (SELECT max(at) FROM trace)")
    do(cli, "routine run task")
    expect(panel.locator("#answered .pill").first).to_have_text("Approved, and still holds")
    press(panel, "Take it back")
    expect(panel.locator("#answered .pill").first).to_have_text("Approved")
    request = cli("routine", "run", "task", "--json").json["approval_id"]
    assert "Again: the same was sent " in do(cli, f"approvals {request}").out
    assert shop(sim)["orders"] == ["Green tea"] * 2
