"""Quotations that code prints in the place of sentences that failed."""

from collections.abc import Iterable
from dataclasses import replace

from copydesk.factcheck.checks import quotation
from copydesk.factcheck.claims import Claim, Draft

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
