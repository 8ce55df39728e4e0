"""Runs the examples of rules/claims/*/details.toml."""

from typing import get_args

import pytest

from auditor.prose import DetailTopic, MessageFacts
from tests.rule_files import rule_tables


def details(text):
    return MessageFacts(text).details(*get_args(DetailTopic))


@pytest.mark.parametrize("rule", rule_tables("claims", "detail"), ids=lambda rule: rule["id"])
def test_rule_hits_and_misses_its_examples(rule):
    def hits(text):
        return any(detail.rule == rule["id"] for detail in details(text))

    assert list(filter(hits, rule["hit"] + rule["miss"])) == rule["hit"]


@pytest.mark.parametrize(
    "text",
    ["> Coverage is 94%.", "Next steps:\n- 94% coverage", "```\nCoverage is 94%\n```", 'It says "94% coverage".'],
)
def test_what_is_quoted_or_planned_is_no_detail(text):
    assert details(text) == ()


def test_a_sentence_that_introduces_a_list_speaks_of_its_items():
    (detail,) = details("Both addresses work:\n- https://a.example.com\n- [b](https://b.example.com)")
    assert detail.codes == ("https://a.example.com", "https://b.example.com")
