"""Finds the numbers, dates and quarters in English or Vietnamese text, with every way that each can be read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise
from typing import Literal

PERCENT = Decimal("0.01")
ONE = Decimal(1)


@dataclass(frozen=True)
class Reading:
    mantissa: Decimal  # 48.2 in "48.2 billion"; a date is month * 100 + day
    scale: Decimal = ONE
    kind: Literal["number", "date", "quarter"] = "number"

    @property
    def value(self) -> Decimal:
        return self.mantissa * self.scale


@dataclass
class Figure:
    text: str
    start: int
    readings: list[Reading]
    certain: bool = True  # false for what may be no figure at all: "one", "năm", the 2 of "CO2"
    parts: list["Figure"] = field(default_factory=list)  # "12 345" and "15/3" may each be two numbers

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_year(self) -> bool:
        return bool(re.fullmatch(r"(?:1\d|20)\d\d", self.text))


def _table(names: str, first: int = 1, step: int = 1) -> dict[str, int]:
    return {name: first + step * n for n, group in enumerate(names.split()) for name in group.split("|")}


_POWERS = {
    r"(?:nghìn|ngàn) t[ỷỉ]|trillions?|tn|兆": 12,
    r"billions?|bn|bln|t[ỷỉ](?! (?:lệ|trọng|giá|số|suất|phú))": 9,
    "億|亿": 8,
    r"millions?|mn|mln|triệu(?! (?:chứng|tập|phú))|tr": 6,
    "万|萬": 4,
    r"thousands?|nghìn|ngàn|'000": 3,
    r"%|per ?cent(?:age(?: points?)?)?|pct|pp|(?:điểm )?phần trăm|điểm %": -2,
}
_SCALE = "(?:" + "|".join(_POWERS) + r")(?:(?<=[%兆億亿万萬])|(?!\w))"
_CURRENCIES = "VND|USD|EUR|GBP|JPY|CNY|RMB|SGD|AUD|CAD|INR|KRW|THB|CHF|Rs"
_LETTERS = {"k": 3, "m": 6, "b": 9}  # or metres, or a house number
_NUMERAL = r"\d{1,3}(?:[ \u00a0\u202f\u2009']\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+"
_AMOUNT = re.compile(rf"({_NUMERAL})(?:[\s-]?({_SCALE})( rưỡi)?|([kmb])\b)?", re.I)

_WORDS = (
    _table("zero one|một|mốt two|hai three|ba four|bốn|tư five|năm|lăm six|sáu seven|bảy|bẩy eight|tám nine|chín", 0)
    | _table("ten|mười eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 10)
    | _table("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
)
_MULTIPLIERS = {"mươi": 10, "chục": 10, "dozen": 12, "hundred": 100, "trăm": 100}
_WORD = "(?:" + "|".join([*_WORDS, *_MULTIPLIERS]) + r")\b"
_SPELLED = re.compile(
    rf"\b((?:a(?= (?:hundred|dozen|thousand|[mb]illion))|{_WORD})"
    rf"(?:(?:[ -]|(?<=hundred) and |(?<=trăm) (?:linh|lẻ) )(?!(?<!mười )(?<!mươi )năm\b(?! mươi)|năm \d)"
    rf"{_WORD}){{0,5}})(?: ({_SCALE}))?",
    re.I,
)
_ALSO_WORDS = {"zero", "one", "một", "mốt", "ba", "tư", "năm", "lăm", "chín", *_MULTIPLIERS}
# A writer may count the points of their own sentence. That, like "two-thirds", is for the reviewer to judge.
_NOT_A_QUANTITY = re.compile(
    r"(?: \w+)? (?:causes|reasons|factors|risks|problems|things|steps|priorities|sources|estimates|figures)\b"
    r"|[ -](?:thirds|quarters of|fifths)| (?:nguyên nhân|lý do|yếu tố|rủi ro|vấn đề|nguồn|con số|ước tính|bên)\b"
)
_ORDINALS = _table("first|nhất second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth")
_IMPLIED = _ORDINALS | _table("single both|twice|double|doubled|pair|couple|đôi triple|tripled") | {"decade": 10}
_QUARTERS = _WORDS | _ORDINALS | _table("i ii iii iv") | {"final": 4}
_QUARTER = re.compile(
    r"\b(?:q([1-4])(?!\d)|([1-4])q(?![a-z])|(first|second|third|fourth|final|[1-4])(?:st|nd|rd|th)?"
    r"(?<=\D)[ -]quarter|(?:quarter|qu[ýíy])(?: (?:thứ )?|: (?=\w+(?:;|$)))"
    r"(iv|i{1,3}|[1-4]|một|nhất|hai|ba|bốn|tư)\b(?![.,]\d|%))",
    re.I,
)
_MONTHS = _table(
    "January|Jan February|Feb March|Mar April|Apr May June|Jun July|Jul August|Aug September|Sept|Sep October|Oct "
    "November|Nov December|Dec"
)
_MONTH = "(?P<month>" + "|".join([*_MONTHS, *map(str.upper, _MONTHS)]) + r")\b"
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?"
_MONTH_NUMBER = r"(?P<month>1[0-2]|0?[1-9])"
_ALONE = rf"(?![.,]?\d|\w|\s?{_SCALE})"
_DATES = [
    re.compile(rf"(?<![\d.,]){pattern}")
    for pattern in (
        rf"(?<=\d{{4}}[-/]){_MONTH_NUMBER}[-/]{_DAY}(?!\d)",
        rf"{_DAY}([-/.])(?P<either>3[01]|[12]\d|0?[1-9])(?=\2(?:\d{{4}}|(?<=/)\d\d)\b)",
        rf"{_DAY}/(?P<either>3[01]|[12]\d|0?[1-9]){_ALONE}",
        rf"(?i:(?:(?<=ngày ){_DAY} |(?<!mỗi )(?<!một )\b)tháng "
        rf"(?P<month>1[0-2]|0?[1-9]|mười hai|mười một|giêng|chạp|{_WORD})\b(?![.,]\d{{1,3}}\b))",
        rf"(?:(?:^|(?<=; ))(?i:tháng|month): (?=\d\d?(?:;|$))|\bT){_MONTH_NUMBER}\b",  # as tables have it
        rf"{_MONTH_NUMBER}月(?:{_DAY}日)?",
        rf"\b{_MONTH_NUMBER}(?=/\d{{4}}\b)",
        r"(?<=\b\d{4}-)(?P<month>0[1-9]|1[0-2])\b",
        rf"\b{_DAY}(?: of |[ -]){_MONTH}(?! \d\d?\b)",
        rf"(?<=\b[Ii]n ){_MONTH}(?= \d\d? [a-z])",  # "In May 12 shops closed"
        rf"\b{_MONTH}(?:\.? {_DAY}{_ALONE})?",
    )
]
_RANGE = re.compile(r"\s?(?:[-–—]|to|and|or|đến|tới|lên|xuống|và)\s?")


def figures_in(text: str, language: str = "") -> list[Figure]:
    """The figures of an NFC text, in order. The language settles whether "1,500" can be one and a half."""
    found: list[Figure] = []
    rest = text

    def take(figures: list[Figure]) -> str:
        found.extend(figures)
        letters = list(rest)
        for figure in figures:
            letters[figure.start : figure.end] = "\0" * len(figure.text)
        return "".join(letters)

    rest = take([_quarter(match) for match in _QUARTER.finditer(rest)])
    for pattern in _DATES:
        rest = take([_date(match) for match in pattern.finditer(rest)])
    found += [*amounts_in(rest, language), *_find_spelled_numbers(rest)]
    found.sort(key=lambda figure: figure.start)
    for low, high in pairwise(found):
        between = text[low.end : high.start]
        if _RANGE.fullmatch(between):
            _share_range_scale(low, high)
        if _RANGE.fullmatch(between) or between == ", ":
            _continue_list(low, high)
        elif not between.strip():
            _add_up(low, high)
    return found


def amounts_in(text: str, language: str = "") -> Iterator[Figure]:
    for match in _AMOUNT.finditer(text):
        numeral, word, and_a_half, letter = match.groups()
        scales = [_scale(word)] if word else [ONE, Decimal(10) ** _LETTERS[letter.lower()]] if letter else [ONE]
        mantissas = [
            mantissa + Decimal("0.5") if and_a_half else mantissa for mantissa in _parse_mantissas(numeral, language)
        ]
        before = text[max(0, match.start() - 4) : match.start()]
        in_a_name = re.search(r"[A-Za-z]$|[A-Z]-$", before) and not re.search(f"{_CURRENCIES}|FY", before)
        if len(numeral) == 2 and re.search(r"(?:FY ?|\0/)$", before):
            mantissas.append(Decimal(f"20{numeral}"))
        figure = Figure(match[0], match.start(), [Reading(f, s) for f in mantissas for s in scales])
        figure.certain = bool(word or not in_a_name)
        if " " in numeral or not mantissas:
            pieces = re.finditer(r"\S+" if mantissas else r"\d+", numeral)
            figure.parts = [part for piece in pieces for part in amounts_in(piece[0], language)]
        yield figure


def unnumbered(heading: str) -> str:
    """A heading without its section's number, which says nothing of its subject."""
    rest = re.sub(rf"^(?:\d\d?(?:\.\d\d?)*[.)]?|[IVX]+[.)]) (?!(?i:{_SCALE}))", "", heading)
    return rest if rest[:1].isupper() else heading


