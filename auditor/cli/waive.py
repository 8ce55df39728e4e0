"""`auditor waive`."""

import os
import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from auditor.cli import options
from auditor.config import find_config, read_config_text
from auditor.config.loader import OWN_FILE
from auditor.config.waivers import with_waivers
from auditor.files import write_file
from auditor.finding_ids import ID_PATTERN
from auditor.live.install.settings_files import project_root
from auditor.model import InputError
from auditor.output.text import one_line
from auditor.wording import phrase
from auditor.wording.language import choose_language

_NEW_CONFIG = "version = 1\n"


def waive(
    ids: Annotated[list[str], Argument(metavar="ID...", help="The ids of findings, as reports show them.")],
    reason: Annotated[str, Option(metavar="TEXT", help="Why the findings are acceptable.")],
    config: options.ConfigFile = None,
    language: options.Lang = None,
) -> None:
    """Accept findings: write a waiver for each into the project's config, which is made if there is none."""
    spoken = choose_language(language)
    for finding_id in ids:
        if not re.fullmatch(ID_PATTERN, finding_id):
            raise InputError(finding_id, phrase("waive.not-an-id").say(spoken))
    if not reason.strip():
        raise InputError("--reason", phrase("waive.no-reason").say(spoken))
    path = config or find_config(os.getcwd()) or str(project_root() / OWN_FILE)
    exists = os.path.lexists(path)
    text = with_waivers(read_config_text(path) if exists else _NEW_CONFIG, path, ids, reason.strip())
    if exists and b"\r\n" in Path(path).read_bytes():
        text = text.replace("\n", "\r\n")
    write_file(path, [text])
    print(phrase("waive.done", count=len(set(ids)), path=one_line(os.path.relpath(path))).say(spoken))
