"""Actual Budget and its chores."""
