import os
import re
import time
import traceback

import pyotp
import pytest
from support.first_uses import allow_secret

import phonewright
from phonewright.errors import PhonewrightError

BANK = "com.example.bank"
KEY = "JBSWY3DPEHPK3PXP"


@pytest.fixture(autouse=True)
def first_uses():
    for name in ("word", "second", "link"):
        allow_secret(name, BANK, "com.example.shop", "com.example.form")


def held(sim, field):
    return sim.state()["fields"].get(field, "")


def test_a_secret_is_set_listed_typed_and_removed(sim, cli):
    assert cli("secret", "set", "Bank_PIN", "--app", BANK, stdin="\ufeff7391 $x\r\n").code == 0
    assert cli("secret", "list", "--json").json == [
        {"name": "bank_pin", "kind": "text", "apps": [BANK], "allowed_in": []}
    ]
    cli("open", BANK)
    assert cli("type", "--secret", "bank_pin", "--label", "PIN").code == 0
    assert held(sim, "pin") == "7391 $x"
    assert cli("secret", "remove", "bank_pin").code == 0
    assert cli("type", "--secret", "bank_pin", "--label", "PIN").code == 1


def test_a_secret_beyond_ascii_arrives(bank, sim, owned):
    owned.vault.set("word", "Größe-密码")
    assert bank.type_secret("word", label="PIN").status == "done"
    assert held(sim, "pin") == "Größe-密码"


@pytest.mark.parametrize(
    ("arguments", "given"),
    [
        (["pin", "Zq7walrus"], ""),
        (["pin=Zq7walrus"], "7391"),
        (["pin"], ""),
        (["pin"], "Zq7walrus\nmore"),
        (["pin"], "Zq7walrus\t"),
        (["pin", "--app", "Bank"], "Zq7walrus"),
        (["pin", "--totp"], "Zq7walrus"),
        (["pin", "--totp"], f"otpauth://hotp/a?secret={KEY}&counter=1"),
        (["pin", "--totp"], f"otpauth://totp/a?secret={KEY}&period=0"),
    ],
)
def test_bad_input_is_not_repeated_and_keeps_the_old_value(cli, owned, arguments, given):
    owned.vault.set("pin", "5820")
    answer = cli("secret", "set", *arguments, stdin=given)
    assert answer.code in (1, 2)
    assert "Zq7" not in answer.out + answer.err
    assert owned.vault.values() == {"5820": "pin"}


def test_a_space_that_echo_added_is_pointed_out(cli):
    assert "ends with a space" in cli("secret", "set", "pin", stdin="7391 \r\n").out


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_only_the_owners_account_can_read_the_key(owned, home):
    owned.vault.set("pin", "7391")
    assert [path.stat().st_mode & 0o077 for path in (home, home / "secret.key", home / "phonewright.db")] == [0] * 3


def test_a_bound_secret_goes_into_no_other_app_even_after_it_is_changed(phone, sim, cli):
    cli("secret", "set", "pin", "--app", BANK, stdin="7391")
    assert cli("secret", "set", "pin", "--json", stdin="5820").json["apps"] == [BANK]
    phone.open_app("Messages")
    phone.tap("Parcel Post")
    sim.clear_log()
    assert phone.type_secret("pin", label="Text message").status == "refused"
    assert sim.inputs() == []


def test_a_bound_secret_stays_out_of_another_apps_field_laid_over_its_own(show, phone, sim, owned):
    owned.vault.set("pin", "7391", apps=["com.example.form"])
    overlay = ("EditText", {"hint": "PIN", "package": "com.example.overlay"})
    show([("TextView", {"text": "Sign in"}), ("TextView", {"text": "Welcome"}), overlay])
    assert "not com.example.overlay" in phone.type_secret("pin", label="PIN").message
    assert sim.inputs() == []


def test_a_secret_is_not_typed_where_no_field_can_be_seen(phone, sim, owned, policy):
    policy('mode = "autonomous"')
    owned.vault.set("pin", "7391")
    phone.open_app("com.example.game")
    sim.clear_log()
    assert phone.type_secret("pin").status == "failed"
    assert sim.inputs() == []


def test_the_mailbox_password_cannot_be_typed_or_listed(bank, owned, cli):
    owned.vault.set_credential("mailbox", "Zq7walrus")
    assert [bank.type_secret(name, label="PIN").status for name in (":mailbox", "mailbox")] == ["failed"] * 2
    assert cli("secret", "list", "--json").json == []


def test_a_field_that_echoes_a_secret_is_masked_and_painted_out(bank, sim, owned, is_painted_out):
    owned.vault.set("word", "Zq7-walrus")
    middle = int(re.search(r"id=customer .*@\d+,(\d+)", bank.observe().screen)[1])
    box = (100, middle - 30, 900, middle + 30)
    assert not is_painted_out(bank.screenshot().screenshot, box)
    assert 'value="[secret word]"' in bank.type_secret("word", label="Customer number").screen
    assert held(sim, "customer") == "Zq7-walrus"
    assert bank.read_text(label="Customer number") == "[secret word]"
    assert not bank.exists("Zq7")
    assert is_painted_out(bank.screenshot().screenshot, box)
    sim.fault("not_idle")
    assert is_painted_out(bank.screenshot().screenshot, box)


