import pytest

from tests.live.sessions import Log


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def log(project):
    return Log(project / "session.jsonl")
