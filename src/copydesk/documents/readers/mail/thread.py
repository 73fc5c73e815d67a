"""The earlier messages that a mail quotes, each with the words that say who wrote it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from copydesk.documents.readers.flow.elements import Element, Grid, Paragraph
from copydesk.text import one_line

_FROM = re.compile(r"(?i)\W{0,2}(?:from|từ|người gửi|von|de|da|van|от|发件人|寄件者|差出人|보낸 사람)\W{0,2}[:：]")
_SENT = re.compile(
    r"(?i)\W{0,2}(?:sent|đã gửi|gửi|gửi lúc|gesendet|envoyé|enviado(?: el)?|发送时间|送信日時)\W{0,2}[:：]"
)
_SUBJECT = re.compile(
    r"(?i)\W{0,2}(?:subject|chủ đề|tiêu đề|betreff|objet|asunto|oggetto|тема|主题|主旨|件名|제목)\W{0,2}[:：]"
)
_FIELD = re.compile(r"\W{0,2}[\w -]{1,20}\W{0,2}[:：]")
_DIVIDER = re.compile(r"(?i)-{2,} ?[^\W\d][\w ]{3,40} ?-{2,}|begin forwarded message:")  # "--- Original Message ---"
_WROTE = re.compile(
    r"(?i).*\b(?:wrote|writes|đã viết|schrieb.*|a écrit|escribió|ha scritto) ?:|.*[@\d].*(?:写道|>)[:：]"
)
_OPENS_ATTRIBUTION = re.compile(r"(?:On|Vào|Am|Le|El|Il) .*\d")
_LONGEST_HEADER, _LONGEST_LINE = 12, 400


class Quoted(NamedTuple):
    attribution: tuple[str, ...]  # nothing for the mail's own words
    elements: list[Element]


class _Line(NamedTuple):
    text: str
    depth: int
    source: Element


def split_thread(body: list[Element]) -> Iterator[Quoted]:
    """A reply may stand above, below or between the lines that it quotes."""
    for attribution, pairs in groupby(_attribute(list(_split_lines(body))), key=lambda pair: pair[0]):
        elements: list[Element] = []
        for _, same in groupby((line for _, line in pairs), key=lambda line: id(line.source)):
            lines = list(same)
            source = lines[0].source
            if isinstance(source, Paragraph):
                quoted = source.quoted or int(bool(attribution))
                source = replace(source, text="\n".join(line.text for line in lines), quoted=quoted)
            elements.append(source)
        yield Quoted(attribution, elements)


def _split_lines(body: list[Element]) -> Iterator[_Line]:
    depth = 0
    for element in body:
        depth = element.quoted if isinstance(element, Paragraph | Grid) else depth
        if isinstance(element, Paragraph):
            yield from (_Line(text, depth, element) for text in element.text.split("\n"))
        elif isinstance(element, Grid) and _is_header(rows := [" ".join(row.cells) for row in element.rows]):
            source = Paragraph("", quoted=depth)
            yield from (_Line(text, depth, source) for text in sorted(rows, key=lambda row: not _FROM.match(row)))
        else:
            yield _Line("", depth, element)


def _attribute(lines: list[_Line]) -> Iterator[tuple[tuple[str, ...], _Line]]:
    attributions: dict[int, tuple[str, ...]] = {0: ()}  # by how deeply a line is quoted
    at = 0
    while at < len(lines):
        line = lines[at]
        count, attribution = _read_header(lines, at) or _read_wrote(lines, at) or (0, ())
        if not count:
            yield attributions[max(depth for depth in attributions if depth <= line.depth)], line
            at += 1
            continue
        at += count
        depth = next((each.depth for each in lines[at : at + _LONGEST_HEADER] if each.text.strip()), line.depth)
        depth = max(depth, line.depth)
        attributions = {outer: each for outer, each in attributions.items() if outer < depth} | {depth: attribution}


def _read_header(lines: list[_Line], start: int) -> tuple[int, tuple[str, ...]] | None:
    """Fields as Outlook writes them above an earlier message: how many lines they take, and the fields."""
    opening = lines[start].text.strip()
    is_divided = bool(_DIVIDER.fullmatch(opening))
    if not is_divided and not _FROM.match(opening):
        return None
    fields: list[str] = []
    at = start + is_divided
    while at < min(len(lines), start + _LONGEST_HEADER):
        text, is_same_paragraph = one_line(lines[at].text), at > start and lines[at].source is lines[at - 1].source
        is_one_paragraph = len(fields) > 1 and lines[at - 1].source is lines[at - 2].source
        is_complete = _is_header(fields) and (is_one_paragraph or any(map(_SUBJECT.match, fields)))
        if _FIELD.match(text) and (is_same_paragraph or not is_complete):
            fields.append(text.replace("*", ""))
        elif text and fields and is_same_paragraph and not _SUBJECT.match(fields[-1]):
            fields[-1] += f" {text}"  # a long list of recipients
        elif text or fields:
            break
        at += 1
    return (at - start, tuple(fields)) if _is_header(fields) else None


def _is_header(fields: list[str]) -> bool:
    """A journey has "From" and "To" as well, but no subject and no time of sending."""
    if not 2 < len(fields) <= _LONGEST_HEADER or not any(map(_FROM.match, fields)):
        return False
    return any(_SUBJECT.match(field) or _SENT.match(field) for field in fields)


def _read_wrote(lines: list[_Line], start: int) -> tuple[int, tuple[str, ...]] | None:
    """A line such as "On 2 March, Lan wrote:", which may be wrapped."""
    is_dated = bool(_OPENS_ATTRIBUTION.match(lines[start].text.strip()[:_LONGEST_LINE]))
    for count in (1, 2, 3) if is_dated else (1,):
        taken = lines[start : start + count]
        text = " ".join(line.text.strip() for line in taken)
        if len(text) > _LONGEST_LINE or taken[-1].source is not taken[0].source:
            break
        if text.endswith((":", "：")) and _WROTE.fullmatch(text):
            below = next((each for each in lines[start + count : start + _LONGEST_HEADER] if each.text.strip()), None)
            is_sure = (is_dated and (":" in text[:-1] or "@" in text)) or (below and below.depth > taken[0].depth)
            return (count, (one_line(text),)) if is_sure else None
    return None
