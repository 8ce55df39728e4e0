"""Checks what a coding agent claims against what its own log shows."""
