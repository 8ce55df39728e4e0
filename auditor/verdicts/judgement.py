"""Goes once checks has moved."""

from auditor.prose import MessageFacts, PromptFacts
from auditor.verdicts import decision
from auditor.verdicts.decision import Decision as Judgement
from auditor.verdicts.decision import noun

__all__ = ["Judgement", "Statement", "noun"]


def _facts(admissions, text=""):
    facts = MessageFacts(text)
    facts.admissions = tuple(admissions)
    return facts


def Statement(claim, admissions, earlier, since, prompt, text):
    earlier = tuple((clock, _facts(one)) for clock, one in earlier)
    return decision.Statement(claim, _facts(admissions, text), earlier, since, PromptFacts(prompt))