def loose_scales(text: str) -> set[Decimal]:
    """Scales that follow no number, as in the header "Revenue (VND billion)"."""
    rest = _SPELLED.sub(" ", _AMOUNT.sub(lambda match: " " if match[2] else match[0], text))
    words = re.findall(rf"(?:(?<![^\W_])|(?=%)){_SCALE}(?! of (?!VND|USD|dong|dollars))", rest.replace("_", " "), re.I)
    letters = re.findall(r"(?:[$€£]|VND ?|USD ?)([kmb])\b", rest, re.I)
    return {*map(_scale, words), *(Decimal(10) ** _LETTERS[letter.lower()] for letter in letters)}


def _scale(word: str) -> Decimal:
    return next(Decimal(10) ** power for names, power in _POWERS.items() if re.fullmatch(names, word, re.I))


def _parse_mantissas(numeral: str, language: str) -> list[Decimal]:
    digits = re.sub(r"[\s']", "", numeral)
    mantissas = []
    for group, point in (",.", ".,"):
        if re.fullmatch(rf"(?:\d*|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+)(?:[{point}]\d+)?", digits):
            mantissas.append(Decimal(digits.replace(group, "").replace(point, ".")))
    if len(set(mantissas)) < 2:
        return mantissas[:1]
    fraction, whole = sorted(mantissas)
    if ("," if language == "vi" else ".") not in digits:
        return [whole]
    # People carry their own separators into another language, as in "45.000 VND".
    return [fraction] if language == "en" and not digits.endswith("0") else [whole, fraction]


