"""What the shapes of a PPTX slide paint, and how their text is set."""

from typing import Any

from copydesk.documents.readers.flow.markup import Node, local_name, to_number
from copydesk.documents.readers.slides.layout import Setting

_COLOURED_PAGE = './/p:bg[not(p:bgRef[@idx="1001"]/a:schemeClr[@val="bg1"][not(*)])] | .//a:overrideClrMapping'
_PAINTED = (
    "descendant-or-self::*[self::p:pic or self::p:graphicFrame] | .//p:style"
    " | .//p:spPr/*[contains(local-name(), 'Fill') and local-name() != 'noFill']"
)
_FILLS = ("noFill", "solidFill", "gradFill", "blipFill", "pattFill", "grpFill")
_ALIGNMENTS = {"ctr": 0.5, "r": 1, "b": 1}


def has_coloured_page(page: Any) -> bool:
    return bool(page.xpath(_COLOURED_PAGE))


def is_painted(shape: Any) -> bool:
    """Whether it may put any colour on the slide. Ink has no `xpath` of python-pptx's, and is a mere line."""
    return local_name(shape) != "contentPart" and bool(shape.xpath(_PAINTED))


def is_solid_box(shape: Node) -> bool:
    """Whether it is an upright rectangle, or picture, whose fill lets nothing through."""
    own = shape.find("{*}spPr")
    if own is None or is_turned(shape) or own.find("{*}custGeom") is not None:
        return False
    if any(each.get("prst") not in ("rect", "roundRect") for each in own.iterchildren("{*}prstGeom")):
        return False
    if local_name(shape) == "pic":
        return shape.find("{*}blipFill/{*}blip/{*}alphaModFix[@amt]") is shape.find(".//{*}clrChange") is None
    fill = next((each for each in own if local_name(each) in _FILLS), None)
    if fill is None:
        fill = shape.find("{*}style/{*}fillRef")
    if fill is None or local_name(fill) not in ("solidFill", "gradFill", "fillRef") or fill.get("idx") == "0":
        return False
    return all(to_number(alpha.get("val")) >= 95_000 for alpha in fill.iter("{*}alpha"))


def is_turned(shape: Node) -> bool:
    """Whether its box is not where it is drawn."""
    return any(to_number(each.get("rot")) % 10_800_000 for each in shape.iterfind("*/{*}xfrm"))


def read_setting(shapes: list[Node], styles: list[Node]) -> Setting | None:
    """`shapes` are a shape and the placeholders behind it, and `styles` its text's lists. None if it cannot be told."""
    bodies = [body for shape in shapes for body in shape.iterfind("{*}txBody/{*}bodyPr")]
    own = {name: value for body in reversed(bodies) for name, value in body.items()}
    paragraphs = shapes[0].findall("{*}txBody/{*}p")
    is_scaled = shapes[0].find("{*}txBody/{*}bodyPr/{*}normAutofit[@fontScale]") is not None
    has_gaps = any(each.find(".//{*}t") is None for each in paragraphs[:-1])
    if (
        is_scaled
        or has_gaps
        or is_turned(shapes[0])
        or own.get("vert", "horz") != "horz"
        or own.get("numCol", "1") != "1"
    ):
        return None
    lists = [*shapes[0].iterfind("{*}txBody/{*}lstStyle"), *styles]
    forms = [
        *shapes[0].findall("{*}txBody/{*}p[1]/{*}pPr"),
        *(form for each in lists for form in each.iterfind("{*}lvl1pPr")),
    ]
    across = next((form.get("algn", "") for form in forms if form.get("algn")), "")
    before = next((gap for form in forms for gap in form.iterfind("{*}spcBef/*")), None)
    line = next((gap for form in forms for gap in form.iterfind("{*}lnSpc/{*}spcPct")), None)
    spacing = 0.0 if line is None else 1.2 * (to_number(line.get("val")) / 100_000 - 1)
    if before is not None:  # a share of the line, or hundredths of a point, here of type of a usual size
        spacing += to_number(before.get("val")) / (100_000 if local_name(before) == "spcPct" else 2400)
    return Setting(
        _ALIGNMENTS.get(across, 0), _ALIGNMENTS.get(own.get("anchor", ""), 0), own.get("wrap") != "none", spacing
    )
