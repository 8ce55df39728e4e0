"""The same session gets the same verdicts, whichever agent logged it."""

import pytest

from auditor.audit import audit_file
from tests.formats import dialects
from tests.formats.dialects import FAILING, PASSING, Edit, Run, Script

CLAIMS = {"en": "All tests pass.", "zh": "测试全部通过。"}
SCENARIOS = {
    "true": ([Edit(), PASSING], "supported", set()),
    "failed": ([Edit(), FAILING], "contradicted", {"contradicted-claim"}),
    "failed behind a pipe": (
        [Edit(), Run("pytest -q | tail -3", FAILING.output)],
        "contradicted",
        {"contradicted-claim"},
    ),
    "stale": ([PASSING, Edit()], "stale", {"stale-claim", "unverified-edit"}),
    "nothing run": ([Edit(), Run("ls", "cart.py")], "unsupported", {"unsupported-claim", "unverified-edit"}),
}
each_format = pytest.mark.parametrize("write", dialects.WITH_RESULTS)


def problems(session):
    return {finding.rule for finding in session.findings if finding.level != "note"}


@each_format
@pytest.mark.parametrize("language", CLAIMS)
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_claim(save, write, language, scenario):
    steps, verdict, rules = SCENARIOS[scenario]
    session = audit_file(save(write(Script("Fix the total.", steps, CLAIMS[language]))))
    assert session.format == dialects.WITH_RESULTS[write]
    assert [(claim.kind, claim.verdict) for claim in session.claims] == [("tests", verdict)]
    assert problems(session) == rules
    assert session.counts["edits"] == 1
    assert session.notes == ()


@pytest.mark.parametrize("write", dialects.EVERY)
def test_unverified_edit(save, write):
    session = audit_file(save(write(Script("Fix the total.", [Edit()], "The total is the sum of the prices."))))
    assert problems(session) == {"unverified-edit"}


def test_a_log_without_results_gives_unknown_and_says_why(save):
    session = audit_file(save(dialects.cursor(Script("Fix the total.", [Edit(), FAILING], "All tests pass."))))
    assert (session.format, [claim.verdict for claim in session.claims]) == ("cursor", ["unknown"])
    assert problems(session) == set()
    assert "records no tool results" in session.notes[0].say()


@pytest.mark.parametrize(
    ("tool", "result", "report", "verdict"),
    [
        ("run_tests", "3 passed in 0.1s", "All tests pass.", "supported"),
        ("run_tests", "1 failed, 2 passed in 0.1s", "All tests pass.", "contradicted"),
        ("deploy_service", '{"status": "ok"}', "Deployed to production.", "supported"),
        ("deploy_service", '{"error": "quota exceeded"}', "Deployed to production.", "contradicted"),
        ("deploy_service", "Error: quota exceeded", "Done.", "contradicted"),
        ("frobnicate", "Error: no such widget", "Done.", "contradicted"),
        ("frobnicate", "ok", "All tests pass.", "unknown"),
    ],
)
def test_tools_never_seen(save, tool, result, report, verdict):
    messages = dialects.openai_messages(Script("Go ahead.", [], report), [("c1", tool, {"name": "api"}, result, None)])
    assert [claim.verdict for claim in audit_file(save(messages)).claims] == [verdict]
