"""MiniWoB++ and its chores."""
