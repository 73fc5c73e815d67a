"""The report's page, in a real browser."""

from dataclasses import replace

import pytest
from support.sample_report import PLANTED, board_report, cite, full_report, journal_events, sentence

from copydesk.documents.locator import Locator
from copydesk.render.html import to_html, to_run_html
from copydesk.report.content import Section
from copydesk.runs.usage import usage

MARKUP = '"></title></script><img src="x.png"><script>document.title="ran"</script>{{ 7 * 7 }}'


def html(report, text="", events=None, **summary):
    events = journal_events() if events is None else events
    return to_run_html(report, text, {"status": "done", "question": "Why?", "usage": usage(events), **summary}, events)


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
    assert "Inference" in page.inner_text("#passage footer:visible")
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
    assert page.inner_text(".inference .tag") == "(suy luận)"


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
        title=MARKUP,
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


def test_the_author_sees_what_was_removed_and_why_but_not_the_planted_sentence():
    text = html(full_report())
    assert "Start from Branches" in text
    assert PLANTED not in text
    assert "close in March.”</b> No passage says so." in text


def test_a_run_that_failed_at_once_says_so():
    assert "Status: failed.</b> The key was refused." in html(
        None, events=[], status="failed", error="The key was refused."
    )


def test_the_night_before_a_resume_is_not_counted_as_work():
    events = journal_events()
    resumed = [*events[:5], *(replace(event, at=event.at + 40_000) for event in events[5:])]
    assert "<dd>14.0 s</dd>" in html(None, events=resumed)


def test_thousands_of_files_take_a_few_lines():
    names = [f"f{number}.pdf" for number in range(5000)]
    unreadable = {**dict.fromkeys(names, "is a scan"), "last.pdf": "needs a password"}
    text = html(full_report(unused_files=names, unreadable_files=unreadable))
    assert "f19.pdf, and 4,980 more" in text and "f20.pdf" not in text
    assert "last.pdf:</b> needs a password" in text


def test_a_cell_opens_its_row_and_a_figure_its_calculation(visit):
    page = visit(to_html(board_report(), ""))
    assert page.locator(".table td .cite").count() == 0
    page.get_by_role("link", name="2,140").click()
    assert page.locator("#passage .marked").all_inner_texts() == ["Operating profit", "1,420", "1,688", "2,140"]
    assert "$ millions" in page.inner_text("#passage .context")
    page.locator(".answer").get_by_role("link", name="9.5%").click()
    assert page.inner_text("#passage .formula") == "(51,761 − 47,262) ÷ 47,262 × 100 = 9.5"
    assert page.locator("#passage li").first.inner_text().startswith("Northgate, Revenue, 2024: 51,761")
    page.locator("#passage .cite").first.click()
    assert "northgate-2024.pdf, page 41" in page.inner_text("#passage")
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True, True]


def test_a_shared_mark_shows_the_lines_of_all_its_sentences(visit):
    page = visit(to_html(board_report(), ""))
    page.locator(".answer .cite").first.click()
    assert page.locator(".chosen").count() == 2
    assert page.locator("#passage th.marked").all_inner_texts() == ["Revenue", "Operating profit"]


def test_on_a_phone_back_closes_a_citation_and_marks_can_be_tapped(visit):
    page = visit(to_html(board_report("vi"), ""), 360, has_touch=True, is_mobile=True)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("[...document.querySelectorAll('.scroll')].some(each => each.scrollWidth > 700)")
    boxes = page.evaluate("[...document.querySelectorAll('.cite')].map(each => each.getBoundingClientRect().toJSON())")
    assert min(box["width"] for box in boxes) >= 32 and min(box["height"] for box in boxes) >= 44
    entries = page.evaluate("history.length")
    for close in (page.go_back, page.get_by_role("button").tap, page.go_back):
        page.locator("ol .cite").first.tap()
        page.locator("ol .cite").last.tap()
        place = page.evaluate("scrollY")
        close()
        page.wait_for_selector("#passage", state="hidden")
        while page.evaluate("history.state"):
            page.wait_for_timeout(10)
        assert page.evaluate("scrollY") == place > 0
    assert page.evaluate("history.length") == entries + 1


def test_closing_and_opening_at_once_neither_loses_the_panel_nor_leaves_the_page(visit):
    page = visit(to_html(full_report(), ""))
    page.evaluate("""() => new Promise(resolve => {
        addEventListener("popstate", resolve);
        for (const each of [".cite", "button", ".cite", "button", ".cite"]) document.querySelector(each).click();
    })""")
    assert page.is_visible("#passage")
    page.go_back()
    assert page.is_visible("h1") and not page.is_visible("#passage")


def test_focus_stays_in_an_open_panel_and_then_returns(visit):
    page = visit(to_html(board_report(), ""))
    figure = page.locator("a.figure").first
    figure.press("Enter")
    stops = set()
    for key in ["Tab"] * 5 + ["Shift+Tab"] * 6:
        page.keyboard.press(key)
        stops.add(page.inner_text("#passage :focus"))
    assert {"×", "[2]"} < stops
    page.keyboard.press("Escape")
    assert not page.is_visible("#passage")
    assert figure.evaluate("link => link === document.activeElement")


def test_a_wide_table_prints_whole(visit):
    page = visit(to_html(board_report(), ""), 640)  # the text of an A4 page
    page.emulate_media(media="print")
    printed = page.locator(".table").last
    assert all(f"{112_400 + 3_150 * month:,}" in printed.inner_text() for month in range(12))
    assert page.evaluate("document.documentElement.scrollWidth") <= 640
