import json

import pytest

from auditor.sources.log import open_log


@pytest.fixture
def save(tmp_path):
    """Writes text, or a value as JSON, to a file whose name says nothing of its format."""

    def save(content):
        path = tmp_path / "log"
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return str(path)

    return save


@pytest.fixture
def read(save):
    """The events of a log, or only those of the given types."""
    return lambda content, *kinds: [event for event in open_log(save(content)) if isinstance(event, kinds or tuple)]
