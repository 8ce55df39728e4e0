"""Adds waivers to the text of a config, and leaves its comments and layout as they are."""

import os
from collections.abc import Iterable
from typing import Any

import tomlkit
from tomlkit.items import InlineTable, KeyType, SingleKey

from auditor.config.loader import SHARED_FILE, has_our_table, parse_config


def with_waivers(text: str, path: str, ids: Iterable[str], reason: str) -> str:
    """The config `text` with each id waived for this reason. Raises `InputError` if it is no valid config."""
    parse_config(text, path)
    document = tomlkit.parse(text)
    is_shared = has_our_table(text) or os.path.basename(path) == SHARED_FILE
    table: Any = document
    for name in ("tool", "auditor", "waivers") if is_shared else ("waivers",):
        if name not in table:
            table[name] = tomlkit.inline_table() if isinstance(table, InlineTable) else tomlkit.table(name != "waivers")
        table = table[name]
    for finding_id in ids:
        table[SingleKey(finding_id, KeyType.Basic)] = reason
    changed = tomlkit.dumps(document)
    parse_config(changed, path)
    return changed
