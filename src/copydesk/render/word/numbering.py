"""Word's own bullets and numbers. A list's style gives their form, and each numbered list counts afresh."""

from typing import Any

from docx.document import Document
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.oxml.ns import qn
from docx.parts.numbering import NumberingPart

from copydesk.render.flow.columns import INDENT
from copydesk.render.word.markup import parse, remove, twips
from copydesk.render.word.styles import Styles, list_style


class Numbering:
    def __init__(self, document: Document, styles: Styles) -> None:
        main = document.part
        if not any(each.reltype == RELATIONSHIP_TYPE.NUMBERING for each in main.rels.values()):
            name, root = PackURI("/word/numbering.xml"), parse("<w:numbering/>")
            main.relate_to(
                NumberingPart(name, CONTENT_TYPE.WML_NUMBERING, root, main.package), RELATIONSHIP_TYPE.NUMBERING
            )
        self._root: Any = main.numbering_part.element
        self._styles = styles
        # A style that names a list which is gone would otherwise take up one of ours.
        known = {"0", *self._root.xpath("w:num/@w:numId")}
        remove(
            [
                each.getparent()
                for each in document.styles.element.iter(qn("w:numId"))
                if each.get(qn("w:val")) not in known
            ]
        )

    def start_list(self, depth: int, start: int | None) -> tuple[int, int]:
        """The number and level for a new list's paragraphs. `start` is None for bullets."""
        style = self._styles.find(list_style("Bullet" if start is None else "Number", depth))
        number, level = self._find(style) or self._define(style, depth, is_bullet=start is None)
        if start is not None:
            number = self._root.add_num(number.abstractNumId.val)
            number.add_lvlOverride(level).add_startOverride(start)
        return number.numId, level

    def _find(self, style: Any) -> tuple[Any, int] | None:
        ids, levels = (style.xpath(f"w:pPr/w:numPr/w:{name}/@w:val") for name in ("numId", "ilvl"))
        numbers = self._root.xpath(f"w:num[@w:numId={int(ids[0])}]") if ids else []
        return (numbers[0], int(levels[0]) if levels else 0) if numbers else None

    def _define(self, style: Any, depth: int, is_bullet: bool) -> tuple[Any, int]:
        definitions = self._root.findall(qn("w:abstractNum"))
        id = 1 + max((int(each.get(qn("w:abstractNumId"))) for each in definitions), default=0)
        form, text = ("bullet", "•" if depth % 2 else "–") if is_bullet else ("decimal", "%1.")
        definition = parse(
            f'<w:abstractNum w:abstractNumId="{id}"><w:multiLevelType w:val="singleLevel"/><w:lvl w:ilvl="0">'
            f'<w:start w:val="1"/><w:numFmt w:val="{form}"/><w:lvlText w:val="{text}"/><w:lvlJc w:val="left"/>'
            f'<w:pPr><w:ind w:left="{twips(INDENT * depth)}" w:hanging="{twips(14 if is_bullet else 19)}"/></w:pPr>'
            "</w:lvl></w:abstractNum>"
        )
        self._root.insert_element_before(definition, "w:num", "w:numIdMacAtCleanup")
        number = self._root.add_num(id)
        set_number(style.get_or_add_pPr(), number.numId, 0)
        return number, 0


def set_number(properties: Any, number: int, level: int) -> None:
    numbering = properties.get_or_add_numPr()
    numbering.get_or_add_ilvl().val, numbering.get_or_add_numId().val = level, number
