"""Ways to make a sentence false with words that the evidence has already.

Those that move figures, names and clauses need no vocabulary, so they work in any language. Directions, negations and
causes are known in English and Vietnamese.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, pairwise

import regex

# Each way is given a sentence and other lines of the evidence, and yields false versions of the sentence.
Way = Callable[[str, Sequence[str]], Iterator[str]]
Match = re.Match[str]

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"(?V1)\d+(?:[.,]\d+)*|[{_UNSPACED}]|[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]+")
_ANY_FIGURE = regex.compile(r"(?i)(?<![a-z\d.,/:–-])\d+(?:[.,]\d+)*(?![.,]?\d|[a-z]\b|[/:月–-]| out of)")
# One that can be changed: "over 900" makes "over 300" true, and "quý 17" can be told from the rest without reading.
_FIGURE = regex.compile(
    r"(?i)(?<!(?:\b(?:over|above|under|below|than|least|most|up to|within|exceed\w*|before|after|since|out of|about"
    r"|some|around|nearly|approximately|khoảng|gần|hơn|trên|dưới|nhất|tối đa|tối thiểu|vượt|quá|trước|sau|quý|tháng)"
    rf"|[<>≤≥])(?: ?(?:VND|USD|năm|[$€£]))? ?){_ANY_FIGURE.pattern}"
)
# A whole name, with the word that leads to it.
_NAME = regex.compile(r"(?<=\b(\p{Ll}+) )(?>\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)*)(?![\w'’-]| \p{Lu})")
_CAUSE = re.compile(r"(.{8,}?),? (because(?! of)|bởi vì|(?<!bởi )(?<!thay )vì(?! vậy| thế)) (.{8,}?)(\.?)")
_PAIRS = """rose/fell rise/fall rises/falls rising/falling risen/fallen grew/shrank increased/decreased higher/lower
increase/decrease increases/decreases highest/lowest above/below before/after opened/closed won/lost tăng/giảm"""
_OPPOSITES = {one: other for pair in _PAIRS.split() for one, other in (pair.split("/"), pair.split("/")[::-1])}
_DIRECTION = re.compile(rf"\b(?:{'|'.join(_OPPOSITES)})\b(?! (?:trưởng|cường|thiểu|ca)\b)")
_NEGATION = regex.compile(r"(?<!,|\b(?:or|and|hàng|hay)) (?:not|không)(?= (?!only|just|chỉ|những|gian|khí))")
_NEGATIVE = {"no", "not", "never", "neither", "nor", "none", "không", "chưa"}
_CONDITION = re.compile(r"(?i)\b(?:if|whether|unless|nếu)\b|^(?:where|when|khi)\b")
_AUXILIARY = re.compile(r"\b(?:(is|are|was|were|will|must|should)|đã|sẽ)(?= )")
_NO_LEAD = {"the", "that", "and", "rằng", "và"}  # anything may follow these, even another name for the same thing
_APART = 3  # words. Two that stand closer may be a list or a range, which is as true in either order


def split_words(text: str) -> list[str]:
    """The words and figures, in lower case. In a script with no spaces, each character counts as a word.

    A figure is the same with either decimal mark.
    """
    return [word.replace(",", ".") for word in _WORD.findall(text.casefold())]


def share_found(text: str, source: str) -> float:
    """The share of the text's words that the source has."""
    words = set(split_words(text))
    return len(words.intersection(split_words(source))) / (len(words) or 1)


def replace_words(text: str, old: str, new: str) -> str:
    """The text with `new` where `old` first stands as whole words or figures, or "" if it stands nowhere."""
    inside = {at for word in _WORD.finditer(text) for at in range(word.start() + 1, word.end())}
    places = (found for found in re.finditer(re.escape(old), text) if old and inside.isdisjoint(found.span()))
    return next((_put(text, place, new) for place in places), "")


def swap_figures(text: str, others: Sequence[str]) -> Iterator[str]:
    figures = list(_FIGURE.finditer(text))
    for kind in dict.fromkeys(map(_kind, figures)):
        for first, second in pairwise(figure for figure in figures if _kind(figure) == kind):
            if _differ(first, second) and _are_apart(text, first, second):
                yield _swap(text, first, second)


def borrow_figure(text: str, others: Sequence[str]) -> Iterator[str]:
    """The figure of another column or line. Not a year, since what held in one year may well hold in the next."""
    own = [figure for figure in _FIGURE.finditer(text) if _kind(figure) != "year"]
    words = split_words(text)
    for other in (figure for line in others for figure in _ANY_FIGURE.finditer(line) if figure[0] not in words):
        yield from (_put(text, one, other[0]) for one in own if _kind(one) == _kind(other) and _differ(one, other))


