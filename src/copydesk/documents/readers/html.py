"""HTML, located by heading, without the page's menus and scripts."""

import re
from collections.abc import Iterator
from pathlib import Path

import lxml.html
from lxml.html import HtmlElement

from copydesk.documents.encoding import read_text
from copydesk.documents.locator import Locator
from copydesk.documents.parts import Block, Part, Table
from copydesk.documents.readers.wrapping import RAISED, unwrap
from copydesk.documents.tables import Row, make_table, table_parts
from copydesk.text import one_line

_UNSEEN = {"head", "script", "style", "noscript", "template", "svg", "iframe", "nav", "button", "select", "del", "s"}
_HIDDEN = re.compile(r"display:\s*none|visibility:\s*hidden")
_NOTE_MARK = re.compile(r"\[[^\]]{1,20}\]|↑")  # "[12]", "[edit]"
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCK = re.compile(
    r"p|div|li|[oud]l|d[dt]|h[1-6r]|t[rdh]|table|pre|blockquote|section|article|aside|header|footer|.*caption"
)


def read(path: Path) -> Iterator[Part]:
    return html_parts(read_text(path))


def html_parts(html: str) -> Iterator[Part]:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    page = lxml.html.document_fromstring(html.encode() + b"<p></p>", parser)  # lxml refuses a page with no element
    title, first_heading = one_line(page.findtext("head/title") or ""), one_line(_flat(page.find(".//h1")))
    if not first_heading or first_heading not in title:
        yield Block(title, Locator(paragraph=1), "heading")
    content = next(iter(page.xpath("//main")), page)
    for element in list(content.iterdescendants()):
        if _is_unseen(element):
            element.drop_tree()
        elif element.tag == "sup" and element.text_content().strip("-").isdigit():  # or 10<sup>6</sup> reads as 106
            element.text = element.text_content().translate(RAISED)
            del element[:]
    yield from _located(_walk(content))


def _is_unseen(element: HtmlElement) -> bool:
    if element.tag in _UNSEEN or "hidden" in element.attrib or element.get("role") == "navigation":
        return True
    if element.tag in ("sup", "a", "span") and len(element) < 4 and _NOTE_MARK.fullmatch(element.text_content()):
        return element.tag == "sup" or bool(element.xpath("descendant-or-self::a"))
    is_list = element.tag == "ul" and len(element) > 4 and not element.xpath("ancestor::td")
    if is_list and all(len(one_line(li.text_content())) == len(one_line(_flat(li.find("a")))) < 40 for li in element):
        return True  # a menu: nothing but short links
    return bool(_HIDDEN.search(element.get("style", "")))


def _located(found: Iterator[Part]) -> Iterator[Part]:
    """Paragraphs are counted from their heading, as a person would count them."""
    section, count = "", 0
    for part in found:
        if isinstance(part, Table):
            yield part._replace(rows=[r._replace(locator=r.locator._replace(section=section)) for r in part.rows])
        elif isinstance(part, Block) and (text := one_line(part.text)):
            if part.kind == "heading":
                section, count = text if len(text) <= 60 else text[:59] + "…", 0
                yield part._replace(locator=Locator(section=section))
            elif part.locator.row:
                yield part._replace(locator=part.locator._replace(section=section))
            else:
                count += part.kind != "continuation"
                yield part._replace(locator=Locator(section=section, paragraph=count))


def _walk(element: HtmlElement) -> Iterator[Part]:
    if element.tag in _HEADINGS:
        yield Block(element.text_content(), Locator(), "heading", _HEADINGS[element.tag])
    elif element.tag == "table" and _holds_data(element):
        yield Block(_flat(element.find("caption")), Locator())
        grid = _grid(element)
        has_header = len(element.xpath("./thead/tr")) == 1 and len(set(grid[0].cells)) > 1
        is_labelled = len(element.xpath("(./tr|./*/tr)[count(th)=1 and count(td)=1]")) > len(grid) / 2
        yield from table_parts(
            make_table("", grid, has_header or is_labelled), lambda row: Locator(row=row), is_labelled
        )
    elif element.tag == "pre":
        yield from unwrap([(line, Locator()) for line in element.text_content().split("\n")])
    else:
        text = element.text or ""
        for child in element:
            if child.tag == "br":
                text += "\0"
            elif _BLOCK.fullmatch(child.tag) or (len(child) and any(_BLOCK.fullmatch(e.tag) for e in child.iter())):
                yield from _lines(text)
                yield from _walk(child)
                text = ""
            else:
                text += _flat(child, "\0")
            text += child.tail or ""
        yield from _lines(text)


def _lines(text: str) -> Iterator[Part]:
    return unwrap([(" ".join(line.split()), Locator()) for line in text.split("\0")])


def _flat(element: HtmlElement | None, line_break: str = " ") -> str:
    """An element's text, with its blocks and lines kept apart."""
    if element is None or element.tag == "br":
        return "" if element is None else line_break
    text = (element.text or "") + "".join(_flat(child, line_break) + (child.tail or "") for child in element)
    if element.tag == "li" and element.getnext() is not None:
        return f" {text.strip()}, "
    return f" {text} " if _BLOCK.fullmatch(element.tag) else text


def _holds_data(table: HtmlElement) -> bool:
    """Tables are also used to lay a page out."""
    rows = table.xpath("./tr|./*/tr")
    return len(rows) > 1 and max(map(len, rows)) > 1 and not table.xpath(".//h1|.//h2|.//td//table//table")


def _grid(table: HtmlElement) -> list[Row]:
    """A merged cell's text stands in every place that it covers."""
    rows = table.xpath("./tr|./*/tr")
    grid: list[dict[int, str]] = [{} for _ in rows]
    for number, row in enumerate(rows):
        column = 0
        for cell in row.iterchildren("td", "th"):
            while column in grid[number]:
                column += 1
            text = one_line(_flat(cell))
            for covered in grid[number : number + _span(cell, "rowspan")]:
                covered.update(dict.fromkeys(range(column, column + _span(cell, "colspan")), text))
    return [Row(n, [cells.get(c, "") for c in range(max(cells, default=0) + 1)]) for n, cells in enumerate(grid, 1)]


def _span(cell: HtmlElement, name: str) -> int:
    value = cell.get(name, "")
    return min(max(int(value), 1), 200) if value.isdecimal() else 1
