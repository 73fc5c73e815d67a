"""What a short text is, by its form alone: a figure, a period, or the marker of a list's item."""

import re
from functools import lru_cache

CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₫₹₩]|USD|EUR|GBP|VN[DĐ]|CHF)"
NOTE_MARKS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰ*†‡"
_YEAR = r"(?:19|20)\d\d"
_FIGURE = re.compile(
    rf"[-–−+±<>≤≥~( ]*{CURRENCY}?[-–−+( ]*[.,]?\d(?:[\d.,'’]| (?=\d{{3}}(?!\d)))*"
    rf"[ %)]*(?:{CURRENCY}|[đx×])?[ ,{NOTE_MARKS}]*(?:\(\w\)|\(\s?[-−]?[\d.,]+ ?%?\))?"
)
# With a unit or as a range, a plain whole number may be a header: "12 months", "18-24".
_AMOUNT = rf"[-–−+]?(?:{CURRENCY} ?\d[\d.,]*|\d+(?:[.,]\d+)+%?|\d+%)"
_RANGE = rf"{_AMOUNT} ?(?:[-–]|to) ?{_AMOUNT}"
_STATED = re.compile(rf"{CURRENCY} ?(?!000)\d|\d ?%|\d[.,]\d+ [^\W\d]")
_RATE = r"\d[\d.,–-]* ?[^\W\d]{1,5}/[^\W\d]{1,4}"  # "118 mg/dL"
_MEASURE = re.compile(
    rf"{_RANGE}|(?:{_AMOUNT} )?[(\[]{_RANGE}[)\]]|[<>≤≥]?(?:{_AMOUNT} ?[^\W\d]{{1,8}}(?:/\w+)?|{_RATE})"
)
_NO_FIGURE = re.compile(rf"(?i){CURRENCY}? ?(?:[-–—−―‒_]{{1,3}}|n[./]? ?[am]\.?|nil|\.{{2,3}}|…|[*†‡#\ufffd]+) ?%?")
_PERIOD = re.compile(rf"(?<![\d.,$])(?:\d\d?[./]){{0,2}}{_YEAR}(?![.,]?\d|%)|\b(?:FY|Q[1-4] ?|[1-4]Q)['’]?\d\d\b")
_THOUSANDS = re.compile(r"\W*000\W*")
_QUANTITY = re.compile(rf"[-–−+±<>≤≥~( ]*{CURRENCY}?[-–−( ]*\d.{{0,24}}")
_BULLETS = "•◦▪▫■□●○‣·∙♦◆❖➢➤►▶→"
BULLET = re.compile(rf"[{_BULLETS}]\s*|[-–—*+o]\s+(?![\d.,]+\b)")
ENUMERATOR = re.compile(r"(?:\(?(?:\d{1,2}|[a-zđA-Z]|[ivx]{2,4})\)|(?:\d{1,2}|[a-zđ]|[ivx]{2,4})[./])(?:\s+|$)|[☑☐✓✗]")
CLAUSE_NUMBER = re.compile(r"(?:[^\W\d]{3,8} )?(?:\d{1,3}[A-Z]?|[IVX]{1,5}|[A-Z](?=\.))(?:\.\d{1,2})*[.:]?")
_MARKER = re.compile(rf"[{_BULLETS}\-–—*+o]|[{NOTE_MARKS}]+|{ENUMERATOR.pattern}")


@lru_cache(maxsize=4096)
def is_figure(text: str) -> bool:
    """A number with no words, or what stands in for one, such as a dash. A year is none."""
    if _FIGURE.fullmatch(text):
        return not (is_period(text) or _THOUSANDS.fullmatch(text) or text[-1] == ",")
    return is_blank(text) or bool(_MEASURE.fullmatch(text))


def is_number(text: str) -> bool:
    """A figure, and not what stands in for one."""
    return is_figure(text) and not is_blank(text)


def is_blank(text: str) -> bool:
    """What a table has where it has no figure."""
    return len(text) < 8 and bool(_NO_FIGURE.fullmatch(text))


def is_period(text: str) -> bool:
    """A year, a range of years or a date, with words or without."""
    return bool(_PERIOD.search(text))


def is_quantity(text: str) -> bool:
    """Anything short that begins with a number: "4.2", "6,2 tỷ", "$71 million", "2024"."""
    return bool(_QUANTITY.fullmatch(text))


def has_amount(text: str) -> bool:
    """Whether there is money, a share or a measure among its words: "about $1.2 billion to $1.3 billion"."""
    return bool(_STATED.search(text))


def are_column_numbers(texts: list[str]) -> bool:
    """The row "(1) (2) (3) (4)" that statistical tables have under their header. It begins in the column of labels."""
    return len(texts) > 3 and all(text.strip("()") == str(at) for at, text in enumerate(texts, 1))


def is_tick(text: str) -> bool:
    return text in ("☑", "☐", "✓", "✗")


def is_marker(text: str) -> bool:
    """What stands before an item or a note."""
    return len(text) < 8 and bool(_MARKER.fullmatch(text))
