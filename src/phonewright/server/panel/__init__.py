"""The owner's panel: a module for each tab, Jinja templates, and small ES modules."""
