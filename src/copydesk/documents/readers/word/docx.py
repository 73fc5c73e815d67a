"""DOCX: each paragraph's content is put aside, and anydoc reads the paragraphs and tables that remain.

On the file itself, anydoc reads hidden text, makes 106 of 10⁶, misnumbers clauses, and names no fonts.
"""

import io
import zipfile
from collections.abc import Iterator

from lxml import etree

from copydesk.documents.locator import Locator
from copydesk.documents.parts import UnreadPart
from copydesk.documents.readers.characters import DELETED, HIDDEN, WHITE, Look, show_tick
from copydesk.documents.readers.flow.elements import Element, Paragraph, Picture, omit
from copydesk.documents.readers.flow.equations import read_omml
from copydesk.documents.readers.flow.markup import Node, local_name, to_number
from copydesk.documents.readers.office.drawings import read_chart, read_crop, read_diagram
from copydesk.documents.readers.office.package import LINK, Package, Relationship, choose_first_branch
from copydesk.documents.readers.word.docx_styles import (
    VALUE,
    Numbering,
    Styles,
    W,
    apply_properties,
    get_value,
    is_on,
    read_fill,
)
from copydesk.documents.readers.word.structure import Anchored, BoxEdge, Form, NextNote, Run, Tokens, read_structure

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "softHyphen": "\xad"}
_NOT_SHOWN = ("pPr", "rPr", "sdtPr", "sdtEndPr", "rt", "instrText", "delInstrText")


def read_docx(package: Package) -> list[Element]:
    main = _find_parts(package.read_relationships("")).get("officeDocument", "word/document.xml")
    relationships = package.read_relationships(main)
    names = _find_parts(relationships) | {"document": main}
    parts = {kind: package.read_xml(names.get(kind, "")) for kind in ("styles", "document", "footnotes", "endnotes")}
    styles, tokens = Styles(parts["styles"]), Tokens()
    numbering = Numbering(package.read_xml(names.get("numbering", "")), styles)
    hollow = io.BytesIO()
    with zipfile.ZipFile(hollow, "w") as copy:
        for kind, root in parts.items():
            if root is None:
                continue
            if kind != "styles":
                look = styles.base._replace(fill=WHITE if _is_paper_blank(root) else "")
                _Part(package, package.read_relationships(names[kind]), styles, numbering, tokens).hollow(root, look)
            copy.writestr(f"word/{kind}.xml", etree.tostring(root))
    headers = (package.read_xml(each.target) for each in relationships.values() if each.kind == "header")
    watermarks = [omit("watermarks")] if any(map(_has_watermark, headers)) else []
    return [*watermarks, *read_structure(hollow.getvalue(), "docx", tokens)]


def _find_parts(relationships: dict[str, Relationship]) -> dict[str, str]:
    return {each.kind: each.target for each in relationships.values()}


def _is_paper_blank(root: Node) -> bool:
    """Whether white text is surely on white: there is no page colour, and no shape that it could lie on."""
    return next(root.iter(W + "background", W + "pict", "{*}anchor"), None) is None


def _has_watermark(header: Node | None) -> bool:
    return header is not None and any("watermark" in each.get("id", "").lower() for each in header.iter("{*}shape"))


