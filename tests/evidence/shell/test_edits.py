"""Edits made through the shell, and commands that only look like edits."""

import pytest

from auditor.evidence.parsed import FileChange
from auditor.evidence.shell import analyse

DIFF = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x = 1\n+x = 2\n"


def changes(command):
    return [change for step in analyse(command) for change in step.changes]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("echo x >> a.py", "append a.py"),
        ("> a.py", "write a.py"),
        ("{ echo a; echo b; } > a.py", "write a.py"),
        ("echo x | sudo tee -a a.py > /dev/null", "append a.py"),
        ("sed -i '' -e s/a/b/ a.py b.py", "edit a.py, edit b.py"),
        ("sed -Ei.bak s/a/b/ src/{a,b}.py", "edit src/a.py, edit src/b.py"),
        ("perl -0pi -e s/a/b/ a.py", "edit a.py"),
        ("awk -i inplace '{print}' a.py", "edit a.py"),
        ('for f in a.py b.py; do sed -i s/a/b/ "$f"; done', "edit a.py, edit b.py"),
        ("find src -name '*.go' -exec sed -i s/a/b/ {} \\;", "edit src/**/*.go"),
        ("find src -name '*.go' | xargs sed -i s/a/b/", "edit src/**/*.go"),
        ("grep -rl a . | xargs sed -i s/a/b/", "edit "),
        ("ls | while read f; do sed -i s/a/b/ $f; done", "edit "),
        ("mv a.py lib", "move lib/a.py"),
        ("cp a.py.bak a.py", "write a.py"),
        ("git rm -q a.py", "delete a.py"),
        ("git checkout HEAD~1 -- a.py", "restore a.py"),
        ("git restore --staged --worktree a.py", "restore a.py"),
        ("git apply fix.diff", "edit "),
        (f"git apply <<'EOF'\n{DIFF}EOF", "edit a.py"),
        (f"cat > f.diff <<'EOF'\n{DIFF}EOF\npatch -p1 < f.diff", "write f.diff, edit a.py"),
        ("ruff format a.py", "format a.py"),
        (
            "python - <<'EOF'\nfor p in ['a.py', 'b.py']:\n  open(f'src/{p}', 'a').write('x')\nEOF",
            "append src/a.py, append src/b.py",
        ),
        ("python - a.py <<'EOF'\nimport sys\ndef put(p):\n  open(p, 'w')\nput(sys.argv[1])\nEOF", "write a.py"),
        ("cat > /tmp/f.py <<'EOF'\nopen('a.py', 'w')\nEOF\npython /tmp/f.py", "write /tmp/f.py, write a.py"),
        ("node -e \"const f = 'a.js'; fs.writeFileSync(f, fs.readFileSync(f) + 1)\"", "edit a.js"),
        ("ruby -e \"File.open('a.rb', 'w') { }\"", "write a.rb"),
    ],
)
def test_edit(command, expected):
    assert ", ".join(f"{change.how} {change.path}" for change in changes(command)) == expected


@pytest.mark.parametrize(
    "command",
    [
        *("ls > /dev/null 2>&1", "echo a >&2", "make 2> a.py", "pytest > results.xml", "echo 'a > b.py'"),
        *("awk '$1 > 2' a.py", "sed -n '/-i/p' a.py", "grep -i a a.py", "perl -Ilib -ne print a.py", "[[ a > b ]]"),
        *("touch a.py", "mkdir -p src", "chmod +x a.sh", "git restore --staged a.py", "git rm --cached a.py"),
        *("git apply --check a.diff", "patch --dry-run -i a.diff", "black --check .", "ls | xargs rm"),
        *("ssh box 'echo x > a.py'", "docker exec web rm a.py", "rsync a.py box:app/"),
        'python -c "print(\'open(\\"a.py\\", \\"w\\")\')"',
        "python -c \"import tarfile; tarfile.open(fileobj=b, mode='w')\"",
        "python -c \"import shop; open(shop.report(), 'w')\"",
    ],
)
def test_not_an_edit(command):
    assert changes(command) == []


def test_text_is_kept_where_it_is_visible():
    assert changes("cat > a.py <<'EOF'\nx = '$y'\nEOF") == [FileChange("a.py", "write", new="x = '$y'\n")]
    assert changes(r"sed -i 's|a\.b|c|g' a.py") == [FileChange("a.py", "edit", "a.b", "c")]
    assert changes("mv a.py b.py") == [FileChange("b.py", "move", source="a.py")]


def test_a_script_that_rewrites_source_is_an_edit_whatever_that_source_says():
    (step,) = analyse(
        "python3 - <<'EOF'\nfrom pathlib import Path\np = Path('src') / 'a.py'\ns = p.read_text()\n"
        "old = '''\nimport shop\n'''\nassert old in s\np.write_text(s.replace(old, 'subprocess.run()'))\nEOF"
    )
    assert (step.role, step.changes) == (
        "edit",
        (FileChange("src/a.py", "edit", "\nimport shop\n", "subprocess.run()"),),
    )
