"""A word processor's file reads as its page shows it, in every format."""

import io
from pathlib import Path

import docx
import pytest
from docx.oxml.ns import qn
from hypothesis import given, settings
from hypothesis import strategies as st
from support.lines import contexts, items, left_out, lines, quotes, texts, unread, write
from support.office import BOLD, HIDDEN, agreement, font, paragraph, rewrite, run, save, table, text_box, word
from support.pdfs import needs_ocr, photograph, text

from copydesk.documents.readers import Unreadable, read_parts

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture(params=["docx", "doc", "odt", "rtf"])
def sample(request):
    name = f"agreement.{request.param}"
    return write(name, agreement() if request.param == "docx" else (SAMPLES / name).read_bytes())


def test_every_format_gives_the_same_lines(sample):
    assert texts(sample) == [
        "3 March 2026",
        "7.1 The supplier delivers in nine days.",
        "Days are working days.",
        "7.2 The buyer must not:",
        "(a) resell the goods",
        "The rent is $4,100.",
        "Notice is sixty days.",
        "It has 412¹ shops and 10⁶ cups.",
        "Beans are sold by the sack.",
        "Prices exclude tax.",
        "☐ Insured" if sample.suffix == ".rtf" else "☑ Insured",  # LibreOffice saves no tick in RTF
        "☐ Audited",
        "☐ Signed",
        "Payment is by transfer.",
        "Người mua trả 12 tỷ đồng.",
        "Người bán giao hàng.",
        "¹ Counted in June.",
        "Shop: Quay; Rent: 44; Change: −4.2",
        "Shop: Hill; Rent: 52; Change: +3.0",
        "Both sides agree.",
        "7.3 Disputes go to court.",
        "A critic wrote:",
        "The rent is too high.",
    ]
    assert left_out(sample) == {"hidden text", "struck-out text", "tracked deletions"}


def test_every_format_gives_the_same_context_and_places(sample):
    found = contexts(sample)
    assert {"Supply agreement", "3 March 2026", "7. Delivery", "7.2 The buyer must not:"} <= set(
        found["(a) resell the goods"]
    )
    assert "Prices" in found["The rent is $4,100."]
    assert "It has 412¹ shops and 10⁶ cups." in found["¹ Counted in June."]
    assert "A critic wrote:" in found["The rent is too high."]
    assert ("section Prices, paragraph 2", "Notice is sixty days.") in quotes(sample)
    assert ("section Costs, row 3", "Shop: Hill; Rent: 52; Change: +3.0") in quotes(sample)


def test_the_content_counts_and_not_the_name(sample):
    assert texts("other.doc", sample.read_bytes()) == texts("other.docx", sample.read_bytes()) == texts(sample)


