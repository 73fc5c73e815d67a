"""Ranks the documents' own lines against a question by BM25, for the digest."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from copydesk.documents.passage import Line, Passage
from copydesk.documents.sentences import spans
from copydesk.factcheck.evidence import EvidenceLine
from copydesk.language import detect_language, key_phrases, language_of, refers_back
from copydesk.search.terms import rank, terms, weight

COVERED = 0.35  # the share of a question's weight that one passage must hold, or the question is off-topic
FEWEST_PASSAGES = 20  # in a smaller folder every word would look common
MAX_PARTS = 6
FEWEST_TERMS = 9  # five words and their pairs; less is a fragment
OTHER_LANGUAGE = 0.5  # what a line counts for if it is not in the question's language
ROW_HEADER = re.compile(r"(?:^|; )[^:;]*: ")  # every row has it, so it counts for the passage and not for the row
PART_BOUNDARY = re.compile(r"[?;]\s*|, (?:and|but|v[àa]) ", re.IGNORECASE)


@dataclass(frozen=True)
class RankedLine(EvidenceLine):
    score: float = 0  # 1 for the best line on its part of the question
    part: int = 0


def split_question(question: str) -> list[str]:
    """The things that a question asks, such as "What happened" and "what should we do"."""
    parts = PART_BOUNDARY.split(unicodedata.normalize("NFC", question))
    return [part.strip() for part in parts if terms(part)][:MAX_PARTS]


def rank_lines(question: str, passages: Sequence[Passage], part: int = 0) -> list[RankedLine]:
    """The whole statements of the passages, best first. None if the passages are about something else.

    A question with no keyword, such as "Summarise the documents", leaves them in the order given.
    """
    keywords, language = " ".join(key_phrases(question)), detect_language(question)
    texts = [f"{passage.file} {passage.heading} {passage.text}" for passage in passages]
    if keywords and not _is_covered(question, texts):
        return []
    candidates = [
        (passage, line, passage_score)
        for passage, passage_score in zip(passages, _scale(rank(keywords, texts)), strict=True)
        for line in _statements(passage)
        if passage.is_table or (len(terms(line.text)) >= FEWEST_TERMS and not line.text.endswith((":", "?")))
    ]
    line_scores = _scale(_score_lines(keywords, [(p, line) for p, line, _ in candidates]))
    scores = _scale(
        [
            (own + of_passage) * (OTHER_LANGUAGE if language_of(p.text) not in (language, "") else 1)
            for own, (p, _, of_passage) in zip(line_scores, candidates, strict=True)
        ]
    )
    ranked = [RankedLine("", p, line, score, part) for (p, line, _), score in zip(candidates, scores, strict=True)]
    return sorted(ranked, key=lambda line: -line.score)


def _statements(passage: Passage) -> list[Line]:
    """The passage's lines. One that refers back ("That was...") is quoted together with the one before it."""
    joined: list[Line] = []
    for line in passage.lines():
        if joined and refers_back(line.text) and passage.text[joined[-1].end : line.start] == " ":
            joined[-1] = replace(joined[-1], text=passage.text[joined[-1].start : line.end], end=line.end)
        else:
            joined.append(line)
    return joined


def _score_lines(keywords: str, lines: Sequence[tuple[Passage, Line]]) -> list[float]:
    """Each line's BM25 score. Sentences that are quoted together score as the best of them."""
    parts = [
        [ROW_HEADER.sub(" ", line.text)] if passage.is_table else [line.text[a:b] for a, b in spans(line.text)]
        for passage, line in lines
    ]
    scores = iter(rank(keywords, [text for each in parts for text in each]))
    return [max((next(scores) for _ in each), default=0) for each in parts]


def _is_covered(question: str, texts: Sequence[str]) -> bool:
    held = [set(terms(text)) for text in texts]
    holders = Counter(term for each in held for term in each)
    total = max(len(texts), FEWEST_PASSAGES)
    wanted = {term for phrase in key_phrases(question) for term in terms(phrase)}
    if detect_language(question) != "vi":  # there a pair is often one word; elsewhere it may be chance
        wanted = {term for term in wanted if holders[term] or "_" not in term}
    weights = {term: weight(term, max(holders[term], 1), total) for term in wanted}
    best = max((sum(value for term, value in weights.items() if term in each) for each in held), default=0)
    return best >= COVERED * sum(weights.values())


def _scale(scores: list[float]) -> list[float]:
    """The scores as shares of the best. If none is above 0, they are all as good."""
    best = max(scores, default=0)
    return [score / best if best else 1 for score in scores]
