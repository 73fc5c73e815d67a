"""Writes a flow's elements into a Word document."""

import copy
import io
import re
import unicodedata
from itertools import count
from typing import Any

from docx.document import Document
from docx.enum.section import WD_ORIENTATION
from docx.enum.text import WD_PARAGRAPH_ALIGNMENT
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.shared import Emu, Pt
from docx.text.paragraph import Paragraph as WordParagraph

from copydesk.render.blocks import Picture
from copydesk.render.flow.columns import INDENT
from copydesk.render.flow.elements import Cell, Element, Landscape, Listing, Paragraph, Run, Tabular
from copydesk.render.word.markup import element, parse, twips
from copydesk.render.word.numbering import Numbering, set_number
from copydesk.render.word.styles import Styles, list_style

_PARAGRAPH_STYLES = {"appendix": "Heading 1", "small": "Note", "code": "Code Block"}
_RUN_STYLES = {"mark": "Citation Mark", "tag": "Tag", "soft": "Context", "code": "Code"}


class BodyWriter:
    def __init__(self, document: Document, styles: Styles, language: str, width: float) -> None:
        self._document, self._styles, self._language, self._width = document, styles, language, width
        self._numbering = Numbering(document, styles)
        self._page: Any = document.sections[0]._sectPr  # it ends the body
        self._bookmarks = count(1)

    def write(self, elements: list[Element], depth: int = 0) -> None:
        """`depth` is that of the list that they stand in."""
        for at, each in enumerate(elements):
            match each:
                case Paragraph():
                    is_continued = depth and each.style == "paragraph"
                    self._add_paragraph(each, list_style("Continue", depth) if is_continued else "")
                case Listing():
                    self._add_list(each, depth + 1)
                case Tabular():
                    self._add_table(each, depth)
                case Picture():
                    self._add_chart(each)
                case Landscape():
                    self._turn_page(is_new_section=at > 0)
                    self.write(each.elements)
                    if elements[at + 1 :]:
                        self._turn_page(is_new_section=True)

    def _new_paragraph(self, style: str, cell: Any = None) -> WordParagraph:
        node = element("p")
        node.style = self._styles.id_of(style)
        self._page.addprevious(node) if cell is None else cell.append(node)
        return WordParagraph(node, self._document)

    def _add_paragraph(self, source: Paragraph, style: str = "") -> WordParagraph:
        names = {**_PARAGRAPH_STYLES, "heading": f"Heading {source.level}", "paragraph": self._styles.body}
        paragraph = self._new_paragraph(style or names.get(source.style, source.style.capitalize()))
        if source.keeps_with_next:
            paragraph.paragraph_format.keep_with_next = True
        if source.anchor:
            id = next(self._bookmarks)
            paragraph._p.extend([element("bookmarkStart", id=id, name=source.anchor), element("bookmarkEnd", id=id)])
        runs = source.runs
        if source.style == "caption" and (parts := re.fullmatch(r"(\w+) (\d+)(.*)", runs[0].text)):
            paragraph.add_run(f"{parts[1]} ")
            add_field(paragraph, rf"SEQ {parts[1]} \* ARABIC", parts[2])  # so that Word can list and cite tables
            runs = [Run(parts[3]), *runs[1:]]
        self._add_runs(paragraph, runs)
        return paragraph

    def _add_runs(self, paragraph: WordParagraph, runs: list[Run], size: float = 0) -> None:
        for source in runs:
            run = paragraph.add_run(source.text)
            link_style = "Hyperlink" if source.url else "Calculated Figure" if source.target else ""
            if style := next((_RUN_STYLES[look] for look in source.looks if look in _RUN_STYLES), link_style):
                run._r.style = self._styles.id_of(style)
            for look, name in (("strong", "bold"), ("em", "italic"), ("s", "strike")):
                if look in source.looks:
                    setattr(run.font, name, True)
            if size:
                run.font.size = Pt(size)
            if _is_right_to_left(source.text):
                run.font.rtl = True
            if source.url or source.target:
                link = element("hyperlink", anchor=source.target) if source.target else element("hyperlink")
                if source.url:
                    link.set(qn("r:id"), self._document.part.relate_to(source.url, RELATIONSHIP_TYPE.HYPERLINK, True))
                paragraph._p.append(link)
                link.append(run._r)

    def _add_list(self, listing: Listing, depth: int) -> None:
        number = self._numbering.start_list(depth, listing.start)
        style = list_style("Bullet" if listing.start is None else "Number", depth)
        for item in listing.items:
            first = item[0] if item and isinstance(item[0], Paragraph) else None
            is_small = first and first.style == "small"
            paragraph = self._add_paragraph(first or Paragraph("paragraph", []), "Note Bullet" if is_small else style)
            set_number(paragraph._p.get_or_add_pPr(), *number)
            self.write(item[1:] if first else item, depth)

    def _add_table(self, source: Tabular, depth: int) -> None:
        widths, has_header = [twips(width) for width in source.widths], bool(source.header)
        table = element("tbl")
        table.extend([element("tblPr"), element("tblGrid")])
        table[0].extend(
            [
                element("tblStyle", val=self._styles.id_of("Report Table")),
                element("tblW", w=sum(widths), type="dxa"),
                element("tblInd", w=twips(INDENT * (depth + source.is_excerpt)), type="dxa"),
                element("tblLayout", type="fixed"),
                element(
                    "tblLook", val="0620" if has_header else "0600", firstRow=int(has_header), noHBand=1, noVBand=1
                ),
            ]
        )
        table[1].extend(element("gridCol", w=width) for width in widths)
        rows = [source.header, *source.rows] if has_header else source.rows
        for at, cells in enumerate(rows):
            keeps_with_next = at < len(rows) - 1 and (source.is_short or not at)
            table.append(self._make_row(source, cells, has_header and not at, keeps_with_next))
        self._page.addprevious(table)
        self._new_paragraph("Table Gap")  # Word joins tables that touch, and has no space after one

    def _make_row(self, source: Tabular, cells: list[Cell], is_header: bool, keeps_with_next: bool) -> Any:
        flags = ("" if source.has_tall_rows else "<w:cantSplit/>") + ("<w:tblHeader/>" if is_header else "")
        row = parse(f"<w:tr><w:trPr>{flags}</w:trPr></w:tr>")
        size = source.size if source.size < self._styles.table_size else 0  # otherwise the style says
        for runs, width, alignment in zip(cells, source.widths, source.alignments, strict=True):
            cell = element("tc")
            cell.append(element("tcPr"))
            cell[0].append(element("tcW", w=twips(width), type="dxa"))
            cell[0].extend([element("vAlign", val="bottom")] if is_header else [])
            paragraph = self._new_paragraph("Table Heading" if is_header else "Table Text", cell)
            if keeps_with_next:
                paragraph.paragraph_format.keep_with_next = True
            if alignment != "left" or is_header:
                paragraph.alignment = WD_PARAGRAPH_ALIGNMENT[alignment.upper()]
            self._add_runs(paragraph, runs, size)
            row.append(cell)
        return row

    def _add_chart(self, picture: Picture) -> None:
        from copydesk.render.charts import WIDTH, draw_chart

        png = io.BytesIO(draw_chart(picture.table, self._language, "png"))
        shape = self._new_paragraph("Figure").add_run().add_picture(png, width=Pt(min(WIDTH, self._width)))
        page = self._document.sections[-1]
        room = (page.page_height or 0) - abs(page.top_margin or 0) - abs(page.bottom_margin or 0) - Pt(36)
        if shape.height > room > 0:
            shape.width, shape.height = Emu(shape.width * room // shape.height), Emu(room)
        shape._inline.docPr.set("descr", picture.description)
        shape._inline.attrib.update({f"dist{side}": "0" for side in "TBLR"})  # or LibreOffice shifts it

    def _turn_page(self, is_new_section: bool) -> None:
        """A section's set-up is kept in its last paragraph."""
        if is_new_section:
            last = self._page.getprevious()
            last.get_or_add_pPr()._insert_sectPr(copy.deepcopy(self._page))
            self._page.titlePg_val = False
        page = self._page
        page.page_width, page.page_height = page.page_height, page.page_width
        page.orientation = WD_ORIENTATION.LANDSCAPE if page.page_width > page.page_height else WD_ORIENTATION.PORTRAIT


def add_field(paragraph: WordParagraph, code: str, shown: str) -> None:
    """A value that Word keeps up to date, such as the page's number."""
    instruction = element("instrText")
    instruction.text = code
    for node in (element("fldChar", fldCharType="begin"), instruction, element("fldChar", fldCharType="separate")):
        paragraph.add_run()._r.append(node)
    paragraph.add_run(shown)
    paragraph.add_run()._r.append(element("fldChar", fldCharType="end"))


def _is_right_to_left(text: str) -> bool:
    directions = (unicodedata.bidirectional(char) for char in text)
    return next((each for each in directions if each in ("L", "R", "AL")), "L") != "L"
