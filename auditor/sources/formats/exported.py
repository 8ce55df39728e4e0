"""The auditor's own format of normalised events: how they are written, and how they are read back."""

from collections.abc import Iterable, Iterator
from typing import Any, get_args

from auditor.events import Call, Context, Event, Gap, GapCause, Message, Notification, Prompt, Result, Status, TurnEnd
from auditor.model import InputError
from auditor.redact import clean, clean_data
from auditor.sources.formats.common.fields import string
from auditor.sources.formats.common.values import Record
from auditor.sources.reader import Reader
from auditor.wording import Phrase, phrase

HEADER = "auditor-export"
VERSION = 2
_READ_VERSIONS = (1, VERSION)
"""Version 2 added gaps."""
_EVENTS: dict[str, Any] = {
    "context": Context,
    "prompt": Prompt,
    "message": Message,
    "call": Call,
    "result": Result,
    "notification": Notification,
    "turn-end": TurnEnd,
    "gap": Gap,
}
_NAMES = {event: name for name, event in _EVENTS.items()}
_FIELD_TYPES: dict[str, type] = {
    **dict.fromkeys(("line", "exit_code"), int),
    **dict.fromkeys(
        ("resumed", "midturn", "by_person", "cut", "created", "interrupted", "extensive", "separate"), bool
    ),
    "arguments": dict,
}
"""Every other field is text."""
_LONGEST_NOTE = 500


def header_record(source_format: str) -> Record:
    return {"type": HEADER, "version": VERSION, "source_format": source_format}


def event_record(event: Event) -> Record:
    """Fields that have their default value are left out."""
    defaults = event._field_defaults
    fields = {key: value for key, value in event._asdict().items() if key not in defaults or value != defaults[key]}
    if isinstance(event, Call):
        fields["arguments"] = dict(event.arguments)
    return {"type": _NAMES[type(event)], **fields}


def note_record(note: Phrase) -> Record:
    return {"type": "note", "en": note.say("en"), "zh": note.say("zh")}


def masked(record: Record) -> Record:
    """The record without keys, passwords and terminal escapes. Ids stay, since they join results to calls."""
    return {key: value if key in ("id", "parent", "call_id") else clean_data(value) for key, value in record.items()}


class ExportReader(Reader):
    format = HEADER

    def __init__(self, path: str = "") -> None:
        super().__init__(path)
        self._notes: list[Phrase] = []

    @classmethod
    def recognises(cls, record: Record) -> bool:
        return record.get("type") == HEADER

    def feed(self, record: Record, line: int) -> Iterable[Event]:
        kind = record["type"]
        if kind == HEADER and record.get("version") not in _READ_VERSIONS:
            raise InputError(
                self.path or "-", f"an export of another version; this auditor reads versions 1 to {VERSION}"
            )
        if kind == "note":
            en = clean(string(record["en"]), _LONGEST_NOTE)
            self._notes.append(
                phrase("formats.exported-note", en=en, zh=clean(string(record.get("zh")), _LONGEST_NOTE) or en)
            )
        return () if kind in (HEADER, "note") else [_event(_EVENTS[kind], record)]

    def limitations(self) -> Iterator[Phrase]:
        return iter(self._notes)


def _event(kind: Any, record: Record) -> Event:
    fields = {name: record[name] for name in kind._fields if record.get(name) is not None}
    for name, value in fields.items():
        if type(value) is not _FIELD_TYPES.get(name, str):
            raise TypeError(f"{name} has the wrong type")
    if fields.get("status", "ok") not in get_args(Status) or fields["line"] < 0:
        raise ValueError("no such status or line")
    if fields.get("cause", "lost-record") not in get_args(GapCause):
        raise ValueError("no such cause")
    event: Event = kind(**fields)
    return event
