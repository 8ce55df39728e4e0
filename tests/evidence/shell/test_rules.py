"""Runs the hit and miss examples of every rule in rules/runners and rules/commands."""

import pytest

from auditor.evidence.shell import analyse
from auditor.evidence.shell.inline import read_inline
from auditor.evidence.shell.names import guess
from tests.rule_files import rule_tables

COMMANDS = [*rule_tables("runners", "command"), *rule_tables("commands", "command")]


def by_id(rules):
    return pytest.mark.parametrize("rule", rules, ids=[rule["id"] for rule in rules])


def assert_examples(rule, fits):
    assert rule["hit"] and rule["miss"]
    assert [example for example in rule["hit"] if not fits(example)] == []
    assert [example for example in rule["miss"] if fits(example)] == []


@by_id([rule for rule in COMMANDS if not rule["id"].startswith("wrapper.")])
def test_command_rule(rule):
    assert_examples(rule, lambda command: any(step.rule == rule["id"] for step in analyse(command)))


@by_id([rule for rule in COMMANDS if rule["id"].startswith("wrapper.")])
def test_wrapper_rule(rule):
    assert_examples(rule, lambda command: any(step.argv[:1] == ("probe",) for step in analyse(command)))


@by_id(rule_tables("commands", "name"))
def test_name_rule(rule):
    assert_examples(rule, lambda name: getattr(guess(name), "rule", "") == rule["id"])


@by_id(rule_tables("commands", "inline"))
def test_inline_rule(rule):
    assert_examples(rule, lambda code: read_inline(code, rule["syntax"])[0] == "edit")


def test_no_two_rules_claim_the_same_command():
    claims = [
        (program, verb, rule.get("flags"), rule.get("leading_flags"), rule.get("mentions"))
        for rule in COMMANDS
        for program in rule["programs"]
        for verb in rule.get("verbs", [""])
    ]
    assert sorted({claim for claim in claims if claims.count(claim) > 1}, key=str) == []
