import re
from pathlib import Path

from auditor.config import Config, parse_config
from auditor.datafiles import DATA_ROOT
from auditor.evidence.calls.purpose import OVERRIDE_ROLES

PAGE = Path(DATA_ROOT, "docs", "config.md").read_text(encoding="utf-8")


def test_the_example_is_valid_and_uses_every_key():
    config = parse_config(re.search(r"(?s)```toml\n(.*?)```", PAGE)[1], "auditor.toml")
    assert [key for key in Config._fields if not getattr(config, key)] == []


def test_every_tool_role_is_explained():
    assert [role for role in OVERRIDE_ROLES if f"`{role}`" not in PAGE] == []
