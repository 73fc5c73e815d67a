"""Pictures of a PDF's pages, with the places of cited lines.

They are drawn in the readers' worker processes: PDFium is not thread-safe, and a file may crash or hang it.
"""

import io
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from copydesk.documents.files import Unreadable
from copydesk.documents.locator import Box
from copydesk.documents.workers.pool import Job, run_jobs
from copydesk.errors import ConfigError

HIGHLIGHT = (255, 228, 110)


class Mark(NamedTuple):
    """What to show of a page. A cited line is looked for by its `text`, and of several the nearest to `box` is taken.

    With no `text` the box is marked as it is, and with neither the page is bare.
    """

    page: int
    box: Box | None = None
    text: str = ""


class PagePicture(NamedTuple):
    page: int
    webp: bytes
    width: int
    height: int
    boxes: dict[Mark, list[Box]]  # in its pixels


def picture_pages(marks: Mapping[Path, Sequence[Mark]], is_cropped: bool = False) -> dict[Path, list[PagePicture]]:
    """Each marked page, once. A line that its page no longer holds gets no picture, nor does a file that fails.

    `is_cropped` keeps only the part of a page that is near its marks.
    """
    pictures: dict[Path, list[PagePicture]] = {path: [] for path in marks}
    for job, result in run_jobs(partial(_picture_file, marks, is_cropped), [Job(path) for path in marks]):
        pictures[job.path] += [] if isinstance(result, Unreadable) else [result]
    return pictures


def draw_page(path: Path, page: int, marks: Sequence[Mark] = ()) -> bytes:
    """A PNG of one page with its marks painted on. Any thread may call it. Raises ConfigError."""
    from PIL import Image, ImageChops, ImageDraw

    wanted = [mark for mark in marks if mark.page == page] or [Mark(page)]
    results = [result for _, result in run_jobs(partial(_picture_file, {path: wanted}, False), [Job(path)])]
    if not results:
        raise ConfigError(f"{path.name} has changed: page {page} no longer holds the cited text. Refresh the report.")
    if isinstance(picture := results[-1], Unreadable):
        raise ConfigError(f"{path.name} {picture}.")
    image = Image.open(io.BytesIO(picture.webp)).convert("RGB")
    ink = Image.new("RGB", image.size, "white")
    for box in (box for boxes in picture.boxes.values() for box in boxes):
        ImageDraw.Draw(ink).rectangle(box, HIGHLIGHT)
    file = io.BytesIO()
    ImageChops.multiply(image, ink).save(file, "PNG", compress_level=3)
    return file.getvalue()


def _picture_file(marks: Mapping[Path, Sequence[Mark]], is_cropped: bool, job: Job) -> Iterator[PagePicture]:
    from copydesk.render.pdf_drawing import draw_marked_pages

    return draw_marked_pages(job.path, marks[job.path], is_cropped)
