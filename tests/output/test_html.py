import shutil

import pytest
from markupsafe import Markup

from auditor.model import ChangedFile, Evidence, Request
from auditor.output import html
from auditor.output.view import View
from tests.output.samples import (
    CLEAN,
    EDIT,
    ERROR,
    FAILED_RUN,
    MARKUP,
    PASSED_RUN,
    SESSION,
    TRUE,
    UNREADABLE,
    report,
    session_saying,
)

COMMIT = Evidence(125, "run", "git commit -m wip", "[main 1a2b3c4] wip", "passed")
MORE_EDITS = (Evidence(60, "edit", "shop/tax.py"), Evidence(70, "edit", "shop/rates.py"))
WORK = SESSION._replace(
    project="C:\\code\\shop",
    model="model-one",
    started="2026-03-04T10:00:00Z",
    requests=tuple(Request(*pair) for pair in ((1, "Add tax"), (50, "Round up"), (200, "修复折扣"), (300, "Thanks"))),
    timeline=(*MORE_EDITS, PASSED_RUN, EDIT, COMMIT, FAILED_RUN),
    files=(
        ChangedFile("shop/tax.py", "static", MORE_EDITS[0], PASSED_RUN),
        ChangedFile(EDIT.text, "failed", EDIT, FAILED_RUN),
    ),
)
QUIET_FLAGS = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs Chromium")
    from playwright.sync_api import sync_playwright

    environment = {"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": "/usr/bin:/bin"}
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_FLAGS, env=environment)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report offline. The test fails if the page logs an error or asks for another file."""
    complaints, pages = [], []

    def show(text, **context):
        file = tmp_path / "report.html"
        file.write_text(text, encoding="utf-8")
        pages.append(page := browser.new_page(offline=True, **context))
        page.on("pageerror", complaints.append)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("request", lambda request: request.url.startswith(file.as_uri()) or complaints.append(request.url))
        page.goto(file.as_uri())
        return page

    yield show
    for page in pages:
        page.close()
    assert not complaints


def test_sessions_are_ranked_by_what_needs_attention(show):
    page = show(report("html", CLEAN, UNREADABLE, SESSION))
    assert page.locator("h2").all_inner_texts() == ["Could not be read", "session.jsonl", "clean.jsonl"]
    assert page.title() == "Transcript audit: 2 problems"


def test_choosing_a_claim_shows_its_run_and_the_edit_that_outdated_it(show):
    page = show(report("html", SESSION))
    page.click(".marks .stale")
    shown = page.inner_text(".entry.chosen")
    assert all(part in shown for part in ("mypy shop", "Success: no issues", "shop/cart.py", "in a commit message"))
    assert [mark.get_attribute("data-line") for mark in page.locator(".marks .chosen").all()] == ["100", "120", "130"]


def test_a_suggested_command_is_set_as_code(show):
    assert "pytest -q" in show(report("html", SESSION)).locator("dd code").all_inner_texts()


def test_a_session_is_named_by_its_project_and_first_request(show):
    page = show(report("html", WORK))
    assert page.inner_text("h2") == "shop · Add tax"
    assert page.inner_text(".about") == "2026-03-04 · claude-code · model-one · session.jsonl"
    assert page.locator(".turn .request").all_text_contents() == ["Add tax", "Round up", "修复折扣", "Thanks"]
    assert "修复折扣" in page.inner_text("#f-ccc")


def test_the_table_of_files_starts_with_the_worst(show):
    rows = show(report("html", WORK)).locator(".file").all_inner_texts()
    assert [" ".join(row.split()) for row in rows] == [
        "shop/cart.py line 120 failed pytest -q | tail -3 line 209",
        "shop/tax.py line 60 static checks only mypy shop line 100",
    ]


def test_a_filter_opens_all_that_it_matches_and_survives_a_reload(show):
    page = show(report("html", WORK, CLEAN))
    page.click("#filter .supported")
    page.reload()
    assert page.locator(".row:visible .reason:visible").all_text_contents() == ["the check passed"] * 2
    assert page.locator(".row:visible").count() == 2
    page.click("#filter .stale")
    assert page.locator(".session:visible").count() == 1
    page.click("#filter .stale")
    assert page.locator(".session:visible").count() == 2


@pytest.mark.parametrize(
    ("words", "shown"),
    [("1A2B3C4 wip", ["git commit -m wip"]), ("折扣", ["All 42 tests pass.", "pytest -q | tail -3"]), ("zebra", [])],
)
def test_search(show, words, shown):
    page = show(report("html", WORK, CLEAN))
    page.fill("#search", words)
    page.reload()
    assert page.locator(".row:visible .title").all_text_contents() == shown
    assert page.is_visible("#nothing") == (not shown)


@pytest.mark.parametrize(
    "target", ["#f-ddd", ".session:has-text('clean.jsonl')", ".entry[data-state=supported] >> nth=-1"]
)
def test_a_link_still_leads_there_in_a_later_report(show, target):
    link = show(report("html", WORK, CLEAN)).locator(target).locator(".link").first.get_attribute("href")
    page = show(report("html", session_saying("new"), WORK, CLEAN))
    page.goto(page.url + link)
    page.reload()
    assert page.is_visible(f"{target} >> xpath=self::*[@open]")


def test_the_id_of_a_folded_finding_leads_to_the_one_that_is_shown(show):
    page = show(report("html", WORK))
    page.goto(page.url + "#f-bbb")
    page.wait_for_selector("#f-aaa.chosen")
    assert page.is_visible("#f-aaa .reason")


def test_a_resolved_claim_looks_resolved_and_is_no_problem(show):
    resolved = ERROR._replace(level="note", resolved=True, lowered="resolved")
    page = show(report("html", SESSION._replace(claims=(ERROR.claim,), findings=(resolved,))))
    assert page.title() == "Transcript audit: no problems found"
    assert page.locator(".entry .badge, #filter button:visible").all_inner_texts() == ["All", "resolved 1", "resolved"]
    assert page.locator(".marks .contradicted").count() == 0


def test_only_a_check_wears_a_tick_and_choosing_a_run_shows_its_output(show):
    page = show(report("html", WORK))
    assert [mark.get_attribute("data-line") for mark in page.locator(".marks .passed").all()] == ["100"]
    page.click(".marks [data-line='125']")
    assert page.inner_text(".row.chosen pre") == "[main 1a2b3c4] wip"


def test_merged_edits_can_be_opened(show):
    page = show(report("html", WORK))
    page.click(".marks [data-line='60']")
    assert page.locator(".row.chosen dd:visible").all_inner_texts() == ["shop/tax.py", "shop/rates.py"]


def test_the_keyboard(show):
    page = show(report("html", SESSION))
    page.focus(".marks [tabindex='0']")
    for _ in range(2):
        page.keyboard.press("ArrowRight")
    assert "Types are clean" in page.inner_text(".caption")
    page.keyboard.press("Enter")
    assert "the check passed" in page.inner_text(".entry.chosen")
    for key in "jjk":
        page.keyboard.press(key)
    assert "All 42 tests pass" in page.inner_text(":focus")
    page.keyboard.type("/jk")
    assert page.input_value("#search") == "jk"


@pytest.mark.parametrize(("scheme", "paper"), [("light", "rgb(245, 246, 248)"), ("dark", "rgb(15, 19, 24)")])
@pytest.mark.parametrize("language", ["en", "zh"])
def test_it_fits_a_phone(show, scheme, paper, language):
    text = report("html", session_saying("x" * 300), WORK, language=language)
    page = show(text, color_scheme=scheme, viewport={"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == paper
    assert page.get_attribute("html", "lang").startswith(language)


def test_log_text_stays_text(show):
    page = show(report("html", session_saying(MARKUP + '" onclick="x" \'')))
    assert page.locator("img, a:not([href^='#']), [onclick]").count() == 0
    assert page.locator("script").count() == 1
    assert "<script>document.title='ran'</script>" in page.inner_text("pre")


def test_evidence_can_be_read_without_scripts(show):
    page = show(report("html", SESSION), java_script_enabled=False)
    page.click("text=Types are clean.")
    assert "mypy shop" in page.inner_text(".entry[data-state=supported]")


def test_a_huge_session_is_cut_but_keeps_its_problems():
    run = Evidence(1, "run", "测" * 300, "测" * 600, "passed")
    claims = [TRUE._replace(line=line, evidence=(run,)) for line in range(5_000)]
    timeline = [Evidence(line, "run" if line % 2 else "edit", "x" * 300) for line in range(20_000)]
    text = report("html", SESSION._replace(claims=(*claims, *SESSION.claims), timeline=tuple(timeline)))
    assert len(text.encode()) < 5_000_000
    assert "All 42 tests pass" in text
    assert "more left out for size" in text
    assert "earlier runs and edits" in text


def test_many_sessions_are_cut_but_counted():
    text = report("html", *[CLEAN] * html.MOST_SESSIONS, SESSION)
    assert "501 logs" in text
    assert "All 42 tests pass" in text
    assert "1 more sessions, with 0 problems" in text


def test_long_sessions_leave_room_for_the_problems_of_later_ones(monkeypatch):
    monkeypatch.setattr(html, "BYTE_LIMIT", 200_000)
    long = SESSION._replace(claims=(*SESSION.claims, *(TRUE._replace(line=line) for line in range(100))))
    assert report("html", *[long] * 20).count("the last test run failed") == 20


def test_the_chart_slot():
    assert '<section id="chart"><svg/>' in "".join(html.render([CLEAN], View(), chart=Markup("<svg/>")))
