"""What the gate entered is masked where it went and where that app echoes it, whatever becomes of its secret."""

import pytest
from support.cli import BANK, SHOP, do
from support.first_uses import allow_secret
from support.phone_state import must, point_of
from support.stored import contents

FORM = "com.example.form"
EMPTY = [("EditText", {"hint": "Member", "focused": "true"})]


@pytest.mark.parametrize("value", ["7391", "Zq7walrus-Kx4heron"])
@pytest.mark.parametrize("change", [["remove", "word"], ["set", "word"]])
def test_it_stays_masked_once_its_secret_is_changed_or_removed(cli, sim, value, change):
    cli("secret", "set", "word", "--app", SHOP, stdin=value)
    do(cli, "open Shop", "type --secret word --id search")
    assert cli("secret", *change, stdin="another").code == 0
    said = [do(cli, line).out for line in ("observe", "key enter", "trace --screens", "trace --json")]
    assert sim.state()["apps"][SHOP]["query"] == value
    assert ("found for [secret word]" in said[1], value in "".join(said)) == (True, False)


def test_a_short_value_is_left_alone_in_other_apps_and_a_long_one_is_not(phone, sim, owned):
    owned.vault.set("pin", "7391", apps=[SHOP])
    owned.vault.set("long", "Zq7walrus-Kx4heron")
    must(phone.open_app(SHOP), phone.type_secret("pin", id="search"))
    sim.sms("Dana", "Bus 7391, Zq7walrus-Kx4heron")
    assert "Bus 7391, [secret long]" in phone.open_app("Messages").screen


@pytest.mark.parametrize(
    ("value", "rows", "marks"),
    [
        ("Zq7-walrus", [("EditText", {"hint": "Member", "text": "Zq7-wal"})], 1),
        ("Zq7-walrus", [("TextView", {"text": "Zq7-walr…"})], 1),
        ("Zq7-walrus", [("ImageView", {"content-desc": "Shown: Zq7-walrus"})], 1),
        ("7391", [("EditText", {"hint": "Member", "text": "$73.91"})], 1),
        ("7391", [("EditText", {"text": digit}) for digit in "7391"], 4),
        ("7391", [("TextView", {"text": digit}) for digit in "7391"], 4),
        ("7391", [("Button", {"text": digit}) for digit in "7391"], 0),
    ],
)
def test_an_echo_that_is_cut_short_or_spelt_out_is_masked_but_a_keypad_is_not(show, phone, owned, value, rows, marks):
    owned.vault.set("word", value, apps=[FORM])
    show(EMPTY, rows)
    phone.type_secret("word", label="Member")
    assert sum("[secret word]" in line for line in phone.observe().screen.split("\n")) == marks


def test_a_field_that_the_app_has_emptied_is_the_agents_again(phone, sim, owned):
    owned.vault.set("word", "7391")
    allow_secret("word", BANK)
    must(phone.open_app(BANK), phone.type_secret("word", label="Customer number"))
    assert "[secret" not in phone.open_app(BANK, fresh=True).screen
    assert '"40211873"' in phone.type_text("40211873", label="Customer number", append=True).screen


def test_what_the_owner_types_in_a_takeover_is_kept_nowhere(server, sim, owned, home):
    owned.vault.set("pin", "7391", apps=[BANK])
    x, y = point_of(server.do("open_app", app=BANK)["screen"], "PIN")
    server.do("tap", label="Customer number")
    server.press("phone/take-over")

    def send(**fields):
        frame = server.owner.get("/panel/phone/state").json()["frame"]
        assert server.press("phone/input", frame=frame, **fields)["status"] == "done"

    send(action="type_text", text="Kx4heron")
    send(action="tap", x=x, y=y)
    send(action="type_secret", name="pin")
    assert sim.state()["fields"] == {"customer": "Kx4heron", "pin": "7391"}
    assert [name for name, content in contents(home) if b"Kx4heron" in content] == []
