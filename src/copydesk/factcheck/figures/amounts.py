"""Numbers written in digits, with their scale, sign and currency."""

import re
from collections.abc import Iterator
from decimal import Decimal

from copydesk.cache import build_once
from copydesk.factcheck.figures.readings import ONE, PERCENT, Figure, Reading
from copydesk.factcheck.figures.vocabulary import any_of, currency_codes, scale_words

_LETTERS = {"k": 3, "m": 6, "mm": 6, "b": 9, "t": 12, "cr": 7, "md": 9}  # or metres, or a house number
_NUMERAL = r"\d{1,3}(?:[ ']\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+"
_SIGNS = "$€£¥₫₹₩"
# In Vietnamese, these syllables also begin words that are no scale: "tỷ lệ" is a rate.
_NO_SCALE = r"(?!t[ỷỉ] (?:lệ|trọng|giá|số|suất|phú)|triệu (?:chứng|tập|phú))"
_NAME = re.compile(r"\d+-[A-Z]|\d[A-Z]\b|10[KQ]\b|\d+\([a-z]\)")


@build_once
def scale_pattern() -> str:
    return rf"(?i:{_NO_SCALE}{any_of(scale_words())})"


def scale_of(word: str) -> Decimal:
    return scale_words().get(word.lower(), ONE)


def amounts_in(text: str, language: str = "") -> Iterator[Figure]:
    """The language settles whether "1,500" can be one and a half, and whether "mil" can be a thousand."""
    for match in _amount_pattern().finditer(text):
        before, after = text[max(0, match.start() - 8) : match.start()], text[match.end() : match.end() + 8]
        numeral, money = match["numeral"], _currency_before().search(before)
        mantissas = [each + Decimal("0.5") if match["half"] else each for each in _parse(numeral, language)]
        if len(numeral) == 2 and re.search(r"(?:FY ?'?|\0[-/]|\0 ?')$", before):
            mantissas.append(Decimal(f"20{numeral}"))
        scales = _scales(match, language, bool(money))
        figure = Figure(match[0], match.start(), [Reading(each, scale) for each in mantissas for scale in scales])
        if re.match(r" cents?\b", after):
            figure.readings += [Reading(each.scaleb(-2)) for each in mantissas]
        figure.currency = money[1] if money else "".join(re.findall(f"^ ?([{_SIGNS}])(?! ?[\\d(])", after))
        figure.is_name = not money and bool(re.search(r"FY ?'?$", before) or _NAME.match(text, match.start()))
        figure.certain = bool(match["scale"] or money or figure.is_name or not re.search(r"[A-Za-z]$|[A-Z]-$", before))
        figure.is_negative = bool(
            re.search(rf"(?:^|[\s(:])[{_SIGNS}]?[-−–][{_SIGNS}]?$", before)
            or (re.search(rf"\([{_SIGNS}]? ?$", before) and (after.startswith(")") or ")" in match[0]))
        )
        if " " in numeral or not (mantissas or numeral.isdigit()):
            pieces = re.finditer(r"\S+" if mantissas else r"\d+", numeral)
            figure.parts = [part for piece in pieces for part in amounts_in(piece[0], language)]
        yield figure


def loose_scales(text: str) -> set[Decimal]:
    """Scales that follow no number, as in the headers "Revenue (VND billion)", "$000" and "% change"."""
    rest = _amount_pattern().sub(lambda match: " " if match["scale"] else match[0], text.replace("_", " "))
    scales = set()
    for match in _loose_pattern().finditer(rest):
        if word := match["word"]:
            if not _is_ambiguous(word) or re.match(rf"\.|\)| ?[{_SIGNS}]| [A-Z]{{3}}\b", rest[match.end() :][:5]):
                scales.add(scale_of(word))
        elif letter := match["after"] or match["before"]:
            # The T of "TEUR" is German for a thousand.
            scales.add(Decimal(10) ** (3 if match["before"] == "T" else _LETTERS[letter.lower()]))
        else:
            scales.add(scale_of(match["joined"]) if match["joined"] else Decimal(1000))
    return scales


def currency_in(text: str) -> str:
    """The first sign or code of a currency."""
    found = re.search(rf"[{_SIGNS}]|\b(?=[A-Z]{{3}}\b)(?:{currency_codes()})", text)
    return found[0] if found else ""


@build_once
def _amount_pattern() -> re.Pattern[str]:
    return re.compile(
        rf"(?P<percent>(?<![\w)])(?<!\d )%)?(?P<numeral>{_NUMERAL})"
        rf"(?:(?:[\s-]?|\) ?(?=%))(?P<scale>{scale_pattern()})(?P<half> rưỡi)?"
        rf"|(?: (?=(?:[kKMB]|MM|Md|Cr)\b))?(?P<letter>(?i:{'|'.join(_LETTERS)}))\b)?"
    )


@build_once
def _currency_before() -> re.Pattern[str]:
    return re.compile(rf"([{_SIGNS}]|\b(?:{currency_codes()}|RMB|Rs))\.? ?[-−(]? ?$")


@build_once
def _loose_pattern() -> re.Pattern[str]:
    money = rf"(?:[{_SIGNS}]|(?=[A-Z]{{3}})(?:{currency_codes()}))"
    return re.compile(
        rf"(?:(?<![^\W_])|(?=%))(?P<word>{scale_pattern()})"
        rf"(?! of (?!{money}|(?i:\S*\s?(?:dollar|euro|pound|dong|yen|share))))"
        rf"(?<!\ba million)|{money}(?: in | ?)(?:(?P<after>(?i:mm|[kmb]))|(?P<joined>mn|bn))\b"
        rf"|\b(?P<before>[kKTM]){money}(?!\w)"
        rf"|(?:{money}|(?<![\w.,-]))(?<!\d[ '’])000(?![\d.,])|(?i:đvt|đơn vị(?: tính)?):? 1[.,]?000\b"
    )


def _scales(match: re.Match[str], language: str, is_money: bool) -> list[Decimal]:
    if word := match["scale"]:
        if not _is_ambiguous(word):
            return [scale_of(word)]
        return [ONE] if language == "en" and not is_money else [scale_of(word), ONE]
    if letter := match["letter"]:
        scale = Decimal(10) ** _LETTERS[letter.lower()]
        return [scale] if is_money else [ONE, scale]
    return [PERCENT if match["percent"] else ONE]


def _is_ambiguous(word: str) -> bool:
    """Whether it is short enough to be another language's ordinary word, as the Turkish thousand, "bin", is."""
    word = word.lower()
    is_short = word.isascii() and (len(word) == 3 or word.endswith("ill"))
    return is_short and bool(re.search("[aeiou]", word)) and not word.endswith("io")


def _parse(numeral: str, language: str) -> list[Decimal]:
    digits = re.sub(r"[\s']", "", numeral)
    mantissas = []
    for group, point in (",.", ".,"):
        grouped = rf"[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"  # the second as in India
        if re.fullmatch(rf"(?:\d*|{grouped})(?:[{point}]\d+)?", digits):
            plain = digits.replace(group, "").replace(point, ".")
            mantissas += [Decimal(plain)] if plain.count(".") < 2 else []
    if len(set(mantissas)) < 2:
        return mantissas[:1]
    fraction, whole = sorted(mantissas)
    if language != "other" and ("," if language == "vi" else ".") not in digits:
        return [whole]
    # People carry their own separators into another language, as in "45.000 VND".
    return [fraction] if language == "en" and not digits.endswith("0") else [whole, fraction]
