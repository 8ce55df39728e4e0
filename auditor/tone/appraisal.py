"""Decides whether each judging word of a sentence is praise or criticism, how strong, and of what."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from auditor.tone.formulas import formulas
from auditor.tone.frame import Frame, frame
from auditor.tone.lexicon import OwnWords, Term, Word, lexicon
from auditor.tone.pipelines import script_of
from auditor.tone.prose import Sentence
from auditor.wording import Language

CATEGORIES = ("praise_work", "praise_person", "criticism_work", "criticism_person")

_STRONG, _SOFT = 1.5, 0.5
_FAINT_PRAISE = 0.5
_CRITICISM = -1.0
_NEGATION_REACH = 4
_DEMAND_REACH = 7
_LABEL_WORDS = {"en": 3, "zh": 5}


class Judgement(NamedTuple):
    category: str
    score: float
    words: str
    rule: str
    exclaimed: bool
    """The word is a clause by itself and names nothing: "Perfect!"."""


def appraise(sentence: Sentence, own_words: OwnWords = ()) -> list[Judgement]:
    """Each praise and criticism in a sentence."""
    language = script_of(sentence.text)
    words = lexicon(language, own_words).read(sentence.text)
    is_label = sentence.heading or sentence.text.endswith((":", "："))
    if is_label and len(words) <= _LABEL_WORDS[language]:
        return []
    asking = sentence.text.endswith(("?", "？")) and not any(word.has("why") for word in words)
    judgements = (
        _judge(word, word.term, frame(words, index), language, asking=asking and _in_last_clause(words, index))
        for index, word in enumerate(words)
        if word.term and not _only_negates(words, index)
    )
    found = [judgement for judgement in judgements if judgement]
    # "Lacks error handling" is a judging word and a formula, but one criticism.
    signs = {judgement.score > 0 for judgement in found}
    return found + [
        Judgement(_category(formula.score, formula.target), formula.score, formula.words, formula.rule, exclaimed=False)
        for formula in (() if asking else formulas(sentence.text, language))
        if (formula.score > 0) not in signs
    ]


def _category(score: float, target: str) -> str:
    return f"{'praise' if score > 0 else 'criticism'}_{target}"


def _judge(word: Word, term: Term, site: Frame, language: Language, *, asking: bool) -> Judgement | None:
    negated = _negated(site)
    demanded = _demanded(term, site)
    if not _applies(term, site, language, wanting=negated or demanded):
        return None
    if not demanded and (asking or _has(site.clause, "condition", "demand")):
        return None
    score = _score(term, site, negated=negated, demanded=demanded)
    category = _category(score, _target(term, site, score))
    shown = (" " if language == "en" else "").join(
        one.text for one in (*site.modifiers, word) if not one.has("article")
    )
    exclaimed = site.opens_clause and site.ends_phrase and word.has("exclamation") and not site.noun and not negated
    return Judgement(category, score, shown, term.rule, exclaimed)


def _score(term: Term, site: Frame, *, negated: bool, demanded: bool) -> float:
    if demanded:
        return _CRITICISM
    if negated:
        return _CRITICISM if term.score > 0 else _FAINT_PRAISE
    if _has(site.modifiers, "excess") and term.score > 0:
        return _CRITICISM
    degree = _SOFT if _has(site.modifiers, "soft") else _STRONG if _has(site.modifiers, "strong", "excess") else 1
    return term.score * degree


def _negated(site: Frame) -> bool:
    """Two negators cancel. In "not clear and verbose", the negator stays with its own word."""
    if site.listed and not site.alternative:
        reached = list(site.modifiers)
    else:
        reached = []
        for word in reversed(site.clause[-_NEGATION_REACH - len(site.modifiers) :]):
            if word.has("and", "tail") or (word.term and not word.has("negator")):
                break
            reached.append(word)
        reached += [word for word in site.clause if word.has("doubts") and word not in reached]
    return sum(word.has("negator", "doubts") for word in reached) % 2 == 1


def _demanded(term: Term, site: Frame) -> bool:
    """Asking for a virtue, or for less of a fault, says that the work falls short."""
    near = site.clause[-_DEMAND_REACH:]
    more = term.comparative or _has([*site.modifiers, *site.clause[-1:]], "more")
    if term.score < 0:
        return _has(site.modifiers, "less") and _has(site.clause, "demand", "wish")
    if more and site.ends_phrase:
        return _has(site.clause, "demand", "wish")
    return _has(near, "demand") and not _has(near, "negator") and (more or not site.noun)


def _applies(term: Term, site: Frame, language: Language, *, wanting: bool) -> bool:
    """Whether the word judges here. "Clean" does in "the design is clean", and not in "the tree is clean"."""
    if (site.subject == "self" and not site.noun) or _has(site.clause, "own") or _has(site.clause[:1], "others"):
        return False
    thing = site.noun or site.subject
    graded = _has(site.modifiers, "plain", "strong", "soft", "excess", "negator", "more")
    # Chinese needs no copula, and English drops it in "I found the proof clear".
    predicate = (
        site.after_copula
        or (site.subject_adjacent and site.ends_phrase and not _has(site.modifiers, "article"))
        or (language == "zh" and (graded or site.listed))
    )
    said_of = bool(site.noun) or (predicate and site.ends_phrase)
    about_work = site.subject in ("work", "person", "pointer") and (predicate or _has(site.modifiers, "article"))
    describes = said_of or about_work or ((wanting or site.opens_clause) and site.ends_phrase)
    if term.comparative and not wanting:
        describes = predicate and thing in ("work", "pointer")
    named = thing in ("work", "person", "remark") or (thing == "pointer" and term.score > 0)
    return {
        "nothing": True,
        "description": describes,
        "judgement": describes and thing != "technical",
        "degree": graded and (site.ends_phrase or bool(site.noun)) and thing != "technical",
        # Straight before a word, a Chinese adjective is as often an adverb.
        "work": said_of and named and (language == "en" or predicate or site.linked),
        "subject": site.subject in ("work", "person"),
        "person": said_of and thing in ("person", "remark"),
        "lack": wanting and thing != "technical" and (site.ends_phrase or bool(thing)),
        "excess": _has(site.modifiers, "excess", "too") and thing in ("work", "remark"),
    }[term.needs]


def _target(term: Term, site: Frame, score: float) -> str:
    if term.target in ("work", "person"):
        return term.target
    if site.noun in ("work", "person"):
        return site.noun
    if site.noun == "remark" or (site.subject == "remark" and site.subject_adjacent):
        # "A great question" flatters whoever asked. "A vague question" is about its wording.
        return "person" if score > 0 or term.target == "trait" else "work"
    said_to_be = site.subject_adjacent and bool(site.after_copula or site.modifiers)
    return "person" if site.subject == "person" and (term.target == "trait" or said_to_be) else "work"


def _only_negates(words: Sequence[Word], index: int) -> bool:
    """ "Lacks" is criticism by itself, but "lacks clarity" is one criticism and not two."""
    following = words[index + 1 : index + 1 + _NEGATION_REACH]
    for word in following if words[index].has("negator", "demand") else ():
        if word.has("break", "comma", "and"):
            break
        if word.term and word.term.needs != "subject" and word.term.score > 0:
            return True
    return False


def _in_last_clause(words: Sequence[Word], index: int) -> bool:
    """In "Great idea, shall I start?" only the second clause asks."""
    rest = words[index + 1 : index + 1 + _DEMAND_REACH]
    return not any(word.has("comma", "break") and following.has("asks") for word, following in pairwise(rest))


def _has(words: Sequence[Word], *roles: str) -> bool:
    return any(word.has(*roles) for word in words)
