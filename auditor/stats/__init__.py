"""Figures over many sessions, with seeded bootstrap intervals."""
