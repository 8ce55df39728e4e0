"""The one way in which pages are filled in."""

from jinja2 import Environment, FileSystemLoader, StrictUndefined


def templates_in(folder: str) -> Environment:
    """Every value is escaped, and an unknown name is an error."""
    return Environment(
        loader=FileSystemLoader(folder),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
