"""`output: sentences`: the writer returns sentences that cite ids, and code checks each one at once."""

from dataclasses import replace

from pydantic import BaseModel, Field

from copydesk.agents.turn import Output
from copydesk.config.spec import ReviewLoop, Spec
from copydesk.engine.bounds import Bounds, turn_calls, up_to
from copydesk.engine.output_type import Change, OutputType, Review
from copydesk.engine.step import Step
from copydesk.factcheck.checks import check_claim, cited_texts, find_misquotation, without_faults
from copydesk.factcheck.claim_review import TRIES
from copydesk.factcheck.claims import Claim, Draft
from copydesk.factcheck.evidence import Evidence, fit_evidence_to_window
from copydesk.factcheck.figures import unsupported_figures
from copydesk.report.revision import Written, review_draft, revise_draft
from copydesk.report.sections import SectionPlan
from copydesk.report.settings import ReportSettings
from copydesk.text import one_line

ANSWER_SHARE, LONGEST_ANSWER = 0.2, 140  # words: however long the report, its opening is a few sentences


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


class SentencesOutput(OutputType):
    def __init__(self, settings: ReportSettings) -> None:
        self._settings = settings

    def produce(self, step: Step) -> Output:
        evidence = _gather_evidence(step.context)
        draft = self._write(step, evidence) if evidence.lines else Draft([], {})
        is_final = step.task_name not in self._settings.reviewed_tasks
        return _draft_output(step.name, without_faults(draft) if is_final else draft)

    def review(self, step: Step, draft: Output, loop: ReviewLoop, first: bool) -> Review:
        return review_draft(step, draft, loop, first)

    def revise(self, step: Step, draft: Output, review: Review) -> tuple[Output, list[Change]]:
        asked = fit_evidence_to_window(step).with_context(self._settings.language_instruction())
        revised, changes = revise_draft(asked, review)
        return _draft_output(draft.name, revised), changes

    def finalize(self, draft: Output, review: Review) -> Output:
        return _draft_output(draft.name, without_faults(review.data.draft))

    def review_calls(self, spec: Spec, task_name: str) -> Bounds:
        return up_to(TRIES) * turn_calls(spec, task_name)

    def _write(self, step: Step, evidence: Evidence) -> Draft:
        lines = {line.id: line for line in evidence.lines}
        asked = fit_evidence_to_window(step).with_context(self._settings.language_instruction(self._length(step)))
        reply = asked.ask_structured(Sentences if step.item else Overview)
        noticed = [ids for ids in getattr(reply, "conflicts", []) if len(set(ids)) > 1 and set(ids) <= lines.keys()]
        claims = [sentence.to_claim(lines) for sentence in reply.sentences if sentence.text.strip()]
        claims += self._labels(step, replace(evidence, conflicts=[*evidence.conflicts, *noticed]))
        return Draft(claims, lines, decoy_source=reply.spare.to_claim(lines) if reply.spare else None)

    def _labels(self, step: Step, evidence: Evidence) -> list[Claim]:
        """The heading, open questions and disagreements. They are a model's word too, so they go to the reviewer."""
        lines = {line.id: line for line in evidence.lines}
        labels = []
        if step.item:
            heading = step.item.heading if isinstance(step.item, SectionPlan) else one_line(step.item)
            labels.append(check_claim(Claim(heading, list(lines), "heading"), lines))
        # What one section's evidence leaves open, another's may answer. So a task that sees all of it decides.
        if not (step.item and self._settings.has_overview):
            groups = {frozenset(lines[id].quote.text for id in ids): ids for ids in evidence.conflicts}
            labels += [Claim("", ids, "conflict") for ids in groups.values()]
            known = [self._settings.question, *cited_texts(evidence.lines)]
            for question in evidence.missing:
                if not (unsupported_figures(question, known) or find_misquotation(question, known)):
                    labels.append(Claim(question, [], "gap"))
        return labels

    def _length(self, step: Step) -> str:
        answer = min(self._settings.words * ANSWER_SHARE, LONGEST_ANSWER)
        words = (self._settings.words - answer) / step.count if step.item else answer
        return f"Aim for about {max(20, round(words, -1)):.0f} words."


def _draft_output(name: str, draft: Draft) -> Output:
    lines = [f"{claim.text} [{', '.join(claim.cites)}]" for claim in draft.claims if claim.is_sentence]
    return Output(name, "\n".join(lines) or "Nothing was written.", draft, draft.unresolved)


def _gather_evidence(context: list[Output]) -> Evidence:
    """All that the context holds. A task that reworks another's sentences, as a translator does, inherits theirs."""
    parts = [output.data for output in context if isinstance(output.data, Evidence)]
    parts = parts or [
        Evidence(
            list(output.data.evidence.values()),
            [claim.cites for claim in output.data.claims if claim.role == "conflict"],
            [claim.text for claim in output.data.claims if claim.role == "gap"],
        )
        for output in context
        if isinstance(output.data, Draft)
    ]
    return Evidence(
        list({line.id: line for part in parts for line in part.lines}.values()),
        [ids for part in parts for ids in part.conflicts],
        list(dict.fromkeys(question for part in parts for question in part.missing)),
    )
