"""Puts the sections that were written among those that were kept. A job that fails leaves its section as it was."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from copydesk.factcheck.claims import Claim, Draft
from copydesk.report.follow_up.jobs import FollowUpPlan, Job, without_labels, write_note
from copydesk.runs.events import Note


@dataclass
class Spliced:
    drafts: list[Draft] = field(default_factory=list)  # in the report's order, and last its open points
    title: str = ""
    is_rewritten: bool = False  # some job's text has taken the place of the earlier
    has_new_questions: bool = False  # and its translated open questions that of the earlier ones
    notes: list[Note] = field(default_factory=list)  # what could not be done


def splice(plan: FollowUpPlan, written: Mapping[int, Draft]) -> Spliced:
    """`written` holds the finished jobs' drafts, by their numbers from 1."""
    spliced, number = Spliced(title=plan.title), 0
    for part in plan.parts:
        number += isinstance(part, Job)
        if isinstance(part, Draft):
            spliced.drafts.append(part)
        elif number in written:
            _add_result(spliced, part, written[number])
        elif not part.is_new:
            spliced.drafts.append(part.before)
    points = [claim for claim in plan.open_points.claims if claim.role != "gap" or not spliced.has_new_questions]
    spliced.drafts.append(replace(plan.open_points, claims=points))
    return spliced


def _add_result(spliced: Spliced, job: Job, draft: Draft) -> None:
    def note(kind: str, name: str) -> None:
        spliced.notes.append(write_note(job.language, kind, name))

    heading, title = _find_label(draft, "heading"), _find_label(draft, "title")
    spliced.title = title or spliced.title
    if job.new_title and not title and job.before.claims:  # an answer can do without the title that nobody asked for
        note("label_failed", job.new_title)
    result = replace(draft, claims=without_labels(draft))
    if not job.instruction:
        result = job.before
    elif _has_prose(draft) or not _has_text(job.before):
        spliced.is_rewritten = True
        spliced.has_new_questions |= bool(job.known.missing)
    else:
        note("not_rewritten", job.before.fixed_heading)
        result = replace(job.before, removed=draft.removed)
    if job.is_new and not _has_text(result):
        note("not_added", job.heading)
        spliced.drafts.append(replace(result, failure=None))
        return
    if job.new_heading and not heading:
        note("label_failed", job.new_heading)
    # With no heading, an opening stays so, and a new section is named after its source.
    heading = heading or job.before.fixed_heading
    spliced.drafts.append(replace(result, fixed_heading=heading, is_whole_report=not job.is_new))


def _find_label(draft: Draft, role: str) -> str:
    return next((claim.text for claim in draft.claims if claim.role == role and not claim.fault), "")


def _has_text(draft: Draft) -> bool:
    return any(claim.is_sentence for claim in draft.claims)


def _has_prose(draft: Draft) -> bool:
    """Whether any of the writer's own text is left, as against quotations that code put in its place."""

    def is_own(claim: Claim) -> bool:
        is_listed = claim.table and claim.table.is_listed
        return claim.is_sentence and not is_listed and (claim.is_reviewed or claim.pending or not draft.removed)

    return not draft.quotes_only and any(map(is_own, draft.claims))
