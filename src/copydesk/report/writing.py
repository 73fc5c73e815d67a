"""`output: sentences`: the writer returns sentences that cite ids, and code checks each one at once."""

from dataclasses import replace
from typing import Annotated

from pydantic import BaseModel, Field, create_model

from copydesk.agents.turn import Output
from copydesk.config.spec import ReviewLoop, Spec
from copydesk.engine.bounds import Bounds, turn_calls, up_to
from copydesk.engine.output_type import Brief, Change, OutputType, Review
from copydesk.engine.reply_schema import at_most
from copydesk.engine.step import Step
from copydesk.errors import UnusableReply
from copydesk.factcheck.checks import check_claim, cited_texts, find_misquotation
from copydesk.factcheck.claim_review import TRIES
from copydesk.factcheck.claims import Claim, Draft
from copydesk.factcheck.evidence import Evidence, EvidenceLine, ListedRow, fit_evidence_to_window
from copydesk.factcheck.figures.check import unsupported_figures
from copydesk.factcheck.quotations import quote_best, without_faults
from copydesk.report.prompts import PROMPTS
from copydesk.report.revision import INLINE_IDS, LONGEST_SENTENCE, Written, review_draft, revise_draft
from copydesk.report.sections import SectionPlan
from copydesk.report.settings import ReportSettings
from copydesk.runs.step_name import StepName
from copydesk.text import numbered, one_line

SHORT_REPORT = 100  # words
ANSWER_SHARE, LONGEST_ANSWER = 0.2, 140  # words: however long the report, its opening is a few sentences


class Sentences(BaseModel):
    sentences: list[Written]
    spare: Written | None = Field(
        None,
        description="Not printed: one more fact in the same style, which you left out, close to its lines' own words.",
    )
    twin: str = Field(
        "",
        description="Not printed; it tests the reviewer. The text of `spare`, changed so that its lines plainly "
        "contradict it: swap two names, or cause and effect, take another column's figure, reverse a direction or "
        "negate it. It reads as naturally, and has no figure, and if possible no word, that those lines lack.",
        json_schema_extra=at_most(characters=LONGEST_SENTENCE),
    )


class Overview(Sentences):
    # Two sections may each hold one side of a disagreement, so whoever sees all the evidence looks too.
    conflicts: list[Annotated[list[str], Field(json_schema_extra=at_most(items=6))]] = Field(
        [],
        description="Groups of ids, not marked already, that give different figures or facts for the very same thing.",
        json_schema_extra=at_most(items=4),
    )


