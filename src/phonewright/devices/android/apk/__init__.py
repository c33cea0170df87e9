"""Reading APKs: apps' names from their resource tables, and a package's name from its manifest."""
