"""Compares a closing message with what the log shows. Each module gives the `problems` of one finding rule."""
