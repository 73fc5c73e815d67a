"""Page numbers and running heads."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise

from copydesk.documents.readers.pdf.cell_types import is_figure
from copydesk.documents.readers.pdf.page import Page, Run, overlap

_MARGIN = 0.1  # of the page's height
_DEEPEST = 3  # rows in a head or a foot
_MANY_PAGES = 5  # that have a line, for it to be a running one even where it is set close to the text
_FULL_LINE = 60  # characters
_PAGE_NUMBER = re.compile(
    r"(?i)[-–—\[| ]*(?:(?:page|trang|seite|página|p\.)\s*)?"
    r"(?P<label>(?:[A-Z]{1,2}-)?(?P<number>\d{1,4})|(?-i:(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3})))"
    r"(?:\s*(?:/|of|trên|von|de)\s*\d+)?[-–—\]|. ]*"
)
_ENDS_IN_PAGE = re.compile(r"(?i)\b(?:page|trang) \d{1,4}$")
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
            found: list[tuple[str, list[str]]] = []  # for each row, the page's number and what other pages have too
            rows = sheet.rows[: _DEEPEST + 2] if is_top else sheet.rows[: -_DEEPEST - 3 : -1]
            for at, row in enumerate(rows[:_DEEPEST]):
                in_margin = _is_in_margin(row, page, is_top)
                label = next((label for label, offset in _numbers(row, page) if self._is_near(offset, page)), "")
                number = _PAGE_NUMBER.fullmatch(row[0].text) if len(row) == 1 else None
                is_second = label and (printed or any(earlier for earlier, _ in found))
                if number and not is_second and (label or (in_margin and _is_set_apart(rows[at:]))):
                    has_number = True
                    found.append((label or (number["label"] if len(number["label"]) < 4 else ""), []))
                    continue
                # A page that was printed from the web has its foot wherever its text ends.
                is_floating = (has_number or (label and _ENDS_IN_PAGE.search(row[-1].text))) and len(row[0].text) < 100
                may_run = (in_margin or is_floating) and at + 1 < len(rows)
                if not (may_run and (keys := self._find_running(row, page, is_top, body_size))):
                    break
                found.append((label, keys))
            # Two pages may begin or end with the same words by chance.
            while found and not found[-1][0] and (keys := found[-1][1]):
                if not _is_of_body(rows[len(found) - 1 :], is_top, self._count_pages(keys) >= _MANY_PAGES):
                    break
                found.pop()
            for label, keys in found:
                printed = printed or label
                row = sheet.rows.pop(0 if is_top else -1)
                if keys:
                    self._set_aside(sheet, row, keys, is_top)
        label = printed or page.label
        page.label = "" if label.lstrip("0") == str(page.number) else label

    def _is_near(self, key: str | int, page: Page) -> bool:
        pages = self._pages.get(key, ())
        return any(page.number + step in pages for step in (-2, -1, 1, 2))

    def _count_pages(self, keys: list[str]) -> int:
        return max(len(self._pages[key]) for key in keys)

    def _find_running(self, row: list[Run], page: Page, is_top: bool, body_size: float) -> list[str]:
        """The keys by which a row repeats one of a page nearby."""
        keys = [key for key in _keys(row, page, is_top) if self._is_near(key, page)]
        if is_top and (page.number == 1 or row[0].bold or row[0].size > 1.1 * body_size):
            self._kept.update(keys)
            if not any(page.number - 1 in self._pages[key] for key in keys):
                return []  # a heading, which the next pages repeat
        return keys

    def _set_aside(self, sheet: Sheet, row: list[Run], keys: list[str], is_top: bool) -> None:
        """A running line is read once. If only two pages have it, and it may be their text, it is read on both."""
        may_be_text = row[-1].text.endswith(".") or not _is_in_margin(row, sheet.page, is_top)
        if self._kept.isdisjoint(keys) or (may_be_text and self._count_pages(keys) <= 2):
            self._kept.update(keys)
            sheet.asides.insert(len(sheet.heads) if is_top else 0, row)
        if is_top:
            sheet.heads.append(" ".join(cell.text for cell in row))


def _outer_rows(sheet: Sheet, is_top: bool) -> list[list[Run]]:
    return sheet.rows[:_DEEPEST] if is_top else sheet.rows[: -_DEEPEST - 1 : -1]


def _is_in_margin(row: list[Run], page: Page, is_top: bool) -> bool:
    return row[0].top < _MARGIN * page.height if is_top else row[0].baseline > (1 - _MARGIN) * page.height


def _is_set_apart(rows: list[list[Run]]) -> bool:
    """Whether the first of the rows stands clear of the second."""
    return len(rows) == 1 or abs(rows[1][0].baseline - rows[0][0].baseline) > 1.8 * rows[0][0].size


def _is_of_body(rows: list[list[Run]], is_top: bool, is_frequent: bool) -> bool:
    """Whether the first of the rows, which go inwards, is part of a paragraph, a table or a section with the second."""
    row, inner = rows[:2]
    size = row[0].size
    step, *further = (abs(one[0].baseline - other[0].baseline) / size for one, other in pairwise(rows[:3]))
    if is_top and not is_frequent and row[-1].text.endswith(":"):
        return True
    if not is_top and not is_frequent and len(inner) == 1 and inner[0].bold and not row[0].bold:
        return step < 3  # all that a heading has under it, such as "None."
    if abs(inner[0].size - size) > 0.12 * size:
        return False
    if is_top and len(inner) > 1 and step < 2.2 and any(overlap(row[-1], cell) > 0 for cell in inner[1:]):
        return True  # a header over its columns
    is_wrapped = len((row if is_top else inner)[0].text) > _FULL_LINE
    if (is_frequent or (is_top and row[0].bold)) and not (
        is_wrapped and (inner if is_top else row)[0].text[0].islower()
    ):
        return False
    is_spaced_alike = bool(further) and step < 2.5 and abs(step - further[0]) < 0.1 and len(row) == len(inner) == 1
    is_in_line = row[0].bold == inner[0].bold and row[0].left < inner[-1].right and inner[0].left < row[-1].right
    return is_in_line and (step < 1.6 or is_spaced_alike)


def _keys(row: list[Run], page: Page, is_top: bool) -> set[str]:
    """A row's text, as it is and with its page number made the same on every page. A table's row has none."""
    if len(row) > 3 or sum(is_figure(cell.text) for cell in row) > 1:
        return set()
    texts = [cell.text for cell in row]
    counted = (_COUNTER.sub(partial(_offset, page), text) for text in texts)
    return {f"{is_top} {sorted(each)}" for each in (texts, counted)}


def _offset(page: Page, number: re.Match[str]) -> str:
    """The 2022 of "2022 Annual Report Page 43" counts nothing."""
    is_other = number.end() < len(number.string) and _ENDS_IN_PAGE.search(number.string)
    return number[0] if is_other else str(int(number[0]) - page.number)


def _numbers(row: list[Run], page: Page) -> Iterator[tuple[str, int]]:
    """What may be the page's printed number, and how far that is from its place in the file."""
    for cell in row if len(row) <= 3 else []:
        if len(cell.text) < 24 and (found := _PAGE_NUMBER.fullmatch(cell.text)):
            if found["number"]:
                yield found["label"], int(found["number"]) - page.number
        elif len(cell.text) < 100 and (cell.baseline > (1 - _MARGIN) * page.height or _ENDS_IN_PAGE.search(cell.text)):
            yield from ((number, int(number) - page.number) for number in _COUNTER.findall(cell.text))
