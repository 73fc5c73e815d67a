"""What is drawn over the cells of an XLSX sheet: charts, text boxes and pictures."""

from collections.abc import Iterator

from copydesk.documents.readers.characters import STRUCK
from copydesk.documents.readers.flow.elements import Element, Paragraph, Picture, omit
from copydesk.documents.readers.flow.markup import Node
from copydesk.documents.readers.office.drawings import UNREAD_CHART, is_hidden_shape, read_chart, read_crop
from copydesk.documents.readers.office.package import Package


def read_drawn(package: Package, sheet_part: str) -> Iterator[Element]:
    for kind, target in package.read_relationships(sheet_part).values():
        if kind == "comments":
            yield omit("comments")
        elif kind == "drawing" and (drawing := package.read_xml(target)) is not None:
            parts = package.read_relationships(target)
            for shape in drawing.iter("{*}sp", "{*}graphicFrame", "{*}pic"):
                if is_hidden_shape(shape):
                    yield omit("hidden shapes")
                    continue
                yield from _read_text(shape)
                for image in shape.iterfind("{*}blipFill/{*}blip"):
                    for part in (parts[key].target for key in image.values() if key in parts):
                        yield Picture(package.read_picture(part), read_crop(image), is_on_sheet=True)
                for chart in shape.iter("{*}chart"):
                    for part in (parts[key].target for key in chart.values() if key in parts):
                        # One that keeps no figures of its own only draws cells, which are read anyway.
                        yield from (each for each in read_chart(package.read_xml(part)) if each != UNREAD_CHART)


def _read_text(shape: Node) -> Iterator[Element]:
    for paragraph in shape.iterfind("{*}txBody/{*}p"):
        text = ""
        for run in paragraph.iterchildren("{*}r", "{*}fld", "{*}br"):
            if any(each.get("strike", "noStrike") != "noStrike" for each in run.iterchildren("{*}rPr")):
                yield omit(STRUCK)
            else:
                text += run.findtext("{*}t", " ")
        if text.strip():
            yield Paragraph(text)
