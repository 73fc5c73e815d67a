"""`output: report`: code puts the sections together and attaches the citations, so no source can be invented."""

from copydesk.engine.step import Step
from copydesk.factcheck.claims import Claim, Draft, EvidenceLine
from copydesk.factcheck.numerals import unnumbered
from copydesk.report.content import Citation, Removed, Report, Section, Sentence
from copydesk.report.prompts import report_language


class Citations:
    """Numbered in the order of first use. A line has one number, however many sections picked it."""

    def __init__(self) -> None:
        self.cited: dict[tuple[str, str, str], Citation] = {}

    def numbers(self, exhibits: list[EvidenceLine]) -> list[int]:
        return sorted({self._cite(line).number for line in exhibits})

    def _cite(self, line: EvidenceLine) -> Citation:
        passage, quote = line.passage, line.quote
        citation = Citation(
            number=len(self.cited) + 1,
            file=passage.file,
            place=quote.place,
            passage=passage.text,
            start=quote.start,
            end=quote.end,
        )
        return self.cited.setdefault((passage.file, quote.locator, quote.text), citation)


def assemble(step: Step) -> Report:
    spec, citations = step.run.spec, Citations()
    report = Report(question=spec.question, language=report_language(spec) or "en", digest=spec.options.quotes_only)
    drafts = [(o.name, o.data) for o in step.context if isinstance(o.data, Draft)]
    said: set[str] = set()
    for name, draft in drafts:
        heading = _heading(draft) if name.endswith("]") else ""
        sentences = []
        for claim in draft.claims:
            if claim.is_sentence and claim.text not in said:
                said.add(claim.text)
                sentences.append(_sentence(claim, draft, citations))
        if sentences:
            unresolved = _criteria_only(draft.unresolved, step)
            report.sections.append(
                Section(heading=heading, sentences=sentences, quotes_only=draft.quotes_only, unresolved=unresolved)
            )
        report.removed += [Removed(section=heading, text=c.text, reason=c.fault) for c in draft.removed]
    for _, draft in drafts if report.sections else []:
        for claim in draft.claims:
            if claim.role == "conflict":
                numbers = citations.numbers([draft.exhibits[id] for id in claim.cites])
                report.disagreements += [numbers] if len(numbers) > 1 and numbers not in report.disagreements else []
            elif claim.role == "gap" and claim.text not in report.not_found:
                report.not_found.append(claim.text)
    report.has_evidence = any(draft.exhibits for _, draft in drafts)
    report.reviewed = not any(claim.pending for _, draft in drafts for claim in draft.claims)
    report.citations = list(citations.cited.values())
    if folder := step.run.shelves.folder():
        cited = {citation.file for citation in report.citations}
        report.unused_files = [file for file in folder.files if file not in cited]
        report.unreadable_files = folder.unreadable
    return report


def _sentence(claim: Claim, draft: Draft, citations: Citations) -> Sentence:
    numbers = citations.numbers([draft.exhibits[id] for id in claim.cites])
    return Sentence(text=claim.text, state=claim.state or "unchecked", citations=numbers, working=claim.working)


def _heading(draft: Draft) -> str:
    """A heading that failed its check gives way to the best source's own."""
    if heading := next((claim.text for claim in draft.claims if claim.role == "heading"), None):
        return heading
    best = next((line.passage for line in draft.exhibits.values()), None)
    return (unnumbered("".join(best.headings[-1:])) or best.file) if best else ""


def _criteria_only(findings: list[str], step: Step) -> list[str]:
    """The report names the user's own criteria. The reviewer's words are unchecked, and stay in `run.json`."""
    criteria = dict.fromkeys(criterion for loop in step.run.spec.crew.reviews for criterion in loop.criteria)
    return [criterion for criterion in criteria if any(criterion in finding for finding in findings)]
