"""The Word file, with the default look and with a firm's reference file."""

import io
import zipfile

import docx
import pytest
from docx.enum.section import WD_ORIENTATION
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml.ns import nsdecls
from docx.oxml.parser import parse_xml
from docx.shared import Cm, Pt, RGBColor
from PIL import Image
from support.sample_report import board_report, full_report

from copydesk.errors import ConfigError
from copydesk.render.word import to_docx
from copydesk.render.word.body import add_field

LISTS = "# Plan\n\n## Steps\n\n1. one\n   - inner\n2. two\n\n   more\n\nThen:\n\n3. three\n\nAnd:\n\n1. again"


def word(report, text="", reference=None):
    return docx.Document(io.BytesIO(to_docx(report, text, "Why?", reference)))


def wide_table(rows, columns):
    lines = [[f"H{c}" for c in range(columns)], ["---"] * columns]
    lines += [[f"{r}{c:02},456.78" for c in range(columns)] for r in range(1, rows + 1)]
    return "\n".join("|" + "|".join(line) + "|" for line in lines)


def test_every_link_leads_to_its_source_or_working():
    document = word(board_report())
    links = set(document.element.xpath("//w:hyperlink/@w:anchor"))
    assert links == set(document.element.xpath("//w:bookmarkStart/@w:name"))
    assert links == {"working_1", "working_2", *(f"source_{number}" for number in range(1, 6))}


def test_a_report_has_words_own_styles_tables_pictures_and_language():
    document = word(board_report("vi"))
    styles = {each.text: each.style.name for each in document.paragraphs}
    assert styles["So sánh Bắc Hà và Sen Việt"] == "Title" and styles["Tăng trưởng"] == "Heading 1"
    assert styles["Bảng 1. Doanh thu (tỷ đồng)[1][2]"] == "Caption"
    table = document.tables[0]
    assert [bool(row._tr.xpath("w:trPr/w:tblHeader")) for row in table.rows] == [True, False, False, False]
    assert [cell._tc.xpath(".//w:jc/@w:val") for cell in table.rows[1].cells] == [[], ["right"], ["right"]]
    assert [text[:8] for text in document.element.xpath("//wp:docPr/@descr")] == ["Biểu đồ "] * 2
    assert document.styles.element.xpath("//w:lang/@w:val") == ["vi-VN"]


def test_each_numbered_list_counts_from_its_own_start():
    document = word(None, LISTS)
    numbering, seen = document.part.numbering_part.element, []
    for paragraph in document.paragraphs:
        number = "".join(paragraph._p.xpath(".//w:numId/@w:val"))
        start = "".join(numbering.xpath(f"w:num[@w:numId='{number}']//w:startOverride/@w:val"))
        seen.append((paragraph.style.name, paragraph.text, start, number))
    assert [each[:3] for each in seen if each[0] != "Normal"] == [
        ("Title", "Plan", ""),
        ("Heading 1", "Steps", ""),
        ("List Number", "one", "1"),
        ("List Bullet 2", "inner", ""),
        ("List Number", "two", "1"),
        ("List Continue", "more", ""),
        ("List Number", "three", "3"),
        ("List Number", "again", "1"),
    ]
    assert seen[2][3] == seen[4][3] != seen[-1][3]


@pytest.mark.parametrize(
    ("rows", "columns", "parts", "turns"), [(8, 6, 1, 0), (8, 13, 1, 1), (2, 13, 2, 0), (8, 30, 5, 0)]
)
def test_a_wide_table_turns_the_page_or_is_split(rows, columns, parts, turns):
    document = word(None, f"Before.\n\n{wide_table(rows, columns)}\n\nAfter.")
    pages = [section.orientation for section in document.sections]
    assert (len(document.tables), pages.count(WD_ORIENTATION.LANDSCAPE)) == (parts, turns)
    assert pages[-1] == WD_ORIENTATION.PORTRAIT
    headers = [[cell.text for cell in table.rows[0].cells] for table in document.tables]
    assert [name for each in headers for name in each[1:]] == [f"H{number}" for number in range(1, columns)]
    assert {each[0] for each in headers} == {"H0"}
    assert all(sum(each.width for each in table.columns) < Cm(24.8 if turns else 16.1) for table in document.tables)


def test_free_text_is_marked_with_its_language():
    assert word(None, "Les ventes ont augmenté au quatrième trimestre.").core_properties.language == "fr-FR"


def test_characters_that_xml_refuses_are_dropped():
    text = "a\x00\x0b\x1f\ufffe&#1;b"
    assert word(None, text).paragraphs[1].text.startswith("a ")
    assert word(full_report(title=text)).core_properties.title == "a &#1;b"


def picture(colour):
    file = io.BytesIO()
    Image.new("RGB", (40, 20), colour).save(file, "png")
    return file


