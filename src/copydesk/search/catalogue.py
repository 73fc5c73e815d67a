"""The folder as the planner sees it: a line for each document or, where they are too many, for the likeliest ones."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, filterfalse, pairwise
from typing import NamedTuple

from copydesk.documents.passage import HEADING_SEPARATOR
from copydesk.search.library import Library
from copydesk.search.profile import is_spreadsheet
from copydesk.search.terms import rank
from copydesk.text import one_line

CHARACTERS = 16_000
_SHORT = 9000  # if all the entries take more than this, most are shortened
_BRIEF = 11_000  # and if they still take more than this, they are cut to their names
_LIKELIEST = 10  # documents that keep their whole entry even then
_MOST_ENTRIES = 160
_MOST_NAMES = 500  # that are all ranked. In a larger folder, the index first picks the likely ones
_OPENING_PASSAGES = 8
_OPENING_LINES = 40
_OPENING_CHARACTERS = 120
_LINE_CHARACTERS = 70
_COMMON = 0.3  # a pair of words that this share of the documents have tells none apart
_RARE_PAIRS = 1 / 8  # of a line's pairs, for it to be shown: a year may be all that differs
_MOST_FOLDERS = 60
_CHARACTERS_A_WORD = 6


class _Entry(NamedTuple):
    file: str
    length: str
    title: str  # with the date
    opening: str
    tables: list[str]

    def __str__(self) -> str:
        about = " | ".join(filter(None, [_cut(self.title, 160), self.opening]))
        return "\n  ".join([f"{one_line(self.file)} ({self.length}) {about}".rstrip(), *self.tables])

    def shorten(self) -> str:
        return str(self._replace(title=_cut(self.title or self.opening, 50), opening=""))


def write_catalogue(library: Library, question: str, room: int = CHARACTERS) -> tuple[str, bool]:
    """The catalogue, and whether it tells every document apart."""
    files = library.files
    ranked = rank_documents(library, question) if len(files) > _LIKELIEST else files
    described = _describe(library, ranked[:_MOST_ENTRIES])
    entries = {file: str(entry) for file, entry in described.items()}
    count = f"{len(files):,} documents" if len(files) > 1 else "One document"
    if len(entries) == len(files) and sum(map(len, entries.values())) <= min(room, _SHORT):
        return "\n".join([f"{count}:", *(entries[file] for file in files)]), True
    if len(files) * len("a.md; ") < room and _have_telling_names(files):
        likeliest = [
            f"{count}. The likeliest:",
            *(entries[file] for file in sorted(ranked[:_LIKELIEST])),
            "The others:",
        ]
        others = sorted(ranked[_LIKELIEST:])
        brief = [described[file].shorten() for file in others] if len(described) == len(files) else []
        for lines in filter(None, [brief, _list_names(others)]):
            if len(text := "\n".join([*likeliest, *lines])) <= (min(room, _BRIEF) if lines is brief else room):
                return text, True
    folders = _count_by_folder(files)
    shown = _take(entries, room - sum(map(len, folders)))
    if len(shown) == len(files):
        return "\n".join([f"{count}:", *shown]), True
    return "\n".join([f"{count}, by folder:", *folders, f"Only the {len(shown)} likeliest are listed:", *shown]), False


def find_documents(library: Library, query: str, room: int) -> str:
    """The entries of the documents that match the query best."""
    described = _describe(library, rank_documents(library, query)[:_MOST_ENTRIES])
    return "\n".join(_take({file: str(entry) for file, entry in described.items()}, room))


def rank_documents(library: Library, query: str) -> list[str]:
    """Every document, the likeliest first: by its name and headings, by its opening, and by its best passage."""
    files = library.files
    if len(files) > _MOST_NAMES:  # a first passage is found by its file's name and title too
        files = sorted(library.find_files(query, _MOST_ENTRIES, first=1))
    scores = rank(query, [f"{file} {library.profile(file).title} {library.summary(file)}" for file in files])
    by_name = [file for score, file in sorted(zip(scores, files, strict=True), key=lambda pair: -pair[0]) if score]
    by_text = [library.find_files(query, 2 * _MOST_ENTRIES, first) for first in (_OPENING_PASSAGES, None)]
    fused: Counter[str] = Counter()
    for ranking in (by_name, *by_text):
        fused.update({file: 1 / (10 + place) for place, file in enumerate(ranking)})
    return [*sorted(fused, key=lambda file: (-fused[file], file)), *filterfalse(fused.__contains__, library.files)]


def _describe(library: Library, files: Sequence[str]) -> dict[str, _Entry]:
    """Each file's entry. Of its title and first lines, only those that set it apart from the others are kept."""
    titles = {file: library.profile(file).title.split(HEADING_SEPARATOR) for file in files}
    openings, find_pairs = _read_openings(library, files), cache(_find_pairs)
    holders: Counter[tuple[str, ...]] = Counter()
    for file in files:
        holders.update(set().union(*map(find_pairs, titles[file] + openings[file])))
    most = max(_LIKELIEST, _COMMON * len(files))
    rare = {pair for pair, count in holders.items() if count <= most}

    def is_telling(line: str) -> bool:
        pairs = find_pairs(line)
        return sum(map(rare.__contains__, pairs)) >= _RARE_PAIRS * len(pairs) > 0

    entries = {}
    for file in files:
        profile = library.profile(file)
        title = list(filter(is_telling, titles[file])) or titles[file][:1]
        lines = [line for line in openings[file] if line not in profile.title and is_telling(line)]
        lines = [*(_cut(line, _LINE_CHARACTERS) for line in lines[:-1]), *lines[-1:]] if len(lines) > 3 else lines
        entries[file] = _Entry(
            file,
            f"{profile.pages} p." if profile.pages else f"{max(1, profile.characters // _CHARACTERS_A_WORD):,} words",
            HEADING_SEPARATOR.join(title),
            "" if is_spreadsheet(file) and profile.tables else _cut(" / ".join(lines), _OPENING_CHARACTERS),
            [
                f"{f'table {name}'.strip()} ({rows:,} rows): {_cut('; '.join(columns), 400)}"
                for name, columns, rows in profile.tables
            ],
        )
    return entries


