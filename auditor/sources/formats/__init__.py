"""One reader for each log format."""
