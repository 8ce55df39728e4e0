import re
from pathlib import Path

import pytest

from auditor.config import load_config

ID = "0123456789ab"

pytestmark = pytest.mark.usefixtures("logs")


def waivers(path=None):
    return dict(load_config(path, ".").waivers)


def test_the_id_in_the_terminal_report_waives_its_finding(auditor):
    ids = re.findall(r"(?m)^  id +(\w+)$", auditor("audit", "bad.jsonl").out)
    assert auditor("check", "bad.jsonl").status == 1
    assert auditor("waive", *ids, "--reason", "the test is flaky").status == 0
    assert auditor("check", "bad.jsonl").status == 0


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("auditor.toml", '# Ours.\nignore = ["a"]  # generated\n\n[levels]\n# Loud.\nstale-claim = "error"\n'),
        ("auditor.toml", '[waivers]\n# Old.\n"aaaaaaaaaaaa" = "known"  # why\n\n[levels]\nstale-claim = "error"'),
        ("auditor.toml", '# Ours.\r\nignore = ["a"]\r\n'),
        (
            "pyproject.toml",
            '[project]\nname = "x"  # Ours.\n\n[tool.auditor]\nignore = []\n\n[tool.ruff]\nfix = true\n',
        ),
        ("pyproject.toml", '[tool.auditor.levels]\nstale-claim = "error"\n\n[project]\n\n[tool.ruff]\nfix = true\n'),
    ],
)
def test_the_rest_of_the_file_is_kept(auditor, name, text):
    Path(name).write_bytes(text.encode())
    assert auditor("waive", ID, "--reason", '已知问题 "x"\n[y]').status == 0
    assert waivers()[ID] == '已知问题 "x"\n[y]'
    kept = iter(Path(name).read_bytes().decode().split("\n"))
    assert all(line in kept for line in text.rstrip("\n").split("\n"))


@pytest.mark.parametrize("text", ["waivers = {}", 'waivers.aaaaaaaaaaaa = "known"', "[tool]\nauditor = {version = 1}"])
def test_other_spellings_of_the_table(auditor, text):
    Path("own.toml").write_text(text)
    auditor("waive", ID, "--reason", "flaky", "--config", "own.toml")
    assert waivers("own.toml")[ID] == "flaky"


def test_waiving_again_replaces_the_reason(auditor):
    auditor("waive", ID, "--reason", "first")
    auditor("waive", ID, "--reason", "second")
    assert waivers() == {ID: "second"}


@pytest.mark.parametrize(
    ("text", "finding_id", "reason", "complaint"),
    [("", "stale-claim", "x", "not a finding's id"), ("", ID, " ", "--reason"), ("[", ID, "x", "not valid TOML")],
)
def test_a_mistake_changes_nothing(auditor, text, finding_id, reason, complaint):
    Path("auditor.toml").write_text(text)
    ran = auditor("waive", finding_id, "--reason", reason)
    assert (ran.status, Path("auditor.toml").read_text()) == (2, text)
    assert complaint in ran.err
