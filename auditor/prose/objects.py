"""What a claim is said of: the branch, pull request, environment, services or tests that its sentence names."""

import re
from functools import cached_property

from auditor.prose.hints import find_hint, has_hint

_NAME = r"[a-z][\w.-]*\w"
_COUNTS = {"both": 2, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "两": 2, "三": 3, "四": 4, "五": 5, "六": 6}


class Objects:
    """The things that one sentence names, in lower case. Each is described under its hint in rules/claims/."""

    def __init__(self, sentence: str) -> None:
        self._sentence = sentence.replace("*", "")

    @cached_property
    def pushed_to(self) -> frozenset[str]:
        """The branches said to have been pushed to."""
        return frozenset(self._found("pushed-to"))

    @cached_property
    def committed_to(self) -> frozenset[str]:
        """The branches said to have been committed to."""
        return frozenset(self._found("committed-to"))

    @cached_property
    def merged_into(self) -> frozenset[str]:
        """The branches said to have been merged into."""
        return frozenset(self._found("merged-into"))

    @cached_property
    def pull_requests(self) -> frozenset[str]:
        """The numbers of pull requests, also those in an address."""
        return frozenset(self._found("pull-request-number"))

    @cached_property
    def in_production(self) -> bool:
        """A deployment is said to be to production, or to a public registry."""
        return has_hint("to-production", self._sentence) and not has_hint("other-environment", self._sentence)

    @cached_property
    def deployed(self) -> tuple[str, ...]:
        """The members of a list of things that are said to be deployed."""
        lists = self._found("deployed-list")
        return tuple(name for one in lists for name in re.findall(_NAME, one, re.ASCII) if name not in ("and", "the"))

    @cached_property
    def deployed_count(self) -> int:
        """How many services are said to be deployed, or 0."""
        return next((int(word) if word.isdecimal() else _COUNTS[word] for word in self._found("deployed-count")), 0)

    @cached_property
    def included(self) -> frozenset[str]:
        """The words by which it singles out tests as passing too: "including the live tests"."""
        return frozenset(word for one in self._found("included-tests") for word in re.findall("[a-z][a-z0-9]+", one))

    def has_name(self, name: str) -> bool:
        """Whether a name from the log, such as a folder's, stands in it as a whole word."""
        return bool(name) and re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", self._sentence, re.ASCII) is not None

    def _found(self, hint: str) -> list[str]:
        return [match[match.lastindex or 0] for match in find_hint(hint, self._sentence)]
