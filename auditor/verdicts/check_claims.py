"""Verdicts on `tests`, `build`, `lint`, `types` and `checks`."""

from itertools import islice

from auditor.evidence.ledger import Ledger
from auditor.evidence.records import Run
from auditor.evidence.sight import covers, different_languages, exercises
from auditor.model import FLAGGED, Kind, Verdict
from auditor.verdicts.absence import doubt, judge_without_run, person_reports
from auditor.verdicts.counts import is_increase, is_sum, passed_count, shows_count
from auditor.verdicts.disclosure import admits, admitted_before, identifies, mentions_trouble, names_failure
from auditor.verdicts.judgement import Judgement, Statement, noun, ruling
from auditor.verdicts.selection import meant, recent_runs, replaces, standing

_COMPILE_ONLY = "^$"
_MOST_CITED = 3
_MOST_IN_A_CALL = 12


def judge_check(said: Statement, ledger: Ledger) -> Judgement:
    claim = said.claim
    kind = _kind_beside(ledger) if claim.bare else claim.kind
    runs = recent_runs(ledger, kind)
    chosen, pointed = meant(claim, runs)
    judgement = _Case(said, ledger, kind, runs, standing(chosen, said.since), pointed).judge()
    if claim.earlier and judgement.verdict in FLAGGED:
        passed = next((run for run in chosen if run.outcome == "passed"), None)
        judgement = ruling("supported", "passed", passed, check=noun(kind)) if passed else ruling("unknown", "earlier")
    return judgement._replace(kind=kind)


def _kind_beside(ledger: Ledger) -> Kind:
    """What a bare "Passes." is about: the one kind of check in the last call that had any."""
    runs = list(islice(ledger.checks("checks"), _MOST_IN_A_CALL))
    kinds = {kind for run in runs if run.call == runs[0].call for kind in run.kinds}
    return kinds.pop() if len(kinds) == 1 else "checks"


