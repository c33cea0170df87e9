"""Asking the owner: requests and their answers, notices, and the owner's passphrase."""