def test_a_damaged_file_is_read_or_refused_and_never_shows_hidden_text(sample):
    data = sample.read_bytes()
    for cut in range(1, 12):
        try:
            assert "9,900" not in " ".join(texts(f"cut{sample.suffix}", data[: len(data) * cut // 12]))
        except Unreadable as error:
            assert "corrupt" in str(error) or "ends too early" in str(error)


def test_an_rtf_file_that_is_cut_short_says_so():
    assert texts("a.rtf", r"{\rtf1 Rent rose.\par Sales") == ["Rent rose.", "Sales"]
    assert "ends too early" in unread("a.rtf")[0][1]


def test_lists_that_share_a_definition_share_their_count_and_a_deleted_clause_has_no_number():
    gone = '<w:del w:id="1" w:author="Lan"><w:r><w:delText>Old.</w:delText></w:r></w:del>'
    clauses = [
        paragraph("Terms", number=(90, 0)),
        paragraph("Pay.", number=(90, 1)),
        paragraph(gone, number=(90, 1), properties='<w:rPr><w:del w:id="2" w:author="Lan"/></w:rPr>'),
        paragraph("Leave. Lock up.", number=(91, 1)),
    ]
    assert items("a.docx", word(*clauses)) == [(0, "7. Terms"), (1, "7.1 Pay."), (1, "7.2 Leave. Lock up.")]


def math(*parts):
    return "".join(part if part.startswith("<") else f"<m:r><m:t>{part}</m:t></m:r>" for part in parts)


def control(properties, content):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


HALF = f"<m:f><m:num>{math('1')}</m:num><m:den>{math('2')}</m:den></m:f>"
SQUARE = f"<m:sSup><m:e>{math('r')}</m:e><m:sup>{math('2')}</m:sup></m:sSup>"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (f"<m:oMath>{math('0.4×m')}</m:oMath>", "0.4×m"),
        (f"<m:oMath>{math('2', HALF)}</m:oMath>", "2 1/2"),
        (f"<m:oMath>{math('A=', HALF, SQUARE)}</m:oMath>", "A=1/2 r²"),
        (f"<m:oMath><m:rad><m:deg/><m:e>{math('n+1')}</m:e></m:rad></m:oMath>", "√(n+1)"),
        (control('<w14:checkbox><w14:checked w14:val="1"/></w14:checkbox>', run("☒")), "☑"),
        (control("<w:text/>", run("Lan")) + control("<w:showingPlcHdr/>", run("Click here")), "Lan"),
        ("<w:r><w:noBreakHyphen/><w:t>4.2</w:t></w:r>", "-4.2"),
        (run("10") + run("6", '<w:position w:val="8"/><w:sz w:val="14"/>'), "10⁶"),
        (run("10", '<w:position w:val="2"/>'), "10"),
        (run("5 ") + run("m", font("Symbol")) + run("g"), "5 μg"),
        (f"<w:r><w:rPr>{font('.VnTimeH')}</w:rPr><w:t>th</w:t><w:softHyphen/></w:r>", "THƯ"),
        (run("4") + run("9", '<w:color w:val="FFFFFF"/>') + run("8", '<w:highlight w:val="black"/>'), "4"),
        (run("4", '<w:color w:val="FFFFFF"/><w:shd w:val="clear" w:fill="000080"/>'), "4"),
        ("@0; &lt;b&gt;", "@0; <b>"),
    ],
)
def test_what_a_run_shows(content, expected):
    assert texts("a.docx", word(paragraph("It is ", content, " now."))) == [f"It is {expected} now."]


def test_bold_headings_nest_by_their_numbering_under_a_letterhead():
    def bold(words):
        return paragraph(run(words, BOLD))

    motto = bold("CỘNG HÒA XÃ HỘI CHỦ NGHĨA VIỆT NAM") + paragraph("Hà Nội, ngày 2 tháng 3 năm 2026")
    blocks = [
        table([bold("CÔNG TY MINH PHÁT") + paragraph("Số: 05/QĐ"), motto]),
        bold("QUY CHẾ CÔNG TÁC PHÍ"),
        *(bold("Chương I. Chung"), bold("Điều 1. Phạm vi"), paragraph("Áp dụng cho mọi người.")),
        *(bold("Chương II. Mức chi"), bold("Điều 2. Tiền ăn"), bold("Tổng cộng: 250.000 đồng"), paragraph("Hết.")),
    ]
    assert contexts("a.docx", word(*blocks))["Tổng cộng: 250.000 đồng"] == (
        "QUY CHẾ CÔNG TÁC PHÍ",
        "Chương II. Mức chi",
        "Điều 2. Tiền ăn",
        "Hà Nội, ngày 2 tháng 3 năm 2026",
    )


def test_a_heading_that_states_an_amount_can_be_cited():
    assert texts("a.docx", word(paragraph("Rent rose 12%", style="Heading1"), paragraph("Why?"))) == [
        "Rent rose 12%",
        "Why?",
    ]


def test_a_heading_with_nothing_under_it_can_be_cited():
    headings = [paragraph(each, style="Heading1") for each in ("Hill closes in May", "Costs")]
    assert texts("a.docx", word(*headings, paragraph("Rent rose."))) == ["Hill closes in May", "Rent rose."]


def test_rtf_headings_are_known_by_their_style():
    rtf = r"{\rtf1{\stylesheet{\s1 heading 1;}{\s2 heading 2;}}\s1 Costs\par\s2 Rent\par\pard It rose.}"
    assert contexts("a.rtf", rtf) == {"It rose.": ("Costs", "Rent")}


@needs_ocr
@pytest.mark.parametrize("before", [[], ["See the letter."]])
def test_a_picture_of_text_is_read_as_far_as_it_is_shown(before):
    letter = ["The warehouse lease ends in March 2028.", "The landlord will not extend it.", "The secret offer is low."]
    page, picture = "".join(text(72, 100 + 150 * at, each, 12) for at, each in enumerate(letter)), io.BytesIO()
    photograph(page).save(picture, "PNG")
    document = docx.Document(io.BytesIO(word(*map(paragraph, before))))
    fill = document.add_picture(picture)._inline.graphic.graphicData.pic.blipFill
    fill.append(fill.makeelement(qn("a:srcRect"), b="60000"))
    found = quotes("a.docx", save(document))
    assert [line for _, line in found] == before + letter[:2]
    assert found[-1][0] == "paragraph 1, read by OCR"


def test_a_text_box_heads_only_its_own_text():
    box = text_box(paragraph(run("Myth", BOLD)), paragraph("Beans never spoil."))
    found = contexts("a.docx", word(paragraph("Store them dry.", box), paragraph("They keep a year.")))
    assert "Myth" in found["Beans never spoil."]
    assert "Myth" not in found["They keep a year."]


def test_deleted_rows_contents_and_watermarks_are_left_out():
    rows = table(["Shop", "Rent", "Staff"], ["Quay", "44", "7"], ["Hill", "52", "9"])
    rows = '<w:tr><w:trPr><w:del w:id="1" w:author="Lan"/></w:trPr>'.join(rows.rsplit("<w:tr>", 1))
    assert texts("a.docx", word(rows, paragraph(run("No.", HIDDEN)))) == ["Shop: Quay; Rent: 44; Staff: 7"]
    assert left_out("a.docx") == {"tracked deletions", "hidden text"}


def test_an_equation_in_an_old_format_is_marked_in_its_sentence():
    old = '<w:r><w:object><OLEObject xmlns="urn:o" ProgID="Equation.3"/></w:object></w:r>'
    assert texts("a.docx", word(paragraph("At most ", old, " mg."))) == ["At most [equation] mg."]
    assert "equation" in unread("a.docx")[0][1]


def test_deep_nesting_is_read_or_named():
    opening, ending = "<w:tbl><w:tr><w:tc>", "</w:tc></w:tr></w:tbl>"

    def nest(depth):
        deep = opening * depth + paragraph("Deep.") + ending * depth
        return rewrite(word(), "word/document.xml", lambda xml: xml.replace("<w:body>", f"<w:body>{deep}"))

    assert texts("a.docx", nest(70)) == texts("a.rtf", "{\\rtf1 " + "{" * 5000 + "Deep." + "}" * 5001) == ["Deep."]
    with pytest.raises(Unreadable, match="nested too deeply"):
        lines("a.docx", nest(1000))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres1\ffdefres0}}}{\fldrslt}}", "☑"),
        (r'{\field{\*\fldinst SYMBOL 254 \\f "Wingdings" \\s 12}{\fldrslt}}', "☑"),
        (r"{\mmath{\*\moMath{\mf{\mnum{\mr a+b}}{\mden{\mr 2}}}}{\mmathPict{\pict 00}}}", "(a+b)/2"),
        (r"\v no\v0 10\super 6\nosupersub ", "10⁶"),
        (r"{\f1 \'e4\'e0}\u7879?\uc0\u-10179\u-8704 ", "даệ😀"),
    ],
)
def test_what_rtf_shows(content, expected):
    rtf = (
        r"{\rtf1{\fonttbl{\f0 Arial;}{\f1\fcharset204{\*\panose 02}Arial;}}{\header Draft\par}It is "
        + content
        + " now.}"
    )
    assert texts("a.rtf", rtf) == [f"It is {expected} now."]


