"""Claude Code: its own logs, `--output-format stream-json`, and the array that its GitHub action saves."""
