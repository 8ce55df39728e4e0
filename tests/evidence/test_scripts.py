import pytest

from auditor.evidence.edits.scripts import WrittenScripts
from auditor.evidence.parsed import FileChange, Step
from auditor.evidence.shell import analyse

PATCHER = "p = 'src/cart.py'\ns = open(p).read()\nopen(p, 'w').write(s.replace('a + b', 'a - b'))\n"
REPORTER = "open('totals.csv', 'w').write('1,2')\n"
GENERATOR = "open('src/table.py', 'w').write('A = 1')\n"


def tool(change):
    return (Step("Write", ("Write",), "edit", changes=(change,)),)


def written(path, text):
    return tool(FileChange(path, "write", new=text))


def last_step(*calls):
    scripts = WrittenScripts()
    steps = [scripts.link(analyse(call) if isinstance(call, str) else call, "/shop") for call in calls][-1]
    return steps[-1].role, [change.path for change in steps[-1].changes]


@pytest.mark.parametrize(
    "calls",
    [
        (f"cat > fix.py <<'EOF'\n{PATCHER}EOF", "python3 fix.py"),
        (written("/shop/fix.py", PATCHER), "uv run python ./fix.py"),
        (written("/shop/fix_tests.py", PATCHER), "./fix_tests.py"),
        (written("/tmp/new.py", GENERATOR), "python /tmp/new.py"),
        (written("fix.py", PATCHER.replace("'src/cart.py'", "sys.argv[1]")), "python fix.py src/cart.py"),
        (
            written("fix.py", PATCHER.replace("cart", "crat")),
            tool(FileChange("fix.py", old="crat", new="cart")),
            "python fix.py",
        ),
        (written("fix.sh", "cd src\nsed -i 's/a/b/' cart.py\n"), "bash fix.sh"),
    ],
)
def test_running_a_script_that_rewrites_source_is_an_edit(calls):
    role, paths = last_step(*calls)
    assert role == "edit"
    assert paths in (["src/cart.py"], ["src/table.py"])


@pytest.mark.parametrize(
    "calls",
    [
        (written("report.py", REPORTER), "python report.py"),
        (f"cat > report.py <<'EOF'\n{REPORTER}EOF\npython report.py",),
        (written("tools/table.py", GENERATOR), "python tools/table.py"),
        (written("fix.py", f"import shop\n{PATCHER}"), "python fix.py"),
        (written("fix.sh", "sed -i 's/a/b/' cart.py\npython cart.py\n"), "bash fix.sh"),
        (written("fix.py", PATCHER), "cd other && python fix.py"),
        (written("fix.py", PATCHER), "git checkout -- fix.py", "python fix.py"),
    ],
)
def test_any_other_script_is_still_a_run(calls):
    assert last_step(*calls) == ("run", [])
