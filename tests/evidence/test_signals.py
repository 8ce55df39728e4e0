import pytest

from auditor.datafiles import rule_file
from auditor.evidence.signals import signal


@pytest.mark.parametrize("rule", rule_file("signals")["signal"], ids=lambda rule: rule["id"])
def test_examples(rule):
    name = rule["id"].removeprefix("signal.")
    assert [text for text in rule["hit"] + rule["miss"] if signal(name, text)] == rule["hit"]
