"""What code can tell about a claim. It can reject one, or find it word for word; it approves nothing else."""

import re
from collections.abc import Mapping
from dataclasses import replace

from copydesk.factcheck.claims import Claim, Draft
from copydesk.factcheck.evidence import EvidenceLine
from copydesk.factcheck.figures import MAX_EXPRESSIONS, unsupported_figures
from copydesk.text import one_line

QUOTATION = re.compile(
    r'(?<!\d)"([^"]+)"|“([^”]+)”|«([^»]+)»|「([^」]+)」|(?<!\d)["“”„»『]([^"“”«』]+)["“”«』]'  # but 12" is a size
    r"|(?<!\w)[‘'](?!\d0s)(\S.*?\S)[’'](?!\w)"  # and '90s a decade
    r"|(https?://\S*\w)"  # an address must be the source's own, like its words
)
SAME_MARKS = str.maketrans("“”„‘’–—", '"""\'\'--')
MAX_CHARACTERS = 1200


def check_claim(
    claim: Claim, evidence: Mapping[str, EvidenceLine], external: bool = False, question: str = ""
) -> Claim:
    """The claim with its fault, or as `quoted`, or still without a state and so for the reviewer.

    An `external` claim comes with no citations or working of its own. Its lines were found by a search, and a figure
    in it may be worked out from those of any one line.
    """
    if unknown := [id for id in claim.cites if id not in evidence]:
        return replace(claim, fault=f"It cites {', '.join(unknown)}, which is not among the evidence.")
    if not claim.cites and not external:
        return replace(claim, fault="It cites no evidence.")
    cited = [evidence[id] for id in claim.cites]
    # Only a whole line counts: a part of one can say the opposite ("It is false that ...").
    if claim.is_sentence and (same := [e.id for e in cited if _normalise(e.quote.text) == _normalise(claim.text)]):
        return quotation(evidence[same[0]])
    if len(claim.text) > MAX_CHARACTERS:
        return replace(claim, fault="It is too long to check as one sentence.")
    texts = cited_texts(cited)
    if words := find_misquotation(claim.text, [*texts, *(line.passage.file for line in cited)]):
        return replace(claim, fault=f"The quotation “{words}” is not in the cited text word for word.")
    figures = unsupported_figures(claim.text, texts, claim.working)
    for line in cited if external and figures else []:
        figures = [f for f in figures if f in unsupported_figures(f"{claim.text} {line.quote.text}", texts)]
    if figures:
        fault = f"The cited text has no {', '.join(figures)}, and no working recomputes it from the cited figures."
        return replace(claim, fault=fault)
    return replace(claim, working=_working_used(claim, texts))


def find_misquotation(text: str, sources: list[str]) -> str:
    """The first quotation in the text that none of the sources has."""
    quotations = (match[match.lastindex or 0] for match in QUOTATION.finditer(text))
    return next((words for words in quotations if not any(_contains(source, words) for source in sources)), "")


def without_faults(draft: Draft) -> Draft:
    """Faulted claims leave the text. If no sentence is left, the section still shows its best evidence."""
    kept = [claim for claim in draft.claims if not claim.fault]
    removed = [*draft.removed, *(claim for claim in draft.claims if claim.fault)]
    if removed and not any(claim.is_sentence for claim in kept):
        kept = [*map(quotation, list(draft.evidence.values())[:3]), *kept]
    return replace(draft, claims=kept, removed=removed)


def quotation(line: EvidenceLine) -> Claim:
    return Claim(one_line(line.quote.text), [line.id], state="quoted")


def cited_texts(cited: list[EvidenceLine]) -> list[str]:
    """The texts in which a claim's figures may stand: the lines, their context, queries and files' names."""
    files = [e.passage.file for e in cited if "://" not in e.passage.file]  # an address may be a model's own
    texts = (text for e in cited for text in (e.quote.text, *e.quote.context, e.passage.place.query))
    return list(filter(None, dict.fromkeys([*texts, *files])))


def _working_used(claim: Claim, texts: list[str]) -> str:
    """The arithmetic that gave one of the sentence's figures. The report prints it, so no other may stay."""
    computed = unsupported_figures(claim.text, texts) if claim.working else []
    sums = [one.partition("=")[0].strip() for one in claim.working.split(";")[:MAX_EXPRESSIONS]] if computed else []
    return "; ".join(one for one in sums if unsupported_figures(claim.text, texts, one) != computed)


def _normalise(text: str) -> str:
    return one_line(text).translate(SAME_MARKS).strip('".。 ')


def _contains(text: str, words: str) -> bool:
    """Whether the text has these whole words. Case and closing punctuation may follow the quoting sentence."""
    wanted = re.escape(_normalise(words).strip(",;:").casefold())
    return bool(re.search(rf"(?<![a-z0-9à-ỹ]){wanted}(?![a-z0-9à-ỹ])", _normalise(text).casefold()))
