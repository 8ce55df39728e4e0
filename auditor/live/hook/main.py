"""`auditor hook`: reads a client's payload, answers on standard output, and always exits with 0."""

import gc
import json
import os
import sys
import zlib
from collections.abc import Sequence
from contextlib import suppress

from auditor.errors import InputError
from auditor.live import inbox
from auditor.live.clients import OPENCODE, START_EVENT, Payload, added_context, parse_payload
from auditor.live.hook import tree_changes
from auditor.live.hook.gated_words import may_be_gated
from auditor.live.hook.options import HookOptions, parse_options
from auditor.live.state import PIN_FILE, SessionState, file_name, is_within, prune, record_firing, write_record


def main(argv: Sequence[str]) -> int:
    """Answers the payload on standard input and returns 0. A fault becomes a message to the person."""
    gc.disable()
    try:
        output = _respond(argv)
    except BaseException as error:  # Any other status than 0 can hold the agent back.
        output = json.dumps({"systemMessage": _fault(error)})
    if output:
        # Unbuffered, or a closed pipe would fail again as Python exits, and change the status.
        with suppress(OSError, ValueError, AttributeError), open(sys.stdout.fileno(), "wb", closefd=False) as stdout:
            stdout.write(f"{output}\n".encode())
    # The process is about to end. Searching it for garbage, on the way or at exit, would add a sixth to its time.
    gc.freeze()
    gc.enable()
    return 0


def is_disabled() -> bool:
    """Whether `AUDITOR_DISABLE` turns the hook off."""
    return os.environ.get("AUDITOR_DISABLE", "").lower() not in ("", "0", "false", "no")


def _respond(argv: Sequence[str]) -> str:
    if "--help" in argv or "-h" in argv or sys.stdin.isatty():
        from auditor.wording import phrase
        from auditor.wording.language import choose_language

        return phrase("live.hook-usage").say(choose_language())
    data = sys.stdin.buffer.read()  # Even when disabled: a client may take a closed pipe for a failure.
    fields = reply_to(data, argv)
    return json.dumps(fields) if fields else ""


def reply_to(data: bytes, argv: Sequence[str]) -> dict[str, object]:
    """The fields of the answer to a payload's JSON, under an entry's arguments. A fault becomes a message."""
    try:
        payload = None if is_disabled() else parse_payload(data)
        return answer(payload, parse_options(argv)) if payload else {}
    except Exception as error:
        return {"systemMessage": _fault(error)}


def answer(payload: Payload, options: HookOptions) -> dict[str, object]:
    """Does what the event calls for, and returns the fields of the answer; none if there is nothing to say."""
    client, event = payload.client, payload.event
    if event not in client.events:
        return {}
    if options.project and not any(is_within(folder, options.project) for folder in (payload.cwd, os.curdir)):
        return {}
    state = SessionState(payload.session_id)
    is_about_a_tool = event in (client.before_tool_event, *client.tool_events)
    is_new = not is_about_a_tool and not os.path.exists(state.path(PIN_FILE))
    if is_new:
        prune()
    state.touch()
    record_firing(client.name, event, payload.cwd)
    if event in client.stop_events:
        return _check(payload, options, state)
    if event == client.before_tool_event:
        is_gated = options.at_commit and may_be_gated(payload.command)
        fields = _check(payload, options, state) if is_gated else {}
        if payload.command and options.effects:
            tree_changes.note_start(payload, state)
        return fields
    if payload.command:
        tree_changes.note_end(payload, state)
    if is_new:
        _pin_config(payload, state)
    return {} if event == START_EVENT or payload.agent_id else _deliver(payload, state)


def _check(payload: Payload, options: HookOptions, state: SessionState) -> dict[str, object]:
    """Audits the log, at a stop or before a commit."""
    try:
        if not _is_first_entry(payload, options.source, state):
            return {}
        if payload.event in payload.client.stop_events:
            from auditor.live.hook.stop import answer_stop as check
        else:
            from auditor.live.hook.commit import answer_commit as check
        if payload.client != OPENCODE:
            return check(payload, options, state)
        from auditor.live.hook.opencode_log import with_log

        with with_log(payload, state) as exported:
            return check(exported, options, state)
    except Exception as error:
        # Not every client shows a hook's message, so `doctor` must be able to.
        record_firing(payload.client.name, payload.event, payload.cwd, _fault(error))
        raise


def _is_first_entry(payload: Payload, source: str, state: SessionState) -> bool:
    """Whether no entry from another source has taken this payload. The same entry may meet the same payload again."""
    occasion = zlib.crc32(ascii(payload).encode())
    owner = state.path(file_name("answered", occasion, "by", source))
    with suppress(OSError):
        if not state.within_cap(1, "answered", occasion):
            return os.path.exists(owner)
        write_record(owner, {})
    return True


def _pin_config(payload: Payload, state: SessionState) -> None:
    from auditor.live.hook import pinned_config

    with suppress(InputError):  # The stop hook reports it.
        pinned_config.pin(state, pinned_config.look(payload.cwd))


def _deliver(payload: Payload, state: SessionState) -> dict[str, object]:
    text = "\n".join(inbox.collect(state))
    return added_context(payload.client, payload.event, text) if text else {}


def _fault(error: BaseException) -> str:
    cause = str(error) if isinstance(error, InputError) else f"internal error: {error!r}"
    try:
        from auditor.live.notices import plain
        from auditor.redact import clean
        from auditor.wording import phrase
        from auditor.wording.language import choose_language

        return plain(phrase("live.fault", cause=clean(cause, 500)), choose_language())
    except Exception:  # The fault may be a broken installation.
        return f"[auditor] This turn was not checked: {type(error).__name__}"
