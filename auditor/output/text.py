"""Keeps text as text on its way out. Paths come from the user's disk, so the engine has not cleaned them."""

import os
import re

from auditor.redact import inert
from auditor.sources.decoding import decode_text

# Python keeps the bytes of a file name that it cannot decode as U+DC80 to U+DCFF.
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f\ud800-\udc7f\udd00-\udfff]+")


def one_line(text: str) -> str:
    """The text on one line, without terminal escapes or control characters."""
    return re.sub(r"\n\s*+", " ", inert(_BEYOND_ASCII.sub(_decoded, text)).strip().replace("\t", " "))


def _decoded(name: re.Match[str]) -> str:
    """A file name that is not in the locale's encoding would otherwise lose its letters."""
    return decode_text(name[0].encode(errors="surrogateescape")) if re.search("[\udc80-\udcff]", name[0]) else name[0]


def defuse(text: str) -> str:
    """Breaks up what CI runners obey in a job's output: `::name::` starting a line, and `##[name]` anywhere."""
    return re.sub(r"(?m)^([^\S\n]*+:)(?=:)|(##)(?=\w{0,16}\[)", r"\1\2 ", text)


def defuse_markup(text: str) -> str:
    """`defuse` for XML and HTML, where a character reference keeps the text as it was."""
    return re.sub(r"#(?=#\w{0,16}\[)", "&#35;", re.sub(r"(?m)^([^\S\n]*+):(?=:)", r"\1&#58;", text))


def defuse_json(text: str) -> str:
    """`defuse` for JSON, whose lines cannot start with a colon. Controls that `json` leaves raw are escaped too."""
    return re.sub(
        r"#(?=#\w{0,16}\[)|[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]", lambda c: f"\\u{ord(c[0]):04x}", text
    )


def project_path(path: str) -> str:
    """From the working directory if the file is inside it, as code hosts want it, and with forward slashes."""
    absolute, root = os.path.abspath(path), os.path.join(os.getcwd(), "")
    return absolute.removeprefix(root).replace(os.sep, "/")


def first_paragraph(text: str) -> str:
    """The text up to its first blank line, on one line."""
    return one_line(text.strip().split("\n\n")[0])
