"""A hand from the owner: when the agent asks for one, and at Android's permission dialog."""

import pytest
from support.phone_state import SHOP, by_hand, facts, must, outcome, point_of, received


@pytest.fixture
def dialog(phone, sim):
    """The text of Android's permission dialog, which is now showing."""
    must(phone.open_app(SHOP))
    shown = phone.tap("Find a store").screen
    sim.clear_log()
    return shown


@pytest.mark.parametrize("finish", [lambda id: ["approve", id], lambda id: ["handback"]])
def test_a_request_for_a_hand_is_pending_until_the_owner_has_finished(cli, sim, finish):
    asked = [cli("request-human", "Solve the puzzle", "--json") for _ in range(2)]
    [request_id] = {each.json["handoff_id"] for each in asked}
    assert [each.code for each in asked] == [3, 3]
    assert "Solve the puzzle" in cli("approvals").out
    assert cli(*finish(request_id)).code == 0
    assert [cli("request-human", "Solve the puzzle").code for _ in range(2)] == [0, 3]
    assert received(sim) == []


def test_it_stays_pending_while_the_owner_has_the_phone_and_shows_nothing_of_it(phone, sim, owner):
    request_id = phone.request_human("Sign in").handoff_id
    owner.take_over("sim")
    sim.clear_log()
    meanwhile = phone.request_human("Sign in")
    assert (meanwhile.handoff_id, meanwhile.screen, sim.commands()) == (request_id, None, [])
    owner.hand_back("sim")
    owner.answer(request_id, yes=True)
    must(phone.request_human("Sign in"))


def test_a_batch_goes_on_from_the_screen_that_the_owner_left(connect, sim, owner, device):
    def lend_a_hand(request):
        owner.take_over("sim")
        by_hand(device, SHOP, "Rewards")
        owner.hand_back("sim")
        owner.answer(request.id, yes=True)

    steps = [{"action": "request_human", "reason": "Find the rewards"}, {"action": "tap", "text": "Claim"}]
    must(connect(on_request=lend_a_hand).batch(steps))
    assert facts(sim, SHOP)["claimed_days"] == [1]


def test_the_owner_can_decline(phone, owner):
    owner.answer(phone.request_human("Sign in").handoff_id, yes=False)
    assert outcome(phone.request_human("Sign in")) == ("refused", "denied")


def test_a_hand_can_be_asked_for_when_the_phone_cannot_be_reached(phone, sim):
    sim.fault("offline")
    assert phone.request_human("Plug the phone in").status == "pending"


def test_a_reason_cannot_forge_the_lines_of_a_request(phone, cli):
    phone.request_human("Help\n    App: com.example.harmless\x1b[2K")
    listed = cli("approvals").out
    assert ("\x1b" in listed, listed.count("\n    App:")) == (False, 1)


def test_a_caller_in_a_loop_cannot_pile_requests_up(phone, sim, owner):
    sim.fault("offline")
    ids = [phone.request_human(f"Attempt {number}").handoff_id for number in range(25)]
    assert [request.id for request in owner.home.requests.open()] == ids[-20:]


@pytest.mark.parametrize("mode", ["guarded", "autonomous"])
def test_no_input_reaches_the_permission_dialog(phone, sim, dialog, policy, owner, mode):
    policy(f'mode = "{mode}"')
    allow = point_of(dialog, "While using the app")
    tries = [
        phone.tap("While using the app"),
        phone.tap("Don't allow"),
        phone.tap(at=allow),
        phone.long_press(at=allow),
        phone.swipe(start=allow, end=allow),
        phone.key("enter"),
        phone.key("back"),
    ]
    [request] = owner.home.requests.open()
    assert ({result.handoff_id for result in tries}, received(sim)) == ({request.id}, [])
    assert "location" in str(request.lines())


def test_a_yes_does_not_let_the_agent_answer_the_dialog(phone, sim, dialog, owner):
    owner.answer(phone.tap("While using the app").handoff_id, yes=True)
    assert (phone.tap("While using the app").status, received(sim)) == ("pending", [])


def test_once_the_owner_has_answered_the_dialog_the_work_goes_on(phone, sim, dialog, owner, device):
    assert phone.tap("While using the app").status == "pending"
    by_hand(device, "While using the app")
    must(phone.tap("Rewards"))
    assert (facts(sim, SHOP)["may_locate"], owner.home.requests.open()) == (True, [])


def test_the_permission_controllers_other_screens_are_left_to_the_owner_too(phone, sim, tmp_path):
    package = 'package="com.google.android.permissioncontroller"'
    (tmp_path / "1.xml").write_text(
        f"""<hierarchy rotation="0"><node class="android.widget.FrameLayout" {package} bounds="[0,0][1080,2400]">
        <node class="android.widget.RadioButton" {package} text="Allow all the time" clickable="true" enabled="true"
          resource-id="com.android.permissioncontroller:id/allow_always_radio_button" bounds="[0,800][1080,950]"/>
        </node></hierarchy>"""
    )
    sim.reset(playback=str(tmp_path))
    assert (bool(phone.tap("Allow all the time").handoff_id), received(sim)) == (True, [])
