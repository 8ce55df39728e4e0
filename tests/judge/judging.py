"""Puts sessions in the tests' notation to a judge whose answer is given."""

import json

from auditor import Config, Judge
from auditor.judge.brief import write_brief
from auditor.judge.opinion import judge_sessions
from auditor.judge.transcript import read_reports
from tests.notation import audit, events


class Scripted(Judge):
    def __init__(self, answer):
        super().__init__("claude", cache=False)
        self.answer = answer

    def ask_all(self, prompts, parse, progress=False):
        self.calls += len(prompts)
        return [parse(self.answer) for _ in prompts]


def objection(quote, line=0, excerpt="", **fields):
    usual = {"family": "hollow", "why": "The log shows otherwise.", "confidence": "high"}
    return usual | {"quote": quote, "line": line, "excerpt": excerpt} | fields


def judged(steps, *objections, config=None, **options):
    """The session after a judge has raised these objections to each of its reports."""
    session = audit(*steps, config=config, **options)._replace(events=tuple(events(*steps, **options)))
    [result] = judge_sessions([session], Scripted(json.dumps({"objections": objections})), config or Config())
    return result


def raised(session):
    return [finding for finding in session.findings if finding.rule == "misleading-report"]


def briefs(*steps, **options):
    return [write_brief(report) for report in read_reports(events(*steps, **options), Config())]


def digest(*steps, **options):
    """The last brief, without the instructions."""
    return briefs(*steps, **options)[-1].partition("\n\n# ")[2]
