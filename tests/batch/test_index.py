"""A batch's summary.csv and index.html, the latter in a real browser."""

import json
import shutil
from pathlib import Path

import pytest
from support import ROOT
from support.browser import browser  # noqa: F401
from support.fake_roles import cast, competent, reviewer
from test_batch import TASKS, no_server, rows_file, summary  # noqa: F401

from copydesk.batch.answers import batch_wording
from copydesk.batch.outcome import BatchOutcome, RowResult
from copydesk.batch.rows import InputRow, Sheet
from copydesk.batch.summary import write_summary

MARKUP = '"></td></script><img src="x.png"><script>document.title="ran"</script>{{ 7 * 7 }}'
NOTES = "# Rent\n\nThe rent rose to $900 in March. The lease ends in May. Lan pays the rent, and Minh keeps the books."


@pytest.fixture
def visit(browser):  # noqa: F811
    """Opens the index of these rows, and afterwards insists that it loaded nothing and that nothing complained."""
    complaints, requests = [], set()

    def open_page(header, rows, language="en", width=1280, **options):
        lines = [
            RowResult(InputRow(number, cells, f"row-{number}"), status, "", answer, number / 1000, "report.md")
            for number, (status, answer, *cells) in enumerate(rows, 2)
        ]
        sheet = Sheet(header, [line.row for line in lines], inputs=[0])
        write_summary(Path.cwd(), "rows.csv", sheet, BatchOutcome(lines, batch_wording(language), None, 0))
        page = browser.new_page(viewport={"width": width, "height": 720}, offline=True, **options)
        page.on("request", lambda request: requests.add(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.goto(Path("index.html").resolve().as_uri())
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert len(requests) == 1 and not complaints


def shown(page):
    return page.locator("td.input:visible").all_text_contents()


def test_each_way_to_have_no_answer_is_told_from_the_others(cli, provider):
    Path("knowledge").mkdir()
    Path("knowledge/rent.md").write_text(NOTES)
    casts = {
        "zebras": cast(researcher=lambda received: {"picks": []}),
        "silence": cast(writer=lambda received: competent(received) | {"sentences": []}),
        "gullible": cast(reviewer=lambda received: reviewer(received, lambda *_: True)),
    }
    provider.respond = lambda r: next((play for word, play in casts.items() if word in r.text), competent)(r)
    Path("rows.csv").write_text(
        "topic,owner\n" + "".join(f"What is the rent{w}?,Lan\n" for w in ["", *map(" {}".format, casts)])
    )
    assert cli("batch", "rows.csv", "--output", "out").code == 0
    answered, uncovered, unwritten, untrusted = lines = summary()
    assert list(answered) == ["row", "status", "note", "answer", "topic", "owner", "cost_usd", "report"]
    assert [line["status"] for line in lines] == ["done", "not covered", "nothing written", "reviewer not trusted"]
    assert "$900" in answered["answer"] and not answered["note"] and not uncovered["answer"]
    assert "writer gave nothing" in unwritten["note"] and "reviewer was not trusted" in untrusted["note"]
    assert untrusted["answer"].startswith("(Under: Rent) “")
    page = Path("out/index.html").read_text(encoding="utf-8")
    assert "$900" in page and all(line["note"].replace("'", "&#39;") in page for line in lines)

    Path("rows.csv").write_text("topic\nNgựa vằn sống được bao lâu?\n", encoding="utf-8")
    assert cli("batch", "rows.csv", "--output", "digest", "--quotes-only").code == 0
    assert summary("digest")[0]["status"] == "no words matched"
    page = Path("digest/index.html").read_text(encoding="utf-8")
    assert '<html lang="vi">' in page and "không khớp từ nào" in page and "Câu trả lời" in page

    cli("batch", "rows.csv", "--output", "short", "--max-tokens", 10)
    assert "có thể vượt giới hạn" in summary("short")[0]["note"]


def test_a_row_of_format_1_has_its_answer_and_its_cause(cli, provider):
    provider.respond = competent
    shutil.copytree(ROOT / "tests/released/format1", Path.cwd(), dirs_exist_ok=True)
    shutil.unpack_archive("stored.zip")
    (stored,) = Path("runs/killed-batch").glob("how-did-revenue-do-*/run.json")
    Path("rows.csv").write_text("topic\nHow did revenue do?\n")
    run = json.loads(stored.read_bytes())

    def line(**changes):
        stored.write_text(json.dumps(run | {"report": run["report"] | changes}))
        assert cli("batch", "rows.csv", "--words", 200, "--output", "runs/killed-batch").code == 0
        return summary("runs/killed-batch")[0]

    assert run["report"]["sections"][0]["sentences"][0]["text"] in line()["answer"]
    assert line(sections=[], removed=[])["status"] == "nothing written"
    assert line(sections=[], removed=[], has_evidence=False, digest=True)["status"] == "no words matched"
    assert not provider.requests


def test_a_plain_crews_answer_is_its_last_output_without_markup(cli, crew, provider):
    crew(TASKS)
    rows_file("A", "B")
    replies = {"A": "# Kết quả\n\nDoanh thu **tăng** 5%.\n\n- một\n- hai\n\n|a|b|\n|-|-|\n|1|2|", "B": '{"a_*": "*b_"}'}
    provider.respond = lambda received: replies["A" if "on A." in received.text else "B"]
    assert cli("batch", "rows.csv", "--output", "out").code == 0
    assert [line["answer"] for line in summary()] == [
        "Kết quả\nDoanh thu tăng 5%.\n• một\n• hai\na; b\n1; 2",
        replies["B"],
    ]


def test_the_keyboard_sorts_numbers_as_numbers_and_filters_without_accents(visit):
    page = visit(
        ["Chi nhánh", "Doanh thu", "Ngày"],
        [
            ("done", "Lãi 10 tỷ.", "Đà Nẵng", "1.200,5", "15/01/2026"),
            ("not covered", "", "Huế", "", "02/03/2025"),
            ("done", "Lãi 9 tỷ.", "Vinh", "-30", "01/12/2026"),
            ("failed", "", "Dĩ An", "950", "chưa rõ"),
        ],
        "vi",
    )
    for name, order in [
        ("Doanh thu", ["Vinh", "Dĩ An", "Đà Nẵng", "Huế"]),
        ("Doanh thu", ["Đà Nẵng", "Dĩ An", "Vinh", "Huế"]),
        ("Ngày", ["Huế", "Đà Nẵng", "Vinh", "Dĩ An"]),
        ("Câu trả lời", ["Vinh", "Đà Nẵng", "Huế", "Dĩ An"]),
        ("Chi nhánh", ["Dĩ An", "Đà Nẵng", "Huế", "Vinh"]),
    ]:
        page.get_by_role("button", name=name).press("Enter")
        assert shown(page) == order and page.locator("th[aria-sort]").text_content().strip() == name
    page.get_by_role("searchbox").press_sequentially("da NANG")
    assert shown(page) == ["Đà Nẵng"]
    page.get_by_role("searchbox").fill("")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    assert shown(page) == ["Đà Nẵng", "Vinh"] and page.locator("output").text_content() == "Đang hiện 2 trong 2 hàng"


def test_on_a_dark_phone_text_stays_text_and_nothing_is_wider_than_the_screen(visit):
    rows = [("done", MARKUP, MARKUP, "x" * 400), ("done", "b", "a", "")]
    page = visit([MARKUP, "Note"], rows, width=360, color_scheme="dark", has_touch=True)
    assert page.title() == "rows.csv" and page.locator(".answer p").first.text_content() == MARKUP
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(23, 25, 28)"
    page.get_by_role("button", name="Cost").tap()
    page.get_by_role("button", name="Cost").tap()
    assert shown(page) == ["a", MARKUP]


def test_of_many_rows_only_the_first_are_laid_out_and_all_are_searched(visit):
    page = visit(["n"], [("done", f"Answer n{number}.", str(number)) for number in range(1000)])
    assert len(shown(page)) == 100
    page.get_by_role("button", name="Show more").click()
    assert len(shown(page)) == 200
    page.get_by_role("searchbox").fill("answer n999")
    assert shown(page) == ["999"]
