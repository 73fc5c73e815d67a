"""A small model's writing: code chooses a line or two, and the model shortens them.

Given a whole section, such a model copies the lines, cites the wrong ones or invents causes. Rows of tables and lines
in another language are quoted: it garbles those, and does not notice when it reviews.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from pydantic import BaseModel, Field

from copydesk.agents.turn import Output
from copydesk.documents.passage import Passage
from copydesk.documents.sentences import spans
from copydesk.engine.output_type import Change
from copydesk.engine.reply_schema import at_most
from copydesk.engine.step import Step
from copydesk.factcheck.checks import quotation
from copydesk.factcheck.claims import Claim, Draft
from copydesk.factcheck.evidence import EvidenceLine, in_reading_order, show_lines
from copydesk.language import identify_language, refers_back
from copydesk.report.writing.prompts import PROMPTS
from copydesk.report.writing.replies import LONGEST_SENTENCE, Sentences, Written
from copydesk.text import one_line

LINES_A_SENTENCE = 2
MOST_SENTENCES = 12
MOST_ENTRIES = 40  # of one review: their lines as quotations, and the labels
_POSSESSIVE = re.compile(r"\b(?:its|their|của (?:nó|họ))\b")

Group = list[EvidenceLine]


class Shortened(BaseModel):
    text: str = Field(json_schema_extra=at_most(characters=LONGEST_SENTENCE))


def add_antecedent(line: EvidenceLine) -> EvidenceLine:
    """The line, together with the sentence before it if it has a pronoun."""
    passage, quote = line.passage, line.quote
    earlier = [each for each in passage.lines() if each.end <= quote.start]
    if passage.is_table or not earlier or not (refers_back(quote.text) or _POSSESSIVE.search(quote.text)):
        return line
    start, place = earlier[-1].start, earlier[-1].place.extend_to(quote.place)
    return replace(line, quote=replace(quote, text=passage.text[start : quote.end], start=start, place=place))


def choose_groups(lines: Sequence[EvidenceLine], words: int, language: str) -> list[Group]:
    """The lines of each sentence, best first and up to about so many words. Those in another language come last."""
    longest: dict[tuple[Passage, int], EvidenceLine] = {}  # an antecedent that was picked too is said once
    for line in sorted(lines, key=lambda line: line.quote.end):
        longest[line.passage, line.quote.start] = line
    groups: list[Group] = []
    for line in in_reading_order(longest.values()):
        if groups and _may_join(groups[-1], line):
            groups[-1].append(line)
        else:
            groups.append([line])
    rank = {line.id: at for at, line in enumerate(lines)}
    groups.sort(key=lambda group: (_is_foreign(group, language), min(rank[line.id] for line in group)))
    before = accumulate((sum(len(line.quote.text.split()) for line in group) for group in groups), initial=0)
    return [group for group, used in zip(groups[:MOST_SENTENCES], before, strict=False) if used < words]


def write_singly(step: Step, groups: Sequence[Group], language: str, told: Output) -> Sentences:
    """A sentence for each group, or its lines word for word, as a list. `told` names the language."""
    written = []
    for number, group in enumerate(groups, 1):
        asked = step.substep(
            f"sentence {number}",
            description=PROMPTS["shorten"],
            expected_output="One or two sentences.",
            context=[told, Output("source", show_lines(group))],
            tools=[],
        )
        is_quoted = group[0].passage.is_table or _is_foreign(group, language)
        reply = None if is_quoted else asked.try_structured(Shortened, loss="its lines are quoted")
        if reply and reply.text.strip():
            written.append(Written(cites=[line.id for line in group], text=reply.text))
        else:
            written += [Written(cites=[line.id], text=f"- {one_line(line.quote.text)}") for line in group]
    return Sentences(sentences=written)


def quote_instead(draft: Draft) -> tuple[Draft, list[Change]]:
    """The revision: a faulted sentence gives way to its lines. Asked again, such a model writes much the same."""
    claims: list[Claim] = []
    changes = []
    said = {claim.text for claim in draft.claims}
    for claim in draft.claims:
        if not claim.fault:
            claims.append(claim)
            continue
        cited = [draft.evidence[id] for id in claim.cites if id in draft.evidence and claim.role == "fact"]
        new = [replace(each, form="bullet") for each in map(quotation, cited) if each.text not in said]
        said.update(each.text for each in new)
        claims += new
        how = "Its lines are quoted." if new else "It is left out."
        changes.append(Change(claim.fault, how, claim.text, " ".join(each.text for each in new)))
    removed = [*draft.removed, *(claim for claim in draft.claims if claim.fault)]
    return replace(draft, claims=claims, removed=removed), changes


def _may_join(group: Group, line: EvidenceLine) -> bool:
    is_near = (group[-1].passage, group[-1].quote.context) == (line.passage, line.quote.context)
    sentences = sum(len(spans(each.quote.text)) for each in (*group, line))
    return is_near and not line.passage.is_table and sentences <= LINES_A_SENTENCE


def _is_foreign(group: Group, language: str) -> bool:
    text = " ".join(line.quote.text for line in group)
    return identify_language(text) != language
