"""A figure that stands alone, as on a card, and the words that say what it is."""

import re
from dataclasses import replace

from copydesk.documents.readers.flow.elements import Element, Paragraph
from copydesk.documents.readers.flow.outline import is_label
from copydesk.documents.tables.cells import kind_of
from copydesk.text import one_line

_LONGEST_LABEL = 100
_SCALE = re.compile(r"(?i) ?(?:[kmb]|[mb]n|pp|pts?|bps|(?:m|b|tr)illion|thousand|tỷ|triệu|nghìn|đồng)\b(?: \w{1,4})?")
_STEP = re.compile(r"0\d|\d\.")


def is_figure(text: str) -> bool:
    """Whether a text is an amount and no more. "12 shops" says what it counts, and so needs no label."""
    text = one_line(text).strip("≈▲▼↑↓+ ")
    number = re.sub(r"(?<=\d)/\d+$", "", _SCALE.sub("", text)) if len(text) < 30 else ""  # a score is "4.5/5"
    return kind_of(number) == "figure" and not _STEP.fullmatch(text)


def can_label(text: str) -> bool:
    return is_label(text.rstrip(". "), _LONGEST_LABEL) and not is_figure(text)


def label_figure(figure: str, before: str = "", after: str = "") -> str:
    """One line, from a figure and the words on either side of it."""
    figure, before, after = one_line(figure), one_line(before).rstrip(":"), one_line(after)
    if not before and not after[:1].islower():
        before, after = after.rstrip("."), ""
    if after and not after[0].islower():
        after = f"({after})"
    return " ".join(filter(None, [before and f"{before}:", figure, after]))


def join_card(elements: list[Element]) -> list[Element]:
    """A box that holds only a figure and its label, in either order, becomes one line."""
    paragraphs = [each for each in elements if isinstance(each, Paragraph) and each.role in ("paragraph", "heading")]
    if not 0 < len(paragraphs) == len(elements) <= 3:
        return elements
    lines = [line for each in paragraphs for line in each.text.split("\n") if line.strip()]
    figures = [at for at, line in enumerate(lines[:4]) if is_figure(line)]
    if len(figures) != 1 or not 2 <= len(lines) <= 3 or sum(map(can_label, lines)) != len(lines) - 1:
        return elements
    at = figures[0]
    if len(lines) == 3 and at != 1:
        return elements
    text = label_figure(lines[at], "".join(lines[:at]), "".join(lines[at + 1 :]))
    return [replace(paragraphs[0], text=text, role="paragraph", level=0, size=0, bold=False)]
