"""The report's page, in a real browser."""

import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import sync_playwright
from support.sample_report import PLANTED, cite, full_report, journal_events, sentence

from copydesk.documents.locator import Locator
from copydesk.render.html import to_run_html
from copydesk.report.content import Section
from copydesk.runs.usage import usage

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
MARKUP = '"></title></script><img src="x.png"><script>document.title="ran"</script>{{ 7 * 7 }}'


def html(report, text="", events=None, **summary):
    events = journal_events() if events is None else events
    return to_run_html(report, text, {"status": "done", "question": "Why?", "usage": usage(events), **summary}, events)


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page, and afterwards insists that it loaded nothing else and that the browser had no complaint."""
    path, requests, complaints = tmp_path / "report.html", set(), []

    def open_page(text, width=1280, **options):
        path.write_text(text, encoding="utf-8")
        page = browser.new_page(viewport={"width": width, "height": 720}, offline=True, **options)
        page.on("request", lambda request: requests.add(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.goto(path.as_uri())
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert (requests, complaints) == ({path.as_uri()}, [])


@pytest.mark.parametrize("width", [340, 1280])
def test_choosing_a_citation_shows_its_passage_with_the_words_marked(visit, width):
    report = full_report(unused_files=["long_name" * 30])
    report.citations[2] = cite(3, "visits.pptx", Locator(slide=5), "Queues were long.", before="Far above. " * 400)
    page = visit(html(report), width)
    page.get_by_text("[1]").first.click()
    assert "finance/q4_review.pdf, page 2" in page.inner_text("#passage")
    assert "The year ended well." in page.inner_text("#passage")
    assert page.inner_text("#passage mark") == "Revenue was 8.4 billion dong, against 7.5 billion."
    page.locator(".inference").get_by_text("[3]").click()
    assert "Inference" in page.inner_text("#passage footer")
    assert 0 < page.locator("#passage mark").bounding_box()["y"] < 700
    page.keyboard.press("Escape")
    assert not page.is_visible("#passage")
    for view in ("#report", "#run"):
        page.click(f"nav a[href='{view}']")
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_without_scripts_a_citation_still_leads_to_its_passage(visit):
    page = visit(html(full_report()), java_script_enabled=False)
    assert "The year ended well." not in page.inner_text("#source-1")
    page.get_by_text("[1]").first.click()
    assert "The year ended well." in page.inner_text("#source-1")


def test_paper_has_the_report_and_its_sources_and_no_controls(visit):
    page = visit(html(full_report(language="vi")))
    page.get_by_text("[1]").first.click()
    page.emulate_media(media="print")
    assert [page.is_visible(part) for part in ("#source-5", "nav", "#passage", "#run")] == [True, False, False, False]
    assert page.get_attribute("html", "lang") == "vi"
    assert page.inner_text(".inference .tag") == "suy luận"


def test_the_second_view_shows_the_tasks_the_reviews_and_the_cost(visit):
    page = visit(html(full_report(), currency={"code": "VND", "per_usd": "25000"}, changes=["staff.md changed"]))
    page.get_by_role("link", name="How it was made").click()
    assert not page.is_visible("#report")
    assert page.locator(".lane b").all_inner_texts() == ["plan", "write[2]", "write[10]"]
    assert (page.inner_text("del").strip(), page.inner_text("ins").strip()) == ("all", "two")
    assert page.inner_text("tr:has-text('reviewer')").split("\t") == ["reviewer", "1", "1,200", "$0.004 (100 VND)"]
    assert "staff.md changed" in page.inner_text("#run")


def test_text_from_documents_and_models_stays_text(visit):
    report = full_report(
        question=MARKUP,
        sections=[Section(heading=MARKUP, sentences=[sentence(MARKUP, "supported", 1, working=MARKUP)])],
        citations=[cite(1, MARKUP, Locator(section=MARKUP), MARKUP, MARKUP, MARKUP)],
        disagreements=[],
    )
    page = visit(
        html(report, events=journal_events(MARKUP), status="failed", error=MARKUP, unresolved={MARKUP: [MARKUP]})
    )
    page.get_by_text("[1]").first.click()
    assert page.title() == page.inner_text("#passage mark") == MARKUP
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)


def test_another_crews_markdown_is_rendered_without_html_images_or_script_links(visit):
    text = f"# Plan\n\n**Go** {MARKUP}\n\n![i](x.png) [a](javascript:alert(1)) [b](file:///x) [c](https://example.com)"
    page = visit(html(None, text))
    assert (page.inner_text("#report h1"), page.inner_text("strong")) == ("Plan", "Go")
    assert [link.get_attribute("href") for link in page.locator("main a").all()] == ["https://example.com"]
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)


def test_neither_the_planted_sentence_nor_a_removed_one_is_in_the_file():
    text = html(full_report())
    assert "Start from Branches" in text
    assert PLANTED not in text
    assert "close in March" not in text


def test_a_run_that_failed_at_once_says_so():
    assert "Status: failed.</b> The key was refused." in html(
        None, events=[], status="failed", error="The key was refused."
    )


def test_the_night_before_a_resume_is_not_counted_as_work():
    events = journal_events()
    resumed = [*events[:5], *(replace(event, at=event.at + 40_000) for event in events[5:])]
    assert "<dd>14.0 s</dd>" in html(None, events=resumed)
