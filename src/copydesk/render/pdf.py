"""report.pdf, set by Typst. The content reaches report.typ as JSON, so none of it is ever read as markup."""

import json
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

import typst

from copydesk.errors import ConfigError
from copydesk.render.blocks import Picture
from copydesk.render.flow import Flow
from copydesk.render.flow.columns import INDENT, PADDING, find_breaks, fit_tables
from copydesk.render.flow.elements import Element, Landscape, Listing, Paragraph, Run, Tabular
from copydesk.render.fonts import choose_fonts, load_fonts, spell_out
from copydesk.render.formats import locale_of
from copydesk.report.content import Report

TEMPLATE = Path(__file__).with_name("report.typ")
A4, MARGIN = (595, 842), 70  # points
MOST_MISSING = 0.1  # the share of the text that may be spelt out before the file is of no use


def to_pdf(
    report: Report | None, text: str, question: str = "", warn: Callable[[str], None] = lambda note: None
) -> bytes:
    """`text` is the Markdown of a crew with no cited report. `warn` hears of characters that no font has."""
    flow = Flow.of(report, text, question)
    elements = fit_tables(flow.elements, *(side - 2 * MARGIN for side in A4))
    content = {"title": flow.title, "body": _Encoder(flow.language).encode(elements)}
    printed = "".join(_strings(content["body"]))
    fonts, missing = choose_fonts(printed, with_bitmaps=True)
    if missing:
        _report_missing(printed, missing, warn)
        content = {"title": spell_out(flow.title, missing), "body": _Encoder(flow.language, missing).encode(elements)}
    settings = {
        "language": locale_of(flow.language).language,
        "fonts": [font.family for font in fonts],
        "lengths": {"margin": MARGIN, "indent": INDENT, "padding": PADDING},
    }
    inputs = {"document": json.dumps(content | settings, ensure_ascii=False)}
    return typst.compile(TEMPLATE, root=TEMPLATE.parent, font_paths=load_fonts(), sys_inputs=inputs)


def _report_missing(text: str, missing: set[str], warn: Callable[[str], None]) -> None:
    some = ", ".join(f"{char} (U+{ord(char):04X})" for char in sorted(missing)[:3])
    cause = f"This machine has no font for {some}{f' and {len(missing) - 3} more' if len(missing) > 3 else ''}."
    fix = "Install a font for that script, such as its Noto Sans, or use --format docx."
    if sum(char in missing for char in text) > MOST_MISSING * len(text):
        raise ConfigError(f"{cause} {fix}")
    warn(f"{cause} report.pdf shows their code points instead. {fix}")


def _strings(data: Any) -> list[str]:
    """All the text that will be set. A chart's is in its table too."""
    if isinstance(data, dict):
        return data.get("pieces") or _strings(list(data.values()))
    return [text for each in data for text in _strings(each)] if isinstance(data, list) else []


class _Encoder:
    """Elements as what report.typ reads."""

    def __init__(self, language: str, missing: set[str] | None = None) -> None:
        self._language = language
        self._missing = missing or set()

    def encode(self, elements: list[Element]) -> list[dict[str, Any]]:
        return [{"type": type(each).__name__, **self._fields(each)} for each in elements]

    def _fields(self, element: Element) -> dict[str, Any]:
        match element:
            case Paragraph():
                return vars(element) | {"runs": self._runs(element.runs)}
            case Listing():
                return {"start": element.start, "items": [self.encode(item) for item in element.items]}
            case Tabular():
                header, *rows = ([self._runs(cell) for cell in row] for row in [element.header, *element.rows])
                return vars(element) | {"header": header, "rows": rows}
            case Landscape():
                return {"elements": self.encode(element.elements)}
            case Picture():
                from copydesk.render.charts import draw_chart

                svg = draw_chart(element.table, self._language, "svg", is_set_here=True).decode()
                return {"svg": svg, "description": element.description}

    def _runs(self, runs: list[Run]) -> list[dict[str, Any]]:
        """Each run's text is cut into pieces, between which a line may break. A long word can span several runs."""
        texts = [spell_out(run.text, self._missing) for run in runs]
        breaks = set(find_breaks("".join(texts)))
        encoded, start = [], 0
        for run, text in zip(runs, texts, strict=True):
            cuts = [] if "mark" in run.looks else [at for at in range(len(text)) if start + at in breaks]
            pieces = [text[a:b] for a, b in pairwise([0, *cuts, len(text)])]
            encoded.append({"pieces": pieces, "looks": run.looks, "target": run.target, "url": run.url})
            start += len(text)
        return encoded
