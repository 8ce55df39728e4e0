import pytest

from auditor.datafiles import rule_file
from auditor.evidence.paths import FileClass, classify, resolve, rule_id


@pytest.mark.parametrize("rule", rule_file("paths")["path"], ids=lambda rule: rule["id"])
def test_rule_examples(rule):
    assert {rule_id(path) for path in rule["hit"]} == {rule["id"]}
    assert rule["id"] not in {rule_id(path) for path in rule["miss"]}


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("web/App.vue", FileClass("code", "js")),
        (r"src\Shop\Cart.cs", FileClass("code", "dotnet")),
        ("src/cart_test.cj", FileClass("test", "cangjie")),
        ("api/shop.proto", FileClass("code", "")),
        ("Cargo.toml", FileClass("code", "rust", build_file=True)),
        ("Makefile", FileClass("code", "", build_file=True)),
        (".claude/worktrees/fix/src/a.go", FileClass("code", "go")),
        ("logo.png", FileClass("other")),
        (".", FileClass("other")),
        ("", FileClass("other")),
    ],
)
def test_classify(path, expected):
    assert classify(path) == expected


@pytest.mark.parametrize(
    ("path", "cwd", "expected"),
    [
        ("../b/./c.py", "/app/a", "/app/b/c.py"),
        ("/etc/a", "/app", "/etc/a"),
        ("~/a", "/app", "~/a"),
        ("./a.py", "", "a.py"),
        ("", "/app", "/app"),
        (r"src\a.cs", r"c:\app", "C:/app/src/a.cs"),
        (r"D:\..\a.cs", r"C:\app", "D:/a.cs"),
    ],
)
def test_resolve(path, cwd, expected):
    assert resolve(path, cwd) == expected
