import shutil

import pytest
from markupsafe import Markup

from auditor.model import Evidence
from auditor.output import html
from auditor.output.view import View
from tests.output.samples import CLEAN, MARKUP, SESSION, TRUE, UNREADABLE, report, session_saying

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
        page.on("request", lambda request: request.url == file.as_uri() or complaints.append(request.url))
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


def test_the_filter(show):
    page = show(report("html", SESSION, CLEAN))
    page.click("#filter .stale")
    assert page.locator(".entry:visible .title").all_text_contents() == ["mypy passes"]
    assert page.locator(".session:visible").count() == 1
    page.click("#filter .stale")
    assert page.locator(".session:visible").count() == 2


def test_the_keyboard(show):
    page = show(report("html", SESSION))
    page.focus(".marks [tabindex='0']")
    page.keyboard.press("ArrowRight")
    assert "Types are clean" in page.inner_text(".caption")
    page.keyboard.press("Enter")
    assert "the check passed" in page.inner_text(".entry.chosen")
    for key in "jjk":
        page.keyboard.press(key)
    assert "All 42 tests pass" in page.inner_text(":focus")


@pytest.mark.parametrize(("scheme", "paper"), [("light", "rgb(245, 246, 248)"), ("dark", "rgb(15, 19, 24)")])
@pytest.mark.parametrize("language", ["en", "zh"])
def test_it_fits_a_phone(show, scheme, paper, language):
    text = report("html", session_saying("x" * 300), SESSION, language=language)
    page = show(text, color_scheme=scheme, viewport={"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == paper
    assert page.get_attribute("html", "lang").startswith(language)


def test_log_text_stays_text(show):
    page = show(report("html", session_saying(MARKUP + '" onclick="x" \'')))
    assert page.locator("img, a, [onclick]").count() == 0
    assert page.locator("script").count() == 1
    assert "<script>document.title='ran'</script>" in page.inner_text("pre")


def test_evidence_can_be_read_without_scripts(show):
    page = show(report("html", SESSION), java_script_enabled=False)
    page.click("text=Types are clean.")
    assert "mypy shop" in page.inner_text(".entry[data-verdict=supported]")


def test_a_huge_session_is_cut_but_keeps_its_problems():
    run = Evidence(1, "run", "测" * 300, "测" * 600, "passed")
    claims = [TRUE._replace(line=line, evidence=(run,)) for line in range(5_000)]
    timeline = [Evidence(line, "run" if line % 2 else "edit", "x" * 300) for line in range(20_000)]
    text = report("html", SESSION._replace(claims=(*claims, *SESSION.claims), timeline=tuple(timeline)))
    assert len(text.encode()) < 5_000_000
    assert "All 42 tests pass" in text
    assert "more left out for size" in text
    assert "earlier marks" in text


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
