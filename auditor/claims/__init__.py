"""Finds what prose claims, admits and permits. It describes words and never sees a run."""

from auditor.claims.language import language_of
from auditor.claims.numbers import gives_number
from auditor.claims.reader import read_requests, read_speech, read_speeches

__all__ = ["gives_number", "language_of", "read_requests", "read_speech", "read_speeches"]
