"""Selectors: finding the element that one describes, and writing one for an element."""
