"""Makes text from a log safe to show and to post: no secrets, and nothing that a terminal would obey."""

import json
import re
from bisect import bisect_right
from itertools import accumulate
from typing import Any

from auditor.masking import MASK, mask, secret_spans

_JUDGED_START = 200
_HEADERS = ("authorization", "proxy-authorization", "cookie", "set-cookie")
# Text this far past the limit is read too, since masks and removed escapes pull it into view.
_LOOKAHEAD = 16_384

_ESCAPES = (
    r"(?:\x1b\[|\x9b)[0-?]{0,64}+[ -/]{0,8}+[@-~]"
    r"|(?:\x1b[\]PX^_]|[\x90\x9d-\x9f])[^\x07\x1b\x90\x9c-\x9f\n]*+(?:\x07|\x1b\\|\x9c)"
    r"|\x1b[ -/]{0,8}+[0-~]"
)
_CONTROLS = dict.fromkeys(
    [
        *range(0x09),
        *range(0x0E, 0x20),
        *range(0x7F, 0xA0),
        *(0x061C, 0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF, 0xFFFE, 0xFFFF),
        *range(0x202A, 0x202F),
        *range(0x2066, 0x206A),
        *range(0xD800, 0xE000),
        *range(0xE0000, 0xE0080),
    ],
    "",
) | dict.fromkeys([0x0B, 0x0C, 0x0D, 0x85, 0x2028, 0x2029], "\n")


def clean(text: str, limit: int) -> str:
    """At most `limit` characters of the text, masked and inert. Newlines and tabs stay."""
    seen = text[: limit + _LOOKAHEAD]
    shown = mask(inert(seen))
    if len(seen) < len(text) and len(shown) < limit + 256:
        # The last word was cut, and half a key would not be recognised.
        shown = shown[: max(shown.rfind(" "), shown.rfind("\n"), 0)] + "…"
    return shown if len(shown) <= limit else (shown[: max(limit - 1, 0)].rstrip() + "…")[:limit]


def clean_line(text: str, limit: int) -> str:
    """`clean`, on one line. It masks before it joins the lines too, since a line's end can be what ends a secret."""
    return clean(" ".join((clean(text, _LOOKAHEAD) if "\n" in text else text).split()), limit)


def inert(text: str) -> str:
    """The text without terminal escapes, control and bidirectional characters, or lone surrogates."""
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    return re.sub(_ESCAPES, "", text).replace("\r\n", "\n").translate(_CONTROLS)


def clean_data(value: Any, name: str = "") -> Any:
    """A JSON value with all its text masked and inert, and none cut. `name` is the key that holds the value."""
    if isinstance(value, dict):
        label = next((value[key] for key in ("name", "key", "Name", "Key") if isinstance(value.get(key), str)), "")
        return {key: clean_data(item, label if key in ("value", "Value") else key) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [clean_data(item, name) for item in value]
        return _mask_arguments(items) if all(isinstance(item, str) for item in items) else items
    if isinstance(value, str):
        return MASK if _is_secret_by_name(name, value) else mask(inert(value))
    return MASK if type(value) is int and name.lower().endswith("password") else value


def _is_secret_by_name(name: str, value: str) -> bool:
    lead = f'"{name}": '
    spans = secret_spans(lead + json.dumps(value[:_JUDGED_START], ensure_ascii=False)) if name else []
    return any(start == len(lead) or (start > len(lead) and name.lower() in _HEADERS) for start, _ in spans)


def _mask_arguments(words: list[str]) -> list[str]:
    """Masks the words that are secret because of those before them, as after `--password`."""
    from shlex import quote

    quoted = [quote(word[:_JUDGED_START]) for word in words]
    starts = [0, *accumulate(len(word) + 1 for word in quoted)]
    masked = list(words)
    for start, _ in secret_spans(" ".join(quoted)):
        index = bisect_right(starts, start) - 1
        if MASK not in masked[index]:
            shown = max(start - starts[index] - quoted[index].startswith("'"), 0)
            masked[index] = words[index][:shown] + MASK
    return masked
