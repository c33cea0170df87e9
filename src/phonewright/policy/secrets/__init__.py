"""Secrets: stored by name, and masked in every screen and message."""
