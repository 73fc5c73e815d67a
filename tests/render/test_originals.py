"""From a citation in run.html to its original."""

import io
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import pdfs
from support.sample_report import cite, full_report, sentence

from copydesk.documents.document import load_document
from copydesk.documents.locator import Locator
from copydesk.documents.readers import read_file
from copydesk.errors import ConfigError
from copydesk.render.html import to_run_html
from copydesk.render.originals import find_originals
from copydesk.render.pdf_pages import HIGHLIGHT, Mark, draw_page, picture_pages
from copydesk.report.content import Section
from copydesk.runs.usage import usage

CITED = "Rent rose to 900 in May."
PAGE = pdfs.prose(300, "The shop opened in spring and has done well ever since that day.", f"{CITED} Nothing else did.")


def write(name, *pages, **options):
    Path("docs").mkdir(exist_ok=True)
    return pdfs.write(pdfs.document(*pages, **options), f"docs/{name}").absolute()


def lines_of(path):
    return [line for passage in read_file(path) for line in passage.lines()]


def report_citing(*paths):
    lines = [(path.name, line) for path in paths for line in lines_of(path)]
    citations = [cite(number, file, line.place, line.text) for number, (file, line) in enumerate(lines, 1)]
    sentences = [sentence(each.quote, "supported", each.number) for each in citations]
    return full_report(sections=[Section(heading="", sentences=sentences)], citations=citations, disagreements=[])


def mark(path):
    return next(Mark(line.place.page, line.place.box, line.text) for line in lines_of(path) if line.text == CITED)


def test_a_citation_shows_its_page_with_the_line_marked_and_links_to_it(visit):
    path = write("a lease #1.pdf", "", PAGE)
    text = to_run_html(report_citing(path), "", {"status": "done", "usage": usage([])}, [], path.parent)
    assert text.count("data:image/webp") == 1  # for three citations
    page = visit(text)
    page.get_by_text("[2]").first.click()
    assert page.get_attribute("#passage .open a", "href") == f"{path.as_uri()}#page=2"
    shot = np.array(Image.open(io.BytesIO(page.locator("#passage rect.marked").screenshot())).convert("RGB"))
    assert (shot.max(axis=2) < 150).mean() > 0.03 and np.isclose(shot, (255, 221, 85), atol=8).all(axis=2).any()
    width = page.locator("#passage rect.marked").bounding_box()["width"]
    page.locator("#passage .sheet").press("Enter")
    assert page.locator("#passage rect.marked").bounding_box()["width"] > 1.4 * width


def test_the_mark_is_the_sentence_alone_on_rotated_and_cropped_pages_too():
    shifts = {"": (0, 0), "/Rotate 90": (0, 0), "/Rotate 180": (0, 0), "/Rotate 270/CropBox[40 100 600 692]": (40, 100)}
    paths = [write(f"{at}.pdf", PAGE, page=entries) for at, entries in enumerate(shifts)]
    pictures = picture_pages({path: [mark(path)] for path in paths})
    for path, (left, top) in zip(paths, shifts.values(), strict=True):
        ((box,),) = pictures[path][0].boxes.values()
        assert [edge / 1.5 for edge in box] == pytest.approx([72 - left, 305 - top, 180 - left, 316 - top], abs=4)


@pdfs.needs_ocr
def test_on_a_tilted_scan_the_mark_lies_on_the_line():
    filler = [
        f"Line {number} of the lease says little, but it does fill the whole of its width." for number in range(9)
    ]
    page = pdfs.prose(500, *filler) + pdfs.text(72, 100, CITED)
    scan = pdfs.photograph(page).rotate(4, Image.Resampling.BICUBIC, fillcolor=255)
    path = pdfs.write(pdfs.saved(scan, "PDF", resolution=200)).absolute()
    lines = [line for passage in load_document(path).passages() for line in passage.lines()]
    marks = [Mark(1, line.place.box, line.text) for line in lines if "Rent" in line.text]
    (picture,) = picture_pages({path: marks})[path]
    ((box,),) = picture.boxes.values()
    ink = np.array(Image.open(io.BytesIO(picture.webp)).convert("L"))[:400] < 128
    assert ink[box.top : box.bottom, box.left : box.right].sum() > 0.95 * ink.sum() > 0


def test_a_file_that_has_changed_or_gone_gets_no_wrong_picture():
    paths = [write(f"{name}.pdf", pdfs.text(72, 100, CITED)) for name in ("changed", "moved", "broken", "gone")]
    report = report_citing(*paths)
    report.citations.append(cite(5, "https://example.com/a", Locator(), "From the web."))
    report.citations.append(cite(6, "javascript:alert(1)", Locator(), "No address."))
    write("changed.pdf", pdfs.text(72, 100, CITED.replace("900", "950")))
    write("moved.pdf", pdfs.text(72, 400, CITED))
    paths[2].write_text("%PDF-1.4 nothing")
    paths[3].unlink()
    changed, moved, broken, gone, web, script = find_originals(report, Path("docs")).by_citation.values()
    assert (changed.pages, changed.has_changed, broken.pages, broken.has_changed) == ([], True, [], True)
    assert moved.pages[0].boxes[0][1].top / 1.5 == pytest.approx(392, abs=4)
    assert (gone.link, web.link, script.link) == ("", "https://example.com/a", "")


def test_sixty_cited_pages_stay_light():
    pages = [pdfs.prose(300, f"In year {1900 + n} the rent of the shop rose once again.") for n in range(60)]
    pictures = find_originals(report_citing(write("long.pdf", *pages)), Path("docs")).pictures
    assert len(pictures) == 60 and max(picture.height for picture in pictures) < 400


def test_any_thread_can_have_a_page_drawn_and_gets_one_clear_error():
    path = write("a.pdf", PAGE)
    cited = mark(path)
    with ThreadPoolExecutor() as threads:
        asked = [(1, [cited]), (7, []), (1, [cited._replace(text="Rent fell.")])]
        drawn, missing, changed = [threads.submit(draw_page, path, *each) for each in asked]
    assert np.isclose(Image.open(io.BytesIO(drawn.result())), HIGHLIGHT, atol=8).all(axis=2).sum() > 500
    for result, cause in ((missing, "a.pdf has no page 7"), (changed, "a.pdf has changed")):
        with pytest.raises(ConfigError, match=cause):
            result.result()