class _Part:
    """Replaces the content of one XML part's paragraphs with tokens."""

    def __init__(
        self,
        package: Package,
        relationships: dict[str, Relationship],
        styles: Styles,
        numbering: Numbering,
        tokens: Tokens,
    ) -> None:
        self.package, self.relationships = package, relationships
        self.styles, self.numbering, self.tokens = styles, numbering, tokens
        self.open_fields: list[bool] = []  # for each, whether its result has begun

    def hollow(self, root: Node, look: Look) -> None:
        choose_first_branch(root)
        etree.strip_tags(root, W + "customXml")
        for control in list(root.iter(W + "sdt")):
            _fill_control(control)
        etree.strip_tags(root, W + "sdt", W + "sdtContent")
        self._hollow_blocks(root, look)

    def _hollow_blocks(self, parent: Node, look: Look) -> None:
        carried: list[Node] = []  # of paragraphs whose mark is deleted, and that so run on into the next
        for node in list(parent):
            if node.tag == W + "p":
                is_joined = any(get_value(node, "pPr", "rPr", name) is not None for name in ("del", "moveFrom"))
                if is_joined and next(node.itersiblings(W + "p", W + "tbl"), parent).tag == W + "p":
                    carried += node
                    parent.remove(node)
                else:
                    self._hollow_paragraph(node, [*carried, *node], look)
                    carried = []
            elif node.tag == W + "tbl":
                is_plain = self.styles.name(get_value(node, "tblPr", "tblStyle") or "") in ("", "Table Grid")
                fill = read_fill(node.find(f"{W}tblPr/{W}shd"), look.fill if is_plain else "")
                self._hollow_blocks(node, look._replace(fill=fill))
            elif node.tag == W + "tr" and (what := _find_row_omission(node)):
                parent.addnext(self._make_paragraph(Anchored([omit(what)], Look())))
                parent.remove(node)
            elif node.tag == W + "tc":
                self._hollow_blocks(node, look._replace(fill=read_fill(node.find(f"{W}tcPr/{W}shd"), look.fill)))
            elif node.tag == W + "altChunk":
                cause = "has a part in another format; open it in Word and save it again"
                parent.replace(node, self._make_paragraph(Anchored([UnreadPart(cause, Locator())], Look())))
            elif local_name(node) in ("oMath", "oMathPara"):
                paragraph = etree.Element(W + "p")
                parent.replace(node, paragraph)
                self._hollow_paragraph(paragraph, [node], look)
            elif not node.tag.endswith("Pr"):
                self._hollow_blocks(node, look)

    def _hollow_paragraph(self, node: Node, content: list[Node], look: Look) -> None:
        properties = next(node.iterchildren(W + "pPr"), None)
        style_id = get_value(properties, "pStyle") or self.styles.default_id
        look, indent, mark = self.styles.apply(look, style_id), 0.0, None
        for each in () if properties is None else list(properties):
            if each.tag == W + "shd":
                look = look._replace(fill=read_fill(each, look.fill))
            elif each.tag == W + "ind":
                indent = to_number(each.get(W + "left") or each.get(W + "start")) + to_number(each.get(W + "firstLine"))
            elif each.tag == W + "rPr":
                mark = each
        is_hidden = apply_properties(look, mark).hidden
        found = [each for child in content for each in self._read_inline(child, look)]
        is_counted = not is_hidden or any(isinstance(each, Run) and not each.look.hidden for each in found)
        label, depth = self.numbering.advance(properties, style_id) if is_counted else ("", None)
        text = self.tokens.put_aside(Form(self.styles.name(style_id), label, depth, indent))
        del node[:]
        if properties is not None:
            properties[:] = properties.iterchildren(W + "pStyle", W + "outlineLvl")
            node.append(properties)
        run, boxes = etree.SubElement(node, W + "r"), []
        texts = [text]
        for each in found:
            if isinstance(each, Run | Anchored | NextNote):
                texts.append(self.tokens.put_aside(each))
            elif isinstance(each, str):
                texts.append(each)
            elif each.tag == W + "txbxContent":
                boxes.append(each)
            else:  # a reference to a note
                etree.SubElement(run, W + "t").text, texts = "".join(texts), []
                run.append(each)
        etree.SubElement(run, W + "t").text = "".join(texts)
        if boxes:  # at the end, or they would cut a sentence in two
            etree.SubElement(run, W + "drawing").extend(boxes)

    def _read_inline(self, node: Node, look: Look) -> Iterator[Run | Anchored | NextNote | str | Node]:
        name = local_name(node)
        if name in _NOT_SHOWN:
            return
        if name == "fldChar":
            yield from self._follow_field(node, look)
        elif name not in ("r", "ins", "del", "hyperlink") and not all(self.open_fields):
            return  # inside a field's instruction
        elif name in ("t", "delText"):
            yield Run(node.text or "", look)
        elif name in _CHARACTERS:
            yield Run(_CHARACTERS[name], look)
        elif name == "sym":
            yield Run(chr(int(node.get(W + "char", "20"), 16)), look._replace(font=node.get(W + "font", "")))
        elif name in ("oMath", "oMathPara"):
            yield from _read_equation(node, look)
        elif name in ("footnoteReference", "endnoteReference"):
            yield from (NextNote("endnote" if name.startswith("end") else "footnote", look), node)
        elif name == "commentReference":
            yield Anchored([omit("comments")], Look())
        elif name in ("drawing", "pict", "object"):
            yield from self._read_drawing(node, look)
        else:
            if name == "r" and (properties := next(node.iterchildren(W + "rPr"), None)) is not None:
                look = apply_properties(self.styles.apply(look, get_value(properties, "rStyle") or ""), properties)
            elif name in ("del", "moveFrom"):
                look = look._replace(deleted=True)
            for child in list(node):
                yield from self._read_inline(child, look)

    def _follow_field(self, node: Node, look: Look) -> Iterator[Run]:
        """A tick box or a drop-down list has its value in its settings, and no text."""
        step = node.get(W + "fldCharType")
        if step == "begin":
            self.open_fields.append(False)
            look = look._replace(font="")
            if (box := node.find(f"{W}ffData/{W}checkBox")) is not None:
                state = get_value(box, "checked")
                yield Run(show_tick(is_on(get_value(box, "default") if state is None else state)), look)
            elif (choices := node.find(f"{W}ffData/{W}ddList")) is not None:
                chosen = int(to_number(get_value(choices, "result") or get_value(choices, "default")))
                yield from (Run(each.get(VALUE, ""), look) for each in choices.findall(W + "listEntry")[chosen:][:1])
        elif self.open_fields:
            self.open_fields[-1:] = [True] if step == "separate" else []

    def _read_drawing(self, node: Node, look: Look) -> Iterator[Anchored | str | Node]:
        name = local_name(node)
        is_hidden = "visibility:hidden" in node.get("style", "").replace(" ", "") or any(
            is_on(each.get("hidden")) for each in node.iterchildren("{*}docPr", "{*}cNvPr")
        )
        if is_hidden or look.hidden or look.deleted:
            yield Anchored([omit("hidden shapes" if is_hidden else look.omission)], Look())
        elif name == "txbxContent":
            outer, self.open_fields = self.open_fields, []
            self._hollow_blocks(node, self.styles.base)
            self.open_fields = outer
            node[:] = [self._make_paragraph(BoxEdge(opens=True)), *node, self._make_paragraph(BoxEdge(opens=False))]
            yield node
        elif name == "object" and (embedded := next(node.iter("{*}OLEObject"), None)) is not None:
            yield self.tokens.name_object(embedded.get("ProgID", ""), look)
        elif name == "chart":
            yield Anchored(read_chart(self.package.read_xml(self._find_target(node, "id"))), look)
        elif name == "relIds":
            yield Anchored(read_diagram(self.package.read_xml(self._find_target(node, "dm"))), look)
        elif name == "textpath" and node.get("string"):
            yield Anchored([Paragraph(node.get("string"))], look)
        elif name in ("blip", "imagedata"):
            data = self.package.read_picture(self._find_target(node, "embed" if name == "blip" else "id"))
            yield Anchored([Picture(data, read_crop(node))], look)
        else:
            for child in list(node):
                yield from self._read_drawing(child, look)

    def _find_target(self, node: Node, attribute: str) -> str:
        return self.relationships.get(node.get(LINK + attribute), Relationship("", "")).target

    def _make_paragraph(self, aside: Anchored | BoxEdge) -> Node:
        paragraph = etree.Element(W + "p")
        text = etree.SubElement(etree.SubElement(paragraph, W + "r"), W + "t")
        text.text = self.tokens.put_aside(aside)
        return paragraph


