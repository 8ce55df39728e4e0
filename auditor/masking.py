"""Finds the secrets in a text, by the rules of rules/secrets.toml. The time taken is linear in the text's length."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import Any

from auditor.datafiles import rule_file
from auditor.literals import Literals
from auditor.patterns import compiled

MASK = "[masked]"

Rule = dict[str, Any]
Span = tuple[int, int]

# A value is judged by its start alone, so that a long one that is spared is not read again for each name within it.
_JUDGED_LENGTH = 600
_LEAD_LENGTH = 160

_HARMLESS_ENDING = (
    "file|path|dir|ur[il]|name|id|type|kind|limit|ttl|store|length|len|size|count|field|env|var|header|prefix|endpoint"
    "|policy|mode|stdin|fd|expiry|expires|timeout|usage|budget|pattern|regex|error|label|required|enabled"
)
# What may follow the telling word of a name, as in TOKEN_PROD, password2 and key-data.
_NAME_ENDING = (
    rf"\d{{0,2}}(?:_(?!(?i:{_HARMLESS_ENDING})\b)[A-Z\d]{{1,12}}+){{0,2}}"
    r"(?i:[_.-]?(?:key|base|data|value|hash|prod|dev|b64|base64|string|confirm(?:ation)?)){0,2}(?![A-Za-z\d_])"
)

_SWITCHES = frozenset({"", "true", "false", "yes", "no", "on", "off", "null", "none", "nil", "undefined", "0", "1"})
_VARIABLE = r"\$\{[^}]*+\}?|\$\(.*|\$(?:env:)?(?:[A-Za-z_]+\d?|[A-Z_\d]+)|%\w+%|%s|\{\{.*|\{[A-Za-z_.]*\}"
_PLACEHOLDER = rf"(?s){_VARIABLE}|\$\{{\{{.*|<[^>]*>?|\*+|\.\.\.|…|{re.escape(MASK)}"
_CALL_OR_INDEX = r"(?:await |new )?[$@]?[A-Za-z_][\w.:>?-]*[(\[](?:.*[)\]}][,;]?|[^\d]*\d?)"
_ATTRIBUTE = r"\$?[A-Za-z_]+(?:(?:\??\.|->|::)[A-Za-z_]+)+[,;!]*(?: .*)?"
_TYPE = r"(?i:&?str|string|bytes|int|number|bool|boolean|any|text|optional|secretstr|[ui]\d\d?|uint8array)\b.*"
_GENERIC_TYPE_OR_STRUCT = r"[A-Z]\w*<.*>[,;]?|&?[a-z]+\.[A-Z]\w*\{.*|\{ .*"
_CODE = rf"{_CALL_OR_INDEX}|{_ATTRIBUTE}|{_TYPE}|{_GENERIC_TYPE_OR_STRUCT}|[A-Za-z_]+[,;]|[{{(\[|>]|!\w+ .*"
_COUNT_OR_PATH = r"[\d./:]+m?s?|[\w./~-]+\.[a-z]{1,4}[:\d]*|\.{0,2}(?:/[a-z][\w.-]*)+|https?://.*"
_WORDS = r"(?:[A-Za-z]+\d{0,3}[ _.:/-]+)+[A-Za-z]*\d{0,3}"


@lru_cache(maxsize=64)  # One run is the receipt of several claims and findings in a row.
def mask(text: str) -> str:
    """The text with each secret replaced by `MASK`."""
    pieces, shown_from = [], 0
    for start, end in secret_spans(text):
        pieces += [text[shown_from:start], MASK]
        shown_from = end
    return "".join([*pieces, text[shown_from:]])


def secret_spans(text: str) -> list[Span]:
    """Where the secrets are, in order. Spans that touch or overlap are joined."""
    present = _triggers().found_in(text.lower())
    if not present:
        return []
    found = [
        span
        for table, find in (("place", _after_place), ("name", _after_name))
        for rule in rule_file("secrets")[table]
        if not present.isdisjoint(rule["triggers"])
        for span in find(rule, text)
    ]
    spans: list[Span] = []
    for start, end in sorted(found):
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


def _after_place(rule: Rule, text: str) -> Iterator[Span]:
    position = 0
    while position < len(text) and (place := _pattern(rule["pattern"]).search(text, position)):
        value = _pattern(rule["value"]).match(text, place.end(), place.end() + _JUDGED_LENGTH)
        position = max(place.end(), place.start() + 1)
        if value and _TESTS[rule.get("when", "literal")](value[0]):
            yield (span := _whole(value))
            position = span[1]


def _after_name(rule: Rule, text: str) -> Iterator[Span]:
    position = 0
    while name := _pattern(rule["pattern"]).search(text, position):
        position = name.start() + 1
        if not (ending := compiled(_NAME_ENDING).match(text, name.end())):
            continue
        if assigned := _assigned_value(text, ending.end()):
            value, test = assigned
            if _TESTS[test](value[0]) and ("when" not in rule or _TESTS[rule["when"]](value[0].strip("\\\"'`"))):
                yield (span := _whole(value))
                position = span[1]


def _assigned_value(text: str, name_end: int) -> tuple[re.Match[str], str] | None:
    """The value of the name that ends here, and the test that it must pass, by the first assignment that fits."""
    for rule in rule_file("secrets")["assignment"]:
        if not (separator := _pattern(rule["separator"]).match(text, name_end, name_end + _JUDGED_LENGTH)):
            continue
        lead_from = max(name_end - _LEAD_LENGTH, 0)
        if "lead" in rule and not _pattern(rf"(?:{rule['lead']})\Z").search(text, lead_from, name_end):
            continue
        if value := _pattern(rule["value"]).match(text, separator.end(), separator.end() + _JUDGED_LENGTH):
            return value, rule.get("when", "literal")
    return None


def _whole(start_of_value: re.Match[str]) -> Span:
    return (start_of_value.re.match(start_of_value.string, start_of_value.start()) or start_of_value).span()


def _is_literal(value: str) -> bool:
    """Not a variable, a placeholder or a switch."""
    content = value.strip("\\\"'` ")
    if content.lower() in _SWITCHES or value.startswith(("$(", '"$(', "${{")):
        return False
    return not compiled(_PLACEHOLDER).fullmatch(content)


def _is_not_code(value: str) -> bool:
    return _is_literal(value) and not compiled(_CODE).fullmatch(value)


def _looks_random(value: str) -> bool:
    """Tells a secret from the word, count, path or code that follows `token:` in ordinary text."""
    if value.startswith(("\\", '"', "'", "“")):
        return _is_literal(value)
    value = value.rstrip(".!*:")
    if len(value) < 6 or not value.isascii() or not _is_not_code(value) or compiled(_COUNT_OR_PATH).fullmatch(value):
        return False
    if not any(char.isdigit() or char in "!@#$%^*" for char in value):
        return len(value) >= 24 and not compiled(_WORDS).fullmatch(value)
    return True


def _is_opaque(value: str) -> bool:
    return _looks_random(value) and "${" not in value and not compiled(_WORDS).fullmatch(value)


_TESTS: dict[str, Callable[[str], bool]] = {
    "always": bool,
    "literal": _is_literal,
    "not-code": _is_not_code,
    "random": _looks_random,
    "opaque": _is_opaque,
}


@cache
def _triggers() -> Literals:
    rules = rule_file("secrets")
    return Literals(trigger for rule in rules["place"] + rules["name"] for trigger in rule["triggers"])


@cache
def _pattern(source: str) -> re.Pattern[str]:
    return compiled(_expand(source), re.ASCII)


def _expand(source: str) -> str:
    terms = rule_file("secrets")["terms"]
    return compiled(r"\{([a-z_]+)\}").sub(lambda term: f"(?:{_expand(terms[term[1]])})", source)
