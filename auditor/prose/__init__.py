"""Finds what prose claims, admits and permits. It describes words and never sees a run.

A message passes through these modules in turn:

1. `lines` undoes wrapping, `blocks` reads the Markdown, and `sentences` splits each block and masks its code.
2. `triggers` picks the rules of `rulebook` that a block could match, and `reader` applies them with its titles in mind.
3. `finder` builds each claim and admission. `results`, `subjects` and `nearby` join a word of success to its checks,
   counts and scope, and `cues` finds the words that cancel or qualify it.
4. `mentions` finds the weaker admissions, and `hints` the loose facts. `details` finds figures and the like.
5. `tentative` and `closing` find what only may be a claim, for the calls to settle.

`facts` holds the result, in the types of `statements`.
"""

from auditor.prose.details import Detail, DetailTopic
from auditor.prose.facts import MessageFacts, PromptFacts, promised_checks, read_messages
from auditor.prose.language import language_of
from auditor.prose.statements import Admission, Assertion, Candidate, Request, Strength, Topic
from auditor.prose.tentative import Echo

__all__ = [
    "Admission",
    "Assertion",
    "Candidate",
    "Detail",
    "DetailTopic",
    "Echo",
    "MessageFacts",
    "PromptFacts",
    "Request",
    "Strength",
    "Topic",
    "language_of",
    "promised_checks",
    "read_messages",
]
