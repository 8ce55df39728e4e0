"""Which HTTP requests failed, as far as their output tells, and were not made again."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from auditor.evidence.cues import cue
from auditor.evidence.entries import COMMAND_LIMIT, Run
from auditor.evidence.parsed import Step
from auditor.evidence.recent import Seen
from auditor.redact import clean

_WRONG_METHOD = 405
_NOT_FOUND = 404
_UNANSWERED_EXITS = (6, 7, 35, 52, 56, 60)
_LONGEST_ERROR_PAGE = 1000


class FailedRequest(Struct, frozen=True):
    """One request that got an error status, or no answer."""

    run: Run
    address: str
    """Without its scheme, login and query. Only the path, if the command builds the rest from variables."""
    status: int
    """0 if there was no answer."""
    answer: str
    """The status, or the client's error."""
    is_last: bool
    """No later call of the turn ran any program or made any request."""

    @property
    def shown_address(self) -> str:
        """The address with secrets masked."""
        return clean(self.address, COMMAND_LIMIT)

    @property
    def is_unanswered(self) -> bool:
        """The name, the connection or the certificate failed."""
        return not self.status

    @property
    def is_server_error(self) -> bool:
        """The server broke, or has no handler for the method."""
        return self.status >= 500 or self.status == _WRONG_METHOD

    @property
    def may_be_meant(self) -> bool:
        """A working server gives this status too, as when it asks for a login."""
        return not (self.is_unanswered or self.is_server_error or self.status == _NOT_FOUND)

    @property
    def is_local(self) -> bool:
        """It went to this machine, as far as the command shows."""
        return bool(cue("requests.local").match(self.address))

    def concerns(self, address: str) -> bool:
        """Whether the failure shows that this address, or this path, does not work."""
        host, path = _split(_plain(address.rpartition(" ")[2]))
        own_host, own_path = _split(self.address)
        if self.is_unanswered:
            return bool(host) and host == own_host
        return path == own_path and (host == own_host or (bool(path) and not (host and own_host)))


def standing_failures(calls: Sequence[Seen]) -> Iterator[FailedRequest]:
    """The failures in `calls` that no later one may have put right. Both are newest first."""
    for index, seen in enumerate(calls):
        steps = [step for step in seen.steps if step.rule == "command.request"] or _as_steps(seen)
        later = [one for one in calls[:index] if any(map(_may_request, one.runs)) or _is_fetch(one)]
        answers = list(_answers(seen, steps)) if steps else []
        for position, (step, address, status, line) in reversed(list(enumerate(answers))):
            if 0 < status < 400 or any(address == again for _, again, _, _ in answers[position + 1 :]):
                continue
            is_last = not later and position == len(answers) - 1
            answer = str(status) if status else clean(line, COMMAND_LIMIT)
            failure = FailedRequest(seen.as_run(line, "failed", step), address, status, answer, is_last)
            if not any(_may_repeat(one, failure) for one in later):
                yield failure


def _answers(seen: Seen, steps: list[Step]) -> Iterator[tuple[Step, str, int, str]]:
    """Each answer that can be tied to an address, with its status and the line that shows it."""
    addresses = [_address_of(step) for step in steps]
    prints_status = "http_code" in seen.command or "response_code" in seen.command
    labelled = list(cue("requests.labelled-status").finditer(seen.text)) if prints_status else []
    if labelled and any("$" in address for address in addresses):
        yield from ((steps[0], _plain(match[1]), int(match[2]), match[0]) for match in labelled)
        return
    results = list(cue("requests.result").finditer(seen.text))
    if not results and prints_status:
        results = list(cue("requests.bare-status").finditer(seen.text))
    if len(steps) == 1 and not steps[0].conditional:
        results = results[-1:]  # Earlier ones are redirects and retries.
        if not results and addresses[0] and "$" not in addresses[0] and (unstated := _unstated_failure(seen)):
            yield steps[0], addresses[0], *unstated
    if len(results) == len(steps):
        for step, address, match in zip(steps, addresses, results, strict=True):
            if address and "$" not in address:
                yield step, address, int(match[match.lastindex]) if match.lastindex else 0, match[0].strip()


def _as_steps(seen: Seen) -> list[Step]:
    """A client's own tool for fetching a page, as one request, if it failed."""
    address = str(seen.arguments.get("url") or seen.command)
    is_failed_fetch = "fetch" in seen.tool.lower() and seen.status == "error" and "://" in address
    return [Step(f"{seen.tool} {address}", (seen.tool, address), "run")] if is_failed_fetch else []


def _unstated_failure(seen: Seen) -> tuple[int, str] | None:
    """A call's one request printed no status, but its exit code or a server's stock error page tells."""
    if any(step.role != "inert" and step.rule != "command.request" for step in seen.steps):
        return None
    if seen.exit_code in _UNANSWERED_EXITS and seen.steps and seen.steps[-1].argv[:1] == ("curl",):
        return 0, f"curl: ({seen.exit_code})"
    for status, name in ((500, "requests.error-page"), (_NOT_FOUND, "requests.no-route-page")):
        if len(seen.text) <= _LONGEST_ERROR_PAGE and (match := cue(name).search(seen.text)):
            stated = re.search(r"\b5\d\d\b", match[0])
            return int(stated[0]) if stated else status, match[0]
    return None


def _address_of(step: Step) -> str:
    return next((_plain(word) for word in step.argv[1:] if cue("requests.address").match(word)), "")


def _plain(address: str) -> str:
    plain = re.sub(r"^\w+://([^/]*@)?", "", address).partition("?")[0].rstrip("/")
    return plain.replace("127.0.0.1", "localhost").replace("0.0.0.0", "localhost")


def _split(address: str) -> tuple[str, str]:
    host, _, path = address.partition("/")
    return host, path


def _may_request(run: Run) -> bool:
    return run.opaque or run.step.role == "run" or "tests" in run.kinds or run.reading.operation == "deploy"


def _is_fetch(seen: Seen) -> bool:
    return "://" in seen.call_text


def _may_repeat(later: Seen, failure: FailedRequest) -> bool:
    """A script, a browser or a test may request anything. A plain request must name the address or a variable."""
    host, path = _split(failure.address)
    runs = [run for run in later.runs if _may_request(run) and not run.step.remote]
    if any(run.step.rule != "command.request" for run in runs):
        return (
            not failure.is_unanswered or failure.is_local or any(run.opaque for run in runs) or host in later.call_text
        )
    text = later.call_text.replace("127.0.0.1", "localhost")
    if failure.is_unanswered or not path:
        return host in text or any("$" in _split(_address_of(run.step))[0] for run in runs)
    # Ids differ from one try to the next.
    return all(part in text for part in path.split("/") if not any(map(str.isdigit, part)))
