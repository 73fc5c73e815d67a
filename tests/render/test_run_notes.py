"""What went wrong in a run is on its run.html, in the report's language."""

import re
from contextlib import suppress
from pathlib import Path

import pytest
from lxml import html
from support.fake_provider import Answer, Failure
from support.fake_roles import cast, reviewer

import copydesk
from copydesk.errors import CopydeskError

QUESTION = "Doanh thu của các chi nhánh trong quý này thế nào?"
ENGLISH = re.compile(r"(?i)\b(?:the|its?|and|for|of|has|is|no|not|or|run|try|check|gave|write|review\w*|edited)\b")


@pytest.fixture(autouse=True)
def documents(isolated):
    Path("knowledge").mkdir()
    Path("knowledge/q4.md").write_text("Doanh thu quý 4 đạt 12 tỷ đồng. Chi nhánh Huế mở cửa vào tháng 10.")
    Path("knowledge/hỏng.pdf").write_text("%PDF-1.7")


def planner(received):
    sections = [{"heading": name, "question": f"{name}?", "queries": [name]} for name in ("Doanh thu", "Chi nhánh")]
    return {"language": "vi", "sections": sections}


def said(selector):
    return [each.text_content() for each in html.parse("out/run.html").xpath(selector)]


def stop_at_the_answer(provider, reply):
    """Every section is finished before the reviewer of the opening answer gets this reply."""
    reviews = []

    def review(received):
        reviews.append(received)
        return reply if len(reviews) > 2 else reviewer(received)

    provider.respond = cast(planner=planner, reviewer=review)
    with suppress(CopydeskError):
        copydesk.run(QUESTION, output="out", concurrency=1)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Failure(401, "X"), "từ chối khóa"),
        (Failure(402, "X"), "đã hết tiền"),
        (Failure(429, "X", headers={"Retry-After": 99999}), "giới hạn thời gian"),
        (Answer("X", usage={"completion_tokens": 700_000}), "có thể vượt giới hạn"),
    ],
    ids=["key", "credit", "time", "limit"],
)
def test_why_a_run_stopped(provider, reply, words):
    stop_at_the_answer(provider, reply)
    (error,) = said("//section[@id='run']/p[@class='notice']")
    assert words in error and not ENGLISH.search(error)


def test_a_failed_step_and_a_changed_document_are_noted_but_not_sent(provider):
    stop_at_the_answer(provider, Failure(401, "X"))
    Path("knowledge/q4.md").write_text("Doanh thu quý 4 đạt 13 tỷ đồng. Chi nhánh Huế mở cửa vào tháng 11.")
    provider.respond = cast(planner=planner, researcher=lambda received: "?", writer=lambda received: "?")
    copydesk.resume("out")
    notes = " ".join(said("//ul[contains(@class, 'notes')]/li"))
    assert "đã sửa: q4.md" in notes and "'tra cứu' không có phản hồi dùng được" in notes and "hỏng.pdf" not in notes
    assert not ENGLISH.search(notes)
    assert "đã sửa" not in Path("out/report.html").read_text()
