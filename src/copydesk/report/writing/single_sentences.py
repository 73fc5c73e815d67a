"""A small model's writing: code chooses a line or two, and the model makes one sentence of them.

Given a whole section, such a model copies the lines, cites the wrong ones or invents causes. It does not
translate, since it can neither do that reliably nor notice where it went wrong.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from pydantic import BaseModel, Field

from copydesk.agents.turn import Output
from copydesk.engine.output_type import Change
from copydesk.engine.reply_schema import at_most
from copydesk.engine.step import Step
from copydesk.factcheck.checks import quotation
from copydesk.factcheck.claims import Claim, Draft
from copydesk.factcheck.evidence import EvidenceLine, in_reading_order, show_lines
from copydesk.language import detect_language, language_of, refers_back
from copydesk.report.writing.prompts import PROMPTS
from copydesk.report.writing.replies import LONGEST_SENTENCE, Sentences, Written

LINES_A_SENTENCE = 2
MOST_SENTENCES = 12
MOST_ENTRIES = 40  # of one review: their lines as quotations, and the labels
_POSSESSIVE = re.compile(r"\b(?:its|their|của (?:nó|họ))\b")

Group = list[EvidenceLine]


class Shortened(BaseModel):
    sentence: str = Field(json_schema_extra=at_most(characters=LONGEST_SENTENCE))


def add_antecedents(lines: Sequence[EvidenceLine]) -> list[EvidenceLine]:
    """The lines, each with the sentence before it if it has a pronoun and that sentence was not picked."""
    picked = {(line.passage, line.quote.end) for line in lines}

    def widen(line: EvidenceLine) -> EvidenceLine:
        passage, quote = line.passage, line.quote
        before = next((each for each in passage.lines() if each.end + 1 == quote.start), None)
        if passage.is_table or not before or (passage, before.end) in picked:
            return line
        if not (refers_back(quote.text) or _POSSESSIVE.search(quote.text)):
            return line
        return replace(line, quote=replace(before, text=passage.text[before.start : quote.end], end=quote.end))

    return list(map(widen, lines))


def choose_groups(lines: Sequence[EvidenceLine], words: int, language: str) -> list[Group]:
    """The lines of each sentence, best first and up to about so many words. Those in another language come last."""
    groups: list[Group] = []
    for line in in_reading_order(lines):
        last = groups[-1] if groups else []
        is_near = last and last[-1].passage == line.passage and not line.passage.is_table
        if is_near and len(last) < LINES_A_SENTENCE and last[-1].quote.context == line.quote.context:
            last.append(line)
        else:
            groups.append([line])
    rank = {line.id: at for at, line in enumerate(lines)}
    groups.sort(key=lambda group: (_is_foreign(group, language), min(rank[line.id] for line in group)))
    before = accumulate((sum(len(line.quote.text.split()) for line in group) for group in groups), initial=0)
    return [group for group, used in zip(groups[:MOST_SENTENCES], before, strict=False) if used < words]


def write_singly(step: Step, groups: Sequence[Group], language: str, told: Output) -> Sentences:
    """A sentence for each group, or its lines word for word. `told` names the language."""
    written = []
    for number, group in enumerate(groups, 1):
        asked = step.substep(
            f"sentence {number}",
            description=PROMPTS["shorten"],
            expected_output="One sentence.",
            context=[told, Output("source", show_lines(group))],
            tools=[],
        )
        reply = None if _is_foreign(group, language) else asked.try_structured(Shortened, loss="its lines are quoted")
        if reply and reply.sentence.strip():
            written.append(Written(cites=[line.id for line in group], text=reply.sentence))
        else:
            written += [Written(cites=[line.id], text=line.quote.text) for line in group]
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
        new = [each for each in map(quotation, cited) if each.text not in said]
        said.update(each.text for each in new)
        claims += new
        how = "Its lines are quoted." if new else "It is left out."
        changes.append(Change(claim.fault, how, claim.text, " ".join(each.text for each in new)))
    removed = [*draft.removed, *(claim for claim in draft.claims if claim.fault)]
    return replace(draft, claims=claims, removed=removed), changes


def _is_foreign(group: Group, language: str) -> bool:
    text = " ".join(line.quote.text for line in group)
    return (language_of(text) or detect_language(text)) != language
