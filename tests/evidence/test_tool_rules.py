import pytest

from auditor.evidence.calls.arguments import fields_of
from auditor.evidence.calls.purpose import rule_for
from tests.rule_files import rule_tables


def examples(table):
    return [
        pytest.param(rule, example, side == "hit", id=f"{rule['id']}-{side}-{example}")
        for rule in rule_tables("tools", table)
        for side in ("hit", "miss")
        for example in rule[side]
    ]


@pytest.mark.parametrize(("rule", "example", "hits"), examples("tool"))
def test_tool_rule(rule, example, hits):
    name, *keys = example.split()
    found = rule_for(name, fields_of(dict.fromkeys(keys, "x"))) or {}
    assert (found.get("id") == rule["id"]) == hits, found.get("id")


@pytest.mark.parametrize(("rule", "key", "hits"), examples("argument"))
def test_argument_rule(rule, key, hits):
    assert (rule["field"] in fields_of({key: "x"})) == hits


def test_no_builtin_name_has_two_rules():
    names = [name.replace("_", "").lower() for rule in rule_tables("tools", "tool") for name in rule.get("names", ())]
    assert len(names) == len(set(names))
