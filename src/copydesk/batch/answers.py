"""What a row's run came to: its status, the cause of that, and its answer as plain text."""

import json
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from copydesk.documents.passage import HEADING_SEPARATOR
from copydesk.render.free_text import SafeMarkdown
from copydesk.render.translation import translate
from copydesk.report.content import Outcome, Report, Section, Sentence
from copydesk.runs.folder import read_summary
from copydesk.runs.migrations import upgrade_report
from copydesk.text import one_line

STATUSES: dict[Outcome, str] = {
    "answered": "done",
    "not_covered": "not covered",
    "nothing_found": "not covered",
    "no_match": "no words matched",
    "nothing_written": "nothing written",
    "nothing_passed": "nothing passed",
    "untrusted": "reviewer not trusted",
}
FINISHED = frozenset(STATUSES.values())

Words = dict[str, Any]


class RowRun:
    """A row's folder, which need not exist."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.summary = read_summary(path) or {}
        stored = self.summary.get("report")
        self.report = Report(**upgrade_report(stored)) if stored else None

    @property
    def status(self) -> str:
        status = str(self.summary.get("status", "not started"))
        if status == "running" or (status == "done" and not (self.path / "report.md").exists()):
            return "interrupted"
        return STATUSES[self.report.outcome] if status == "done" and self.report else status

    def note(self, words: Words) -> str:
        """Why it has no answer, or what its answer lacks."""
        if self.status not in FINISHED:
            return one_line(translate(self.summary.get("error") or "", words["language"]))
        notes = [words["notes"][key] for key in _find_shortfalls(self.report)] if self.report else []
        if self.status == "done" and (tasks := self.summary["unresolved"]):
            notes.append(words["notes"]["unresolved"].format(tasks=", ".join(tasks)))
        return " ".join(notes)

    def answer(self, words: Words) -> str:
        """The report's opening, or the last task's output if the crew writes no cited report."""
        if report := self.report:
            first = next((section for section in report.sections if section.sentences or section.tables), None)
            return "".join(_spell_section(first, report, words)).strip() if first else ""
        if self.status != "done":
            return ""
        return _without_markup((self.path / "report.md").read_text(encoding="utf-8", errors="replace"))


@cache
def batch_wording(language: str) -> Words:
    """The fixed words, and under `language` the one that they are in."""
    wordings = tomllib.loads(Path(__file__).with_name("wording.toml").read_text(encoding="utf-8"))
    language = language if language in wordings else "en"
    return dict(wordings[language], language=language)


def _find_shortfalls(report: Report) -> Iterator[str]:
    failures = {section.failure for section in report.sections} - {None}
    if report.outcome == "nothing_written" and failures - {"writing"}:
        yield "no_reply"
    elif report.outcome != "answered":
        yield report.outcome
    else:
        if not report.digest and any(section.quotes_only and not section.failure for section in report.sections):
            yield "partly_untrusted"
        if failures:
            yield "partly_failed"
    if report.failed_searches:
        yield "failed_searches"


def _spell_section(section: Section, report: Report, words: Words) -> Iterator[str]:
    for sentence in section.sentences:
        is_item = sentence.form != "prose"
        yield ("\n• " if is_item else "\n" if sentence.state == "quoted" else " ") + _spell_sentence(
            sentence, report, words
        )
    for table in section.tables:
        yield f"\n{table.caption}".rstrip()
        for row in table.rows:
            cells = (f"{name}: {cell.text}" for name, cell in zip(table.headers[1:], row.cells, strict=False) if cell)
            yield f"\n• {'; '.join([row.label, *cells])}"


def _spell_sentence(sentence: Sentence, report: Report, words: Words) -> str:
    """As the report marks it. A quotation keeps its context, since a line under "Myths" is false without it."""
    text = one_line(sentence.text)
    if sentence.state != "quoted":
        return text if sentence.state == "supported" else f"{text} ({words[sentence.state]})"
    lines = (line for citation in report.citations for line in citation.lines if line.id in sentence.lines)
    context = HEADING_SEPARATOR.join(dict.fromkeys(entry for line in lines for entry in line.context))
    return f"({words['under']}: {context}) “{text}”" if context else f"“{text}”"


def _without_markup(markdown: str) -> str:
    """Markdown's words, a block or a table's row to a line. JSON stays as it is."""
    with suppress(ValueError, RecursionError):
        json.loads(markdown)
        return markdown.strip()
    pieces = []
    for token in _parser().parse(markdown):
        if token.type == "list_item_open":
            pieces.append(f"{token.info}. " if token.info else "• ")
        elif token.children is not None:
            pieces += ["\n" if each.type.endswith("break") else each.content for each in token.children]
        elif token.type in ("td_close", "th_close"):
            pieces.append("; ")
        elif token.type == "tr_close":
            pieces[-1] = "\n"
        else:
            pieces.append("\n" if token.type in ("paragraph_close", "heading_close") else token.content)
    return "".join(pieces).strip()


_parser = cache(SafeMarkdown)
