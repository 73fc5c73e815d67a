"""The claims of a document that someone else wrote."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from copydesk.agents.passages import own_context
from copydesk.documents.document import load_document
from copydesk.documents.passage import HEADING_SEPARATOR, Passage
from copydesk.documents.readers import Unreadable
from copydesk.documents.sentences import spans
from copydesk.errors import ConfigError
from copydesk.factcheck.claims import Claim
from copydesk.factcheck.figures.numerals import unnumbered
from copydesk.language import wordings

MAX_CLAIMS = 3000
# Keys of wording.toml.
OUR_APPENDICES = ["disagreements", "not_found", "checks", "files", "unreadable", "calculations", "sources"]
OUR_NOTICES = ["digest", "partial", "no_review", "quotes_only", "untrusted", "failed_searches", "unlisted_rows"]
OUR_NOTICES += ["section_empty", "section_removed", "only_quotations", "left_empty", "uncited", "table_caption"]
OUR_NOTICES += ["left_out_columns"]
OUR_DATE = re.compile(r"(?:\S+ ){2,4}\d{4}")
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
    appendices = [ours[key] for key in OUR_APPENDICES] if ours else []
    fixed = _fixed_words(ours) if ours else re.compile(r"(?!)")
    ends = re.compile(rf" \((?:{ours['inference']}|{ours['unchecked']})\)|(?<=[”»])(?= ?\[)" if ours else r"\Z")
    lead = re.escape(ours["under"].partition("{")[0]) if ours else "(?!)"
    under = re.compile(rf"{lead}.*?\)(?: (?=[“«])|$)", re.MULTILINE)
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
            is_date = ours and passage is passages[0] and OUR_DATE.fullmatch(quote.text)
            if is_heading or is_date or fixed.fullmatch(quote.text):
                continue
            # A row needs its table's unit, and an item its lead-in.
            context = [*(passage.context if passage.is_table else ()), *own_context(passage, quote)]
            doubts = (f"In its own document it stands under: {HEADING_SEPARATOR.join(context)}",) if context else ()
            texts = (CITATION_MARKS.sub("", piece).strip() for piece in ends.split(blanked[quote.start : quote.end]))
            yield from ((quote.locator, Claim(text, [], doubts=doubts)) for text in texts if text)


def _fixed_words(words: dict[str, Any]) -> re.Pattern[str]:
    """A pattern for the sentences that code puts among a report's own."""
    notices = [*(words[key] for key in OUR_NOTICES), *words["failures"].values(), *words["charts"].values()]
    sentences = [text[start:end] for text in notices for start, end in spans(text) if text[start] != "{"]
    labels = [f"{words['working']}:", words["shortcoming"], words["coverage"]["label"], words["searched"]]
    sentences += [f"{label}{{rest}}" for label in labels]
    return re.compile("|".join(re.sub(r"\\\{\w+\\\}", ".*", re.escape(s)) for s in sentences))
