"""`output: report`: code puts the sections together and attaches the citations, so no source can be invented."""

from datetime import date

from copydesk.agents.turn import Output
from copydesk.factcheck.claims import Claim, Draft
from copydesk.factcheck.evidence import EvidenceLine
from copydesk.factcheck.figures.numerals import unnumbered
from copydesk.report.content import Citation, CitedLine, Removed, Report, Section, Sentence
from copydesk.report.settings import ReportSettings
from copydesk.runs.step_name import StepName
from copydesk.search.library import Library


class Citations:
    """A report's citations, numbered by first use. A line has one number, however many sections picked it."""

    def __init__(self) -> None:
        self.cited: dict[tuple[str, ...], Citation] = {}

    def numbers(self, evidence: list[EvidenceLine]) -> list[int]:
        return sorted({self._cite(line).number for line in evidence})

    def _cite(self, line: EvidenceLine) -> Citation:
        passage, quote = line.passage, line.quote
        number = len(self.cited) + 1
        cited = CitedLine(
            id=number,
            place=quote.place,
            passage=passage.text,
            start=quote.start,
            end=quote.end,
            context=list(quote.context),
        )
        citation = Citation(number=number, file=passage.file, lines=[cited])
        return self.cited.setdefault((passage.file, quote.locator, quote.text, *quote.context), citation)


def assemble(outputs: list[Output], settings: ReportSettings, folder: Library | None) -> Report:
    citations = Citations()
    drafts = [(o.name, o.data) for o in outputs if isinstance(o.data, Draft)]
    report = Report(
        question=settings.question,
        title=next((draft.title for _, draft in drafts if draft.title), ""),
        date=date.today().isoformat(),
        language=next((draft.language for _, draft in drafts if draft.language), settings.language or "en"),
        digest=settings.is_digest,
    )
    said: set[str] = set()
    rejected = {text for _, draft in drafts for text in draft.rejected}
    for name, draft in drafts:
        heading = _heading(draft) if StepName(name).item and not draft.is_whole_report else ""
        heading = draft.fixed_heading or heading
        claims = list({claim.text: claim for claim in draft.claims if claim.is_sentence}.values())
        # What code quoted in one section, the reviewer may have rejected in another.
        claims = [
            c for c in claims if c.is_reviewed or not c.state or draft.evidence[c.cites[0]].quote.text not in rejected
        ]
        # Prose keeps a sentence that was said before, or a section could lose its point. A list of quotations needn't.
        new = [claim for claim in claims if claim.text not in said]
        said.update(claim.text for claim in claims)
        if new or draft.fixed_heading or draft.failure:
            report.sections.append(
                Section(
                    heading=heading,
                    sentences=[_sentence(claim, draft, citations) for claim in (new if settings.is_digest else claims)],
                    quotes_only=draft.quotes_only,
                    failure=draft.failure,
                    unresolved=_unmet_criteria(draft.unresolved, settings.criteria),
                    coverage=draft.coverage,
                    unlisted_rows=max(0, draft.selected_rows - sum(claim.role == "row" for claim in claims)),
                )
            )
        report.removed += [Removed(section=heading, text=c.text, reason=c.fault) for c in draft.removed]
    if report.sections:
        for _, draft in drafts:
            _add_open_points(report, draft, citations)
    report.has_evidence = any(draft.evidence for _, draft in drafts)
    report.reviewed = not any(claim.pending for _, draft in drafts for claim in draft.claims)
    report.citations = list(citations.cited.values())
    report.coverage = list(dict.fromkeys(coverage for _, draft in drafts for coverage in draft.coverage))
    if folder:
        seen = {file for _, draft in drafts for file in draft.seen}
        cited = {citation.file for citation in report.citations}
        report.unused_files = [file for file in folder.files if file not in cited]
        report.seen_files = [file for file in report.unused_files if file in seen]
        report.unreadable_files = folder.unreadable
        report.omitted = folder.omitted
    return report


def _add_open_points(report: Report, draft: Draft, citations: Citations) -> None:
    """Adds the draft's disagreements and unanswered questions."""
    for claim in draft.claims:
        if claim.role == "conflict":
            numbers = citations.numbers([draft.evidence[id] for id in claim.cites])
            if len(numbers) > 1 and numbers not in report.disagreements:
                report.disagreements.append(numbers)
        elif claim.role == "gap" and claim.text not in report.not_found:
            report.not_found.append(claim.text)


def _sentence(claim: Claim, draft: Draft, citations: Citations) -> Sentence:
    numbers = citations.numbers([draft.evidence[id] for id in claim.cites])
    return Sentence(
        text=claim.text,
        state=claim.state or "unchecked",
        citations=numbers,
        lines=numbers,
        working=claim.working,
        is_row=claim.role == "row",
    )


def _heading(draft: Draft) -> str:
    """The section's heading. One that failed its check gives way to the best source's own."""
    if heading := next((claim.text for claim in draft.claims if claim.role == "heading"), None):
        return heading
    best = next((line.passage for line in draft.evidence.values()), None)
    return (unnumbered("".join(best.headings[-1:])) or best.file) if best else ""


def _unmet_criteria(findings: list[str], criteria: list[str]) -> list[str]:
    """The user's own criteria that the findings name. The reviewer's words are unchecked, and stay in `run.json`."""
    return [criterion for criterion in criteria if any(criterion in finding for finding in findings)]
