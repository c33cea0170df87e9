"""What `import phonewright` promises."""

import pytest
from support.cli import BANK, SHOP, do, shop, taps
from support.first_uses import allow_codes, allow_secret

import phonewright


def test_the_exported_names_are_few_and_all_there():
    assert phonewright.__all__ == ["Pending", "Phone", "PhonewrightError", "Refused", "Result", "connect"]
    assert all(getattr(phonewright, name).__name__ == name for name in phonewright.__all__)
    assert not hasattr(phonewright, "Gate")


def test_a_login_is_six_calls_on_the_only_phone_attached(cli, sim):
    allow_codes()
    allow_secret("bank_pin", "com.example.bank")
    cli("secret", "set", "bank_pin", stdin="739146")
    with phonewright.connect() as phone:
        phone.open_app("com.example.bank")
        phone.type_text("40211873", label="Customer number")
        phone.type_secret("bank_pin", label="PIN")
        phone.tap("Log in")
        phone.wait_for_otp(enter=True, label="Code")
        result = phone.checkpoint("signed in", text="Balance")
    assert isinstance(result, phonewright.Result)
    assert (result.status, phone.serial, sim.state()["apps"][BANK]["signed_in"]) == ("done", "sim", True)


def test_what_is_not_done_raises_an_error_that_holds_the_result(cli, sim):
    with phonewright.connect("sim") as phone:
        phone.open_app(SHOP)
        with pytest.raises(phonewright.PhonewrightError, match='inside="Green tea"') as ambiguous:
            phone.tap("Add")
        with pytest.raises(phonewright.Refused):
            phone.open_app("Settings")
        phone.tap("Green tea")
        with pytest.raises(phonewright.Pending) as pending:
            phone.tap("Buy now")
        do(cli, f"approve {pending.value.result.approval_id}")
        phone.tap("Buy now")
    assert (ambiguous.value.code, ambiguous.value.result.status) == ("ambiguous", "failed")
    assert (taps(sim), shop(sim)["orders"]) == (["Green tea", "Buy now $3.50"], ["Green tea"])


def test_without_check_the_result_is_returned(phone):
    result = phone.tap("Nowhere")
    assert (result.status, result.touched, result.error.code) == ("failed", False, "not_found")
    assert str(result).startswith('failed: Nothing on the screen matches text="Nowhere"')


def test_a_misspelt_argument_is_named_and_nothing_is_sent(phone, sim):
    with pytest.raises(phonewright.PhonewrightError, match="lable"):
        phone.tap("Shop", lable="Shop")
    assert sim.inputs() == []


def test_a_phone_that_is_not_there_is_an_error_that_lists_those_that_are(sim):
    with pytest.raises(phonewright.PhonewrightError, match="Attached: sim"):
        phonewright.connect("R58M123")


def test_a_phone_is_free_for_others_once_it_is_closed(cli, sim):
    with phonewright.connect("sim") as phone:
        phone.open_app(SHOP)
        assert cli("tap", "Rewards", "--json").json["error"]["code"] == "device_busy"
    do(cli, "tap Rewards")
    assert taps(sim) == ["Rewards"]


def test_a_phone_has_no_way_to_approve():
    assert not [name for name in dir(phonewright.Phone) if any(word in name for word in ("approve", "allow", "deny"))]
