"""PPTX. python-pptx gives the slides, their shapes, and where each is, which anydoc does not."""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.package import Package as Presentation

from copydesk.documents.locator import Box
from copydesk.documents.readers.characters import WHITE, Look
from copydesk.documents.readers.flow.elements import (
    UNREAD_OBJECT,
    Cell,
    Element,
    Paragraph,
    ParagraphBuilder,
    Picture,
    lay_out_table,
    omit,
)
from copydesk.documents.readers.flow.equations import read_omml
from copydesk.documents.readers.flow.markup import Node, local_name, to_number
from copydesk.documents.readers.flow.numbering import ListCounter, ListLevel
from copydesk.documents.readers.office.drawings import is_hidden_shape, read_chart, read_crop, read_diagram
from copydesk.documents.readers.office.package import LINK, TRUE, choose_first_branch, parse_xml
from copydesk.documents.readers.slides.layout import Shape, Slide, fit_box
from copydesk.documents.readers.slides.pptx_paint import (
    has_coloured_page,
    is_painted,
    is_solid_box,
    is_turned,
    read_setting,
)
from copydesk.documents.readers.slides.visibility import EVERYWHERE, find_paper, is_opaque_picture

_PER_POINT = 12700
_TITLES = ("title", "ctrTitle")
_FURNITURE = ("sldNum", "dt", "hdr", "sldImg")
_NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_PATTERNS = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}


def read_pptx(path: Path) -> Iterator[Slide]:
    deck: Any = Presentation.open(str(path)).main_document_part.presentation  # of a show or a template too
    size = [(length or float("inf")) / _PER_POINT for length in (deck.slide_width, deck.slide_height)]
    find_layout = cache(_Layout)
    for slide in deck.slides:
        choose_first_branch(slide.element)  # python-pptx looks into none
        reader = _SlideReader(slide, find_layout)
        notes = slide.notes_slide.notes_placeholder if slide.has_notes_slide else None
        yield Slide(
            size[0],
            size[1],
            shapes=list(reader.read_shapes(slide.shapes)),
            notes=[] if notes is None else reader.read_text(notes.element.find("{*}txBody"), []),
            is_hidden=slide.element.get("show") in ("0", "false"),
            is_cover=any(each.get("type") in ("ctrTitle", "subTitle") for each in slide.element.iter("{*}ph")),
        )


class _Layout:
    """What slides inherit from a layout and its master. It is slow to work out, and many slides share it."""

    def __init__(self, part: Any) -> None:
        self._layout, self._master = layout, master = part.slide_layout, part.slide_master
        links = master.part.rels.values()
        theme = b"".join(link.target_part.blob for link in links if link.reltype == RELATIONSHIP_TYPE.THEME)
        fonts = re.findall(rb'<a:m(aj|in)orFont>\s*<a:latin typeface="([^"]*)"', theme)
        self.fonts = {"+mj-lt" if kind == b"aj" else "+mn-lt": name.decode(errors="replace") for kind, name in fonts}
        is_white = re.search(rb'<a:lt1>\s*<[^>]*"FFFFFF"', theme) and master.element.xpath('p:clrMap[@bg1="lt1"]')
        self.painted = [*_find_painted(layout), *_find_painted(master)] if is_white else [EVERYWHERE]
        self._boxes: dict[tuple[type, str], Box] = {}

    def find_box(self, shape: Any, placeholder: Node) -> Box:
        """Of a placeholder that has no place of its own."""
        key = type(shape), placeholder.get("idx", "0")
        if key not in self._boxes:
            self._boxes[key] = _read_box(shape)
        return self._boxes[key]

    def find_behind(self, placeholder: Node) -> list[Node]:
        """The layout's and the master's shapes from which a placeholder inherits."""
        index, kind = placeholder.get("idx", "0"), "title" if placeholder.get("type") in _TITLES else "body"
        same = [each for each in self._layout.element.iter("{*}ph") if each.get("idx", "0") == index]
        same += [each for each in self._master.element.iter("{*}ph") if each.get("type") == kind]
        return [each.getparent().getparent().getparent() for each in same]

    def find_styles(self, placeholder: Node) -> list[Node]:
        lists = [style for shape in self.find_behind(placeholder) for style in shape.iter("{*}lstStyle")]
        name = {"title": "title", "ctrTitle": "title", "ftr": "other"}.get(placeholder.get("type"), "body")
        return [*lists, *self._master.element.iterfind(f"{{*}}txStyles/{{*}}{name}Style")]


