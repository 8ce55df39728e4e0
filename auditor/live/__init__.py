"""Notices for an agent that is still running: the stop hook, its installation, and following logs as they grow."""
