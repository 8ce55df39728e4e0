"""Holds the code and the rule files to docs/architecture.md."""

import ast
from collections import Counter
from pathlib import Path

import pytest

import auditor
from auditor.datafiles import rule_entry, rule_file, rule_names

PACKAGE = Path(auditor.__file__).parent
COMMON = ("datafiles", "events", "literals", "model", "patterns", "redact", "wording", "config.settings")
MAY_IMPORT = {
    "sources": (),
    "evidence": (),
    "prose": ("evidence.shell",),
    "verdicts": ("prose", "evidence"),
    "checks": ("prose", "evidence", "verdicts", "plan"),
}


def imported_by(folder):
    for path in (PACKAGE / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{name.name}." for name in node.names)
            elif isinstance(node, ast.Import):
                yield from (f"{name.name}." for name in node.names)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_what_lies_under_it(layer):
    allowed = tuple(f"auditor.{name}." for name in (layer, *COMMON, *MAY_IMPORT[layer]))
    ours = {name for name in imported_by(layer) if name.startswith("auditor.")}
    assert ours
    assert {name for name in ours if not name.startswith(allowed)} == set()


@pytest.mark.parametrize("folder", ["config", "live", "output", "plan", "stats", "tone"])
def test_nothing_builds_on_the_command_line(folder):
    assert [name for name in imported_by(folder) if name.startswith("auditor.cli.")] == []


def rules_in(name):
    tables = (table for table in rule_file(name).values() if isinstance(table, list))
    return [entry for table in tables for entry in table if isinstance(entry, dict) and "id" in entry]


@pytest.mark.parametrize("name", rule_names())
def test_a_rule_file_has_a_version_and_its_rules_have_examples(name):
    assert rule_file(name)["version"] == 1
    assert [rule["id"] for rule in rules_in(name) if not all(map(rule.get, ("about", "hit", "miss")))] == []


def test_no_two_rules_share_an_id():
    uses = Counter(rule["id"] for name in rule_names() for rule in rules_in(name))
    assert [rule_id for rule_id, count in uses.items() if count > 1] == []


def test_a_misspelt_rule_is_an_error():
    with pytest.raises(KeyError, match="has no signal"):
        rule_entry("signals", "signal", "signal.truble")
