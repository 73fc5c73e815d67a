"""Markdown, located by line. It is read as the HTML that it stands for, so that HTML inside it holds as on the page."""

import re
from collections.abc import Iterator
from html import escape
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.utils import EnvType

from copydesk.documents.encoding import read_text
from copydesk.documents.locator import Locator
from copydesk.documents.parts import WORDLESS_PICTURE, Metadata, Part, UnreadPart
from copydesk.documents.readers.characters import raise_text, show_tick
from copydesk.documents.readers.flow import read_flow
from copydesk.documents.readers.html import read_fragment
from copydesk.documents.readers.html.walker import LINE
from copydesk.text import visible

_DEEPEST = 200
# Inline parsing is the slow half, so it is done apart, and only for text that has markup.
_BLOCKS = MarkdownIt("commonmark", {"maxNesting": _DEEPEST}).enable("table").disable(["inline", "text_join"])
_INLINE = MarkdownIt().enable("strikethrough")
_MARKUP = re.compile(r"[*_`\[<&\\~]")
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?:[\w-]+:.*\n)(?:.*\n){0,100}?---[ \t]*\n")
_TICK_BOX = re.compile(r"\[([ xX])\](?=\s)")
_ALERT = re.compile(r"^\[!([A-Z]+)\]")
_NOTE = re.compile(r"(?m)^\[\^([\w-]+)\]:")
_NOTE_MARK = re.compile(r"\[\^([\w-]+)\]:?")
_PICTURE = re.compile(r"(?i)<img [^<>]*?\bsrc=")
_SIGNED_FIGURE = re.compile(r" *([-+]) +[$€£¥₫]?\d")
# Any other tag is shown as it was typed: "List<String>", "<title>".
_INLINE_TAG = re.compile(
    r"(?i)<!--|</?(?:a|abbr|b|big|br|center|cite|code|del|details|div|em|font|i|img|input|ins|kbd|li|mark|ol|p|q|s"
    r"|small|span|strike|strong|su[bp]|summary|tt|u|ul)[\s/>]"
)


def read(path: Path) -> Iterator[Part]:
    text, declared = visible(read_text(path)).replace("\xa0", " "), Metadata()
    if front := _FRONT_MATTER.match(text):
        values = (re.search(rf"(?m)^{name}:(.+)", front[0]) for name in ("title", "date"))
        declared = Metadata(*(found[1].strip(" \"'") if found else "" for found in values))
        text = "\n" * front[0].count("\n") + text[front.end() :]
    links: EnvType = {}
    tokens = _BLOCKS.parse(_NOTE.sub(r"\\[^\1]:", text), links)  # or a note would be taken for a link's address
    html = "".join(_render(tokens, text.split("\n"), links))
    yield from read_flow(read_fragment(html), declared, by_line=True)
    if _PICTURE.search(html):
        yield WORDLESS_PICTURE
    for token in tokens:
        if token.level >= _DEEPEST - 1 and token.nesting == 1 and token.map:
            yield UnreadPart(
                "is nested too deeply from here on; flatten its lists and quotations", Locator(line=token.map[0] + 1)
            )
            break


def _render(tokens: list[Token], source: list[str], links: EnvType) -> Iterator[str]:
    line = 1
    for index, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else line
        if token.type == "inline":
            content = token.content
            if tokens[index - 2].type == "list_item_open":
                if box := _TICK_BOX.match(content):
                    content = show_tick(box[1] != " ") + content[box.end() :]
                content = _find_sign(source, line - 1) + content
            yield _render_inline(content, line, links)
        elif token.type in ("fence", "code_block"):
            yield f"<pre {LINE}={line + (token.type == 'fence')}>{escape(token.content)}</pre>"
        elif token.type == "html_block":
            yield f"<img {LINE}={line}>{token.content}"
        elif token.nesting == -1:
            yield f"</{token.tag}>"
        else:
            start = f" start={token.attrs['start']}" if "start" in token.attrs else ""
            yield f"<{token.tag} {LINE}={line}{start}>"


def _render_inline(content: str, line: int, links: EnvType) -> str:
    if not _MARKUP.search(content):
        first, *others = escape(content).split("\n")
        return first + "".join(f"<br {LINE}={number}>{text.lstrip()}" for number, text in enumerate(others, line + 1))
    pieces = []
    content = _ALERT.sub(lambda found: f"{found[1].capitalize()}:", content)
    for token in _INLINE.parseInline(content, links)[0].children or []:
        if token.type in ("softbreak", "hardbreak"):
            line += 1
            pieces.append(f"<br {LINE}={line}>")
        elif token.type == "html_inline":
            line += token.content.count("\n")
            pieces.append(token.content if _INLINE_TAG.match(token.content) else escape(token.content))
        elif token.type == "text":
            pieces.append(_NOTE_MARK.sub(_show_note_mark, escape(token.content)))
        elif token.type == "image":
            pieces.append(f'<img src="{escape(str(token.attrs["src"]))}">')
        elif token.type == "code_inline":
            pieces.append(escape(token.content))
        elif token.tag in ("s", "strong"):
            pieces.append(f"<{token.tag}>" if token.nesting == 1 else f"</{token.tag}>")
    return "".join(pieces)


def _show_note_mark(found: re.Match[str]) -> str:
    return raise_text(found[1]) if found[1].isdecimal() else f"[{found[1]}]"


def _find_sign(source: list[str], at: int) -> str:
    """Markdown takes "- 5%" and "+ 3%" for bullets. On lines next to each other, they are signs."""
    if not (own := _SIGNED_FIGURE.match(source[at])):
        return ""
    near = (_SIGNED_FIGURE.match(line) for line in source[max(at - 10, 0) : at + 10])
    is_mixed = any(found and found[1] != own[1] and found.start(1) == own.start(1) for found in near)
    return {"-": "−", "+": "+"}[own[1]] if is_mixed else ""
