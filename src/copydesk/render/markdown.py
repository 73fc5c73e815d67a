"""report.md. Only what could be read as markup is escaped, so that the raw file reads well too."""

import re

from copydesk.render.blocks import Block, Grid, Items, Picture, Source, Span, Text, Working
from copydesk.render.layout import lay_out
from copydesk.report.content import Report

_MARKUP = re.compile(
    # Viewers turn a bare address into a link, but not one that is set as code.
    r"""(?P<address>(?:(?:https?|ftp)://|www\.|(?<![\w.+-])[\w.+-]+@(?=[\w-]+\.\w))[^\s`]*[^\s`.,;:!?)”"'])"""
    r"|[\\`\[\]~]|<(?! )|&(?=#?\w+;)|(?<! )\*|\*(?! )|(?<![^\W_])_|_(?![^\W_])",
    re.IGNORECASE,
)
_OPENS_A_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[#>+=-]))")
_PREFIXES = {"title": "# ", "heading": "## ", "appendix": "## ", "notice": "> ", "aside": "> "}


def to_markdown(report: Report) -> str:
    """Its charts are picture files, which `files.render_files` puts beside it."""
    return "\n\n".join(map(_block, lay_out(report))) + "\n"


def _block(block: Block) -> str:
    match block:
        case Text():
            return _PREFIXES.get(block.kind, "") + _text(block)
        case Items():
            return "\n".join(
                f"{f'{number}.' if block.is_numbered else '-'} {_text(item)}"
                for number, item in enumerate(block.items, 1)
            )
        case Grid():
            return _grid(block)
        case Picture():
            return f"![{escape(block.description)}]({block.file})"
        case Working():
            operands = [f"- {_escape_line_start(_span(operand))}" for operand in block.operands]
            return "\n".join([f"{_bold(block.label)} · {_span(block.formula)}", *operands])
        case Source():
            return _source(block)


def _text(block: Text) -> str:
    text = " ".join(map(_span, block.spans))
    if block.kind in ("title", "heading") and text.endswith("#"):
        text = text[:-1] + r"\#"
    return _escape_line_start(f"{_bold(block.label)} {text}".strip())


def _grid(grid: Grid) -> str:
    def row(cells: list[str]) -> str:
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"

    lines = [
        row([escape(header) for header in grid.headers] or [""] * len(grid.is_numeric)),
        row(["--:" if is_numeric else "---" for is_numeric in grid.is_numeric]),
        *(row([_span(cell) for cell in cells]) for cells in grid.rows),
    ]
    caption = [f"{_bold(grid.caption.text)} {_marks(grid.caption)}".strip(), ""] if grid.caption else []
    return "\n".join(caption + lines)


def _source(source: Source) -> str:
    text = f"[{source.number}] {_bold(source.label)}" + (f" · {escape(source.context)}" if source.context else "")
    before: Span | Grid | None = None
    for excerpt in source.excerpts:
        if isinstance(excerpt, Grid):
            text += f"\n\n{_grid(excerpt)}"
        else:
            text += "\n" if before is None else "\n>\n" if isinstance(before, Span) else "\n\n"
            text += f"> {_escape_line_start(_span(excerpt))}"
        before = excerpt
    return text


def _span(span: Span) -> str:
    return " ".join(filter(None, [escape(span.text), span.tag and f"*({span.tag})*", _marks(span)]))


def _marks(span: Span) -> str:
    return "".join(f"[{number}]" for number in span.marks)


def _bold(text: str) -> str:
    return f"**{escape(text)}**" if text else ""


def escape(text: str) -> str:
    return _MARKUP.sub(lambda found: f"`{found[0]}`" if found["address"] else "\\" + found[0], text)


def _escape_line_start(line: str) -> str:
    """A line that cannot start a heading, a list or a quotation."""
    return _OPENS_A_BLOCK.sub(r"\1\\", line)
