"""A cited report's blocks as a flow."""

import re
from collections.abc import Iterator

from copydesk.render.blocks import Block, Grid, Items, Picture, Source, Span, Text, Working
from copydesk.render.flow.elements import Alignment, Element, Listing, Paragraph, Run, Tabular


def convert_blocks(blocks: list[Block]) -> list[Element]:
    return [element for block in blocks for element in _convert(block)]


def _convert(block: Block) -> Iterator[Element]:
    match block:
        case Text():
            yield Paragraph(block.kind, _runs(block.spans, block.label), keeps_with_next=not block.spans)
        case Items():
            items: list[list[Element]] = [
                [Paragraph("small" if block.is_small else "paragraph", _runs(item.spans, item.label))]
                for item in block.items
            ]
            yield Listing(items, 1 if block.is_numbered else None)
        case Grid():
            if block.caption:
                yield Paragraph("caption", _runs([block.caption]), keeps_with_next=True)
            yield _table(block)
        case Picture():
            yield block
        case Working():
            runs = [Run(block.label, ("strong",)), Run(" · "), *_runs([block.formula])]
            yield Paragraph("small", runs, anchor=f"working_{block.number}", keeps_with_next=bool(block.operands))
            if block.operands:
                yield Listing([[Paragraph("small", _runs([operand]))] for operand in block.operands])
        case Source():
            runs = [Run(f"[{block.number}]\t"), Run(block.label, ("strong",))]
            runs += [Run(f" · {block.context}", ("soft",))] if block.context else []
            yield Paragraph("source", runs, anchor=f"source_{block.number}", keeps_with_next=True)
            for excerpt in block.excerpts:
                yield _table(excerpt) if isinstance(excerpt, Grid) else Paragraph("excerpt", _runs([excerpt]))


def _table(grid: Grid) -> Tabular:
    alignments: list[Alignment] = ["right" if is_numeric else "left" for is_numeric in grid.is_numeric]
    rows = [[_runs([cell]) for cell in row] for row in grid.rows]
    return Tabular([[Run(header)] for header in grid.headers], rows, alignments, is_excerpt=not grid.caption)


def _runs(spans: list[Span], label: str = "") -> list[Run]:
    runs = [Run(label, ("strong",))] if label else []
    for span in spans:
        runs += [Run(" ")] if runs else []
        runs += _link_figures(span)
        runs += [Run(f" ({span.tag})", ("tag",))] if span.tag else []
        runs += [Run(f"[{number}]", ("mark",), f"source_{number}") for number in span.marks]
    return runs


def _link_figures(span: Span) -> list[Run]:
    """The span's text, in which each calculated figure leads to its working."""
    targets = {figure: f"working_{number}" for figure, number in span.figures if figure}
    if not targets:
        return [Run(span.text)]
    figures = "|".join(map(re.escape, sorted(targets, key=len, reverse=True)))
    parts = re.split(rf"(?<!\d)(?<!\d[.,])({figures})(?![.,]?\d)", span.text)
    return [Run(part, target=targets[part] if at % 2 else "") for at, part in enumerate(parts) if part]
