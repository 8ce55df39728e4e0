"""Answers a reviewer: which sessions lie behind some commits, and what checked each changed file."""
