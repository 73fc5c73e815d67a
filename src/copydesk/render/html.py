"""report.html, to send, and run.html, for the author. Each is one file that loads nothing."""

import base64
import hashlib
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import jinja2
from markupsafe import Markup

from copydesk.factcheck.claims import ClaimState
from copydesk.language import language_of, wording
from copydesk.render import for_author, phrases
from copydesk.render.blocks import Grid, Picture, Span
from copydesk.render.free_text import SafeMarkdown
from copydesk.render.layout import lay_out, short_title, title_of
from copydesk.render.originals import Originals, find_originals
from copydesk.render.pictures import draw_picture
from copydesk.render.run_view import RunView
from copydesk.report.content import Report
from copydesk.runs.events import Event
from copydesk.text import visible

PAGE = Path(__file__).with_name("page")
PAPER_WIDTH = 100  # characters of a table that fit across a page in small type
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(PAGE),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def to_html(report: Report | None, text: str, question: str = "") -> str:
    """report.html, which holds what report.md does. `text` is shown when the crew writes no cited report."""
    return _render("report.html", report, text, question)


def to_run_html(
    report: Report | None, text: str, summary: dict[str, Any], events: list[Event], documents: Path | None = None
) -> str:
    """run.html: the report, and all that only its author may see. With `documents`, citations open the originals."""
    return _render(
        "run.html",
        report,
        text,
        summary.get("question", ""),
        run=RunView(summary, events, _language(report, text)),
        listed=phrases.describe_gaps(report.unreadable_files, report.omitted) if report else [],
        advice=for_author.advise(report) if report else [],
        unsent=for_author.lay_out_unsent(report) if report else [],
        around={each.number: for_author.surroundings(each) for each in report.citations} if report else {},
        originals=find_originals(report, documents) if report and documents else Originals(),
    )


def _render(template: str, report: Report | None, text: str, question: str, **more: Any) -> str:
    language = _language(report, text)
    script = (PAGE / "page.js").read_text(encoding="utf-8")
    page = TEMPLATES.get_template(template).render(
        language=language,
        words=wording(language),
        title=title_of(report) if report else short_title(question, language),
        blocks=lay_out(report) if report else [],
        partial=bool(report and report.partial),
        free_text=Markup("" if report else SafeMarkdown().render(text)),
        script=Markup(script),
        script_hash=_encode(hashlib.sha256(script.encode()).digest()),
        **more,
    )
    return visible(page)


def _language(report: Report | None, text: str) -> str:
    return report.language if report else language_of(text) or "en"


def _encode(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _split_at_figures(span: Span) -> Iterator[tuple[str, int | None]]:
    """The span's text in pieces, each with the working that it opens. An empty piece stands for an unseen figure."""
    rest, unplaced = span.text, []
    for figure, number in sorted(span.figures, key=lambda each: (_find(each[0], span.text) or [0])[0]):
        if found := _find(figure, rest):
            yield from [(rest[: found[0]], None), (figure, number)]
            rest = rest[found[1] :]
        else:
            unplaced.append(number)
    for number in unplaced:
        yield from [(f"{rest} (", None), ("", number)]
        rest = ")"
    yield rest, None


def _find(figure: str, text: str) -> tuple[int, int] | None:
    found = re.search(rf"(?<!\d)(?<!\d[.,]){re.escape(figure)}(?![.,]?\d)", text)
    return found.span() if found and figure else None


def _split_for_paper(grid: Grid) -> list[Grid]:
    """A table that is too wide to print, in parts that each repeat the first column. Otherwise none."""
    widths = []
    for at in range(len(grid.is_numeric)):
        texts = [row[at].text for row in grid.rows]
        longest = max((len(word) for text in [*texts, *grid.headers[at : at + 1]] for word in text.split()), default=0)
        widths.append(min(max([longest, *(min(len(text), 14) for text in texts)]), 24) + 2)
    if sum(widths) <= PAPER_WIDTH:
        return []
    size = math.ceil((len(widths) - 1) / math.ceil(sum(widths[1:]) / (PAPER_WIDTH - widths[0])))
    parts = [[0]]
    for at in range(1, len(widths)):
        if len(parts[-1]) > size or sum(widths[each] for each in [*parts[-1], at]) > PAPER_WIDTH:
            parts.append([0])
        parts[-1].append(at)
    return [
        replace(
            grid,
            headers=[grid.headers[at] for at in part if grid.headers],
            rows=[[Span(row[at].text, tag=row[at].tag) for at in part] for row in grid.rows],
            is_numeric=[grid.is_numeric[at] for at in part],
        )
        for part in parts
    ]


def _draw(picture: Picture, language: str, is_narrow: bool = False) -> str:
    """The address of a chart as an image, in which no script could run."""
    svg = draw_picture(picture.table, language, "narrow svg" if is_narrow else "svg")
    return f"data:image/svg+xml;base64,{_encode(svg)}"


TEMPLATES.filters["base64"] = _encode
TEMPLATES.globals.update(
    scope="",  # goes before each id, for a page that shows several reports
    states=get_args(ClaimState),
    kind=lambda block: type(block).__name__,
    split_at_figures=_split_at_figures,
    split_for_paper=_split_for_paper,
    draw=_draw,
)
