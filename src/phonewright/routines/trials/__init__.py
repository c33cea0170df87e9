"""Trying routines from files, with no save or approval, and reporting on them."""
