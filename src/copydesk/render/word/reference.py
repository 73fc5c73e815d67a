"""An empty document with a reference file's styles, page and letterhead.

A reference is often an old report, so only the parts named here are kept. Whatever else it holds is never saved.
"""

import io
import re
import zipfile
from pathlib import Path
from typing import Any

import docx
from docx.document import Document
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.part import XmlPart
from docx.oxml.ns import qn
from docx.shared import Cm
from lxml import etree

from copydesk.errors import ConfigError
from copydesk.render.word.letterhead import clean_part, keep_relations
from copydesk.render.word.markup import element, parse, remove

MOST_UNZIPPED_MB = 200

_OTHER_MAIN_PARTS = re.compile(
    rb"application/vnd\.(?:openxmlformats-officedocument\.wordprocessingml\.template|ms-word\.\w+\.macroEnabled\w*)"
    rb"\.main\+xml"
)
_KEPT_PARTS = {"styles", "numbering", "theme", "fontTable", "settings"}
_KEPT_SETTINGS = {
    "embedTrueTypeFonts",
    "mirrorMargins",
    "defaultTabStop",
    "evenAndOddHeaders",
    "compat",
    "clrSchemeMapping",
}
_KEPT_OF_PAGE = {"pgSz", "pgMar", "pgBorders", "docGrid"}

Letterhead = dict[tuple[str, str], str]  # ("header", "first"): the id of its part


def open_blank() -> Document:
    document = docx.Document()
    _empty(document, "")
    remove(list(document.styles.element) + list(document.part.numbering_part.element) + list(document.settings.element))
    document.settings.element.append(element("compat"))
    uri = "http://schemas.microsoft.com/office/word"  # without this, Word opens it in Compatibility Mode
    document.settings.element[0].append(element("compatSetting", name="compatibilityMode", uri=uri, val=15))
    _set_a4(document.sections[0])
    return document


def open_reference(path: Path, title: str = "") -> Document:
    """`title` fills the letterhead's title box, if it has one."""
    try:
        document = docx.Document(_as_docx(path))
        _empty(document, title)
    except Exception as error:  # zipfile, lxml and python-docx each have their own
        cause = error.strerror if isinstance(error, OSError) and error.strerror else "it is not a readable Word file"
        raise ConfigError(
            f"Cannot use {path.name} as `reference_docx`: {error if isinstance(error, ConfigError) else cause}. "
            "Save it from Word as a .docx or .dotx, with no password."
        ) from error
    return document


def _as_docx(path: Path) -> io.BytesIO:
    """python-docx refuses a template, which differs only in the name of its type."""
    file = io.BytesIO()
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(file, "w") as copy:
        if sum(entry.file_size for entry in source.infolist()) > MOST_UNZIPPED_MB * 2**20:
            raise ConfigError(f"it unpacks to more than {MOST_UNZIPPED_MB} MB")
        for name in set(source.namelist()):
            content = source.read(name)
            if name == "[Content_Types].xml":
                content = _OTHER_MAIN_PARTS.sub(CONTENT_TYPE.WML_DOCUMENT_MAIN.encode(), content)
            copy.writestr(name, content)
    return file


def _empty(document: Document, title: str) -> None:
    root, settings = document.element, document.settings.element
    remove([each for each in settings if etree.QName(each).localname not in _KEPT_SETTINGS])
    document.part.part_related_by(RELATIONSHIP_TYPE.SETTINGS).rels.clear()
    page = _choose_page(document)
    remove([*root.body, *root.xpath("*[not(self::w:body)]/*"), *root.xpath("comment()")])
    root.body.append(page)
    if not page.xpath("w:pgSz[@w:w and @w:h]") or not page.xpath("w:pgMar"):
        _set_a4(document.sections[0])
    shown = set(page.xpath("*/@r:id"))
    keep_relations(document.part, lambda each: each.rId in shown or each.reltype.rpartition("/")[2] in _KEPT_PARTS)
    keep_relations(document.part.package, lambda each: each.reltype == RELATIONSHIP_TYPE.OFFICE_DOCUMENT)
    for relation in document.part.rels.values():
        if isinstance(relation.target_part, XmlPart):
            clean_part(relation.target_part, title)


def _set_a4(page: Any) -> None:
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2.5)
    page.header_distance, page.footer_distance, page.gutter = Cm(1.25), Cm(1.25), 0


def _choose_page(document: Document) -> Any:
    """One section's set-up: the first that is upright and has a running header or footer, so no cover or annex."""
    sections = document.element.xpath("//w:sectPr[not(ancestor::w:sectPrChange)]") or [element("sectPr")]
    letterheads: list[Letterhead] = []
    for section in sections:  # a section inherits what it does not name
        own = {
            (kind, each.get(qn("w:type"), "default")): each.get(qn("r:id"))
            for kind in ("header", "footer")
            for each in section.xpath(f"w:{kind}Reference")
        }
        letterheads.append((letterheads[-1] if letterheads else {}) | own)

    def has_content(at: int, pages: str) -> bool:
        parts = (document.part.related_parts[id] for (_, on), id in letterheads[at].items() if on == pages)
        return any(part.element.xpath("//w:t | //w:drawing | //w:pict | //w:instrText") for part in parts)

    main = min(
        range(len(sections)),
        key=lambda at: (bool(sections[at].xpath("w:pgSz[@w:w > @w:h]")), not has_content(at, "default")),
    )
    opening = 0 if sections[0].titlePg_val and has_content(0, "first") else main
    has_first, has_even = sections[opening].titlePg_val, document.settings.odd_and_even_pages_header_footer
    page = parse("<w:sectPr/>")
    for pages, at, is_shown in (("default", main, True), ("even", main, has_even), ("first", opening, has_first)):
        for kind in ("header", "footer"):
            if is_shown and has_content(at, pages) and (id := letterheads[at].get((kind, pages))):
                page.append(element(f"{kind}Reference", type=pages))
                page[-1].set(qn("r:id"), id)
    page.extend([each for each in sections[main] if etree.QName(each).localname in _KEPT_OF_PAGE])
    for length in page.xpath("w:pgSz/@*[contains(., '.')] | w:pgMar/@*[contains(., '.')]"):
        if re.fullmatch(r"-?\d+\.\d+", length):  # as Google Docs writes them
            length.getparent().set(length.attrname, str(round(float(length))))
    page.titlePg_val = has_first
    return page
