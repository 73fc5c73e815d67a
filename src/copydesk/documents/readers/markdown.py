"""Markdown, located by line, with the markup taken out."""

import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.utils import EnvType

from copydesk.documents.encoding import read_text
from copydesk.documents.locator import Locator
from copydesk.documents.parts import Block, Part, Table
from copydesk.documents.readers.wrapping import unwrap
from copydesk.documents.tables import Row, make_table, table_parts

# Inline parsing is the slow half, so it is done apart, and only for text that has markup.
_BLOCKS = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").disable(["inline", "text_join"])
_INLINE = MarkdownIt().enable("strikethrough")
_MARKUP = re.compile(r"[*_`\[<&\\~]")
_FRONT_MATTER = re.compile(r"---\n(?:[\w-]+:.*\n)(?:.*\n){0,100}?---[ \t]*\n")
_NOT_TEXT = re.compile(r"^\[(?:[ xX]|![A-Z]+)\]\s*|\[\^[\w-]+\]:?")  # check boxes, alert labels, footnote marks


def read(path: Path) -> Iterator[Part]:
    text = read_text(path).replace("\xa0", " ")
    if front := _FRONT_MATTER.match(text):
        if title := re.search(r"(?m)^title:(.+)", front[0]):
            yield Block(title[1].strip(" \"'"), Locator(line=1), "heading")
        text = "\n" * front[0].count("\n") + text[front.end() :]
    links: EnvType = {}
    tokens = iter(_BLOCKS.parse(text, links))
    for token in tokens:
        line = token.map[0] + 1 if token.map else 0
        if token.type == "heading_open":
            yield Block(_plain(next(tokens), links), Locator(line=line), "heading", level=int(token.tag[1]))
        elif token.type == "table_open":
            yield from table_parts(make_table("", _rows(tokens, links), has_header=True), lambda row: Locator(line=row))
        elif token.type == "inline":
            lines = enumerate(_plain(token, links).split("\n"), line)
            yield from unwrap([(each, Locator(line=number)) for number, each in lines])
        elif token.type in ("fence", "code_block"):
            lines = enumerate(token.content.split("\n"), line + (token.type == "fence"))
            yield from unwrap([(each, Locator(line=number)) for number, each in lines])
        elif token.type == "html_block":
            from copydesk.documents.readers.html import html_parts

            yield from (_move(part, Locator(line=line)) for part in html_parts(token.content))


def _move(part: Part, locator: Locator) -> Part:
    if isinstance(part, Table):
        return part._replace(rows=[row._replace(locator=locator) for row in part.rows])
    return part._replace(locator=locator) if isinstance(part, Block) else part


def _rows(tokens: Iterator[Token], links: EnvType) -> list[Row]:
    rows = []
    for token in takewhile(lambda token: token.type != "table_close", tokens):
        if token.type == "tr_open" and token.map:
            rows.append(Row(token.map[0] + 1, []))
        elif token.type == "inline":
            rows[-1].cells.append(_plain(token, links))
    return rows


def _plain(token: Token, links: EnvType) -> str:
    if not _MARKUP.search(token.content):
        return token.content
    parts, is_struck = [], False
    for child in _INLINE.parseInline(token.content, links)[0].children or []:
        if child.tag == "s":  # struck-out text is what the author took back
            is_struck = child.type == "s_open"
        elif child.type in ("softbreak", "hardbreak"):
            parts.append("\n")
        elif child.type == "html_inline":
            parts.append(" " if child.content.lower().startswith("<br") else "\n" * child.content.count("\n"))
        elif child.type in ("text", "code_inline") and not is_struck:
            parts.append(child.content)
    return _NOT_TEXT.sub("", "".join(parts))
