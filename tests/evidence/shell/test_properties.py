"""Seeded properties, and input far beyond what people write."""

import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.evidence.shell import analyse
from auditor.evidence.shell.grammar import parse_bash
from auditor.evidence.shell.plain import parse_plain
from tests.rule_files import rule_tables

RULES = [*rule_tables("runners", "command"), *rule_tables("commands", "command")]
WORDS = sorted({word for rule in RULES for example in rule["hit"] for word in example.split()})
MARKS = [*"'\"`\\(){}|&;<>$#!=\n", "&&", "||", "$(", "<<EOF", "\nEOF\n", "--", "''", "if", "then", "fi", "\ud800", "通"]
SIMPLE = ["pytest -q", "echo 'a | b'", 'cat "a b.py"', "A=1 make test", "ls > out 2>&1", "cd api", "rm a\\ b"]
CHECKS = [hit for rule in rule_tables("runners", "command") if "kinds" in rule for hit in rule["hit"]]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(WORDS) | st.sampled_from(MARKS)), st.sampled_from(["bash", "powershell", "cmd"]))
def test_any_text_gives_well_formed_steps(words, dialect):
    for step in analyse(" ".join(words), dialect):
        assert step.role != "check" or step.kinds
        assert step.role != "operation" or step.operation
        assert step.role != "edit" or step.changes


@pytest.mark.parametrize("ending", ["", " ''", " -", " --", " -c", " -m"])
def test_every_program_survives_missing_arguments(ending):
    for rule in RULES:
        for program in rule["programs"]:
            for verb in rule.get("verbs", [""])[:2]:
                assert analyse(f"{program} {verb}{ending}")


@given(st.text() | st.sampled_from(CHECKS))
def test_quoted_text_is_only_printed(text):
    (step,) = analyse(f"echo x {shlex.quote(text)}")
    assert (step.role, step.body) == ("inert", f"x {text}")


@given(st.sampled_from(CHECKS), st.sampled_from(["timeout 9 {}", "env A=1 {} | tail", "({})", "cd a && {} 2>&1"]))
def test_wrapping_keeps_a_checks_kinds(command, wrapping):
    assert analyse(wrapping.format(command))[-1].kinds == analyse(command)[-1].kinds


@given(st.lists(st.tuples(st.sampled_from([" && ", " || ", " | ", "; ", "\n"]), st.sampled_from(SIMPLE))))
def test_the_plain_splitter_agrees_with_the_grammar(rest):
    def shape(tokens):
        return [token if isinstance(token, str) else (token.words, token.redirects) for token in tokens]

    source = "true" + "".join(join + command for join, command in rest)
    assert shape(parse_plain(source)) == shape(parse_bash(source.encode())[1])


HUGE = {
    "subshells": "( " * 5000 + "pytest" + " )" * 5000,
    "substitutions": "echo " + "$(" * 3000 + "pytest" + ")" * 3000,
    "chain": "(true) && " + "true && " * 3000 + "pytest",
    "pipe": "cat a | " * 20_000 + "pytest",
    "wrappers": "env " * 5000 + "pytest",
    "evals": "eval " * 5000 + "pytest",
    "quotes": "'\"" * 1_000_000,
    "recursion": "cat > a.sh <<'E'\n" + "bash a.sh\n" * 5000 + "E\nbash a.sh",
}


@pytest.mark.parametrize("command", HUGE.values(), ids=HUGE)
def test_past_the_limits_a_command_is_unknown(command):
    assert "unknown" in {step.role for step in analyse(command)}


def test_variables_cannot_grow_without_bound():
    assert len(analyse("a=xx; " + "a=$a$a; " * 200 + 'echo "$a"')[-1].body) < 5_000_000


def test_a_huge_heredoc_is_no_obstacle():
    edit, check = analyse("cat > a.py <<'EOF'\n" + "EOF = 1\n" * 200_000 + "EOF\npytest")
    assert (edit.role, check.role) == ("edit", "check")
