"""Rows of labels and their values, which have no header: a table of them, or a cover block above another table."""

import re
from collections.abc import Sequence

from copydesk.documents.tables.cells import Row, column_kinds, has_digit, kind_of
from copydesk.documents.tables.contrast import HEAD_ROWS, count_names, is_distinct, is_header, sample_below

_NAMES_ANY_VALUE = re.compile(
    r"(?i)(?:value|amount|total|count|number|quantity|price|cost|result|score|status|answer|detail|description|note"
    r"|comment|giá trị|số tiền|số lượng|kết quả|nội dung|chi tiết|mô tả|ghi chú)s?(?: ?\(.*\))?"
)


def is_label_table(rows: Sequence[Row]) -> bool:
    """Whether rows of two cells are each a label and its value. Under a header, values are of one kind."""
    pairs = [row.texts for row in rows if not row.is_lone]
    labels = [label for label, *_ in pairs]
    if any(len(pair) != 2 for pair in pairs) or len(set(labels)) < len(labels) or rows[0].bold:
        return False
    words = [value for _, value in pairs if kind_of(value) == "words"]
    if _NAMES_ANY_VALUE.fullmatch(pairs[0][1]) or 3 * len(set(words)) <= 2 * len(words) > 0:
        return False
    if re.search(r"\d{3}", re.sub(r"(?:19|20)\d\d", "", pairs[0][1])) and not column_kinds(rows[1:]):
        return True
    kinds = [kind for _, value in pairs[1:] if (kind := kind_of(value)) != "mark"]
    if kind_of(pairs[0][1]) == "period" and "words" in kinds:
        return all(kind_of(label) == "words" for label in labels)
    is_mixed = len(kinds) > 1 and max(map(kinds.count, set(kinds))) <= 2 / 3 * len(kinds)
    is_all_numbers = all(
        kind_of(value) != "words" and not re.search(r"[^\W\d]{3}|\d[-/]\d", value) for _, value in pairs[1:]
    )
    return is_mixed and not is_all_numbers and not any(map(has_digit, labels)) and len(pairs) < HEAD_ROWS / 2


def ends_cover(cover: list[Row], rows: Sequence[Row], index: int) -> bool:
    """Whether `rows[index]` is a header, and the full rows above it, `cover`, are only labels and their values."""
    row, below = rows[index], sample_below(rows, index)
    kinds = column_kinds(below)
    names, values = count_names(row, kinds)
    if values or not below or row.cells == cover[0].cells:
        return False
    width = max(len(each.texts) for each in cover)
    labels = [text for each in cover for text in each.texts[::2]]
    contents = [text for each in cover for text in each.texts[1::2]]
    is_set_off = (bool(row.apart) or rows[index - 1].is_lone) and not below[0].apart
    is_wider = min(len(row.texts), max(len(each.texts) for each in below)) > width or (
        row.start > below[0].start and len(below[0].texts) > width
    )
    is_bolder = row.bold and not cover[0].bold and not below[0].bold
    has_colons = all(label.endswith(":") for label in labels)
    if cover[0].start > row.start and not has_colons and not is_set_off:
        return False  # a header with an empty corner
    is_named = len(cover) > 1 + (is_wider or not is_set_off) and count_names(cover[0], column_kinds(cover[1:]))[0]
    if is_named and not has_colons and is_header(cover, 0) and not is_label_table(cover):
        return False  # a table of its own
    is_paired = all(len(each.texts) % 2 == 0 for each in cover) and not any(map(has_digit, labels))
    is_form = is_paired and (has_colons or any(map(has_digit, contents)))
    if not (is_paired or len(cover) == 1):
        return False
    is_new = is_distinct(row) and {*labels, *contents}.isdisjoint(row.texts[1:])
    if kinds and names == len(kinds):
        reads_as_names = names > 1 and is_new and (is_form or (len(cover) > 1 and row.texts[-1][0].isupper()))
        return is_wider or is_bolder or has_colons or (is_form and is_set_off) or reads_as_names
    are_all_wider = len(cover) > 1 and len(below) > 1 and all(len(each.texts) > width for each in below)
    return is_bolder or (is_wider and (is_set_off or has_colons or are_all_wider or len(row.texts) >= 2 * width))
