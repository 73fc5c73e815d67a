"""What the text around a paragraph or a table adds to it: a list's lead-in, a quotation's frame, a table's caption."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile, islice, takewhile

from copydesk.documents.chunking.opening import Opening
from copydesk.documents.chunking.quotation_marks import SentenceFramer
from copydesk.documents.locator import Locator
from copydesk.documents.paragraphs import Paragraph, is_same_surface
from copydesk.documents.parts import Table
from copydesk.documents.sentences import BULLET, spans
from copydesk.text import one_line

LONGEST_ENTRY = 300  # characters in one piece of context
_LONGEST_GROUP = 800  # and in all the pieces of one kind
_MOST_ENTRIES = 8
_SHORT = 200  # a paragraph up to this size can be a table's title or unit
_MOST_CAPTIONS = 4
_REACH = 24  # how many paragraphs are seen before and after the present one
_ATTRIBUTION = re.compile(r"(?:[—–―~]|--?) ?[^\W\d]")
_NAMES_A_TABLE = re.compile(r"(?i)\b(?:table|following|below|as follows|bảng|sau đây|như sau|dưới đây)\b")
# What a page break puts in the middle of a list or a table.
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:(?:page|trang) )?\d{1,3}(?: ?(?:of|/) ?\d{1,4})?\W*")
_CONTINUED = re.compile(r"(?i).{0,100}\b(?:continued|cont['’]?d|cont|tiếp theo|tiếp)(?: on next page| overleaf)?\W*")
_FOOTNOTE = re.compile(r"[⁰¹²³⁴⁵⁶⁷⁸⁹*†‡]|\d\d? [^\W\d].*\.$")

Piece = Opening | Paragraph | Table


def add_context(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """The same, with each paragraph's `frame` and each table's `caption` filled in."""
    above = _Above()
    for piece, below in _look_ahead(pieces):
        if isinstance(piece, Opening):
            above = _Above()
        elif isinstance(piece, Table):
            piece = above.add_table(piece)
        else:
            above.add_paragraph(piece, below)
        yield piece


def bound(entries: Iterable[str]) -> tuple[str, ...]:
    """Pieces of context, without repeats, and cut to a size that can be shown with every line."""
    kept = list(dict.fromkeys(filter(None, map(one_line, entries))))
    if len(kept) > _MOST_ENTRIES:
        del kept[2 : 2 - _MOST_ENTRIES]  # the outermost and the nearest say the most
    size = LONGEST_ENTRY
    while sum(min(len(entry), size) for entry in kept) > _LONGEST_GROUP:
        size -= 20
    return tuple(shorten(entry, size) for entry in kept)


def shorten(text: str, size: int = LONGEST_ENTRY) -> str:
    """Both ends of a long text, cut between words: a lead-in's subject comes first, and its "not" or its unit last."""
    if len(text) <= size:
        return text
    half = (size - 3) // 2
    head, tail = text[:half], text[-half:]
    return f"{head.rpartition(' ')[0] or head} … {tail.partition(' ')[2] or tail}"


