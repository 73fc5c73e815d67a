"""Telling lines that were wrapped at a margin from lines that stand alone."""

import re
from collections.abc import Iterator, Sequence

from copydesk.documents.locator import Locator
from copydesk.documents.parts import Block
from copydesk.documents.sentences import BULLET

RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_LABEL = re.compile(r"\w+(?: \w+){0,2}: ")


def unwrap(lines: Sequence[tuple[str, Locator]], width: int = 0) -> Iterator[Block]:
    """The blocks that these lines make up."""
    width = width or max((len(text) for text, _ in lines), default=0)
    previous, in_list = "", False
    for text, locator in lines:
        is_full = width >= 40 and len(previous) + len(text.lstrip().partition(" ")[0]) >= 0.8 * width
        bullet = BULLET.match(text)
        if bullet and (in_list or not is_full or not previous[-1:].isalpha() or bullet[0].strip() in "•●▪"):
            in_list = True
            yield Block(text[bullet.end() :], locator, "item")
        elif previous and _runs_on(previous.strip(), text.lstrip(), is_full):
            yield Block(text, locator, "continuation")
        else:
            yield Block(text, locator)
        previous = text


def _runs_on(previous: str, line: str, is_full: bool) -> bool:
    if _LABEL.match(line) and _LABEL.match(previous):  # "From: ..." and "To: ..."
        return False
    return is_full or line[:1].islower() or previous.endswith((",", "，", "、"))
