"""A file that cannot be read gives its cause, whatever its format."""

import zipfile
from pathlib import Path

import pytest
from olefile import MAGIC
from support.lines import lines
from support.office import review
from support.outlook import compound_file

from copydesk.documents.readers import Unreadable


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.docx", b"PK\3\4 cut sho", "is corrupt"),
        ("a.doc", bytes(range(256)), "is corrupt"),
        ("a.doc", b"\xdb\xa5-\0" + bytes(99), "Word 95"),
        ("a.odt", b"PK\3\4 cut sho", "is corrupt"),
        ("a.ppt", MAGIC + b" cut sho", "is corrupt"),
        ("a.msg", MAGIC + b" cut sho", "is corrupt"),
        ("a.eml", bytes(range(256)), "is corrupt|is not text"),
        ("a.docx", compound_file({"EncryptedPackage": b"x"}), "needs a password"),
        ("a.pptx", compound_file({"EncryptedPackage": b"x"}), "needs a password"),
        ("a.doc", review(), "rename it to end in .pptx"),
        ("a.pptx", b"%PDF-1.7", "rename it to end in .pdf"),
        ("a.rtf", "{\\rtf1 }", "is empty"),
        ("a.md", " \n", "is empty"),
        ("a.html", "<!-- nothing -->", "is empty"),
        ("a.exe", "x", "unsupported type"),
        ("missing.txt", None, "cannot be opened"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_gives_its_cause(name, content, cause):
    with pytest.raises(Unreadable, match=cause):
        lines(name, content)


def test_oversized_files_are_refused():
    with Path("a.txt").open("wb") as file:
        file.truncate(201_000_000)
    with zipfile.ZipFile("a.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        package.writestr("word/document.xml", bytes(51_000_000))
    for name in ("a.txt", "a.docx"):
        with pytest.raises(Unreadable, match="too large"):
            lines(name)
