"""A range in each format."""

import json
import re
from xml.etree.ElementTree import fromstring

import pytest

from auditor.output.schema import Line, Report
from tests.notation import RED, edit, levels, say, sh, user, write
from tests.review.repositories import CART, LINT, NEW_CART, NEW_TAX, PYTEST, TAX, claude_log


@pytest.fixture
def report(repo):
    """A tested file, an unverified one whose third line changed, and one that was written by hand."""
    repo.commit("More", {"src/cart.py": "a = 0\nb = 0\nlimit = 1\n"})
    repo.git("branch", "-f", "main")
    log = claude_log(TAX, sh("pytest | tail", "18 passed in 0.6s"), say("Done."), user(), CART, say("Done."))
    repo.checkpointed({"src/cart.py": "a = 0\nb = 0\nlimit = 2\n"} | NEW_TAX, log)
    repo.commit("By <b>hand</b> @all", {"src/a|b.py": "x = 1\n"})

    def run(format, *flags):
        ran = repo.auditor("check", "--commits", "main..HEAD", "--format", format, *flags)
        assert ran.status == 1, ran.err
        return ran.out

    return run


def test_the_terminal_ends_with_the_table(report):
    *_, table, _, summary = report("terminal").strip().split("\n\n")
    assert [re.split(" {2,}", line) for line in table.split("\n")[1:]] == [
        ["src/cart.py", "nothing ran", "ab0000000001/0:8"],
        ["src/a|b.py", "no transcript"],
        ["src/tax.py", "tested", "ab0000000001/0:2", "ab0000000001/0:4", "pytest | tail"],
    ]
    assert summary.startswith("2 commits, 1 without a transcript · 3 files")
    assert "没有记录" in report("terminal", "--lang", "zh", "--verbose")


def test_markdown_opens_with_the_verdict_and_the_table(report):
    heading, _, table, *rest = report("markdown", "--verbose").split("\n\n")
    assert heading.endswith("1 problem")
    assert [len(re.split(r"(?<!\\)\|", row)) for row in table.split("\n")] == [6] * 5
    assert "`src/cart.py:3`" in rest[1]
    assert "`@all)`" in "".join(rest)


def test_an_annotation_is_at_the_source_file(report):
    (annotation,) = re.findall("::warning .*", report("github"))
    assert annotation.startswith("::warning file=src/cart.py,line=3,")
    assert annotation.endswith("full.jsonl:10")


def test_sarif_has_the_log_as_a_related_place(report):
    def place(location):
        at = location["physicalLocation"]
        return at["artifactLocation"]["uri"].rpartition("/")[2], at["region"]["startLine"]

    results = {one["ruleId"]: one for one in json.loads(report("sarif"))["runs"][0]["results"]}
    assert [place(one) for one in results["unverified-edit"]["locations"]] == [("cart.py", 3)]
    assert [place(one) for one in results["unverified-edit"]["relatedLocations"]] == [("full.jsonl", 8)]
    assert place(results["no-transcript"]["locations"][0]) == ("a%7Cb.py", 1)


def test_the_other_formats(report):
    assert len(Report.model_validate_json(report("json")).sessions) == 1
    assert [Line.model_validate_json(line).root.type for line in report("jsonl").splitlines()] == ["range", "session"]
    assert fromstring(report("junit")).get("failures") == "2"
    assert "src/a|b.py" in report("html")


@pytest.mark.parametrize("log", [None, claude_log(CART, sh("pytest", RED, 1), say("One test still fails."))])
def test_a_gate_that_passes_does_not_call_an_unproven_file_clean(repo, log):
    repo.checkpointed(NEW_CART, log) if log else repo.commit("By hand", NEW_CART)
    ran = repo.auditor("check", "--commits", "main..HEAD", "--format", "markdown")
    assert (ran.status, ran.out.partition("\n")[0]) == (0, "## Transcript audit: 1 changed file is not shown to work")


def test_a_judge_is_asked_only_about_the_range(repo):
    repo.checkpointed(NEW_CART, claude_log(TAX, say("Done."), user(), CART, PYTEST, say("Done.")), start=4)
    ran = repo.auditor("check", "--commits", "main..HEAD", "--judge", "command:true", "--dry-run", "-f", "json")
    assert json.loads(ran.out)["reports"] == 1


@pytest.mark.parametrize(
    ("after", "found"),
    [([LINT], ["note"]), ([sh("pytest tests/test_b.py", "1 passed in 0.1s")], ["note"]), ([PYTEST], []), ([], [])],
)
def test_in_a_session_a_test_that_never_ran_is_a_note(after, found):
    assert levels("unrun-test", edit("src/a.py"), write("tests/test_a.py"), *after, say("Done.")) == found


def test_the_page_opens_with_the_range_and_links_each_commit_to_its_session(report):
    section, _, rest = report("html").partition('<details id="range"')[2].partition('<details class="session"')
    assert "src/cart.py" in section and "By &lt;b&gt;hand&lt;/b&gt;" in section and "no log was read" not in section
    (link,) = re.findall(r'href="#(s-\w+)"', section)
    assert rest.startswith(f' id="{link}" open')


def test_a_finding_of_a_log_in_git_can_be_explained(repo, report):
    (finding_id,) = re.findall(r"(?m)^  id +(\w+)", report("terminal"))
    assert "src/cart.py" in repo.auditor("explain", finding_id, "--commits", "main..HEAD").out
    assert "pytest | tail" in repo.auditor("explain", "ab0000000001/0:4", "--commits", "main..HEAD").out
    assert repo.auditor("explain", "other:4", "--commits", "main..HEAD").status == 2


def test_a_reversed_range_gets_a_hint(repo, report):
    assert "the base comes first" in repo.auditor("check", "--commits", "HEAD..main").out
