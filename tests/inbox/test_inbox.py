from concurrent.futures import ThreadPoolExecutor

import pytest

from phonewright.config import load_settings
from phonewright.devices.protocol import Message
from phonewright.gate.home import Home

pytestmark = pytest.mark.usefixtures("in_person")


@pytest.fixture
def inbox():
    with Home(load_settings()) as opened:
        yield opened.inbox


def text(code, age=0, sender="Tidepay", key=None):
    return Message(key or code, sender, f"【潮付】Your verification code is {code}", age)


def take(inbox, serial="a", sender=None):
    code = inbox.newest(serial, sender)
    return code.value if code and inbox.use(code) else None


def test_a_new_code_cancels_only_its_own_senders_earlier_ones(inbox):
    inbox.add([text("333444"), text("222333"), text("111222", 60, "Larkchat")], "a")
    assert [take(inbox) for _ in range(3)] == ["333444", "111222", None]


def test_a_text_and_its_notification_are_one_code(inbox):
    inbox.add([text("111222", 2)], "a")
    assert take(inbox) == "111222"
    inbox.add([text("111222", 2), text("111222", 60, "Tide Pay Ltd", "notification")], "a")
    assert take(inbox) is None


def test_one_phones_code_is_not_given_to_another(inbox):
    inbox.add([text("111222")], "a")
    assert [take(inbox, "b"), take(inbox, "a")] == [None, "111222"]


def test_a_code_is_fresh_for_five_minutes_and_hidden_for_a_day(inbox):
    inbox.add([text("111222", 301), text("222333", 86401)])
    assert (take(inbox), inbox.values()) == (None, {"111222"})


def test_of_many_callers_one_gets_the_code(inbox):
    inbox.add([text("111222")])
    code = inbox.newest(None)

    def use(_):
        with Home(load_settings()) as own:
            return own.inbox.use(code)

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(use, range(6))) == 1


@pytest.mark.parametrize(
    ("wanted", "sender", "matches"),
    [
        ("harbour bank", "VM-HarbourBank", True),
        ("555.010.0199", "+15550100199", True),
        ("07700 900123", "+447700900123", True),
        ("72001", "72001", True),
        ("潮付", "10690001", True),
        ("bank.example", "no-reply@mail.bank.example", True),
        ("Codes@bank.example", "codes@bank.example", True),
        ("bank", "codes@bank.example", True),
        ("bank.example", "codes@bank.example.test", False),
        ("bank.example", "codes@notbank.example", False),
        ("codes@bank.example", "fake-codes@bank.example", False),
        ("72001", "+15550172001", False),
        ("Tidepay", "", False),
        ("?", "Tidepay", False),
    ],
)
def test_senders(inbox, wanted, sender, matches):
    inbox.add([text("111222", sender=sender)])
    assert (take(inbox, sender=wanted) is not None) is matches


@pytest.mark.parametrize(
    ("given", "code"),
    [("Your Tidepay code is 048261.", "048261"), ("048 261", "048261"), ("K7Q2ZP", "K7Q2ZP")],
)
def test_the_owner_passes_a_code_on_and_gets_it_once_with_no_phone(cli, home, given, code):
    assert cli("inbox", "add", "-", "--json", stdin=f"{given}\r\n").json["has_code"]
    assert cli("otp", "--json").json == {"code": code}
    again = cli("otp", "--json")
    assert (again.code, again.json["error"]["code"]) == (1, "no_code")
    stored = b"".join(path.read_bytes() for path in home.glob("*.db*"))
    assert given.encode() not in stored


@pytest.mark.parametrize("given", ["Order 55120934 has shipped", "You paid $1250", "See you on 2031-04-09", ""])
def test_a_message_with_no_code_gives_none(cli, given):
    assert not cli("inbox", "add", given, "--json").json["has_code"]
    assert cli("otp").code == 1


def test_otp_reads_the_phone_and_goes_by_sender(sim, cli):
    sim.sms("Larkchat", "Larkchat code: 604-219")
    sim.sms("Tidepay", "Your Tidepay code is 048261")
    assert "from Nobody" in cli("otp", "--sender", "Nobody").err
    assert cli("otp", "--sender", "larkchat").out == "604219\n"
    assert cli("otp", "--device", "another").code == 1
    assert cli("otp", "--json").json == {"code": "048261"}


def test_otp_does_without_a_phone_whose_link_breaks_and_says_so(sim, cli):
    cli("inbox", "add", "048261")
    sim.fault("cut_before", "content query")
    assert cli("otp").out == "048261\n"
    assert "No phone's messages were read" in cli("otp").err


def test_an_identity_is_checked_whole_before_any_of_it_is_changed(cli):
    assert cli("identity", "--json").json == {}
    cli("identity", "set", "--number", "+1 555 010 0199", "--email", "agent@example.com")
    assert cli("identity", "set", "--number", "555 0100", "--email", "agent").code == 2
    assert cli("identity", "set", "--email", "", "--json").json == {"number": "+1 555 010 0199"}
