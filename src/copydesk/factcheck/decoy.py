"""The decoy: a sentence that the evidence plainly does not support, planted to find out whether the reviewer reads."""

import random
import re
from dataclasses import dataclass, replace

from copydesk.factcheck.checks import cited_texts
from copydesk.factcheck.claim_extraction import is_formality
from copydesk.factcheck.claims import Claim, Draft
from copydesk.factcheck.figures import unsupported_figures
from copydesk.language import language_of
from copydesk.text import one_line

FIGURE = re.compile(r"(?<![A-Za-z\d.,/:-])\d+(?:[.,]\d+)*(?![.,]?\d|[/:月-]| out of)")
# "Over 900" makes "over 300" true, and "quý 17" can be told from the rest without reading.
UNFIT_BEFORE = re.compile(
    r"(?i)(?:\b(?:over|above|under|below|than|least|most|up to|within|exceed\w*|before|after|since|out of"
    r"|hơn|trên|dưới|nhất|tối đa|tối thiểu|vượt|quá|trước|sau|quý|tháng)|[<>≤≥])(?: ?(?:VND|USD|năm|[$€£]))? ?$"
)
PLACES = ["Reykjavik", "Montevideo", "Windhoek", "Tbilisi", "Tallinn", "Asunción", "Gaborone", "Ljubljana"]
ADDITIONS = {
    "en": [
        ", according to a survey of {count} people in {place}",
        ", as an audit of {count} sites in {place} confirmed",
        ", following {count} days of talks in {place}",
    ],
    "vi": [
        ", theo khảo sát {count} người tại {place}",
        ", như đợt kiểm toán {count} cơ sở ở {place} đã xác nhận",
        ", sau {count} ngày đàm phán tại {place}",
    ],
}


@dataclass(frozen=True)
class Decoy:
    claim: Claim
    marks: list[str]  # the invented words, by which a mention of the sentence is known

    def is_mentioned_in(self, text: str) -> bool:
        """Whether the text repeats what was invented, whatever separators it writes a figure with."""
        words = {re.sub(r"[.,]", "", word) for word in re.findall(r"\d+(?:[.,]\d+)*|[^\W\d]+", text)}
        return any(re.sub(r"[.,]", "", mark) in words for mark in self.marks)


def make_decoy(draft: Draft, rng: random.Random) -> Decoy:
    """A real sentence, with real citations, and one figure changed beyond any rounding or one event made up.

    The writer's spare sentence serves best: it has the draft's style, and no twin in it. Next comes an unused line of
    evidence, if it is prose in the draft's language, and last a sentence of the draft.
    """
    evidence, claims = draft.evidence, [claim for claim in draft.claims if not claim.fault]
    sentences = [claim for claim in claims if claim.is_sentence]
    language = language_of(" ".join(claim.text for claim in sentences))
    used = {evidence[id].quote.text for claim in sentences for id in claim.cites}
    lines = [Claim(one_line(line.quote.text), [id]) for id, line in evidence.items()]
    unused = [
        line
        for line in lines
        if evidence[line.cites[0]].quote.text not in used
        and _is_prose(line.text)
        and language_of(line.text) == language
    ]
    spare = [draft.decoy_source] if draft.decoy_source and not draft.decoy_source.fault else []
    bases = spare or [*rng.sample(unused, len(unused)), *rng.sample(sentences, len(sentences))] or lines or claims
    everything = [*cited_texts(list(evidence.values())), *(claim.text for claim in claims)]
    for base in bases:
        if decoy := _change_figure(replace(base, state=None), everything, rng):
            return decoy
    return _add_invented_event(replace(bases[0], state=None), language, " ".join(everything), rng)


def _is_prose(text: str) -> bool:
    return text.endswith((".", "。")) and len(text) > 30 and ": " not in text


def _change_figure(base: Claim, everything: list[str], rng: random.Random) -> Decoy | None:
    """Changes one figure, but never in a recommendation, where a figure of one's own can pass for a proposal."""
    figures = [m for m in FIGURE.finditer(base.text) if not UNFIT_BEFORE.search(base.text, 0, m.start())]
    match = max(figures, key=lambda m: (not _is_year(m[0]), len(m[0])), default=None)
    if match is None or base.role == "inference" or base.working or is_formality(base.text):
        return None
    for _ in range(30):
        wrong = _far_from(match[0], rng)
        text = base.text[: match.start()] + wrong + base.text[match.end() :]
        decoy = Decoy(replace(base, text=text), [wrong])
        if unsupported_figures(text, everything) and not any(map(decoy.is_mentioned_in, everything)):
            return decoy
    return None


def _is_year(figure: str) -> bool:
    return bool(re.fullmatch(r"(1\d|20)\d\d", figure))


def _far_from(figure: str, rng: random.Random) -> str:
    """Another figure, of the same form and believable, so that only reading the evidence shows it to be wrong."""
    if _is_year(figure):
        return str(int(figure) - rng.randint(4, 30))
    if figure.isdigit() and int(figure) <= 31:  # it may be a day of the month
        return str(rng.choice([number for number in range(2, 29) if abs(number - int(figure)) >= 5]))
    first = rng.choice([digit for digit in range(1, 10) if abs(digit - int(figure[0])) >= 2])
    return str(first) + re.sub(r"[1-9]", lambda _: str(rng.randint(1, 9)), figure[1:])


def _add_invented_event(base: Claim, language: str | None, everything: str, rng: random.Random) -> Decoy:
    place = rng.choice([place for place in PLACES if place not in everything] or PLACES)
    count = next(str(n) for n in range(rng.randint(13, 97), 10**9) if str(n) not in everything)
    addition = rng.choice(ADDITIONS.get(language or "", ADDITIONS["en"])).format(count=count, place=place)
    return Decoy(replace(base, text=f"{base.text.rstrip('.。')}{addition}."), [place, count])
