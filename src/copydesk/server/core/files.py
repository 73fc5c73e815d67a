"""Files to give out: a run's report in each format, and the documents behind its citations."""

import base64
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from copydesk.api import reopen
from copydesk.config.entries import CrewSpec
from copydesk.config.load import read_config
from copydesk.config.options import Options
from copydesk.config.project import Project
from copydesk.config.spec import Spec
from copydesk.documents.files import stamp_of
from copydesk.errors import CopydeskError
from copydesk.render.files import draw_chart_files
from copydesk.render.html import to_html
from copydesk.render.markdown import to_markdown
from copydesk.render.originals import mark_of
from copydesk.render.pdf_pages import Mark, draw_page
from copydesk.render.printed import render_printed
from copydesk.report.content import Citation, Report
from copydesk.runs.folder import slug
from copydesk.server.core.bounds import find_documents
from copydesk.server.core.documents import Documents
from copydesk.server.core.errors import Refused
from copydesk.server.core.runs import Runs
from copydesk.server.core.shapes import Format

MEDIA_TYPES: dict[Format, str] = {
    "md": "text/markdown; charset=utf-8",
    "html": "text/html; charset=utf-8",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "pdf": "application/pdf",
}


class Download(NamedTuple):
    name: str
    media_type: str
    content: bytes


class Files:
    def __init__(self, folder: Path, documents: Documents, runs: Runs) -> None:
        self._folder, self._documents, self._runs = folder, documents, runs

    def report(self, id: str, format: Format) -> Download:
        """The file to send. It is made now, from the report's data, and the run's folder is left as it is."""
        state = self._runs.get(id)
        if format not in state.formats:
            raise Refused("not_finished", "This run has no report yet. Let it finish first, or resume it.")
        report = state.report
        text = to_markdown(report) if report else state.text
        if format == "md":
            content = (_embed_charts(text, report) if report else text).encode(errors="replace")
        elif format == "html":
            content = to_html(report, text, state.question).encode(errors="replace")
        else:
            content = self._print(format, state.question, report, text)
        return Download(f"{slug(state.title or state.question, 60) or 'report'}.{format}", MEDIA_TYPES[format], content)

    def citation(self, id: str, number: int) -> Citation:
        report = self._runs.get(id).report
        if found := next((each for each in (report.citations if report else []) if each.number == number), None):
            return found
        raise Refused("not_found", f"This run has no citation {number}. Use a number from its report.")

    def cited_page(self, id: str, number: int, page: int | None = None, lines: Collection[int] = ()) -> bytes:
        """A PNG of the PDF's page on which a citation begins, or of `page`, with its lines marked, or those `lines`."""
        citation = self.citation(id, number)
        shown = [line for line in citation.lines if line.id in lines] or citation.lines
        return self.page(self.source(id, citation.file), page or shown[0].place.page, tuple(map(mark_of, shown)))

    def page(self, name: str, page: int, marks: tuple[Mark, ...] = ()) -> bytes:
        """A PNG of one page of a PDF among the documents."""
        path = self._documents.path(name)
        if path.suffix.lower() != ".pdf":
            raise Refused("not_found", f"{name} is not a PDF, so it has no pictures. Read its lines, or the original.")
        return _draw_page(path, stamp_of(path), page, marks)

    def source(self, id: str, file: str) -> str:
        """The name among the documents of a file that the run cites, which may have read only some folder of them."""
        _, spec, _ = reopen(self._runs.history.find(id), Project(), {})
        folder = find_documents(spec, self._documents.folder)
        folder = folder.parent if folder.is_file() else folder
        with suppress(ValueError):
            name = (folder.relative_to(self._documents.folder) / file).as_posix()
            self._documents.path(name)
            return name
        raise Refused("outside_project", f"This run read {Path(folder, file)}, which is not among the documents.")

    def _print(self, format: Literal["docx", "pdf"], question: str, report: Report | None, text: str) -> bytes:
        """With the project's own letterhead: a saved run's may name any file."""
        config = read_config(None, Project(self._folder))
        crew = CrewSpec(inputs={"topic": question}, report=config.crew.report)
        options = Options(format=format)
        spec = Spec(agents={}, tasks={}, crew=crew, options=options, config=config.folder, knowledge=Path())
        files, notes = render_printed(spec, report, text)
        if not files:
            raise CopydeskError(" ".join(notes))
        return files[f"report.{format}"]


@lru_cache(maxsize=32)
def _draw_page(path: Path, stamp: str, page: int, marks: tuple[Mark, ...]) -> bytes:
    return draw_page(path, page, marks)


def _embed_charts(markdown: str, report: Report) -> str:
    """A download is one file, so its pictures go inside it."""
    for file, png in draw_chart_files(report).items():
        markdown = markdown.replace(f"]({file})", f"](data:image/png;base64,{base64.b64encode(png).decode()})")
    return markdown