def _fill_control(control: Node) -> None:
    """A tick box shows its state, and a control that nobody filled in shows nothing, rather than its prompt."""
    properties, content = control.find(W + "sdtPr"), control.find(W + "sdtContent")
    if properties is None or content is None:
        return
    if (box := properties.find("{*}checkbox")) is not None:
        state = next((value for each in box.iterchildren("{*}checked") for value in each.values()), "0")
        etree.strip_elements(content, W + "rFonts")
        for shown in list(content.iter(W + "t", W + "sym"))[:1]:
            shown.tag, shown.text = W + "t", show_tick(is_on(state))
    elif is_on(get_value(properties, "showingPlcHdr")):
        etree.strip_elements(content, W + "t")


def _find_row_omission(row: Node) -> str:
    if get_value(row, "trPr", "del") is not None:
        return DELETED
    return HIDDEN if is_on(get_value(row, "trPr", "hidden")) else ""


def _read_equation(node: Node, look: Look) -> Iterator[Run]:
    for run in list(node.iter("{*}r")):
        inner = apply_properties(look, next(run.iter(W + "rPr"), None))
        if next(run.iter(W + "del"), None) is not None or run.getparent().tag == W + "del":
            inner = inner._replace(deleted=True)
        if inner.omission:
            yield Run("".join(run.itertext()), inner)
            run.clear()
    yield Run(read_omml(node), look._replace(font=""))
