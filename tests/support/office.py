"""Word and PowerPoint files, made as a test needs them.

The files in tests/documents/samples are `agreement()` and `review()` as LibreOffice 7.4 saves them in other formats:
soffice --headless --convert-to doc agreement.docx
"""

import io
import zipfile

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Pt

OFFICE = "http://schemas.openxmlformats.org"
NAMESPACES = (
    f'xmlns:w="{OFFICE}/wordprocessingml/2006/main" xmlns:m="{OFFICE}/officeDocument/2006/math" '
    f'xmlns:r="{OFFICE}/officeDocument/2006/relationships" xmlns:a="{OFFICE}/drawingml/2006/main" '
    f'xmlns:wp="{OFFICE}/drawingml/2006/wordprocessingDrawing" xmlns:c="{OFFICE}/drawingml/2006/chart" '
    'xmlns:v="urn:schemas-microsoft-com:vml" xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml"'
)
BOLD, RAISED, HIDDEN, STRUCK = "<w:b/>", '<w:vertAlign w:val="superscript"/>', "<w:vanish/>", "<w:strike/>"


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def font(name):
    return f'<w:rFonts w:ascii="{name}" w:hAnsi="{name}"/>'


def paragraph(*content, style="", number=None, properties=""):
    """Content is XML, or plain text. `number` is a list's id and a level."""
    if number:
        properties += f'<w:numPr><w:ilvl w:val="{number[1]}"/><w:numId w:val="{number[0]}"/></w:numPr>'
    properties = f'<w:pStyle w:val="{style}"/>{properties}' if style else properties
    runs = "".join(each if each.startswith("<") else run(each) for each in content)
    return f"<w:p><w:pPr>{properties}</w:pPr>{runs}</w:p>"


def table(*rows):
    def cell(content):
        inner = content if content.startswith(("<w:p>", "<w:tbl>")) else paragraph(content)
        return f'<w:tc><w:tcPr><w:tcW w:w="2000" w:type="dxa"/></w:tcPr>{inner}</w:tc>'

    columns = '<w:gridCol w:w="2000"/>' * len(rows[0])
    body = "".join(f"<w:tr>{''.join(map(cell, row))}</w:tr>" for row in rows)
    return f"<w:tbl><w:tblPr/><w:tblGrid>{columns}</w:tblGrid>{body}</w:tbl>"


def form_field(kind, settings):
    steps = [
        f'<w:fldChar w:fldCharType="begin"><w:ffData><w:name w:val="F"/><w:enabled/>{settings}</w:ffData></w:fldChar>',
        f"<w:instrText> {kind} </w:instrText>",
        '<w:fldChar w:fldCharType="end"/>',
    ]
    return "".join(f"<w:r>{step}</w:r>" for step in steps)


def tick_box(is_ticked):
    return form_field("FORMCHECKBOX", f'<w:checkBox><w:sizeAuto/><w:default w:val="{int(is_ticked)}"/></w:checkBox>')


def text_box(*paragraphs):
    shape = '<v:rect style="position:absolute;margin-left:300pt;width:150pt;height:40pt">'
    content = f"<w:txbxContent>{''.join(paragraphs)}</w:txbxContent>"
    return f"<w:r><w:pict>{shape}<v:textbox>{content}</v:textbox></v:rect></w:pict></w:r>"


def word(*blocks, footnote=""):
    """Lists 90 and 91 both count "7." and "7.1" from one definition. The style "Secret" hides its text."""
    document = docx.Document()
    document.styles.add_style("Secret", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    levels = "".join(
        f'<w:lvl w:ilvl="{level}"><w:start w:val="{start}"/>'
        f'<w:numFmt w:val="{kind}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for level, (start, kind, text) in enumerate(
            [(7, "decimal", "%1."), (1, "decimal", "%1.%2"), (1, "lowerLetter", "(%3)")]
        )
    )
    numbering = document.part.numbering_part.element
    numbering.insert(0, parse_xml(f'<w:abstractNum {NAMESPACES} w:abstractNumId="90">{levels}</w:abstractNum>'))
    for number in (90, 91):
        numbering.append(parse_xml(f'<w:num {NAMESPACES} w:numId="{number}"><w:abstractNumId w:val="90"/></w:num>'))
    if footnote:
        notes = f'<w:footnotes {NAMESPACES}><w:footnote w:id="2">{paragraph(footnote)}</w:footnote></w:footnotes>'
        kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.footnotes+xml"
        part = Part(PackURI("/word/footnotes.xml"), kind, notes.encode(), document.part.package)
        document.part.relate_to(part, f"{OFFICE}/officeDocument/2006/relationships/footnotes")
    document.element.body[:0] = list(parse_xml(f"<w:body {NAMESPACES}>{''.join(blocks)}</w:body>"))
    return save(document)