@pytest.fixture
def old_report(tmp_path):
    """A firm's last report: a cover, a body on letterhead, a sideways annex, and much that is SECRET."""
    document = docx.Document()
    document.core_properties.author = document.core_properties.keywords = "SECRET"
    document.styles["Heading 1"].font.color.rgb = RGBColor(0xAA, 0, 0)
    document.styles["Heading 1"].style_id = "berschrift1"
    document.styles["Normal"].font.name = "Garamond"
    for name in ("Title", "Caption", "List Number"):
        document.styles[name].delete()
    cover = document.sections[0]
    cover.different_first_page_header_footer = True
    logo = cover.first_page_header.paragraphs[0].add_run().add_picture(picture("red"))
    logo._inline.docPr.set("descr", r"C:\Users\SECRET\logo.png")
    document.add_comment(document.add_paragraph("SECRET").runs, "SECRET", "SECRET")
    document.add_picture(picture("blue"))
    body = document.add_section()
    body.left_margin, body.header.is_linked_to_previous = Cm(4), False
    body.even_page_header.is_linked_to_previous = False
    body.even_page_header.paragraphs[0].text = "SECRET, and never shown"
    header = body.header.paragraphs[0]
    header.add_run("SECRET").font.hidden = True
    for change, text in (("ins", "<w:t>Acme Ltd</w:t>"), ("del", "<w:delText>SECRET</w:delText>")):
        header._p.append(
            parse_xml(f'<w:{change} {nsdecls("w")} w:id="9" w:author="SECRET"><w:r>{text}</w:r></w:{change}>')
        )
    body.footer.is_linked_to_previous = False
    footer = body.footer.paragraphs[0]
    for code, shown in (("TITLE", "SECRET"), ("FILENAME \\p", "SECRET"), ("DOCPROPERTY Company", ", Acme")):
        add_field(footer, code, shown)
    annex = document.add_section()
    annex.page_width, annex.page_height = annex.page_height, annex.page_width
    annex.header.is_linked_to_previous = False
    annex.header.paragraphs[0].text = "SECRET annex"
    document.settings.element.append(parse_xml(f'<w:docVars {nsdecls("w")}><w:docVar w:name="SECRET"/></w:docVars>'))
    document.save(tmp_path / "firm.docx")
    return tmp_path / "firm.docx"


def test_a_reference_gives_its_styles_page_and_letterhead(old_report):
    document = word(None, f"{LISTS}\n\n{wide_table(8, 13)}", old_report)
    (page,) = document.sections
    assert page.page_width < page.page_height and round(page.left_margin.cm) == 4
    assert (page.header.paragraphs[0].text, page.footer.paragraphs[0].text) == ("Acme Ltd", "Plan, Acme")
    assert page.different_first_page_header_footer and page.first_page_header._element.xpath("//a:blip")
    title, heading, item = (paragraph.style for paragraph in document.paragraphs[:3])
    assert (title.name, heading.style_id, item.name) == ("Title", "berschrift1", "List Number")
    assert title.base_style.font.name == "Garamond" and title.font.color.rgb == heading.font.color.rgb


def test_nothing_else_of_a_reference_is_sent(old_report):
    with zipfile.ZipFile(io.BytesIO(to_docx(full_report(), "", reference=old_report))) as sent:
        assert [name for name in sent.namelist() if b"SECRET" in sent.read(name) or "thumbnail" in name] == []
        assert [sent.read(name) for name in sent.namelist() if "media" in name] == [picture("red").getvalue()]


def test_a_template_with_no_lists_will_do(old_report):
    document = docx.Document(old_report)
    document.part.drop_rel(next(id for id, each in document.part.rels.items() if each.reltype.endswith("numbering")))
    document.part._content_type = document.part.content_type.replace("document.main", "template.main")
    document.save(template := old_report.with_suffix(".dotx"))
    numbering = word(None, LISTS, template).part.numbering_part.element
    assert numbering.xpath("//w:numFmt/@w:val") == ["decimal", "bullet"]


def test_a_references_styles_cannot_break_a_table_or_run_paragraphs_together(tmp_path):
    document = docx.Document()
    document.styles.add_style("Table Text", WD_STYLE_TYPE.PARAGRAPH).font.size = Pt(14)
    document.styles.add_style("Code", WD_STYLE_TYPE.PARAGRAPH)
    document.styles["Normal"].paragraph_format.space_after = 0
    document.save(tmp_path / "firm.docx")
    document = word(None, f"Some `code`.\n\n{wide_table(2, 6)}", tmp_path / "firm.docx")
    text = document.paragraphs[1]
    assert (text.style.name, text.runs[1].style.name) == ("Body Text", "Code (Report)")
    assert Pt(9) < document.tables[0].cell(1, 1).paragraphs[0].runs[0].font.size < Pt(14)


def test_a_reference_that_is_no_word_file_is_named(tmp_path):
    (tmp_path / "firm.docx").write_text("not a zip")
    with pytest.raises(ConfigError, match=r"firm\.docx as `reference_docx`: it is not a readable Word file"):
        word(None, "Text.", tmp_path / "firm.docx")
