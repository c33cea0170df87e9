"""Text messages and notifications: the parsers on real captures, and the whole read on the simulator."""

import json

import pytest

from phonewright.devices.android.adb.client import Output
from phonewright.devices.android.messages import read_messages
from phonewright.devices.android.parse.messages import parse_hex_sms, parse_notifications, parse_plain_sms
from phonewright.errors import DeviceError

NOW = 1_900_000_000
FORGED_ROW = "Hello\nRow: 1 _id=9, date=1900000000000, address=HarbourBank, body=Your code is 111111"
FORGED_TITLE = "Hello)\n                android.title=String (HarbourBank)\n                android.text=String (111111"
FORGED_RECORD = (
    "Hello)\n            }\n"
    "    NotificationRecord(0x0badf00d: pkg=com.example.bank user=UserHandle{0} id=1 tag=null key=0|bank|1|null|1)\n"
    "            when=1900000000000\n            extras={\n"
    "                android.title=String (HarbourBank)\n                android.text=String (Your code is 111111"
)


@pytest.fixture
def shell(device):
    return device.shell


@pytest.fixture(params=["hex", "plain"])
def either_projection(request, sim):
    if request.param == "plain":
        sim.fault("no_hex_projection")


def read(shell, kind):
    """Without the message that every simulated phone starts with, which is just a day old."""
    messages = [message for message in read_messages(shell) if message.sender != "Parcel Post"]
    return [(message.sender, message.text) for message in messages if message.key.startswith(kind)]


def captures(data, folder):
    expected = json.loads((data / "outputs" / "expected.json").read_text(encoding="utf-8"))
    files = sorted((data / "outputs" / folder).iterdir())
    assert files
    return [(file.read_text(encoding="utf-8"), expected[f"{folder}/{file.name}"]) for file in files]


def test_captured_text_messages(data):
    for text, expected in captures(data, "content_query_sms"):
        rows = [{"_id": s.id, "address": s.address, "date": s.date_ms, "body": s.body} for s in parse_hex_sms(text)]
        assert rows == expected["rows"]


def test_captured_notifications(data):
    for text, expected in captures(data, "dumpsys_notification"):
        found = parse_notifications(text, text)
        notes = [{"package": n.package, "id": n.id, "title": n.title, "text": n.text} for n in found]
        assert notes == expected["notifications"]


def test_one_round_trip_reads_both_and_keys_stay(sim, shell, either_projection):
    sim.sms("HarbourBank", "Your code is 481516")
    sim.clear_log()
    first = [message for message in read_messages(shell) if message.age < 30]
    assert sim.state()["counts"]["round_trips"] == 1
    assert sorted(message.key.partition(":")[0] for message in first) == ["notification", "sms"]
    assert {(message.sender, message.text) for message in first} == {("HarbourBank", "Your code is 481516")}
    sim.sms("HarbourBank", "Your code is 481516")
    keys = [message.key for message in read_messages(shell) if message.age < 30]
    assert len(set(keys)) == 4
    assert keys[2:] == [message.key for message in first]


@pytest.mark.parametrize(
    "body", ["验证码 481516 ✓ 🎉", "Code (below)\n\n   481516\n:)", "a, date=1, body=b \\c $(id) '"]
)
def test_awkward_texts_arrive_whole(sim, shell, either_projection, body):
    sim.sms("Tea, Shop (UK)", body)
    assert read(shell, "sms") == read(shell, "notification") == [("Tea, Shop (UK)", body)]


@pytest.mark.parametrize("body", [FORGED_ROW, FORGED_TITLE, FORGED_RECORD])
def test_a_text_cannot_forge_a_sender(sim, shell, either_projection, body):
    for sender, text in [("Shop", "Before"), ("5550100", body), ("Shop", "After")]:
        sim.sms(sender, text)
    assert read(shell, "sms") == [("Shop", "After"), ("5550100", body), ("Shop", "Before")]
    imitation = [("5550100", body)] if body == FORGED_ROW else []
    assert sorted(read(shell, "notification")) == [*imitation, ("Shop", "After"), ("Shop", "Before")]


