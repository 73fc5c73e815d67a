"""PDFs drawn operator by operator, on US Letter. Places are in points from the top left corner."""

import io
from pathlib import Path

import pypdfium2
import pytest

from copydesk.documents.parts import Omission
from copydesk.documents.readers import ocr_languages, read_file, read_parts

HEIGHT = 792
FONTS = {
    "plain": "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    "bold": "<</Type/Font/Subtype/Type1/BaseFont/Helvetica-Bold/Encoding/WinAnsiEncoding>>",
}
_NARROW = dict.fromkeys(" ,./:", 0.278) | dict.fromkeys("()-", 0.333) | {"%": 0.889}


def text(x, y, words, size=10, font="plain", state=""):
    """`state` is more operators, such as a colour."""
    return f"q BT {state} /{font} {size} Tf {x} {HEIGHT - y} Td <{words.encode('cp1252').hex()}> Tj ET Q\n"


def width(figure, size=10):
    """Exact for Helvetica's figures, and near enough for words."""
    return size * sum(_NARROW.get(each, 0.556) for each in figure)


def prose(y, *lines, x=72):
    return "".join(text(x, y + 13 * at, line) for at, line in enumerate(lines))


def table(y, edges, *rows, font="plain"):
    """Labels begin at the first of the edges, and values end at the others."""
    return "".join(
        text(x - width(cell) * bool(column), y + 14 * at, cell, font=font)
        for at, row in enumerate(rows)
        for column, (x, cell) in enumerate(zip(edges, row, strict=False))
        if cell
    )


def centred(x, y, words, font="bold"):
    return text(x - width(words) / 2, y, words, font=font)


def rule(left, top, right, bottom):
    return f"0.6 w {left} {HEIGHT - top} m {right} {HEIGHT - bottom} l S\n"


def box(left, top, right, bottom, grey=0):
    return f"q {grey} g {left} {HEIGHT - bottom} {right - left} {bottom - top} re f Q\n"


def grid(y, xs, *rows, height=30):
    """A ruled table. A cell wraps at "\\n", and None makes the cell before it wider."""
    drawn = rule(xs[0], y, xs[-1], y)
    for at, row in enumerate(rows):
        top, bottom = y + height * at, y + height * (at + 1)
        drawn += rule(xs[0], bottom, xs[-1], bottom) + rule(xs[-1], top, xs[-1], bottom)
        for x, cell in zip(xs, row, strict=False):
            if cell is not None:
                drawn += rule(x, top, x, bottom) + prose(top + 12, *cell.split("\n"), x=x + 4)
    return drawn


def stream(content, entries=""):
    return f"<<{entries}/Length {len(content)}>>\nstream\n{content}\nendstream"


def document(*pages, fonts=None, page="", catalog="", trailer="", objects=()):
    """`page`, `catalog` and `trailer` are more entries for those dictionaries. `objects` are numbered from 3."""
    bodies = [f"<</Type/Catalog/Pages 2 0 R{catalog}>>", "", *objects]
    resources = "".join(f"/{name}{font}" for name, font in (FONTS | (fonts or {})).items())
    kids = []
    for content in pages:
        bodies.append(stream(content))
        entries = f"/MediaBox[0 0 612 {HEIGHT}]/Resources<</Font<<{resources}>>>>/Contents {len(bodies)} 0 R{page}"
        bodies.append(f"<</Type/Page/Parent 2 0 R{entries}>>")
        kids.append(f"{len(bodies)} 0 R")
    bodies[1] = f"<</Type/Pages/Kids[{' '.join(kids)}]/Count {len(kids)}>>"
    file, offsets = "%PDF-1.7\n", "0000000000 65535 f \n"
    for number, body in enumerate(bodies, 1):
        offsets += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(bodies) + 1
    end = f"trailer<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{len(file)}\n%%EOF"
    return f"{file}xref\n0 {size}\n{offsets}{end}".encode("latin-1")


def mapped_font(meanings):
    """The arguments of `document` for a font "mapped", which draws Helvetica and says that it means something else."""
    pairs = "".join(f"<{ord(code):02x}> <{meaning.encode('utf-16-be').hex()}>\n" for code, meaning in meanings.items())
    cmap = f"begincmap 1 begincodespacerange <00> <ff> endcodespacerange {len(meanings)} beginbfchar\n{pairs}endbfchar"
    return {"fonts": {"mapped": FONTS["plain"][:-2] + "/ToUnicode 3 0 R>>"}, "objects": [stream(f"{cmap} endcmap")]}


def photograph(content, dpi=200):
    """A picture of a page."""
    with pypdfium2.PdfDocument(document(content)) as file:
        return file[0].render(dpi / 72).to_pil().convert("L")


def pasted(picture, left, top, dpi=200):
    across, down = (pixels * 72 / dpi for pixels in picture.size)
    image = f"BI /W {picture.width} /H {picture.height} /CS /G /BPC 8 /F /AHx ID {picture.tobytes().hex()}> EI"
    return f"q {across} 0 0 {down} {left} {HEIGHT - top - down} cm {image} Q\n"


def saved(picture, form, **options):
    file = io.BytesIO()
    picture.save(file, form, **options)
    return file.getvalue()


def write(content, name="a.pdf"):
    """`content` is a file, or what one page draws."""
    Path(name).write_bytes(content if isinstance(content, bytes) else document(content))
    return Path(name)


def lines(content, name="a.pdf"):
    return [line for passage in read_file(write(content, name)) for line in passage.lines()]


def texts(content, name="a.pdf"):
    return [line.text for line in lines(content, name)]


def omissions(content):
    return [part.what for part in read_parts(write(content)) if isinstance(part, Omission)]


INSTALLED = ocr_languages.find_installed(ocr_languages.DEFAULT_LANGUAGES)
needs_ocr = pytest.mark.skipif(not INSTALLED, reason="Tesseract's eng and vie files are not installed")
