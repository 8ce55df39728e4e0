"""Editors name files by URI."""

import re

from auditor.sources.formats.common.fields import string


def path_of(uri: object) -> str:
    """The path in a URI, given as text or as VS Code's object. A plain path stays as it is."""
    if isinstance(uri, dict):
        path = string(uri.get("path"))
    else:
        path = string(uri)
        if scheme := re.match(r"[a-z-]{2,20}://[^/]*", path):
            from urllib.parse import unquote  # slow to import, and seldom needed

            path = unquote(path[scheme.end() :])
    return path[1:] if re.match(r"/[A-Za-z]:", path) else path
