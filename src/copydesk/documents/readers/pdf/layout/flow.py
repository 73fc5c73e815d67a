"""Pages to parts, in reading order."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice, takewhile

from copydesk.documents.parts import Block, Metadata, Part
from copydesk.documents.readers.pdf.cell_types import ENUMERATOR
from copydesk.documents.readers.pdf.layout.columns import split_columns
from copydesk.documents.readers.pdf.layout.cover import find_issuer, find_metadata
from copydesk.documents.readers.pdf.layout.hyphens import Hyphens
from copydesk.documents.readers.pdf.layout.key_figures import label_key_figures
from copydesk.documents.readers.pdf.layout.margins import Margins, Sheet
from copydesk.documents.readers.pdf.layout.prose import Paragraph, classify, find_paragraphs
from copydesk.documents.readers.pdf.layout.sections import Sections
from copydesk.documents.readers.pdf.lines import TURN, Line, group_rows, join_runs, make_lines
from copydesk.documents.readers.pdf.page import Page, Run, usual_size
from copydesk.documents.readers.pdf.tables.aligned.bodies import find_tables
from copydesk.documents.readers.pdf.tables.drafts import Draft
from copydesk.documents.readers.pdf.tables.ruled.drafting import draft_tables
from copydesk.documents.readers.pdf.tables.ruled.grids import find_grids
from copydesk.documents.sentences import spans

_BATCH = 24  # pages that are in memory together, and that tell the size of the text and how words are spelt
_AHEAD = 2  # pages whose margins are known before a page's are stripped
_MOST_CAPTIONS = 4
_LONGEST_CAPTION = 200
_CONTINUED = re.compile(r"(?i)\b(?:continued|cont['’]?d|tiếp theo)\b")
_CONTENTS = re.compile(r"(?i)\bcontents\b|mục lục")  # a link in the running head


@dataclass(slots=True)
class _Stand(Run):
    """Stands in for a ruled table while the page is put in order."""

    draft: Draft | None = None
    end: float = 0


def lay_out(pages: Iterable[Page]) -> Iterator[Part]:
    margins, flow, sections, source = Margins(), _Flow(), Sections(), iter(pages)
    ahead: list[Sheet] = []
    is_first = True
    while True:
        sheets = [_make_sheet(page) for page in islice(source, _BATCH)]
        for sheet in sheets:
            margins.note(sheet)
        ahead += sheets
        is_last = len(sheets) < _BATCH
        batch, ahead = (ahead, []) if is_last else (ahead[:-_AHEAD], ahead[-_AHEAD:])
        cells = [cell for sheet in batch for row in sheet.rows for cell in row]
        body_size = usual_size(cells)
        flow.hyphens = Hyphens(lambda cells=cells: (cell.text for cell in cells))  # type: ignore[misc]
        parts: list[Part] = []
        issuer = find_issuer(batch[0]) if is_first and batch else ""
        for sheet in batch:
            margins.strip(sheet, body_size)
            parts += flow.add(sheet, body_size)
        if is_last:
            parts += flow.finish()
        if is_first and (metadata := find_metadata(parts, issuer)) != Metadata():
            yield metadata
        yield from sections.relevel(parts)
        if is_last:
            return
        is_first = False


def _make_sheet(page: Page) -> Sheet:
    stands: list[list[Run]] = []
    for grid in find_grids(page):
        for draft, runs in draft_tables(page, grid):
            taken = set(map(id, runs))
            page.runs = [run for run in page.runs if id(run) not in taken]
            first = min(runs, key=lambda run: run.baseline)
            stand = _Stand("\ufffc", grid.xs[0], grid.xs[-1], first.baseline, first.size, order=first.order)
            stand.draft, stand.end = draft, max(run.bottom for run in runs)
            stands.append([stand])
    rows = [join_runs(row, page.verticals) for row in group_rows(page.runs)]
    page.runs = []
    return Sheet(page, sorted([*rows, *stands], key=lambda row: row[0].baseline) if stands else rows)


class _Flow:
    """The text as it runs from column to column and from page to page."""

    def __init__(self) -> None:
        self.hyphens = Hyphens(list)
        self._held: Paragraph | None = None  # the last paragraph, which the next column or page may carry on
        self._above: deque[Paragraph] = deque(maxlen=_MOST_CAPTIONS)  # those since the last table
        self._table: Draft | None = None
        self._orphans: list[Line] = []  # a header at the foot of a page, whose rows may begin the next
        self._asides: list[Block] = []  # running heads, which wait for a place where they split nothing
        self._notes: list[Paragraph] = []  # footnotes, which wait for the end of the paragraph that they interrupt
        self._indents: list[float] = []
        self._heads: list[str] = []
        self._blank: set[int] = set()  # pages that have nothing but their margins
        self._body_size, self._is_body_bold = 10.0, False

    def add(self, sheet: Sheet, body_size: float) -> Iterator[Part]:
        page = sheet.page
        yield from page.notices
        if not sheet.rows and not page.notices:
            self._blank.add(page.number)
        self._asides += [Block(" ".join(cell.text for cell in row), page.locate(row)) for row in sheet.asides]
        self._heads = [head for head in sheet.heads if not _CONTENTS.search(head)]
        prose = [row[0] for row in sheet.rows if len(row[0].text) > 60]
        self._body_size = max(body_size, usual_size(prose)) if len(prose) > 3 else body_size
        self._is_body_bold = sum(run.bold for run in prose) > max(0.7 * len(prose), 5)
        for region in split_columns(label_key_figures(sheet.rows, body_size)):
            yield from self._add_region(page, region)

    def finish(self) -> Iterator[Part]:
        yield from self._add_lines(self._orphans)
        yield from self._release()
        yield from self._asides

    def _add_region(self, page: Page, rows: list[list[Run]]) -> Iterator[Part]:
        pieces: list[Line | Draft] = []
        lines, self._orphans = self._orphans, []
        stands = [cell for row in rows for cell in row if isinstance(cell, _Stand)]
        if stands:
            rows = [rest for row in rows if (rest := [cell for cell in row if not isinstance(cell, _Stand)])]
        below = make_lines(page, rows)
        for stand in stands:
            count = sum(line.baseline < stand.baseline - 1 for line in below)
            pieces += [*find_tables(lines + below[:count]), *filter(None, [stand.draft])]
            lines, below = [], below[count:]
            if below:
                below[0].gap = max(below[0].baseline - stand.end - below[0].size, below[0].size)
        pieces += find_tables(lines + below)
        self._orphans = _take_orphans(pieces)
        is_turned = True
        for is_line, group in groupby(pieces, lambda piece: isinstance(piece, Line)):
            if is_line:
                yield from self._add_lines([piece for piece in group if isinstance(piece, Line)])
                continue
            for draft in group:
                if isinstance(draft, Draft):
                    yield from self._add_table(draft, is_turned)
                    is_turned = False

    def _add_lines(self, lines: list[Line]) -> Iterator[Part]:
        paragraphs = find_paragraphs(lines, self._held)
        classify(paragraphs, self._body_size, self._is_body_bold, self._indents)
        for paragraph in paragraphs:
            if self._held and self._is_footnote(paragraph, self._held):
                self._notes.append(paragraph)
                continue
            yield from self._release()
            if paragraph.kind == "heading":
                self._heads = []
                if self._above and self._above[-1].kind != "heading" and paragraph.lines[0].page.number > 1:
                    yield from self._asides
                    self._asides = []
            self._held = paragraph
            self._above.append(paragraph)

    def _is_footnote(self, paragraph: Paragraph, held: Paragraph) -> bool:
        first, last = paragraph.lines[0], held.lines[-1]
        is_small = (
            first.size < 0.93 * last.size and first.page is last.page and first.baseline > 0.7 * first.page.height
        )
        return is_small and held.is_open and held.kind != "heading" and len(held.lines) > 1

    def _release(self) -> Iterator[Part]:
        for paragraph in filter(None, [self._held, *self._notes]):
            yield from paragraph.blocks(self.hyphens)
        self._held, self._notes = None, []

    def _add_table(self, draft: Draft, is_turned: bool) -> Iterator[Part]:
        """`is_turned` says that it is the first table of its page or column."""
        yield from self._release()
        before, between = self._table, list(self._above)
        draft.caption = (*self._find_caption(draft), *draft.notes)
        continued = False
        if before and is_turned and self._is_only_turn(before, between, draft):
            continued = draft.continue_from(before)
        elif before and not between and not is_turned:  # another header inside one table
            draft.caption = (
                *(text for text in before.caption if text not in before.notes or not draft.notes),
                *draft.notes,
            )
        if not continued and is_turned and not any(paragraph.kind == "heading" for paragraph in between):
            draft.caption = (*self._heads, *draft.caption)  # a unit may be given in the running head
        self._table = draft
        self._above.clear()
        self._indents.clear()
        yield draft.finish(continued)

    def _is_only_turn(self, before: Draft, between: list[Paragraph], draft: Draft) -> bool:
        """Whether nothing parts two tables but the turn of a page, with a note such as "continued" at most."""
        end, start = before.rows[-1], draft.rows[0]
        is_next = start.page is not end.page and self._blank.issuperset(range(end.page.number + 1, start.page.number))
        is_next_column = start.page is end.page and any(draft.names) and start.runs[0].left > end.runs[-1].right
        if not is_next and not (is_next_column and not between):
            return False
        known = " ".join(before.caption).lower()
        return all(_CONTINUED.search(each.text) or each.text.lower() in known for each in between)

    def _find_caption(self, draft: Draft) -> list[str]:
        """The short lines directly above a table, up to the sentence that leads to it."""
        found: list[str] = []
        page = draft.rows[0].page
        for paragraph in reversed(self._above):
            text, last = paragraph.text, paragraph.lines[-1]
            is_sentence = not paragraph.is_open and paragraph.kind != "heading" and not text.endswith(")")
            leads_over = text[-1] == ":" or (not is_sentence and last.baseline > 0.75 * last.page.height)
            if last.page is not page and not (leads_over and last.page.number == page.number - 1):
                break
            if paragraph.kind == "item" and not ENUMERATOR.match(text.lstrip("☑☐")) and text[-1] != ":":
                break
            if is_sentence or len(text) > _LONGEST_CAPTION:
                if not found or text[-1] == ":" or _has_aside(text[-_LONGEST_CAPTION:]):
                    found.append(text[spans(text)[-1][0] :])
                break
            found.append(text)
            if paragraph.lines[0].gap > 2.5 * last.size and (
                paragraph.lines[0].gap < TURN or paragraph.kind == "heading"
            ):
                break
        # A unit under the page's title holds too if a heading, such as "Assets", stands between it and the table.
        short = takewhile(lambda each: each.is_open and each.lines[-1].page is page, reversed(self._above))
        units = [each.text for each in short if each.text[0] + each.text[-1] in ("()", "[]") and each.text not in found]
        return [*found, *units][::-1]


def _has_aside(text: str) -> bool:
    return text.rstrip(".").endswith(")")


def _take_orphans(pieces: list[Line | Draft]) -> list[Line]:
    """Takes from the end of a region the lines that look like a header, with a label or two below them."""
    tail: list[Line] = []
    for piece in reversed(pieces[-6:]):
        if not isinstance(piece, Line) or len(piece.cells[0].text) > 60:
            break
        tail.insert(0, piece)
    if not any(len(line.cells) > 1 for line in tail):
        return []
    del pieces[-len(tail) :]
    return tail
