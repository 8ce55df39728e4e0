"""`auditor hook`: reads a client's payload, answers on standard output, and always exits with 0."""

import gc
import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from auditor.live import inbox
from auditor.live.clients import START_EVENT, Payload, parse_payload
from auditor.live.hook.options import HookOptions, parse_options
from auditor.live.state import PIN_FILE, SessionState, is_within, prune, record_firing
from auditor.model import InputError
from auditor.wording import phrase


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
        from auditor.wording.language import choose_language

        return phrase("live.hook-usage").say(choose_language())
    data = sys.stdin.buffer.read()  # Even when disabled: a client may take a closed pipe for a failure.
    if is_disabled():
        return ""
    fields = answer(parse_payload(data), parse_options(argv))
    return json.dumps(fields) if fields else ""


def answer(payload: Payload, options: HookOptions) -> dict[str, object]:
    """Does what the event calls for, and returns the fields of the answer; none if there is nothing to say."""
    client, event = payload.client, payload.event
    if event not in (START_EVENT, *client.stop_events, *client.delivery_events):
        return {}
    if options.project and not any(is_within(folder, options.project) for folder in (payload.cwd, os.curdir)):
        return {}
    state = SessionState(payload.session_id)
    is_new = event not in client.tool_events and not os.path.exists(state.path(PIN_FILE))
    if is_new:
        prune()
    state.touch()
    record_firing(client.name, event, payload.cwd)
    if event in client.stop_events:
        return _check_turn(payload, options, state)
    if is_new:
        _pin_config(payload, state)
    return {} if event == START_EVENT or payload.agent_id else _deliver(event, state)


def _check_turn(payload: Payload, options: HookOptions, state: SessionState) -> dict[str, object]:
    try:
        from auditor.live.hook.stop import answer_stop

        return answer_stop(payload, options, state)
    except Exception as error:
        # Not every client shows a hook's message, so `doctor` must be able to.
        record_firing(payload.client.name, payload.event, payload.cwd, _fault(error))
        raise


def _pin_config(payload: Payload, state: SessionState) -> None:
    from auditor.live.hook import pinned_config

    with suppress(InputError):  # The stop hook reports it.
        pinned_config.pin(state, pinned_config.look(payload.cwd))


def _deliver(event: str, state: SessionState) -> dict[str, object]:
    text = "\n".join(inbox.collect(state))
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}} if text else {}


def _fault(error: BaseException) -> str:
    cause = str(error) if isinstance(error, InputError) else f"internal error: {error!r}"
    try:
        from auditor.live.notices import plain
        from auditor.redact import clean
        from auditor.wording.language import choose_language

        return plain(phrase("live.fault", cause=clean(cause, 500)), choose_language())
    except Exception:  # The fault may be a broken installation.
        return f"[auditor] This turn was not checked: {type(error).__name__}"
