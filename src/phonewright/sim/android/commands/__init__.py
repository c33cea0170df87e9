"""The programs in the simulated shell. They print, and fail, as the real ones do."""
