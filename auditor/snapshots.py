"""Counts several saved copies of one growing session once, as the longest."""

import os
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from auditor.events import Call, Event, Message, Prompt, Result
from auditor.model import InputError, Session
from auditor.sources.heads import opening_of
from auditor.wording import phrase

_ID = rb'"(?:session_?[iI][dD]|thread_id|instance_id|id)": ?"([^"]{1,200})"| Session (\S{1,200}) \('
_COMPARED = 200


class Audited(NamedTuple):
    session: Session
    outline: bytes = b""
    """A digest of each step. It starts with the outline of any earlier snapshot. Empty if it is not to be compared."""


class Outline:
    """Takes down what the person and the main agent said and did. What the end of a file brings about is left out."""

    def __init__(self) -> None:
        self._digests = bytearray()
        self._own_calls: set[str] = set()

    @property
    def digests(self) -> bytes:
        """Empty until a call was made, since words alone may well be the same in two sessions."""
        return bytes(self._digests) if self._own_calls else b""

    def add(self, events: Iterable[Event]) -> None:
        """Takes the next events of the session."""
        from hashlib import blake2b

        for event in events:
            if isinstance(event, Prompt | Message):
                step: object = event.text
            elif isinstance(event, Call) and not event.parent:
                self._own_calls.add(event.id)
                step = event.id, event.tool, event.arguments
            elif isinstance(event, Result) and event.id in self._own_calls and event.status != "missing":
                step = event.id, event.status, event.exit_code, event.output
            else:
                continue
            self._digests += blake2b(ascii((event.line, step)).encode(), digest_size=8).digest()


def lookalikes(paths: Sequence[str]) -> dict[str, bytes]:
    """The files whose start names the same session as another's does, each with a key that they share."""
    keys = {path: _key(opening_of(path)) for path in paths if len(paths) > 1 and os.path.isfile(path)}
    counts = Counter(keys.values())
    return {path: key for path, key in keys.items() if counts[key] > 1}


def _key(opening: bytes) -> bytes:
    found = re.search(_ID, opening)
    return found[1] or found[2] if found else opening[:_COMPARED]


def longest_only(
    audits: Iterable[tuple[str, Sequence[Audited | InputError]]], keys: dict[str, bytes]
) -> Iterator[Session | InputError]:
    """Each file's results in order, less the earlier snapshots. `keys` is what `lookalikes` gave for the files.

    A result waits only while a file that may hold a longer snapshot of it is still to come.
    """
    to_come = Counter(keys.values())
    groups: dict[bytes, list[_Slot]] = {}
    waiting: deque[_Slot] = deque()
    for path, results in audits:
        slots = [_Slot(result) for result in results]
        waiting += slots
        if (key := keys.get(path)) is not None:
            groups.setdefault(key, []).extend(slot for slot in slots if not slot.is_settled)
            to_come[key] -= 1
            if not to_come[key]:
                _settle(groups.pop(key))
        while waiting and waiting[0].is_settled:
            yield from waiting.popleft().results


class _Slot:
    """A place in the report, which is empty once its session has proved to be a snapshot."""

    def __init__(self, result: Audited | InputError) -> None:
        self.audited = result if isinstance(result, Audited) else None
        self.results = [result.session if isinstance(result, Audited) else result]
        self.is_settled = not (isinstance(result, Audited) and _is_comparable(result))


def _is_comparable(audited: Audited) -> bool:
    """A log that names neither its session nor its start may be another run that went the same way."""
    session = audited.session
    is_damaged = any(gap.cause in ("lost-record", "cut-file") for gap in session.gaps)
    return bool(audited.outline and (session.session_id or session.started)) and not is_damaged


def _identity(session: Session) -> tuple[str, ...]:
    return session.format, session.session_id, session.started, session.project


def _settle(slots: list[_Slot]) -> None:
    """Sorted by outline, a snapshot stands right before one that goes on from it."""
    members = [(slot.audited, slot) for slot in reversed(slots) if slot.audited]
    members.sort(key=lambda member: (_identity(member[0].session), member[0].outline, -len(member[0].session.gaps)))
    earlier: list[str] = []
    for (audited, slot), following in zip_longest(members, [audited for audited, _ in members[1:]]):
        slot.is_settled, session = True, audited.session
        if following and _goes_on(audited, following):
            slot.results = []
            earlier.append(session.path)
        elif earlier:
            note = phrase("formats.snapshots", count=len(earlier), path=earlier[0])
            slot.results, earlier = [session._replace(notes=(*session.notes, note))], []


def _goes_on(shorter: Audited, longer: Audited) -> bool:
    same_session = _identity(shorter.session) == _identity(longer.session)
    same_model = shorter.session.model in ("", longer.session.model)
    return same_session and same_model and longer.outline.startswith(shorter.outline)
