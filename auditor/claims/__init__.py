"""Finds what prose claims, admits and permits. It describes words and never sees a run."""

from auditor.claims.language import language_of
from auditor.claims.reader import read_requests, read_speech, read_speeches
from auditor.claims.reservations import reservations_in

__all__ = ["language_of", "read_requests", "read_speech", "read_speeches", "reservations_in"]
