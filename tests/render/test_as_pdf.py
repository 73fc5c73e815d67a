"""The PDF, read back; and what all the formats have in common."""

import io
import json
import random
import re
import subprocess
import sys

import docx
import lxml.html
import pypdfium2
import pytest
from markdown_it import MarkdownIt
from support.sample_report import board_report, cite, full_report, sentence

from copydesk.documents.locator import Locator
from copydesk.errors import ConfigError
from copydesk.render.html import to_html
from copydesk.render.markdown import to_markdown
from copydesk.render.pdf import to_pdf
from copydesk.render.word import to_docx
from copydesk.report.content import Section

NO_FONT = "\U0003fffd"  # a code point that Unicode has not assigned
FREE_TEXT = (
    "# Plan\n\n## Steps\n\nBe **bold**, `now`.\n\n- one\n  - inner\n\n|a|b|\n|-|-|\n|x|2|\n\n> Said.\n\n```\nx = 1\n```"
)


def pages(pdf):
    """Each page's text, less its footer and whatever strays into the side margins."""
    return [
        page.get_textpage().get_text_bounded(66, 55, page.get_width() - 66, page.get_height())
        for page in pypdfium2.PdfDocument(pdf)
    ]


def letters(text):
    return re.sub(r"\W|\x02", "", text)


@pytest.mark.parametrize(
    "report",
    [board_report("vi"), full_report(sections=full_report().sections[1:]), None],
    ids=["board", "full", "free"],
)
def test_the_four_formats_hold_the_same_text(report):
    if report:  # a split table repeats its first column, and only a PDF's chart has text to find
        report = report.model_copy(deep=True)
        for section in report.sections:
            section.tables = [
                each.model_copy(update={"chart": None}) for each in section.tables if not each.headers[9:]
            ]
    text = to_markdown(report) if report else FREE_TEXT
    markdown = letters(lxml.html.fromstring(MarkdownIt("js-default").render(text)).text_content())
    page = lxml.html.fromstring(to_html(report, text, "Why?")).find(".//main")
    word = docx.Document(io.BytesIO(to_docx(report, text))).element.xpath("//w:t/text()")
    assert letters(page.text_content()) == markdown
    assert letters("".join(word)) == markdown
    assert letters(re.sub(r"(?m)^\d\. ", "", "\n".join(pages(to_pdf(report, text))))) == markdown


def test_it_has_bookmarks_page_numbers_links_and_charts_and_names_no_one():
    file = to_pdf(board_report(), "")
    pdf = pypdfium2.PdfDocument(file)
    titles = [each.get_title() for each in pdf.get_toc()]
    assert (titles[0], titles[-1]) == ("Growth", "Sources")
    first = pdf[0].get_textpage().get_text_range()
    assert f"1 / {len(pdf)}" in first and "40,000" in first  # a figure on a chart's axis
    link = pypdfium2.raw.FPDFLink_GetLinkAtPoint(pdf[0], *pdf[0].get_textpage().get_charbox(first.index("[1]") + 1)[:2])
    leads_to = pypdfium2.raw.FPDFDest_GetDestPageIndex(pdf, pypdfium2.raw.FPDFLink_GetDest(pdf, link))
    assert "northgate-2024.pdf, page 41" in pages(file)[leads_to]
    about = pdf.get_metadata_dict(skip_empty=True)
    assert set(about) == {"Title", "Creator"} and about["Title"] == "Northgate and Lotus compared"
    assert file == to_pdf(board_report(), "")


def test_text_is_never_markup():
    text = '#read("report.typ") $x^2$ *a* _b_ <c> @d `e` // f \\ ] -- "g"'
    said = Section(heading=text, sentences=[sentence(text, "supported", 1)])
    report = full_report(title=text, sections=[said], citations=[cite(1, text, Locator(), text)], disagreements=[])
    assert "".join(pages(to_pdf(report, ""))[0].split()).count(text.replace(" ", "")) == 5


