"""Tells how the claims and findings at one line of a log were decided."""