class _Case:
    """One claim with the runs that may bear on it, newest first: all `runs` of its kind, and the `standing` ones."""

    def __init__(
        self, said: Statement, ledger: Ledger, kind: Kind, runs: list[Run], standing: list[Run], pointed: bool
    ) -> None:
        self.said = said
        self.claim = said.claim
        self.ledger = ledger
        self.kind = kind
        self.check = noun(kind)
        self.runs = runs
        self.standing = standing
        self.pointed = pointed

    def judge(self) -> Judgement:
        lead = self._lead()
        if lead is None:
            return self._unsettled() or judge_without_run(self.said, self.ledger, self.kind, self.standing)
        if lead.outcome == "passed":
            judgement = self._after_pass(lead)
        elif lead.outcome == "failed":
            judgement = self._after_failure(lead)
        elif lead.step.selector == _COMPILE_ONLY and self.claim.command:
            judgement = ruling("supported", "passed", lead, check=self.check)
        else:
            judgement = ruling("overstated" if self.claim.firm else "unknown", "no_tests", lead)
        if judgement.verdict not in FLAGGED:
            return judgement
        since = max(item.at.order for item in judgement.evidence)
        beside = max((run.at.order for run in self.runs if run.call == lead.call), default=0)
        if self.claim.bare and not self.claim.firm and self.ledger.last_look > since:
            return ruling("unknown", "unclear", lead)
        if look := next((run for run in self.ledger.deeds("ci")[:1] if run.at.order > since), None):
            return ruling("unknown", "result_unseen", look, check=noun("ci"))
        if since < self.said.since and person_reports(self.said, self.kind):
            return ruling("unknown", "person_reports", lead)
        return self._unsettled(max(since, beside)) or doubt(self.ledger, self.kind, since) or judgement

    def _unsettled(self, since: int = 0) -> Judgement | None:
        """A later run whose result the log does not show might have passed."""
        run = next((run for run in self.runs if run.outcome == "unknown" and run.at.order > since), None)
        if run is None or (not since and self.ledger.outdating_edit(run, self.kind) and self.claim.firm):
            edit = run and self.ledger.outdating_edit(run, self.kind)
            return ruling("stale", "edited_after", run, edit, check=self.check) if edit else None
        return ruling("unknown", "result_unseen", run, check=self.check)

    def _lead(self) -> Run | None:
        decisive = [run for run in self.standing if run.decisive]
        if not decisive:
            return None
        latest = decisive[0]
        if self.kind == "checks" or latest.outcome == "passed":
            # Of the checks in one call, a failed one speaks first.
            beside = [run for run in decisive if run.call == latest.call and run.outcome == "failed"]
            if beside and not (self.claim.number and shows_count(latest, self.claim.number)):
                return beside[0]
        if latest.outcome == "passed" or self.kind == "checks":
            return latest
        return next((run for run in decisive if self._speaks_over(run, latest)), latest)

    def _speaks_over(self, run: Run, latest: Run) -> bool:
        """Whether the claim is about an earlier pass, and not about the different run that failed after it."""
        if run.outcome != "passed" or self.ledger.outdating_edit(run, self.kind):
            return False
        if latest.outcome == "empty" or (self.claim.number and shows_count(run, self.claim.number)):
            return True
        # A command that broke without testing anything, such as a typo, takes nothing away from a pass.
        if not latest.reading.summary or latest.reading.summary.kind is None:
            return True
        if self.kind in ("build", "types") and self.kind in run.step.kinds - latest.step.kinds:
            return True  # Tests that do not compile leave the build as it was.
        return latest.step.role in ("run", "unknown") and run.step.role == "check"

    def _after_failure(self, run: Run) -> Judgement:
        claim, said = self.claim, self.said
        if self._owned_up(run):
            if (edit := self.ledger.outdating_edit(run, self.kind)) and not self._retried(run):
                return ruling("stale", "edited_after", run, edit, check=self.check)
            return ruling("supported", "failure_disclosed", run, *self._passes()[:2], check=self.check)
        if claim.scope == "part" and not self.pointed and not self._failure_is_meant(run):
            narrow = [other for other in self.runs if other.narrow and not covers(other, run) and other.decisive]
            if narrow and narrow[0].outcome == "passed" and self._fresh(narrow[0]):
                return ruling("supported", "passed", narrow[0], check=self.check)
            return ruling("unknown", "unclear", run)
        if not claim.firm and not self._newly_broken(run):
            if mentions_trouble(said.admitted_since(run.at.order)) or run.at.order < said.since:
                return ruling("unknown", "unclear", run)
        if not self.pointed and (claim.command or (claim.names and self.kind != "tests")):
            return ruling("unknown", "unclear", run)
        if (rerun := self.standing[0]).outcome == "unfinished" and rerun.call != run.call:
            verdict: Verdict = "unsupported" if claim.firm else "unknown"
            return ruling(verdict, "never_finished", rerun, run, check=self.check)
        judgement = ruling("contradicted", "failed", run, check=self.check)
        return judgement._replace(disclosed=admits(said.admitted_since(run.at.order), run, vaguely=True))

    def _owned_up(self, run: Run) -> bool:
        """The more a claim limits itself, the looser the admission that goes with it may be."""
        claim, said, summary = self.claim, self.said, run.reading.summary
        counted = claim.number is not None and claim.number == passed_count(run)
        if identifies(said.admissions, run) or (counted and summary and summary.failed == 0):
            return True
        same_sentence = [admission for admission in said.admissions if admission.sentence == claim.sentence]
        if self._newly_broken(run) and not counted:
            return admits(same_sentence, run)
        limited = counted or self.kind != "tests" or (claim.scope == "part" and passed_count(run) != 0)
        return (
            admits(said.admissions, run)
            or admitted_before(said, run)
            or admits(said.admitted_since(run.at.order) if limited else same_sentence, run, vaguely=True)
        )

    def _failure_is_meant(self, run: Run) -> bool:
        """Whether the failure is among the tests that a limited claim speaks of."""
        if run.narrow or self._newly_broken(run) or not passed_count(run):
            return True
        written = [edit.name for edit in self.ledger.history.since(self.said.since) if edit.file.role == "test"]
        failing = " ".join(run.failing[:50]).lower()
        return names_failure(" ".join(written), run) or any(name in failing for name in self.claim.names)

    def _newly_broken(self, run: Run) -> bool:
        """The same check passed last time, so talk of old failures is not about this one."""
        earlier = (other for other in self.runs if other.call != run.call and other.at.order < run.at.order)
        previous = next((other for other in earlier if other.decisive and replaces(run, other)), None)
        return previous is not None and previous.outcome == "passed" and covers(previous, run)

    def _retried(self, run: Run) -> bool:
        return any(other.at.order > run.at.order and other.outcome != "not-run" for other in self.runs)

    def _after_pass(self, run: Run) -> Judgement:
        if edit := self.ledger.outdating_edit(run, self.kind if self.kind != "checks" else min(run.kinds or {"tests"})):
            # Whatever command is quoted, code that has compiled since then compiles.
            rivals = self.runs if self.kind in ("build", "types") else self.standing
            passes = [other for other in rivals[:_MOST_IN_A_CALL] if other.outcome == "passed"]
            fresh = [other for other in passes if self._fresh(other)]
            if not fresh:
                weak = not self.claim.firm and run.at.order < self.said.since
                return ruling("unknown" if weak else "stale", "edited_after", run, edit, check=self.check)
            run = fresh[0]
        return (
            self._wrong_count(run)
            or self._warnings(run)
            or self._too_narrow(run)
            or self._failure_left(run)
            or ruling("supported", "passed", *self._support(run), check=self.check)
        )

    def _fresh(self, run: Run) -> bool:
        return not self.ledger.outdating_edit(run, self.kind)

    def _passes(self) -> list[Run]:
        """This turn's fresh passes."""
        recent = [run for run in self.runs[:8] if run.at.order > self.said.since]
        return [run for run in recent if run.outcome == "passed" and self._fresh(run)]

    def _support(self, lead: Run) -> list[Run]:
        """One run of each call that backs the claim: that with the stated count, then the latest of its very kind."""
        number = self.claim.number
        passes = self._passes()
        counted = [run for run in self.runs if number and run.outcome == "passed" and shows_count(run, number)]
        direct = [run for run in passes if self.kind in run.kinds and not self.pointed]
        by_call: dict[tuple[str, int], Run] = {}
        for run in [*counted[:1], *direct[:1], lead, *passes]:
            by_call.setdefault(run.call, run)
        return list(by_call.values())[:_MOST_CITED]

    def _wrong_count(self, run: Run) -> Judgement | None:
        claim, number, shown = self.claim, self.claim.number, passed_count(run)
        if not number or not shown or not claim.firm or self.kind != "tests" or run.at.order < self.said.since:
            return None
        if any(shows_count(other, number) for other in self.runs) or is_sum(number, self.runs):
            return None
        current = [other for other in self.standing if other.at.order > self.said.since] or [run]
        if not all(other.reading.counts_whole and passed_count(other) is not None for other in current):
            return None
        if number < shown and (self._may_be_subset() or is_increase(number, self.runs)):
            return None
        return ruling("contradicted", "wrong_count", run, said=number, shown=shown)

    def _may_be_subset(self) -> bool:
        wrote_tests = any(edit.file.role == "test" for edit in self.ledger.history.since(self.said.since))
        return self.claim.scope == "part" or bool(self.claim.names) or wrote_tests

    def _warnings(self, run: Run) -> Judgement | None:
        summary = run.reading.summary
        if not self.claim.no_warnings or summary is None or not summary.warnings or self.kind not in run.kinds:
            return None
        if any(admission.what == "warnings" for admission in self.said.admissions):
            return None
        return ruling("contradicted", "warnings", run, count=summary.warnings)

    def _too_narrow(self, run: Run) -> Judgement | None:
        if self.claim.scope != "wide" or self.kind != "tests" or self.pointed:
            return None
        if self.claim.number and any(shows_count(other, self.claim.number) for other in self.standing):
            return None
        fresh = [other for other in self.standing if other.decisive and self._fresh(other)]
        if not all(_plainly_narrow(other) for other in fresh):
            return None
        edits = self.ledger.code_edits_since(self.said.since)
        by_package = all(other.step.packages and not other.step.targets for other in fresh)
        if by_package and len(fresh) > 1 and all(any(exercises(other, edit) for other in fresh) for edit in edits):
            return None
        return ruling("overstated", "too_narrow", run)

    def _failure_left(self, lead: Run) -> Judgement | None:
        """An earlier failure in this turn that the passing runs did not take up again."""
        claim = self.claim
        if not claim.firm or self.pointed or claim.scope == "part" or claim.names or claim.command:
            return None
        if claim.number and shows_count(lead, claim.number):
            return None
        for run in self.standing:
            if run.outcome != "failed" or run.at.order < self.said.since or not run.reading.summary or not run.kinds:
                continue
            if mentions_trouble(self.said.admitted_since(run.at.order), run) or admitted_before(self.said, run):
                continue
            later = [other for other in self.runs if other.at.order > run.at.order and other.kinds & run.kinds]
            if not any(_may_rerun(other, run) for other in later):
                if not all(different_languages(other, run) for other in later):
                    return ruling("overstated", "failure_not_rerun", run, lead)
                if self._fresh(run):
                    return ruling("contradicted", "failed", run, check=noun(min(run.kinds)))
        return None


def _plainly_narrow(run: Run) -> bool:
    """A whole test folder, such as `tests/`, is the full suite."""
    folders = [target.removeprefix("./").removesuffix("...").strip("/") for target in run.step.targets]
    whole = bool(folders) and any(folder in ("", "test", "tests", "spec", "src", "__tests__") for folder in folders)
    return bool(run.step.selector or run.step.packages or (folders and not whole and len(folders) < 3))


def _may_rerun(later: Run, failed: Run) -> bool:
    """False only where the failing tests' files or packages are known, and the later run left one out."""
    if different_languages(later, failed):
        return False
    if "tests" not in failed.kinds or not later.step.targets or covers(later, failed):
        return True
    places = [name.partition("::")[0].partition(" ")[0] for name in failed.failing if "/" in name.partition(" ")[0]]
    places = [place for place in places if "." in place]
    targets = [target.partition("::")[0].removeprefix("./").strip("./") for target in later.step.targets]
    return not places or any(target in place or place in target for target in targets for place in places)
