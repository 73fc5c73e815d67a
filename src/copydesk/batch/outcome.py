"""How a batch ended, row by row."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from copydesk.batch.answers import FINISHED, RowRun, Words, batch_wording
from copydesk.batch.rows import InputRow, Sheet
from copydesk.errors import Interrupted, LimitReached
from copydesk.language import detect_language
from copydesk.text import visible

LONGEST_ANSWER = 32_000  # characters; a spreadsheet's cell holds little more
ROWS_SAMPLED = 50  # to tell the batch's language


@dataclass(frozen=True)
class RowResult:
    row: InputRow
    status: str
    note: str
    answer: str
    cost: float | None
    report: str  # its path within the batch's folder, if there is one


@dataclass(frozen=True)
class BatchOutcome:
    lines: list[RowResult]
    words: Words  # in the batch's language
    halt: str | None  # why the batch stopped early
    halt_code: int
    counted: float = 0  # dollars, against the cap

    @property
    def counts(self) -> list[tuple[str, int]]:
        return Counter(line.status for line in self.lines).most_common()

    @property
    def tally(self) -> str:
        return ", ".join(f"{count:,} {status}" for status, count in self.counts)

    @property
    def cost(self) -> float | None:
        costs = [line.cost for line in self.lines]
        return None if None in costs else sum(filter(None, costs))

    @property
    def exit_code(self) -> int:
        statuses = {line.status for line in self.lines} - FINISHED
        if self.halt and (statuses or self.halt_code == Interrupted.exit_code):
            return self.halt_code
        return 0 if not statuses else LimitReached.exit_code if statuses <= {"partial", "waiting"} else 1


def read_outcome(sheet: Sheet, folder: Path, halt: str | None, halt_code: int, counted: float) -> BatchOutcome:
    words = batch_wording(_find_language(sheet, folder))
    lines = [_read_row(row, RowRun(folder / row.name), words) for row in sheet.rows]
    return BatchOutcome(lines, words, halt, halt_code, counted)


def shorten(text: str, length: int) -> str:
    """The text, cut between words, so that no figure loses its last digits."""
    return text if len(text) <= length else f"{text[:length].rsplit(maxsplit=1)[0]} …"


def _read_row(row: InputRow, run: RowRun, words: Words) -> RowResult:
    cost = run.summary["usage"]["cost_usd"] if run.summary else 0
    report = f"{row.name}/report.md" if (run.path / "report.md").exists() else ""
    answer = shorten(visible(run.answer(words)), LONGEST_ANSWER)
    return RowResult(row, run.status, run.note(words), answer, cost, report)


def _find_language(sheet: Sheet, folder: Path) -> str:
    """That of most reports; without any, that of the answers, or of what was asked."""
    runs = [RowRun(folder / row.name) for row in sheet.rows[:ROWS_SAMPLED]]
    if languages := Counter(run.report.language for run in runs if run.report):
        return languages.most_common(1)[0][0]
    answers = " ".join(run.answer(batch_wording("en"))[:200] for run in runs).strip()
    return sheet.language or detect_language(answers or sheet.question or " ".join(sheet.header))
