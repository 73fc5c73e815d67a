"""Code's check of a text against the texts that it cites: its quotations, then its figures. It needs no crew."""

import re
from collections.abc import Sequence

from copydesk.factcheck.figures.check import FigureCheck, check_figures
from copydesk.factcheck.figures.cited import CitedText, is_caption
from copydesk.text import one_line

QUOTATION = re.compile(
    r'(?<!\d)"([^"]+)"|“([^”]+)”|«([^»]+)»|「([^」]+)」|(?<!\d)["“”„»『]([^"“”«』]+)["“”«』]'  # but 12" is a size
    r"|(?<!\w)[‘'](?!\d0s)(\S.*?\S)[’'](?!\w)"  # and '90s a decade
    r"|(https?://\S*\w)"  # an address must be the source's own, like its words
)
SAME_MARKS = str.maketrans("“”„‘’–—", '"""\'\'--')
MAX_CHARACTERS = 10_000


def check_claim(text: str, evidence: Sequence[str], calculation: str = "") -> str:
    """What code can show to be wrong or baseless in the text, with what to change, or "" if it finds nothing.

    `evidence` is the lines that the text rests on, with any captions, such as "(in millions)". `calculation` is the
    arithmetic behind a figure that is not in them. No model is called, so "" does not mean that the text is true.
    """
    if isinstance(evidence, str) or not all(isinstance(each, str) for each in (text, calculation, *evidence)):
        raise TypeError("check_claim takes a string, a list of strings and, optionally, a calculation as a string.")
    if len(text) > MAX_CHARACTERS:
        return f"It is longer than {MAX_CHARACTERS:,} characters. Check it in parts."
    texts = list(filter(None, map(one_line, evidence)))
    if not texts:
        return "It cites no evidence. Give the lines that say it."
    captions = tuple(filter(is_caption, texts))
    return " ".join(check_text(one_line(text), [CitedText(each, captions) for each in texts], calculation).faults)


def check_text(
    text: str, lines: list[CitedText], working: str = "", question: str = "", external: bool = False, language: str = ""
) -> FigureCheck:
    if words := find_misquotation(text, [each for line in lines for each in (line.text, *line.context)]):
        fault = f"The quotation “{words}” is not in the cited text word for word."
        return FigureCheck(
            faults=[f"{fault} Copy it exactly, or say it without quotation marks."], causes=[("misquotation", words)]
        )
    return check_figures(text, lines, working, question, external, language)


def find_misquotation(text: str, sources: list[str]) -> str:
    """The first quotation in the text that none of the sources has."""
    quotations = (match[match.lastindex or 0] for match in QUOTATION.finditer(text))
    return next((words for words in quotations if not any(_contains(source, words) for source in sources)), "")


def comparable(text: str) -> str:
    return one_line(text).translate(SAME_MARKS).strip('".。 ')


def _contains(text: str, words: str) -> bool:
    """Whether the text has these whole words. Case and closing punctuation may follow the quoting sentence."""
    wanted = re.escape(comparable(words).strip(",;:").casefold())
    return bool(re.search(rf"(?<![a-z0-9à-ỹ]){wanted}(?![a-z0-9à-ỹ])", comparable(text).casefold()))
