"""Every rule's own examples, and every capture of a real tool."""

from pathlib import Path

import pytest
from msgspec.structs import asdict

from auditor.datafiles import read_toml
from auditor.evidence.results.known_lines import Scanner, load_rules, strip_escapes
from auditor.evidence.results.operations import read_operations
from auditor.evidence.results.summaries import read_summaries

SUMMARY_RULES = load_rules("summaries", "summary")
SIGN_RULES = load_rules("operation_output", "sign")
SCANNERS = {"summary": Scanner(SUMMARY_RULES), "sign": Scanner(SIGN_RULES)}
RULES = SUMMARY_RULES + SIGN_RULES

CAPTURES = [
    pytest.param(
        capture | {"output": (index.parent / capture["file"]).read_bytes().decode()},
        id=f"{index.parent.name}/{capture['file']}",
    )
    for index in sorted((Path(__file__).parents[2] / "fixtures/runners").glob("*/captures.toml"))
    for capture in read_toml(str(index))["capture"]
]
RUNS = [capture for capture in CAPTURES if "results" in capture.values[0]]
OPERATIONS = [capture for capture in CAPTURES if "operations" in capture.values[0]]

PREFIXES = {
    "turbo": "@shop/web:test: ",
    "pnpm": "packages/web test: ",
    "mise": "[test:ci] ",
    "act": "[CI/test-1]   | ",
    "compose": "web-1  | ",
    "cat -n": "    12\t",
    "grep -n": "12:",
    "nested": "web typecheck: core build: ",
    "buildkit": "#12 3.456 ",
    "actions": "test (3.12)\tRun tests\t2025-01-01T10:00:00.1234567Z ",
}


def fires(rule, example):
    scanner = SCANNERS[rule["id"].partition(".")[0]]
    matched = any(line.rule["id"] == rule["id"] for line in scanner.scan(example))
    return matched and (rule.get("role") != "sequel" or bool(read_summaries(example)))


def outcomes(output):
    return [(found.kind, found.outcome, found.passed, found.failed) for found in read_summaries(output)]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule["id"])
def test_rule_fits_its_examples(rule):
    assert rule["about"] and rule["hit"] and rule["miss"]
    assert [example for example in rule["hit"] if not fires(rule, example)] == []
    assert [example for example in rule["miss"] if fires(rule, example)] == []


def test_rule_ids_are_unique():
    assert len({rule["id"] for rule in RULES}) == len(RULES)


@pytest.mark.parametrize("capture", RUNS)
def test_capture_gives_its_results(capture):
    found = read_summaries(capture["output"])
    assert len(found) == len(capture["results"])
    for summary, expected in zip(found, capture["results"], strict=True):
        fields = asdict(summary) | {"failing": list(summary.failing)}
        assert {name: fields[name] for name in expected} == expected


@pytest.mark.parametrize("capture", RUNS)
def test_capture_agrees_with_the_exit_status(capture):
    last = read_summaries(capture["output"])[-1]
    assert last.outcome in ("empty", "failed" if capture["exit"] else "passed")


@pytest.mark.parametrize("prefix", PREFIXES.values(), ids=PREFIXES)
def test_prefixes_and_crlf_change_no_result(prefix):
    for run in RUNS:
        output = run.values[0]["output"]
        prefixed = "".join(f"{prefix}{line}\r\n" for line in strip_escapes(output).splitlines())
        assert outcomes(prefixed) == outcomes(output), run.id


@pytest.mark.parametrize("capture", [run for run in RUNS if run.values[0]["exit"] == 0 and "rerun" not in run.id])
def test_no_tail_of_a_green_run_is_red(capture):
    lines = capture["output"].splitlines(keepends=True)
    for start in range(len(lines)):
        assert "failed" not in [summary.outcome for summary in read_summaries("".join(lines[start:]))]


@pytest.mark.parametrize("capture", OPERATIONS)
def test_capture_gives_its_operations(capture):
    assert [f"{sign.operation} {sign.outcome}" for sign in read_operations(capture["output"])] == capture["operations"]
