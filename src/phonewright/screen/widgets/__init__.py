"""Controls that are made of several nodes, and the values that they hold: wheels, calendars, keypads and the like."""
