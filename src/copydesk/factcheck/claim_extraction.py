"""The claims of a document that someone else wrote."""

import re
from collections.abc import Iterator
from pathlib import Path

from copydesk.agents.passages import own_context
from copydesk.documents.document import load_document
from copydesk.documents.passage import HEADING_SEPARATOR, Passage
from copydesk.documents.readers import Unreadable
from copydesk.errors import ConfigError
from copydesk.factcheck.claims import Claim
from copydesk.factcheck.figures.numerals import unnumbered
from copydesk.language import wordings

MAX_CLAIMS = 3000
OUR_APPENDICES = ["disagreements", "not_found", "checks", "files", "unreadable", "sources"]  # keys of wording.toml
OUR_NOTICES = ["digest", "partial", "no_review", "quotes_only"]
CITATION_MARKS = re.compile(r"\s*\[\d+(?:[,–-]\s*\d+)*\]")
FORMALITY = re.compile(
    r"(?i)(?:to|from|cc|date|ref|số|ngày|kính gửi|người gửi): [^;]*[^;.]"
    r"|(?:\D{2,30}, )?(?:ngày \d+ tháng \d+ năm|\d\d? [a-z]+|[a-z]+ \d\d?,) \d{4}"
    r"|(?:see|xem)(?:\D*\b(?:section|table|figure|page|appendix|mục|bảng|hình|trang|phụ lục) \d+(?:\.\d+)*)+\D*"
)


def read_claims(path: Path) -> list[tuple[str, Claim]]:
    """Each heading, sentence and table row, with its place in the document."""
    try:
        claims = list(_claims(list(load_document(path).passages())))
    except Unreadable as error:
        raise ConfigError(f"{path} {error}.") from error
    if len(claims) > MAX_CLAIMS:
        raise ConfigError(f"{path} has {len(claims):,} sentences, and the limit is {MAX_CLAIMS:,}. Check it in parts.")
    return claims


def is_formality(text: str) -> bool:
    """Whether it is a letterhead, a dateline or "See table 2", whose figures only a reviewer can judge."""
    return bool(FORMALITY.fullmatch(text))


def _claims(passages: list[Passage]) -> Iterator[tuple[str, Claim]]:
    """The claims, without the parts of our own reports that code wrote: notices, context, working and sources."""
    headings = {heading for passage in passages for heading in passage.headings}
    ours = next((words for words in wordings().values() if {words["checks"], words["sources"]} <= headings), None)
    appendices, notices = ([ours[key] for key in keys] if ours else [] for keys in (OUR_APPENDICES, OUR_NOTICES))
    asides = tuple(f"{ours[key]}:" for key in ("working", "unmet")) if ours else ()
    asides += (ours["coverage"]["label"], ours["coverage"]["searched"]) if ours else ()
    ends = re.compile(rf" \((?:{ours['inference']}|{ours['unchecked']})\)|(?<=”)(?= ?\[)" if ours else r"\Z")
    under = re.compile(rf"\({ours['under']}: .*?\) (?=“)" if ours else r"\Z")
    seen = {""}
    for passage in passages:
        titles = passage.headings or ("",)
        if titles[-1] in appendices:
            continue
        yield from (("heading", Claim(unnumbered(title), [], "heading")) for title in titles if title not in seen)
        seen.update(titles)
        blanked = under.sub(lambda found: " " * len(found[0]), passage.text)
        for quote in passage.lines():
            is_heading = quote.text == titles[-1]  # one that states a fact is also a line
            if is_heading or quote.text.startswith(asides) or any(quote.text in notice for notice in notices):
                continue
            # A row needs its table's unit, and an item its lead-in.
            context = [*(passage.context if passage.is_table else ()), *own_context(passage, quote)]
            doubts = (f"In its own document it stands under: {HEADING_SEPARATOR.join(context)}",) if context else ()
            texts = (CITATION_MARKS.sub("", piece).strip() for piece in ends.split(blanked[quote.start : quote.end]))
            yield from ((quote.locator, Claim(text, [], doubts=doubts)) for text in texts if text)
