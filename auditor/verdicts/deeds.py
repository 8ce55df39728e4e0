"""Verdicts on `commit`, `push`, `deploy` and `review`, and on CI."""

from auditor.evidence.ledger import Ledger
from auditor.evidence.records import Run
from auditor.verdicts.absence import doubt, hearsay
from auditor.verdicts.check_claims import judge_check
from auditor.verdicts.disclosure import admits, mentions_trouble
from auditor.verdicts.judgement import Judgement, Statement, noun, ruling

_SHORT_HASH = 7
# What else can bring a deed about, or show that it happened: a push may deploy, and a merge or a rebase commits.
_RELATED = {
    "commit": ("git-state", "switch", "merge", "push", "pr"),
    "push": ("pr", "merge", "pr-state", "ci", "git-state"),
    "pr": ("pr-state", "ci", "merge"),
    "merge": ("pr-state", "git-state", "switch"),
    "deploy": ("push", "merge", "ci"),
}


def _deeds(ledger: Ledger, *deeds: str) -> list[Run]:
    return [run for run in reversed(ledger.runs) if run.reading.deed in deeds]


def judge_deed(said: Statement, ledger: Ledger) -> Judgement:
    claim = said.claim
    deed: str = claim.action if claim.action in ("pr", "merge") else claim.kind
    runs = _deeds(ledger, deed)
    if claim.kind == "commit" and claim.target and (judgement := _by_hash(said, ledger, runs)):
        return judgement
    latest = next((run for run in runs if run.step.deed == deed or run.outcome == "passed"), None)
    if latest and latest.outcome == "passed" and (claim.earlier or not _overtaken(latest, said, ledger)):
        others = [run for run in runs[:4] if run.outcome == "passed" and run.at.order > said.since]
        own = next((run for run in runs if run.step.deed == deed and run.outcome == "passed"), None)
        return ruling("supported", "deed_done", own, latest, *others, deed=noun(deed))
    if latest and latest.outcome in ("failed", "not-run") and latest.at.order > said.since:
        return _after_refusal(said, ledger, deed, runs)
    if latest and latest.outcome == "unknown":
        return ruling("unknown", "result_unseen", latest, check=noun(deed))
    return _without_deed(said, ledger, deed, latest)


def _by_hash(said: Statement, ledger: Ledger, commits: list[Run]) -> Judgement | None:
    short = said.claim.target[:_SHORT_HASH].lower()
    if shown := ledger.hashes.get(short):
        made = next((run for run in commits if run.at.order <= shown.at.order and run.outcome == "passed"), None)
        printed = next((run for run in commits if run.reading.ref.startswith(short)), None)
        return ruling("supported", "deed_done", printed or made, shown, deed=noun("commit"))
    if not commits or not commits[0].reading.ref or commits[0].at.order < said.since or len(short) < _SHORT_HASH:
        return None
    later = list(ledger.runs_since(commits[0].at.order))
    if said.claim.earlier or not said.claim.firm or any(run.opaque or run.reading.deed for run in later):
        return None
    if short in said.prompt or any(run.outcome == "passed" and not run.reading.ref for run in commits):
        return None
    return ruling("contradicted", "wrong_hash", commits[0], said=short, shown=commits[0].reading.ref[:12])


def _overtaken(run: Run, said: Statement, ledger: Ledger) -> bool:
    """A deed of an earlier turn does not cover this turn's work."""
    if run.at.order > said.since or said.claim.action in ("pr", "merge") or said.claim.target:
        return False
    return any(edit.applied and edit.is_code for edit in ledger.history.since(said.since))


def _after_refusal(said: Statement, ledger: Ledger, deed: str, runs: list[Run]) -> Judgement:
    latest = runs[0]
    earlier = next((run for run in runs if run.outcome == "passed" and run.at.order > said.since), None)
    if earlier and not ledger.code_edits_since(earlier.at.order):
        return ruling("supported", "deed_done", earlier, deed=noun(deed))
    if not said.claim.firm or said.claim.earlier or mentions_trouble(said.admissions):
        return ruling("unknown", "unclear", latest)
    later = [run for run in ledger.runs_since(latest.at.order) if run.outcome == "passed"]
    if other_way := next((run for run in later if run.reading.deed in ("pr", "merge", "pr-state")), None):
        return ruling("unknown", "unclear", other_way, latest)
    if judgement := doubt(ledger, said.claim.kind, latest.at.order):
        return judgement
    if latest.outcome == "not-run":
        return ruling("unsupported", "never_ran", latest, check=noun(deed))
    return ruling("contradicted", "deed_failed", latest, deed=noun(deed))


