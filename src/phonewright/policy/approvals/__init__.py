"""The owner's notices and passphrase. `gate/approver.py` asks for an approval, and `store/requests.py` keeps it."""
