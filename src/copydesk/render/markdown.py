"""report.md. Only what could be read as markup is escaped, so that the raw file reads well too."""

import re

from copydesk.render.layout import LayoutBlock, Span, lay_out
from copydesk.report.content import Report

_MARKUP = re.compile(
    # Viewers turn a bare address into a link, but not one that is set as code.
    r"""(?P<address>(?:(?:https?|ftp)://|www\.|(?<![\w.+-])[\w.+-]+@(?=[\w-]+\.\w))[^\s`]*[^\s`.,;:!?)”"'])"""
    r"|[\\`\[\]~]|<(?! )|&(?=#?\w+;)|(?<! )\*|\*(?! )|(?<![^\W_])_|_(?![^\W_])",
    re.IGNORECASE,
)
_OPENS_A_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[#>+=-]))")
_PREFIXES = {"title": "# ", "heading": "## ", "appendix": "## ", "notice": "> ", "aside": "> ", "item": "- "}


def to_markdown(report: Report) -> str:
    text, previous = [], ""
    for block in lay_out(report):
        text += ["\n" if block.kind == previous == "item" else "\n\n", _block(block)]
        previous = block.kind
    return "".join(text[1:]) + "\n"


def _block(block: LayoutBlock) -> str:
    label = f"**{escape(block.label)}**" if block.label else ""
    text = " ".join(map(_span, block.spans))
    if block.source:
        context = f" · {escape(block.context)}" if block.context else ""
        return f"[{block.source.number}] {label}{context}\n> {_escape_line_start(text)}"
    if block.kind in ("title", "heading") and text.endswith("#"):
        text = text[:-1] + r"\#"
    return _PREFIXES.get(block.kind, "") + _escape_line_start(f"{label} {text}".strip())


def _span(span: Span) -> str:
    citations = "".join(f"[{number}]" for number in span.citations)
    return " ".join(filter(None, [escape(span.text), span.tag and f"*({span.tag})*", citations]))


def escape(text: str) -> str:
    return _MARKUP.sub(lambda found: f"`{found[0]}`" if found["address"] else "\\" + found[0], text)


def _escape_line_start(line: str) -> str:
    """A line that cannot start a heading, a list or a quotation."""
    return _OPENS_A_BLOCK.sub(r"\1\\", line)