def swap_names(text: str, others: Sequence[str]) -> Iterator[str]:
    """Two names that follow the same word, and so fit each other's place."""
    for first, second in combinations(_NAME.finditer(text), 2):
        if (
            first[1] == second[1] not in _NO_LEAD
            and not share_found(first[0], second[0])
            and _are_apart(text, first, second)
        ):
            yield _swap(text, first, second)


def borrow_name(text: str, others: Sequence[str]) -> Iterator[str]:
    """A name that follows the same word in another line, as "in March" and "in May" do."""
    own = list(_NAME.finditer(text))
    for other in (name for line in others for name in _NAME.finditer(line) if not share_found(name[0], text)):
        yield from (_put(text, name, other[0]) for name in own if name[1] == other[1] not in _NO_LEAD)


def reverse_direction(text: str, others: Sequence[str]) -> Iterator[str]:
    return (_put(text, word, _OPPOSITES[word[0]]) for word in _DIRECTION.finditer(text))


def negate(text: str, others: Sequence[str]) -> Iterator[str]:
    if _CONDITION.search(text):  # what holds if a thing is so may well hold if it is not
        return
    if negation := _NEGATION.search(text):
        yield _put(text, negation, "")
    elif (verb := _AUXILIARY.search(text)) and not _NEGATIVE.intersection(split_words(text)):
        yield _put(text, verb, f"{verb[0]} {'not' if verb[1] else 'không'}")


def swap_cause(text: str, others: Sequence[str]) -> Iterator[str]:
    if found := _CAUSE.fullmatch(text):
        effect, because, cause, stop = found.groups()
        yield f"{cause[0].upper()}{cause[1:]} {because} {effect[0].lower()}{effect[1:]}{stop}"


def borrow_clause(text: str, others: Sequence[str]) -> Iterator[str]:
    """The sentence's start and another's end, joined at a word that both have. A short word may be "and"."""
    for joint in re.finditer(r" \w{4,} ", text):
        start, end = text[: joint.start()], text[joint.end() :]
        for other_start, _, other_end in (line.partition(joint[0]) for line in others if line.endswith(".")):
            is_long = all(len(split_words(part)) >= 2 for part in (start, end, other_start, other_end))
            if is_long and share_found(other_start, start) < 0.5 and share_found(other_end, text) < 0.5:
                yield f"{start}{joint[0]}{other_end}"


def swap_words(text: str, others: Sequence[str]) -> Iterator[str]:
    """The last resort, since it may read oddly: long words change places, the farthest apart first."""
    words = list(_WORD.finditer(text))
    words = sorted(words[1:] if len(words) > 3 else words, key=lambda word: -len(word[0]))[:4]
    pairs = [(one, other) for one in words for other in words if one.start() < other.start() and one[0] != other[0]]
    return (_swap(text, *pair) for pair in sorted(pairs, key=lambda pair: pair[0].start() - pair[1].start()))


EXCHANGES: list[Way] = [swap_figures, borrow_figure, swap_names, borrow_name]
REVERSALS: list[Way] = [reverse_direction, negate]  # only for a true sentence: they would make a false one true
SPLICES: list[Way] = [swap_cause, borrow_clause]


def _kind(figure: Match) -> str:
    """Figures of one kind can take each other's place without looking absurd."""
    if re.fullmatch(r"(1\d|20)\d\d", figure[0]):
        return "year"
    if figure.string[figure.end() :].lstrip().startswith("%"):
        return "percentage"
    return "count or day" if figure[0].isdigit() and len(figure[0]) < 3 and int(figure[0]) <= 31 else "amount"


def _differ(one: Match, other: Match) -> bool:
    """Whether neither can be the other, rounded or on another scale."""
    if _kind(one) in ("year", "count or day"):
        return one[0] != other[0]
    first, second = (int(re.sub(r"\D", "", figure[0]).lstrip("0").ljust(2, "0")[:2]) for figure in (one, other))
    return abs(first - second) >= 2


def _are_apart(text: str, first: Match, second: Match) -> bool:
    between = text[first.end() : second.start()]
    return ":" in between or len(split_words(between)) >= _APART


def _put(text: str, old: Match, new: str) -> str:
    return text[: old.start()] + new + text[old.end() :]


def _swap(text: str, first: Match, second: Match) -> str:
    return _put(_put(text, second, first[0]), first, second[0])
