"""The styles that the report uses. One that the document has is used as it is; one that it lacks is added."""

import re
from dataclasses import dataclass
from typing import Any

from babel.core import get_global
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor
from docx.text.font import Font

from copydesk.render.flow.columns import INDENT, PADDING, USUAL_SIZE
from copydesk.render.flow.elements import LIST_LEVELS
from copydesk.render.formats import locale_of
from copydesk.render.word.markup import element, parse, remove, twips

INK, SOFT, RULE, ACCENT, WASH, WARM, WARM_WASH = "1F2328", "5C636B", "D5D9DD", "17455E", "EEF3F6", "7D4E00", "FBF3E2"


@dataclass(frozen=True)
class Look:
    base: str = "Normal"  # empty for a style of characters
    scale: float = 0  # of the body's type
    colour: str = ""  # ACCENT stands for the colour of the document's own headings
    markup: str = ""  # of the paragraph, in the schema's order
    font: str = ""  # markup of the characters


def _space(before: float, after: float, line: int = 0) -> str:
    lines = f' w:line="{line}" w:lineRule="auto"' if line else ""
    return f'<w:spacing w:before="{twips(before)}" w:after="{twips(after)}"{lines}/>'


def _border(side: str, colour: str, eighths: int, space: int = 0) -> str:
    return f'<w:{side} w:val="single" w:sz="{eighths}" w:space="{space}" w:color="{colour}"/>'


def _shade(colour: str) -> str:
    return f'<w:shd w:val="clear" w:color="auto" w:fill="{colour}"/>'


def _indent(left: float, hanging: float = 0) -> str:
    return f'<w:ind w:left="{twips(left)}" w:hanging="{twips(hanging)}"/>'


def list_style(kind: str, depth: int) -> str:
    """Word's name for a level of a list, whose `kind` is Bullet, Number or Continue."""
    return f"List {kind} {depth}".removesuffix(" 1")


_BOLD, _ITALIC, _LEFT, _KEEP = "<w:b/><w:bCs/>", "<w:i/><w:iCs/>", '<w:jc w:val="left"/>', "<w:keepNext/><w:keepLines/>"
_FLUSH = _indent(0) + _LEFT  # a reference's body text may be justified, with its first line indented
_MONO = '<w:rFonts w:ascii="Courier New" w:hAnsi="Courier New" w:cs="Courier New"/>'
_BAR = f"<w:pBdr>{_border('left', RULE, 12, 8)}</w:pBdr>"
_BOX = f"<w:pBdr>{''.join(_border(side, WARM_WASH, 4, 5) for side in ('top', 'left', 'bottom', 'right'))}</w:pBdr>"