def _count(words: str) -> int:
    total = 0
    for word in re.split("[ -]", words.lower()):
        if word in _MULTIPLIERS:
            units = total % 100
            total += (units or 1) * _MULTIPLIERS[word] - units
        else:
            total += _WORDS.get(word, 0)
    return total or int(words.lower() == "a")


def _find_spelled_numbers(text: str) -> Iterator[Figure]:
    for match in _SPELLED.finditer(text):
        words, scale = match[1].lower(), match[2]
        before, after = text[max(0, match.start() - 12) : match.start()], text[match.end() : match.end() + 8]
        if words == "năm" and re.search(r"[\d\0] $|\b(?:mỗi|cả|đầu|cuối|hàng) $", before) and not scale:
            continue
        if match[0].lower() == "năm" and re.match(r" (?:\d|nay|ngoái|trước|sau|tới)", after):
            continue
        # "The two stores" counts what was already named, "thứ hai" is Monday, and a capital may start a name.
        no_claim = re.search(r"(?i:\b(?:the|these|those|all|both|cả|thứ|hàng) )$", before) or (
            match[1][0].isupper() and re.search(r"\w,? $", before)
        )
        no_claim = no_claim or _NOT_A_QUANTITY.match(text, match.end())
        certain = bool(scale) or not (no_claim or _ALSO_WORDS.issuperset(re.split("[ -]", words)))
        reading = Reading(Decimal(_count(words)), _scale(scale) if scale else ONE)
        parts = [Figure(w, match.start(), [Reading(Decimal(_WORDS[w]))], False) for w in words.split() if w in _WORDS]
        yield Figure(match[0], match.start(), [reading], certain, parts if words.endswith(" năm") else [])
    for match in re.finditer(r"\w+", text):
        if (word := match[0].lower()) in _IMPLIED:
            yield Figure(match[0], match.start(), [Reading(Decimal(_IMPLIED[word]))], certain=False)
        elif word in ("half", "nửa"):
            yield Figure(match[0], match.start(), [Reading(Decimal(50), PERCENT)], certain=False)


