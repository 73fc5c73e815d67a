"""Scans and pictures of text are read by OCR, and say so."""

import string
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import openpyxl
import pytest
from PIL import Image, ImageDraw, ImageFont
from support.pdfs import (
    INSTALLED,
    box,
    document,
    grid,
    lines,
    mapped_font,
    needs_ocr,
    pasted,
    photograph,
    saved,
    table,
    text,
    texts,
    write,
)

from copydesk.documents.readers import Unreadable, read_file

LEASE = "The warehouse lease ends in March 2028."
PAGE = text(72, 100, LEASE, 12)


def snippet():
    return photograph(PAGE).crop((150, 200, 1000, 350))


@pytest.fixture
def mirror(monkeypatch):
    """A server for the folder "mirror", on a system with no language files. Gives the paths that were asked for."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    Path("mirror").mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory="mirror")) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("COPYDESK_OCR_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("TESSDATA_PREFIX", str(Path("none").resolve()))
        yield asked
        server.shutdown()


@needs_ocr
@pytest.mark.parametrize("angle", [0, 2, 90, 180])
def test_a_scan_is_read_however_it_lay(angle):
    scan = photograph(PAGE + text(72, 130, "The landlord has offered five more years.", 12))
    found = lines(saved(scan.rotate(angle, Image.Resampling.BICUBIC, True, fillcolor=255), "PDF", resolution=200))
    assert (found[0].locator, found[0].text) == ("page 1, read by OCR", LEASE)


@needs_ocr
@pytest.mark.parametrize(("name", "form"), [("a.png", "PNG"), ("a.jpg", "JPEG"), ("a.tif", "TIFF"), ("a.png", "WEBP")])
def test_a_picture_is_read(name, form):
    assert texts(saved(snippet(), form), name) == [LEASE]


@needs_ocr
def test_vietnamese_keeps_its_marks():
    try:
        font = ImageFont.truetype("DejaVuSans.ttf", 36)
    except OSError:
        pytest.skip("DejaVu Sans is not installed")
    sentence = "Hợp đồng thuê kho hết hạn vào tháng 3 năm 2028."
    picture = Image.new("L", (1200, 200), 255)
    ImageDraw.Draw(picture).text((50, 70), sentence, font=font)
    assert texts(saved(picture, "PNG"), "a.png") == [sentence]


ROWS = [["Branch", "Revenue", "Costs"], ["North", "1,240", "815"], ["South", "2,375", "960"]]


@needs_ocr
@pytest.mark.parametrize("page", [grid(100, (72, 200, 330, 460), *ROWS), table(100, (72, 300, 400), *ROWS)], ids=len)
def test_a_scanned_table_has_its_headers(page):
    assert texts(saved(photograph(page), "PNG"), "a.png")[-1] == "Branch: South; Revenue: 2,375; Costs: 960"


@needs_ocr
def test_a_scanned_header_may_be_white_on_black():
    page = box(66, 86, 410, 106) + "1 g " + table(100, (72, 300, 400), ROWS[0]) + "0 g "
    page += table(120, (72, 300, 400), *ROWS[1:])
    assert texts(saved(photograph(page), "PNG"), "a.png")[-1] == "Branch: South; Revenue: 2,375; Costs: 960"


@needs_ocr
def test_each_frame_of_a_tiff_is_a_page():
    second = photograph(text(72, 100, "The landlord has offered five more years.", 12)).crop((150, 200, 1000, 350))
    found = lines(saved(snippet(), "TIFF", save_all=True, append_images=[second]), "a.tif")
    assert [line.locator for line in found] == ["page 1, read by OCR", "page 2, read by OCR"]


@needs_ocr
def test_a_picture_of_a_table_is_read_in_its_place_among_the_text():
    picture = photograph(table(100, (72, 300, 400), *ROWS)).crop((150, 200, 1200, 400))
    page = text(72, 100, "Sales were as below.") + pasted(picture, 60, 200) + text(72, 400, "Both branches grew.")
    assert [(line.locator, line.text) for line in lines(page)][2:] == [
        ("page 1, read by OCR", "Branch: South; Revenue: 2,375; Costs: 960"),
        ("page 1", "Both branches grew."),
    ]


@needs_ocr
def test_a_picture_of_text_on_a_sheet_is_read():
    book = openpyxl.Workbook()
    book.active["A1"] = "Signed terms"
    picture = photograph(table(100, (72, 300, 400), *ROWS)).crop((150, 200, 1200, 400))
    book.active.add_image(openpyxl.drawing.image.Image(write(saved(picture, "PNG"), "a.png")), "A3")
    book.save("a.xlsx")
    found = {line.text: line.locator for passage in read_file(Path("a.xlsx")) for line in passage.lines()}
    assert found["Branch: South; Revenue: 2,375; Costs: 960"] == "sheet Sheet, read by OCR"


def test_a_scanner_s_own_reading_is_used_and_marked(mirror):
    page = pasted(photograph(PAGE, 72), 0, 0, 72) + text(72, 100, LEASE, 12, state="3 Tr")
    assert [(line.locator, line.text) for line in lines(page)] == [("page 1, read by OCR", LEASE)] and not mirror


GARBLED = document(
    text(72, 100, LEASE, 12, "mapped") + text(72, 200, "The rent is paid monthly.", 12),
    **mapped_font({letter: chr(0xE000 + ord(letter)) for letter in string.ascii_letters}),
)


@needs_ocr
def test_a_font_that_does_not_name_its_letters_is_read_by_ocr():
    assert [(line.locator, line.text) for line in lines(GARBLED)] == [
        ("page 1, read by OCR", LEASE),
        ("page 1", "The rent is paid monthly."),
    ]


def test_without_ocr_such_a_font_is_named_and_not_indexed(mirror, cli):
    result = cli("read", write(GARBLED))
    assert result.out.strip() == "page 1: The rent is paid monthly."
    assert "has text in a font that does not say what its letters are" in result.err


@needs_ocr
def test_a_picture_with_no_words_is_named(cli):
    result = cli("read", write(saved(Image.effect_mandelbrot((600, 600), (-2, -1.5, 1, 1.5), 50), "PNG"), "a.png"))
    assert result.code == 2 and "a.png is a picture, and OCR found no words" in result.err


@needs_ocr
def test_languages_are_downloaded_once(mirror):
    for name in ("eng.traineddata", "vie.traineddata"):
        Path("mirror", name).write_bytes((INSTALLED / name).read_bytes())
    assert texts(saved(snippet(), "PNG"), "a.png") == texts(saved(snippet(), "PNG"), "b.png") == [LEASE]
    assert mirror == ["/eng.traineddata", "/vie.traineddata"]


@pytest.mark.parametrize(
    ("language", "served", "cause"),
    [
        ("eng", None, "HTTP 404"),
        ("eng", b"\x18\0\0\0 altered", "its checksum is wrong"),
        ("fra", b"<html>Sign in to the Wi-Fi", "the server sent something else"),
        ("../x", None, "is no OCR language"),
    ],
)
def test_a_language_that_cannot_be_had_is_named(mirror, monkeypatch, language, served, cause):
    monkeypatch.setenv("COPYDESK_OCR_LANGUAGES", language)
    if served:
        Path("mirror", f"{language}.traineddata").write_bytes(served)
    with pytest.raises(Unreadable, match=cause):
        read_file(write(saved(snippet(), "PNG"), "a.png"))
