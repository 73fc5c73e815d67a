"""RTF's braces, control words and encoded text, and the tables of fonts, colours and styles at its head."""

import codecs
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

_TOKEN = re.compile(
    rb"(?P<brace>[{}])|\\(?P<word>[a-zA-Z]{1,32}|\*)(?:(?<!\*)(?P<number>-?\d{1,10})? ?)?"
    rb"|(?P<text>(?:[^\\{}]++|\\'[0-9a-fA-F]{2}|\\[\\{}])++)|\\(?P<symbol>.)",
    re.DOTALL,
)
_ESCAPE = re.compile(rb"\\'([0-9a-fA-F]{2})|\\([\\{}])|[\r\n\0]")
_CHARACTERS = {
    **{"~": " ", "_": "-", "-": "\xad", "tab": "\t", "line": "\n", "emdash": "—", "endash": "–", "bullet": "•"},
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "enspace": " ", "emspace": " "},
}
_SYMBOL_CHARSET = 2
_CODE_PAGES = {
    **{0: 1252, 77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255},
    **{178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250},
}


class RtfToken(NamedTuple):
    kind: Literal["{", "}", "word", "text"]
    start: int
    text: str = ""
    number: int | None = None
    source: bytes = b""


@dataclass
class Header:
    encoding: str = "cp1252"
    default_font: int = 0
    fonts: dict[int, str] = field(default_factory=dict)
    charsets: dict[int, int] = field(default_factory=dict)
    colors: dict[int, str] = field(default_factory=dict)
    styles: dict[int, str] = field(default_factory=dict)

    def find_encoding(self, font: int) -> str:
        charset = self.charsets.get(font)
        if charset == _SYMBOL_CHARSET:
            return "latin-1"
        return _name_code_page(_CODE_PAGES[charset]) if charset in _CODE_PAGES else self.encoding


def scan(data: bytes, settings: Callable[[], tuple[str, int]], start: int = 0) -> Iterator[RtfToken]:
    """`settings` gives the encoding that holds now, and how many characters stand in for a Unicode one."""
    to_skip, high_surrogate = 0, ""
    while found := _TOKEN.search(data, start):
        at, start = found.span()
        if found["brace"]:
            to_skip = 0
            yield RtfToken("{" if found["brace"] == b"{" else "}", at)
        elif found["text"]:
            raw = _ESCAPE.sub(lambda escape: bytes([int(escape[1], 16)]) if escape[1] else escape[2] or b"", found[0])
            if raw[to_skip:]:
                yield RtfToken("text", at, raw[to_skip:].decode(settings()[0], "replace"))
            to_skip = max(to_skip - len(raw), 0)
        else:
            word = (found["word"] or found["symbol"]).decode("latin-1")
            number = int(found["number"]) if found["number"] else None
            if word == "bin":
                start += max(number or 0, 0)
            elif word == "u" and number is not None:
                to_skip, unit = settings()[1], chr(number % 0x10000)
                if "\ud800" <= unit < "\udc00":
                    high_surrogate = unit
                    continue
                pair, high_surrogate = (high_surrogate + unit).encode("utf-16", "surrogatepass"), ""
                yield RtfToken("text", at, pair.decode("utf-16", "replace"))
            elif word in _CHARACTERS:
                yield RtfToken("text", at, "" if to_skip else _CHARACTERS[word])
                to_skip = 0
            elif word in "\r\n":
                yield RtfToken("word", at, "par", source=b"\\par")
            elif found["word"]:
                yield RtfToken("word", at, word, number, found[0].rstrip())


def skip_group(tokens: Iterator[RtfToken], end: int) -> int:
    """Reads on past the brace that closes the group, and gives that brace's place."""
    depth = 1
    for token in tokens:
        depth += {"{": 1, "}": -1}.get(token.kind, 0)
        if not depth:
            return token.start
    return end


def read_header(data: bytes) -> Header:
    header = Header()
    if page := re.search(rb"\\ansicpg(\d{1,5})", data[:1000]):
        header.encoding = _name_code_page(int(page[1]))
    if font := re.search(rb"\\deff(\d{1,5})", data[:1000]):
        header.default_font = int(font[1])
    for words, name in _read_entries(data, b"\\fonttbl"):
        header.fonts[words.get("f", 0)], header.charsets[words.get("f", 0)] = name, words.get("fcharset", 1)
    for number, (words, _) in enumerate(_read_entries(data, b"\\colortbl")):
        if "red" in words:
            header.colors[number] = "".join(f"{words.get(name, 0):02X}" for name in ("red", "green", "blue"))
    header.styles = {words["s"]: name for words, name in _read_entries(data, b"\\stylesheet") if "s" in words}
    return header


def _read_entries(data: bytes, table: bytes) -> Iterator[tuple[dict[str, int], str]]:
    """The control words and the name of each entry. A semicolon ends one."""
    if (start := data.find(table)) < 0:
        return
    tokens = scan(data, lambda: ("cp1252", 1), start)
    words: dict[str, int] = {}
    name, depth = "", 1
    for token in tokens:
        depth += {"{": 1, "}": -1}.get(token.kind, 0)
        if token.kind == "word" and token.text == "*":
            skip_group(tokens, len(data))
            depth -= 1
        elif token.kind == "word":
            words.setdefault(token.text, token.number or 0)
        elif token.kind == "text":
            *ended, name = (name + token.text).split(";")
            for each in ended:
                yield words, each.strip()
                words = {}
        if depth <= 0:
            return


def _name_code_page(number: int) -> str:
    try:
        return codecs.lookup({10000: "mac-roman", 65001: "utf-8"}.get(number, f"cp{number}")).name
    except LookupError:
        return "cp1252"
