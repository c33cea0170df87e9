"""Give the bank balance, and tell the owner if it has dropped since the last run."""

import re

run_routine("sign-in")
shown = read_text(id="balance")
balance = float(re.sub(r"[^\d.-]", "", shown))
before = recall("balance")
if before is not None and balance < before:
    notify(f"Your balance has dropped by ${before - balance:,.2f}, to {shown}.")
remember("balance", balance)
balance
