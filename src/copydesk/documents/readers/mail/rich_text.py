"""The body of an Outlook mail as compressed RTF, which most often only wraps HTML or plain text.

The mail's plain form shows struck-out words and has no tables, so the HTML is taken out of the RTF.
"""

import compressed_rtf

from copydesk.documents.readers.flow.elements import Element
from copydesk.documents.readers.html import read_fragment
from copydesk.documents.readers.word.rtf import read_rtf
from copydesk.documents.readers.word.rtf_syntax import read_header, scan, skip_group

_NOT_HTML = ("fonttbl", "colortbl", "stylesheet", "mhtmltag", "pntext", "listtext", "generator", "formatConverter")


def read_rich_text(data: bytes) -> list[Element]:
    """Nothing if it wraps plain text, which the mail also has as such."""
    rtf = compressed_rtf.decompress(data)
    if b"\\fromhtml" in rtf[:200]:
        return read_fragment(_unwrap_html(rtf))
    return [] if b"\\fromtext" in rtf[:200] or not rtf.startswith(b"{\\rtf") else read_rtf(rtf)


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
