"""`output: report`: code puts the sections together and attaches the citations, so no source can be invented."""

from datetime import date
from pathlib import PurePosixPath

from copydesk.agents.turn import Output
from copydesk.factcheck.checks import Checker
from copydesk.factcheck.claims import Claim, Draft, group_tables
from copydesk.factcheck.figures.numerals import unnumbered
from copydesk.report.citations import Citations
from copydesk.report.content import Removed, Report, Section
from copydesk.report.printing import Printer, print_plain_text
from copydesk.report.repeats import drop_repeats
from copydesk.report.settings import ReportSettings
from copydesk.runs.step_name import StepName
from copydesk.search.library import Library


def assemble(outputs: list[Output], settings: ReportSettings, folder: Library | None) -> Report:
    drafts = [output.data for output in outputs if isinstance(output.data, Draft)]
    titles = (draft.title or _text_of("title", draft) for draft in drafts)
    report = Report(
        question=settings.question,
        title=next(filter(None, titles), ""),
        date=date.today().isoformat(),
        language=next((draft.language for draft in drafts if draft.language), None) or settings.language or "en",
        digest=settings.is_digest,
    )
    conflicts = [[d.evidence[id] for id in c.cites] for d in drafts for c in d.claims if c.role == "conflict"]
    citations = Citations(line for lines in conflicts for line in lines)
    _add_sections(report, outputs, settings, citations)
    drop_repeats(report)
    if report.has_text:
        numbers = (citations.cite(lines)[0] for lines in conflicts)
        report.disagreements = [list(each) for each in dict.fromkeys(map(tuple, numbers)) if len(each) > 1]
        report.not_found = list(dict.fromkeys(c.text for draft in drafts for c in draft.claims if c.role == "gap"))
    report.has_evidence = any(draft.evidence for draft in drafts)
    report.reviewed = not any(claim.pending for draft in drafts for claim in draft.claims)
    report.citations = citations.gather()
    report.coverage = list(dict.fromkeys(coverage for draft in drafts for coverage in draft.coverage))
    if folder:
        seen = {file for draft in drafts for file in draft.seen}
        cited = {citation.file for citation in report.citations}
        report.unused_files = [file for file in folder.files if file not in cited]
        report.seen_files = [file for file in report.unused_files if file in seen]
        report.unreadable_files = folder.unreadable
        report.omitted = folder.omitted
    return report


def _add_sections(report: Report, outputs: list[Output], settings: ReportSettings, citations: Citations) -> None:
    said: set[str] = set()
    rejected = {text for output in outputs if isinstance(output.data, Draft) for text in output.data.rejected}
    for output in outputs:
        name, draft = StepName(output.name), output.data
        added = settings.added_headings.get(name.task, "")
        if not isinstance(draft, Draft):
            if added:
                sentences, tables = print_plain_text(output.text)
                heading = f"{added} {name.item}" if name.item else added
                report.sections.append(Section(heading=heading, sentences=sentences, tables=tables))
            continue
        claims = list({claim.text: claim for claim in draft.claims if claim.is_sentence}.values())
        # What code quoted in one section, the reviewer may have rejected in another.
        claims = [
            c for c in claims if c.is_reviewed or not c.state or draft.evidence[c.cites[0]].quote.text not in rejected
        ]
        new = [part for part in group_tables(claims) if any(claim.text not in said for claim in part)]
        # Prose keeps a sentence that was said before, or a section could lose its point. Tables and digests needn't.
        parts = [part for part in group_tables(claims) if part in new or not (settings.is_digest or part[0].table)]
        said.update(claim.text for claim in claims)
        heading = draft.fixed_heading or added
        if not heading and name.item and not draft.is_whole_report:
            heading = _text_of("heading", draft) or _source_heading(claims, draft)
        if new or draft.fixed_heading or added or draft.failure:
            printer = Printer(Checker(draft.evidence, settings.question, report.language), citations)
            section = _print_section(heading, parts, draft, printer)
            section.unresolved = _unmet_criteria(draft.unresolved, settings.criteria)
            report.sections.append(section)
        report.removed += [
            Removed(section=heading, text=claim.text, reason=claim.fault, cause=claim.cause, detail=claim.detail)
            for claim in (*draft.removed, *(cell for row in claims for cell in row.failed_cells))
        ]


def _print_section(heading: str, parts: list[list[Claim]], draft: Draft, printer: Printer) -> Section:
    section = Section(
        heading=heading, sentences=[], quotes_only=draft.quotes_only, failure=draft.failure, coverage=draft.coverage
    )
    for part in parts:
        if head := part[0].table:
            section.tables.append(printer.print_table(head, part, len(section.sentences)))
        else:
            section.sentences.append(printer.print_sentence(part[0]))
    listed = sum(len(table.rows) for table in section.tables if table.is_listed)
    captions = {table.caption for table in section.tables if not table.is_listed}
    failed = sum(bool(c.table and not c.table.is_listed and c.table.caption in captions) for c in draft.removed)
    section.unlisted_rows = max(0, draft.selected_rows - listed) + failed
    return section


def _text_of(role: str, draft: Draft) -> str:
    return next((claim.text for claim in draft.claims if claim.role == role), "")


def _source_heading(claims: list[Claim], draft: Draft) -> str:
    """For a section whose own heading failed: that of the first passage that it cites."""
    first = next((draft.evidence[id].passage for claim in claims for id in claim.cites), None)
    return (unnumbered("".join(first.headings[-1:])) or PurePosixPath(first.file).stem) if first else ""


def _unmet_criteria(findings: list[str], criteria: list[str]) -> list[str]:
    """The user's own criteria that the findings name. The reviewer's words are unchecked, and stay in `run.json`."""
    return [criterion for criterion in criteria if any(criterion in finding for finding in findings)]
