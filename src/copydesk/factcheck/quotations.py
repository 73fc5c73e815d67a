"""Quotations that code prints in the place of sentences that failed."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate

from copydesk.factcheck.checks import quotation
from copydesk.factcheck.claims import Claim, Draft
from copydesk.factcheck.evidence import EvidenceLine, in_reading_order

BEST_LINES = 3


def without_faults(draft: Draft) -> Draft:
    """Faulted claims leave the text. If no sentence is left, the section still shows its best evidence."""
    kept = [claim for claim in draft.claims if not claim.fault]
    removed = [*draft.removed, *(claim for claim in draft.claims if claim.fault)]
    if removed and not any(claim.is_sentence for claim in kept):
        kept = [*quote_unrejected(draft, draft.evidence)[:BEST_LINES], *kept]
    return replace(draft, claims=kept, removed=removed)


def quote_unrejected(draft: Draft, ids: Iterable[str]) -> list[Claim]:
    """These lines as quotations, but for any that a sentence cited when the reviewer rejected it."""
    return [quotation(line) for id in ids if (line := draft.evidence[id]).quote.text not in draft.rejected]


def quote_best(lines: list[EvidenceLine], words: int) -> list[Claim]:
    """The first of the lines, up to about so many words, as quotations in their authors' order."""
    fitting = sum(total <= words for total in accumulate(len(line.quote.text.split()) for line in lines))
    return [quotation(line) for line in in_reading_order(lines[: max(fitting, BEST_LINES)])]