@pytest.mark.parametrize("kept", ["73915", "Zq7", "zq739walrus15", "ZZq7-39walrus!15"])
def test_what_a_field_makes_of_a_secret_is_hidden_too(show, phone, owned, cli, is_painted_out, kept):
    owned.vault.set("word", "Zq7-39walrus!15")
    field = {"hint": "Reference", "focused": "true"}
    show([("EditText", field)], [("EditText", field | {"text": kept})])
    result = phone.type_secret("word")
    assert result.error.code == "text_mismatch"
    for shown in (result.screen, phone.observe().screen, cli("trace", "--screens").out):
        assert 'value="[secret word]"' in shown
        assert kept not in shown
    assert is_painted_out(phone.screenshot().screenshot, (40, 600, 1040, 750))


def test_a_secret_cannot_be_uncovered_by_editing_it(bank, sim, owned):
    owned.vault.set("word", "Zq7-walrus")
    bank.type_secret("word", label="Customer number")
    edits = [bank.key("delete"), bank.key("left"), bank.type_text("x", append=True)]
    assert [edit.status for edit in edits] == ["refused"] * 3
    assert held(sim, "customer") == "Zq7-walrus"
    assert bank.clear_text(label="Customer number").status == "done"


def test_a_crash_reporter_finds_no_secret_among_an_errors_variables(sim, owned):
    owned.vault.set("word", "Zq7-walrus")
    with phonewright.connect("sim") as phone, pytest.raises(PhonewrightError) as caught:
        phone.open_app(BANK)
        sim.fault("cut_after", "input text")
        phone.type_secret("word", label="PIN")
    assert "walrus" not in repr([frame.f_locals for frame, _ in traceback.walk_tb(caught.tb)][1:])


@pytest.mark.parametrize(
    ("given", "options"),
    [
        ("jbsw y3dp ehpk 3pxp", {}),
        (
            f"otpauth://totp/Harbour:me?secret={KEY}&issuer=HarbourBank&digits=8&period=60",
            {"digits": 8, "interval": 60},
        ),
    ],
)
def test_a_totp_secret_types_the_current_code_and_shows_neither(bank, sim, cli, given, options):
    assert cli("secret", "set", "second", "--totp", stdin=given).code == 0
    started = int(time.time())
    result = bank.type_secret("second", label="Customer number")
    code = held(sim, "customer")
    assert code in {pyotp.TOTP(KEY, **options).at(moment) for moment in range(started, int(time.time()) + 1)}
    assert code not in str(result) + cli("trace", "--screens").out
    assert cli("otp").code == 1
    assert KEY not in bank.open_url(f"https://example.com/{KEY}").screen


def test_a_password_typed_in_a_recording_is_kept_for_that_app_alone(bank, owned):
    bank.start_recording("login")
    bank.type_text(" ", label="PIN")
    bank.type_text("Zq7-walrus", label="PIN")
    assert owned.vault.values() == {"Zq7-walrus": "bank_pin"}
    assert owned.vault.get("bank_pin").apps == (BANK,)


def test_a_lost_key_shows_nothing_until_the_secret_is_removed(sim, cli, home):
    cli("secret", "set", "word", stdin="Zq7-walrus")
    cli("open", BANK)
    cli("type", "--secret", "word", "--label", "Customer number")
    (home / "secret.key").unlink()
    answer = cli("observe")
    assert (answer.code, answer.out) == (1, "")
    assert "secret.key" in answer.err
    assert cli("secret", "remove", "word").code == cli("key", "home").code == 0


def test_typing_works_again_after_a_lost_key(sim, cli, home):
    cli("open", BANK)
    cli("type", "7391", "--label", "PIN")
    (home / "secret.key").unlink()
    assert cli("type", "7391", "--label", "PIN").code == 0


def test_an_authenticator_key_is_never_stored_as_text_to_type(cli, sim):
    key = "JBSWY3DPEHPK3PXPJBSWY3DP"
    assert cli("secret", "set", "second", "--totp", stdin="GEZDGNBVGY3TQOJQGEZDGNBV").code == 0
    assert cli("secret", "set", "second", stdin=key).code == 0
    assert cli("secret", "set", "second", stdin="hunter2!").code == 1
    assert cli("secret", "set", "link", stdin=f"otpauth://totp/Bank?secret={key}").code == 0
    cli("open", "Shop")
    for name in ("second", "link"):
        assert cli("type", "--secret", name, "--id", "search").code == 0
        typed = sim.state()["fields"]["search"]
        assert (len(typed), typed.isdigit()) == (6, True)
