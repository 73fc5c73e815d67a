"""What code can tell about a claim. It can reject one, or find it word for word; it approves nothing else."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from copydesk.factcheck.claims import Claim
from copydesk.factcheck.evidence import EvidenceLine
from copydesk.factcheck.figures.check import FigureCheck
from copydesk.factcheck.figures.cited import CitedText
from copydesk.factcheck.separators import find_english_numbers, spell_out_vietnamese, swap_separators
from copydesk.factcheck.text_check import check_text, comparable
from copydesk.factcheck.text_check import find_misquotation as find_misquotation
from copydesk.text import one_line

MAX_CHARACTERS = 1200
TOO_LONG = "It is too long to check as one sentence. Split it."


@dataclass(frozen=True)
class Checker:
    """What the claims of one draft are checked against."""

    evidence: Mapping[str, EvidenceLine]
    question: str = ""
    language: str = ""

    def check(self, claim: Claim) -> Claim:
        """As `check_claim`. In Vietnamese, numbers that kept their English separators are also put right."""
        check = partial(check_claim, evidence=self.evidence, question=self.question)
        if self.language != "vi":
            return check(claim)
        check = partial(check, language="vi")
        best = check(claim)

        def with_number(start: int, end: int, number: str) -> Claim:
            return check(replace(claim, text=best.text[:start] + number + best.text[end:]))

        for start, end in () if best.state else find_english_numbers(claim.text):
            number = claim.text[start:end]
            # 1,125 and 1.125 may be Vietnamese already. They stay if they are true when read so.
            if (plain := spell_out_vietnamese(number)) and plain not in with_number(start, end, plain).detail:
                continue
            other = with_number(start, end, swap_separators(number))
            if not other.state and len(other.detail) <= len(best.detail):
                best = other
        return best

    def read(self, cites: Iterable[str]) -> list[CitedText]:
        return read_lines([self.evidence[id] for id in cites])


def check_claim(
    claim: Claim, evidence: Mapping[str, EvidenceLine], external: bool = False, question: str = "", language: str = ""
) -> Claim:
    """The claim with its fault, or as `quoted`, or without a state and with any doubts, for the reviewer.

    An `external` claim comes with no citations or working of its own. Its lines were found by a search, and a figure
    in it may be worked out from them.
    """
    if unknown := ", ".join(id for id in claim.cites if id not in evidence):
        return claim.fail(
            "unknown_id", f"It cites {unknown}, which is not among the evidence. Use an id that is.", unknown
        )
    if not claim.cites and not external:
        return claim.fail("no_citation", "It cites no evidence. Cite the lines that say it.")
    cited = [evidence[id] for id in claim.cites]
    # Only a whole line counts: a part of one can say the opposite ("It is false that ...").
    if claim.is_sentence and (same := [e.id for e in cited if comparable(e.quote.text) == comparable(claim.text)]):
        return replace(quotation(evidence[same[0]]), form=claim.form)
    if len(claim.text) > MAX_CHARACTERS:
        return claim.fail("too_long", TOO_LONG)
    return apply_check(claim, check_text(claim.text, read_lines(cited), claim.working, question, external, language))


def apply_check(claim: Claim, found: FigureCheck) -> Claim:
    if found.faults:
        cause, detail = found.causes[0]
        return claim.fail(cause, " ".join(found.faults), detail)
    # The report prints the working, so only arithmetic that gave one of the sentence's figures may stay.
    return replace(claim, working="; ".join(found.steps), doubts=tuple(found.doubts))


def read_lines(cited: list[EvidenceLine]) -> list[CitedText]:
    return [CitedText(line.quote.text, tuple(cited_texts([line])[1:])) for line in cited]


def quotation(line: EvidenceLine) -> Claim:
    return Claim(one_line(line.quote.text), [line.id], state="quoted")


def cited_texts(cited: list[EvidenceLine]) -> list[str]:
    """The texts in which a claim's figures may stand: the lines, their context, queries and files' names."""
    files = [e.passage.file for e in cited if "://" not in e.passage.file]  # an address may be a model's own
    texts = (text for e in cited for text in (e.quote.text, *e.quote.context, e.passage.place.query))
    return list(filter(None, dict.fromkeys([*texts, *files])))
