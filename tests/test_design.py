"""Holds the code and the rule files to docs/architecture.md."""

import ast
from collections import Counter
from functools import cache
from graphlib import TopologicalSorter
from importlib import import_module
from pathlib import Path

import pytest

import auditor
import auditor.prose
from auditor.datafiles import rule_entry, rule_file, rule_names

PACKAGE = Path(auditor.__file__).parent
COMMON = ("datafiles", "errors", "events", "literals", "model", "patterns", "redact", "wording", "config.settings")
MAY_IMPORT = {
    "sources": (),
    "evidence": (),
    "prose": ("evidence.shell",),
    "verdicts": ("prose", "evidence"),
    "checks": ("prose", "evidence", "verdicts", "plan"),
}


AFTER_PROSE = ("checks", "verdicts", "engine", "findings", "tally", "plan.problems")
DOCUMENTED = (
    *("__main__", "audit", "batch", "checks", "config", "datafiles", "engine", "events", "evidence", "explain"),
    *(
        "file_table",
        "git",
        "files",
        "finding_ids",
        "findings",
        "gaps",
        "literals",
        "live",
        "masking",
        "model",
        "patterns",
        "plan.problems",
    ),
    *("plan.progress", "plan.tracker", "prose", "redact", "saved_engine", "tally", "verdicts", "wording"),
)


@cache
def modules():
    """The syntax tree of each module, by its name within the package."""
    paths = {".".join(path.relative_to(PACKAGE).with_suffix("").parts): path for path in PACKAGE.rglob("*.py")}
    return {name.removesuffix(".__init__"): ast.parse(path.read_text(encoding="utf-8")) for name, path in paths.items()}


def modules_in(*places):
    prefixes = tuple(f"{place}." for place in places)
    found = {name: tree for name, tree in modules().items() if f"{name}.".startswith(prefixes)}
    assert found
    return found


def nodes_in(*places):
    return [(name, node) for name, tree in modules_in(*places).items() for node in ast.walk(tree)]


def imports(node):
    """The names that are imported anywhere below a node, also inside functions. Each ends with a dot."""
    for one in ast.walk(node):
        if isinstance(one, ast.ImportFrom):
            yield from (f"{one.module}.{name.name}." for name in one.names)
        elif isinstance(one, ast.Import):
            yield from (f"{name.name}." for name in one.names)


def imported_by(*places):
    return [name for tree in modules_in(*places).values() for name in imports(tree)]


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_what_lies_under_it(layer):
    allowed = tuple(f"auditor.{name}." for name in (layer, *COMMON, *MAY_IMPORT[layer]))
    ours = {name for name in imported_by(layer) if name.startswith("auditor.")}
    assert ours
    assert {name for name in ours if not name.startswith(allowed)} == set()


@pytest.mark.parametrize("folder", ["config", "live", "output", "plan", "stats", "tone"])
def test_nothing_builds_on_the_command_line(folder):
    assert [name for name in imported_by(folder) if name.startswith("auditor.cli.")] == []


def test_no_module_imports_itself_by_way_of_others():
    def module_of(imported):
        name = imported.removeprefix("auditor.").rstrip(".")
        return name if name in modules() else name.rpartition(".")[0]

    graph = {
        name: {module_of(one) for one in imports(tree) if one.startswith("auditor.")}
        for name, tree in modules().items()
    }
    assert len(list(TopologicalSorter(graph).static_order())) >= len(graph)  # A circle raises an error that lists it.


def test_only_the_facts_of_prose_are_used_outside_it():
    doors = tuple(f"auditor.prose.{name}." for name in (*auditor.prose.__all__, "facts", "statements"))
    used = {name for name in imported_by(*AFTER_PROSE) if name.startswith("auditor.prose.")}
    assert {name for name in used if not name.startswith(doors)} == set()


def test_the_facts_of_prose_do_not_give_its_text_away():
    words = "Zebras graze here"
    for facts in (auditor.prose.MessageFacts(words), auditor.prose.PromptFacts(words)):
        public = [name for name in dir(facts) if not name.startswith("_")]
        assert {name for name in public if getattr(facts, name) == words} <= {"pasted_output"}


def test_checks_read_no_words_of_a_message_or_a_prompt():
    """Two functions copy the words of a claim or a statement into the report."""
    wordy = ("sentence", "quote", "whole_quote", "pasted_output", "_text")
    nodes = nodes_in("checks", "engine", "findings", "tally", "plan.problems")
    functions = [node for _, node in nodes if isinstance(node, ast.FunctionDef)]
    readers = {one.name for one in functions if any(getattr(node, "attr", "") in wordy for node in ast.walk(one))}
    assert readers == {"_as_claim", "objection"}


def test_no_control_flow_tests_the_key_of_a_sentence():
    areas = tuple(f"{path.stem}." for path in (PACKAGE / "wording").glob("*.toml"))

    def is_wording(node):
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Attribute):
            return node.attr in ("key", "values") and node.value.attr in ("reason", "message", "next_step")
        return isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.startswith(areas)

    tests = [(name, node) for name, node in nodes_in(*AFTER_PROSE) if isinstance(node, ast.Compare | ast.match_case)]
    assert [name for name, node in tests if any(map(is_wording, ast.walk(getattr(node, "pattern", node))))] == []


@pytest.mark.parametrize("place", DOCUMENTED)
def test_modules_and_public_names_have_docstrings(place):
    """A method that overrides another has that one's contract."""

    def undocumented(node, inherited=()):
        if not ast.get_docstring(node):
            yield getattr(node, "name", "the module")
        for child in node.body if isinstance(node, ast.Module | ast.ClassDef) else ():
            is_public = isinstance(child, ast.FunctionDef | ast.ClassDef) and not child.name.startswith("_")
            if is_public and child.name not in inherited:
                yield from undocumented(child, inherited_by(child) if isinstance(node, ast.Module) else ())

    def inherited_by(node):
        bases = getattr(import_module(f"auditor.{module}"), node.name).__mro__[1:] if hasattr(node, "bases") else ()
        return {name for base in bases for name in vars(base)}

    missing = []
    for module, tree in modules_in(place).items():
        missing += [f"{module}: {name}" for name in undocumented(tree)]
    assert not missing, "\n".join(missing)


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