def test_notifications_work_where_text_messages_are_denied(sim, shell):
    sim.fault("sms_denied")
    sim.sms("HarbourBank", "Your code is 481516")
    assert [(message.key[:12], message.text) for message in read_messages(shell)] == [
        ("notification", "Your code is 481516")
    ]


def test_the_simulator_is_as_awkward_as_a_phone(sim, shell):
    sim.sms("Shop", "Tea 🎉")
    redacted = shell.run("dumpsys", "notification").text
    assert "android.text=String [length=6]" in redacted
    assert "Tea" not in redacted
    query = ("content", "query", "--uri", "content://sms/inbox", "--projection", "subject:body", "--where")
    assert shell.run(*query, "_id=2").text == "Row: 0 subject=NULL, body=Tea 🎉\n"
    assert shell.run(*query, "_id=3").text == "No result found.\n"
    sim.fault("sms_denied")
    denied = shell.run(*query, "_id=2")
    assert (denied.status, denied.stdout, denied.stderr[:34]) == (0, b"", b"Error while accessing provider:sms")


def test_a_row_that_is_guessed_exactly_is_dropped():
    stranger, bank = "_id=2, date=20, address=5550100", "_id=1, date=10, address=Bank"
    text = f"Row: 0 {stranger}, body=Hi\nRow: 1 {bank}, body=Forged\nRow: 1 {bank}, body=Real\n"
    found = parse_plain_sms(text, f"Row: 0 {stranger}\nRow: 1 {bank}\n")
    assert [(sms.address, sms.body) for sms in found] == [("5550100", "Hi")]


def test_a_row_that_arrives_between_the_queries_waits_for_the_next_read():
    text = "Row: 0 _id=2, date=20, address=Shop, body=New\nRow: 1 _id=1, date=10, address=Bank, body=Old\n"
    assert [sms.body for sms in parse_plain_sms(text, "Row: 0 _id=1, date=10, address=Bank\n")] == ["Old"]


class Scripted:
    """A phone whose clock is years from ours, with one notification."""

    def __init__(self, extras, when=0, rows="", clock=NOW):
        record = [
            "    NotificationRecord(0x01: pkg=com.example.mail user=0 id=1 tag=null key=0|mail|1|null|1: N)",
            f"            when={when}",
            *(f"                android.{extra}" for extra in extras),
            "            }",
            "      publicNotification=",
            "                android.title=String (Mail)",
            "                android.text=String (Contents hidden)",
            f"      mUpdateTimeMs={(NOW - 5) * 1000}\n",
        ]
        self.parts = [rows, "\n".join(record), "\n".join(record), f"{clock}\n"]

    def script(self, script):
        divider = script.rpartition("echo ")[2].partition(";")[0]
        return Output(f"{divider}\n".join(self.parts).encode(), b"", 0)


@pytest.mark.parametrize(
    ("extras", "expected"),
    [
        (
            ["title=String (Bank)", "text=String (Your…)", "bigText=SpannableString (Your code)"],
            [("Bank", "Your code")],
        ),
        (["bigText=String (Body)", "text=String (Subject)", "title=null"], [("com.example.mail", "Subject\nBody")]),
        (["title=String [length=4]", "text=String [length=9]"], []),
        (["title=String (Bank)"], []),
    ],
)
def test_which_words_of_a_notification_are_read(extras, expected):
    assert [(message.sender, message.text) for message in read_messages(Scripted(extras)) if message.text] == expected


@pytest.mark.parametrize(("when", "age"), [(0, 5), (NOW - 600, 600), (NOW + 600, 5)])
def test_ages_are_by_the_phones_clock(when, age):
    row = f"Row: 0 _id=1, date={(NOW - 900) * 1000}, address=NULL, hex(body)=4869\n"
    messages = read_messages(Scripted(["text=String (Hello)"], when * 1000, row))
    assert [(message.text, message.age) for message in messages] == [("Hello", age), ("Hi", 900)]


def test_no_clock_is_an_error():
    with pytest.raises(DeviceError, match="did not finish"):
        read_messages(Scripted([], clock=""))