class _SlideReader:
    def __init__(self, slide: Any, find_layout: Callable[[Any], _Layout]) -> None:
        self.slide, self._find_layout = slide, find_layout

    def read_shapes(self, shapes: Any, group: Box | None = None) -> Iterator[Shape]:
        """`group` is where the outermost group of these shapes is, if they are in one."""
        for shape in shapes:
            node = shape.element
            if local_name(node) == "contentPart":  # ink
                continue
            placeholder = node.find("*/{*}nvPr/{*}ph")
            kind = "" if placeholder is None else placeholder.get("type", "body")
            is_placed = placeholder is None or node.find(".//{*}xfrm") is not None
            box = _read_box(shape) if is_placed else self._layout.find_box(shape, placeholder)
            stays = not any(each.get("id") in self._animated for each in node.iterfind("*/{*}cNvPr"))
            if is_hidden_shape(node):
                yield Shape(box, [omit("hidden shapes")])
            elif local_name(node) == "grpSp":
                area = _read_member_area(node)
                for member in self.read_shapes(shape.shapes, group or box):
                    member.box = fit_box(member.box, area, box) if area else member.box
                    member.stays &= stays and not is_turned(node)
                    yield member
            elif kind not in _FURNITURE:
                styles = [] if placeholder is None else self._layout.find_styles(placeholder)
                behind = [] if placeholder is None else self._layout.find_behind(placeholder)
                elements = list(self._read_content(node, styles, find_paper(group or box, self._painted)))
                setting = read_setting([node, *behind], styles)
                yield Shape(box, elements, kind in _TITLES, self._is_solid(node), setting, stays)

    def read_text(self, body: Node | None, inherited: list[Node], fill: str = "") -> list[Element]:
        """`inherited` are the lists of styles, by level, that the text falls back on. `fill` is what it lies on."""
        found: list[Element] = []
        counter = ListCounter()
        levels: dict[int, ListLevel] = {}
        forms: dict[int, tuple[Look, ListLevel]] = {}
        for paragraph in () if body is None else body.iterchildren("{*}p"):
            own = paragraph.find("{*}pPr")
            depth = 0 if own is None else min(int(to_number(own.get("lvl"))), 8)
            if depth not in forms:
                lists = [*paragraph.getparent().iterchildren("{*}lstStyle"), *inherited]
                forms[depth] = self._inherit(lists, depth, fill)
            look, level = forms[depth]
            builder = ParagraphBuilder()
            for run in paragraph:
                if local_name(run) in ("r", "fld"):
                    builder.add(run.findtext("{*}t") or "", self._apply(look, run.find("{*}rPr")))
                elif local_name(run) in ("br", "m"):
                    builder.add("\n" if local_name(run) == "br" else read_omml(run), look._replace(font=""))
            if not builder.runs and not builder.anchored:
                continue
            level = level if own is None else _read_bullet(own, depth, level)
            if levels.get(depth) != level:  # numbers start again after any other kind of paragraph
                counter.values.pop(depth, None)
            levels = {at: each for at, each in levels.items() if at < depth} | {depth: level}
            label = counter.advance(levels, depth)
            found += builder.build(Paragraph("", "item" if level.pattern or depth else "paragraph", depth), label)
        return found

    def _inherit(self, lists: list[Node], depth: int, fill: str) -> tuple[Look, ListLevel]:
        """The look and the bullet that lists of styles give to a paragraph of some depth."""
        look, level = Look(size=18, font=self._layout.fonts.get("+mn-lt", ""), fill=fill), ListLevel()
        for style in reversed([style for each in lists for style in each.iterchildren(f"{{*}}lvl{depth + 1}pPr")]):
            look, level = self._apply(look, style.find("{*}defRPr")), _read_bullet(style, depth, level)
        return look, level

    def _read_content(self, node: Node, styles: list[Node], paper: str) -> Iterator[Element]:
        yield from self.read_text(node.find("{*}txBody"), styles, paper)
        if (table := node.find(".//{*}tbl")) is not None:
            yield from lay_out_table([list(self._read_cells(row)) for row in table.iterchildren("{*}tr")])
        elif (chart := node.find(".//{*}graphicData/{*}chart")) is not None:
            yield from read_chart(self._read_part(chart.get(LINK + "id")))
        elif (diagram := node.find(".//{*}relIds")) is not None:
            yield from read_diagram(self._read_part(diagram.get(LINK + "dm")))
        elif node.find(".//{*}oleObj") is not None:
            yield UNREAD_OBJECT
        elif (image := node.find("{*}blipFill/{*}blip")) is not None:
            yield Picture(self._read_bytes(image.get(LINK + "embed")), read_crop(image))

    def _read_cells(self, row: Node) -> Iterator[Cell]:
        for cell in row.iterchildren("{*}tc"):
            if cell.get("hMerge") not in TRUE and cell.get("vMerge") not in TRUE:
                spans = (max(int(to_number(cell.get(name))), 1) for name in ("gridSpan", "rowSpan"))
                yield Cell(self.read_text(cell.find("{*}txBody"), []), *spans)

    def _apply(self, look: Look, properties: Node | None) -> Look:
        if properties is None:
            return look
        font = next((each.get("typeface", "") for each in properties.iterchildren("{*}latin")), look.font)
        height = to_number(properties.get("baseline"), look.shift)
        return look._replace(
            font=self._layout.fonts.get(font, font),
            color=look.color if properties.find("{*}solidFill") is None else _read_white(properties),
            fill=look.fill if properties.find("{*}highlight") is None else "",
            size=to_number(properties.get("sz"), look.size * 100) / 100,
            bold=properties.get("b", "1" if look.bold else "0") in TRUE,
            shift=(height > 0) - (height < 0),
            struck=properties.get("strike", "sngStrike" if look.struck else "noStrike") != "noStrike",
            hidden=properties.find("{*}noFill") is not None and properties.find("{*}ln/{*}solidFill") is None,
        )

    def _is_solid(self, node: Node) -> bool:
        image = node.find("{*}blipFill/{*}blip")
        return is_solid_box(node) and (image is None or is_opaque_picture(self._read_bytes(image.get(LINK + "embed"))))

    @cached_property
    def _animated(self) -> set[str]:
        """The ids of the shapes that come or go during the show, so that what they cover is seen at some time."""
        return {each.get("spid") for each in self.slide.element.iter("{*}spTgt")}

    @cached_property
    def _layout(self) -> _Layout:
        return self._find_layout(self.slide.slide_layout.part)

    @cached_property
    def _painted(self) -> list[Box]:
        """Where the slide may be other than white: by a colour, picture or filled shape of its own or its layout's."""
        return [*self._layout.painted, *_find_painted(self.slide, is_template=False)]

    def _read_bytes(self, link_id: str | None) -> bytes:
        link = self.slide.part.rels.get(link_id)
        return b"" if link is None or link.is_external else bytes(link.target_part.blob)

    def _read_part(self, link_id: str | None) -> Node | None:
        data = self._read_bytes(link_id)
        return parse_xml(data) if data else None