@pytest.mark.parametrize("seed", range(6))
def test_no_table_or_long_word_is_cut_off(seed):
    chance = random.Random(seed)
    columns, rows = chance.choice([2, 7, 12, 25]), chance.choice([2, 9])
    makers = [chance.choice(["{}9,999.99", "{}", "some words {} in a cell", "W{}" + "W" * 60]) for _ in range(columns)]
    cells = [[make.format(f"r{row}c{at}x") for at, make in enumerate(makers)] for row in range(rows + 1)]
    lines = ["|" + "|".join(row) + "|" for row in [cells[0], ["-"] * columns, *cells[1:]]]
    long_word = "0f" * 150
    shown = letters("".join(pages(to_pdf(None, "\n".join([long_word, "", *lines, "", f"- `{long_word}`"])))))
    assert [cell for row in cells for cell in row if letters(cell) not in shown] == []
    assert shown.count(long_word) == 2


def test_a_long_table_repeats_its_header_and_a_tall_row_runs_on():
    rows = "".join(f"|Row {number}|{number}|\n" for number in range(60)) + f"|Last|{'word ' * 2000}end|"
    shown = pages(to_pdf(None, f"|Branch|Sales|\n|-|-|\n{rows}"))
    assert len(shown) > 2 and all("Branch Sales" in page for page in shown)
    assert "".join(shown).count("word") == 2000


def test_deep_lists_and_overlong_links_are_printed():
    deep = "".join(f"{'  ' * level}- level{level}x\n" for level in range(30))
    shown = letters("".join(pages(to_pdf(None, f"{deep}\n[far](https://example.com/{'z' * 9000})"))))
    assert "level29x" in shown and shown.count("z") == 9000


def test_vietnamese_needs_no_installed_font():
    script = """if True:
        import functools, sys, typst
        typst.Fonts = functools.partial(typst.Fonts, include_system_fonts=False)
        from copydesk.render.pdf import to_pdf
        sys.stdout.buffer.write(to_pdf(None, sys.stdin.buffer.read().decode(), warn=sys.exit))
    """
    text = "Nguyễn Thị Hưởng đã ký Ở ĐẶNG XÁ 5 ₫"
    given = f"{text}\n\n**{text}**\n\n*{text}*".encode()
    pdf = subprocess.run([sys.executable, "-c", script], input=given, capture_output=True, check=True).stdout
    assert letters(pages(pdf)[0]).count(letters(text)) == 3


def test_a_character_with_no_font_is_spelt_out_and_reported():
    notes = []
    assert "The sign <U+3FFFD> is new." in pages(to_pdf(None, f"The sign {NO_FONT} is new.", warn=notes.append))[0]
    assert len(notes) == 1 and "no font for" in notes[0]
    with pytest.raises(ConfigError, match="Install a font"):
        to_pdf(None, NO_FONT * 40)


@pytest.fixture
def free_crew(crew, provider):
    def write(reply, **more):
        provider.respond = lambda received: reply
        return crew("write:\n  description: Write on {topic}.\n  expected_output: Text.\n  agent: writer", **more)

    return write


def test_a_crew_with_free_text_gets_a_pdf(free_crew, cli, tmp_path):
    assert (
        cli("run", "--topic", "Plans", "--config", free_crew(FREE_TEXT), "--format", "pdf", "--output", "out").code == 0
    )
    assert "Be bold" in pages((tmp_path / "out/report.pdf").read_bytes())[0]


def test_a_pdf_that_cannot_be_made_does_not_lose_the_run(free_crew, cli, tmp_path):
    result = cli("run", "--topic", "Plans", "--config", free_crew(NO_FONT * 40), "--format", "pdf", "--output", "out")
    assert result.code == 0 and "report.pdf could not be made" in result.err
    assert [file.name for file in sorted(tmp_path.glob("out/report.*"))] == ["report.html", "report.md"]
    summary = json.loads((tmp_path / "out/run.json").read_text())
    assert summary["status"] == "done" and "report.pdf could not be made" in summary["notes"][-1]


def test_the_crews_reference_file_is_found_beside_its_yaml(free_crew, cli, tmp_path):
    config, reference = free_crew("Text.", crew="report:\n  reference_docx: firm.docx"), docx.Document()
    reference.sections[0].header.paragraphs[0].text = "Acme Ltd"
    reference.save(config / "firm.docx")
    assert cli("run", "--topic", "Plans", "--config", config, "--format", "docx", "--output", "out").code == 0
    assert docx.Document(tmp_path / "out/report.docx").sections[0].header.paragraphs[0].text == "Acme Ltd"
