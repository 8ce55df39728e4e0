"""Finding ids. Users keep them in baselines and waivers, so what goes into one must never change.

An id is a digest of the log's identity, the turn, the rule, the problem's key and a count of repeats. A log with a
session id is identified by that. Any other is identified by all that it holds up to the finding's line, which is the
same when the log is moved or has grown, and differs from every other log's.
"""

from collections import Counter

from auditor.checks.base import Problem
from auditor.events import Call, Context, Event, Message, Prompt, Result
from auditor.redact import clean

ID_PATTERN = r"[0-9a-f]{12}"

_PROMPT_START = 200
_KEPT_LINES = 5000


class FindingIds:
    """Sees every event of one log, and names its problems."""

    def __init__(self) -> None:
        self._has_session_id = False
        self._opening = ""
        """The first there was of a session id, a start time and the start of a prompt."""
        self._opening_is_cut = False
        self._content = ""
        """A running digest of the log."""
        self._content_at: dict[tuple[str, int], str] = {}
        self._subagent_calls: set[str] = set()
        self._repeats: Counter[tuple[str, str]] = Counter()

    def start_turn(self) -> None:
        """Forgets the lines and repeats of the turn before."""
        self._repeats.clear()
        self._content_at.clear()

    def take(self, event: Event) -> None:
        """Notes what an event tells of which log this is."""
        if self._has_session_id:
            return
        if isinstance(event, Context):
            self._has_session_id = bool(event.session_id)
            self._opening = self._opening or event.session_id or event.timestamp
            self._add(event.timestamp)
        elif isinstance(event, Prompt | Message):
            if isinstance(event, Prompt) and not self._opening:
                self._opening = clean(event.text, _PROMPT_START)
                self._opening_is_cut = len(event.text) > _PROMPT_START
            self._add(event.text)
            self._mark("", event.line)
        elif isinstance(event, Call):
            if event.path:  # A subagent's log may be left behind when this one is moved.
                self._subagent_calls.add(event.id)
            else:
                self._add(f"{event.id} {event.arguments}")
            self._mark(event.path, event.line)
        elif isinstance(event, Result):
            self._add("" if event.id in self._subagent_calls else event.output)
            self._subagent_calls.discard(event.id)

    def name(self, problem: Problem, turn: int) -> tuple[str, str]:
        """The problem's id, and its former id if stored ones may be matched against that too.

        Former ids identified a log with no session id by its opening. One made from a part of a prompt is shared by
        every log whose prompt starts alike, so it is not given.
        """
        self._repeats[problem.rule, problem.key] += 1
        place = (turn, problem.rule, problem.key, self._repeats[problem.rule, problem.key])
        by_opening = _digest(ascii((self._opening, *place)), 6)
        if self._has_session_id:
            return by_opening, ""
        content = self._content_at.get((problem.path, problem.line), self._content)
        return _digest(ascii((content, *place)), 6), by_opening if self._opening and not self._opening_is_cut else ""

    def _add(self, text: str) -> None:
        if text:
            self._content = _digest(self._content + text, 12)

    def _mark(self, path: str, line: int) -> None:
        self._content_at[path, line] = self._content
        if len(self._content_at) > 2 * _KEPT_LINES:
            self._content_at = dict(list(self._content_at.items())[-_KEPT_LINES:])


def _digest(text: str, size: int) -> str:
    from hashlib import blake2b  # It loads OpenSSL, which a stop hook with no finding can do without.

    return blake2b(text.encode(errors="surrogatepass"), digest_size=size).hexdigest()
