"""What a follow-up takes over from the earlier run. It is copied to the new journal, which then stands alone."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from copydesk.config.spec import FollowUp
from copydesk.errors import ConfigError, StorageError
from copydesk.report.content import Citation, Report, Section
from copydesk.runs.events import Memo
from copydesk.runs.folder import SUMMARY, read_journal, read_summary
from copydesk.runs.journal import Journal
from copydesk.runs.migrations import upgrade_report
from copydesk.runs.versions import Versions, read_versions
from copydesk.text import shell_word

MEMO = "background"
MOST_EXCHANGES = 8
MOST_OLDER_CITATIONS = 60
ANSWER_CHARACTERS = 800  # of each answer before the last


class Exchange(BaseModel):
    question: str
    answer: str


class Background(BaseModel):
    report: Report  # the earlier run's
    versions: Versions = {}  # of the documents that it read, if it recorded them
    exchanges: list[Exchange] = []  # those that led up to it, oldest first
    older_citations: list[Citation] = []  # of their answers, latest first
    older_queries: list[str] = []  # of the latest that had any

    @property
    def questions(self) -> list[str]:
        return [*(each.question for each in self.exchanges), self.report.question]

    @property
    def subject(self) -> str:
        """The first question and the last, which a follow-up is likeliest to lean on."""
        return " ".join(dict.fromkeys([self.questions[0], self.questions[-1]]))

    @property
    def queries(self) -> list[str]:
        """What was last searched for."""
        own = [query for coverage in self.report.coverage for query in coverage.queries]
        return list(dict.fromkeys(own)) or self.older_queries


def load_background(journal: Journal, follow_up: FollowUp) -> Background:
    """The background of the run that the journal is of, as it was when that run began."""
    kept = journal.recall(Memo, MEMO, inherit=True)
    value = kept.value if kept else _read_background(follow_up.earlier).model_dump(mode="json")
    journal.record(Memo(key=MEMO, name=MEMO, value=value))
    return Background.model_validate(value)


def read_finished_report(run_dir: Path) -> Report:
    """The cited report of a run that came to its end. Any other run raises ConfigError."""
    summary = read_summary(run_dir) or {"status": "running"}
    if "rulings" in summary or summary.get("document"):
        raise ConfigError(
            f"The run in {run_dir} checked a document, and has no report to go on from. "
            "Ask about the documents with: copydesk --topic QUESTION"
        )
    if summary["status"] != "done":
        raise ConfigError(
            f"The run in {run_dir} has not finished. Finish it first: copydesk resume {shell_word(str(run_dir))}"
        )
    if not summary.get("report"):
        raise ConfigError(
            f"The crew of the run in {run_dir} writes no cited report, so there is no evidence to go on from. "
            "Run it again with other inputs, or give a task `human_input: true` to comment on its result."
        )
    try:
        return Report.model_validate(upgrade_report(summary["report"]))
    except (ValidationError, LookupError, TypeError):
        raise StorageError(
            f"The report in {run_dir / SUMMARY} is damaged. Write it again: copydesk resume {shell_word(str(run_dir))}"
        ) from None


def show_section(section: Section) -> str:
    """A section's words, without its heading and citations."""
    tables = [
        f"Table: {table.caption} ({'; '.join(table.headers)}; {len(table.rows)} rows{', charted' * bool(table.chart)})"
        for table in section.tables
    ]
    return " ".join([*tables, *(sentence.text for sentence in section.sentences)])


def show_report(report: Report, characters: int) -> str:
    """A report's words, of which each section has an equal share of the room."""
    share = characters // max(1, len(report.sections))
    parts = [": ".join(filter(None, [each.heading, cut(show_section(each), share)])) for each in report.sections]
    return "\n".join(parts) or "Nothing was found."


def cut(text: str, characters: int) -> str:
    return text if len(text) <= characters else f"{text[:characters]}…"


def _read_background(run_dir: Path) -> Background:
    report = read_finished_report(run_dir)
    kind = (read_summary(run_dir) or {}).get("kind")
    with read_journal(run_dir) as journal:
        versions, kept = read_versions(journal), journal.recall(Memo, MEMO)
    if not kept:
        return Background(report=report, versions=versions)
    before = Background.model_validate(kept.value)
    exchanges = before.exchanges
    if kind == "ask":  # a revised report takes the place of the one before it
        latest = Exchange(question=before.report.question, answer=show_report(before.report, ANSWER_CHARACTERS))
        first, *later = [*exchanges, latest]  # the first question sets the subject
        exchanges = [first, *later[1 - MOST_EXCHANGES :]]
    return Background(
        report=report,
        versions=versions,
        exchanges=exchanges,
        older_citations=[*before.report.citations, *before.older_citations][:MOST_OLDER_CITATIONS],
        older_queries=before.queries,
    )
