"""A picture inside a file is read, or the author is told that it was not."""

import base64
import gzip
from pathlib import Path

import pytest
from support.pdfs import needs_ocr

from copydesk.documents.readers import Unreadable, read_file

SAMPLES = Path(__file__).with_name("samples")
LEASE = "The lease of the northern depot ends in March 2028."
ADDRESS = f"data:image/png;base64,{base64.b64encode((SAMPLES / 'pictured.png').read_bytes()).decode()}"


def read(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(line.locator, line.text) for passage in read_file(Path(name)) for line in passage.lines()]


@needs_ocr
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.png", (SAMPLES / "pictured.png").read_bytes()),  # its gaps line up, as if its lines ran down the page
        ("a.ods", (SAMPLES / "pictured.ods").read_bytes()),
        ("a.html", f"<p>Signed terms.</p><img src='{ADDRESS}'>"),
        ("a.md", f"Signed terms.\n\n![Scan]({ADDRESS})"),
    ],
    ids=["png", "ods", "html", "md"],
)
def test_a_picture_of_text_is_read(name, content):
    assert [place.endswith("read by OCR") for place, text in read(name, content) if text == LEASE] == [True]


@needs_ocr
def test_a_picture_on_an_old_slide_is_read_as_far_as_it_is_shown():
    found = read("a.ppt", gzip.decompress((SAMPLES / "pictured.ppt.gz").read_bytes()))
    assert found[0] == ("slide 1, read by OCR", LEASE) and len(found) == 5
    assert found[-1] == ("slide 2, read by OCR", LEASE)


def test_a_hidden_picture_is_not_read():
    assert [text for _, text in read("a.html", f"<p>Terms.</p><img hidden src='{ADDRESS}'>")] == ["Terms."]


def test_a_picture_of_text_in_an_old_workbook_is_named(cli):
    result = cli("read", SAMPLES / "pictured.xls")
    assert "Signed terms" in result.out and "has a picture of text; save it as XLSX" in result.out + result.err


@pytest.mark.parametrize(("name", "picture"), [("a.html", "<img src=scan.png>"), ("a.md", "![Scan](scan.png)")])
def test_a_linked_picture_is_spoken_of_only_where_there_is_nothing_else(cli, name, picture):
    with pytest.raises(Unreadable, match="has only pictures"):
        read(name, picture)
    Path(name).write_text(f"Terms.\n\n{picture}")
    result = cli("read", name)
    assert "Terms." in result.out and "pictures" not in result.out + result.err
