"""The zip of XML files that Office and OpenDocument files are."""

import posixpath
import re
import zipfile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from copydesk.documents.readers.flow.markup import Node

LINK = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"  # of attributes that name a part
TRUE = ("1", "true")
SHIFTS = {"superscript": 1, "subscript": -1}
_MAX_PICTURE_MB = 50
_STRICT_NAMESPACE = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")


class Relationship(NamedTuple):
    kind: str  # the last word of its type, such as "styles"
    target: str  # a part's name


class Package:
    def __init__(self, path: Path) -> None:
        self._zip = zipfile.ZipFile(path)
        self._entries = {entry.filename.replace("\\", "/").lower(): entry for entry in self._zip.infolist()}

    def close(self) -> None:
        self._zip.close()

    def read_xml(self, name: str) -> Node | None:
        """A part's root element, or None if there is no such part."""
        if (entry := self._entries.get(name.lower())) is None:
            return None
        return parse_xml(self._zip.read(entry))

    def read_picture(self, name: str) -> bytes:
        entry = self._entries.get(name.lower())
        return self._zip.read(entry) if entry and entry.file_size < _MAX_PICTURE_MB * 1e6 else b""

    def read_relationships(self, name: str) -> dict[str, Relationship]:
        """The parts that this part refers to, by id. Anything outside the file is left alone."""
        folder, file = posixpath.split(name)
        root = self.read_xml(posixpath.join(folder, "_rels", f"{file}.rels"))
        return {
            each.get("Id"): Relationship(
                each.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join("/", folder, unquote(each.get("Target", "")))).lstrip("/"),
            )
            for each in (() if root is None else root)
            if each.get("TargetMode") != "External"
        }


def choose_first_branch(root: Node) -> None:
    """Each branch of alternate content shows the same thing, so the first takes the place of all."""
    for choices in list(root.iter("{*}AlternateContent")):
        del choices[1:]
    etree.strip_tags(root, "{*}AlternateContent", "{*}Choice", "{*}Fallback")


def parse_xml(data: bytes) -> Node:
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    root = etree.fromstring(_STRICT_NAMESPACE.sub(rb"http://schemas.openxmlformats.org/\1/2006/", data), parser)
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return root
