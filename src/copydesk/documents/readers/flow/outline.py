"""The outline that a page shows without declaring it: headings that are only bold, and the title."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from copydesk.documents.readers.flow.elements import NATIONAL_MOTTO, Element, Grid, Paragraph
from copydesk.text import one_line

_LONGEST_HEADING = 120
_OPENING = 12  # a title is looked for in this many elements
_LARGER = 1.15  # than the body's type, for a heading that is not bold

_NUMBERING = re.compile(
    r"(?P<word>[^\W\d]+(?: [^\W\d]+)? )?(?P<number>\d{1,3}(?:\.\d{1,2})*|[IVX]{1,5}|[A-Za-zđ](?=[.)]))"
    r"(?:[.):]\s+|\s+[-–—]\s+|[.:]?$|(?(word)(?!)|\s+(?=[A-ZĐ])))"
)
_AMOUNT = re.compile(
    r"[$€£¥₫]\s?\d|\d\s?[%€₫]|\d[.,]\d{3}\b|(?<![\w/.-])(?!(?:19|20)\d\d\b)\d+(?:[.,]\d+)* (?P<unit>[^\W\d])"
)
_LABELLED_VALUE = re.compile(r":\s.*\d")
_CAPTION = re.compile(r"(?i)(?:table|bảng|biểu)(?: số)? [\dIVX]")
_DATELINE = re.compile(r"(?i).*\b\d{1,2}\b.{0,20}\b(?:19|20)\d\d$")


class _Rank(NamedTuple):
    """Headings that look alike are of one level."""

    size: float
    is_capitals: bool
    numbering: str


def find_outline(elements: Sequence[Element]) -> str:
    """Marks the headings that only look like one. Returns the title, or "" if the formatting does not tell it."""
    content = [element for element in elements if isinstance(element, Paragraph | Grid)]
    opening = [each for each in content[:_OPENING] if isinstance(each, Paragraph)]
    letterhead = max((content.index(each) + 1 for each in opening if NATIONAL_MOTTO.search(each.text)), default=0)
    _mark_headings(content[letterhead:])
    if title := next((each for each in opening if each.role == "title"), None):
        return one_line(title.text)
    headings = [each for each in content if isinstance(each, Paragraph) and each.role == "heading"]
    if not headings or headings[0] not in content[letterhead : letterhead + 3]:
        return ""
    first = one_line(headings[0].text)
    has_equal = any(each.level <= headings[0].level for each in headings[1:])
    return "" if has_equal or _NUMBERING.match(first) else first


def states_amount(heading: str) -> bool:
    """Whether a heading is also a fact to cite, as "Revenue rose 12%" is."""
    numbering = _NUMBERING.match(heading)
    amounts = _AMOUNT.finditer(heading, numbering.end() if numbering else 0)
    return any((found["unit"] or "a").islower() for found in amounts)


def is_label(text: str, longest: int = _LONGEST_HEADING) -> bool:
    """Whether a text could name what follows it: it is short, has words, and does not end as a sentence does."""
    text = text.strip()
    return len(text) <= longest and any(map(str.isalpha, text)) and not text.endswith((".", ",", ";", "!", "。"))


def set_aside(elements: list[Element]) -> list[Element]:
    """The content of a text box or a sidebar. A heading in it holds only to its end, unless it is all there is."""
    paragraphs = [each for each in elements if isinstance(each, Paragraph) and each.role != "title"]
    header = None
    for paragraph in paragraphs if len(paragraphs) > 1 else ():
        if paragraph.role == "heading" or (
            paragraph.role == "paragraph" and paragraph.bold and is_label(paragraph.text)
        ):
            header, paragraph.role = paragraph, "paragraph"
        elif header and not paragraph.is_aside:
            paragraph.context = (header.text, *paragraph.context)
        paragraph.is_aside = True
    return elements


def _mark_headings(content: list[Paragraph | Grid]) -> None:
    """Each goes below the declared heading above it."""
    sizes: Counter[float] = Counter()
    bold: Counter[bool] = Counter()
    for each in content:
        if isinstance(each, Paragraph) and each.role in ("paragraph", "item"):
            sizes[each.size] += len(each.text)
            bold[each.bold] += not is_label(each.text)
    body_size, is_bold_telling = max(sizes, key=sizes.__getitem__, default=0), bold[True] <= bold[False] + 2
    ranks: list[_Rank] = []
    base, is_declared = 0, False  # whether the first of the ranks is that of a declared heading
    for each, following in zip(content, [*content[1:], None], strict=False):
        if not isinstance(each, Paragraph):
            continue
        if each.role in ("heading", "title"):
            own = _rank(replace(each, role="paragraph"), body_size, is_bold_telling) if each.role == "heading" else None
            base, ranks = max(each.level, 1) - bool(own), [own] if own else []  # one that looks the same is its peer
            is_declared = bool(own)
        elif each.role == "paragraph" and isinstance(following, Grid) and _CAPTION.match(each.text.lstrip()):
            each.role = "caption"
        elif following and (rank := _rank(each, body_size, is_bold_telling)):
            if isinstance(following, Paragraph) and rank == _rank(following, body_size, is_bold_telling):
                continue  # with nothing under it, it is a line to cite
            if isinstance(following, Paragraph) and following.role == "item" and each.text.rstrip().endswith(":"):
                continue  # it leads in to the list, and ends with it
            if rank in ranks:
                del ranks[ranks.index(rank) :]
                is_declared = is_declared and bool(ranks)
            while len(ranks) > is_declared and (
                ranks[-1].size < rank.size or (rank.numbering and _is_minor(ranks[-1], rank))
            ):
                ranks.pop()
            ranks.append(rank)
            each.role, each.level = "heading", base + len(ranks)


def _is_minor(above: _Rank, numbered: _Rank) -> bool:
    """Whether a plain bold line, such as a party's name, is ended by a numbered heading."""
    return not above.numbering and not above.is_capitals and above.size == numbered.size


def _rank(paragraph: Paragraph, body_size: float, is_bold_telling: bool) -> _Rank | None:
    if paragraph.role not in ("paragraph", "item") or paragraph.quoted or paragraph.is_aside:
        return None
    if len(paragraph.text) > 2 * _LONGEST_HEADING:
        return None
    text = one_line(paragraph.text)
    numbering = _NUMBERING.match(text)
    name = text[numbering.end() :] if numbering else text
    is_one_line = "\n" not in paragraph.text.strip()
    is_larger = paragraph.size >= _LARGER * body_size > 0
    is_marked = (paragraph.bold and is_bold_telling) or is_larger
    is_plain_name = is_one_line and paragraph.role == "paragraph" and not any(map(str.isdigit, name))
    if not (is_marked or (is_plain_name and text.isupper() and len(text.split()) > 1)):
        return None
    if (paragraph.role == "item" and not numbering) or NATIONAL_MOTTO.search(text) or _LABELLED_VALUE.search(name):
        return None
    is_numbered_name = numbering and len(name.split()) <= 8 and not states_amount(text)
    if not is_label(text.rstrip(".") if is_numbered_name else text) or (
        _DATELINE.match(text) and not text.isupper() and len(text) < 50 and not is_larger
    ):
        return None
    if not text.lstrip('("“')[:1].isalnum() or _AMOUNT.match(name):
        return None  # a typed bullet, or a figure in large type
    if not numbering:
        return _Rank(paragraph.size, text.isupper(), "")
    shape = re.sub(r"[IVX]+|(\d+)|([A-Z])|([a-zđ])", lambda part: str(part.lastindex), numbering["number"])
    return _Rank(paragraph.size, False, (numbering["word"] or "").lower() + shape)
