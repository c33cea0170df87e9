"""Replay: running an approved routine through the gate, resuming it, and keeping its history."""
