"""The Markdown of a crew with no cited report, as a flow."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast, get_args

from markdown_it.tree import SyntaxTreeNode

from copydesk.render.flow.elements import (
    LIST_LEVELS,
    Alignment,
    Element,
    Listing,
    Look,
    Paragraph,
    Run,
    Style,
    Tabular,
    text_of,
)
from copydesk.render.free_text import SafeMarkdown
from copydesk.render.sources import is_numeric
from copydesk.text import one_line, visible

LONGEST_LINK = 2000  # characters; a longer address is printed, but Word and Typst refuse it as a link


def convert_markdown(text: str, title: str) -> tuple[str, list[Element]]:
    """The title, and the elements. As in report.html, `title` stands over a text that opens with none of its own."""
    elements = list(_convert(SyntaxTreeNode(SafeMarkdown().parse(visible(text))), "paragraph"))
    headings = {at: each for at, each in enumerate(elements) if isinstance(each, Paragraph) and each.style == "heading"}
    own = headings[0] if 0 in headings and headings[0].level == 1 else None
    if own and min((each.level for at, each in headings.items() if at), default=1) > 1:
        elements[0] = replace(headings.pop(0), style="title")
    top = min((heading.level for heading in headings.values()), default=1)
    for at, heading in headings.items():
        elements[at] = replace(heading, level=heading.level - top + 1)
    return (one_line(own.text), elements) if own else (title, [Paragraph("title", [Run(title)]), *elements])


def _convert(parent: SyntaxTreeNode, style: Style, depth: int = 0) -> Iterator[Element]:
    for node in parent.children:
        match node.type:
            case "heading":
                yield Paragraph("heading", _runs(node), int(node.tag[1]))
            case "paragraph":
                yield Paragraph(style, _runs(node))
            case "fence" | "code_block":
                yield Paragraph("code", [Run(node.content.rstrip().expandtabs(4))])
            case "hr":
                yield Paragraph("rule", [])
            case "table":
                yield _table(node)
            case "bullet_list" | "ordered_list" if depth == LIST_LEVELS:
                yield from (element for item in node.children for element in _convert(item, style, depth))
            case "bullet_list" | "ordered_list":
                start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
                yield Listing([list(_convert(item, style, depth + 1)) for item in node.children], start)
            case "blockquote":
                yield from _convert(node, "quote", depth)


def _table(node: SyntaxTreeNode) -> Tabular:
    header, *rows = ([_runs(cell) for cell in row.children] for part in node.children for row in part.children)
    alignments = [
        str(cell.attrs.get("style", "")).removeprefix("text-align:")
        or ("right" if at and is_numeric(text_of(row[at]) for row in rows) else "left")
        for at, cell in enumerate(node.children[0].children[0].children)
    ]
    return Tabular(header if any(map(text_of, header)) or not rows else [], rows, cast(list[Alignment], alignments))


def _runs(parent: SyntaxTreeNode, looks: tuple[Look, ...] = (), url: str = "") -> list[Run]:
    runs = []
    for node in parent.children:
        if node.type in ("text", "code_inline"):
            text = visible(node.content).replace("\t", " ")  # an entity such as &#1; may have become a control
            runs += [Run(text, (*looks, "code") if node.type == "code_inline" else looks, url=url)] if text else []
        elif node.type.endswith("break"):
            runs.append(Run("\n"))
        elif node.type == "link":
            address = str(node.attrs["href"])
            words = _runs(node, looks, address if len(address) <= LONGEST_LINK else "")
            is_shown = node.markup == "autolink" or text_of(words) == address
            runs += words if is_shown else [*words, Run(f" ({address})", ("soft",))]  # paper cannot be clicked
        else:
            runs += _runs(node, (*looks, cast(Look, node.type)) if node.type in get_args(Look) else looks, url)
    return runs
