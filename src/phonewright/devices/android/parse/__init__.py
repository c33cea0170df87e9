"""Parsers of what Android's commands print. They do no I/O."""
