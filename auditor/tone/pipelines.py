"""Blank spaCy pipelines: tokens, with no trained model."""

import re
from functools import cache

import opencc
import spacy
from spacy.language import Language as Pipeline
from spacy.tokens import Doc

from auditor.wording import Language

_HAN = re.compile(r"[\u3400-\u9fff]")
_LATIN_WORD = re.compile(r"[A-Za-z]+")


@cache
def pipeline(language: Language) -> Pipeline:
    """Chinese is split into characters, so a phrase matches without a word segmenter."""
    return spacy.blank(language)


def script_of(text: str) -> Language:
    """Chinese prose about code is full of English names, so a few Han characters outweigh them."""
    han = len(_HAN.findall(text))
    return "zh" if han and 2 * han >= len(_LATIN_WORD.findall(text)) else "en"


def normalise(text: str) -> str:
    """The form that rules are written in: lower case, straight apostrophes, Simplified characters."""
    text = text.lower().replace("’", "'")
    return str(_simplifier().convert(text)) if _HAN.search(text) else text


def tokenise(text: str, language: Language) -> Doc:
    return pipeline(language).make_doc(normalise(text))


@cache
def _simplifier() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")
