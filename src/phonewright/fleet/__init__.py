"""Routines on the phones of several hosts, through Temporal: the sender's side, the workflows and the worker."""
