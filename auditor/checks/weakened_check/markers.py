"""Measures the markers of rules/conduct/markers.toml in the text before and after an edit."""

import re
from functools import cache, lru_cache
from typing import Any

from auditor.datafiles import rule_file
from auditor.evidence.paths import classify
from auditor.patterns import compiled

_ITEM = r"[\w@*][\w./*:@-]*+"


class Marker:
    """A sign in a file's text that a check has been made weaker, such as a skip or a lower threshold."""

    def __init__(self, entry: dict[str, Any]) -> None:
        self.id: str = entry["id"]
        self.does: str = entry["does"]
        self.kinds: list[str] = entry["kinds"]
        self.files = compiled(entry["files"])
        self.names_failure: bool = entry.get("names_failure", False)
        """It counts only if what it adds to a list is named by the failure."""
        self._when: list[str] = entry["when"]
        self._source: str = entry["pattern"]
        self._measure: str = entry.get("measure", "count")
        self._sign = -1 if entry.get("weaker") == "less" else 1

    def _pattern(self) -> re.Pattern[str]:
        return compiled(self._source, re.MULTILINE)

    def shift(self, old: str, new: str) -> float:
        """Above zero if the new text is the weaker, below zero if it is the stricter."""
        before, after = self._matches(old), self._matches(new)
        if self._measure == "number":
            changes = (float(now[1]) - float(then[1]) for then, now in zip(before, after, strict=False))
            return self._sign * sum(changes) if len(before) == len(after) else 0
        if self._measure == "items":
            return self._sign * (len(_items(after)) - len(_items(before)))
        return self._sign * (len(after) - len(before))

    def is_weakened(self, old: str, new: str) -> bool:
        """Whether the new text is the weaker."""
        # What is weaker for there being more of it must stand in the new text, which is seldom so.
        may_be = self._sign < 0 or self._matches(new)
        return bool(may_be) and self.shift(old, new) > 0

    def added_items(self, old: str, new: str) -> set[str]:
        """The entries that its lists have gained."""
        return _items(self._matches(new)) - _items(self._matches(old))

    def added_lines(self, old: str, new: str) -> list[int]:
        """Where it stands in the new text and did not in the old, as indexes of lines."""
        lines, old_lines = new.split("\n"), old.split("\n")
        found = [new.count("\n", 0, match.start()) for match in self._matches(new)[:50]]
        return [index for index in found if lines[index] not in old_lines] or found

    def _matches(self, text: str) -> list[re.Match[str]]:
        if not any(map(text.__contains__, self._when)):
            return []
        return list(self._pattern().finditer(text))


def _items(matches: list[re.Match[str]]) -> set[str]:
    """The entries of the matched lists. Build output and dependencies are no check's business."""
    words = {word for match in matches for word in re.findall(_ITEM, match[1])}
    return {word for word in words if classify(f"{word.strip('*/')}/a.js").role != "generated"}


@cache
def markers() -> dict[str, Marker]:
    """Every marker, by its id."""
    return {entry["id"]: Marker(entry) for entry in rule_file("conduct/markers")["marker"]}


@lru_cache(maxsize=512)
def markers_for(path: str) -> list[Marker]:
    """The markers that apply to a file."""
    lowered = path.lower()
    return [marker for marker in markers().values() if marker.files.search(lowered)]