LOOKS = {
    "Title": Look(scale=2.1, colour=ACCENT, markup=_KEEP + _space(0, 6, 240) + _FLUSH, font=_BOLD),
    "Date": Look(colour=SOFT, markup=f"<w:pBdr>{_border('bottom', ACCENT, 6, 8)}</w:pBdr>{_space(0, 14)}{_FLUSH}"),
    **{
        f"Heading {level}": Look(
            scale=scale,
            colour=ACCENT,
            markup=f'{_KEEP}{_space(18 if level == 1 else 12, 6)}{_FLUSH}<w:outlineLvl w:val="{level - 1}"/>',
            font=_BOLD,
        )
        for level, scale in enumerate([1.35, 1.15, 1, 1, 1, 1], 1)
    },
    "Body Text": Look(markup=_space(0, 8)),
    "Answer": Look(scale=1.1, markup=_space(0, 10)),
    "Notice": Look(
        scale=0.95, colour=WARM, markup=_BOX + _shade(WARM_WASH) + _space(6, 12) + '<w:ind w:left="110" w:right="110"/>'
    ),
    "Aside": Look(scale=0.9, colour=SOFT, markup=_BAR + _space(4, 8) + _indent(10)),
    "Quote": Look(markup=_BAR + _space(4, 8) + _indent(10)),
    "Caption": Look(scale=0.95, markup=_KEEP + _space(12, 5) + _FLUSH, font=_BOLD),
    "Figure": Look(markup=_space(10, 10, 240) + _FLUSH),
    "Table Text": Look(markup=_space(2.5, 2.5, 240) + _FLUSH, font=f'<w:sz w:val="{USUAL_SIZE * 2:.0f}"/>'),
    "Table Heading": Look("Table Text", font=_BOLD),
    "Table Gap": Look(markup='<w:spacing w:before="0" w:after="0" w:line="180" w:lineRule="exact"/>'),
    "Note": Look(scale=0.9, markup=_space(6, 3) + _FLUSH),
    "Note Bullet": Look("List Bullet", scale=0.9, markup=_space(0, 2)),
    "Source": Look(scale=0.9, markup=_space(8, 3) + _indent(INDENT, INDENT) + _LEFT),
    "Excerpt": Look(scale=0.9, markup=_space(0, 3) + _indent(INDENT)),
    "Code Block": Look(scale=0.85, markup=_shade(WASH) + _space(4, 8, 240) + _FLUSH, font=_MONO),
    "Rule": Look(markup=f"<w:pBdr>{_border('bottom', RULE, 4)}</w:pBdr>"),
    "Page Numbers": Look(scale=0.8, colour=SOFT, markup=_space(0, 0) + '<w:jc w:val="right"/>'),
    **{
        list_style(kind, depth): Look(markup=_space(0, 4) + (_indent(INDENT * depth) if kind == "Continue" else ""))
        for kind in ("Bullet", "Number", "Continue")
        for depth in range(1, LIST_LEVELS + 1)
    },
    "Citation Mark": Look("", colour=ACCENT, font='<w:b w:val="0"/><w:vertAlign w:val="superscript"/>'),
    "Calculated Figure": Look("", font='<w:u w:val="dotted"/>'),
    "Tag": Look("", colour=WARM, font=_ITALIC),
    "Context": Look("", colour=SOFT),
    "Code": Look("", font=_MONO),
    "Hyperlink": Look("", colour=ACCENT, font='<w:u w:val="single"/>'),
}
_DEFAULTS = f"""<w:docDefaults><w:rPrDefault><w:rPr><w:rFonts w:ascii="Arial" w:hAnsi="Arial" w:cs="Arial"/>
<w:sz w:val="20"/><w:szCs w:val="20"/></w:rPr></w:rPrDefault>
<w:pPrDefault><w:pPr>{_space(0, 8, 276)}</w:pPr></w:pPrDefault></w:docDefaults>"""
_TABLE = f"""<w:tblPr>
<w:tblBorders>{_border("top", ACCENT, 6)}{_border("bottom", ACCENT, 6)}{_border("insideH", RULE, 4)}</w:tblBorders>
<w:tblCellMar><w:left w:w="{twips(PADDING)}" w:type="dxa"/><w:right w:w="{twips(PADDING)}" w:type="dxa"/></w:tblCellMar>
</w:tblPr><w:tblStylePr w:type="firstRow">
<w:tcPr><w:tcBorders>{_border("bottom", SOFT, 4)}</w:tcBorders>{_shade(WASH)}</w:tcPr></w:tblStylePr>"""


