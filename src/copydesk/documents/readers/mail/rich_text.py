"""The body of an Outlook mail as compressed RTF, which most often only wraps HTML or plain text."""

import struct

from copydesk.documents.readers.flow.elements import Element
from copydesk.documents.readers.html import read_fragment
from copydesk.documents.readers.word.rtf import read_rtf
from copydesk.documents.readers.word.rtf_syntax import read_header, scan, skip_group

# [MS-OXRTFCP] fixes what the window holds at the start.
_FIRST_WINDOW = (
    rb"{\rtf1\ansi\mac\deff0\deftab720{\fonttbl;}{\f0\fnil \froman \fswiss \fmodern \fscript \fdecor MS Sans Serif"
    rb"SymbolArialTimes New RomanCourier{\colortbl\red0\green0\blue0"
    + b"\r\n"
    + rb"\par \pard\plain\f0\fs20\b\i\u\tab\tx"
)
_WINDOW = 4096
_NOT_HTML = ("fonttbl", "colortbl", "stylesheet", "mhtmltag", "pntext", "listtext", "generator", "formatConverter")


def read_rich_text(data: bytes) -> list[Element]:
    """Nothing if it wraps plain text, which the mail also has as such."""
    rtf = _decompress(data)
    if b"\\fromhtml" in rtf[:200]:
        return read_fragment(_unwrap_html(rtf))
    return [] if b"\\fromtext" in rtf[:200] or not rtf.startswith(b"{\\rtf") else read_rtf(rtf)


def _decompress(data: bytes) -> bytes:
    size, method = struct.unpack_from("<4xI4s", data)
    if method != b"LZFu":
        return data[16:]
    output, at = bytearray(_WINDOW) + _FIRST_WINDOW, 16
    start = len(output)
    while at < len(data) and len(output) - start < size:
        flags, at = data[at], at + 1
        for bit in range(8):
            if not flags >> bit & 1:
                output += data[at : at + 1]
                at += 1
                continue
            reference, at = int.from_bytes(data[at : at + 2]), at + 2
            distance = (len(output) - (reference >> 4)) % _WINDOW
            if not distance:
                return bytes(output[start:])
            for _ in range((reference & 15) + 2):
                output.append(output[-distance])
    return bytes(output[start : start + size])


def _unwrap_html(rtf: bytes) -> str:
    """The HTML is all the text that is not marked as being for RTF readers only."""
    header, pieces = read_header(rtf), []
    stack = [{"htmlrtf": 0, "f": header.default_font, "uc": 1}]
    tokens = scan(rtf, lambda: (header.find_encoding(stack[-1]["f"]), stack[-1]["uc"]))
    for token in tokens:
        if token.kind == "{":
            stack.append(dict(stack[-1]))
        elif token.kind == "}" or (token.kind == "word" and token.text in _NOT_HTML):
            if token.kind == "word":
                skip_group(tokens, len(rtf))
            del stack[max(len(stack) - 1, 1) :]
        elif token.kind == "word" and token.text in stack[-1]:
            stack[-1][token.text] = 1 if token.number is None else token.number
        elif not stack[-1]["htmlrtf"] and (token.kind == "text" or token.text == "par"):
            pieces.append(token.text if token.kind == "text" else "\n")
    return "".join(pieces)
