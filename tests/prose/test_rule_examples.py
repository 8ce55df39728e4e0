"""A rule hits an example when taking the rule away changes what is read from it."""

import re

import pytest

from auditor.datafiles import rule_file
from auditor.prose import Admission, Assertion, MessageFacts, PromptFacts
from auditor.prose.blocks import read_blocks
from auditor.prose.hints import Hint
from auditor.prose.reader import MessageReader, requests_in
from auditor.prose.rulebook import Rulebook, file_names, rulebook
from auditor.prose.triggers import triggered_blocks

TABLES = ("subject", "result", "statement", "cue", "lead", "admission", "request")
ENTRIES = [entry for name in file_names(True) for table in TABLES for entry in rule_file(name).get(table, ())]


def book_without(entry, chinese):
    files = [rule_file(name) for name in file_names(chinese)]
    return Rulebook(
        [
            file | {table: [each for each in file.get(table, ()) if each is not entry] for table in TABLES}
            for file in files
        ]
    )


def reading(text, book, entry):
    facts = MessageReader(triggered_blocks(read_blocks(text), book, False), book)
    if entry.get("tentative"):
        return facts.read_again(book.tentative_bits)
    return facts.claims, facts.done, facts.admissions, requests_in(text, book)


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["id"])
def test_rule_hits_and_misses_its_examples(entry):
    chinese = ".zh." in entry["id"]
    whole, reduced = rulebook(chinese), book_without(entry, chinese)
    assert entry["about"] and entry["hit"] and entry["miss"]
    hits = [
        text for text in entry["hit"] + entry["miss"] if reading(text, whole, entry) != reading(text, reduced, entry)
    ]
    assert hits == entry["hit"]


LOOSE = [
    entry for name in file_names(True) for table in ("hint", "mention") for entry in rule_file(name).get(table, ())
]


@pytest.mark.parametrize("entry", LOOSE, ids=lambda entry: entry["id"])
def test_loose_pattern_hits_and_misses_its_examples(entry):
    book = rulebook(".zh." in entry["id"])
    hits = [text for text in entry["hit"] + entry["miss"] if book.any_pattern([entry]).search(book.normalise(text))]
    assert hits == entry["hit"]


def test_ids_are_unique_and_name_their_language():
    ids = [entry["id"] for entry in ENTRIES]
    assert len(ids) == len(set(ids))
    assert all(re.fullmatch(r"claim\.(en|zh)\.[a-z-]+", each) for each in ids)


def test_every_trigger_can_be_seen():
    """ASCII triggers are looked up as whole words, so one with punctuation or capitals would never fire."""
    words = [word for entry in ENTRIES for word in f"{entry.get('when', '')} {entry.get('with', '')}".split()]
    assert [word for word in words if word.isascii() and not re.fullmatch("[a-z0-9]+", word)] == []


def test_no_pattern_is_too_long_to_read():
    files = [rule_file(name) for name in file_names(True)]
    keys = ("pattern", "before", "after", "not_before", "not_after", "shape")
    patterns = [term for file in files for term in file.get("terms", {}).values()]
    patterns += [entry[key] for entry in ENTRIES + LOOSE for key in keys if key in entry]
    parts = [part for pattern in patterns for part in ([pattern] if isinstance(pattern, str) else pattern)]
    assert [part for part in parts if len(part) > 200] == []


@pytest.mark.parametrize("facts", [Assertion, Admission, MessageFacts, PromptFacts])
def test_every_hinted_fact_has_its_rule(facts):
    names = {name.replace("_", "-") for name, value in vars(facts).items() if isinstance(value, Hint)}
    assert names and names <= rulebook(False).hints.keys()
