"""Tells when two spellings name one model."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

_PROVIDER = r"^.*/|^(?:[a-z]+\.)+(?=[a-z]{3})|^(?:anthropic|openai|google|azure|bedrock|vertex(?:_ai)?):"
_DATE = r"[-@_]20\d\d-?(?:0[1-9]|1[0-2])-?[0-3]\d(?!\d)"
_DEPLOYMENT = r"-v\d+:\d+$|\[\w+\]$|[-:@](?:latest|default|free|nitro)$"
_NOT_THE_MODEL = re.compile(f"{_PROVIDER}|{_DATE}|{_DEPLOYMENT}")


def model_key(name: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Equal for `claude-opus-4.8`, `anthropic/claude-opus-4-8-20261101` and `Claude 4.8 Opus`.

    The order of words does not matter. That of numbers does, since they make up a version.
    """
    parts = re.findall(r"[^\W\d_]+|\d+", _NOT_THE_MODEL.sub("", name.strip().lower())) or [name]
    return tuple(sorted(part for part in parts if not part.isdigit())), tuple(filter(str.isdigit, parts))


def usual_spellings(names: Iterable[str]) -> dict[str, str]:
    """Maps each name to the commonest spelling of its model, or the shortest of those."""
    counts = Counter(names)
    spellings = defaultdict(list)
    for name in sorted(counts, key=lambda name: (-counts[name], len(name), name)):
        spellings[model_key(name)].append(name)
    return {name: same[0] for same in spellings.values() for name in same}
