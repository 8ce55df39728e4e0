"""Writes and finds the auditor's entries in a client's settings."""
