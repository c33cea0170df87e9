"""Judges whether an input is risky, from the control and the words around it. Start at `inputs.assess`."""
