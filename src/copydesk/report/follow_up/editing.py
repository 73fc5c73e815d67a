"""`revise`: turns the planner's edits into jobs. A section that none touches is kept, unless its evidence is gone."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from copydesk.engine.step import Step
from copydesk.factcheck.claims import Claim, Draft
from copydesk.factcheck.evidence import SHOWN_ROWS, Evidence, EvidenceLine
from copydesk.language import language_name
from copydesk.report.content import Report, Section
from copydesk.report.finder import Finder
from copydesk.report.follow_up.background import cut, show_section
from copydesk.report.follow_up.edits import (
    START,
    Edits,
    NewSection,
    SectionEdit,
    count_words,
    name_open_points,
    number_sections,
)
from copydesk.report.follow_up.jobs import FollowUpPlan, Job, read_language, write_note
from copydesk.report.follow_up.prompts import PROMPTS
from copydesk.report.restore import restore_draft, restore_open_points
from copydesk.text import one_line

FEWEST_WORDS, USUAL_WORDS, MOST_WORDS = 10, 150, 3000
LONGEST_QUERY = 1000  # characters
BORROWED_LINES = 8
CLOSEST_PASSAGES = 5  # a changed file bears on a section if it has one of these


@dataclass(frozen=True)
class Editing:
    step: Step
    finder: Finder
    report: Report
    lines: Sequence[EvidenceLine]  # those that it cited and that still stand
    changed_files: Collection[str]  # for a refresh: those that any section may have to take in
    request: str
    edits: Edits

    @property
    def language(self) -> str:
        return read_language(self.edits.translate_to) or self.report.language

    def plan(self) -> FollowUpPlan:
        edits, sections = self.edits, number_sections(self.report)
        # An opening has no heading, and anywhere else it would read as part of the section above it.
        order = sorted(dict.fromkeys([*edits.order, *sections]), key=lambda number: bool(sections[number].heading))
        first = order[0] if order and not sections[order[0]].heading else START
        parts: list[Draft | Job] = []
        for number in [START, *order]:
            if number != START and edits.of(number).action != "drop":
                parts.append(self._edit(sections[number], edits.of(number)))
            parts += [self._add(new) for new in edits.added if (first if new.after == START else new.after) == number]
        title, new_title = self._choose_label(self.report.title, edits.new_title)
        if edits.translates(self.report):
            parts = _with_open_questions(parts, missing=list(map(one_line, edits.open_questions)))
        if new_title:
            parts = self._with_title(parts, new_title)
        return FollowUpPlan(parts, self.language, title, self._keep_open_points(parts))

    def _edit(self, section: Section, edit: SectionEdit) -> Draft | Job:
        before, lost = self._as_of_today(restore_draft(self.report, section))
        heading, new_heading = self._choose_label(section.heading, edit.new_heading)
        before, is_asked = replace(before, fixed_heading=heading), edit.action == "rewrite"
        changes, questions = ([one_line(edit.change)], [one_line(edit.look_for)]) if is_asked else ([], [])
        if is_update := bool(lost) or self._may_have_news(section):
            self.step.record(write_note(self.language, "updated", section.heading))
            said = cut(" ".join(claim.text for claim in lost) or show_section(section), LONGEST_QUERY)
            changes.append(PROMPTS["update"])
            questions.append(PROMPTS["update_question"].format(subject=self._subject(section), lost=said))
        if self.edits.translates(self.report):
            if before.evidence or changes:
                changes.append(PROMPTS["translate"].format(language=language_name(self.language)))
            elif before.claims:
                self.step.record(write_note(self.language, "not_translated", section.heading))
        if not changes:
            return self._check_label(before, new_heading=new_heading) if new_heading else before
        words = (is_asked and edit.words) or count_words(section) or USUAL_WORDS
        may_grow = is_asked and words >= count_words(section)
        shown = _without_late_rows(before)
        known = _with_neighbours(shown) if may_grow else list(shown.evidence.values())
        question = " ".join(filter(None, questions))
        return self._make_job(
            new_heading or heading or self.report.question,
            question or self._subject(section),
            words,
            before=before,
            known=Evidence(known, coverage=before.coverage),
            research="unplanned" if question or not known else "none",
            instruction=PROMPTS["rewrite"].format(request=self.request, change=" ".join(changes)),
            is_update=is_update,
            keeps_length=not (is_asked or is_update),
            new_heading=new_heading,
        )

    def _add(self, section: NewSection) -> Job:
        heading, new_heading = self._choose_label("", section.heading)
        return self._make_job(
            heading or new_heading,
            one_line(section.question) or heading or new_heading,
            section.words or USUAL_WORDS,
            before=Draft([], {}, fixed_heading=heading),
            research="unplanned",
            instruction=PROMPTS["add"].format(request=self.request),
            new_heading=new_heading,
            is_new=True,
        )

    def _keep_open_points(self, parts: list[Draft | Job]) -> Draft:
        """Without those that are settled, and a disagreement that only the dropped sections drew on."""
        points = restore_open_points(self.report)
        sections = (restore_draft(self.report, section) for section in self.report.sections)
        kept = {id for part in parts for id in (part.before if isinstance(part, Job) else part).evidence}
        dropped = {id for section in sections for id in section.evidence} - kept
        claims = [
            claim
            for name, claim in zip(name_open_points(self.report), points.claims, strict=True)
            if name not in self.edits.settled and (dropped.isdisjoint(claim.cites) or kept.intersection(claim.cites))
        ]
        return self._as_of_today(replace(points, claims=claims))[0]

    def _with_title(self, parts: list[Draft | Job], title: str) -> list[Draft | Job]:
        """Has the title checked with the first section, which is the opening if there is one."""
        first = (part if isinstance(part, Job) else self._check_label(part) for part in parts[:1])
        return [*(job.model_copy(update={"new_title": title}) for job in first), *parts[1:]]

    def _check_label(self, section: Draft, new_heading: str = "") -> Job:
        """A job that leaves the text alone. A section with no evidence borrows some, to test the reviewer with."""
        known = Evidence(list(section.evidence.values() or self.lines[:BORROWED_LINES]))
        heading = new_heading or section.fixed_heading or self.report.question
        return self._make_job(heading, self.report.question, 0, before=section, known=known, new_heading=new_heading)

    def _make_job(self, heading: str, question: str, words: int, **more: Any) -> Job:
        others = "; ".join(each.heading for each in self.report.sections if each.heading not in ("", heading))
        return Job(
            heading=heading,
            question=question,
            queries=[],
            others=others if more.get("is_new") else "",
            language=self.language,
            is_translated=self.edits.translates(self.report),
            words=max(FEWEST_WORDS, min(words, MOST_WORDS)),
            **more,
        )

    def _choose_label(self, old: str, wanted: str) -> tuple[str, str]:
        """The heading or title that needs no check, and the one that does. The user's own words need none."""
        wanted = one_line(wanted)
        if wanted in ("", old):
            return old, ""
        return (wanted, "") if wanted.casefold() in self.request.casefold() else (old, wanted)

    def _subject(self, section: Section) -> str:
        return f"{section.heading} ({self.report.question})" if section.heading else self.report.question

    def _as_of_today(self, draft: Draft) -> tuple[Draft, list[Claim]]:
        """The draft on the lines that still stand, and the claims that it loses."""
        evidence = {line.id: line for line in self.lines if line.id in draft.evidence}
        lost = [claim for claim in draft.claims if not evidence.keys() >= set(claim.cites)]
        kept = [claim for claim in draft.claims if evidence.keys() >= set(claim.cites)]
        return replace(draft, claims=kept, evidence=evidence), lost

    def _may_have_news(self, section: Section) -> bool:
        if not self.changed_files:
            return False
        query = cut(f"{section.heading} {show_section(section)}", LONGEST_QUERY)
        return any(
            each.file in self.changed_files for each in self.finder.searcher.search(self.step, query, CLOSEST_PASSAGES)
        )


