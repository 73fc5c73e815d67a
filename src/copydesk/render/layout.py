"""The parts of a report, in order and in words. Each format only decides how a kind of block looks.

These blocks are all that a file to send may hold. What only the author sees is in `for_author.py`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, get_args

from copydesk.factcheck.claims import ClaimState
from copydesk.factcheck.coverage import Coverage, describe_all
from copydesk.language import wording
from copydesk.render.blocks import Block, Items, Span, Text, TextKind
from copydesk.render.body import Body
from copydesk.render.formats import format_date, format_number, plain
from copydesk.render.phrases import count
from copydesk.render.quotations import Quotation, quote
from copydesk.render.sources import describe_place, lay_out_source
from copydesk.render.translation import translate
from copydesk.report.content import Citation, Report, Section, Sentence

LONGEST_TITLE = 110  # characters of a question that may stand as the title
COUNTING = ("query", "each")  # methods of research

Words = dict[str, Any]


def lay_out(report: Report) -> list[Block]:
    words, states = wording(report.language), _states(report)
    # Where nothing was reviewed a notice says so once, and a tag on every sentence would only be clutter.
    body = Body(report, {"inference", "unchecked"} if states["supported"] else {"inference"})
    blocks: list[Block] = [*_opening(report, words)]
    for section in report.sections:
        blocks += [line("heading", section.heading)] if section.heading else []
        blocks += _before_section(section, report, words)
        blocks += body.lay_out(section)
        blocks += _after_section(section, report, words)
    if report.has_text:
        blocks += [*_disagreements(report, words), *_not_found(report, words)]
    blocks += _checks(report, words)
    if body.workings:
        blocks += [line("appendix", words["calculations"]), *body.workings]
    if report.citations:
        citing: defaultdict[int, list[Sentence]] = defaultdict(list)
        for claim in _claims(report):
            for number in claim.citations:
                citing[number].append(claim)
        blocks.append(line("appendix", words["sources"]))
        blocks += [lay_out_source(each, report.language, citing[each.number]) for each in report.citations]
    return blocks


def title_of(report: Report) -> str:
    return plain(report.title) or short_title(report.question, report.language)


def short_title(prompt: str, language: str) -> str:
    """A short prompt, or the one short question in a long one, or else the word "Report"."""
    questions = [each for each in re.split(r"(?<=[.?!])\s+|\n", prompt.strip()) if each.endswith("?")]
    candidates = [plain(each) for each in [prompt, *(questions if len(questions) == 1 else [])]]
    return next((each for each in candidates if 0 < len(each) <= LONGEST_TITLE), wording(language)["report"])


def line(kind: TextKind, text: str, label: str = "") -> Text:
    return Text(kind, [Span(plain(text))], plain(label))


def checked_line(report: Report) -> str:
    """What was checked, in one line for the terminal."""
    states, words = _states(report), wording("en")
    counts = ", ".join(f"{states[state]} {words[state]}" for state in get_args(ClaimState) if states[state])
    cells = states.total() - sum(len(section.sentences) for section in report.sections)
    files = {citation.file for citation in report.citations if citation.file}
    text = count(states.total() - cells, "sentence") + (f" and {count(cells, 'cell')}" if cells else "")
    text += f" ({counts})" if counts else ""
    text += f" citing {count(len(report.citations), 'passage')} in {count(len(files), 'file')}"
    return text + (f"; {len(report.removed)} removed as unsupported" if report.removed else "")


def _claims(report: Report) -> Iterator[Sentence]:
    """Its sentences and cells."""
    for section in report.sections:
        yield from section.sentences
        yield from (cell for table in section.tables for row in table.rows for cell in row.cells if cell)


def _states(report: Report) -> Counter[str]:
    return Counter(claim.state for claim in _claims(report))


def _opening(report: Report, words: Words) -> Iterator[Block]:
    yield line("title", title_of(report))
    if report.date:
        yield line("date", format_date(report.date, report.language))
    if report.partial:
        yield line("notice", words["partial"])
    if report.failed_searches:
        yield line("notice", words["failed_searches"].format(count=report.failed_searches))
    if report.has_text:
        if report.digest:
            yield line("notice", words["digest"])
        if report.outcome == "untrusted":
            yield line("notice", words["untrusted"])
        unchecked = [claim for claim in _claims(report) if claim.state == "unchecked"]
        is_uncited = any(not claim.citations for claim in unchecked)
        if any(claim.citations for claim in unchecked) or not (report.reviewed or is_uncited):
            yield line("notice", words["no_review"])
        if is_uncited:
            yield line("notice", words["uncited"])
    elif not report.partial:
        yield line("answer", words[report.outcome])
        if report.coverage:
            yield line("aside", f"{_describe(report.coverage, report)}.", words["coverage"]["label"])


def _before_section(section: Section, report: Report, words: Words) -> Iterator[Block]:
    """Why a section is empty, or is not what was asked for."""
    if section.sentences or section.tables:
        if section.failure:
            instead = words["only_quotations"] if section.quotes_only else ""
            yield line("aside", f"{words['failures'][section.failure]} {instead}")
        elif section.quotes_only and not report.digest and report.outcome != "untrusted":
            yield line("aside", words["quotes_only"])
    elif section.failure:
        yield line("paragraph", f"{words['failures'][section.failure]} {words['left_empty']}")
    elif section.heading:
        was_written = any(removed.section == section.heading for removed in report.removed)
        yield line("paragraph", words["section_removed" if was_written else "section_empty"])


def _after_section(section: Section, report: Report, words: Words) -> Iterator[Block]:
    if section.unlisted_rows:
        yield line("aside", words["unlisted_rows"].format(count=format_number(section.unlisted_rows, report.language)))
    for criterion in section.unresolved:
        yield line(
            "aside",
            words["unmet"].format(criterion=translate(criterion, report.language).rstrip(".")),
            words["shortcoming"],
        )
    # A count or a list is read as complete, so what it covered stands beside it. Other coverage is with the checks.
    below = [] if section.heading else [each for other in report.sections if other.heading for each in other.coverage]
    if counted := [each for each in section.coverage if each.method in COUNTING and each not in below]:
        yield line("aside", f"{_describe(counted, report)}.", words["coverage"]["label"])


def _searched(report: Report, words: Words) -> Iterator[Text]:
    """How much was read or searched for each section, or for all at once where it is the same."""
    said = {
        section.heading: text
        for section in report.sections
        if (text := _describe((each for each in section.coverage if each.method not in COUNTING), report))
    }
    if len(said) > 1:
        said.pop("", None)  # the answer rests on the sections' research
    if len(texts := set(said.values())) == 1:
        said = {"": texts.pop()}
    phrases = words["coverage"]
    for heading, text in said.items():
        yield line("paragraph", f"{text}.", phrases["of"].format(heading=heading) if heading else phrases["label"])


def _describe(coverages: Iterable[Coverage], report: Report) -> str:
    """A table that was queried is named only if it is cited."""
    phrases, cited = wording(report.language)["coverage"], {citation.file for citation in report.citations}
    unnamed = {"file": phrases["a_table"]}
    return describe_all(
        (each if each.file in cited else each.model_copy(update=unnamed) for each in coverages), phrases
    )


def _disagreements(report: Report, words: Words) -> Iterator[Block]:
    citations = {citation.number: citation for citation in report.citations}
    if report.disagreements:
        yield line("heading", words["disagreements"])
    for place, numbers in enumerate(report.disagreements, 1):
        if len(report.disagreements) > 1:
            yield Text("paragraph", [], words["disagreement"].format(number=place))
        yield Items([_side(citations[number], report.language) for number in numbers])


def _side(source: Citation, language: str) -> Text:
    label = wording(language)["label"].format(name=describe_place(source, language))
    return Text("paragraph", [quote(Quotation(source.quote, source, source.lines, [source.number]), language)], label)


def _not_found(report: Report, words: Words) -> Iterator[Block]:
    if report.not_found:
        yield line("heading", words["not_found"])
        yield Items([line("paragraph", question) for question in report.not_found])


def _checks(report: Report, words: Words) -> Iterator[Block]:
    counts = _states(report) + Counter(removed=len(report.removed))
    facts = [
        (f"{words[name].capitalize()} ({format_number(counts[name], report.language)})", words[f"{name}_means"])
        for name in (*get_args(ClaimState), "removed")
        if counts[name]
    ]
    items = [line("paragraph", text, words["label"].format(name=name)) for name, text in facts]
    items += _searched(report, words) if report.has_text else []
    if report.unreadable_files:
        number = format_number(len(report.unreadable_files), report.language)
        items.append(line("paragraph", f"{number}.", words["label"].format(name=words["unreadable"])))
    if items:
        yield line("appendix", words["checks"])
        yield Items(items, is_small=True)
