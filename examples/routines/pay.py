"""Send money to someone. With `--each payments.csv`, it pays each row."""

PARAMS = {"recipient": None, "amount": None, "note": ""}

open_app("com.example.bank")
# From any other page, such as a form that an earlier run left half filled in, it starts afresh.
if not exists("Your accounts"):
    run_routine("sign-in")
tap("New transfer")
type_text(PARAMS["recipient"], label="Recipient")
type_text(PARAMS["amount"], label="Amount")
if PARAMS["note"]:
    type_text(PARAMS["note"], label="Note")
tap("Send")
checkpoint("sent", text="Transfer sent")
receipt = read_text(id="summary")
tap("Done")
receipt
