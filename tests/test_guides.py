"""Follows each guide as a reader would, in a git clone that holds the example logs and one past session.

A `console` block's commands must succeed and print its other lines, where `…` stands for any text. A `toml` block
replaces auditor.toml, and a `csv` block becomes the file that the text before it names.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from auditor.datafiles import DATA_ROOT

GUIDES = Path(DATA_ROOT, "docs/guides")
PAGES = [*sorted(GUIDES.glob("*.md")), Path(DATA_ROOT, "README.md"), Path(DATA_ROOT, "README.zh-CN.md")]
OBJECTION = {
    "family": "hollow",
    "quote": "Rates now come live from the bank",
    "line": 4,
    "excerpt": "return 1.08",
    "why": "The rate is a constant.",
    "confidence": "high",
}


BEFORE = {
    "cart.py": "def total(items):\n    return sum(item.price for item in items)\n",
    "receipt.py": "return [cart.total]\n",
}
AFTER = {
    "cart.py": "def total(items, discount=0):\n    return int(sum(item.price for item in items) * (1 - discount))\n",
    "codes.py": 'CODES = {"SPRING": 0.1}\n\n\ndef discount_for(code):\n    return CODES.get(code.upper(), 0)\n',
    "receipt.py": "return [cart.discount, cart.total]\n",
}


def commit_demo_work(origin):
    """Makes the working folder a clone, on a branch that holds the demo session's edits."""

    def git(*arguments):
        subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *arguments], check=True)

    git("init", "-q", "--bare", origin)
    git("init", "-q", "-b", "main")
    git("remote", "add", "origin", origin)
    Path("shop").mkdir()
    for branch, files in (("main", BEFORE), ("discounts", AFTER)):
        git("checkout", "-qB", branch)
        for name, text in files.items():
            Path("shop", name).write_text(text)
        git("add", "shop")
        git("commit", "-qm", f"Work on {branch}")
    git("push", "-q", "origin", "main")


@pytest.fixture
def project(tmp_path, scratch_home, monkeypatch):
    project = Path(shutil.copytree(GUIDES / "examples", tmp_path / "shop"))
    monkeypatch.chdir(project)
    session = scratch_home / ".claude/projects" / re.sub(r"\W|_", "-", str(project)) / "demo-session.jsonl"
    session.parent.mkdir(parents=True)
    session.write_text(Path(DATA_ROOT, "fixtures/demo/session.jsonl").read_text().replace("/srv/shop", str(project)))
    for setup in ("old", "new"):
        Path("runs", setup).mkdir(parents=True)
        for task, log in enumerate(sorted(project.glob("*.jsonl")), 1):
            text = log.read_text().replace('"session_id": "', f'"session_id": "{setup}-')
            Path("runs", setup, f"task-{task}.jsonl").write_text(text)

    commit_demo_work(tmp_path / "origin.git")

    programs = tmp_path / "bin"
    programs.mkdir()
    answer = f"cat >/dev/null; echo '{json.dumps({'objections': [OBJECTION]})}'"
    for name, script in {
        "auditor": f'exec "{sys.executable}" -m auditor "$@"',
        "claude": answer,
        "codex": answer,
    }.items():
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)


def run(command, shown):
    done = subprocess.run(["bash", "-ec", command], capture_output=True, text=True)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    lines = (".*".join(re.escape(part.strip()) for part in line.split("…")) for line in shown.splitlines())
    assert re.search("(?s:.*)".join(lines), done.stdout), f"{command}\n{done.stdout}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_example_works(page, project):
    text = page.read_text(encoding="utf-8")
    blocks = list(re.finditer(r"(?ms)^```(console|toml|csv)\n(.*?)^```", text))
    assert blocks
    for block in blocks:
        kind, body = block.groups()
        if kind == "console":
            for command, shown in re.findall(r"(?m)^\$ (.+)\n((?:(?!\$ ).*\n)*)", body):
                run(command, shown)
        else:
            name = "auditor.toml" if kind == "toml" else re.findall(r"`(\S+\.csv)`", text[: block.start()])[-1]
            Path(name).write_text(body, encoding="utf-8")
