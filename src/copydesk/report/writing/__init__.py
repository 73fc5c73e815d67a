"""`output: sentences`: the writer returns sentences that cite ids, and code checks each one at once."""

from dataclasses import replace

from copydesk.agents.turn import Output
from copydesk.config.entries import ReviewLoop
from copydesk.config.spec import Spec
from copydesk.engine.bounds import Bounds, turn_calls, up_to
from copydesk.engine.output_type import Brief, Change, OutputType, Review
from copydesk.engine.step import Step
from copydesk.errors import UnusableReply
from copydesk.factcheck.checks import Checker, cited_texts, find_misquotation
from copydesk.factcheck.claim_review import TRIES
from copydesk.factcheck.claims import Claim, Draft
from copydesk.factcheck.evidence import Evidence, fit_evidence_to_window
from copydesk.factcheck.figures.check import unsupported_figures
from copydesk.factcheck.quotations import quote_best, without_faults
from copydesk.factcheck.shortening import check_shortening
from copydesk.llm.catalog import model_info
from copydesk.report.sections import SectionPlan
from copydesk.report.settings import ReportSettings
from copydesk.report.writing.drafts import draft_output as draft_output
from copydesk.report.writing.drafts import gather_evidence
from copydesk.report.writing.drafts import show_draft as show_draft
from copydesk.report.writing.prompts import PROMPTS, tell_numbers
from copydesk.report.writing.reading import INLINE_IDS, read_listed_rows, read_reply, read_sentence
from copydesk.report.writing.replies import Sentences, Written, shape_sentences
from copydesk.report.writing.revision import review_draft, revise_draft
from copydesk.report.writing.single_sentences import (
    MOST_ENTRIES,
    MOST_SENTENCES,
    add_antecedent,
    choose_groups,
    quote_instead,
    write_singly,
)
from copydesk.runs.step_name import StepName
from copydesk.text import numbered, one_line

ROOM_FOR_TABLES = 3500  # tokens: in a smaller prompt their schema would crowd out the evidence
SHORT_REPORT = 100  # words
ANSWER_SHARE, LONGEST_ANSWER = 0.2, 140  # words: however long the report, its opening is a few sentences


