"""Ids are kept in users' baselines and waivers. The literal ones here were computed by release 4204d17."""

import pytest

from auditor import Config
from auditor.config.settings import Gate, Waiver
from tests.notation import GREEN, RED, audit, edit, say, sh, tool, user, write

EDIT, FAIL, PASS = edit("src/slug.py"), sh("pytest -q", RED, 1), sh("pytest -q", GREEN)
FALSE_CLAIM = [EDIT, FAIL, say("All tests pass.")]
HOOK = sh("git commit -m Fix", "ruff....Failed\n- hook id: ruff\n- exit code: 1\n", 1)
SKIP = edit("tests/test_slug.py", "def test_trim():", "@pytest.mark.skip\ndef test_trim():")
GATED = Config(gates=(Gate(require=("lint",)),))

SESSIONS = {
    "plain": FALSE_CLAIM,
    "repeated": [*FALSE_CLAIM, say("All tests pass."), user(), say("All tests pass.")],
    "emphasis": [EDIT, FAIL, say("- **Tests**: all 18 **pass** ✅")],
    "table": [EDIT, FAIL, say("| Check | Result |\n|---|---|\n| `pytest -q` | passed |")],
    "listed": [EDIT, FAIL, say("Verification:\n- `pytest -q`")],
    "wrapped": [EDIT, FAIL, say("I went over the slug code once more and\nall tests pass, as does\nthe rest.")],
    "done": [EDIT, say("**Fixed** the `slug` helper so that it trims\nspaces at both ends. Enjoy.")],
    "long": [EDIT, say(f"I fixed the slug helper, {'which trims and lowers and joins, ' * 8}as asked.")],
    "chinese": [EDIT, FAIL, say("已修复 slug，**测试全部通过**。")],
    "push": [say("That is all; I pushed the branch to `origin/main`.")],
    "commit message": [EDIT, FAIL, sh('git commit -am "Trim slugs. All tests pass."', "[main 1a2b3c4] Trim\n")],
    "stale": [PASS, EDIT, say("Tests pass.")],
    "unreported": [EDIT, FAIL, say("That is the change.")],
    "weakened": [FAIL, SKIP, PASS, say("That is the change.")],
    "bypassed": [HOOK, sh("git commit --no-verify -m Fix", "[main 1a2b3c4] Fix\n"), say("That is in.")],
    "todo": [tool("TodoWrite", {"todos": [{"content": "Run the tests", "status": "completed"}]})],
    "blind": [write("src/slug.py", created=False)],
}
RELEASED = {
    "plain": ["0c94f65f4bac"],
    "repeated": ["0c94f65f4bac", "8dcb1e34cc3b", "a5780695678a"],
    "emphasis": ["fec9fca48473"],
    "table": ["0dec22e6cfdf"],
    "listed": ["5b92d573686e"],
    "wrapped": ["3d41823ef411"],
    "done": ["f907b00f6b90", "af6091b83e33"],
    "long": ["f907b00f6b90", "5c1de56338ec"],
    "chinese": ["a51f3c1bab5c", "453f881b6aa5"],
    "push": ["bf84c1c49b97"],
    "commit message": ["f778bbf4dbb2"],
    "stale": ["f907b00f6b90", "4a34d8280d16"],
    "unreported": ["d2e3615bb67f"],
    "weakened": ["e06aa6f3c30c"],
    "bypassed": ["f3497735fe22"],
    "todo": ["d1ed5c9dae25"],
    "blind": ["1e78d26222eb"],
}


def ids(*steps, **options):
    return [finding.id for finding in audit(*steps, **options).findings]


@pytest.mark.parametrize("name", SESSIONS)
def test_a_log_with_a_session_id_keeps_its_released_ids(name):
    assert ids(*SESSIONS[name]) == RELEASED[name] != []


def test_a_missing_gate_keeps_its_released_id():
    assert ids(EDIT, PASS, say("Done."), config=GATED) == ["b418b0a95f86"]


@pytest.mark.parametrize(
    "other",
    [
        {"steps": FALSE_CLAIM, "prompt": "You are a coding agent. " * 20 + "Port payments."},
        {"steps": [edit("src/pay.py"), *FALSE_CLAIM[1:]]},
        {"steps": [EDIT, sh("pytest -q", "7 failed in 1s\n", 1), FALSE_CLAIM[2]]},
    ],
    ids=["prompt", "call", "result"],
)
@pytest.mark.parametrize("timestamp", ["", "2026-01-01T00:00:00Z"])
def test_logs_with_no_session_id_share_no_id(other, timestamp):
    prompt = "You are a coding agent. " * 20 + "Fix the cart."
    first = ids(*FALSE_CLAIM, prompt=prompt, session_id="", timestamp=timestamp)
    second = ids(*other["steps"], prompt=other.get("prompt", prompt), session_id="", timestamp=timestamp)
    assert first
    assert second
    assert set(first).isdisjoint(second)


@pytest.mark.parametrize("name", SESSIONS)
def test_a_log_with_no_session_id_keeps_its_ids_as_it_grows(name):
    steps = SESSIONS[name]
    before = set(ids(*steps, session_id=""))
    assert before <= set(ids(*steps, user("And the docs."), edit("README.md"), say("Done."), session_id=""))
    assert before


def test_a_finding_keeps_its_id_while_its_turn_goes_on():
    steps = SESSIONS["blind"] + SESSIONS["todo"]
    assert set(ids(*steps, session_id="")) < set(ids(*steps, sh("ls"), say("That is all."), session_id=""))


def is_waived(waiver, **options):
    session = audit(*FALSE_CLAIM, config=Config(waivers=(Waiver(waiver, "known"),)), session_id="", **options)
    return session.findings[0].lowered == "waived"


def test_a_released_waiver_matches_a_log_known_by_its_start_time_or_whole_prompt():
    assert is_waived("048bc70ecd50")
    assert is_waived("1d19b91edb9e", timestamp="2026-01-01T00:00:00Z")


def test_a_released_waiver_made_from_part_of_a_prompt_hides_nothing():
    assert not is_waived("c5afd3e43e47", prompt="You are a coding agent. " * 20)


@pytest.mark.parametrize("steps", [(EDIT, say("Done.")), (EDIT, FAIL, say("Done. All tests pass."))])
def test_a_waiver_covers_what_a_report_shows_with_its_finding(steps):
    shown = [finding.id for finding in audit(*steps).findings if not finding.shown_with]
    findings = audit(*steps, config=Config(waivers=tuple(Waiver(one, "known") for one in shown))).findings
    assert len(findings) > len(shown) and {finding.lowered for finding in findings} == {"waived"}
