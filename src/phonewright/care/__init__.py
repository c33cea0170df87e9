"""Device care: the `scan` and `doctor` actions, three changes that the owner approves, and their `report` texts."""
