"""HTML, located by heading, without the page's menus and scripts.

`walker` goes through the page, `css` says how each element looks, and `content` what the special ones show.
"""

from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from xml.etree.ElementTree import Element as Node
from xml.etree.ElementTree import TreeBuilder

from lxml import etree

from copydesk.documents.encoding import read_text
from copydesk.documents.linked_sheets import read_linked_sheets
from copydesk.documents.parts import WORDLESS_PICTURE, Metadata, Part
from copydesk.documents.readers.flow import read_flow
from copydesk.documents.readers.flow.elements import Element, Paragraph
from copydesk.documents.readers.html.walker import Walker
from copydesk.text import one_line

_PUBLISHED = ("article:published_time", "datepublished", "dc.date.issued", "dcterms.issued")


def read(path: Path) -> Iterator[Part]:
    return read_page(read_text(path), read_linked_sheets(path))


def read_page(html: str, sheets: dict[str, bytes] | None = None) -> Iterator[Part]:
    """`sheets` are the stylesheets that it links to, by their `href`."""
    page = _parse(html)
    for link in list(page.iter("link")):
        if link.get("rel", "").lower() == "stylesheet" and (sheet := (sheets or {}).get(link.get("href", ""))):
            link.tag, link.text = "style", sheet.decode("utf-8-sig", "replace")
    elements = Walker(page, is_web_page=True).read()
    title = one_line(page.findtext("html/head/title") or "")
    headings = (one_line(each.text) for each in elements if isinstance(each, Paragraph) and each.role == "heading")
    heading = next(headings, "")
    yield from read_flow(elements, Metadata(heading if heading and heading in title else title, _find_date(page)))
    if page.find(".//img") is not None:
        yield WORDLESS_PICTURE


def read_fragment(html: str) -> list[Element]:
    """The body of a mail or a Markdown file, which has no menus to leave out."""
    return Walker(_parse(html), is_web_page=False).read()


def _parse(html: str) -> Node:
    """lxml's own tree silently ends at a certain depth, which a page of unclosed tags can reach."""
    builder = TreeBuilder()
    builder.start("page", {})  # there may be text after </html>
    target = SimpleNamespace(
        start=lambda tag, attributes: builder.start(tag, dict(attributes)),
        end=builder.end,
        data=builder.data,
        close=builder.close,
    )
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, target=target)
    page: Node = etree.fromstring(html.encode(errors="replace") + b"<p></p>", parser)  # lxml needs one element
    return page


def _find_date(page: Node) -> str:
    for meta in page.iter("meta"):
        if (meta.get("property") or meta.get("name") or meta.get("itemprop", "")).lower() in _PUBLISHED:
            return meta.get("content", "").partition("T")[0]
    return ""
