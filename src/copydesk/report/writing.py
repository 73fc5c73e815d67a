"""`output: sentences`: the writer returns sentences that cite ids, and code checks each one at once."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, Field

from copydesk.agents.turn import Output
from copydesk.engine.step import Step
from copydesk.factcheck.checks import check_claim, cited_texts, find_misquotation, quotation, without_faults
from copydesk.factcheck.claims import Claim, Draft, Evidence, EvidenceLine, SectionPlan
from copydesk.factcheck.figures import unsupported_figures
from copydesk.report import digest
from copydesk.report.prompts import fit_evidence_to_window, language_instruction, words_wanted
from copydesk.text import one_line

ANSWER_SHARE, LONGEST_ANSWER = 0.2, 140  # words: however long the report, its opening is a few sentences
INLINE_IDS = re.compile(r"\s*\[(\d*[A-Z]+\d+(?:\s*[,;]\s*\d*[A-Z]+\d+)*)\]")


class Written(BaseModel):
    text: str
    cites: list[str]
    kind: Literal["fact", "inference"] = "fact"
    working: str = ""

    def claim(self, exhibits: Mapping[str, EvidenceLine]) -> Claim:
        """Models also type ids into the text, as [A1]. Those are citations, and code alone prints citations."""
        inline = [id for ids in INLINE_IDS.findall(self.text) for id in re.split(r"\s*[,;]\s*", ids)]
        cites = list(dict.fromkeys([*(id.strip("[] ") for id in self.cites), *inline]))
        return check_claim(Claim(one_line(INLINE_IDS.sub("", self.text)), cites, self.kind, self.working), exhibits)


class Sentences(BaseModel):
    sentences: list[Written]
    spare: Written | None = Field(
        None,
        description="Not printed: one more fact in the same style, which you left out, with a figure if possible.",
    )


class Overview(Sentences):
    # Two sections may each hold one side of a disagreement, so whoever sees all the evidence looks too.
    conflicts: list[list[str]] = Field(
        [],
        description="Groups of ids, not marked already, that give different figures or facts for the very same thing.",
    )


def write(step: Step) -> Output:
    evidence = _evidence(step)
    exhibits = {line.id: line for line in evidence.exhibits}
    if not exhibits:
        return draft_output(step.name, Draft([], {}))
    spare = None
    if step.run.spec.options.quotes_only:
        claims = [quotation(line) for line in digest.write(step, _brief(step), evidence)]
        claims += [replace(label, state="quoted", fault="") for label in _labels(step, evidence, exhibits)]
    else:
        reply = (
            fit_evidence_to_window(step)
            .with_context(language_instruction(step, _length(step)))
            .ask_structured(Sentences if step.item else Overview)
        )
        spare = reply.spare.claim(exhibits) if reply.spare else None
        noticed = [ids for ids in getattr(reply, "conflicts", []) if len(set(ids)) > 1 and set(ids) <= exhibits.keys()]
        claims = [sentence.claim(exhibits) for sentence in reply.sentences if sentence.text.strip()]
        claims += _labels(step, replace(evidence, conflicts=[*evidence.conflicts, *noticed]), exhibits)
    draft = Draft(claims, exhibits, spare=spare)
    return draft_output(step.name, draft if step.run.spec.loop_of(step.task_name) else without_faults(draft))


def draft_output(name: str, draft: Draft) -> Output:
    lines = [f"{claim.text} [{', '.join(claim.cites)}]" for claim in draft.claims if claim.is_sentence]
    return Output(name, "\n".join(lines) or "Nothing was written.", draft, draft.unresolved)


def _brief(step: Step) -> SectionPlan | None:
    return SectionPlan(one_line(step.item), step.item, [], []) if isinstance(step.item, str) else step.item


def _evidence(step: Step) -> Evidence:
    """All that the context holds. A task that reworks another's sentences, as a translator does, inherits theirs."""
    parts = [output.data for output in step.context if isinstance(output.data, Evidence)]
    parts = parts or [
        Evidence(
            list(output.data.exhibits.values()),
            [claim.cites for claim in output.data.claims if claim.role == "conflict"],
            [claim.text for claim in output.data.claims if claim.role == "gap"],
        )
        for output in step.context
        if isinstance(output.data, Draft)
    ]
    return Evidence(
        list({line.id: line for part in parts for line in part.exhibits}.values()),
        [ids for part in parts for ids in part.conflicts],
        list(dict.fromkeys(question for part in parts for question in part.missing)),
    )


def _labels(step: Step, evidence: Evidence, exhibits: dict[str, EvidenceLine]) -> list[Claim]:
    """The heading, open questions and disagreements. They are a model's word too, so they go to the reviewer."""
    labels = []
    if brief := _brief(step):
        labels.append(check_claim(Claim(brief.heading, list(exhibits), "heading"), exhibits))
    # What one section's evidence leaves open, another's may answer. So a task that sees all of it has the last word.
    overview = any(task.output == "sentences" and not task.for_each for task in step.run.spec.tasks.values())
    if not (brief and overview):
        groups = {frozenset(exhibits[id].quote.text for id in ids): ids for ids in evidence.conflicts}
        labels += [Claim("", ids, "conflict") for ids in groups.values()]
        known = [step.run.spec.question, *cited_texts(list(exhibits.values()))]
        gaps = [
            text
            for text in evidence.missing
            if not (unsupported_figures(text, known) or find_misquotation(text, known))
        ]
        labels += [Claim(text, [], "gap") for text in gaps]
    return labels


def _length(step: Step) -> str:
    answer = min(words_wanted(step) * ANSWER_SHARE, LONGEST_ANSWER)
    words = (words_wanted(step) - answer) / step.count if step.item else answer
    return f"Aim for about {max(20, round(words, -1)):.0f} words."
