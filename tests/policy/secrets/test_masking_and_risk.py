"""What is hidden from the agent must not be hidden from the gate."""


def fill_transfer(phone, amount):
    phone.type_text("Dana", label="Recipient")
    phone.type_text(amount, label="Amount")
    phone.hide_keyboard()


def test_a_button_stays_risky_when_a_secret_masks_its_name(show, phone, sim, owned):
    show([("TextView", {"text": "Holiday photos"}), ("Button", {"text": "Delete"})])
    assert phone.tap(role="button").status == "pending"
    owned.vault.set("word", "delete")
    assert phone.tap(role="button").status == "pending"
    assert sim.inputs() == []


def test_a_grant_ends_when_one_masked_amount_becomes_another(signed_in, sim, cli):
    for amount in ("1000", "2400"):
        cli("inbox", "add", f"Your verification code is {amount}")
    signed_in.tap("New transfer")
    fill_transfer(signed_in, "1000")
    assert cli("approve", signed_in.tap("Send").approval_id).code == 0
    fill_transfer(signed_in, "2400")
    result = signed_in.tap("Send")
    assert sim.state()["apps"]["com.example.bank"]["transfers"] == []
    assert result.status == "pending"


def test_a_pasted_card_is_not_submitted_when_a_code_masks_part_of_it(show, phone, sim, cli):
    cli("inbox", "add", "8888")
    show([("EditText", {"hint": "Number", "text": "4012 8888 8888 1881"}), ("Button", {"text": "Look up"})])
    assert phone.tap("Look up").status == "refused"
    assert sim.inputs() == []
