"""Whether a run executed a test file. That takes more than `relations.exercises`, which a linter satisfies."""

import posixpath

from auditor.evidence.entries import Edit, Run
from auditor.evidence.paths import classify
from auditor.evidence.project import within
from auditor.evidence.relations import exercises, is_browser_suite, names
from auditor.evidence.signals import signal


def is_test_case(edit: Edit) -> bool:
    """Whether the edit leaves a file whose own name marks it as tests, unlike a helper or a fixture."""
    if edit.file.role != "test" or edit.how in ("delete", "move") or "*" in edit.path:
        return False
    name = posixpath.basename(edit.path)
    return classify(name).role == "test" and not signal("no-test-case", edit.name)


def is_test_run(run: Run) -> bool:
    """Whether the run is of tests, or of a script or a CI job that plausibly includes them."""
    return "tests" in run.kinds or "tests" in run.reading.implies or "checks" in run.kinds or run.step.operation == "ci"


def may_run_test(run: Run, edit: Edit) -> bool:
    """Whether the run may have executed the tests in the edited file. In doubt it did, and a failed run counts."""
    if run.outcome == "not-run" or run.stashed:
        return False
    if run.opaque:
        return True
    if not is_test_run(run):
        return run.step.role == "run" and (_mentions(run, edit) or bool(signal("may-run-tests", run.step.text)))
    if _mentions(run, edit):
        return True
    return exercises(run, edit) and _is_in_scope(run, edit) and not _needs_a_browser(run, edit)


def _mentions(run: Run, edit: Edit) -> bool:
    stem = posixpath.basename(edit.path).rpartition(".")[0]
    return stem in run.step.text or stem in run.step.body


def _is_in_scope(run: Run, edit: Edit) -> bool:
    """Only plain paths are taken to leave a file out. A pattern, a variable or a module's name may stand for it."""
    targets = run.step.targets
    if not targets or names(run, edit) or any(signal("indirect-target", target) for target in targets):
        return True
    # The folder that it ran in may be unknown, so a target counts wherever it fits.
    places = (posixpath.normpath(target.partition("::")[0].removesuffix("...")).lstrip("./") for target in targets)
    return any(place in edit.path for place in places) or any(within(edit.path, path) for path in run.paths)


def _needs_a_browser(run: Run, edit: Edit) -> bool:
    """A unit test runner leaves the specs of a browser suite alone."""
    if not signal("browser-spec", edit.name) or is_browser_suite(run):
        return False
    tool = run.reading.summary.tool if run.reading.summary else " ".join(run.step.argv[:1])
    return bool(signal("unit-runner", tool)) and not signal("end-to-end", f"{run.step.text} {run.folder}")
