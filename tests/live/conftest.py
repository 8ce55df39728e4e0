import pytest

from tests.live.sessions import Log


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "project"
    (folder / ".git").mkdir(parents=True)  # Or a repository around the temporary folder would be the project.
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def log(project):
    return Log(project / "session.jsonl")
