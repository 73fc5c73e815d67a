"""Ranks the documents' own sentences against a question, with no model."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations

from copydesk.documents.passage import Line, Passage
from copydesk.factcheck.claims import EvidenceLine
from copydesk.factcheck.numerals import figures_in
from copydesk.language import language_of, without_accents
from copydesk.report.question import ACCENTED, CHANGES, Part, keywords, vocabulary
from copydesk.search.terms import weight

COVERED = 0.38  # the share of a question's weight that one passage must hold
SAME_SUBJECT = 0.6  # of the weight that the best line's passage holds
OTHER_PARTS = 0.15  # how much the rest of the question counts toward one part
CLOSE = 0.88  # of the best line's score
MOST_LINES = 800
RELEVANT = 0.55  # of the best line's score
IN_HEADING, IN_PASSAGE = 0.7, 0.4  # what a keyword counts for when the line itself lacks it
LONGEST_QUOTE = 450  # characters, for sentences that are joined
_LEANS_BACK = re.compile(
    r"(?:Th(?:at|is|ese|ose|ey|eir|us|erefore|en)|Its?|He|She|His|Her|Such|However|But|And|So|Instead|Also|Both"
    r"|For (?:example|instance)|Moreover|Ví dụ|Ngược lại"
    r"|Điều (?:này|đó)|Đây|Đó|Nó|Họ|Ông|Bà|Tuy nhiên|Do đó|Vì vậy|Sau đó|Nhưng)\b|.{0,25}\b(?:the same|này|đó)\b"
)
_BOILERPLATE = re.compile(
    r"©|all rights reserved|\b(?:we use|uses|accept) cookies|click here|\bpage \d+ of \d+|\bISBN\b|\bdoi:|arXiv"
    r"|^\W*(?:retrieved|archived from|jump to|see also|main articles?:|https?://)|^[\^↑]|\.{5}|(?:\. ){4}",
    re.I,
)
_BACK_MATTER = re.compile(
    r"(?i)\b(?:references|bibliography|external links|further reading|see also|contents|tham khảo|mục lục)$"
)


@dataclass(frozen=True)
class RankedLine(EvidenceLine):
    score: float = 0  # 1 for the best line on a part of the question
    part: int = 0


def shortlist(parts: Sequence[Part], passages: Sequence[Passage], language: str) -> tuple[list[RankedLine], list[Part]]:
    """The lines worth quoting, best first and without repeats, and the parts that no passage covers."""
    lines = [RankedLine("", passage, quote) for passage in passages for quote in _quotable(passage)]
    weights = _weights(parts, passages)
    firsts = {passage.file: passage for passage in reversed(passages)}.values()
    scored: list[RankedLine] = []
    uncovered = []
    for number, part in enumerate(parts):
        candidates, needed = lines, COVERED
        files = {line.passage.file for line in scored if line.score >= CLOSE}
        if number and part.refers_back:  # "..., and what did it cost?" asks about the same documents
            candidates, needed = [line for line in lines if line.passage.file in files], COVERED / 2
        if number and part.kind == "advice":
            candidates = [
                line for line in candidates if part.is_answered_like(f"{line.passage.heading} {line.passage.text}")
            ]
        own = {term: weights[term] for term in part.keywords if term in weights} or weights
        candidates = [line for line in candidates if _coverage(line.passage, own) >= needed]
        if not candidates:
            uncovered.append(part)
            continue
        share = OTHER_PARTS * sum(own.values()) / (sum(weights.values()) or 1)
        mixed = {term: value * share for term, value in weights.items()} | own
        scores = {line: _score(line, part, mixed, language) for line in candidates}
        if files and part.kind != "advice":  # a later part tends to stay with the subject, though it may not say so
            scores = {line: score * (1 if line.passage.file in files else 0.7) for line, score in scores.items()}
        if not weights:  # with no keyword to go by, a document's opening says most
            scores = {line: score * (1.2 if line.passage in firsts else 1) for line, score in scores.items()}
        leader = max(scores, key=scores.__getitem__)
        # Lines that match only what the best line lacks are about something else.
        subject = {term: value for term, value in own.items() if term in _held(leader.passage)}
        alike = [line for line in candidates if part.is_a_list or _coverage(line.passage, subject) >= SAME_SUBJECT]
        scored += [replace(line, score=scores[line] / scores[leader], part=number) for line in alike]
    kept: list[RankedLine] = []
    for line in sorted(scored, key=lambda line: -line.score)[:MOST_LINES]:
        if line.score >= RELEVANT and not any(_repeats(line.quote.text, earlier.quote.text) for earlier in kept):
            kept.append(replace(line, id=str(len(kept) + 1)))
    return kept, uncovered


def _weights(parts: Sequence[Part], passages: Sequence[Passage]) -> dict[str, float]:
    """How telling each keyword is. One that no passage has counts against the documents, and a name doubly."""
    holders = Counter(term for passage in passages for term in _held(passage))
    has_accents = any(term.startswith(ACCENTED) for term in holders)
    weights = {}
    for part in parts:
        spelled_out = {without_accents(term[1:]) for term in part.keywords if has_accents and term.startswith(ACCENTED)}
        for term in (term for term in part.keywords if term not in spelled_out):
            # In Vietnamese a pair is often one word; elsewhere the asker may just have put two side by side.
            is_chance = ("_" in term and not part.is_vietnamese) or (term.startswith(ACCENTED) and not has_accents)
            if holders[term] or not is_chance:
                value = weight(term, max(holders[term], 1), max(len(passages), 20))
                weights[term] = value * (2 if term in part.names and not holders[term] else 1)
    return weights


def conflicts(exhibits: Sequence[EvidenceLine]) -> list[list[str]]:
    """Lines of different files that name the same thing and period in the same words, with another amount."""
    found = []
    for a, b in combinations(exhibits, 2):
        first, second = a.quote.text, b.quote.text
        if a.passage.file != b.passage.file and _gist(first) == _gist(second) and not _denies(f"{first} {second}"):
            (names, periods, amounts), other = _facts(first), _facts(second)
            if names and periods and (names, periods) == other[:2] and amounts - other[2] and other[2] - amounts:
                found.append([a.id, b.id])
    return found


def _quotable(passage: Passage) -> Iterator[Line]:
    """Whole statements. A sentence that leans on the one before it ("That was...") is quoted together with it."""
    joined: list[Line] = []
    for quote in [] if _BACK_MATTER.search(passage.heading) else passage.lines():
        after_a_lead = joined and len(joined[-1].text) < 80 and re.search(r"\b(?:its|their|his|her)\b", quote.text)
        if joined and not passage.is_table and (after_a_lead or _LEANS_BACK.match(quote.text)):
            text = passage.text[joined[-1].start : quote.end]
            if len(text) <= LONGEST_QUOTE and re.search(r"[.!?”\"\]]$", joined[-1].text):
                joined[-1] = Line(text, joined[-1].start, quote.end, joined[-1].place.extend_to(quote.place))
                continue
        joined.append(quote)
    for quote in joined:
        text = quote.text
        is_entry = passage.is_table or re.search(r"\w: \S", text)
        is_statement = len(_words(text)) >= 8 and sum(map(str.isalpha, text)) > len(text) / 2
        is_cut = (text[0].islower() and text.split()[0].islower()) or text.endswith((":", ",", "?", "-"))
        if (is_entry or is_statement) and not is_cut and len(text) <= 900 and not _BOILERPLATE.search(text):
            yield quote


def _coverage(passage: Passage, weights: dict[str, float]) -> float:
    held = _held(passage)
    return sum(value for term, value in weights.items() if term in held) / sum(weights.values()) if weights else 1


def _score(line: RankedLine, part: Part, weights: dict[str, float], language: str) -> float:
    passage, text = line.passage, line.quote.text
    own, title = _words(text), _words(_title(passage))
    if passage.is_table:  # what every row says is the header
        rows = passage.text[passage.body :].strip().splitlines()
        header = own.intersection(*map(_words, rows)) if len(rows) > 1 else frozenset()
        own, title = own - header, title | header
    credits = ((1, own), (IN_HEADING, title), (IN_PASSAGE, _words(passage.text)))
    match = sum(value * next((c for c, held in credits if term in held), 0) for term, value in weights.items())
    factors = [
        (1.5 if part.kind == "cause" else 1.3, part.is_answered_like(text)),
        (1.25, part.is_answered_like(passage.heading)),
        (1.08, re.search(r"\d", text)),
        (1.08, not passage.text[passage.body : line.quote.start].strip()),
        (0.9, _LEANS_BACK.match(text)),
        (0.9, passage.is_table and own.isdisjoint(part.keywords)),
        (0.93, len(text) > LONGEST_QUOTE / 2),
        (0.6, "://" in text),
        (0.85, not re.search(r"[.!。！][\"'”’)]*(?:\[\w+\])*$", text)),
        (1.1, set(vocabulary(" ".join(text.split()[:2]))) & set(part.keywords)),  # it is about a keyword
        (1.04, not own.isdisjoint(CHANGES)),
        (0.5, language and language_of(passage.text) not in (language, "")),
    ]
    score = match / sum(weights.values()) if weights else 1
    for factor, applies in factors:
        score *= factor if applies else 1
    return score


def _repeats(first: str, second: str) -> bool:
    """Much the same words, and no name or figure that the second lacks."""
    if len(_gist(first) & _gist(second)) <= 0.7 * len(_gist(first)) or _denies(first) != _denies(second):
        return first == second
    return all(new <= old for new, old in zip(_facts(first), _facts(second), strict=True))


def _denies(text: str) -> bool:
    return bool(re.search(r"(?i)\b(?:not?|never|cannot|không|chưa)\b|n['’]t\b", text))


@lru_cache(maxsize=4096)
def _facts(text: str) -> tuple[set[object], ...]:
    """The names, the periods and the amounts."""
    figures = [figure for figure in figures_in(text, language_of(text)) if figure.certain and figure.readings]
    periods = [f for f in figures if f.is_year or f.readings[0].kind != "number"]
    names: set[object] = {word for word in re.findall(r"(?<=[^.] )[^\W\d]+", text) if word.istitle()}
    return names, {f.readings[0] for f in periods}, {f.readings[0].value for f in figures if f not in periods}


@lru_cache(maxsize=4096)
def _gist(text: str) -> frozenset[str]:
    return frozenset(term for term in keywords(text, language_of(text) == "vi") if term.isalpha())


@lru_cache(maxsize=4096)
def _words(text: str) -> frozenset[str]:
    return frozenset(vocabulary(text))


def _title(passage: Passage) -> str:
    return f"{passage.file.rpartition('.')[0]} {passage.heading}"


def _held(passage: Passage) -> frozenset[str]:
    return _words(passage.text) | _words(_title(passage))
