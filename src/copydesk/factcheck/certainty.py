"""Whether a shortened line is as certain as it was: "has offered to supply" must not become "will supply".

A small model makes such changes, and passes them when it reviews. The words are those of English and Vietnamese.
"""

import re
import unicodedata
from collections.abc import Mapping

from copydesk.factcheck.claims import Claim
from copydesk.factcheck.evidence import EvidenceLine

CHANGED = "It is more or less certain than its lines, or gives a cause that they don't."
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


def check_certainty(claim: Claim, evidence: Mapping[str, EvidenceLine]) -> Claim:
    """The claim, faulted if it has lost or gained one of those kinds of word. It may leave a cause out."""
    if claim.fault or claim.state:
        return claim
    ours, theirs = _find_kinds(claim.text), _find_kinds(" ".join(evidence[id].quote.text for id in claim.cites))
    return claim if ours in (theirs, theirs - {"cause"}) else claim.fail("certainty", CHANGED)


def _find_kinds(text: str) -> set[str]:
    text = unicodedata.normalize("NFC", text)
    return {kind for kind, words in _KINDS.items() if re.search(rf"(?i)\b(?:{words})\b", text)}
