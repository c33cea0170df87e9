"""Recording: turning a stretch of the trace into code, checkpoints and a memory of each target."""