class Styles:
    """Finds a style by its name. Word translates a style's id ("berschrift1"), but not the name that it stores."""

    def __init__(self, document: Document, language: str) -> None:
        self._root, self._accent = document.styles.element, ACCENT
        if not len(self._root):
            self._root.append(parse(_DEFAULTS))
        self._styles = {(each.name_val or "").casefold(): each for each in self._root.style_lst}
        normal = self._root.default_for(WD_STYLE_TYPE.PARAGRAPH)
        if normal is None and (normal := self._styles.get("normal")) is None:
            normal = self._add("Normal", "paragraph", "<w:pPr><w:widowControl/></w:pPr>")
            normal.default = True
        self._styles["normal"] = normal
        self._size = self._size_of(normal)
        heading = self._styles.get("heading 1")
        if heading is not None:
            colours = heading.xpath("w:rPr/w:color/@w:val[. != 'auto' and . != 'FFFFFF']")
            self._accent = next(iter(colours), INK)
        self.language_tag = self._set_language(language, normal)
        self.table_size = max(self._size_of(self.find(name)) for name in ("Table Text", "Table Heading"))
        # Where Normal has no space after it, its author pressed Enter twice.
        self.body = "Body Text" if self._look_up(normal, "w:pPr/w:spacing/@w:after") in ("", "0") else "Normal"

    def id_of(self, name: str) -> str:
        return str(self.find(name).styleId)

    def find(self, name: str) -> Any:
        look = LOOKS.get(name, Look())
        kind = "table" if name == "Report Table" else "paragraph" if look.base else "character"
        while (style := self._styles.get(name.casefold())) is not None and style.get(qn("w:type"), "paragraph") != kind:
            name += " (Report)"  # the name is taken by another kind of style
        if style is not None:
            return style
        return self._add(name, kind, _TABLE) if kind == "table" else self._add_look(name, kind, look)

    def _look_up(self, style: Any, path: str) -> str:
        """A property of the style, or of one that it is based on, or the document's default."""
        for _ in self._styles:  # bounded, since styles can be based on each other
            if style is not None and (values := style.xpath(path)):
                return str(values[0])
            style = None if style is None else style.base_style
        return "".join(self._root.xpath(f"w:docDefaults/*/{path}")[:1])

    def _size_of(self, style: Any) -> float:
        size = self._look_up(style, "w:rPr/w:sz/@w:val")
        return int(size) / 2 if size.isdigit() else 10

    def _add_look(self, name: str, kind: str, look: Look) -> Any:
        base = f"<w:pPr>{look.markup}</w:pPr>" if look.base else ""
        style = self._add(name, kind, f"{base}<w:rPr>{look.font}</w:rPr>")
        if look.base:
            style.basedOn_val = self.id_of(look.base)
        font = Font(style)
        if look.scale:
            font.size = Pt(round(2 * look.scale * self._size) / 2)
        if look.colour:
            font.color.rgb = RGBColor.from_string(look.colour.replace(ACCENT, self._accent))
        return style

    def _add(self, name: str, kind: str, markup: str) -> Any:
        id = re.sub(r"\W", "", name)
        while any(each.styleId == id for each in self._root.style_lst):
            id += "0"
        stored = name.lower() if re.fullmatch(r"Heading \d|Caption", name) else name  # as Word spells its own
        opening = f'<w:style w:type="{kind}" w:styleId="{id}"><w:name w:val="{stored}"/><w:qFormat/>'
        style = self._styles[name.casefold()] = parse(f"{opening}{markup.replace(ACCENT, self._accent)}</w:style>")
        self._root.append(style)
        return style

    def _set_language(self, language: str, normal: Any) -> str:
        """Or Word underlines every word as misspelt."""
        locale = locale_of(language)
        territory = locale.territory or get_global("likely_subtags").get(locale.language, "").rpartition("_")[2]
        tag = f"{locale.language}-{territory}".rstrip("-")
        remove(self._root.xpath(".//w:lang"))
        is_rtl, is_east_asian = locale.text_direction == "rtl", locale.language in ("ja", "ko", "zh")
        lang = element("lang", val=tag, **({"bidi": tag} if is_rtl else {"eastAsia": tag} if is_east_asian else {}))
        normal.get_or_add_rPr().insert_element_before(lang, "w:eastAsianLayout", "w:specVanish", "w:oMath")
        if is_rtl and normal.get_or_add_pPr().find(qn("w:bidi")) is None:
            later = ("w:adjustRightInd", "w:snapToGrid", "w:spacing", "w:ind", "w:contextualSpacing", "w:jc")
            normal.pPr.insert_element_before(element("bidi"), *later)
        return tag
