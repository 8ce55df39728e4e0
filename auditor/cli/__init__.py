"""The commands: their arguments, and how they print and exit."""
