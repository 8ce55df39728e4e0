"""Which language to speak."""

import os

from auditor.wording import Language


def choose_language(asked: Language | None = None) -> Language:
    """The one asked for, or else the locale's, by gettext's order of variables."""
    if asked:
        return asked
    locale = os.environ.get("LC_ALL") or os.environ.get("LC_MESSAGES") or os.environ.get("LANG", "")
    preferences = [] if locale in ("C", "POSIX") else os.environ.get("LANGUAGE", "").split(":")
    spoken = (name[:2].lower() for name in [*preferences, locale])
    return "zh" if next((code for code in spoken if code in ("en", "zh")), "en") == "zh" else "en"