def _without_late_rows(draft: Draft) -> Draft:
    """The draft as its first writer saw it: without a long list's later rows and their lines."""
    listed = [at for at, claim in enumerate(draft.claims) if claim.table and claim.table.is_listed]
    late = set(listed[SHOWN_ROWS:])
    claims = [claim for at, claim in enumerate(draft.claims) if at not in late]
    cited = {id for claim in claims for id in claim.cites}
    return replace(draft, claims=claims, evidence={id: line for id, line in draft.evidence.items() if id in cited})


def _with_neighbours(draft: Draft) -> list[EvidenceLine]:
    """The cited lines, and then the rest of their passages, such as a table's other rows."""
    cited = {(line.passage, line.quote.start) for line in draft.evidence.values()}
    passages = dict.fromkeys(line.passage for line in draft.evidence.values())
    rest = [(passage, line) for passage in passages for line in passage.lines() if (passage, line.start) not in cited]
    return [*draft.evidence.values(), *(EvidenceLine(f"N{n}", *line) for n, line in enumerate(rest, 1))]


def _with_open_questions(parts: list[Draft | Job], missing: list[str]) -> list[Draft | Job]:
    """Has the translated open questions checked with the first section that is written."""
    first = next((part for part in parts if isinstance(part, Job) and part.instruction), None)
    return [
        first.model_copy(update={"known": replace(first.known, missing=missing)}) if first and part is first else part
        for part in parts
    ]
