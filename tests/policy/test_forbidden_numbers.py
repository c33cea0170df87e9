"""The card numbers are the issuers' published test numbers, and the ID numbers are specimens or made up."""

import random
import string

import pytest
from support.first_uses import allow_secret

from phonewright.policy.forbidden_numbers import CARD, GOVERNMENT_ID, forbidden_in_pieces, forbidden_kind

VISA = "4012888888881881"
SAMPLES = 2000


@pytest.mark.parametrize(
    "text",
    [
        *(VISA, "4222222222222", "5555555555554444", "2223003122003222", "378282246310005", "30569309025904"),
        *("6011111111111117", "3530111333300000", "6200000000000005", "6205500000000000004"),
        *("4012 8888 8888 1881", "4012-8888-8888-1881", "4012.8888.8888.1881", "4012, 8888, 8888, 1881"),
        *("4012 - 8888 - 8888 - 1881", "4012\n8888\n8888\n1881", "3782 822463 10005", " ".join(VISA)),
        *("４０１２８８８８８８８８１８８１", "٤٠١٢٨٨٨٨٨٨٨٨١٨٨١", "\u200b".join(VISA), f"+{VISA}"),
        *(f"my card is {VISA}, thanks", f"card{VISA}exp", f"{VISA} 12/30 123", "12 4012 8888 8888 1881"),
    ],
)
def test_a_card_is_known_however_it_is_written(text):
    assert forbidden_kind(text) == CARD


@pytest.mark.parametrize(
    ("text", "label"),
    [
        *((text, "") for text in ("123-45-6789", "123 45 6789", "11010519491231002X", "AB 12 34 56 C", "12345678Z")),
        *((text, "") for text in ("529.982.247-25", "900101-1234567", "RSSMRA85T10A562S", "my SSN is 123456789")),
        ("123456789", "Social Security number"),
        ("123456789", "ssn_input"),
        ("X1234567", "Passport number"),
        ("1234 5678 9012", "Aadhaar"),
        ("E12345678", "护照号码"),
    ],
)
def test_an_id_is_known_by_its_format_or_its_field(text, label):
    assert forbidden_kind(text, label) == GOVERNMENT_ID


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("4012888888881882", "Order"),
        ("1234567812345670", "Order"),
        ("401288888886", "Order"),
        ("403-1234567-1234565", "Order"),
        ("1Z999AA10123456784", "Tracking"),
        ("490154203237518", "IMEI"),
        ("DE89 3704 0044 0532 0130 00", "IBAN"),
        ("+49 151 1234 5678", "Phone"),
        ("555-010-0199", "Phone"),
        ("123456789", "Routing number"),
        ("40211873", "Customer ID number"),
        ("1,250,000.00", "Amount"),
        ("12/05/2031", "Passport expiry date"),
        ("I renewed my passport on 2031-05-06", "Message"),
        ("Ireland", "Passport country"),
    ],
)
def test_other_numbers_pass(text, label):
    assert forbidden_kind(text, label) is None


@pytest.mark.parametrize(
    ("pieces", "kind"),
    [
        (["4012", "8888", "8888", "1881"], CARD),
        (["Dana", "4012", "8888", "", "8888", "1881", "12", "30"], CARD),
        (["4012 8888", "8888 1881"], CARD),
        (["3782", "822463", "10005"], CARD),
        (["6205", "5000", "0000", "0000", "004"], CARD),
        (list(VISA), CARD),
        (["123", "45", "6789"], GOVERNMENT_ID),
        (["110105", "19491231", "002X"], GOVERNMENT_ID),
        (["4012", "8888", "Dana", "8888", "1881"], None),
        (["40-12-88", "88888818", "81"], None),
        (["06", "05", "1990"], None),
        ([], None),
    ],
)
def test_a_number_spread_over_fields(pieces, kind):
    assert forbidden_in_pieces(pieces) == kind


def digits(draw, count):
    return "".join(draw.choices(string.digits, k=count))


