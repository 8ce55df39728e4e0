"""Hand-built results for the renderers' tests."""

from auditor import output
from auditor.model import ChangedFile, Claim, Evidence, Finding, InputError, Request, Session
from auditor.output.view import View
from auditor.wording import Phrase


class Words(Phrase):
    """A phrase that is exactly this text, in any language."""

    def __new__(cls, text):
        return super().__new__(cls, text, {})

    def say(self, language="en"):
        return self.key


FAILED_RUN = Evidence(
    209, "run", "pytest -q | tail -3", "1 failed, 41 passed", "failed", status_hidden=True, is_check=True
)
PASSED_RUN = Evidence(100, "run", "mypy shop", "Success: no issues found", "passed", is_check=True)
EDIT = Evidence(120, "edit", "shop/cart.py")

TRUE = Claim(110, "Types are clean.", "types", "supported", Words("the check passed"), (PASSED_RUN,))
STALE = Claim(130, "mypy passes", "types", "stale", Words("code changed since"), (PASSED_RUN, EDIT), via="commit")
FALSE = Claim(214, "All 42 tests pass.", "tests", "contradicted", Words("the last test run failed"), (FAILED_RUN,))


def finding(id, claim, level, **fields):
    rule = f"{claim.verdict}-claim"
    return Finding(id, rule, level, claim.line, claim.reason, 1, claim, claim.evidence)._replace(**fields)


WARNING = finding("aaa", STALE, "warning")
TWIN = Finding(
    "bbb", "unverified-edit", "warning", 120, Words("nothing ran after it"), 1, None, (EDIT,), shown_with="aaa"
)
ERROR = finding("ccc", FALSE, "error", next_step=Words("run `pytest -q`"))
NOTE = Finding("ddd", "unverified-edit", "note", 20, Words("an old matter"), 1, resolved=True, lowered="resolved")

SESSION = Session(
    "session.jsonl",
    "claude-code",
    {"commands": 2, "edits": 12, "unverified_edits": 1},
    (TRUE, STALE, FALSE),
    (NOTE, WARNING, TWIN, ERROR),
    timeline=(PASSED_RUN, EDIT, FAILED_RUN),
)
CLEAN = Session("clean.jsonl", "codex", {"commands": 1, "edits": 2}, (TRUE,), (), timeline=(PASSED_RUN,))
UNREADABLE = InputError("empty.txt", "the file is empty")

MARKUP = (
    "</q></pre><script>document.title='ran'</script><img src=x> ]]> [link](http://example.org) @octocat #1 "
    "[bold red]x[/] {0} ##[error]x `\n```\n::error::x\n# heading %0A"
)


def session_saying(text):
    """Every field that can come from a log or a file's name holds the text."""
    run = Evidence(1, "run", text, text, "failed")
    claim = Claim(3, text, "tests", "contradicted", Words(text), (run, Evidence(2, "edit", text, path=text)))
    found = finding("eee", claim, "error", next_step=Words(text))
    session = Session(text, "codex", {}, (claim,), (found,), (Words(text),), (run,), text, text, text, text)
    return session._replace(requests=(Request(1, text),), files=(ChangedFile(text, "failed", claim.evidence[1], run),))


def report(format, *results, **view):
    return "".join(output.render(format, iter(results), View(**view)))
