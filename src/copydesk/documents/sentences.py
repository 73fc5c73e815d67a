"""The one sentence splitter."""

import re

BULLET = re.compile(r"\s*(?:[-*+–]\s+|[•◦▪▫■●‣·\uf0b7\uf0a7]\s*|\(?(?:\d{1,2}|[a-z])\)\s+|\d{1,2}\.\s+)")
_STOP = re.compile(
    r"""(?<![.!?…])(?P<mark>[.!?…]+)["'”’»)\]]*(?:\[\w{1,4}\]|,?[⁰¹²³⁴-⁹†‡])*"""
    r"""(?=\s+["'“‘«(\[¿¡]*(?P<next>\S))"""
    r"""|[。！？।؟۔።။។]+["”’」』）]*"""
    r"|\n[^\S\n]*(?=\n)|\n(?=[^\S\n]{0,12}(?:[-*+•◦▪●]|\d{1,2}[.)])[^\S\n])"
)
_LAST_WORD = re.compile(r"[\w.]*$")
# A name or an example follows these, so they never end a sentence.
_TITLES = re.compile(
    r"Mrs?|Ms|Messrs|Dr|Prof|Rev|Gen|Gov|Sen|Rep|Capt|Col|Lt|Sgt|St|Mt|Sra?|Mme|Hr|Fr|vs?|cf|viz|incl|excl|bzw|vgl"
    r"|T[Pp]|TS|Th[Ss]|P?GS|BS|KS|TX|GS\.TS|PGS\.TS|e\.g|i\.e|z\.B"
)
# These end a sentence unless a figure follows: "No. 5", "Jan. 12", "approx. $40".
_BEFORE_FIGURES = re.compile(
    r"(?i)nos?|nr|figs?|eq|vol|pp?|tr|ch|sec|art|approx|ca?|est|avg|min|max|tel|ext|rs|al"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec"
)
# These, and initials, end one only before a word that plainly opens the next.
_SUFFIXES = re.compile(r"Inc|Ltd|Co|Corp|Jr|Dept|Ave|approx|(?:[^\W\d]{1,2}\.)+[^\W\d]")
# What numbers an item or a clause, at its start: "2.", "7.1.2.", "IV.", "b.", "Điều 5.", "Article 12."
_NUMBERING = re.compile(r"\s*(?:[\d.]{1,5}|\d\d?(?:\.\d\d?)+|[IVX]{1,4}|[ivx]{1,4}|[a-zđ])")
_NAMED_NUMBERING = re.compile(
    r"(?i)\s*(?:article|chapter|clause|figure|item|note|part|rule|section|step|table"
    r"|bảng|bước|chương|điều|hình|khoản|mục|phần) (?:\d{1,3}(?:\.\d\d?)*|[IVX]{1,4})"
)
_OPENER = re.compile(r"\W+(?:The|This|That|These|Those|It|Its|In|We|Our|They|He|She|But|However|An?|There)\s")


def spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence or list item starts and ends, without the space around it.

    A single line break is only a wrapped line; a blank line or a list marker ends the sentence.
    """
    found, start = [], 0
    for stop in _STOP.finditer(text):
        if not stop["mark"] or _ends_sentence(text, start, stop):
            found.append(_trim(text, start, stop.end()))
            start = stop.end()
    found.append(_trim(text, start, len(text)))
    return [(start, end) for start, end in found if start < end]


def _ends_sentence(text: str, start: int, stop: re.Match[str]) -> bool:
    if stop["next"].islower() and not text[stop.end("next") : stop.end("next") + 1].isupper():  # but "iPhone" opens
        return False
    if stop["mark"] != ".":
        return True
    before = text[max(start, stop.start() - 16) : stop.start()]
    word = _LAST_WORD.findall(before)[0]
    if _TITLES.fullmatch(word) or _NUMBERING.fullmatch(before) or _NAMED_NUMBERING.fullmatch(text, start, stop.start()):
        return False
    if _BEFORE_FIGURES.fullmatch(word) and not stop["next"].isalpha():
        return False
    if _SUFFIXES.fullmatch(word) or (len(word) == 1 and word.isupper() and not before.endswith(("°C", "°F"))):
        return bool(_OPENER.match(text, stop.end()))
    return True


def _trim(text: str, start: int, end: int) -> tuple[int, int]:
    piece = text[start:end]
    return start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())
