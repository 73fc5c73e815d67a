"""Goes through a page's tree, without recursion, and gathers its paragraphs, lists and tables."""

import re
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from copydesk.documents.readers.characters import BLACK, HIDDEN, WHITE, Look, show_tick
from copydesk.documents.readers.flow.elements import (
    Cell,
    Element,
    Grid,
    Paragraph,
    ParagraphBuilder,
    Role,
    flatten,
    lay_out_table,
)
from copydesk.documents.readers.flow.figures import join_card
from copydesk.documents.readers.flow.markup import Node, to_number
from copydesk.documents.readers.flow.numbering import write_number
from copydesk.documents.readers.flow.outline import set_aside
from copydesk.documents.readers.html.content import (
    has_text,
    is_furniture,
    is_not_text,
    read_embedded_picture,
    read_whole,
)
from copydesk.documents.readers.html.css import Style, Stylesheet, apply_style, find_sign, is_lifted, is_removed

LINE = "data-source-line"  # an attribute that gives the line of a Markdown file

_BLOCKS = {
    *("p", "div", "li", "ul", "ol", "dl", "dt", "dd", "hr", "pre", "blockquote", "address", "center", "details"),
    *("summary", "section", "article", "aside", "header", "footer", "main", "figure", "figcaption", "form", "body"),
    *("fieldset", "legend", "table", "caption", "tr", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6"),
}
_NUMERALS = {"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "lower-roman": "i", "upper-roman": "I"}
_SPACES = re.compile(r"[ \t\r\n\f](?:[ \t\r\n\f]+|(?<! ))")  # but for a single space, which is slow to replace
_DEEPEST_TABLE = 30  # those inside more are only layout
_LONGEST_DEFINITION = 200
_LONGEST_ASIDE = 200  # paragraphs


class _State(NamedTuple):
    """What an element passes on to those inside it."""

    look: Look
    is_content: bool
    role: Role = "paragraph"
    level: int = 0
    depth: int = -1  # of the list
    quoted: int = 0
    indent: float = 0
    keeps_lines: bool = False
    spreads: bool = False  # its children stand apart, as in a flex box
    context: tuple[str, ...] = ()


@dataclass
class _Table:
    rows: list[list[Cell]] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)  # for each row, "h" or "d" for each cell
    lines: list[int] = field(default_factory=list)
    caption: tuple[str, ...] = ()
    head_rows: int = 0

    def count_header_rows(self) -> int | None:
        if self.tags.count("hd") > len(self.tags) / 2 and not self.head_rows:
            return 0
        count = self.head_rows or len(list(takewhile(lambda tags: "h" in tags and "d" not in tags[1:], self.tags)))
        return count if 0 < count < len(self.rows) else None


@dataclass(slots=True)
class _Frame:
    node: Node
    state: _State
    start: int  # how many elements there were when it opened
    is_block: bool = False
    next_child: int = 0
    number: int = 0  # of a list's next item
    numerals: str = ""
    term: str = ""  # the last <dt> in it
    table: _Table | None = None


class Walker:
    def __init__(self, page: Node, is_web_page: bool) -> None:
        self.sheet, self.is_web_page = Stylesheet(page), is_web_page
        mains = (each for each in page.iter("main") if "hidden" not in each.attrib)
        self.main = next(mains, None) if is_web_page else None
        look = Look(size=12, color=BLACK, fill=WHITE) if self.sheet.is_whole else Look(size=12)
        self.frames = [_Frame(page, _State(look, is_content=self.main is None), 0)]
        self.tables: list[_Table] = []
        self.elements: list[Element] = []
        self.builder, self.label = ParagraphBuilder(), ""
        self.is_under_heading = False  # one outside any table, so that tables do not lay out the whole page
        self.line = 0
        self.lines: list[int] = []

    def read(self) -> list[Element]:
        while self.frames:
            frame = self.frames[-1]
            if frame.next_child == len(frame.node):
                self._close(frame)
                continue
            node, frame.next_child = frame.node[frame.next_child], frame.next_child + 1
            if not self._open(node, frame):
                self._add(node.tail)
        return self.elements

    def _open(self, node: Node, parent: _Frame) -> bool:
        """Whether the element's content is to be read."""
        if is_not_text(node) or (self.is_web_page and is_furniture(node, bool(self.tables))):
            return False
        style = self.sheet.find_style(node)
        if _is_hidden(node, style):
            if parent.state.is_content and has_text(node):
                self.builder.leave_out(HIDDEN)
            if node.tag in ("td", "th") and style.get("display") != "none" and "hidden" not in node.attrib:
                self._add_cell(node, len(self.elements))  # it keeps its place, so the next cell keeps its header
            return False
        self.line = int(to_number(node.get(LINE), self.line)) if LINE in node.attrib else self.line
        if node.tag == "br":
            self._break_line()
            return False
        if node.tag == "img" and parent.state.is_content and (picture := read_embedded_picture(node)):
            self.builder.anchored.append(picture)
        if (text := read_whole(node, bool(self.tables))) is not None:
            self._add(text)
            return False
        display = style.get("display", "")
        is_block = display in ("block", "flex", "grid", "list-item") or (
            node.tag in _BLOCKS and (display != "inline" or node.tag == "li")
        )
        if is_block:
            self._end_paragraph()
        elif parent.state.spreads or display.startswith(("inline-", "table")):
            self._add(" ")
        frame = _Frame(node, self._inherit(node, style, parent), len(self.elements), is_block)
        self._open_structure(frame, style, parent)
        self.frames.append(frame)
        if node.get("aria-checked") in ("true", "false"):
            self._add(f"{show_tick(node.get('aria-checked') == 'true')} ")
        self._add("“" if node.tag == "q" else find_sign(style))
        self._add(node.text)
        return True

    def _inherit(self, node: Node, style: Style, parent: _Frame) -> _State:
        state, tag = parent.state, node.tag
        if style or state.spreads:
            indent = sum(to_number(style.get(name)) for name in ("padding-left", "margin-left", "text-indent"))
            look = apply_style(state.look, style)
            state = state._replace(
                look=look._replace(lifted=True) if tag not in _BLOCKS and is_lifted(style) else look,
                indent=indent + (0 if tag in ("td", "th") else state.indent),
                keeps_lines=style["white-space"].startswith("pre") if "white-space" in style else state.keeps_lines,
                spreads=style.get("display", "").endswith(("flex", "grid")),
            )
        if node is self.main:
            return state._replace(is_content=True)
        if tag in _BLOCKS and tag[1:].isdigit():
            return state._replace(role="heading", level=int(tag[1]))
        if tag == "li":
            return state._replace(role="item", level=state.depth + 1, depth=state.depth + 1)
        if tag == "blockquote":
            return state._replace(quoted=state.quoted + 1)
        if tag == "dd" and parent.term:
            return state._replace(context=(parent.term,))
        return state._replace(role="caption") if tag == "figcaption" else state

    def _open_structure(self, frame: _Frame, style: Style, parent: _Frame) -> None:
        node = frame.node
        if node.tag == "ol" and "none" not in (kind := style.get("list-style-type") or style.get("list-style", "")):
            frame.numerals = _NUMERALS.get(kind) or node.get("type", "1")[:1] or "1"
            frame.number = int(to_number(node.get("start"), len(node) if "reversed" in node.attrib else 1))
        elif node.tag == "li" and parent.numerals:
            number = int(to_number(node.get("value"), parent.number))
            self.label = write_number(number, parent.numerals) + "."
            parent.number = number + (-1 if "reversed" in parent.node.attrib else 1)
        elif node.tag == "table":
            frame.table = _Table()
            self.tables.append(frame.table)
        elif self.tables and (node.tag == "tr" or (node.tag in ("td", "th") and not self.tables[-1].rows)):
            table = self.tables[-1]
            table.rows.append([])
            table.tags.append("")
            table.lines.append(self.line or len(table.rows))
            table.head_rows += parent.node.tag == "thead"

    def _close(self, frame: _Frame) -> None:
        self._add("”" if frame.node.tag == "q" else "")
        if frame.is_block or len(self.frames) == 1 or frame.node.tag in ("td", "th", "table"):
            self._end_paragraph()
            self._close_structure(frame)
        self.frames.pop()
        if self.frames:
            self._add(frame.node.tail)

    def _close_structure(self, frame: _Frame) -> None:
        node, start = frame.node, frame.start
        is_in_table = 0 < len(self.tables) <= _DEEPEST_TABLE
        if frame.table:
            table = self.tables.pop()
            if node.get("role") == "presentation":
                table.rows = [[cell] for row in table.rows for cell in row]
            found = (
                lay_out_table(table.rows, table.count_header_rows(), table.caption, table.lines) if is_in_table else []
            )
            for grid in (each for each in found if isinstance(each, Grid)):
                grid.quoted = max(grid.quoted, frame.state.quoted)
            self.elements += set_aside(found) if self.is_under_heading else found
        elif node.tag == "aside" and len(self.elements) - start < _LONGEST_ASIDE:
            set_aside(self.elements[start:])
        elif node.tag in ("td", "th"):
            self._add_cell(node, start)
        elif node.tag == "caption" and is_in_table:
            text, self.elements[start:] = flatten(self.elements[start:])
            self.tables[-1].caption = (text,)
        elif node.tag == "li":
            self.label = ""
        elif frame.state.role == "heading" and not self.tables:
            self.is_under_heading = True
        elif node.tag == "dt":
            self.frames[-2].term = flatten(self.elements[start : start + 3])[0]
        elif node.tag == "dd" and len(self.elements) == start + 1 and start:
            self._join_definition(*self.elements[-2:])
        elif node.tag in ("div", "a", "article", "figure") and len(self.elements) - start <= 3:
            self.elements[start:] = join_card(self.elements[start:])

    def _add_cell(self, node: Node, start: int) -> None:
        if 0 < len(self.tables) <= _DEEPEST_TABLE and (table := self.tables[-1]).rows:
            spans = (max(int(to_number(node.get(name))), 1) for name in ("colspan", "rowspan"))
            table.rows[-1].append(Cell(self.elements[start:], *spans))
            table.tags[-1] += node.tag[1]
            del self.elements[start:]

    def _join_definition(self, term: Element, definition: Element) -> None:
        if isinstance(term, Paragraph) and isinstance(definition, Paragraph):
            is_its_term = definition.context == (flatten([term])[0],)
            if is_its_term and len(definition.text) < _LONGEST_DEFINITION:
                term.text, term.bold = f"{term.text.strip().rstrip(':')}: {definition.text}", False
                self.elements.pop()

    def _add(self, text: str | None) -> None:
        state = self.frames[-1].state
        if not text or not state.is_content:
            return
        first, *others = text.split("\n") if state.keeps_lines else [_SPACES.sub(" ", text)]
        if self.builder.runs or first.strip(" ") or state.keeps_lines:
            self.lines = self.lines or [self.line]
            self.builder.add(first, state.look)
        for line in others:
            self.line += bool(self.line)
            self._break_line()
            self.builder.add(line, state.look)

    def _break_line(self) -> None:
        if self.builder.runs:
            self.builder.add("\n", Look())
            self.lines.append(self.line)
        else:
            self.lines = [self.line]

    def _end_paragraph(self) -> None:
        if not self.builder.runs and not self.builder.anchored:
            self.lines = []
            return
        state, lines = self.frames[-1].state, self.lines if self.line else ()
        form = Paragraph(
            "", state.role, state.level, indent=state.indent, quoted=state.quoted, context=state.context, lines=lines
        )
        if found := self.builder.build(form, self.label):
            self.elements += found
            self.label = "" if isinstance(found[0], Paragraph) else self.label
        self.builder, self.lines = ParagraphBuilder(), []


def _is_hidden(node: Node, style: Style) -> bool:
    if node.tag in ("html", "body") or (len(node) == 1 and node[0].tag == "math" and not (node.text or "").strip()):
        return False  # hidden only until the page has loaded, or beside a picture of the same equation
    is_closed = node.tag == "dialog" and "open" not in node.attrib
    return is_closed or node.get("hidden", "until-found") != "until-found" or bool(style and is_removed(style))
