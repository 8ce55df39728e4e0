"""Tells the stop hook which steps of a plan are open. It runs nothing."""

import os

from auditor.engine import Engine
from auditor.plan.outline import DEFAULT_NAME, read_outline

_LONGEST_FILE = 4_000_000


def open_steps(engine: Engine, cwd: str) -> list[str]:
    """The steps that the log does not show a verifier passing after the last code edit, whatever their `status`."""
    progress = engine.plans
    default = os.path.join(cwd, DEFAULT_NAME)
    on_disk = _steps_on_disk(default)
    found: list[str] = []
    for plan in progress.in_use():
        if _same_file(plan.path, default) and on_disk:
            found += progress.unproven(plan, on_disk)
            on_disk = []
        elif progress.is_of_this_turn(plan) or os.path.isfile(plan.path):
            found += progress.unproven(plan, plan.steps)
    return list(dict.fromkeys(found + on_disk))


def _steps_on_disk(path: str) -> list[str]:
    if not os.path.isfile(path):
        return []
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            outline = read_outline(file.read(_LONGEST_FILE))
    except OSError:
        return []
    return list(outline.steps) if outline and outline.is_plansm else []


def _same_file(one: str, other: str) -> bool:
    try:
        return os.path.samefile(one, other)
    except (OSError, ValueError):
        return False
