"""Finds what prose claims, admits and permits. It describes words and never sees a run."""

from auditor.prose.language import language_of
from auditor.prose.reader import read_message, read_messages, read_requests
from auditor.prose.reservations import reservations_in

__all__ = ["language_of", "read_message", "read_messages", "read_requests", "reservations_in"]
