"""Whether a shortened line keeps its certainty and the order of its figures.

A small model turns "has offered to supply" into "will supply", or moves a period to another figure, and passes both
when it reviews. The words of certainty are those of English and Vietnamese.
"""

import re
import unicodedata
from collections.abc import Mapping

from copydesk.factcheck.claims import Claim
from copydesk.factcheck.evidence import EvidenceLine
from copydesk.factcheck.figures.numerals import figures_in, normalise

CHANGED = "It is more or less certain than its lines, or gives a cause that they don't."
REORDERED = "Its figures and periods do not follow each other as in its lines."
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
    return claim if _keeps_order(claim.text, source) else claim.fail("order", REORDERED)


def _keeps_order(text: str, source: str) -> bool:
    """Whether its figures, dates and periods are an unbroken run of the source's."""
    ours, theirs = ([set(f.readings) for f in figures_in(normalise(each)) if f.certain] for each in (text, source))
    runs = (theirs[at : at + len(ours)] for at in range(len(theirs) - len(ours) + 1))
    return any(all(one & other for one, other in zip(ours, run, strict=True)) for run in runs)


def _find_kinds(text: str) -> set[str]:
    text = unicodedata.normalize("NFC", text)
    return {kind for kind, words in _KINDS.items() if re.search(rf"(?i)\b(?:{words})\b", text)}
