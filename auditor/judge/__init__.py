"""The optional second opinion: a model reads a brief of each turn, and its citations are checked against the log."""
