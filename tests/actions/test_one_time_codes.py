import time

import pytest
from support.first_uses import allow_codes

from phonewright.actions import codes
from phonewright.devices.protocol import Message

BANK = "com.example.bank"
MARK = "[one-time code]"


@pytest.fixture(autouse=True)
def first_uses():
    allow_codes()
    allow_codes(BANK, "com.example.form", "com.android.messaging", sender="Tidepay")


def facts(sim):
    return sim.state()["apps"][BANK]


def arrive(owned, code, age=0, sender="Tidepay"):
    owned.inbox.add([Message(f"{code}:{age}", sender, f"Your verification code is {code}", age)])


@pytest.mark.parametrize("boxes", ["", "advancing", "separate"])
def test_the_code_is_typed_and_never_returned(asked_for_code, sim, cli, boxes):
    sim.configure(split_code=boxes)
    result = asked_for_code().wait_for_otp(enter=True)
    assert (result.status, result.value, facts(sim)["signed_in"]) == ("done", None, True)
    told = [
        str(result),
        *(f"{each['action']} {each['message']} {each['after']}" for each in cli("trace", "--json").json),
    ]
    assert facts(sim)["code"] not in "".join(told)


@pytest.mark.parametrize("boxes", ["", "separate"])
def test_a_code_that_stays_in_its_field_is_hidden_there(asked_for_code, sim, boxes):
    sim.configure(split_code=boxes)
    phone = asked_for_code()
    sim.sms("Tidepay", "Your Tidepay code is 048261")
    assert phone.wait_for_otp(enter=True, sender="tidepay").status == "done"
    assert "".join(sim.state()["fields"].values()) == "048261"
    assert phone.observe().screen.count(f'value="{MARK}"') == (6 if boxes else 1)


def test_a_sender_picks_its_code_from_among_newer_ones(asked_for_code, sim):
    phone = asked_for_code()
    sim.sms("Tidepay", "Your Tidepay code is 048261")
    sim.clear_log()
    missed = phone.wait_for_otp(enter=True, sender="Larkchat", timeout=0)
    assert (missed.status, missed.error.code, sim.inputs()) == ("failed", "no_code", [])
    assert "from Larkchat" in missed.message
    phone.wait_for_otp(enter=True, sender="Harbour Bank")
    assert facts(sim)["signed_in"]


def test_a_second_sign_in_takes_the_second_code(signed_in, asked_for_code, sim):
    assert signed_in.wait_for_otp(enter=True, timeout=0).error.code == "no_code"
    signed_in.open_app(BANK, fresh=True)
    assert not facts(sim)["signed_in"]
    asked_for_code().wait_for_otp(enter=True)
    assert facts(sim)["signed_in"]


def test_a_stale_code_is_not_taken(bank, owned):
    arrive(owned, "048261", age=301)
    assert bank.wait_for_otp(enter=True, timeout=0).error.code == "no_code"


@pytest.mark.parametrize("earlier", [False, True])
def test_it_waits_for_a_code_that_is_on_its_way(show, phone, sim, owned, monkeypatch, earlier):
    show([("EditText", {"hint": "Code", "focused": "true"})])
    phone.key("volume_up")
    if earlier:
        arrive(owned, "111222", age=120)
    monkeypatch.setattr(codes, "_GRACE_SECONDS", 60)
    monkeypatch.setattr(time, "sleep", lambda seconds: arrive(owned, "048261"))
    phone.wait_for_otp(enter=True)
    assert [command[2] for command in sim.commands() if command[:2] == ["input", "text"]] == ["048261"]


def test_a_wrong_selector_does_not_use_the_code_up(asked_for_code, sim):
    phone = asked_for_code()
    assert phone.wait_for_otp(enter=True, label="Postcode").status == "failed"
    phone.wait_for_otp(enter=True, label="Code", timeout=0)
    assert facts(sim)["signed_in"]


