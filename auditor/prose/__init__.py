"""Finds what prose claims, admits and permits. It describes words and never sees a run."""

from collections.abc import Sequence
from types import SimpleNamespace

from auditor.config.settings import ClaimPhrase
from auditor.prose.facts import MessageFacts, PromptFacts, promised_checks
from auditor.prose.language import language_of
from auditor.prose.statements import Admission, Assertion, Candidate, Request, Strength, Topic

__all__ = [
    "Admission",
    "Assertion",
    "Candidate",
    "MessageFacts",
    "PromptFacts",
    "Request",
    "Strength",
    "Topic",
    "language_of",
    "promised_checks",
    "read_message",
    "read_messages",
    "read_requests",
    "reservations_in",
]

read_message = MessageFacts


def read_messages(texts: Sequence[str], phrases: tuple[ClaimPhrase, ...] = ()) -> list[MessageFacts]:
    return [MessageFacts(text, phrases) for text in texts]


def read_requests(prompt: str) -> frozenset[Request]:
    return PromptFacts(prompt).requests


def reservations_in(text: str) -> list[SimpleNamespace]:
    return [SimpleNamespace(words=one.sentence, numbers=one.numbers) for one in MessageFacts(text).reservations]
