"""Whether a shortened line keeps its certainty and its figures' periods.

A small model turns "has offered to supply" into "will supply", or moves a period to another figure, and passes both
when it reviews. The words of certainty are those of English and Vietnamese.
"""

import re
import unicodedata
from collections.abc import Mapping
from itertools import pairwise

from copydesk.factcheck.claims import Claim
from copydesk.factcheck.evidence import EvidenceLine
from copydesk.factcheck.figures.numerals import figures_in, normalise
from copydesk.factcheck.figures.readings import Figure, Reading

CHANGED = "It is more or less certain than its lines, or gives a cause that they don't."
MOVED = "It gives a figure another period than its lines do."
_KINDS = {
    "possibility": r"(?-i:may)|might|could|can|possibl[ey]|perhaps|probabl[ey]|(?:un)?likely|có thể|có lẽ",
    "condition": r"would|if|unless|provided that|subject to|nếu|trừ khi",
    "future": r"will|sẽ",
    "duty": r"must|shall|should|ought|needs? to|required?s?|phải|cần|nên",
    "intention": r"(?:propos|offer|intend|recommend|suggest)\w*|(?:plan|aim)(?:s|n?ed|n?ing)?|đề xuất|đề nghị|kế hoạch",
    "estimate": r"(?:estimat|expect|forecast|alleg)\w*|ước tính|dự kiến|dự báo",
    "negation": r"not?|never|cannot|\w+n['’]t|không|chưa",
    "cause": r"because|due to|caus\w+|result(?:s|ed|ing)? (?:in|of|from)|driven by|l(?:ed|eading) to|so|do|vì|khiến",
}


def check_shortening(claim: Claim, evidence: Mapping[str, EvidenceLine]) -> Claim:
    if claim.fault or claim.state:
        return claim
    source = " ".join(evidence[id].quote.text for id in claim.cites)
    kinds = _find_kinds(source)
    if _find_kinds(claim.text) not in (kinds, kinds - {"cause"}):  # it may leave a cause out
        return claim.fail("certainty", CHANGED)
    ours, theirs = _find_periods(claim.text), _find_periods(source)
    is_moved = any(amount == other or period == its for amount, period in ours - theirs for other, its in theirs)
    return claim.fail("period", MOVED) if is_moved else claim


def _find_periods(text: str) -> set[tuple[Reading, Reading]]:
    """Each amount that a date or a period follows, with it."""
    figures = [figure for figure in figures_in(normalise(text)) if figure.certain and figure.readings]
    return {(a.readings[0], b.readings[0]) for a, b in pairwise(figures) if _is_amount(a) and not _is_amount(b)}


def _is_amount(figure: Figure) -> bool:
    return bool(figure.numbers) and not figure.year


def _find_kinds(text: str) -> set[str]:
    text = unicodedata.normalize("NFC", text)
    return {kind for kind, words in _KINDS.items() if re.search(rf"(?i)\b(?:{words})\b", text)}
