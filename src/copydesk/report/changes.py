"""What a refreshed or revised run says that the earlier one did not, and the reverse."""

from collections.abc import Callable, Iterator
from difflib import SequenceMatcher

from copydesk.language import wording
from copydesk.report.content import Report, Section, Table
from copydesk.runs.events import TaskFinished
from copydesk.runs.journal import Journal
from copydesk.text import one_line

Words = dict[str, str]  # wording.toml's `change`


def list_changed_tasks(earlier: Journal, later: Journal) -> list[str]:
    """For a crew that writes no cited report."""
    texts = {event.step: event.text for event in earlier.events(TaskFinished)}
    return sorted(
        f"{event.step}: changed" for event in later.events(TaskFinished) if texts.get(event.step) != event.text
    )


def list_changes(before: Report, after: Report, with_evidence: bool) -> list[str]:
    """A line for each change, in the later report's language."""
    words: Words = wording(after.language)["change"]
    lines = list(_compare(words["title"], _given(before.title), _given(after.title), words))
    lines += _compare_sections(before.sections, after.sections, words)
    old, new = (_group_statements(report, words, with_evidence) for report in (before, after))
    for place in old | new:
        lines += _compare(place, old.get(place, []), new.get(place, []), words)
    return lines


def _compare(place: str, old: list[str], new: list[str], words: Words) -> Iterator[str]:
    yield from (f"{place}: {words['removed']}: {text}" for text in old if text not in new)
    yield from (f"{place}: {words['added']}: {text}" for text in new if text not in old)


def _compare_sections(before: list[Section], after: list[Section], words: Words) -> Iterator[str]:
    was = _pair_sections(before, after)
    order = [was[index] for index in sorted(was)]
    blocks = SequenceMatcher(None, sorted(order), order, autojunk=False).get_matching_blocks()
    in_place = {index for block in blocks for index in order[block.b : block.b + block.size]}
    for index, section in enumerate(before):
        if index not in order:
            yield f"{section.heading or words['answer']}: {words['section_removed']}"
            yield from _compare(section.heading or words["answer"], _statements(section, words), [], words)
    for index, section in enumerate(after):
        place, new = section.heading or words["answer"], _statements(section, words)
        if index not in was:
            yield f"{place}: {words['section_added']}"
            yield from _compare(place, [], new, words)
            continue
        earlier = before[was[index]]
        if earlier.heading != section.heading:
            yield f"{place}: {words['renamed'].format(heading=earlier.heading or words['answer'])}"
        if was[index] not in in_place:
            yield f"{place}: {words['moved']}"
        old = _statements(earlier, words)
        if lines := list(_compare(place, old, new, words)):
            yield from lines
        elif old != new or _layout(earlier) != _layout(section):
            yield f"{place}: {words['rearranged']}"


def _pair_sections(before: list[Section], after: list[Section]) -> dict[int, int]:
    """For each later section that has one, the index of the earlier: by its heading, its text, or its place."""
    tests: list[Callable[[int, int], bool]] = [
        lambda old, new: before[old].heading == after[new].heading,
        lambda old, new: bool(_texts(before[old]) & _texts(after[new])),
        lambda old, new: old == new and len(before) == len(after),
    ]
    was: dict[int, int] = {}
    for is_same in tests:
        for new in range(len(after)):
            free = [old for old in range(len(before)) if old not in was.values() and is_same(old, new)]
            if free and new not in was:
                was[new] = free[0]
    return was


def _texts(section: Section) -> set[str]:
    return {sentence.text for sentence in section.sentences}


def _layout(section: Section) -> list[object]:
    return [*(sentence.form for sentence in section.sentences), *(table.after for table in section.tables)]


def _statements(section: Section, words: Words) -> list[str]:
    return [*(each.text for each in section.sentences), *(s for t in section.tables for s in _describe(t, words))]


def _describe(table: Table, words: Words) -> Iterator[str]:
    yield f"{words['table']}: {table.caption} ({'; '.join(table.headers)})"
    for row in table.rows:
        yield " | ".join([row.label, *(cell.text if cell else "–" for cell in row.cells)])
    if table.chart:
        series = "; ".join(table.headers[column + 1] for column in table.chart.columns)
        yield f"{words[table.chart.kind]}: {table.caption} ({series})"


def _group_statements(report: Report, words: Words, with_evidence: bool) -> dict[str, list[str]]:
    """What the report says outside its sections, by place."""
    cited = {citation.number: one_line(citation.quote) for citation in report.citations}
    groups = {
        words["disagreements"]: [" / ".join(cited[number] for number in numbers) for numbers in report.disagreements],
        words["not_found"]: report.not_found,
    }
    if with_evidence:
        for citation in report.citations:
            texts = groups.setdefault(words["evidence"].format(file=citation.file), [])
            texts += [one_line(line.text) for line in citation.lines]
        groups[words["unreadable"]] = list(report.unreadable_files)
    return groups


def _given(text: str) -> list[str]:
    return [text] if text else []