def test_a_code_goes_into_a_chat_only_with_the_owners_yes(phone, sim, cli):
    sim.sms("Tidepay", "Your verification code is 048261")
    phone.open_app("Messages")
    phone.tap("Tidepay")
    sim.clear_log()
    asked = phone.wait_for_otp(enter=True)
    assert (asked.status, sim.inputs()) == ("pending", [])
    cli("approve", asked.approval_id)
    assert phone.wait_for_otp(enter=True).status == "done"
    assert sim.state()["fields"]["compose"] == "048261"


def test_only_the_policy_hands_a_code_to_an_agent(asked_for_code, sim, policy):
    phone = asked_for_code()
    refused = phone.wait_for_otp()
    assert (refused.status, refused.value) == ("refused", None)
    policy("reveal_codes = true")
    assert phone.wait_for_otp(enter=False).value == facts(sim)["code"]
    assert phone.wait_for_otp(timeout=0).error.code == "no_code"


@pytest.mark.parametrize("fault", [None, "sms_denied"])
def test_a_code_that_nobody_asked_for_is_hidden_in_messages_and_the_shade(phone, sim, fault):
    if fault:
        sim.fault(fault)
    sim.sms("Tidepay", "Use 048 261 to sign in.")
    for step in (lambda: phone.swipe(start=(540, 5), end=(540, 1500)), lambda: phone.open_app("Messages")):
        step()
        seen = phone.observe(screenshot=True)
        assert f"Use {MARK} to sign in" in seen.screen
        assert not phone.exists("048 261")
    assert "20481166" in seen.screen


def test_a_code_is_hidden_on_a_screen_that_the_inbox_never_saw(show, phone, is_painted_out):
    show([("TextView", {"text": "Your verification code"}), ("TextView", {"text": "048261"})])
    seen = phone.observe(screenshot=True)
    assert "048261" not in seen.screen
    assert is_painted_out(seen.screenshot, (40, 800, 1040, 950))
    assert not is_painted_out(seen.screenshot, (40, 600, 1040, 750))


def test_the_place_of_a_banner_is_painted_out_when_a_code_has_just_come(bank, sim, is_painted_out):
    assert not is_painted_out(bank.screenshot().screenshot, (0, 0, 1080, 400))
    sim.sms("Tidepay", "Your Tidepay code is 048261")
    assert is_painted_out(bank.screenshot().screenshot, (0, 0, 1080, 400))


def test_a_mailbox_that_is_down_does_not_stop_a_text(asked_for_code, sim, owned, closed_port):
    mailbox = f'{{"host": "127.0.0.1", "port": {closed_port}, "user": "a", "password": "b"}}'
    owned.vault.set_credential("mailbox", mailbox)
    phone = asked_for_code()
    assert phone.wait_for_otp(enter=True).status == "done"
    assert f"127.0.0.1:{closed_port} cannot be reached" in phone.wait_for_otp(enter=True, timeout=0).message


def test_an_agent_is_told_the_owners_identity(phone, cli):
    cli("identity", "set", "--number", "+1 555 010 0199", "--email", "agent@example.com")
    assert phone.identity() == {"number": "+1 555 010 0199", "email": "agent@example.com"}


@pytest.mark.parametrize(("width", "pieces"), [(150, ["A", "B", "1", "2"]), (250, ["AB12"])])
def test_plain_text_is_spread_only_over_boxes_that_hold_one_character(show, phone, sim, width, pieces):
    boxes = [{"resource-id": f"box{n}", "bounds": f"[{n * 260},600][{n * 260 + width},750]"} for n in range(4)]
    show([("EditText", box | {"focused": "true"}) for box in boxes])
    phone.type_text("AB12", id="box0")
    assert [command[2] for command in sim.commands() if command[:2] == ["input", "text"]] == pieces


@pytest.mark.parametrize(
    "place",
    ["shade", "Messages"],
)
def test_a_code_is_painted_out_where_the_tree_cannot_be_read(phone, sim, is_painted_out, place):
    sim.sms("Tidepay", "Your Tidepay code is 048261")
    phone.swipe(start=(540, 5), end=(540, 1500)) if place == "shade" else phone.open_app(place)
    sim.fault("not_idle")
    assert is_painted_out(phone.screenshot().screenshot, (0, 0, 1080, 2400))
