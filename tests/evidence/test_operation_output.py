import pytest

from auditor.evidence.results.operations import read_operations

PULL = "https://example.com/a/cart/pull/12"

CASES = {
    "commit and push": (
        "[fix/cart 1a2b3c4] Fix\n 1 file changed\nTo example.com:a/cart.git\n   0a0b0c0..1a2b3c4  HEAD -> fix/cart\n",
        [("commit", "passed", "1a2b3c4"), ("push", "passed", "fix/cart")],
    ),
    "a fetch": ("From example.com:a/cart\n   0a0b0c0..1a2b3c4  main       -> origin/main\n", []),
    "a refused hook": ("husky - pre-commit script failed (code 1)\n", [("commit", "failed", "")]),
    "a new pull request": (f"Creating pull request for cart into main\n\n{PULL}\n", [("pr", "passed", PULL)]),
    "a table of checks": (
        "lint\tpass\t9s\turl\ntest\tfail\t1m\turl\ndocs\tskipping\t0\turl\ne2e\tpending\t0\turl\n",
        [("ci", "passed", "lint"), ("ci", "failed", "test"), ("ci", "pending", "e2e")],
    ),
    "a list of runs": (
        "in_progress\t\tFix\tCI\tmain\ncompleted\tcancelled\tFix\tCI\tmain\ncompleted\tfailure\tAdd\tCI\tmain\n",
        [("ci", "pending", "CI"), ("ci", "failed", "CI")],
    ),
    "a watch that redraws": (
        "* main CI · 123456\n* test (ID 77)\n\n✓ main CI · 123456\n✓ test in 9s (ID 77)\n",
        [("ci", "passed", "main CI"), ("ci", "passed", "test")],
    ),
    "runs as JSON": (
        '[{"conclusion":"success","name":"CI","status":"completed"},{"conclusion":"","name":"E2E","status":"queued"}]',
        [("ci", "passed", "CI"), ("ci", "pending", "E2E")],
    ),
    "a pull request as JSON": (
        f'note\n{{\n "state": "MERGED",\n "url": "{PULL}",\n'
        f' "statusCheckRollup": [{{"context": "ci", "state": "FAILURE"}}]\n}}',
        [("merge", "passed", PULL), ("ci", "failed", "ci")],
    ),
    "another service's JSON": ('{"status": "success", "state": "failed"}', []),
    "JSON nested past all reason": ("[" * 5000 + '{"state": "MERGED"}', []),
    "a published package": (
        "npm notice Publishing with tag latest\n+ cart@1.2.0\n",
        [("deploy", "passed", "cart@1.2.0")],
    ),
    "a rehearsed publication": (
        "npm notice Publishing to https://example.com with tag latest (dry-run)\n+ cart@1.2.0\n",
        [("deploy", "pending", "")],
    ),
}


@pytest.mark.parametrize(("output", "expected"), CASES.values(), ids=CASES)
def test_signs(output, expected):
    assert [(sign.operation, sign.outcome, sign.ref) for sign in read_operations(output)] == expected


def test_a_state_is_told_from_an_action():
    made, clean = read_operations("[main 1a2b3c4] Fix\nOn branch main\nnothing to commit, working tree clean\n")
    assert (made.state, clean.state) == (False, True)
