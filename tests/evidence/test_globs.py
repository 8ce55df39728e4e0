import pytest

from auditor.evidence.globs import matches, matches_wildcard


@pytest.mark.parametrize(
    ("path", "globs", "expected"),
    [
        ("a/b/c.md", ["*.md"], True),
        ("src/a/b.py", ["src/*.py"], False),
        ("src/a/b.py", ["src/*"], True),
        ("src/b.py", ["src/**/*.py"], True),
        ("src/a/b.py", ["src/"], True),
        ("src", ["src/**"], True),
        ("lib/src/b.py", ["/src"], False),
        ("lib/src/b.py", ["./src"], False),
        ("src\\b.py", [".\\src\\*.py"], True),
        ("a.ts", ["**"], True),
        ("a.ts", ["*.{js,ts}"], True),
        ("#notes", ["#*"], True),
        ("docs/conf.py", ["docs/**", "!*.py"], False),
        ("docs/api/a.py", ["*.py", "!docs"], False),
        ("app/[id]/page.tsx", ["app/[id]/[a-z]*"], True),
        ("app/[z-a]/page.tsx", ["app/[z-a]"], True),
        ("a.py", [], False),
    ],
)
def test_matches(path, globs, expected):
    assert matches(path, globs) is expected


def test_a_wildcard_from_a_log_fits_unless_it_has_too_many_stars():
    assert matches_wildcard("/srv/shop/src/cart.test.ts", "/srv/shop/**/*.test.*")
    assert not matches_wildcard("a" * 200, "*a" * 30 + "b")
