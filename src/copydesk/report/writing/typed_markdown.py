"""Lists and tables that a model typed as Markdown into its sentences."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from copydesk.factcheck.claims import Form
from copydesk.report.writing.replies import Written, WrittenCell, WrittenRow, WrittenTable

_BULLET, _NUMBER = re.compile(r"[-*+•] +(?=\S)"), re.compile(r"\d\d?[.)] +(?=\S)")
_RULE = re.compile(r"\|?(?: *:?-{2,}:? *\|)+(?: *:?-{2,}:? *)?|-{3,}")
_MARKUP = re.compile(r"\*\*(\S(?:.*?\S)?)\*\*(?![\d(])|^#{1,6} +")
_BAR = re.compile(r"(?<!\\)\|")

Item = tuple[Written, Form]


def read_markdown(sentences: Sequence[Written], form: Form = "prose") -> list[Item | WrittenTable]:
    """The sentences, a line each and without their marks, and the tables among them. `form` is for those with none."""
    lines = [each.model_copy(update={"text": text}) for each in sentences for text in _split_lines(each.text)]
    is_numbered = form == "numbered" or sum(bool(_NUMBER.match(line.text)) for line in lines) > 1  # not "3. März"
    found: list[Item | WrittenTable] = []
    for has_bars, group in groupby(lines, key=lambda line: "|" in line.text):
        run = list(group)
        if has_bars and len(run) > 1 and (run[0].text[0] == "|" or any(_RULE.fullmatch(each.text) for each in run)):
            lead_in = found[-1][0].text if found and isinstance(found[-1], tuple) else ""
            caption = lead_in.removesuffix(":") if lead_in.endswith(":") else ""
            found[len(found) - bool(caption) :] = [_read_table(caption, run)]
        else:
            found += [_read_item(line, form, is_numbered) for line in run if not _RULE.fullmatch(line.text)]
    return found


def without_markup(text: str) -> str:
    return _MARKUP.sub(lambda found: found[1] or "", text.strip())


def _split_lines(text: str) -> Iterator[str]:
    """The text's lines. A table or list that was run together on one is parted again, and wrapped prose is joined."""
    if "\n" not in text.strip() and "--" in text and (rule := re.search(r"\|(?: *:?-{2,}:? *\|)+", text)):
        lead_in, rest = text[: text.index("|")], text[text.index("|") :]
        row = re.compile(rf"\|(?:[^|]*\|){{{rule[0].count('|') - 1}}}")
        rows = list(row.finditer(rest))
        text = "\n".join([lead_in, *(each[0] for each in rows), rest[rows[-1].end() :]])
    elif "\n" not in text.strip() and (start := re.search(r"(?:^|: )([-*•]|1\.) ", text)):
        mark = r"\d\d?\." if start[1] == "1." else re.escape(start[1])
        items = re.split(rf"(?:(?<=[.;:!?])|(?=\s•)) +(?={mark} )", text)
        text = "\n".join(items) if len(items) > 1 + bool(start.start()) else text
    text = re.sub(r"(?<=[^\W\d]|,) *\n *(?=[a-zà-ỹ])(?![^\n]*\|)", " ", text)
    return filter(None, map(without_markup, text.splitlines()))


def _read_item(line: Written, form: Form, is_numbered: bool) -> Item:
    if mark := _BULLET.match(line.text):
        form = "bullet"
    elif is_numbered and (mark := _NUMBER.match(line.text)):
        form = "numbered"
    return line.model_copy(update={"text": line.text[mark.end() if mark else 0 :]}), form


def _read_table(caption: str, lines: list[Written]) -> WrittenTable:
    """Each cell gets the citations and the working of the sentence that held it."""

    def split(line: Written) -> list[str]:
        inner = line.text.removeprefix("|").removesuffix("|")
        return [text.strip().replace("\\|", "|") for text in _BAR.split(inner)]

    head, *body = [line for line in lines if not _RULE.fullmatch(line.text)] or lines
    rows = [
        WrittenRow(label=label, cells=[WrittenCell(cites=line.cites, text=t, working=line.working) for t in texts])
        for line in body
        for label, *texts in [split(line)]
    ]
    return WrittenTable(caption=caption, headers=split(head), rows=rows)
