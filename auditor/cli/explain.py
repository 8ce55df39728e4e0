"""`auditor explain`."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Literal

from typer import Argument, Option

from auditor.cli import options
from auditor.cli.judging import Judging
from auditor.cli.writing import write_stdout
from auditor.config import Config, load_config
from auditor.explain.explanation import Explanation, explain_line
from auditor.explain.render import as_json, as_text
from auditor.explain.replay import Replay
from auditor.finding_ids import ID_PATTERN
from auditor.model import InputError, Session
from auditor.output.changed_files import short_name
from auditor.review.ranges import logs_behind
from auditor.sources.discovery import expand_paths, project_sessions
from auditor.sources.log import open_log
from auditor.wording import Language, phrase
from auditor.wording.language import choose_language

_LINE = r"[0-9]{1,11}"


def explain(
    target: Annotated[str, Argument(metavar="LOG:LINE", help="A line of a log, LOG:ID, or a finding's id alone.")],
    paths: Annotated[
        list[str] | None,
        Argument(
            metavar="[PATH]...", help="Where to seek an id. Default: this project's sessions.", show_default=False
        ),
    ] = None,
    commits: Annotated[
        str | None, Option(metavar="A..B", help="Seek the log or the id among the sessions behind these commits.")
    ] = None,
    format: Annotated[Literal["terminal", "json"], Option("--format", "-f", help="How to print it.")] = "terminal",
    language: options.Lang = None,
    config: options.ConfigFile = None,
    judge: options.Judge = None,
    judge_timeout: options.JudgeTimeout = options.JUDGE_TIMEOUT,
) -> None:
    """Show how the claims and findings at a line were decided."""
    spoken, settings = choose_language(language), load_config(config, os.getcwd())
    log, _, place = target.rpartition(":")
    replays: Iterator[Replay]
    if commits:
        replays = _replays_behind(commits, log, paths, settings)
    else:
        replays = map(_replay, [log], [settings]) if log else _replays(paths, settings)
    may_have_paths = commits or not (log and paths)
    if re.fullmatch(ID_PATTERN, place) and may_have_paths:
        # The audit that gave the id left its answers in the cache, so a search makes no call.
        found = _by_id(place, replays, Judging(judge, max_calls=0), spoken)
    elif log and re.fullmatch(_LINE, place) and may_have_paths:
        if (replay := next(replays, None)) is None:
            raise InputError(log, phrase("explain.not-behind").say(spoken))
        found = _by_line(int(place), replay, Judging(judge, timeout=judge_timeout), spoken)
    else:
        raise InputError(target, phrase("explain.bad-target").say(spoken))
    if format == "json":
        write_stdout([as_json(found, spoken)], utf8=True)
    else:
        width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
        write_stdout([as_text(found, spoken, width)], utf8=False)


def _replay(path: str, config: Config) -> Replay:
    return Replay(path, list(open_log(path)), config)


def _replays(paths: list[str] | None, config: Config) -> Iterator[Replay]:
    """Those of the logs that can be read. A file that the person named must be one."""
    if paths:
        candidates = [(one.path, one.named) for one in expand_paths(paths)]
    else:
        candidates = [(one.path, False) for one in project_sessions(os.getcwd(), 0)]
    for path, is_named in candidates:
        try:
            yield _replay(path, config)
        except InputError:
            if is_named:
                raise


def _replays_behind(commits: str, name: str, paths: list[str] | None, config: Config) -> Iterator[Replay]:
    """Those of a range's logs that can be read. With `name`, only the one that a report calls so."""
    for log in logs_behind(commits, paths):
        if name in ("", log.name, short_name(log.name)):
            with suppress(InputError):
                yield Replay(log.name, list(open_log(log.path)), config)


def _by_line(line: int, replay: Replay, judging: Judging, language: Language) -> Explanation:
    last = max((event.line for event in replay.events), default=0)
    if not 1 <= line <= last:
        raise InputError(replay.session.path, phrase("explain.no-such-line", line=line, last=last).say(language))
    _add_opinion(replay, judging, line)
    return explain_line(replay, line)


def _by_id(finding_id: str, replays: Iterator[Replay], judging: Judging, language: Language) -> Explanation:
    for replay in replays:
        _add_opinion(replay, judging)
        for finding in replay.session.findings:
            if finding.id == finding_id:
                return explain_line(replay, finding.line, finding)
    raise InputError(finding_id, phrase("explain.no-such-finding").say(language))


def _add_opinion(replay: Replay, judging: Judging, line: int | None = None) -> None:
    """Has any judge read the report at that line, or else every report."""
    sessions = [replay.session._replace(events=tuple(replay.events))]
    [judged] = judging.apply(sessions, replay.config, lambda report: line is None or report.stands_at(line))
    assert isinstance(judged, Session)
    replay.session = judged
