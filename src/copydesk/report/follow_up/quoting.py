"""`ask` after a digest. No model reads the question, so the earlier ones choose among the lines that it matches."""

from collections.abc import Sequence
from dataclasses import replace

from copydesk.engine.step import Step
from copydesk.factcheck.checks import quotation
from copydesk.factcheck.claims import Draft
from copydesk.factcheck.evidence import EvidenceLine
from copydesk.language import language_of
from copydesk.report.digest import PASSAGES_A_PART, search_for_digest
from copydesk.report.finder import Finder
from copydesk.report.follow_up.background import Background
from copydesk.report.follow_up.jobs import FollowUpPlan
from copydesk.report.follow_up.keywords import asks_for_other, find_keywords
from copydesk.report.ranking import RankedLine, rank_lines
from copydesk.search.terms import rank

MOST_LINES = 5
RELEVANT = 0.6  # of the best line's score
EARLIER_WEIGHT = 0.6  # of the earlier questions' words, against the new one's


def plan_quotations(
    step: Step, finder: Finder, background: Background, request: str, earlier: Sequence[EvidenceLine], language: str
) -> FollowUpPlan:
    subject = background.subject
    own, wants_other = find_keywords(request), asks_for_other(request)
    looks = [search_for_digest(step, finder, text, PASSAGES_A_PART) for text in (f"{own} {subject}", own) if text]
    passages = list(dict.fromkeys([*(p for look in looks for p in look.passages), *(e.passage for e in earlier)]))
    ranked = _keep_matching(rank_lines(request, passages), own) if own else []
    if not ranked and (wants_other or not own):
        ranked = rank_lines(subject, passages)
    if wants_other:
        quoted = {line.quote.text for line in earlier}
        ranked = [line for line in ranked if line.quote.text not in quoted]
    lines = {f"K{n}": replace(line, id=f"K{n}") for n, line in enumerate(_take_best(ranked, subject), 1)}
    draft = Draft(
        [quotation(line) for line in lines.values()],
        dict(lines),
        coverage=[look.coverage for look in looks[-1:] if look.coverage],
        seen=frozenset(passage.file for passage in passages),
        is_whole_report=True,
    )
    return FollowUpPlan([draft], language or language_of(request) or background.report.language)


def _keep_matching(lines: Sequence[RankedLine], keywords: str) -> list[RankedLine]:
    """Not those that only lie beside a match, which the earlier question would then bring to the top."""
    scores = rank(keywords, [" ".join([line.passage.file, *line.quote.context, line.quote.text]) for line in lines])
    return [line for line, score in zip(lines, scores, strict=True) if score]


def _take_best(lines: Sequence[RankedLine], subject: str) -> list[RankedLine]:
    on_subject = rank(find_keywords(subject), [line.quote.text for line in lines])
    scale = EARLIER_WEIGHT / (max(on_subject, default=0) or 1)
    scored = [replace(line, score=line.score + scale * more) for line, more in zip(lines, on_subject, strict=True)]
    best = sorted(scored, key=lambda line: -line.score)[:MOST_LINES]
    return [line for line in best if line.score >= RELEVANT * best[0].score]