class SentencesOutput(OutputType):
    is_handed_over = False

    def __init__(self, settings: ReportSettings) -> None:
        self._settings = settings

    def produce(self, step: Step) -> Output:
        if step.task_name == self._settings.opening and self._is_short(step):
            return _draft_output(step.name, Draft([], {}))
        evidence = _gather_evidence(step.context)
        draft = self._write(step, evidence) if evidence.lines else Draft([], {})
        draft = replace(draft, coverage=evidence.coverage, seen=evidence.seen, is_whole_report=self._is_short(step))
        draft = replace(
            draft, language=evidence.language, failure=draft.failure or (evidence.failure if step.item else None)
        )
        if getattr(step.item, "is_fixed", False):
            draft = replace(draft, fixed_heading=step.item.heading)
        is_final = step.task_name not in self._settings.reviewed_tasks
        return _draft_output(step.name, without_faults(draft) if is_final else draft)

    def review(self, step: Step, draft: Output, loop: ReviewLoop, first: bool) -> Review:
        return review_draft(step, draft, loop, first)

    def revise(self, step: Step, draft: Output, review: Review) -> tuple[Output, list[Change]]:
        question = self._settings.question
        if step.task_name == self._settings.opening:  # its loop names no task to revise it
            step = step.with_task(**self._correcting_task()).with_context(Output("the user's question", question))
        asked = fit_evidence_to_window(step).with_context(self._settings.language_instruction())
        revised, changes = revise_draft(asked, review, question)
        return _draft_output(draft.name, revised), changes

    def finalize(self, draft: Output, review: Review) -> Output:
        return _draft_output(draft.name, without_faults(review.data.draft))

    def review_calls(self, spec: Spec, task_name: str) -> Bounds:
        return up_to(TRIES) * turn_calls(spec, task_name)

    def is_skipped(self, task_name: str, items: int) -> bool:
        return task_name == self._settings.opening and items == 1 and not self._settings.is_digest

    def manager_calls(self, spec: Spec, task_name: str) -> Bounds:
        loop = spec.loop_of(task_name)
        if loop is None:
            return Bounds(0, 0)
        one_round = self.review_calls(spec, loop.review) + turn_calls(spec, task_name)
        return Bounds(0, spec.crew.max_delegations * ((loop.max_revisions + 1) * one_round.most + 1) + 2)

    def brief_manager(self, step: Step, output: Output) -> Brief | None:
        draft: Draft = output.data
        points = [*draft.unresolved, *(f"Removed: “{claim.text}” {claim.fault}" for claim in draft.removed)]
        has_prose = any(claim.state != "quoted" for claim in draft.claims if claim.is_sentence)
        is_thin = draft.unresolved or (draft.removed and not has_prose)
        return Brief(PROMPTS["after_writing"].format(points=numbered(points)), [step.agent]) if is_thin else None

    def _correcting_task(self) -> dict[str, str]:
        """The words with which the crew has its sections corrected, or else our own."""
        if task := self._settings.reviser:
            return {"description": task.description, "expected_output": task.expected_output}
        return {"description": PROMPTS["correct"], "expected_output": PROMPTS["correct_result"]}

    def _is_short(self, step: Step) -> bool:
        """Whether the outline has one section, which is then the whole report: an opening would only say it again."""
        if self._settings.is_digest or not self._settings.opening:
            return False
        if step.task_name == self._settings.opening:
            return {StepName(each.name).item for each in step.context if isinstance(each.data, Evidence)} == {1}
        return isinstance(step.item, SectionPlan) and step.count == 1

    def _write(self, step: Step, evidence: Evidence) -> Draft:
        lines, question = {line.id: line for line in evidence.lines}, self._settings.question
        told = [Output("coverage", PROMPTS["coverage"]), self._settings.language_instruction(self._length(step))]
        sees_all = not step.item or self._is_short(step)
        most = self._words(step) // 12 + 4 + (len(lines) if step.item else 0)  # a list may need one for each line
        shape = create_model(
            "Sentences",
            __base__=Overview if sees_all else Sentences,
            sentences=(list[Written], Field(json_schema_extra=at_most(items=most))),
        )
        try:
            asked = fit_evidence_to_window(step).with_context(*told)
            reply = asked.ask_structured(shape, choices={"cites": lines, "conflicts": lines})
        except UnusableReply as error:
            step.note(f"Its evidence is quoted instead. {error}")
            quotations = quote_best(evidence.lines, self._words(step))
            return Draft(quotations, lines, quotes_only=True, failure="writing", is_final=True)
        noticed = [ids for ids in getattr(reply, "conflicts", []) if len(set(ids)) > 1 and set(ids) <= lines.keys()]
        claims = [sentence.to_claim(lines, question) for sentence in reply.sentences if sentence.text.strip()]
        lists_rows = step.task_name != self._settings.opening
        if lists_rows:
            claims += [_row_claim(row, lines, question) for row in evidence.rows if row.is_printed]
        claims += self._labels(step, replace(evidence, conflicts=[*evidence.conflicts, *noticed]))
        spare = reply.spare.to_claim(lines, question) if reply.spare else None
        twin, selected = INLINE_IDS.sub("", reply.twin), evidence.selected_rows if lists_rows else 0
        return Draft(claims, lines, spare=spare, twin=twin, selected_rows=selected)

    def _labels(self, step: Step, evidence: Evidence) -> list[Claim]:
        """The heading, open questions and disagreements. They are a model's word too, so they go to the reviewer."""
        lines = {line.id: line for line in evidence.lines}
        labels = []
        is_section = bool(step.item) and not self._is_short(step)
        if is_section:
            heading = step.item.heading if isinstance(step.item, SectionPlan) else one_line(str(step.item))
            labels.append(check_claim(Claim(heading, list(lines), "heading"), lines, question=self._settings.question))
        # What one section's evidence leaves open, another's may answer. So a task that sees all of it decides.
        if not (is_section and self._settings.has_overview):
            groups = {frozenset(lines[id].quote.text for id in ids): ids for ids in evidence.conflicts}
            labels += [Claim("", ids, "conflict") for ids in groups.values()]
            known = [self._settings.question, *cited_texts(evidence.lines)]
            for question in evidence.missing:
                if not (unsupported_figures(question, known) or find_misquotation(question, known)):
                    labels.append(Claim(question, [], "gap"))
        return labels

    def _length(self, step: Step) -> str:
        if self._is_short(step):
            or_fewer = "" if self._settings.is_length_asked else ", or fewer"
            return PROMPTS["only_section"].format(words=self._words(step), or_fewer=or_fewer)
        return f"Aim for about {self._words(step)} words."

    def _words(self, step: Step) -> int:
        if self._is_short(step):
            return self._settings.words if self._settings.is_length_asked else SHORT_REPORT
        answer = min(self._settings.words * ANSWER_SHARE, LONGEST_ANSWER)
        share = (self._settings.words - answer) / step.count if step.item else answer
        return max(20, int(round(share, -1)))


def _row_claim(row: ListedRow, lines: dict[str, EvidenceLine], question: str) -> Claim:
    """A row of the table of documents. Code checks its values, and the reviewer that they fit their headers."""
    values = Claim("; ".join(value for _, value in row.cells), row.cites, working=row.working)
    checked = check_claim(values, lines, question=question)
    return Claim(str(row), row.cites, "row", checked.working, fault=checked.fault, doubts=checked.doubts)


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
            coverage=output.data.coverage,
            language=output.data.language,
        )
        for output in context
        if isinstance(output.data, Draft)
    ]
    return Evidence(
        list({line.id: line for part in parts for line in part.lines}.values()),
        [ids for part in parts for ids in part.conflicts],
        list(dict.fromkeys(question for part in parts for question in part.missing)),
        [row for part in parts for row in part.rows],
        list(dict.fromkeys(coverage for part in parts for coverage in part.coverage)),
        frozenset(file for part in parts for file in part.seen),
        selected_rows=sum(part.selected_rows for part in parts),
        title=next((part.title for part in parts if part.title), ""),
        language=next((part.language for part in parts if part.language), ""),
        failure=next((part.failure for part in parts if part.failure), None),
    )
