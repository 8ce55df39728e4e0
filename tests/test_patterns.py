"""Precompiled patterns are the ones that `re` would give, and the program does without them."""

import marshal
import re
import subprocess
import sys

import pytest

from auditor import patterns
from auditor.datafiles import DATA_ROOT, rule_entry
from auditor.evidence.cues import cue
from auditor.evidence.results.known_lines import line_pattern
from auditor.evidence.signals import signal_pattern
from auditor.prose.rulebook import rulebook


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    path = tmp_path_factory.mktemp("build") / "patterns.bin"
    subprocess.run([sys.executable, "-m", "auditor.precompile", path], check=True, cwd=DATA_ROOT)
    return path.read_bytes()


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Gives `compiled` as a new process would have it, with this as the precompiled file."""

    def with_content(content):
        if content is not None:
            (tmp_path / "patterns.bin").write_bytes(content)
        monkeypatch.setattr(patterns, "PRECOMPILED", tmp_path / "patterns.bin")
        monkeypatch.setattr(patterns, "_precompiled", patterns._precompiled.__wrapped__)
        return patterns.compiled.__wrapped__

    return with_content


def test_every_precompiled_pattern_equals_a_fresh_one(built):
    _, packed = marshal.loads(built)
    assert len(packed) > 500
    for (source, flags), code in packed.items():
        ours, fresh = patterns.unpack(source, code), re.compile(source, flags)
        assert (ours, ours.groups, ours.groupindex) == (fresh, fresh.groups, fresh.groupindex)


def test_each_kind_of_rule_is_precompiled(built):
    summary = rule_entry("summaries/go", "summary", "summary.go")
    samples = [
        *(rulebook(chinese).pattern("{clause_break}") for chinese in (False, True)),
        line_pattern(summary["pattern"]),
        signal_pattern("trouble"),
        signal_pattern("repeated", "hint"),
        cue("tests.definition"),
    ]
    _, packed = marshal.loads(built)
    assert set(samples) <= {patterns.unpack(source, code) for (source, _), code in packed.items()}


def test_a_precompiled_pattern_is_not_compiled_again(built, install, monkeypatch):
    wanted = signal_pattern("trouble")
    compiled = install(built)
    with monkeypatch.context() as patched:
        patched.delattr(re, "compile")
        found = compiled(wanted.pattern, re.IGNORECASE | re.ASCII)
    assert found == wanted


def test_a_rule_changed_since_the_build_is_compiled_on_use(built, install):
    assert install(built)("not in the build").match("not in the build")


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(None, id="missing"),
        pytest.param(b"", id="empty"),
        pytest.param(b"\xff\x00junk", id="damaged"),
        pytest.param(marshal.dumps(7), id="misshapen"),
        pytest.param(marshal.dumps((patterns.PYTHON, {("a+", 0): b"\0\0\0"})), id="damaged entry"),
    ],
)
def test_an_unusable_file_is_passed_over(install, content):
    assert install(content)("a+") == re.compile("a+")


def test_another_pythons_file_is_passed_over(built, install):
    _, packed = marshal.loads(built)
    assert install(marshal.dumps(("cpython 1", {("a+", 0): next(iter(packed.values()))})))("a+") == re.compile("a+")
