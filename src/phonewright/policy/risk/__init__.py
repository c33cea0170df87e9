"""Which inputs are risky, judged by code from the control and its surroundings."""
