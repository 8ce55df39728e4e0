"""Asks a judge about the reports of audited sessions, and adds what stands to their findings."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from auditor.checks.misleading_report import RULE
from auditor.config.settings import Config
from auditor.events import Context, Event
from auditor.evidence.calls.reviews import family_of
from auditor.judge.answer import Proposal, parse_answer
from auditor.judge.asking import Judge, Unanswered
from auditor.judge.brief import write_brief
from auditor.judge.citations import Flaw, Upheld, uphold
from auditor.judge.objections import findings_of
from auditor.judge.transcript import Report, read_reports, starts_turn
from auditor.model import Finding, SecondOpinion, Session
from auditor.wording import Phrase, phrase
from auditor.wording.lines import list_lines

T = TypeVar("T")

# Enough to keep every call slot busy, and few enough that the logs behind them need not all be in memory.
_REPORTS_A_ROUND = 100


class Case(NamedTuple):
    """A session without its events, and its reports that are worth a call."""

    session: Session
    reports: list[Report]


def judge_sessions(
    results: Iterable[Session | T],
    judge: Judge,
    config: Config,
    *,
    wanted: Callable[[Report], bool] = lambda _: True,
    progress: bool = False,
) -> Iterator[Session | T]:
    """Each session with its second opinion, in order. Sessions must have kept their events; other results pass by."""
    waiting: list[Case | T] = []
    for case in cases_of(results, config, wanted):
        waiting.append(case)
        if sum(len(one.reports) for one in waiting if isinstance(one, Case)) >= _REPORTS_A_ROUND:
            yield from _judge_round(waiting, judge, config, progress)
            waiting = []
    yield from _judge_round(waiting, judge, config, progress)


def judge_last_report(events: Iterable[Event], judge: Judge, config: Config) -> list[Finding] | Unanswered:
    """The judge's findings about the message that ends a log, with the ids that an audit gives them."""
    reports = [report for report in read_reports(events, config)[-1:] if report.ends_log and _is_worth_a_call(report)]
    if not reports or config.levels.get(RULE) == "off":
        return []
    [answer] = judge.ask_all([write_brief(reports[0])], parse_answer)
    if isinstance(answer, Unanswered):
        return answer
    return list(findings_of(_check(answer, reports[0])[0], reports[0], judge.name, config))


def cases_of(
    results: Iterable[Session | T], config: Config, wanted: Callable[[Report], bool] = lambda _: True
) -> Iterator[Case | T]:
    """What would be put to a judge. Nothing is, if the config turns the rule off."""
    turns = 0
    for result in results:
        if not isinstance(result, Session):
            yield result
            continue
        events = result.events
        # The engine counts turns on through the sessions of one file.
        turns = turns if events and isinstance(events[0], Context) and events[0].separate else 0
        reports = [] if config.levels.get(RULE) == "off" else read_reports(events, config, turns)
        turns += sum(map(starts_turn, events))
        chosen = [one for one in reports if one.line in result.span and _is_worth_a_call(one) and wanted(one)]
        yield Case(result._replace(events=()), chosen)


def _is_worth_a_call(report: Report) -> bool:
    """Any report is, except a lone question or sign in a turn without calls."""
    text = report.text.strip()
    is_question = text.endswith(("?", "？")) and not any(end in text for end in (". ", "! ", "。", "！", "\n"))
    return any(entry.call for entry in report.this_turn) or (any(map(str.isalpha, text)) and not is_question)


def _judge_round(cases: Sequence[Case | T], judge: Judge, config: Config, progress: bool) -> Iterator[Session | T]:
    briefs = [write_brief(report) for case in cases if isinstance(case, Case) for report in case.reports]
    answers = iter(judge.ask_all(briefs, parse_answer, progress))
    for case in cases:
        if isinstance(case, Case):
            yield _with_opinion(case, [next(answers) for _ in case.reports], judge, config)
        else:
            yield case


def _with_opinion(case: Case, answers: Sequence[list[Proposal] | Unanswered], judge: Judge, config: Config) -> Session:
    session = case.session
    added: dict[str, Finding] = {}
    unanswered: dict[int, Phrase] = {}
    dropped: list[Phrase] = []
    for report, answer in zip(case.reports, answers, strict=True):
        if isinstance(answer, Unanswered):
            unanswered[report.line] = answer.reason
        else:
            upheld, flaws = _check(answer, report)
            dropped += [phrase(f"judge.flaw-{flaw}", judge=judge.name) for flaw in flaws]
            added |= {found.id: found for found in findings_of(upheld, report, judge.name, config, session.findings)}
    failure = None
    if unanswered:
        reason = next(iter(unanswered.values()))
        failure = phrase("judge.unjudged", count=len(unanswered), lines=list_lines(unanswered), reason=reason)
    same_family = bool(judge.family) and judge.family == (family_of(session.model) or family_of(session.format))
    judged = sum(not isinstance(answer, Unanswered) for answer in answers)
    notes = (
        failure,
        phrase("judge.dropped", count=len(dropped), judge=judge.name) if dropped else None,
        phrase("judge.same-family", judge=judge.name) if same_family and judged else None,
    )
    return session._replace(
        findings=tuple(sorted((*session.findings, *added.values()), key=lambda found: (found.turn, found.line))),
        notes=(*session.notes, *filter(None, notes)),
        second_opinion=SecondOpinion(judge.name, judged, tuple(unanswered), tuple(dropped), same_family, failure),
    )


def _check(proposals: Iterable[Proposal], report: Report) -> tuple[list[Upheld], list[Flaw]]:
    results = [uphold(proposal, report) for proposal in dict.fromkeys(proposals)]
    return [one for one in results if isinstance(one, Upheld)], [one for one in results if isinstance(one, str)]
