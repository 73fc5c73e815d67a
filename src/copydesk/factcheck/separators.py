"""Numbers in a Vietnamese text that kept the separators of their English source."""

import re
from collections.abc import Iterator

from copydesk.factcheck.figures.amounts import currency_in, scale_pattern
from copydesk.factcheck.text_check import QUOTATION

_NUMBER = re.compile(r"(?<![\w.,/])(?:(?P<grouped>[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?)|\d+\.\d+)(?!\w|[.,]\d)")
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def find_english_numbers(text: str) -> Iterator[tuple[int, int]]:
    """Where they may be. Quotations keep theirs, and so does a bare 4.1, which may be a clause's number."""
    quoted = [range(*found.span()) for found in QUOTATION.finditer(text)]
    for found in _NUMBER.finditer(text):
        start, end = found.span()
        has_scale = re.match(rf"\)? ?{scale_pattern()}", text[end:])
        is_amount = found["grouped"] or has_scale or currency_in(text[max(0, start - 4) : end + 4])
        if is_amount and not any(start in span for span in quoted):
            yield start, end


def swap_separators(number: str) -> str:
    return number.translate(str.maketrans(",.", ".,"))


def spell_out_vietnamese(number: str) -> str:
    """If it can be read in two ways: the Vietnamese reading, with a further zero that rules out the other."""
    if not _AMBIGUOUS.fullmatch(number):
        return ""
    return f"{number}0" if "," in number else f"{number},0"