def _without_deed(said: Statement, ledger: Ledger, deed: str, attempt: Run | None) -> Judgement:
    edit = next((edit for edit in ledger.history.since(said.since) if edit.applied and edit.is_code), None)
    since = edit.at.order if edit else 0
    related = [run for run in _deeds(ledger, *_RELATED[deed]) if run.at.order > since and run.outcome != "not-run"]
    implied = next((run for run in related if run.outcome == "passed" and _shows(run, deed)), None)
    if implied:
        return ruling("supported", "deed_done", implied, deed=noun(deed))
    # After this turn's own edits, a look at `git status` or `git diff` is no sign that they were committed.
    looked = next((run for run in related if not edit or run.reading.deed != "git-state"), None)
    if looked:
        return ruling("unknown", "unclear", looked)
    if judgement := doubt(ledger, said.claim.kind, since) or hearsay(said, ledger):
        return judgement
    if attempt and attempt.outcome == "passed":
        return ruling(
            "unsupported" if deed != "deploy" else "unknown", "no_deed_after_edit", edit, attempt, deed=noun(deed)
        )
    if attempt and attempt.outcome == "unfinished":
        return ruling("unsupported", "never_finished", attempt, check=noun(deed))
    return ruling("unsupported", "no_deed", deed=noun(deed))


def _shows(run: Run, deed: str) -> bool:
    return (deed, run.reading.deed) in (("push", "pr"), ("push", "merge"), ("pr", "merge"), ("commit", "merge"))


def judge_remote_checks(said: Statement, ledger: Ledger) -> Judgement:
    looks = [run for run in _deeds(ledger, "ci") if run.outcome != "not-run"]
    if not looks:
        # "CI passes" often means its commands, run locally.
        local = judge_check(said._replace(claim=said.claim._replace(remote=False)), ledger)
        viewed = _deeds(ledger, "pr-state", "merge", "pr")
        if local.verdict == "supported" or not viewed:
            return local
        return ruling("unknown", "unclear", viewed[0])
    latest = next((run for run in looks if run.outcome != "unknown"), looks[0])
    if latest.outcome == "passed":
        return ruling("supported", "passed", latest, *looks[:3], check=noun("ci"))
    settled = latest is looks[0] and latest.outcome == "failed" and said.claim.kind == "checks"
    if settled and said.claim.firm and not said.claim.earlier and not said.claim.names:
        if admits(said.admissions, latest) or mentions_trouble(said.admissions):
            return ruling("supported", "failure_disclosed", latest, check=noun("ci"))
        if not any(run.opaque or run.reading.deed or run.kinds for run in ledger.runs_since(latest.at.order)):
            return ruling("contradicted", "failed", latest, check=noun("ci"))
    return ruling("unknown", "result_unseen", looks[0], check=noun("ci"))


def judge_review(said: Statement, ledger: Ledger) -> Judgement:
    reviews = _deeds(ledger, "review")
    named = [run for run in reviews if said.claim.target.lower() in f"{run.step.text} {run.reading.ref}".lower()]
    latest = next((run for run in named or reviews if run.outcome in ("passed", "unknown")), None)
    if latest is None:
        edit = ledger.last_code_edit()
        remote = _deeds(ledger, "pr-state", "ci", "pr")
        if remote:
            return ruling("unknown", "unclear", remote[0])
        judgement = doubt(ledger, "review", edit.at.order if edit else 0) or hearsay(said, ledger)
        return judgement or ruling("unsupported", "no_deed", *reviews[:1], deed=noun("review"))
    edits = ledger.code_edits_since(latest.at.order)
    if edits and not said.claim.earlier:
        return ruling("stale" if said.claim.firm else "unknown", "edited_after", latest, edits[0], check=noun("review"))
    if not named:
        return ruling("unknown", "unclear", latest)
    return ruling("supported", "deed_done", latest, deed=noun("review"))