def _find_painted(page: Any, is_template: bool = True) -> list[Box]:
    """Where a slide, a layout or a master puts colour. A placeholder's fill goes wherever the slide puts it."""
    if has_coloured_page(page.element):
        return [EVERYWHERE]
    return [
        EVERYWHERE if is_turned(shape.element) or (is_template and shape.is_placeholder) else _read_box(shape)
        for shape in page.shapes
        if is_painted(shape.element)
    ]


def _read_white(properties: Node) -> str:
    """No other colour of text matters, as only white paper is known."""
    colors = properties.iterfind("{*}solidFill/*")
    return WHITE if any(each.get("val", "").upper() in (WHITE, "BG1") and not len(each) for each in colors) else ""


def _read_bullet(style: Node, depth: int, inherited: ListLevel) -> ListLevel:
    mark = next(style.iterchildren("{*}buNone", "{*}buChar", "{*}buBlip", "{*}buAutoNum"), None)
    if mark is None:
        return inherited
    if local_name(mark) == "buNone":
        return ListLevel()
    if local_name(mark) != "buAutoNum":
        return ListLevel(mark.get("char", "•"))
    scheme = mark.get("type", "")
    pattern = next((pattern for end, pattern in _PATTERNS.items() if scheme.endswith(end)), "{}.")
    return ListLevel(
        pattern.format(f"%{depth + 1}"), _NUMERALS.get(scheme[:7], "1"), int(to_number(mark.get("startAt"), 1))
    )


def _read_member_area(group: Node) -> Box | None:
    corner, size = (group.find(f"{{*}}grpSpPr/{{*}}xfrm/{{*}}{name}") for name in ("chOff", "chExt"))
    if corner is None or size is None:
        return None
    return _make_box(*(to_number(corner.get(name)) for name in "xy"), *(to_number(size.get(n)) for n in ("cx", "cy")))


def _read_box(shape: Any) -> Box:
    return _make_box(shape.left, shape.top, shape.width, shape.height)


def _make_box(*lengths: float | None) -> Box:
    left, top, width, height = ((length or 0) / _PER_POINT for length in lengths)
    return Box(left, top, left + width, top + height)
