"""A document's title and date, as its opening shows them. They stand in where the reader gives none."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from copydesk.documents.paragraphs import Content, Paragraph
from copydesk.documents.parts import Metadata, Table
from copydesk.documents.sentences import spans

_OPENING = 30  # paragraphs
_LONGEST_LINE = 120
_LONGEST_DATE = 40
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY, _YEAR = r"[0-3]?\d(?:st|nd|rd|th)?", r"(?:19|20)\d\d"
_DATE_FORMS = [
    rf"(?:{_DAY}[ -](?:day )?(?:of )?)?{_MONTH},?[ -]{_YEAR}",
    rf"{_MONTH} {_DAY},? {_YEAR}",
    rf"(?:ngày {_DAY},? )?tháng \d\d?(?:,? năm |/){_YEAR}",
    rf"(?:ngày )?[0-3]?\d[/.-][0-3]?\d[/.-]{_YEAR}",
    rf"{_YEAR}[/.-][01]\d[/.-][0-3]\d",
    rf"{_YEAR}年\d\d?月\d\d?日",
]
_DATE = re.compile(rf"(?i)(?<![\w/-])(?:{'|'.join(_DATE_FORMS)})(?![\w/-])")
_ANY_YEAR = re.compile(_YEAR)
# What may stand before the date when a dateline ends in a full stop: nothing, "Hà Nội," or "Date:".
_PLACE_OR_LABEL = re.compile(r"(?:[^,:]{2,30}[,:] )?")
# A sentence that dates the document itself: "This lease is dated 3 May 2026", "Hôm nay, ngày 3 tháng 5 năm 2026".
_SELF_DATING = re.compile(
    r"(?i)(?:^|^this \w.{0,80}?)\b(?P<words>(?:dated|made|entered into|effective|issued|published|(?:last )?updated"
    r"|revised|hôm nay|ban hành|cập nhật|có hiệu lực)(?: on| as of| from| this| từ)?,? )$"
)
# The period that accounts cover, which a cover often runs together with their title.
_PERIOD = re.compile(
    r"(?i)\b(?:for the (?:\w+ ){0,2}(?:year|quarter|period|months|weeks) end(?:ed|ing):?"
    r"|cho (?:năm|kỳ)(?: \w+){0,6} kết thúc(?: vào| tại)?) $"
)
# How a piece of news opens: "HANOI, March 2, 2026 -- ".
_AFTER_DATELINE = re.compile(r" (?:[-–—]|\([\w ]+\) [-–—]|/\w+/)|[—–]")
# Lines that stand above a title: "Ref: 12", and the state's name and motto on every formal paper in Vietnam.
_LETTERHEAD = re.compile(r"(?i)[^:]{1,20}: |cộng h(?:òa|oà) xã hội|độc lập\W+tự do|(?:table of )?contents$|mục lục$")
_WORD = re.compile(r"[^\W\d]{2}")


class Opening(NamedTuple):
    """The start of a document, or of an attachment in it."""

    title: str = ""  # as the reader gives it
    shown_title: str = ""  # as the first lines show it, if the reader gives none
    date: str = ""


def mark_openings(contents: Iterable[Content]) -> Iterator[Opening | Paragraph | Table]:
    """The same, with an Opening at the start and in the place of each Metadata."""
    given = Metadata()
    held: list[Paragraph] | None = []
    for content in contents:
        if held is not None:
            if isinstance(content, Paragraph) and len(held) < _OPENING:
                held.append(content)
                continue
            yield _read_opening(given, held, is_followed=not isinstance(content, Metadata))
            yield from held
            held = None
        if isinstance(content, Metadata):
            given, held = content, []
        else:
            yield content
    if held:
        yield _read_opening(given, held, is_followed=False)
        yield from held


def _read_opening(given: Metadata, paragraphs: list[Paragraph], is_followed: bool) -> Opening:
    if not paragraphs or paragraphs[0].place.sheet or paragraphs[0].place.row:  # one table's title is not the next's
        return Opening(given.title or given.issuer, "", given.date)
    start = paragraphs[0].place
    if start.attachment and paragraphs[0].kind == "heading":  # it names the mail, and is context anyway
        paragraphs = paragraphs[1:]
    first_page = list(takewhile(lambda p: (p.place.page, p.place.slide) == (start.page, start.slide), paragraphs))
    has_body = is_followed or len(first_page) < len(paragraphs) or any(map(_is_body, paragraphs))
    shown = _find_title(first_page, paragraphs) if has_body and not given.title else ""
    title = given.title
    if given.issuer and given.issuer.casefold() not in (title or shown).casefold():
        title, shown = (title, given.issuer) if title else (given.issuer, shown)
    return Opening(title, shown, given.date or _find_date(first_page))


def _is_body(paragraph: Paragraph) -> bool:
    if paragraph.kind != "paragraph":
        return paragraph.kind != "heading"
    return len(paragraph.text) > _LONGEST_LINE or paragraph.is_sentence or paragraph.introduces


def _find_title(first_page: list[Paragraph], paragraphs: list[Paragraph]) -> str:
    """The most prominent heading above the body, else the line that stands there as a title does."""
    top = list(takewhile(lambda paragraph: not _is_body(paragraph), first_page))
    lines = [line for line in top if _may_be_title(line.text)]
    if headings := [line for line in lines if line.kind == "heading"]:
        heading = min(headings, key=lambda line: line.level)
        is_cover = len(top) == len(first_page) < len(paragraphs)
        if is_cover or _stands_apart(heading, paragraphs[paragraphs.index(heading) + 1 :]):
            return heading.text
        lines = lines[: lines.index(headings[0])]
    # Under a letterhead, which is often in capitals too, the title is the last line in capitals.
    capitals = [line for line in lines if line.text.isupper()]
    return capitals[-1].text if capitals else lines[0].text if lines else ""


def _stands_apart(heading: Paragraph, rest: list[Paragraph]) -> bool:
    """Whether a heading is a title although another of its level follows: it has no section, or only it is in capitals.

    The first of several sections is no title: "Myths" does not hold for what stands under "Facts".
    """
    section = list(takewhile(lambda each: each.kind != "heading" or each.level > heading.level, rest))
    if len(section) == len(rest) or heading.text[0].isdigit():
        return False
    is_empty = not any(_is_body(each) or each.kind == "heading" for each in section)
    return is_empty or (heading.text.isupper() and not rest[len(section)].text.isupper())


def _may_be_title(text: str) -> bool:
    is_open = text[0].islower() or text.endswith((",", ";")) or text[0] == "("
    return bool(_WORD.search(text)) and not is_open and not _LETTERHEAD.match(text) and not _is_only_date(text)


def _find_date(first_page: list[Paragraph]) -> str:
    """The first dateline above the body or at its start, with its own words, so that it is not taken for another."""
    datelines = [
        (_dateline(each) if _may_be_dateline(first_page, at) else "") or (_period(each) if at else "")
        for at, each in enumerate(first_page)
    ]
    prose = 0
    for paragraph, found in zip(first_page, datelines, strict=True):
        if prose > 1 or (prose and paragraph.kind == "heading"):
            break
        if found:
            is_diary = any(
                each not in ("", found) and _DATE.sub("", each) == _DATE.sub("", found) for each in datelines
            )
            return "" if is_diary else found
        prose += paragraph.kind == "paragraph" and _is_body(paragraph)
    return ""


def _may_be_dateline(paragraphs: list[Paragraph], at: int) -> bool:
    """A heading may be one if it only looks like a heading: it is neither the first line nor that of a section."""
    line, following = paragraphs[at], paragraphs[at + 1 : at + 2]
    if line.kind != "heading":
        return line.kind == "paragraph"
    return at > 0 and any(
        each.level <= line.level if each.kind == "heading" else not _is_body(each) for each in following
    )


def _dateline(paragraph: Paragraph) -> str:
    text = paragraph.text[:400]
    if not (date := _search_date(text)):
        return ""
    if not _is_body(paragraph):
        return "" if paragraph.introduces else text
    if date.start() and _is_only_date(text[: date.end()]) and _AFTER_DATELINE.match(text, date.end()):
        return text[: date.end()]
    for sentence in (text[start:end].rstrip(".") for start, end in spans(text)):
        if _is_only_date(sentence):
            return sentence
        if (date := _search_date(sentence)) and (cue := _SELF_DATING.search(sentence[: date.start()])):
            return cue["words"] + date[0]
    return ""


def _period(paragraph: Paragraph) -> str:
    """Only from a line that is part of a title: a sentence, a lead-in or a list's item may speak of any period."""
    text = paragraph.text[:400]
    if paragraph.is_sentence or paragraph.introduces or not text.lstrip("☑☒ ").partition(" ")[0].isupper():
        return ""
    date = _search_date(text)
    cue = date and _PERIOD.search(text[: date.start()])
    return text[cue.start() : date.end()] if date and cue else ""


def _is_only_date(text: str) -> bool:
    date = _search_date(text)
    return bool(date and date.end() == len(text) and _PLACE_OR_LABEL.fullmatch(text[: date.start()]))


def _search_date(text: str) -> re.Match[str] | None:
    """Every form has a year, which is many times quicker to look for."""
    year = _ANY_YEAR.search(text)
    return year and _DATE.search(text, max(year.start() - _LONGEST_DATE, 0))
