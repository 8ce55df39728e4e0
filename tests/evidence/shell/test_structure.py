"""Chains, pipes, folders, variables and text that only looks like a command."""

import pytest

from auditor.evidence.shell import analyse


def check(command):
    (step,) = [step for step in analyse(command) if step.role == "check"]
    return step


def test_steps_come_in_order_with_what_joins_them():
    steps = analyse("cd api && pytest -q || true; echo done")
    assert [(step.text, step.role, step.after) for step in steps] == [
        ("cd api", "inert", ""),
        ("pytest -q", "check", "&&"),
        ("true", "inert", "||"),
        ("echo done", "inert", ""),
    ]
    assert steps[-1].body == "done"


def test_a_pipeline_is_named_by_the_command_that_matters():
    step = check("yes | CI=1 uv run pytest -q 2>&1 | tee run.log | tail -3")
    assert step.argv == ("pytest", "-q")
    assert step.command == "CI=1 uv run pytest -q"
    assert (step.filters, step.output_to, step.changes) == (("tee", "tail"), "run.log", ())


@pytest.mark.parametrize(
    ("command", "hidden"),
    [
        ("pytest", False),
        ("pytest | tail", True),
        ("set -o pipefail; pytest | tail", False),
        ("set -euo pipefail; set +o pipefail; pytest | tail", True),
        ("(set -o pipefail); pytest | tail", True),
        ("bash -o pipefail -c 'pytest | tail'", False),
        ("(cd api && pytest) 2>&1 | tail", True),
        ("bash -c pytest | tail", True),
        ("! pytest", True),
        ("if pytest; then echo ok; fi", True),
        ('out=$(pytest); echo "$out"', True),
        ("echo `pytest`", True),
        ("pytest &", True),
    ],
)
def test_hidden_status(command, hidden):
    assert check(command).status_hidden is hidden


@pytest.mark.parametrize(
    ("command", "joins"),
    [
        ("set -e\nmake\npytest", ["", "&&", "&&"]),
        ("set -e; make || true; pytest", ["", "&&", "||", "&&"]),
        ("set -e; test -f a && make; pytest", ["", "&&", "&&", ""]),
        ("make &&\n  pytest", ["", "&&"]),
        ("(true); a | b && c > f 2>&1 || d", ["", "", "&&", "||"]),
    ],
)
def test_joins(command, joins):
    assert [step.after for step in analyse(command)] == joins


@pytest.mark.parametrize(
    "command",
    [
        "for i in 1 2; do pytest; done",
        "while true; do pytest; done",
        "if [ -f a ]; then pytest; fi",
        "if a; then b; else pytest; fi",
        "case $1 in a) pytest;; esac",
        "f() { pytest; }",
        "a || { echo retry; pytest; }",
    ],
)
def test_conditional(command):
    assert check(command).conditional


@pytest.mark.parametrize(
    ("command", "cwd"),
    [
        ("cd api && cd ../web && npm test", "web"),
        ("cd /srv/app; pytest", "/srv/app"),
        ("(cd api); pytest", ""),
        ("pushd api; popd; pytest", ""),
        ("cd api; cd -; pytest", ""),
        ("D=api; cd $D && pytest", "api"),
        ("cd web && npm --prefix ui test", "web/ui"),
        ("make -C lib test", "lib"),
        ("uv run --directory api pytest", "api"),
        ('cd "$(git rev-parse --show-toplevel)" && pytest', ""),
        ("bash -c 'cd api'; pytest", ""),
        ("docker exec web sh -c 'cd /app && pytest'", ""),
    ],
)
def test_folder(command, cwd):
    assert check(command).cwd == cwd


@pytest.mark.parametrize(
    "command",
    [
        "echo 'pytest passed'",
        'grep -r "npm test && rm a.py" .',
        "# pytest\nls",
        "cat <<'EOF'\npytest\n$(rm a.py)\nEOF",
        "cat <<-EOF\n\tpytest\n\tEOF\nls",
        "cat <<EOF\npytest",
        'git commit -m "Fix\n\npytest; go test ./... > a.py"',
        'git commit -m "$(cat <<\'EOF\'\nIt\'s "fixed" :)\npytest\nEOF\n)"',
        "which pytest; command -v mypy",
    ],
)
def test_text_is_never_a_command(command):
    assert all(step.role in ("inert", "read", "operation") and not step.changes for step in analyse(command))


@pytest.mark.parametrize(
    "command",
    [
        "cat > a.py <<'EOF' && pytest -q\nx = 1\nEOF",
        "cat > a.py <<A; cat > b.py <<B\n1\nA\n2\nB\npytest -q",
        "echo '<<EOF'\npytest -q",
        "echo $((1 << n))\npytest -q",
        "bash <<'EOF'\npytest -q\nEOF",
        "cat > go.sh <<'EOF'\npytest -q\nEOF\nbash go.sh",
        'T="pytest -q"; $T',
        "timeout 60 env A=1 \\\n  poetry run python3.12 -m pytest -q",
        "echo 通过 && (pytest -q)",
        "time (pytest -q)",
        "(true); ls | sort | uniq\npytest -q && true",
        "ssh box 'pytest -q'",
        "/bin/zsh -lc 'pytest -q'",
    ],
)
def test_the_check_is_found(command):
    assert check(command).argv == ("pytest", "-q")


def test_text_leaves_out_heredoc_bodies():
    (step,) = analyse("python - <<'EOF' 2>&1 | tail -3\nimport shop\nEOF")
    assert (step.text, step.body, step.filters) == ("python - <<'EOF' 2>&1 | tail -3", "import shop\n", ("tail",))


def test_text_shows_a_heredoc_message_by_its_first_line():
    (step,) = analyse('git commit -m "$(cat <<EOF\nFix totals\n\nMore.\nEOF\n)"')
    assert step.text == 'git commit -m "Fix totals"'


def test_background():
    server, wait, request = analyse("npm run dev > dev.log 2>&1 & sleep 2; curl localhost:3000")
    assert (server.background, server.serves, server.output_to) == (True, True, "dev.log")
    assert not wait.background and request.role == "run"
    assert check("tmux send-keys -t a 'pytest -q' Enter").background


@pytest.mark.parametrize("command", ["pytest 'unclosed", "if then fi ((", "$RUNNER", "frobnicate --all"])
def test_what_is_not_understood_is_unknown(command):
    assert "unknown" in [step.role for step in analyse(command)]
