"""Takes out of a reference file's headers, footers and styles whatever belongs to the document that it once was."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from docx.oxml.ns import nsmap, qn
from lxml import etree

from copydesk.render.word.markup import remove

_UNSEEN = (
    "//w:del | //w:moveFrom | //w:tr[w:trPr/w:del] | //w:r[w:rPr/w:vanish[not(@w:val='0' or @w:val='false')]]"
    "| //w:r[w:commentReference or w:footnoteReference or w:endnoteReference] | //w:dataBinding | //w:placeholder"
    "| //w:bookmarkStart | //w:bookmarkEnd | //w:permStart | //w:permEnd | //w:rsid | //*[local-name()='OLEObject']"
    "| //w:*[contains(local-name(), 'Change') or contains(local-name(), 'Range')]"
)
# Fields and boxes that repeat a document's own text or properties. The firm's name and address are not among them.
_OF_THE_DOCUMENT = {
    *("abstract", "author", "comments", "creator", "description", "filename", "keywords", "lastsavedby"),
    *("publishdate", "ref", "styleref", "subject", "template", "title", "username"),
}
_PATH = re.compile(r"[\\/].*\.\w+$")


def clean_part(part: Any, title: str) -> None:
    """Leaves what a reader sees: changes accepted, and no comments, hidden text or paths on the author's machine."""
    root = part.element
    for name, texts in [*_bound_boxes(root), *_fields(root)]:
        for place, text in enumerate(texts if name in _OF_THE_DOCUMENT else []):
            text.text = title if name == "title" and not place else ""
    remove(_find(root, _UNSEEN))
    etree.strip_tags(root, qn("w:ins"), qn("w:moveTo"), etree.Comment)
    for node in root.iter(etree.Element):
        for attribute, value in node.items():
            name = etree.QName(attribute)
            if name.localname in ("descr", "title", "name", "alt") and _PATH.search(value):
                node.set(attribute, "")
            elif "rsid" in name.localname or (name.namespace == nsmap["r"] and _is_local(part.rels.get(value))):
                del node.attrib[attribute]
    used = set(_find(root, "//@r:* | //@*[local-name()='relid']"))
    keep_relations(part, lambda each: each.rId in used)


def keep_relations(owner: Any, is_kept: Callable[[Any], bool]) -> None:
    """A part that nothing relates to is not saved."""
    for id, relation in list(owner.rels.items()):
        if not is_kept(relation):
            del owner.rels[id]


def _bound_boxes(root: Any) -> Iterator[tuple[str, list[Any]]]:
    """Each box that shows a property: the property's name, and the box's text."""
    for binding in _find(root, "//w:sdtPr/w:dataBinding"):
        names = re.findall(r":(\w+)", binding.get(qn("w:xpath"), ""))
        yield "".join(names[-1:]).lower(), _find(binding, "../../w:sdtContent//w:t")


def _fields(root: Any) -> Iterator[tuple[str, list[Any]]]:
    """Each field's name, and the text that it last showed."""
    fields = [(each, [each.get(qn("w:instr"), "")], _find(each, ".//w:t")) for each in root.iter(qn("w:fldSimple"))]
    open_fields: list[tuple[Any, list[str], list[Any]]] = []
    for node in root.iter(qn("w:fldChar"), qn("w:instrText"), qn("w:t")):
        kind = node.get(qn("w:fldCharType"))
        if kind == "begin":
            open_fields.append((node, [], []))
        elif open_fields and kind == "end":
            fields.append(open_fields.pop())
        elif open_fields and node.tag == qn("w:instrText"):
            open_fields[-1][1].append(node.text or "")
        elif open_fields and not kind:
            open_fields[-1][2].append(node)
    for start, code, texts in fields:
        name, argument, *_ = [*re.findall(r"\w+", "".join(code).lower()), "", ""]
        if name in ("docproperty", "docvariable", "ref"):  # what it reads is gone, and Word would print an error
            start.set(qn("w:fldLock"), "1")
        yield argument if name == "docproperty" else name, texts


def _is_local(relation: Any) -> bool:
    return bool(relation and relation.is_external and not re.match("(?i)https?:|mailto:|tel:", relation.target_ref))


def _find(node: Any, path: str) -> list[Any]:
    return list(etree.XPath(path, namespaces=nsmap)(node))
