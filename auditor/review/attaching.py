"""Works out what `attach` stores for a range: the local sessions behind it, reduced and masked."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from auditor.config.settings import Config
from auditor.events import Call, Message, Prompt
from auditor.model import InputError
from auditor.review import attached
from auditor.review.commits import Range
from auditor.review.contribution import Contribution
from auditor.review.gathering import candidates, on_disk, one_copy_each
from auditor.review.reading import Options, read_transcripts
from auditor.review.slimming import slimmed
from auditor.review.transcript import Transcript
from auditor.sources.formats.exported import event_record, header_record, masked
from auditor.sources.log import NotALog


class Attachment(NamedTuple):
    """One session, ready to be stored."""

    ref: str
    source: str
    commits: tuple[str, ...]
    """The ids of those in the range that it is behind."""
    log: bytes = b""
    links: attached.Links | None = None
    """None if the ref holds it already, and this machine has no log that is as long."""
    prompts: int = 0
    messages: int = 0
    calls: int = 0


def attachments(commits: Range, config: Config, paths: Sequence[str] | None) -> Iterator[Attachment | InputError]:
    """For the logs at `paths`, or else this machine's, as far as they lie behind the commits."""
    files = candidates(commits, paths)
    named = {file.path for file in files if file.named}
    stored = [one for one in attached.find_attached(commits) if isinstance(one, Transcript)]
    transcripts = one_copy_each([*(on_disk(file.path) for file in files), *stored])
    for transcript, result in read_transcripts(transcripts, commits, config, Options(keep_events=True)):
        if isinstance(result, InputError):
            if transcript.name in named or not isinstance(result, NotALog):
                yield result
        elif not result and transcript.name in named:
            yield InputError(transcript.name, f"nothing ties this log to `{commits.text}`, so it is not attached")
        else:
            yield from (_attachment(transcript, found, commits, config) for found in result)


def _attachment(transcript: Transcript, found: Contribution, commits: Range, config: Config) -> Attachment:
    session, ids = found.session, tuple(found.commits)
    if transcript.blobs:
        return Attachment(transcript.name.partition(":")[0], transcript.name, ids)
    ref = attached.ref_for(session.session_id or f"{session.path} {session.started}")
    lines = found.needed_lines
    linked = {
        one.id: attached.linked_commit(one, commits, found.commits[one.id]) for one in commits.commits if one.id in ids
    }
    if earlier := attached.stored_links(ref):  # It must go on serving the commits that it was attached to before.
        lines = range(min(lines.start, earlier.first_line), max(lines.stop, earlier.last_line + 1))
        linked = {one.id: one for one in earlier.commits} | linked
    events = list(slimmed(session.events, config, lines))
    records = [header_record(session.format), *(masked(event_record(event)) for event in events)]
    log = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode(errors="replace")
    last_line = min(lines.stop - 1, max(event.line for event in events if not getattr(event, "path", "")))
    links = attached.Links(
        attached.VERSION, session.session_id, transcript.size, lines.start, last_line, [*linked.values()]
    )
    counts = (sum(isinstance(event, kind) for event in events) for kind in (Prompt, Message, Call))
    return Attachment(ref, session.path, ids, log, links, *counts)
