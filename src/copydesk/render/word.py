"""report.docx. It uses Word's named styles, so that a company's template can restyle it."""

import io
from datetime import UTC, datetime

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml.ns import qn
from docx.oxml.parser import OxmlElement
from docx.shared import Cm, Pt, RGBColor
from docx.text.paragraph import Paragraph
from markdown_it.tree import SyntaxTreeNode

from copydesk.render.blocks import Block, Items, Source, Span, Text
from copydesk.render.free_text import SafeMarkdown
from copydesk.render.layout import lay_out
from copydesk.report.content import Report
from copydesk.text import one_line, visible

ACCENT, SOFT, WARM = RGBColor(0x1C, 0x5D, 0x7D), RGBColor(0x5C, 0x63, 0x6B), RGBColor(0x7D, 0x4E, 0x00)
OUR_STYLES = {"Answer": (12, None), "Notice": (10, WARM), "Aside": (9.5, SOFT), "Source": (9.5, None)}
STYLES = {
    "title": "Title",
    "heading": "Heading 1",
    "appendix": "Heading 2",
    "date": "Subtitle",
    "item": "List Bullet",
    "paragraph": "Normal",
}


def to_docx(report: Report | None, text: str) -> bytes:
    """The Word file. `text` is the last task's Markdown, used when the crew writes no cited report."""
    document = _blank()
    if report:
        document.core_properties.title = one_line(report.question)[:255]
        language = OxmlElement("w:lang", {qn("w:val"): report.language})  # or Word underlines every word as misspelt
        document.styles["Normal"].element.get_or_add_rPr().append(language)
        for block in lay_out(report):
            _add_block(document, block)
    else:
        _add_markdown(document, SyntaxTreeNode(SafeMarkdown().parse(visible(text))))
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _blank() -> Document:
    document = docx.Document()
    about, page, styles = document.core_properties, document.sections[0], document.styles
    about.author, about.comments = "Copydesk", ""
    about.created = about.modified = datetime.now(UTC)
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = Cm(2.5)
    styles["Title"].font.size = Pt(20)
    for name, (size, colour) in OUR_STYLES.items():
        style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style, style.font.size, style.font.color.rgb = styles["Normal"], Pt(size), colour
    return document


def _add_block(document: Document, block: Block) -> None:
    if isinstance(block, Source):
        paragraph = document.add_paragraph(style="Source")
        mark = {qn("w:id"): str(block.number)}
        paragraph._p.append(OxmlElement("w:bookmarkStart", {**mark, qn("w:name"): f"source_{block.number}"}))
        paragraph._p.append(OxmlElement("w:bookmarkEnd", mark))
        paragraph.add_run(f"[{block.number}] {block.label}\n").bold = True
        if block.context:
            paragraph.add_run(f"{block.context}\n").italic = True
        paragraph.add_run(" ".join(each.text for each in block.excerpts if isinstance(each, Span)))
    elif isinstance(block, Items):
        for item in block.items:
            _add_text(document.add_paragraph(style=STYLES["item"]), item)
    elif isinstance(block, Text):
        _add_text(document.add_paragraph(style=STYLES.get(block.kind, block.kind.capitalize())), block)


def _add_text(paragraph: Paragraph, block: Text) -> None:
    if block.label:
        paragraph.add_run(f"{block.label} ").bold = True
    for place, span in enumerate(block.spans):
        paragraph.add_run(f" {span.text}" if place else span.text)
        if span.tag:
            tag = paragraph.add_run(f" ({span.tag})")
            tag.italic, tag.font.color.rgb = True, WARM
        for number in span.marks:
            run = paragraph.add_run(f"[{number}]")
            run.font.superscript, run.font.color.rgb = True, ACCENT
            link = OxmlElement("w:hyperlink", {qn("w:anchor"): f"source_{number}"})
            paragraph._p.append(link)
            link.append(run._r)


def _add_markdown(document: Document, parent: SyntaxTreeNode, style: str = "Normal", depth: int = 0) -> None:
    for node in parent.children:
        if node.type == "heading":
            _add_inline(document.add_heading(level=int(node.tag[1])), node)
        elif node.type == "paragraph":
            paragraph = document.add_paragraph(style=style)
            if parent.type == "list_item" and parent.info and node is parent.children[0]:
                # Typed, since Word's own numbering would run on from one list into the next.
                paragraph.add_run(f"{parent.info}.\t")
            _add_inline(paragraph, node)
        elif node.type in ("fence", "code_block"):
            document.add_paragraph(node.content.rstrip(), "macro")
        elif node.type == "table":
            rows = [row.children for part in node.children for row in part.children]
            table = document.add_table(0, len(rows[0]), "Light List Accent 1")
            for row in rows:
                for cell, content in zip(table.add_row().cells, row, strict=True):
                    _add_inline(cell.paragraphs[0], content)
        elif node.type.endswith("_list"):
            name = "List Bullet" if node.type == "bullet_list" else "List"
            _add_markdown(document, node, f"{name} {min(depth + 1, 3)}" if depth else name, depth + 1)
        else:
            _add_markdown(document, node, "Quote" if node.type == "blockquote" else style, depth)


def _add_inline(paragraph: Paragraph, parent: SyntaxTreeNode, within: tuple[str, ...] = ()) -> None:
    for node in parent.children:
        if node.type in ("text", "code_inline", "softbreak", "hardbreak"):
            run = paragraph.add_run("\n" if node.type.endswith("break") else visible(node.content))
            run.bold, run.italic, run.font.strike = (kind in within or None for kind in ("strong", "em", "s"))
        _add_inline(paragraph, node, (*within, node.type))
        if node.type == "link" and node.markup != "autolink":
            paragraph.add_run(f" ({node.attrs['href']})")