class _Above:
    """What has been read so far, as far as it bears on what comes next."""

    def __init__(self) -> None:
        self._paragraphs: deque[Paragraph] = deque(maxlen=_REACH)  # those since the last table
        self._table: Table | None = None
        self._heading = ""
        self._repeated_heading: Paragraph | None = None
        self._lead_in: tuple[str, ...] = ()  # of the last list
        self._parents: dict[int, str] = {}  # its open items, by level
        self._introduction: tuple[str, ...] = ()  # what ended in a colon, while it holds
        self._sentences = SentenceFramer()

    def add_paragraph(self, paragraph: Paragraph, below: Iterable[Piece]) -> None:
        previous = self._previous(paragraph.place)
        if paragraph.kind == "heading":
            self._repeated_heading = paragraph if paragraph.text == self._heading else None
            self._heading, self._introduction = paragraph.text, ()
        elif paragraph.kind == "quotation":
            paragraph.frame = self._frame_quotation(paragraph, previous, below)
            self._introduction = ()
        else:
            frame = self._introduce(paragraph, previous)
            if paragraph.kind == "item":
                frame = self._frame_item(paragraph, previous) + frame
            paragraph.frame = bound(frame) if frame else ()
        if paragraph.kind != "heading":
            later = (each.text for each in _run_on(paragraph, below))
            paragraph.sentence_frames = self._sentences.frame(paragraph.text, lambda: _last_sentence(previous), later)
        self._paragraphs.append(paragraph)

    def add_table(self, table: Table) -> Table:
        before, place = self._table, table.rows[0].locator
        if before and self._continues(before, table):
            is_headless = not any(table.columns) and len(table.columns) == len(before.columns)
            columns = before.columns if is_headless else table.columns
            table = table._replace(columns=columns, caption=bound([*before.caption, *table.caption]))
        elif table.caption:
            previous = self._previous(place)
            is_note = previous and (previous.introduces or (previous.text[0], previous.text[-1]) == ("(", ")"))
            table = table._replace(caption=bound([_last_sentence(previous) if is_note else "", *table.caption]))
        else:
            table = table._replace(caption=bound(self._caption_above(place)))
        self._table, self._introduction = table, ()
        self._paragraphs.clear()
        return table

    def _previous(self, place: Locator) -> Paragraph | None:
        """The text directly before a place, which on a new page is the last of the page before."""
        for paragraph in reversed(self._paragraphs):
            if not is_same_surface(paragraph.place, place):
                break
            if paragraph.place.page == place.page or not self._is_furniture(paragraph):
                return None if paragraph.kind == "heading" else paragraph
        return None

    def _is_furniture(self, paragraph: Paragraph) -> bool:
        text = paragraph.text
        if paragraph is self._repeated_heading or _CONTINUED.fullmatch(text):
            return True
        return paragraph.kind == "paragraph" and bool(_PAGE_NUMBER.fullmatch(text) or _FOOTNOTE.match(text))

    def _is_page_break(self, start: Locator, between: Sequence[Paragraph], end: Locator) -> bool:
        """Whether nothing but the turn of a page or a slide lies between two places."""
        is_turned = start.page != end.page or (start.slide != end.slide and bool(between))
        return is_turned and all(map(self._is_furniture, between))

    def _introduce(self, paragraph: Paragraph, previous: Paragraph | None) -> tuple[str, ...]:
        """A colon holds for the next paragraph, and for those after it that carry on the same sentence."""
        if not previous or (paragraph.kind == "item" and previous.kind != "item"):
            self._introduction = ()
        elif previous.introduces:
            is_peer = paragraph.kind != "item" or paragraph.level == previous.level
            self._introduction = (*previous.frame[-2:], _last_sentence(previous)) if is_peer else ()
        elif self._introduction and not _carries_on(previous, paragraph):
            self._introduction = ()
        return self._introduction

    def _frame_item(self, item: Paragraph, previous: Paragraph | None) -> tuple[str, ...]:
        between = list(takewhile(lambda each: each.kind != "item", reversed(self._paragraphs)))
        last = self._paragraphs[-1 - len(between)] if len(between) < len(self._paragraphs) else None
        parents = {level: text for level, text in self._parents.items() if level < item.level}
        nearest: tuple[str, ...] = ()
        if last and (last is previous or self._is_page_break(last.place, between, item.place)):
            pass  # the list goes on
        elif last and previous and parents and not any(each.kind == "heading" for each in between):
            nearest = (_last_sentence(previous),)  # a further paragraph of its parent
        else:
            self._lead_in = (*previous.frame, _last_sentence(previous)) if previous else ()
            parents = {}
        self._parents = parents | {item.level: item.text}
        return (*self._lead_in, *parents.values(), *nearest)

    def _frame_quotation(
        self, quotation: Paragraph, previous: Paragraph | None, below: Iterable[Piece]
    ) -> tuple[str, ...]:
        """The sentence before a quotation, and the one after it, which names its author or answers it."""
        if previous and previous.kind == "quotation" and not _ATTRIBUTION.match(previous.text):
            return previous.frame
        frame = [_last_sentence(previous)] if previous and not _ATTRIBUTION.match(previous.text) else []
        rest = _run_on(quotation, below)
        after = list(
            islice(dropwhile(lambda each: each.kind == "quotation" and not _ATTRIBUTION.match(each.text), rest), 2)
        )
        if after:
            leads_on = after[0].introduces or (len(after) > 1 and after[1].kind == "quotation")
            first = _first_sentence(after[0])
            if _ATTRIBUTION.match(first):
                frame.append(after[0].text)
            elif after[0].kind == "paragraph" and not (leads_on and len(spans(after[0].text)) == 1):
                frame.append(first)
        return bound(frame)

    def _continues(self, before: Table, table: Table) -> bool:
        end, start = before.rows[-1].locator, table.rows[0].locator
        if table.continued:
            return True
        if table.caption or table.columns != before.columns:
            return False
        if self._paragraphs:
            return self._is_page_break(end, self._paragraphs, start)
        return is_same_surface(end, start)

    def _caption_above(self, place: Locator) -> list[str]:
        """The short paragraphs directly above a table, or the end of a long one that leads to it."""
        found: list[Paragraph] = []
        lead = ""
        for paragraph in reversed(self._paragraphs):
            if paragraph.place.page != place.page and self._is_furniture(paragraph):
                continue
            is_apart = paragraph.kind in ("item", "quotation") and not paragraph.introduces
            if is_apart or len(found) == _MOST_CAPTIONS or not is_same_surface(paragraph.place, place):
                break
            if found and found[-1].kind == "heading" and paragraph.kind != "heading":
                break
            if len(paragraph.text) > _SHORT:
                sentence = _last_sentence(paragraph)
                lead = sentence if paragraph.introduces or _NAMES_A_TABLE.search(sentence) else ""
                break
            found.append(paragraph)
        # A heading is context already, unless the next line of a title in several lines has taken its place.
        lines = [each for at, each in enumerate(found) if each.kind != "heading" or _is_displaced(each, found[:at])]
        return [lead, *(each.text for each in reversed(lines))]