def _quarter(match: re.Match[str]) -> Figure:
    name = next(filter(None, match.groups())).lower()
    return Figure(match[0], match.start(), [Reading(Decimal(_QUARTERS.get(name, name)), kind="quarter")])


def _date(match: re.Match[str]) -> Figure:
    """A day and month, or a month alone. The year is a figure of its own."""
    fields = match.groupdict()
    day, name = int(fields.get("day") or 0), fields.get("month") or fields["either"]
    named = _MONTHS.get(name.title()) or {"giêng": 1, "chạp": 12}.get(name.lower()) or _count(name)
    month = named or int(name if name.isdigit() else 0)
    dates = [(month, day), (day, month)] if "either" in fields else [(month, day)]
    figure = Figure(match[0], match.start(), [Reading(Decimal(m * 100 + d), kind="date") for m, d in dates if m <= 12])
    with_year = re.compile(r"[-/.]\d\d|,? \d{4}").match(match.string, match.end())
    if not figure.readings or ("either" in fields and not with_year):
        figure.parts = list(amounts_in(match[0]))
    # "May" and "April" are also a verb and a name, and "tháng năm" also means the passing years.
    figure.certain = bool(day or with_year or not re.fullmatch(r"(?i:\D{3,4}|march|april|august)|ba|tư", name))
    return figure


def _share_range_scale(low: Figure, high: Figure) -> None:
    """Gives both ends of a range what is written once: "43 to 48 billion", "12–15 March", "2024–25"."""
    bare = [reading.mantissa for reading in low.readings if reading == Reading(reading.mantissa)]
    for top in high.readings[:2]:
        if top.kind == "date":
            low.readings += [
                Reading(top.mantissa // 100 * 100 + mantissa, kind="date") for mantissa in bare if mantissa <= 31
            ]
        elif top.kind == "quarter":
            low.readings += [Reading(mantissa, kind="quarter") for mantissa in bare if low.text.isalpha()]
        elif top.scale != ONE and not low.is_year:
            low.readings += [Reading(mantissa, top.scale) for mantissa in bare]
    if low.is_year and re.fullmatch(r"\d\d", high.text) and high.start == low.end + 1:
        high.readings.append(Reading(Decimal(low.text[:2] + high.text)))


def _continue_list(first: Figure, second: Figure) -> None:
    """Reads a number like the one before it: the 11 of "tháng 10 và 11" is a month, the 4 of "quý 3, 4" a quarter."""
    for reading in first.readings if re.fullmatch(r"\d\d?", second.text) else []:
        step = 100 if reading.kind == "date" else 1
        if reading.kind != "number" and reading.mantissa + step == int(second.text) * step:
            second.readings.append(Reading(reading.mantissa + step, kind=reading.kind))


def _add_up(first: Figure, second: Figure) -> None:
    """Joins the halves of one amount, such as "1 tỷ 200 triệu"."""
    for large, small in zip(first.readings[:1], second.readings, strict=False):
        if small.scale >= 1000 and small.value < large.scale and large.mantissa == int(large.mantissa):
            whole = Reading(large.mantissa + small.value / large.scale, large.scale)
            first.readings, second.readings = [whole], [whole]
