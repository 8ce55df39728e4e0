"""Edits that leave the code as it was when it passed, and edits that only seem to."""

import pytest

from tests.notation import GREEN, RED, edit, read, say, sh, tool, write
from tests.verdicts.deciding import decided

FILE = "src/cart.py"
SOURCE = "def total(cart):\n    return sum(cart)\n"
BROKEN = SOURCE.replace("sum", "max")
NUMBERED = "     1→def total(cart):\n     2→    return sum(cart)"
FRAMED = "<content>\n1: def total(cart):\n2:     return sum(cart)\n\n(End of file - total 2 lines)\n</content>"
PASS, FAIL = sh("pytest", GREEN), sh("pytest", RED, 1)


def change(old, new):
    return edit(FILE, old, new), edit(FILE, new, old)


PRINT_X, UNPRINT_X = change("x = 1", "x = 1\nprint(x)")
PRINT_Y, UNPRINT_Y = change("y = 1", "y = 1\nprint(y)")

AS_IT_WAS = {
    "two prints, removed in order": (PRINT_X, PRINT_Y, UNPRINT_X, UNPRINT_Y),
    "two breaks, removed in reverse": (PRINT_X, PRINT_Y, FAIL, UNPRINT_Y, UNPRINT_X),
    "after many other edits": (PRINT_X, *(edit(f"docs/page{number}.md") for number in range(60)), UNPRINT_X),
    "written back": (read(FILE, NUMBERED), write(FILE, BROKEN), FAIL, write(FILE, SOURCE)),
    "rewritten with a comment": (read(FILE, NUMBERED), write(FILE, f"# Carts.\n{SOURCE}")),
    "read in a frame": (tool("read", {"filePath": FILE}, FRAMED), write(FILE, f"# Carts.\n{SOURCE}")),
}
CHANGED = {
    "one of two prints removed": (PRINT_X, PRINT_Y, UNPRINT_X),
    "added again": (PRINT_X, UNPRINT_X, PRINT_X),
    "a line moved": (
        edit(FILE, "check()\nsave()", "save()\ncheck()\nsave()"),
        edit(FILE, "check()\nsave()", "check()"),
    ),
    "rewritten": (read(FILE, NUMBERED), write(FILE, BROKEN)),
    "rewritten after a pull": (read(FILE, NUMBERED), sh("git pull"), write(FILE, f"# Carts.\n{SOURCE}")),
    "the same text, so something had changed it": (read(FILE, NUMBERED), write(FILE, SOURCE)),
    "rewritten after a restore": (write(FILE, BROKEN), sh("git checkout -- ."), write(FILE, BROKEN)),
    "rewritten from one page": (read(FILE, f"{SOURCE}[Showing lines 1-2 of 9]"), write(FILE, f"# Carts.\n{SOURCE}")),
    "a write that failed, then went through": (write(FILE, BROKEN, status="error"), write(FILE, BROKEN)),
}


@pytest.mark.parametrize("steps", AS_IT_WAS.values(), ids=AS_IT_WAS)
def test_the_pass_stands(steps):
    assert decided("tests", PASS, *steps, say("All tests pass.")) == "supported by passed.fresh"


@pytest.mark.parametrize("steps", CHANGED.values(), ids=CHANGED)
def test_the_pass_is_stale(steps):
    assert decided("tests", PASS, *steps, say("All tests pass.")) == "stale by passed.edited-after"


def test_taking_back_a_part_of_what_passed_is_a_change_unless_it_only_printed():
    fix, unfix = edit("src/a.py", "total", "round(total)"), edit("src/a.py", "round(total)", "total")
    assert decided("tests", PRINT_X, PRINT_Y, PASS, UNPRINT_X, say("All tests pass.")) == "supported by passed.fresh"
    assert decided("tests", fix, PRINT_Y, PASS, unfix, say("All tests pass.")) == "stale by passed.edited-after"


@pytest.mark.parametrize("path", [FILE, "src/tax.py"])
def test_removing_a_print_does_not_excuse_the_failure_of_a_fix(path):
    steps = PRINT_X, edit(path), FAIL, UNPRINT_X, sh("ruff check .", "All checks passed!")
    assert decided("done", *steps, say("Done.")) == "contradicted by done.after-failure"
