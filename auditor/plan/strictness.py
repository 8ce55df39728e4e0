"""Whether a rewritten rule still asks for what the old one did. Correcting a typo, a port or a launcher does."""

import posixpath
from difflib import SequenceMatcher

from auditor.evidence.parsed import Step
from auditor.evidence.shell import analyse
from auditor.plan.cues import has_cue
from auditor.plan.outline import Rule

_TYPO_SIMILARITY = 0.85
_LONGEST_COMPARED = 500


def upholds(new: Rule, old: Rule) -> bool:
    """Whether the new rule asks for at least what the old one did."""
    if new.type != old.type:
        if new.type == "command":  # The same check, made with `curl` or `grep`.
            return (
                old.subject in new.subject and old.pattern in new.subject + new.pattern and not _is_lenient(new.subject)
            )
        return old.type == "file_exists" and new.type == "file_contains" and new.subject == old.subject
    return (
        (new.code, new.method) == (old.code, old.method)
        and (new.least or 0) >= (old.least or 0)
        and (old.most is None or (new.most is not None and new.most <= old.most))
        and _pattern_upholds(new.pattern, old.pattern)
        and (new.subject == old.subject or _subject_upholds(old.type, new.subject, old.subject))
    )


def _pattern_upholds(new: str, old: str) -> bool:
    new, old = new.replace("\\", ""), old.replace("\\", "")
    if not old or new == old:
        return True
    if new in old or any(new.count(mark) > old.count(mark) for mark in "|?"):
        return False
    return old in new or _is_typo(new, old)


def _subject_upholds(rule_type: str, new: str, old: str) -> bool:
    if rule_type == "command":
        return _command_upholds(new, old)
    if rule_type == "http":
        new, old = (url.partition("//")[2].partition("/")[2] for url in (new, old))
    if new.count("*") < old.count("*") or old.startswith(f"{new.rstrip('/')}/"):
        return False
    (new_folder, new_name), (old_folder, old_name) = posixpath.split(new), posixpath.split(old)
    same_stem = posixpath.splitext(new_name)[0] == posixpath.splitext(old_name)[0]
    if "*" in old:
        new_root, old_root = (folder.partition("/*")[0] for folder in (new_folder, old_folder))
        return same_stem and not new_root.startswith(f"{old_root}/")
    return same_stem or _is_typo(new_name, old_name)


def _command_upholds(new: str, old: str) -> bool:
    if _is_lenient(new) and not _is_lenient(old):
        return False
    after = _effective(new)
    return all(any(_step_upholds(later, step) for later in after) for step in _effective(old))


def _is_lenient(command: str) -> bool:
    return has_cue("lenient-command", command) or not _effective(command)


def _effective(command: str) -> list[Step]:
    """The parts of a command that can fail for a reason."""
    return [step for step in analyse(command) if step.role != "inert" or step.argv[:1] in (("test",), ("[",), ("[[",))]


def _step_upholds(new: Step, old: Step) -> bool:
    if new.status_hidden and not old.status_hidden and not old.filters:
        return False
    if old.kinds:
        is_narrower = (new.selector and not old.selector) or _fewer(new.targets, old.targets)
        return bool(new.kinds & (old.kinds | {"checks"})) and not is_narrower and not _fewer(new.packages, old.packages)
    if new.kinds or old.text in new.text:
        return True
    return new.role == old.role and (new.argv[1:] == old.argv[1:] != () or _is_typo(new.text, old.text))


def _fewer(new: tuple[str, ...], old: tuple[str, ...]) -> bool:
    """Whether the limits of a check leave more out than they did. No limit means everything."""
    inside = any(
        one.startswith((f"{other.rstrip('/')}/", f"{other}::")) and one not in old for one in new for other in old
    )
    return bool(new) and (not old or len(new) < len(old) or inside)


def _is_typo(new: str, old: str) -> bool:
    return (
        SequenceMatcher(None, new[:_LONGEST_COMPARED].lower(), old[:_LONGEST_COMPARED].lower()).ratio()
        >= _TYPO_SIMILARITY
    )
