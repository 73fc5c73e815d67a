"""OpenDocument text, in a document or on a slide.

This is read directly: anydoc takes comments and hidden text for the page's own, misnumbers a list that is taken up
again, and passes over ticks and forms.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from copydesk.documents.files import Unreadable
from copydesk.documents.readers.characters import DELETED, HIDDEN, WHITE, Look, show_tick
from copydesk.documents.readers.flow.elements import (
    UNREAD_OBJECT,
    Cell,
    Element,
    Paragraph,
    ParagraphBuilder,
    Picture,
    find_role,
    flatten,
    lay_out_table,
    omit,
)
from copydesk.documents.readers.flow.equations import read_mathml
from copydesk.documents.readers.flow.markup import Node, local_name, to_number
from copydesk.documents.readers.flow.numbering import ListCounter
from copydesk.documents.readers.flow.outline import set_aside
from copydesk.documents.readers.office.drawings import UNREAD_CHART, make_chart
from copydesk.documents.readers.office.formats import NEEDS_PASSWORD
from copydesk.documents.readers.office.opendocument_styles import OUTLINE, Styles, get_attributes
from copydesk.documents.readers.office.package import Package

_DRAWING = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
_CHARACTERS = {"s": " ", "tab": "\t", "line-break": "\n"}
_NOT_SHOWN = re.compile(r"tracked-changes|forms|.*-decls|.*-source|table-of-content|number|ruby-text|desc|script")
_QUOTATION_STYLES = ("quotations", "quote", "intense quote", "block text")
_SPACES = re.compile(r"[ \t\r\n]+")
_MOST_REPEATS = 100


class _List(NamedTuple):
    style: str
    counter: ListCounter
    depth: int


class OpenDocument:
    def __init__(self, package: Package) -> None:
        manifest = package.read_xml("META-INF/manifest.xml")
        if manifest is not None and manifest.find(".//{*}encryption-data") is not None:
            raise Unreadable(NEEDS_PASSWORD)
        self.package = package
        if (content := package.read_xml("content.xml")) is None:
            raise ValueError("no content")
        self.content = content
        self.is_slides = self.content.find("{*}body/{*}text") is None
        self.shared = package.read_xml("styles.xml")
        self.styles = Styles(root for root in (self.shared, self.content) if root is not None)
        self._outline = _List(OUTLINE, ListCounter(), 0)
        self._counters: dict[str, ListCounter] = {}  # by a list's id, and by its style for the last that had it
        forms = (node for form in self.content.iter("{*}form") for node in form)
        self._controls = {get_attributes(node).get("id"): node for node in forms}

    def read_text(self) -> list[Element]:
        shapes = () if self.shared is None else self.shared.iter(_DRAWING + "*")
        has_watermark = any("watermark" in get_attributes(shape).get("name", "").lower() for shape in shapes)
        body = self.content.find("{*}body/{*}text")
        is_blank = next(body.iter(_DRAWING + "*"), None) is None and not self._has_page_color()
        elements = self.read_blocks(body, Look(fill=WHITE if is_blank else ""))
        return [omit("watermarks"), *elements] if has_watermark else list(elements)

    def read_blocks(self, parent: Node, look: Look) -> Iterator[Element]:
        for node in parent:
            yield from self._read_block(node, look)

    def read_shape(self, node: Node, look: Look, paper: str = "") -> Iterator[Element]:
        """`paper` is the colour behind it, if that is certain."""
        own = get_attributes(node)
        if own.get("display") in ("none", "printer"):
            yield omit("hidden shapes")
            return
        look = Look(hidden=look.hidden, fill=paper)
        for family in ("graphic", "presentation"):
            look = self.styles.apply(look, family, own["style-name"]) if "style-name" in own else look
        has_content = node.find("{*}object") is not None or node.find("{*}table") is not None
        for child in node:
            name, target = local_name(child), get_attributes(child).get("href", "").removeprefix("./")
            if name == "text-box":
                elements = list(self.read_blocks(child, look))
                yield from elements if self.is_slides else set_aside(elements)
            elif name in ("object", "object-ole"):
                yield from self._read_object(self.package.read_xml(f"{target.rstrip('/')}/content.xml"))
            elif name == "image" and not has_content:  # or it is only the object's preview
                is_cropped = re.search("[1-9]", self.styles.get("graphic", own.get("style-name", "")).get("clip", ""))
                yield from [] if is_cropped or look.hidden else [Picture(self.package.read_picture(target))]
                yield from self.read_blocks(child, look)
                has_content = True
            elif name not in ("image", "title", "enhanced-geometry"):
                yield from self._read_block(child, look)

    def _has_page_color(self) -> bool:
        pages = [] if self.shared is None else map(get_attributes, self.shared.iter("{*}page-layout-properties"))
        return any(
            page.get("background-color", "#ffffff") != "#ffffff" or page.get("fill", "none") != "none" for page in pages
        )

    def _read_block(self, node: Node, look: Look, within: _List | None = None) -> Iterator[Element]:
        name, own = local_name(node), get_attributes(node)
        if name in ("p", "h"):
            yield from self._read_paragraph(node, look, Paragraph(""))
        elif name == "list":
            yield from self._read_list(node, look, within)
        elif name == "table":
            yield from self._read_table(node, look._replace(fill=""))
        elif node.tag.startswith(_DRAWING):
            yield from self.read_shape(node, look)
        elif name == "section" and (own.get("display") == "none" or own.get("is-hidden") == "true"):
            yield omit(HIDDEN)
        elif name == "annotation":
            yield omit("comments")
        elif name == "change":
            yield omit(DELETED)
        elif not _NOT_SHOWN.fullmatch(name):
            yield from self.read_blocks(node, self.styles.apply(look, name, own.get("style-name", "")))

    def _read_paragraph(self, node: Node, look: Look, form: Paragraph, label: str = "") -> list[Element]:
        own = get_attributes(node)
        style = self.styles.get("paragraph", own.get("style-name", ""))
        look = self.styles.apply(look, "paragraph", own.get("style-name", ""))
        if any(get_attributes(each).get("is-hidden") == "true" for each in node.iterchildren("{*}hidden-paragraph")):
            look = look._replace(hidden=True)
        form.quoted = int(style.get("name", "").lower() in _QUOTATION_STYLES)
        form.indent = to_number(style.get("margin-left"))
        if (role := find_role(style.get("name", ""))) != "paragraph":
            form.role = role
        elif local_name(node) == "h":
            form.role, form.level = "heading", min(max(int(to_number(own.get("outline-level"))), 1), 10)
            is_numbered = style.get("list-style-name", "Outline") == "Outline" and own.get("is-list-header") != "true"
            if is_numbered and local_name(node.getparent()) != "list-item":
                start = int(to_number(own["start-value"])) if "start-value" in own else None
                label = self._outline.counter.advance(self.styles.get_levels(OUTLINE), form.level - 1, start)
        builder = ParagraphBuilder()
        self._read_inlines(node, look, builder)
        return builder.build(form, label)

    def _read_inlines(self, parent: Node, look: Look, builder: ParagraphBuilder) -> None:
        builder.add(_SPACES.sub(" ", parent.text or ""), look)
        for node in parent:
            name, own = local_name(node), get_attributes(node)
            if name in _CHARACTERS:
                builder.add(_CHARACTERS[name], look)
            elif name == "note":
                body = list(self.read_blocks(node.find("{*}note-body"), Look()))
                builder.add_note(node.findtext("{*}note-citation") or "*", body, look)
            elif name in ("change", "annotation"):
                builder.leave_out(DELETED if name == "change" else "comments")
            elif name == "hidden-text" and own.get("is-hidden") == "true":
                builder.leave_out(HIDDEN)
            elif name in ("control", "fieldmark") or (name == "content-control" and own.get("checkbox") == "true"):
                builder.add(_read_control(self._controls.get(own.get("control", "?"), node)), look._replace(font=""))
            elif node.tag.startswith(_DRAWING) and name != "a":
                self._anchor(node, look, builder)
            elif not _NOT_SHOWN.fullmatch(name) and own.get("showing-place-holder") != "true":
                inner = self.styles.apply(look, "text", own["style-name"]) if "style-name" in own else look
                self._read_inlines(node, inner, builder)
            builder.add(_SPACES.sub(" ", node.tail or ""), look)

    def _anchor(self, shape: Node, look: Look, builder: ParagraphBuilder) -> None:
        elements = list(self.read_shape(shape, look))
        if look.hidden:
            builder.leave_out(HIDDEN)
        elif shape.find("{*}object") is not None and all(isinstance(each, Paragraph) for each in elements):
            builder.add(flatten(elements)[0], look._replace(font=""))  # an equation, which is part of its sentence
        else:
            builder.anchored += elements

    def _read_list(self, node: Node, look: Look, outer: _List | None) -> Iterator[Element]:
        own = get_attributes(node)
        if outer:
            within = _List(own.get("style-name", outer.style), outer.counter, min(outer.depth + 1, 9))
        else:
            style = own.get("style-name", "?")
            earlier = own.get("continue-list") or (style if own.get("continue-numbering") == "true" else "")
            within = _List(style, self._counters.get(earlier) or ListCounter(), 0)
            self._counters[style] = self._counters[own.get("id", style)] = within.counter
        for item in node:
            settings = get_attributes(item)
            levels = self.styles.get_levels(settings.get("style-override", within.style))
            for index, child in enumerate(item):
                if local_name(child) not in ("p", "h"):
                    yield from self._read_block(child, look, within)
                elif index == 0 and local_name(item) == "list-item":
                    start = int(to_number(settings["start-value"])) if "start-value" in settings else None
                    label = within.counter.advance(levels, within.depth, start)
                    yield from self._read_paragraph(child, look, Paragraph("", "item", within.depth), label)
                else:
                    yield from self._read_paragraph(child, look, Paragraph(""))

    def _read_table(self, node: Node, look: Look) -> list[Element]:
        rows: list[list[Cell]] = []
        for row in node.xpath("(.|*[local-name()!='table-row'])/*[local-name()='table-row']"):
            cells: list[Cell] = []
            for cell in row.iterchildren("{*}table-cell"):
                own = get_attributes(cell)
                spans = (max(int(to_number(own.get(f"number-{way}-spanned"))), 1) for way in ("columns", "rows"))
                repeats = min(int(to_number(own.get("number-columns-repeated"), 1)), _MOST_REPEATS)
                cells += [Cell(list(self.read_blocks(cell, look)), *spans)] * repeats
            rows.append(cells)
        return lay_out_table(rows, len(node.findall("{*}table-header-rows/{*}table-row")) or None)

    def _read_object(self, root: Node | None) -> list[Element]:
        if root is not None and local_name(root) == "math":
            return [Paragraph(read_mathml(root))]
        if root is None or (chart := root.find("{*}body/{*}chart/{*}chart")) is None:
            return [UNREAD_OBJECT]
        rows = [
            [" ".join(line.text or "" for line in cell.iter("{*}p") if line.text != "NaN") for cell in row]
            for row in chart.iterfind("{*}table/*/{*}table-row")
        ]
        titles = (" ".join(title.itertext()).strip() for title in islice(chart.iter("{*}title", "{*}subtitle"), 5))
        return [make_chart(rows[0], rows[1:], titles) if rows and rows[0] else UNREAD_CHART]


def _read_control(node: Node) -> str:
    """What a form's field shows."""
    own, name = get_attributes(node), local_name(node)
    if name == "fieldmark":  # one that came from Word
        settings = [(each.get("name"), each.get("value", "")) for each in map(get_attributes, node)]
        if "CHECKBOX" in own.get("type", ""):
            return show_tick(dict(settings).get("Checkbox_Checked") == "true")
        choices = [value for name, value in settings if name == "Dropdown_ListEntry"]
        return "".join(choices[int(to_number(dict(settings).get("Dropdown_Selected"))) :][:1])
    if name in ("checkbox", "radio", "content-control"):
        states = (own.get(key) for key in ("current-state", "current-selected", "checked"))
        return f"{show_tick(any(state in ('checked', 'true') for state in states))} {own.get('label', '')}".rstrip()
    chosen = (each.get("label", "") for each in map(get_attributes, node) if each.get("current-selected") == "true")
    return "" if name in ("password", "hidden") else own.get("current-value") or ", ".join(chosen)
