"""Healing: finding a target again after an app has changed, and offering that as a repair."""