def agreement():
    deleted = '<w:del w:id="1" w:author="Lan"><w:r><w:delText>thirty</w:delText></w:r></w:del>'
    inserted = f'<w:ins w:id="2" w:author="Lan">{run("sixty")}</w:ins>'
    choices = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="cash"/><w:listEntry w:val="transfer"/></w:ddList>'
    return word(
        paragraph("Supply agreement", style="Title"),
        paragraph("3 March 2026"),
        paragraph(run("Delivery", BOLD), number=(90, 0)),
        paragraph("The supplier delivers in nine days.", number=(90, 1)),
        paragraph("Days are working days."),
        paragraph("The buyer must not:", number=(90, 1)),
        paragraph("resell the goods", number=(90, 2)),
        paragraph(run("Prices", BOLD)),
        paragraph("The rent is ", run("$9,900 ", HIDDEN), run("$8,800 ", '<w:rStyle w:val="Secret"/>'), "$4,100."),
        paragraph("Notice is ", run("ten ", STRUCK), deleted, inserted, " days."),
        paragraph(
            "It has 412", '<w:r><w:footnoteReference w:id="2"/></w:r>', " shops and 10", run("6", RAISED), " cups."
        ),
        paragraph("Beans are sold ", text_box(paragraph("Prices exclude tax.")), "by the sack."),
        paragraph(tick_box(True), " Insured"),
        paragraph(tick_box(False), " Audited"),
        paragraph('<w:r><w:sym w:font="Wingdings" w:char="F0A8"/></w:r>', " Signed"),
        paragraph("Payment is by ", form_field("FORMDROPDOWN", choices), "."),
        paragraph(run("Ng\xadêi mua tr¶ 12 tû ®ång.", font(".VnTime"))),
        paragraph(run("Ngöôøi baùn giao haøng.", font("VNI-Times"))),
        paragraph("Costs", style="Heading1"),
        table(["Shop", "Rent", "Change"], ["Quay", "44", "−4.2"], ["Hill", "52", "+3.0"]),
        paragraph("Both sides agree."),
        table([paragraph("Disputes go to court.", number=(90, 1))]),
        paragraph("A critic wrote:"),
        paragraph("The rent is too high.", style="Quote"),
        footnote="Counted in June.",
    )


def add_box(slide, text, left, top, width=150, height=40, size=None, bold=None):
    box = slide.shapes.add_textbox(Pt(left), Pt(top), Pt(width), Pt(height))
    box.text_frame.word_wrap, box.text_frame.text = True, text
    first = box.text_frame.paragraphs[0].runs[0].font
    first.size, first.bold = size and Pt(size), bold
    return box


def add_slide(deck, title, layout=5):
    slide = deck.slides.add_slide(deck.slide_layouts[layout])
    slide.shapes.title.text = title
    return slide


def review():
    deck = Presentation()
    add_slide(deck, "Annual review", 0).placeholders[1].text = "For the board"

    slide = add_slide(deck, "Plans", 1)
    frame = slide.placeholders[1].text_frame
    frame.text = "Never do these:\nRaise prices\nSell 10"
    frame.paragraphs[1].level = 1
    for text, setting in [("6", {"baseline": "30000"}), (" cups", {}), (" twice", {"strike": "sngStrike"})]:
        piece = frame.paragraphs[2].add_run()
        piece.text = text
        piece.font._element.attrib.update(setting)
    slide.notes_slide.notes_text_frame.text = "Mention rent."

    add_slide(deck, "Layoffs").element.set("show", "0")

    slide = add_slide(deck, "Figures")
    for column, (figure, label) in enumerate([("12%", "Margin"), ("31%", "Staff turnover")]):
        add_box(slide, figure, 60 + 200 * column, 150, size=28)
        add_box(slide, label, 60 + 200 * column, 200)
    add_box(slide, "Spare wording", 900, 150)
    add_box(slide, "Lîi nhuËn t¨ng.", 60, 400).text_frame.paragraphs[0].runs[0].font.name = ".VnTime"

    slide = add_slide(deck, "Shops")
    grid = slide.shapes.add_table(3, 3, Pt(60), Pt(150), Pt(450), Pt(120)).table
    for cell, text in zip(
        grid.iter_cells(), ["Shop", "Rent", "Staff", "Quay", "44", "7", "Hill", "52", "9"], strict=True
    ):
        cell.text = text

    data = CategoryChartData()
    data.categories = ["Q3", "Q4"]
    data.add_series("Revenue", (45, 48.6))
    add_slide(deck, "Trend").shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, Pt(60), Pt(150), Pt(400), Pt(300), data)
    return save(deck)


def add_cover(slide, *box, color=(0, 0, 0), alpha=None):
    cover = slide.shapes.add_shape(1, *map(Pt, box))
    cover.fill.solid()
    cover.fill.fore_color.rgb = RGBColor(*color)
    if alpha:
        fill = cover.element.spPr.find(".//{*}srgbClr")
        fill.append(fill.makeelement(fill.tag.replace("srgbClr", "alpha"), val=alpha))
    return cover


def covers():
    """Text that other shapes hide or show. The samples of this name are what LibreOffice saves it as."""

    def whiten(box):
        box.text_frame.paragraphs[0].runs[0].font.color.rgb = RGBColor(255, 255, 255)

    deck = Presentation()
    slide = add_slide(deck, "Covers")
    add_box(slide, "Secret one.", 50, 130)
    add_cover(slide, 45, 125, 160, 50)
    add_cover(slide, 245, 125, 160, 50, color=(0, 0, 128))
    whiten(add_box(slide, "Seen on a card.", 250, 130))
    add_box(slide, "Seen through glass.", 450, 130, 200)
    add_cover(slide, 445, 125, 210, 50, alpha="30000")
    add_box(slide, "Secret two.", 50, 230, 600)
    add_cover(slide, 50, 230, 115, 30)
    whiten(add_box(slide, "Secret three.", 50, 330))
    add_box(slide, "Seen beside.", 250, 330, 400)
    add_cover(slide, 500, 325, 150, 50)
    add_box(slide, "The price is 7,500 and is secret.", 50, 430, 600)
    add_cover(slide, 155, 433, 50, 24)
    slide = add_slide(deck, "List", 1)
    slide.placeholders[1].text = "Seen first.\nSecret four.\nSeen third.\nSeen fourth."
    add_cover(slide, 40, 176, 260, 42)
    return save(deck)


def save(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def rewrite(package, name, change):
    """A copy of a zip, in which one part's text has been through `change`."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(package)) as old, zipfile.ZipFile(file, "w") as new:
        for entry in old.namelist():
            new.writestr(entry, change(old.read(entry).decode()) if entry == name else old.read(entry))
    return file.getvalue()