def _look_ahead(pieces: Iterable[Piece]) -> Iterator[tuple[Piece, Iterable[Piece]]]:
    """Each piece, with the paragraphs that follow it."""
    ahead: deque[Piece] = deque()
    for piece in pieces:
        ahead.append(piece)
        while len(ahead) > (_REACH if isinstance(piece, Paragraph) else 0):
            yield ahead.popleft(), ahead
    while ahead:
        yield ahead.popleft(), ahead


def _run_on(start: Paragraph, below: Iterable[Piece]) -> Iterator[Paragraph]:
    """The paragraphs that follow, up to a heading or a table."""
    for piece in below:
        if not isinstance(piece, Paragraph) or piece.kind == "heading" or not is_same_surface(start.place, piece.place):
            return
        yield piece


def _carries_on(previous: Paragraph, paragraph: Paragraph) -> bool:
    if paragraph.text[0].islower() or BULLET.match(paragraph.text):
        return True
    is_list_of_phrases = paragraph.kind != "item" and not previous.is_sentence and not paragraph.is_sentence
    return is_list_of_phrases or previous.text.endswith((";", ",", " and", " or", " và", " hoặc"))


def _is_displaced(heading: Paragraph, below: list[Paragraph]) -> bool:
    return any(each.kind == "heading" and each.level <= heading.level for each in below)


def _first_sentence(paragraph: Paragraph) -> str:
    return shorten(paragraph.text[slice(*spans(paragraph.text)[0])])


def _last_sentence(paragraph: Paragraph | None) -> str:
    return shorten(paragraph.text[spans(paragraph.text)[-1][0] :]) if paragraph else ""