def _read_openings(library: Library, files: Sequence[str]) -> dict[str, list[str]]:
    """Each file's first lines."""
    lines: dict[str, dict[str, None]] = {file: {} for file in files}
    for passage in library.openings(files, _OPENING_PASSAGES):
        for line in filter(None, map(one_line, passage.text.splitlines())):
            lines[passage.file][_cut(line, _OPENING_CHARACTERS)] = None
    return {file: list(found)[:_OPENING_LINES] for file, found in lines.items()}


def _find_pairs(line: str) -> list[tuple[str, ...]]:
    words = re.findall(r"\w+", line.casefold())
    return list(pairwise(words)) or [(word,) for word in words]


def _have_telling_names(files: Sequence[str]) -> bool:
    """Whether most names differ in more than a number, as scan0041.pdf and scan0042.pdf do not."""
    shapes = Counter(re.sub(r"[\W\d_]", "", file[file.rfind("/") + 1 : file.rfind(".")]) for file in files)
    return sum(count for count in shapes.values() if count > _COMMON * len(files)) < len(files) / 2


def _list_names(files: Sequence[str]) -> list[str]:
    by_folder: dict[str, list[str]] = {}
    for file in sorted(files):
        folder, _, name = one_line(file).rpartition("/")
        by_folder.setdefault(folder, []).append(name)
    return [f"In {folder}/: {'; '.join(names)}" if folder else "; ".join(names) for folder, names in by_folder.items()]


def _count_by_folder(files: Sequence[str]) -> list[str]:
    """The folders, as deep as a short list allows, each with its number of files and their types."""
    counts = Counter((file.rpartition("/")[0], file.rpartition(".")[2]) for file in files)
    for depth in (4, 3, 2, 1):
        kinds: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for (folder, kind), count in counts.items():
            kinds["/".join(folder.split("/")[:depth])][f".{kind.lower()}"] += count
        if len(kinds) <= _MOST_FOLDERS:
            break
    largest = sorted(kinds, key=lambda folder: -kinds[folder].total())[:_MOST_FOLDERS]
    lines = [
        f"{one_line(folder) or '.'}/: {', '.join(f'{count:,} {kind}' for kind, count in kinds[folder].most_common(4))}"
        for folder in sorted(largest)
    ]
    return lines + ([f"and {len(kinds) - len(largest):,} more folders"] if len(kinds) > len(largest) else [])


def _take(entries: dict[str, str], room: int) -> list[str]:
    """The first entries that fit, in the order of their names."""
    sizes = zip(entries, accumulate(len(entry) + 1 for entry in entries.values()), strict=True)
    return [entries[file] for file in sorted(file for file, size in sizes if size <= room)]


def _cut(text: str, size: int) -> str:
    return text if len(text) <= size else f"{text[: size - 1]}…"
