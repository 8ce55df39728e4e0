"""Tells an edit that changes only how something looks or reads, by the rules of rules/presentation.toml."""

import re
from collections import Counter
from functools import cache
from typing import Any

from auditor.datafiles import rule_file
from auditor.evidence.entries import Edit
from auditor.patterns import compiled

_LAYOUT_TAG = r"<(/?)(div|span|p|h[1-6]|section|header|footer|strong|em|b|i|small)>|<[bh]r/?>"
_IMPORT = r"@(?:import|use|forward)\b[^;\n]*"
_SENTENCE = r"\s*+(?:[A-Z][a-z']*+(?:,? [A-Za-z']++)++[.!?…]?|[\u3000-\u9fff\uff00-\uffef]++)\s*+"


def changes_only_presentation(edit: Edit, texts: tuple[str, str] | None) -> bool:
    """Whether only style values, class names or display text differ between `texts`, the edit's old and new.

    In doubt, more changed. Only in a style sheet do the texts need not be known.
    """
    if edit.how in ("delete", "move", "restore") or edit.file.role == "test" or edit.file.build_file:
        return False
    groups = _groups_of(edit.name)
    if "styles" in groups:
        return texts is None or re.findall(_IMPORT, texts[0]) == re.findall(_IMPORT, texts[1])
    if texts is None or edit.how == "create":
        return False
    if "markup" in groups and all(re.fullmatch(_SENTENCE, text) for text in texts):
        return True  # No statement looks like this, so it was cut from an element's text or from a string.
    old, new = (_without_presentation(text, groups) for text in texts)
    return _without_layout(old) == _without_layout(new) if "markup" in groups else old == new


def rule_pattern(rule: dict[str, Any]) -> re.Pattern[str]:
    """A rule's pattern, with each `{term}` spelt out."""
    terms = rule_file("presentation")["terms"]
    return compiled(re.sub(r"\{([a-z_]+)\}", lambda term: terms[term[1]], rule["pattern"]))


def _groups_of(name: str) -> frozenset[str]:
    rules, suffix = rule_file("presentation"), name[name.rfind(".") :].lower()
    groups = {group for group, names in rules["files"].items() if suffix in names.split()}
    if "web" in groups and not set(rules["folders"]["content"].split()).isdisjoint(name.split("/")):
        groups.add("content")
    return frozenset(groups)


@cache
def _patterns(groups: frozenset[str]) -> list[re.Pattern[str]]:
    rules = rule_file("presentation")["presentation"]
    return [rule_pattern(rule) for rule in rules if "files" not in rule or rule["files"] in groups]


def _without_presentation(text: str, groups: frozenset[str]) -> str:
    for pattern in _patterns(groups):
        text = pattern.sub(r"\1" if pattern.groups else "", text)
    # Elsewhere, indentation can be meaning.
    return "".join(text.split()) if groups else text


def _without_layout(markup: str) -> tuple[str, dict[str, int]]:
    """The markup without its plain wrappers, and how many of each are left open, since a lost end tag is a fault."""
    left_open: Counter[str] = Counter()
    for slash, name in re.findall(_LAYOUT_TAG, markup):
        left_open[name] += -1 if slash else 1
    return re.sub(_LAYOUT_TAG, "", markup), {name: count for name, count in left_open.items() if name and count}
