"""report.docx. Its looks are all in named styles, so that a firm's reference file can restyle it."""

import io
from datetime import UTC, datetime
from pathlib import Path

from docx.document import Document
from docx.shared import Pt

from copydesk.render.flow import Flow
from copydesk.render.flow.columns import fit_tables
from copydesk.render.word.body import BodyWriter, add_field
from copydesk.render.word.reference import open_blank, open_reference
from copydesk.render.word.styles import Styles
from copydesk.report.content import Report


def to_docx(report: Report | None, text: str, question: str = "", reference: Path | None = None) -> bytes:
    """`text` is the Markdown of a crew with no cited report. `reference` gives the styles and the letterhead."""
    flow = Flow.of(report, text, question)
    document = open_reference(reference, flow.title) if reference else open_blank()
    styles, page = Styles(document, flow.language), document.sections[0]
    margins = sum(each or 0 for each in (page.left_margin, page.right_margin, page.gutter))
    width, height = (((side or 0) - margins) / Pt(1) for side in (page.page_width, page.page_height))
    has_letterhead = bool(page._sectPr.xpath("w:headerReference | w:footerReference"))
    if not has_letterhead:
        _add_page_numbers(document, styles)
    # A letterhead is drawn for one shape of page.
    elements = fit_tables(flow.elements, width, 0 if has_letterhead else height, styles.table_size)
    BodyWriter(document, styles, flow.language, width).write(elements)
    about = document.core_properties
    about.title, about.language = flow.title[:255], styles.language_tag
    about.author = about.last_modified_by = "Copydesk"
    about.created = about.modified = datetime.now(UTC)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _add_page_numbers(document: Document, styles: Styles) -> None:
    paragraph = document.sections[0].footer.paragraphs[0]
    paragraph._p.style = styles.id_of("Page Numbers")
    add_field(paragraph, "PAGE", "1")
    paragraph.add_run(" / ")
    add_field(paragraph, "NUMPAGES", "1")
