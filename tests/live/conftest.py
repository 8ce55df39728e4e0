import pytest

from tests.live.sessions import Log
from tests.live.work_tree import git, write


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "project"
    (folder / ".git").mkdir(parents=True)  # Or a repository around the temporary folder would be the project.
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def log(project):
    return Log(project / "session.jsonl")


@pytest.fixture
def repository(project):
    """The project as a real work tree, with one commit."""
    for name in ("src/cart.py", "src/tax.py", "README.md"):
        write(project / name, "total = 0\n")
    write(project / ".gitignore", "session.jsonl\nbuild/\n")
    git("init", "--quiet")
    git("add", ".")
    git("commit", "--quiet", "--message", "Start", when="2020-01-01T00:00:00Z")
    return project
