import pytest

from auditor.datafiles import rule_file
from auditor.evidence.edits.significance import is_cosmetic
from auditor.evidence.parsed import FileChange

RULES = rule_file("comments")["syntax"] + rule_file("comments")["metadata"]


def cosmetic(path, old, new):
    return is_cosmetic(FileChange(path, "edit", old, new))


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule["id"])
def test_rule_examples(rule):
    assert all(cosmetic(*example) for example in rule["hit"])
    assert not any(cosmetic(*example) for example in rule["miss"])


@pytest.mark.parametrize(
    "edit",
    [
        ("a.py", "a=1\nb=2", "a = 1\n\n\nb = 2\n"),
        ("a.py", '    """Adds them.\n\n    Twice', '    """Sums them.\n\n    Twice'),
        ("a.py", '    The old total.\n    """\n    return 1', '    The new total.\n    """\n    return 1'),
        ("a.py", "    Args:\n        a: one", "    Args:\n        a: the first"),
        ("a.go", "f(a,b)", "f(\n\ta,\n\tb)"),
        ("a.go", "// It's old\nf()", "// 新的\nf()"),
        ("a.java", " * Adds them.\n * @param a one", " * Sums them.\n * @param a one"),
        ("a.ts", "adds them.\n */\nf()", "sums them.\n */\nf()"),
        ("a.py", "import a", "import a  # noqa: F401"),
        ("a.tsx", "<A />", "{/* why */}\n<A />"),
        ("package.json", '  "version": "1.2.3",', '  "version": "1.3.0-rc.1",'),
        ("a.py", '__version__ = "0.9.0"', '__version__ = "0.10.0"'),
        ("a.go", 'const Version = "v1.0.0"', 'const Version = "v1.0.1"'),
    ],
)
def test_cosmetic(edit):
    assert cosmetic(*edit)


@pytest.mark.parametrize(
    "edit",
    [
        ("a.py", "a = '# one'", "a = '# two'"),
        ("a.py", "a = 'b c'", "a = 'b  c'"),
        ("a.py", '    """\n    return 1', '    """\n    return 2'),
        ("a.go", "var a string", "//go:embed a.txt\nvar a string"),
        ("a.ts", " */\nf(1)", " */\nf(2)"),
        ("a.ts", "glob('a/*/b')", "glob('c/*/b')"),
        ("a.c", "  * b", "  * c"),
        ("a.c", "*p = 1;", "*p = 2;"),
        ("a.c", "a - -b", "a --b"),
        ("package.json", '"react": "18.0.0"', '"react": "19.0.0"'),
        ("Cargo.toml", 'serde = { version = "1.0" }', 'serde = { version = "2.0" }'),
        ("a.py", "if version > 1.2:", "if version > 1.3:"),
        ("a.py", None, "# new"),
    ],
)
def test_not_cosmetic(edit):
    assert not cosmetic(*edit)


def test_an_appended_comment_is_cosmetic():
    assert is_cosmetic(FileChange("a.py", "append", new="# end\n"))
    assert not is_cosmetic(FileChange("a.py", "append", new="main()\n"))
