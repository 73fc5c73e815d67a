"""Page numbers and running heads."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from copydesk.documents.readers.pdf.cell_types import is_figure
from copydesk.documents.readers.pdf.page import Page, Run

_MARGIN = 0.1  # of the page's height
_DEEPEST = 3  # rows in a head or a foot
_PAGE_NUMBER = re.compile(
    r"(?i)[-–—\[| ]*(?:(?:page|trang|seite|página|p\.)\s*)?"
    r"(?P<label>(?:[A-Z]{1,2}-)?(?P<number>\d{1,4})|(?-i:(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3})))"
    r"(?:\s*(?:/|of|trên|von|de)\s*\d+)?[-–—\]|. ]*"
)
_COUNTER = re.compile(r"(?i)(?:^|(?<=page )|(?<=trang )|(?<=[|–-] ))\d{1,4}\b|(?<= )\d{1,3}$")


@dataclass(slots=True)
class Sheet:
    """A page, with its text in rows of cells."""

    page: Page
    rows: list[list[Run]]
    heads: list[str] = field(default_factory=list)  # the running heads that were taken off its top
    asides: list[list[Run]] = field(default_factory=list)  # running heads and feet that it is the first to have


class Margins:
    """Takes from each page what it repeats of its neighbours. A page is noted some pages before it is stripped."""

    def __init__(self) -> None:
        self._pages: defaultdict[str | int, set[int]] = defaultdict(set)  # by a text, or by a page number's offset
        self._kept: set[str] = set()

    def note(self, sheet: Sheet) -> None:
        for is_top in (True, False):
            for row in _outer_rows(sheet, is_top):
                for key in _keys(row, sheet.page, is_top):
                    self._pages[key].add(sheet.page.number)
                for _, offset in _numbers(row, sheet.page):
                    self._pages[offset].add(sheet.page.number)

    def strip(self, sheet: Sheet, body_size: float) -> None:
        page = sheet.page
        printed = ""
        for is_top in (False, True):
            has_number = False
            for row in _outer_rows(sheet, is_top):
                in_margin = _is_in_margin(row, page, is_top)
                label = next((label for label, offset in _numbers(row, page) if self._is_near(offset, page, 2)), "")
                number = _PAGE_NUMBER.fullmatch(row[0].text) if len(row) == 1 else None
                if number and not (label and printed) and (label or (in_margin and _is_set_apart(sheet, row, is_top))):
                    has_number = True
                    label = label or (number["label"] if len(number["label"]) < 4 else "")
                elif not (in_margin or (has_number and len(row[0].text) < 100)) or not self._take_running(
                    sheet, row, is_top, body_size
                ):
                    break
                printed = printed or label
                sheet.rows.pop(0 if is_top else -1)
        label = printed or page.label
        page.label = "" if label.lstrip("0") == str(page.number) else label

    def _is_near(self, key: str | int, page: Page, reach: int) -> bool:
        pages = self._pages.get(key, ())
        return any(page.number + step in pages or page.number - step in pages for step in range(1, reach + 1))

    def _take_running(self, sheet: Sheet, row: list[Run], is_top: bool, body_size: float) -> bool:
        page = sheet.page
        keys = [key for key in _keys(row, page, is_top) if self._is_near(key, page, 2)]
        if not keys or len(sheet.rows) == 1:
            return False
        if is_top and (page.number == 1 or row[0].bold or row[0].size > 1.1 * body_size):
            self._kept.update(keys)
            if not any(page.number - 1 in self._pages[key] for key in keys):
                return False  # a heading, which the next pages repeat
        if self._kept.isdisjoint(keys):
            self._kept.update(keys)
            sheet.asides.append(row)
        if is_top:
            sheet.heads.append(" ".join(cell.text for cell in row))
        return True


def _outer_rows(sheet: Sheet, is_top: bool) -> list[list[Run]]:
    return sheet.rows[:_DEEPEST] if is_top else sheet.rows[: -_DEEPEST - 1 : -1]


def _is_in_margin(row: list[Run], page: Page, is_top: bool) -> bool:
    return row[0].top < _MARGIN * page.height if is_top else row[0].baseline > (1 - _MARGIN) * page.height


def _is_set_apart(sheet: Sheet, row: list[Run], is_top: bool) -> bool:
    return (
        len(sheet.rows) == 1 or abs(sheet.rows[1 if is_top else -2][0].baseline - row[0].baseline) > 1.8 * row[0].size
    )


def _keys(row: list[Run], page: Page, is_top: bool) -> set[str]:
    """A row's text, as it is and with its page number made the same on every page. A table's row has none."""
    if len(row) > 3 or sum(is_figure(cell.text) for cell in row) > 1:
        return set()
    texts = [cell.text for cell in row]
    counted = (_COUNTER.sub(lambda number: str(int(number[0]) - page.number), text) for text in texts)
    return {f"{is_top} {sorted(each)}" for each in (texts, counted)}


def _numbers(row: list[Run], page: Page) -> Iterator[tuple[str, int]]:
    """What may be the page's printed number, and how far that is from its place in the file."""
    for cell in row if len(row) <= 3 else []:
        if len(cell.text) < 24 and (found := _PAGE_NUMBER.fullmatch(cell.text)):
            if found["number"]:
                yield found["label"], int(found["number"]) - page.number
        elif len(cell.text) < 100 and cell.baseline > (1 - _MARGIN) * page.height:
            yield from ((number, int(number) - page.number) for number in _COUNTER.findall(cell.text))