FORMS = {
    "a PIN": (lambda draw: [digits(draw, draw.choice((4, 6, 8)))], 0),
    "an amount": (lambda draw: [f"{draw.uniform(0, 1e6):,.2f}"], 0),
    "an account of 8 to 12 digits": (lambda draw: [digits(draw, draw.randint(8, 12))], 0),
    "an account, twice": (lambda draw: [digits(draw, 8)] * 2, 0),
    "a sort code, an account and an amount": (
        lambda draw: [digits(draw, n) for n in (6, 8, draw.randint(1, 4))],
        0.001,
    ),
    "a routing number, an account and an amount": (lambda draw: [digits(draw, n) for n in (9, 10, 3)], 0),
    "a shop's order": (lambda draw: ["-".join(digits(draw, n) for n in (3, 7, 7))], 0),
    "any 13 to 19 digits": (lambda draw: [digits(draw, draw.randint(13, 19))], 0.015),
    "any 16 digits": (lambda draw: [digits(draw, 16)], 0.04),
}


@pytest.mark.parametrize("form", FORMS)
def test_random_numbers_are_seldom_refused(form):
    """With -s, this prints each rate."""
    (fill, most), draw = FORMS[form], random.Random(form)
    forms = [fill(draw) for _ in range(SAMPLES)]
    refused = sum(bool(forbidden_in_pieces(fields) or any(map(forbidden_kind, fields))) for fields in forms)
    print(f"{form}: {refused} of {SAMPLES}")
    assert refused <= most * SAMPLES


def typed(sim):
    return "".join(command[2] for command in sim.commands() if command[:2] == ["input", "text"])


@pytest.mark.parametrize("mode", ["guarded", "autonomous"])
def test_a_card_is_refused_with_no_request_and_no_record(bank, sim, policy, cli, mode):
    policy(f'mode = "{mode}"')
    sim.clear_log()
    results = [
        bank.type_text(VISA, label="Customer number"),
        bank.type_text("4012 8888 8888 1881", label="PIN"),
        bank.open_url("https://shop.example/pay?card=4012%208888%208888%201881"),
        bank.shell(f"echo {VISA}"),
    ]
    assert [(result.status, result.error.code) for result in results] == [("refused", "forbidden_number")] * 4
    assert sim.inputs() == []
    assert cli("approvals", "--json").json == []
    assert "1881" not in "".join(each["message"] + str(each["action"]) for each in cli("trace", "--json").json)


@pytest.mark.parametrize("label", ["Customer number", "PIN"])
def test_the_last_piece_of_a_card_is_refused_across_commands(sim, cli, label):
    cli("open", "com.example.bank")
    pieces = ("40128", "888", "8888", "1881")
    assert [cli("type", piece, "--label", label, "--append").code for piece in pieces] == [0, 0, 0, 4]
    assert typed(sim) == VISA[:12]


def test_the_last_field_of_a_card_is_refused(signed_in, sim):
    signed_in.tap("New transfer")
    assert signed_in.type_text(VISA[:8], label="Recipient").status == "done"
    assert signed_in.type_text(VISA[8:], label="Note").status == "refused"
    assert not sim.state()["fields"]["note"]


def test_a_customer_number_and_a_pin_that_add_up_to_a_card_pass(bank, sim):
    assert bank.type_text(VISA[:8], label="Customer number").status == "done"
    assert bank.type_text(VISA[8:], label="PIN").status == "done"
    assert bank.tap("Log in").status == "done"
    assert sim.state()["apps"]["com.example.bank"]["pin"] == VISA[8:]


@pytest.mark.parametrize(
    "field",
    [
        {"hint": "Number", "text": "4012 8888 8888 1881"},
        {"hint": "Number", "text": "123-45-6789"},
        pytest.param(
            {"hint": "Passport number", "text": "X1234567"},
        ),
    ],
)
def test_a_pasted_number_is_never_submitted(show, phone, sim, field):
    show([("EditText", field | {"focused": "true"}), ("Button", {"text": "Look up"})])
    assert [phone.tap("Look up").status, phone.key("enter").status] == ["refused"] * 2
    assert sim.inputs() == []
    assert phone.key("back").status == "done"


def test_a_secret_is_no_way_round(bank, cli, sim):
    allow_secret("first", "com.example.bank")
    assert cli("secret", "set", "card", stdin=VISA).code == 4
    for name, half in (("first", VISA[:8]), ("second", VISA[8:])):
        assert cli("secret", "set", name, stdin=half).code == 0
    bank.type_secret("first", label="Customer number")
    assert bank.type_text(VISA[8:], label="Customer number", append=True).status == "refused"
    assert typed(sim) == VISA[:8]
