"""How much input is accepted. docs/logs.md states these figures."""

MEGABYTE = 1 << 20

MAX_RECORD = 256 * MEGABYTE
"""One line, or one JSON document."""
MAX_UNPACKED = 16 * 1024 * MEGABYTE
MAX_EXPANSION = 200
"""How many times its own size a gzip file may unpack to, once it is past `MAX_RECORD`."""
MAX_PREAMBLE = 10_000
"""Lines or records before the first one that shows the format."""
MAX_SKIPPED = 100_000
MAX_SIDE_OUTPUT = 8 * MEGABYTE
"""Of a tool's output in a side file, this much is read from the start and as much from the end."""


class LimitError(Exception):
    """The input is past a limit. The message says which."""
