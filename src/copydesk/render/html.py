"""report.html, to send, and run.html, for the author. Each is one file that loads nothing."""

import base64
import difflib
import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import jinja2
from markupsafe import Markup

from copydesk.factcheck.claims import ClaimState
from copydesk.language import wording
from copydesk.render import for_author as author
from copydesk.render import phrases
from copydesk.render.blocks import Picture, Span
from copydesk.render.free_text import SafeMarkdown
from copydesk.render.layout import lay_out, short_title, title_of
from copydesk.report.content import Report
from copydesk.runs import timeline
from copydesk.runs.events import Event, Reasoned
from copydesk.text import visible

PAGE = Path(__file__).with_name("page")
LONGEST_COMPARED = 6000  # words; comparing is quadratic, so a longer revision is shown whole
LONGEST_UNBROKEN = 12  # characters before a mark that go to the next line with it
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(PAGE),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def to_html(report: Report | None, text: str, question: str = "") -> str:
    """report.html, which holds what report.md does. `text` is shown when the crew writes no cited report."""
    return _render(report, text, question, for_author=False, advice=[])


def to_run_html(report: Report | None, text: str, summary: dict[str, Any], events: list[Event]) -> str:
    """run.html, for the author: the same with the passages around each citation, the files, the drafts and the cost."""
    return _render(
        report,
        text,
        summary.get("question", ""),
        for_author=True,
        summary=summary,
        advice=author.advise(report) if report else [],
        research=author.lay_out_research(report) if report else [],
        citations={citation.number: citation for citation in report.citations} if report else {},
        surroundings=author.surroundings,
        tasks=timeline.group_by_task(events),
        clock=timeline.WorkClock(events),
        span=timeline.span,
        phrases=phrases,
        compare=_compare,
        thoughts=_thoughts,
    )


def _render(report: Report | None, text: str, question: str, for_author: bool, **run: Any) -> str:
    language = report.language if report else "en"
    script = (PAGE / "page.js").read_text(encoding="utf-8")
    page = TEMPLATES.get_template("page.html").render(
        for_author=for_author,
        language=language,
        words=wording(language),
        title=title_of(report) if report else short_title(question, language),
        blocks=lay_out(report) if report else [],
        states=get_args(ClaimState),
        kind=lambda block: type(block).__name__,
        pieces=_pieces,
        chart=lambda picture: _chart(picture, language),
        partial=bool(report and report.partial),
        free_text=Markup("" if report else SafeMarkdown().render(text)),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        **run,
    )
    return visible(page)


def _pieces(span: Span) -> Iterator[tuple[str, int | None, bool]]:
    """The span's text in pieces, each with the working that it opens, and whether the marks must stay on its line."""
    rest, unplaced = span.text, []
    for figure, number in sorted(span.figures, key=lambda each: span.text.find(each[0])):
        if found := figure and re.search(rf"(?<![\d.,]){re.escape(figure)}(?![.,]?\d)", rest):
            yield from [(rest[: found.start()], None, False), (figure, number, False)]
            rest = rest[found.end() :]
        else:
            unplaced.append(number)
    for number in unplaced:
        yield from [(f"{rest} (", None, False), ("", number, False)]
        rest = ")"
    start = max(rest.rfind(" ") + 1, len(rest) - LONGEST_UNBROKEN)
    yield from [(rest[:start], None, False), (rest[start:], None, True)]


def _chart(picture: Picture, language: str) -> str:
    """As an image, in which no script could run."""
    from copydesk.render.charts import draw_chart

    return "data:image/svg+xml;base64," + base64.b64encode(draw_chart(picture.table, language, "svg")).decode()


def _thoughts(task: timeline.TaskHistory) -> list[str]:
    """The task's reasoning. A reviewer's own is left out, since it may repeat the decoy."""
    thoughts = timeline.of_type(task.events, Reasoned)
    return [each.text for each in thoughts if not any(turn.startswith("review") for turn in each.step.turns)]


def _compare(before: str, after: str) -> Iterator[tuple[str, str]]:
    """A revision word by word, as pairs of an element's name and its text."""
    old, new = re.findall(r"\S+\s*", before), re.findall(r"\S+\s*", after)
    matcher = difflib.SequenceMatcher(None, old, new)
    # Marking the few words that a rewrite happens to keep would only make it harder to read.
    alike = len(old) + len(new) <= LONGEST_COMPARED and matcher.ratio() >= 0.5
    for change, *bounds in matcher.get_opcodes() if alike else [("replace", 0, len(old), 0, len(new))]:
        gone, come = "".join(old[bounds[0] : bounds[1]]), "".join(new[bounds[2] : bounds[3]])
        pieces = [("span", come)] if change == "equal" else [("del", gone), ("ins", come)]
        yield from (piece for piece in pieces if piece[1])
