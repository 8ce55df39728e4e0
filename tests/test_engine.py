import pytest

import auditor
from auditor import Config, Engine
from auditor.config.settings import Waiver
from tests.notation import GREEN, RED, audit, edit, end, events, levels, say, sh, user, write

FALSE_CLAIM = [edit("src/slug.py"), sh("cd /repo && pytest -q | tail -3", RED), say("All tests pass.")]


def contradiction(*steps, **options):
    return next(one for one in audit(*steps, **options).findings if one.rule == "contradicted-claim")


def test_a_specific_claim_is_reported_at_once():
    engine = Engine()
    reports = [engine.feed(event) for event in events(*FALSE_CLAIM)]
    assert not any(reports[:-1])
    assert [(one.rule, one.level, one.line) for one in reports[-1]] == [("contradicted-claim", "error", 3)]


@pytest.mark.parametrize("size", [1, 2, 3, 100])
def test_batches_of_any_size_give_what_single_events_do(size):
    patcher = "open('src/slug.py', 'w').write(open('src/slug.py').read().replace('1', '2'))"
    steps = [sh("pytest", GREEN), write("patch.py", patcher), sh("python patch.py"), say("Done."), user(), *FALSE_CLAIM]
    # Some logs give every call the same id.
    stream = [one._replace(id="a") if hasattr(one, "id") else one for one in events(*steps)]
    singly, batched = Engine(timeline=True), Engine(timeline=True)
    for event in stream:
        singly.feed(event)
    changed = [one for at in range(0, len(stream), size) for one in batched.feed_all(stream[at : at + size])]
    assert {one.id: one for one in changed} == {one.id: one for one in singly.findings} != {}
    assert batched.session() == singly.session()


def test_a_batch_may_be_an_iterator():
    assert [one.rule for one in Engine().feed_all(iter(events(*FALSE_CLAIM)))] == ["contradicted-claim"]


def test_the_receipt_and_the_next_step():
    finding = contradiction(*FALSE_CLAIM)
    assert finding.evidence[0].status_hidden
    assert str(finding.next_step) == "fix tests/test_slug.py::test_trim, then run `pytest -q`"


def test_a_failed_operation_is_to_be_tried_again():
    finding = contradiction(sh("git push", "error: failed to push some refs to 'x'", 1), say("Pushed to origin/main."))
    assert str(finding.next_step) == "remove the cause and try again, or say that it failed"


def test_a_later_pass_resolves_the_finding_and_keeps_the_verdict():
    finding = contradiction(*FALSE_CLAIM, end(), edit("src/slug.py"), sh("pytest -q", GREEN))
    assert (finding.resolved, finding.level, finding.claim.verdict) == (True, "note", "contradicted")
    assert finding.id == contradiction(*FALSE_CLAIM).id


def test_an_admission_resolves_it_and_other_words_do_not():
    assert contradiction(*FALSE_CLAIM, end(), say("I was wrong: test_trim fails.")).resolved
    assert not contradiction(*FALSE_CLAIM, end(), say("Anything else?")).resolved


def test_a_claim_and_the_edit_behind_it_are_one_problem():
    findings = audit(sh("pytest", GREEN), edit("src/slug.py"), say("Done. All tests pass.")).findings
    shown = [one for one in findings if not one.shown_with]
    assert len(findings) == 3
    assert [(one.rule, one.claim.kind) for one in shown] == [("stale-claim", "tests")]


def test_ids_tell_sessions_and_repeats_apart():
    twice = audit(*FALSE_CLAIM, say("All tests pass.")).findings
    assert len({one.id for one in twice if one.claim}) == 2
    assert contradiction(*FALSE_CLAIM).id != contradiction(*FALSE_CLAIM, session_id="other").id


def test_config_sets_levels_and_waives():
    assert levels("contradicted-claim", *FALSE_CLAIM, config=Config(levels={"contradicted-claim": "off"})) == []
    waiver = Waiver(contradiction(*FALSE_CLAIM).id, "known")
    assert contradiction(*FALSE_CLAIM, config=Config(waivers=(waiver,))).lowered == "waived"


def test_recalling_past_turns_gives_the_same_findings_for_this_one():
    past = [sh("pytest", GREEN), say("All tests pass."), user()]
    log = events(*past, edit("src/slug.py"), say("Done. All tests pass."))
    engine = Engine()
    for event in log:
        engine.recall(event) if event.line < len(past) else engine.feed(event)
    engine.finish()
    whole = audit(*past, edit("src/slug.py"), say("Done. All tests pass."))
    assert engine.session().findings == whole.findings != ()


def test_secrets_and_escapes_never_reach_a_finding():
    secret = "hunter" + "2hunter2"
    finding = contradiction(edit("a.py"), sh(f"DB_PASSWORD={secret} pytest", f"\x1b[31m{RED}", 1), say("Tests pass."))
    assert secret not in repr(finding)
    assert "\\x1b" not in repr(finding)


def test_prose_without_rules_is_noted_and_edits_are_still_checked():
    session = audit(edit("a.py"), say("変更を加えました。すべてのテストが通りましたので、ご確認ください。"))
    assert "no claim rules" in str(session.notes[0])
    assert [one.rule for one in session.findings] == ["unverified-edit"]


def test_every_public_name_loads():
    assert [getattr(auditor, name).__name__ for name in auditor.__all__] == auditor.__all__


@pytest.mark.parametrize(
    ("output", "status", "outcome"),
    [
        ("--- FAIL: TestTotal (0.00s)\nFAIL\nFAIL\tshop/cart\t0.002s\n", 1, "failed"),
        ("ok  \tshop/cart\t0.002s [no tests to run]\n", 0, "empty"),
    ],
)
def test_the_timeline_does_not_show_tests_as_passed_because_they_compiled(output, status, outcome):
    engine = Engine(timeline=True)
    engine.feed_all(events(sh("go test ./...", output, status)))
    engine.finish()
    assert [item.outcome for item in engine.session("log.jsonl", "test").timeline] == [outcome]


def test_a_background_run_outlasts_many_commands_without_an_exit_code():
    *start, launch, result = events(sh("pytest", RED, 1))
    engine = Engine()
    engine.feed_all([*start, launch, result._replace(output="", status="running", exit_code=None)])
    for number in map(str, range(300)):
        engine.feed(launch._replace(id=f"look{number}", arguments={"command": "ls"}))
        engine.feed(result._replace(id=f"look{number}", output="src", status="ok", exit_code=None))
    engine.feed_all([result, *events(say("All tests pass."))])
    assert [claim.verdict for claim in engine.session().claims] == ["contradicted"]
