"""Changes that a command does not name, and that its output shows: those of a codemod, a merge or a rebase."""

from auditor.evidence.entries import Run
from auditor.evidence.parsed import FileChange
from auditor.evidence.paths import classify
from auditor.evidence.signals import signal, signal_anywhere, signal_values

_MOST_FILES = 50
_HEAD = 20_000


def rewritten_by(run: Run, output: str) -> list[FileChange]:
    """The source files that a script or a tool says it rewrote. One with no path stands for unnamed ones."""
    step = run.step
    if run.kinds or step.remote or step.changes or step.serves or run.outcome not in ("passed", "unknown"):
        return []
    paths = signal_values("rewritten-file", output[:_HEAD]) if signal("tells-of-rewrite", output) else []
    is_codemod = bool(signal("codemod", step.text))
    if not (paths or is_codemod) or signal("rehearsal", f"{step.text}\n{output}") or signal("formatter", step.text):
        return []
    if paths := [path for path in dict.fromkeys(paths) if _is_source(path) and path not in step.reads]:
        return [FileChange(path) for path in paths[:_MOST_FILES]]
    return [FileChange("", "incoming")] if is_codemod and signal("rewritten-count", output) else []


def brought_in_by(run: Run, output: str) -> list[FileChange]:
    """The source files that a merge, pull, rebase or cherry-pick changed. One with no path stands for unnamed ones."""
    step = run.step
    if step.remote or run.outcome in ("failed", "not-run") or not signal("brings-in-commits", " ".join(step.argv)):
        return []
    listed = signal_values("diffstat-file", output[:_HEAD]) if signal_anywhere("merged", output) else []
    if signal_anywhere("replayed-commits", output) or ("cherry-pick" in step.argv and run.outcome == "passed"):
        return [FileChange("", "incoming")]
    return [FileChange(path, "incoming") for path in listed if _is_source(path)][:_MOST_FILES]


def _is_source(path: str) -> bool:
    file = classify(path)
    return file.role in ("code", "test") and bool(file.language)
