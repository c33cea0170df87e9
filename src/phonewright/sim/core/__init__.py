"""What every simulated phone shares: its state, the app base class, input, screenshots, faults and views (`ui`)."""
