"""What goes on paper: styled paragraphs, lists and tables. Word and the PDF both set this, and nothing else."""

from dataclasses import dataclass

from copydesk.language import identify_language
from copydesk.render.flow.elements import Element
from copydesk.render.flow.from_markdown import convert_markdown
from copydesk.render.flow.from_report import convert_blocks
from copydesk.render.layout import lay_out, short_title, title_of
from copydesk.report.content import Report


@dataclass(frozen=True)
class Flow:
    title: str  # for the footer and the file's properties
    elements: list[Element]
    language: str

    @classmethod
    def of(cls, report: Report | None, text: str, question: str) -> "Flow":
        """`text` is the last task's Markdown, used when the crew writes no cited report."""
        if report:
            return cls(title_of(report), convert_blocks(lay_out(report)), report.language or "en")
        language = identify_language(text)
        return cls(*convert_markdown(text, short_title(question, language)), language)
