"""What commands are, what checks cover, and what operations carry."""

import shutil

import pytest

from auditor import datafiles
from auditor.config.settings import VerifyCommand
from auditor.evidence import shell
from auditor.evidence.shell import analyse, recognise, rulebook
from tests.rule_files import rule_tables


def last(command, **options):
    return analyse(command, **options)[-1]


ROLES = {
    "listing": ["pytest --collect-only"],
    "inert": [
        *("make clean", "npm install", "pip install -e .", "npm test -- --help"),
        *("git add -A", "git checkout -b fix", "git switch -c fix", "golangci-lint version", "gh --version"),
        *('eval "$(pyenv init -)"', "git push --dry-run", "python --version"),
    ],
    "read": [
        *("git diff | head", "curl -s https://api.github.com/repos/a/b | jq .", "curl -LO https://example.com/a"),
        *("cat a.json | python -c 'import json, sys; print(json.load(sys.stdin))'", "find . | xargs grep a"),
        "wget https://example.com/a",
        "node -p \"require('./package.json').version\"",
    ],
    "run": [
        *("npm run dev", "python app.py", "./bin/app --help", "python verify_fix.py", "./scripts/clean.sh"),
        *("python -c 'from shop import cart'", "python -c 'assert 1'", "python -m shop.cli", "bun src/cli.ts -p 1"),
        *("curl -s localhost:8000 | python -m json.tool", "curl https://shop.example.com/health", "./find"),
    ],
    "unknown": ["make frobnicate", "npm run frobnicate", "npx @acme/tool", "cat a | frobnicate", "frobnicate --help"],
}


@pytest.mark.parametrize(("command", "role"), [(command, role) for role in ROLES for command in ROLES[role]])
def test_role(command, role):
    assert last(command).role == role


@pytest.mark.parametrize(
    ("command", "kinds", "guessed"),
    [
        ("go test ./...", "tests", False),
        ("cargo test --no-run", "build", False),
        ("pnpm tsc --noEmit", "types", False),
        ("npm run test:types", "types", True),
        ("npm run format", "lint", True),
        ("make lint test", "lint tests", True),
        ("make ci", "checks", True),
        ("npm run build-and-test", "build tests", True),
        ("tox -e py312,lint", "lint tests", True),
        ("mvn verify -DskipTests", "build", False),
        ("hatch run test", "tests", True),
        ("python -m build", "build", False),
        ("node node_modules/jest/bin/jest.js", "tests", False),
        ("./check.sh", "checks", True),
        ("bin/test shop/tests/test_cart.py", "tests", True),
        ("python test_cart.py", "tests", True),
        ("./dev test", "tests", True),
        ("newtool test --fast", "tests", True),
    ],
)
def test_kinds(command, kinds, guessed):
    step = last(command)
    assert (step.role, step.kinds, step.guessed) == ("check", set(kinds.split()), guessed)


def test_what_success_implies():
    assert "build" in last("go test ./...").implies
    assert last("make ci").implies == {"tests", "build", "lint", "types"}
    assert "tests" in last("gradle build").implies - last("gradle build -x test").implies


@pytest.mark.parametrize(
    ("command", "targets", "packages", "selector"),
    [
        ("pytest . -n 4 --tb short", (), (), ""),
        ("pytest tests/a.py::test_total", ("tests/a.py",), (), "test_total"),
        ("pytest -k 'a or b' tests --new-option value", ("tests",), (), "a or b"),
        ("go test ./... -count 1", (), (), ""),
        ("go test -run=TestA ./cart/...", ("./cart",), (), "TestA"),
        ("cargo test -p core parser -- --nocapture", (), ("core",), "parser"),
        ("pnpm --filter api exec vitest run cart", (), ("api",), "cart"),
        ("npm test -w api -- a.test.ts -t total", ("a.test.ts",), ("api",), "total"),
        ("turbo run test --filter='./packages/*'", (), (), ""),
        ("bun run test --filter='!*e2e*'", (), (), ""),
        ("dotnet test Shop.sln", (), (), ""),
        ("jest --testPathPattern='(cart|order)'", ("cart", "order"), (), ""),
        ("yarn workspace api test", (), ("api",), ""),
        ("./gradlew :app:test --tests CartTest", (), ("app",), "CartTest"),
        ("xcodebuild test -scheme App -only-testing:AppTests/Cart", (), (), "AppTests/Cart"),
    ],
)
def test_scope(command, targets, packages, selector):
    step = last(command)
    assert (step.targets, step.packages, step.selector) == (targets, packages, selector)


@pytest.mark.parametrize(
    ("command", "operation", "body"),
    [
        ("git commit -am 'Fix' -m 'Tests pass.'", "commit", "Fix\n\nTests pass."),
        ("git commit -m \"$(cat <<'EOF'\nFix\n\n`a` passes.\nEOF\n)\"", "commit", "Fix\n\n`a` passes."),
        ('N=3; git commit -m "$(cat <<EOF\n$N pass\nEOF\n)"', "commit", "3 pass"),
        ("git commit -F - <<'EOF'\n修复\nEOF", "commit", "修复"),
        ("printf 'Fix\\n' | git commit -F -", "commit", "Fix"),
        ("cat > /tmp/b.md <<'EOF'\nAll pass\nEOF\ngh pr create --body-file /tmp/b.md", "pr", "All pass"),
        ('echo Passes > b.md; gh pr create -f --body "$(cat b.md)"', "pr", "Passes"),
        ('gh pr create --body "- Uses `a (b`"', "pr", "- Uses `a (b`"),
        ("gh api repos/a/b/pulls -f body=Passes", "pr", "Passes"),
        ("gh api -X PUT repos/a/b/pulls/7/merge", "merge", ""),
        ("git diff | codex exec -m big 'Review this'", "review", "Review this"),
        ("~/.claude/skills/codex-review.sh <<< 'Look'", "review", "Look\n"),
        ("git checkout docs/intro", "switch", ""),
        ("git switch -c fix origin/main", "switch", ""),
        ("npm run deploy", "deploy", ""),
    ],
)
def test_operation(command, operation, body):
    step = last(command)
    assert (step.role, step.operation, step.body) == ("operation", operation, body)


def test_a_projects_own_verify_command():
    verify = (VerifyCommand("./tools/gate fast", ("tests", "lint")),)
    step = last("timeout 9 tools/gate fast -v | tail", verify=verify)
    assert (step.role, step.kinds, step.guessed) == ("check", {"tests", "lint"}, False)
    assert last("./tools/gate slow", verify=verify).role == "run"
    assert last("./tools/gate fast --help", verify=verify).role == "run"


@pytest.fixture
def no_runners(tmp_path, monkeypatch):
    def forget():
        for cached in (rulebook._quoted_words, rulebook.program, rulebook.program_name):
            cached.cache_clear()
        recognise._remembered.cache_clear()
        shell._remembered.cache_clear()

    shutil.copytree(datafiles.RULES_ROOT, tmp_path / "rules", ignore=shutil.ignore_patterns("runners"))
    monkeypatch.setattr(datafiles, "RULES_ROOT", str(tmp_path / "rules"))
    forget()
    yield
    forget()


def test_a_check_without_its_rule_is_never_taken_for_harmless(request):
    examples = [hit for rule in rule_tables("runners", "command") if "kinds" in rule for hit in rule["hit"]]
    request.getfixturevalue("no_runners")
    assert last("mypy src").role == "unknown"
    assert [hit for hit in examples if last(hit).role in ("inert", "read") and "--no-run" not in hit] == []
