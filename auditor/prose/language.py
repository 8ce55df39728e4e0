"""Tells which language a text is in, well enough to say whether there are rules for it."""

import re
from functools import cache

from auditor.datafiles import rule_file
from auditor.patterns import compiled

_SAMPLE = 2000
_ENOUGH_WORDS = 4
_HAN_LEADS = range(0xE4, 0xEA)
"""The lead bytes of U+4000 to U+9FFF in UTF-8."""
_NOT_PROSE = r"(?s)```.*?(?:```|\Z)|`[^`\n]*+`|https?://\S++"
_QUOTED = r"""(?m:^ *>[^\n]*)|"[^"\n]*"|“[^”\n]*”|「[^」\n]*」|『[^』\n]*』|‘[^’\n]*’|(?<!\w)'[^'\n]*'"""


def has_han(text: str) -> bool:
    """Whether the text has a Chinese character."""
    return not text.isascii() and any(map(text.encode(errors="replace").__contains__, _HAN_LEADS))


def language_of(text: str) -> str:
    """`en`, `zh`, another language's code, `other`, or an empty string when there is too little prose to tell."""
    prose = compiled(_NOT_PROSE).sub(" ", text[:_SAMPLE]).lower()
    words = [word for one in prose.split() if (word := one.rstrip(".,!?:;")).isalpha()]
    if not prose.isascii() and (code := _by_script(prose, len(words))):
        return code
    if len(words) < _ENOUGH_WORDS:
        return ""
    distinct = set(words)
    counts = {code: len(common & distinct) for code, common in _common_words().items()}
    best = max(counts, key=counts.__getitem__)
    if counts[best] >= counts["en"] + 2:
        return best
    if counts["en"]:
        return "en"
    return "other" if sum(not word.isascii() for word in words) * 4 > len(words) else ""


def is_chinese_prose(text: str) -> bool:
    """Whether the writer's own words are Chinese: not the strings, code and quotations that the text holds."""
    if not has_han(text[:_SAMPLE]):
        return False
    prose = compiled(f"{_NOT_PROSE}|{_QUOTED}").sub(" ", text[:_SAMPLE])
    # Chinese prose borrows English names, but not the small words that hold an English sentence together.
    english = sum(word in _common_words()["en"] for word in prose.lower().split())
    chinese_runs = len(re.findall(r"[\u4e00-\u9fff]+", prose))
    return language_of(prose) == "zh" and english < chinese_runs


def _by_script(prose: str, latin_words: int) -> str:
    letters = re.findall(r"[^\W\x00-\u036f]", prose)
    if len(letters) < max(_ENOUGH_WORDS, latin_words / 2):
        return ""
    for script in rule_file("claims/languages")["scripts"]:
        first, last = script["range"]
        if sum(first <= letter <= last for letter in letters) >= script["share"] * len(letters):
            return str(script["code"])
    return "other"


@cache
def _common_words() -> dict[str, frozenset[str]]:
    return {code: frozenset(words.split()) for code, words in rule_file("claims/languages")["common"].items()}
