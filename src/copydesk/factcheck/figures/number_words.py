"""Numbers written in English or Vietnamese words. Babel has no data for these."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache

from copydesk.factcheck.figures.amounts import scale_of, scale_pattern
from copydesk.factcheck.figures.readings import ONE, PERCENT, Figure, Reading


def number_table(names: str, first: int = 1, step: int = 1) -> dict[str, int]:
    return {name: first + step * n for n, group in enumerate(names.split()) for name in group.split("|")}


CARDINALS = (
    number_table("zero one|một|mốt two|hai three|ba four|bốn|tư five|năm|lăm six|sáu seven|bảy|bẩy eight|tám", 0)
    | number_table("nine|chín ten|mười eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 9)
    | number_table("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
)
ORDINALS = number_table("first|nhất second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth")
_MULTIPLIERS = {"mươi": 10, "chục": 10, "dozen": 12, "hundred": 100, "trăm": 100}
WORD = "(?:" + "|".join([*CARDINALS, *_MULTIPLIERS]) + r")\b"
_ALSO_WORDS = {"zero", "one", "một", "mốt", "ba", "tư", "năm", "lăm", "chín", *_MULTIPLIERS}
# A writer may count the points of their own sentence. That, like "two-thirds", is for the reviewer to judge.
_NOT_A_QUANTITY = re.compile(
    r"(?: \w+)? (?:causes|reasons|factors|risks|problems|things|steps|priorities|sources|estimates|figures)\b"
    r"|[ -](?:thirds|quarters of|fifths)| (?:nguyên nhân|lý do|yếu tố|rủi ro|vấn đề|nguồn|con số|ước tính|bên)\b"
)
# "The last two", with no noun, picks from what was already named. "The last two years" states a period.
_PICKS = re.compile(r"(?i)\bthe (?:first|last|latest|latter|former|other|remaining|next|previous|earlier|later|same) $")
_NO_NOUN = re.compile(r" ?(?:[.,;:!?)—]|$)| (?:of|in|at|and|but|while|are|were|have|had|did|both|each)\b")
_IMPLIED = ORDINALS | number_table("single both|twice|double|doubled|pair|couple|đôi triple|tripled") | {"decade": 10}


@cache
def _spelled_pattern() -> re.Pattern[str]:
    return re.compile(
        rf"\b((?:a(?= (?:hundred|dozen|thousand|[mb]illion))|{WORD})"
        rf"(?:(?:[ -]|(?<=hundred) and |(?<=trăm) (?:linh|lẻ) )(?!(?<!mười )(?<!mươi )năm\b(?! mươi)|năm \d)"
        rf"{WORD}){{0,5}})(?: ({scale_pattern()}))?",
        re.I,
    )


def without_number_words(text: str) -> str:
    return _spelled_pattern().sub(" ", text)


def parse_words(words: str) -> int:
    total = 0
    for word in re.split("[ -]", words.lower()):
        if word in _MULTIPLIERS:
            units = total % 100
            total += (units or 1) * _MULTIPLIERS[word] - units
        else:
            total += CARDINALS.get(word, 0)
    return total or int(words.lower() == "a")


def number_words_in(text: str) -> Iterator[Figure]:
    for match in _spelled_pattern().finditer(text):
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
        no_claim = no_claim or (_NO_NOUN.match(text, match.end()) and _PICKS.search(text, 0, match.start()))
        certain = bool(scale) or not (no_claim or _ALSO_WORDS.issuperset(re.split("[ -]", words)))
        reading = Reading(Decimal(parse_words(words)), scale_of(scale) if scale else ONE)
        parts = [
            Figure(w, match.start(), [Reading(Decimal(CARDINALS[w]))], False) for w in words.split() if w in CARDINALS
        ]
        yield Figure(match[0], match.start(), [reading], certain, parts if words.endswith(" năm") else [])
    for match in re.finditer(r"\w+", text):
        if (word := match[0].lower()) in _IMPLIED:
            yield Figure(match[0], match.start(), [Reading(Decimal(_IMPLIED[word]))], certain=False)
        elif word in ("half", "nửa"):
            yield Figure(match[0], match.start(), [Reading(Decimal(50), PERCENT)], certain=False)
