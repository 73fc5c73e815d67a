"""What code can tell about a claim. It can reject one, or find it word for word; it approves nothing else."""

from collections.abc import Mapping
from dataclasses import replace

from copydesk.factcheck.claims import Claim
from copydesk.factcheck.evidence import EvidenceLine
from copydesk.factcheck.figures.cited import CitedText
from copydesk.factcheck.text_check import check_text, comparable
from copydesk.factcheck.text_check import find_misquotation as find_misquotation
from copydesk.text import one_line

MAX_CHARACTERS = 1200


def check_claim(
    claim: Claim, evidence: Mapping[str, EvidenceLine], external: bool = False, question: str = ""
) -> Claim:
    """The claim with its fault, or as `quoted`, or without a state and with any doubts, for the reviewer.

    An `external` claim comes with no citations or working of its own. Its lines were found by a search, and a figure
    in it may be worked out from those of any one line.
    """
    if unknown := [id for id in claim.cites if id not in evidence]:
        return replace(
            claim, fault=f"It cites {', '.join(unknown)}, which is not among the evidence. Use an id that is."
        )
    if not claim.cites and not external:
        return replace(claim, fault="It cites no evidence. Cite the lines that say it.")
    cited = [evidence[id] for id in claim.cites]
    # Only a whole line counts: a part of one can say the opposite ("It is false that ...").
    if claim.is_sentence and (same := [e.id for e in cited if comparable(e.quote.text) == comparable(claim.text)]):
        return quotation(evidence[same[0]])
    if len(claim.text) > MAX_CHARACTERS:
        return replace(claim, fault="It is too long to check as one sentence. Split it.")
    lines = [CitedText(line.quote.text, tuple(cited_texts([line])[1:])) for line in cited]
    found = check_text(claim.text, lines, claim.working, question, external)
    if found.faults:
        return replace(claim, fault=" ".join(found.faults))
    # The report prints the working, so only arithmetic that gave one of the sentence's figures may stay.
    return replace(claim, working="; ".join(found.steps), doubts=tuple(found.doubts))


def quotation(line: EvidenceLine) -> Claim:
    return Claim(one_line(line.quote.text), [line.id], state="quoted")


def cited_texts(cited: list[EvidenceLine]) -> list[str]:
    """The texts in which a claim's figures may stand: the lines, their context, queries and files' names."""
    files = [e.passage.file for e in cited if "://" not in e.passage.file]  # an address may be a model's own
    texts = (text for e in cited for text in (e.quote.text, *e.quote.context, e.passage.place.query))
    return list(filter(None, dict.fromkeys([*texts, *files])))
