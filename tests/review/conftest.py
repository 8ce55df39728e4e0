import pytest

from tests.cli.conftest import auditor  # noqa: F401
from tests.review.repositories import Repository


@pytest.fixture
def repo(tmp_path, monkeypatch, auditor):  # noqa: F811
    """Works in a new repository, on the branch `work`, which has nothing yet that `main` lacks."""
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    made = Repository(tmp_path / "shop", auditor, monkeypatch)
    made.folder.mkdir()
    made.git("init", "-q", "-b", "main")
    made.commit("Start", {"src/cart.py": "limit = 1\n", "src/tax.py": "rate = 5\n", "README.md": "Shop\n"})
    made.git("checkout", "-qb", "work")
    monkeypatch.chdir(made.folder)
    return made