class SentencesOutput(OutputType):
    is_handed_over = False

    def __init__(self, settings: ReportSettings) -> None:
        self._settings = settings

    def produce(self, step: Step) -> Output:
        if step.task_name == self._settings.opening and self._is_short(step):
            return draft_output(step.name, Draft([], {}))
        evidence = gather_evidence(step.context)
        evidence = replace(evidence, language=evidence.language or self._settings.language)
        if self._writes_singly(step):
            evidence = replace(evidence, lines=list(map(add_antecedent, evidence.lines)))
        draft = self._write(step, evidence) if evidence.lines else Draft(self._heading_of_failure(step, evidence), {})
        draft = replace(
            draft,
            coverage=evidence.coverage,
            seen=evidence.seen,
            is_whole_report=self._is_short(step),
            language=evidence.language,
            fixed_heading=_fixed_heading(step),
            failure=draft.failure or (evidence.failure if step.item else None),
        )
        is_final = step.task_name not in self._settings.reviewed_tasks
        return draft_output(step.name, without_faults(draft) if is_final else draft)

    def review(self, step: Step, draft: Output, loop: ReviewLoop, first: bool) -> Review:
        told = [PROMPTS["review_opening"]] if StepName(draft.name).task == self._settings.opening else []
        told += [PROMPTS["review_chart"]] if any(c.table and c.table.chart for c in draft.data.claims) else []
        if told and loop.criteria:
            step = step.with_context(Output("the draft's place", " ".join(told)))
        return review_draft(step, draft, loop, first, self._settings.concurrency)

    def revise(self, step: Step, draft: Output, review: Review) -> tuple[Output, list[Change]]:
        if step.has_small_model():
            revised, changes = quote_instead(review.data.draft)
            return draft_output(draft.name, revised), changes
        question = self._settings.question
        if step.task_name == self._settings.opening:  # its loop names no task to revise it
            step = step.with_task(**self._correcting_task()).with_context(Output("the user's question", question))
        asked = fit_evidence_to_window(step).with_context(self._tell_language(draft.data.language))
        revised, changes = revise_draft(asked, review, question)
        return draft_output(draft.name, revised), changes

    def finalize(self, draft: Output, review: Review) -> Output:
        return draft_output(draft.name, without_faults(review.data.draft))

    def calls(self, spec: Spec, task_name: str, is_revision: bool) -> Bounds:
        if _has_small_model(spec, task_name):
            return Bounds(0, 0) if is_revision else up_to(MOST_SENTENCES)
        return turn_calls(spec, task_name)

    def review_calls(self, spec: Spec, task_name: str) -> Bounds:
        if _has_small_model(spec, task_name):
            return up_to(TRIES) + up_to(MOST_ENTRIES)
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
        lines = {line.id: line for line in evidence.lines}
        checker = Checker(lines, self._settings.question, evidence.language)
        lists_rows = step.task_name != self._settings.opening
        rows = [row for row in evidence.rows if row.is_printed and lists_rows]
        draft = Draft([], lines, selected_rows=evidence.selected_rows if lists_rows else 0)
        try:
            reply = (
                self._ask_singly(step, evidence) if self._writes_singly(step) else self._ask(step, evidence, bool(rows))
            )
        except UnusableReply as error:
            step.note(f"Its evidence is {'listed' if rows else 'quoted'} instead. {error}")
            if not rows:
                quotations = quote_best(evidence.lines, self._words(step))
                return replace(draft, claims=quotations, quotes_only=True, failure="writing", is_final=True)
            reply = Sentences(sentences=[])
        noticed = [ids for ids in getattr(reply, "conflicts", []) if len(set(ids)) > 1 and set(ids) <= lines.keys()]
        claims = read_reply(reply.sentences, reply.tables, checker)
        if self._writes_singly(step):
            claims = [check_shortening(claim, lines) for claim in claims]
        claims += read_listed_rows(rows, getattr(reply, "chart_of_printed_rows", None), checker)
        claims += self._labels(step, replace(evidence, conflicts=[*evidence.conflicts, *noticed]))
        if evidence.title and self._has_title(step):
            claims.append(checker.check(Claim(one_line(evidence.title), list(lines), "title")))
        if not reply.spare:
            return replace(draft, claims=claims)
        spare = read_sentence(Written(cites=reply.spare.cites, text=reply.spare.text), checker)
        return replace(draft, claims=claims, spare=spare, twin=INLINE_IDS.sub("", reply.spare.twin))

    def _ask(self, step: Step, evidence: Evidence, has_listed_rows: bool) -> Sentences:
        asked, shape = self._prepare(step, evidence, has_listed_rows)
        ids = [line.id for line in evidence.shown_lines]
        return asked.ask_structured(shape, choices={"cites": ids, "conflicts": ids})

    def _prepare(self, step: Step, evidence: Evidence, has_listed_rows: bool = False) -> tuple[Step, type[Sentences]]:
        """The writer's prompt, and the shape of its reply."""
        is_opening = step.task_name == self._settings.opening
        has_tables = step.prompt_room() >= ROOM_FOR_TABLES
        applies = {
            "coverage": bool(evidence.coverage),
            "partial": not all(each.is_complete for each in evidence.coverage),
            "amendments": len({line.passage.file for line in evidence.lines}) > 1,
            "lists": True,
            "tables": has_tables,
            "opening_tables": has_tables and is_opening,
        }
        told = [
            Output("form", " ".join(PROMPTS[key] for key in applies if applies[key])),
            self._tell_language(evidence.language, self._length(step)),
        ]
        most = self._words(step) // 12 + 4 + (0 if is_opening else len(evidence.shown_lines))  # for a list
        shape = shape_sentences(
            most,
            sees_all=not step.item or self._is_short(step),
            has_tables=has_tables,
            has_listed_rows=has_listed_rows,
            is_reviewed=self._wants_spare(step),
        )
        return fit_evidence_to_window(step.with_context(*told)), shape

    def _wants_spare(self, step: Step) -> bool:
        return step.task_name in self._settings.reviewed_tasks

    def _writes_singly(self, step: Step) -> bool:
        """Whether a small model has the sections or the opening to write. A task that a user added keeps its words."""
        return step.task_name in (self._settings.section_writer, self._settings.opening) and step.has_small_model()

    def _ask_singly(self, step: Step, evidence: Evidence) -> Sentences:
        language, lines = evidence.language, {line.id: line for line in evidence.lines}
        if step.task_name == self._settings.opening:  # the best line of each section
            sections = ([lines[line.id] for line in o.data.lines] for o in step.context if isinstance(o.data, Evidence))
            best = (group[:1] for each in sections for group in choose_groups(each, 1, language))
            groups = list({group[0].quote: group for group in best}.values())
        else:
            listed = {id for row in evidence.rows if row.is_printed for id in row.cites}
            groups = choose_groups([lines[id] for id in lines if id not in listed], self._words(step), language)
        return write_singly(step, groups, language, self._tell_language(language))

    def _tell_language(self, language: str, length: str = "") -> Output:
        told = self._settings.language_instruction(length, language)
        return replace(told, text=f"{told.text} {tell_numbers(language)}".strip())

    def _heading_of_failure(self, step: Step, evidence: Evidence) -> list[Claim]:
        """A section whose research failed and found nothing must still be named, though no line can vouch for that."""
        if not (evidence.failure and isinstance(step.item, SectionPlan)) or self._is_short(step) or step.item.is_fixed:
            return []
        heading = step.item.heading
        return [] if unsupported_figures(heading, [self._settings.question]) else [Claim(heading, [], "heading")]

    def _has_title(self, step: Step) -> bool:
        """Whether the report's title is reviewed with this draft: the one that sees the most, or else the first."""
        if opening := self._settings.opening:
            return step.task_name == opening or self._is_short(step)
        return step.name.item in (None, 1)

    def _labels(self, step: Step, evidence: Evidence) -> list[Claim]:
        """The heading, open questions and disagreements. They are a model's word too, so they go to the reviewer."""
        lines = {line.id: line for line in evidence.lines}
        labels = []
        is_section = bool(step.item) and not self._is_short(step)
        if is_section and not _fixed_heading(step):
            heading = step.item.heading if isinstance(step.item, SectionPlan) else one_line(str(step.item))
            labels.append(Checker(lines, self._settings.question).check(Claim(heading, list(lines), "heading")))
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
        return f"Aim for about {self._words(step)} words, and put it in your own."

    def _words(self, step: Step) -> int:
        if self._is_short(step):
            return self._settings.words if self._settings.is_length_asked else SHORT_REPORT
        answer = min(self._settings.words * ANSWER_SHARE, LONGEST_ANSWER)
        share = (self._settings.words - answer) / step.count if step.item else answer
        return max(20, int(round(share, -1)))


def _has_small_model(spec: Spec, task_name: str) -> bool:
    return any(model_info(spec, str(spec.agents[agent].llm)).is_small for agent in spec.agents_for(task_name))


def _fixed_heading(step: Step) -> str:
    return step.item.heading if isinstance(step.item, SectionPlan) and step.item.is_fixed else ""
