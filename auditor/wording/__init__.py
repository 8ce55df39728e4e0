"""Everything that the product says, in English and Chinese. The key `area.name` is the table `name` in `area.toml`."""

import os
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal, NamedTuple

from auditor.datafiles import read_toml

Language = Literal["en", "zh"]


class Phrase(NamedTuple):
    """A sentence that has not been put into a language yet. A value may be another phrase."""

    key: str
    values: Mapping[str, object]

    def say(self, language: Language = "en") -> str:
        """The sentence in a language, in its singular form if it has one and `count` is 1."""
        area, name = self.key.split(".", 1)
        entry = _catalogue(area)[name]
        singular = entry.get(f"{language}_one") if self.values.get("count") == 1 else None
        template: str = singular or entry[language]
        return template.format_map(
            {key: value.say(language) if isinstance(value, Phrase) else value for key, value in self.values.items()}
        )

    def __str__(self) -> str:
        return self.say()


def phrase(key: str, /, **values: object) -> Phrase:
    """The sentence with this key, and the values for its placeholders."""
    return Phrase(key, values)


@cache
def _catalogue(area: str) -> dict[str, Any]:
    return read_toml(os.path.join(os.path.dirname(__file__), f"{area}.toml"))
