"""Runs routines at set times or on events, once for each, and never with a model."""