def test_a_locked_opendocument_file_asks_for_its_password():
    def lock(xml):
        return xml.replace("</manifest:manifest>", "<manifest:encryption-data/></manifest:manifest>")

    with pytest.raises(Unreadable, match="needs a password"):
        lines("a.odt", rewrite((SAMPLES / "agreement.odt").read_bytes(), "META-INF/manifest.xml", lock))


def test_opendocument_comments_and_hidden_sections_are_left_out():
    added = (
        '<text:section text:display="none"><text:p>No.</text:p></text:section>'
        "<text:p>Rent<office:annotation><text:p>Check!</text:p></office:annotation> rose.</text:p></office:text>"
    )
    content = rewrite(
        (SAMPLES / "agreement.odt").read_bytes(), "content.xml", lambda xml: xml.replace("</office:text>", added)
    )
    assert texts("a.odt", content)[-2:] == ["The rent is too high.", "Rent rose."]
    assert "comments" in left_out("a.odt")


CONTROL_WORDS = ["par", "cell", "row", "intbl", "pard", "b", "footnote", "shptxt", "listtext"]
WORDS = ["{", "}", "a", *(f"\\{each} " for each in CONTROL_WORDS)]


@settings(derandomize=True, deadline=None, database=None, max_examples=100)
@given(st.lists(st.sampled_from(WORDS), max_size=20))
def test_hidden_rtf_is_never_read(pieces):
    rtf = r"{\rtf1 Seen.\par " + r"{\v secret}".join(pieces) + "}"
    assert "secret" not in repr(list(read_parts(write("a.rtf", rtf))))
