"""What a refreshed run says that the earlier one did not, and the reverse."""

from copydesk.report.content import Report
from copydesk.runs.events import TaskFinished
from copydesk.runs.journal import Journal


def changes_between(earlier: Journal, later: Journal, before: Report | None, after: Report | None) -> list[str]:
    if before and after:
        old, new = _statements(before), _statements(after)
        return [
            *(f"{place}: removed: {text}" for place, text in old if (place, text) not in new),
            *(f"{place}: added: {text}" for place, text in new if (place, text) not in old),
        ]
    texts = {event.step: event.text for event in earlier.events(TaskFinished)}
    return sorted(
        f"{event.step}: changed" for event in later.events(TaskFinished) if texts.get(event.step) != event.text
    )


def _statements(report: Report) -> list[tuple[str, str]]:
    cited = {citation.number: " ".join(citation.quote.split()) for citation in report.citations}
    return [
        *((section.heading or "Answer", s.text) for section in report.sections for s in section.sentences),
        *(("Disagreements", " / ".join(cited[number] for number in numbers)) for numbers in report.disagreements),
        *(("Not found", question) for question in report.not_found),
        *((f"Evidence from {citation.file}", cited[citation.number]) for citation in report.citations),
        *(("Unreadable files", file) for file in report.unreadable_files),
    ]
