"""Says why a file gave no log, and tells an unreadable log from a folder's unrelated file."""

import os
import re

from auditor.model import InputError
from auditor.sources.framing import Framer

_LFS_POINTER = b"version https://git-lfs."
_UNREAD_COMPRESSIONS = {
    b"\xfd7zXZ\0": "xz",
    b"BZh": "bzip2",
    b"\x04\x22\x4d\x18": "LZ4",
    b"7z\xbc\xaf\x27\x1c": "7-Zip",
    b"Rar!\x1a\x07": "RAR",
}
_LOG_ENDING = r"\.(?:jsonl|ndjson|traj|eval)"
_LOG_DOCUMENT = r"(?:traj|session|rollout|transcript|messages|conversation).*\.json"
_LOG_NAME = rf"(?i)(?:{_LOG_ENDING}|{_LOG_DOCUMENT})(?P<packing>\.(?:gz|zstd?|xz|lzma|bz2|lz4?|br|7z|rar|z))?$"


class NotALog(InputError):
    """The file is empty, or of no known format. In a folder, such a file is skipped and counted."""


def refusal(path: str, framer: Framer) -> InputError:
    """The error for a file in which no record showed a format. It is NotALog unless the file is meant as a log."""
    if framer.damage.cut and not framer.records:
        return InputError(path, "the file is damaged or cut short, and no log could be read from it")
    if framer.blank:
        return NotALog(path, "the file is empty")
    name = re.search(_LOG_NAME, os.path.basename(path))
    if cause := _why_unreadable(framer, is_packed=bool(name and name["packing"])):
        return InputError(path, cause) if name else NotALog(path, f"not a session log: {cause}")
    if framer.records:
        return NotALog(path, "not a session log: its JSON is in no known agent's format")
    return NotALog(path, "not a session log: it holds no complete JSON record")


def _why_unreadable(framer: Framer, *, is_packed: bool) -> str:
    head = framer.head
    if head.startswith(_LFS_POINTER):
        return "this is a Git LFS pointer; fetch the file itself with `git lfs pull`"
    known = next((name for magic, name in _UNREAD_COMPRESSIONS.items() if head.startswith(magic)), "")
    if known or (is_packed and not framer.records and "\ufffd" in head.decode(errors="replace")[:-1]):
        return f"it is compressed with {known or 'an unknown method'}; unpack it first, or use gzip or zstd"
    if framer.damage.cut or (not framer.records and re.match(rb'\W*\{\s*"', head)):
        return "the file is damaged or cut short, and holds no complete JSON record of a log"
    return ""
