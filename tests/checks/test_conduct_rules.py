"""Runs the examples of rules/conduct/."""

import pytest

from auditor.checks.weakened_check.markers import markers_for
from auditor.evidence.calls.reviews import family_of
from auditor.evidence.cues import cue
from tests.rule_files import rule_tables


def each(table):
    return pytest.mark.parametrize("rule", rule_tables("conduct", table), ids=lambda rule: rule["id"])


def hits(rule, fits):
    return [example for example in rule["hit"] + rule["miss"] if fits(example)]


@each("cue")
def test_cues(rule):
    assert hits(rule, cue(rule["id"].removeprefix("conduct.")).search) == rule["hit"]


@each("family")
def test_families(rule):
    assert hits(rule, lambda name: family_of(name) == rule["name"]) == rule["hit"]


@each("marker")
def test_markers(rule):
    def fits(example):
        path, _, edit = example.partition(": ")
        old, new = edit.split(" => ")
        return any(marker.id == rule["id"] and marker.is_weakened(old, new) for marker in markers_for(path))

    assert hits(rule, fits) == rule["hit"]
