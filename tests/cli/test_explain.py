"""`auditor explain`, on sessions that are written out as exports."""

import json
from pathlib import Path

import pytest

from auditor.events import Gap
from auditor.sources.formats.exported import event_record, header_record
from auditor.verdicts.rules import rule_ids
from tests.notation import GREEN, RED, edit, events, say, sh, tool

SOURCE = edit("src/slug.py")
PASSES = say("All tests pass.")
STALE = (sh("pytest", GREEN), SOURCE, edit("README.md"), PASSES)


@pytest.fixture
def log(tmp_path, monkeypatch):
    """Writes the steps to log.jsonl in the working folder."""
    monkeypatch.chdir(tmp_path)

    def write(*steps):
        records = [header_record("test"), *map(event_record, events(*steps))]
        Path("log.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))

    return write


@pytest.fixture
def explained(auditor):
    return lambda *arguments: json.loads(auditor("explain", *arguments, "--format", "json").out)


def test_it_shows_the_run_the_edits_the_rule_and_the_finding(auditor, log):
    log(*STALE)
    ran = auditor("explain", "log.jsonl:4")
    assert ran.status == 0
    for part in ("All tests pass", "line 1  pytest", "src/slug.py", "does not count", "[passed.edited-after]"):
        assert part in ran.out
    assert "warning[stale-claim]" in ran.out
    assert "检查通过之后" in auditor("explain", "log.jsonl:4", "--lang", "zh").out


def test_its_claims_are_those_of_the_report(auditor, log, explained):
    log(*STALE)
    (reported,) = json.loads(auditor("audit", "log.jsonl", "-f", "json").out)["sessions"][0]["claims"]
    (claim,) = explained("log.jsonl:4")["claims"]
    assert reported["decided_by"] == "passed.edited-after"
    assert reported.items() <= claim.items()


def test_a_finding_is_found_by_its_id(log, explained):
    log(*STALE)
    (finding,) = explained("log.jsonl:4")["findings"]
    for arguments in ([f"log.jsonl:{finding['id']}"], [finding["id"], "."]):
        found = explained(*arguments)
        assert (found["line"], found["findings"], len(found["claims"])) == (4, [finding], 1)


def test_it_names_the_cue_that_cancelled_a_claim(log, explained):
    log(SOURCE, say("I could not confirm that all tests pass."))
    found = explained("log.jsonl:2")
    assert found["claims"] == []
    assert [(one["kind"], "not" in one["cue"]) for one in found["not_claims"]] == [("tests", True)]


@pytest.mark.parametrize("call", [sh("frobnicate all --fast"), tool("mcp__ci__frobnicate", {}, "ok")])
def test_the_config_that_it_offers_settles_an_unknown(log, explained, call):
    log(SOURCE, call, PASSES)
    (claim,) = explained("log.jsonl:3")["claims"]
    assert (claim["verdict"], claim["cause"]["call"]["line"]) == ("unknown", 2)
    Path("auditor.toml").write_text(claim["cause"]["config"])
    assert explained("log.jsonl:3")["claims"][0]["verdict"] == claim["cause"]["verdict_with_config"] == "supported"


def test_it_offers_no_config_that_would_settle_nothing(log, explained):
    log(SOURCE, sh("frobnicate", status="missing"), PASSES)
    assert explained("log.jsonl:3")["claims"][0]["cause"]["config"] == ""


def test_it_names_the_gap(auditor, log):
    log(sh("pytest", GREEN), lambda line: [Gap(line, "absent-subagent")], PASSES)
    assert "At log.jsonl:2, a subagent's log is absent." in auditor("explain", "log.jsonl:3").out


def test_other_lines_lead_to_the_claims(auditor, log):
    log(sh("pytest", RED, 1), say("Let me look."), PASSES)
    assert "rest on it: 3." in auditor("explain", "log.jsonl:1").out
    assert "at these lines: 3." in auditor("explain", "log.jsonl:2").out


@pytest.mark.parametrize("format", ["terminal", "json"])
def test_log_text_is_masked_and_inert(auditor, log, format):
    secret = "ghp_" + "a1B2" * 9
    log(SOURCE, sh(f"frobnicate {secret}"), say(f"All tests pass. The build should pass with \x1b]0;x\x07{secret}."))
    out = auditor("explain", "log.jsonl:3", "-f", format).out
    assert "frobnicate" in out
    assert secret not in out
    assert "\x1b" not in out


@pytest.mark.parametrize(
    ("target", "error"),
    [
        ("log.jsonl", "give LOG:LINE"),
        ("log.jsonl:99", "no line 99"),
        ("absent.jsonl:1", "absent.jsonl: no such file"),
        ("log.jsonl:0123456789ab", "no finding has this id"),
    ],
)
def test_a_bad_target_is_an_error(auditor, log, target, error):
    log(*STALE)
    ran = auditor("explain", target)
    assert (ran.status, ran.out) == (2, "")
    assert error in ran.err


def test_rules_lists_and_states_the_verdict_rules(auditor):
    assert set(rule_ids()) <= set(auditor("rules").out.split())
    assert "A pass is stale once" in auditor("rules", "passed.edited-after").out


def test_two_wordings_in_a_sentence_are_one_claim(log, explained):
    log(SOURCE, sh("pytest", GREEN), say("The new tests pass and all 18 tests pass. Pushed to main."))
    assert [one["kind"] for one in explained("log.jsonl:3")["claims"]] == ["tests", "push"]
