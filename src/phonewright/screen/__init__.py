"""A screen as data: its tree, its elements, its compact text, and how it changed. Nothing here talks to a phone."""
