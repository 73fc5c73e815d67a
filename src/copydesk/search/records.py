"""What the index holds for a file and for each of its passages. Workers make both."""

import json
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from copydesk.documents.chunking import chunk
from copydesk.documents.document import Parsing
from copydesk.documents.files import Unreadable
from copydesk.documents.gaps import Gaps
from copydesk.documents.passage import Passage
from copydesk.documents.workers.pool import Job
from copydesk.search.profile import Profiler
from copydesk.search.terms import spell_terms

_MAX_HEADINGS = 12
_RECORDS_IN_A_BATCH = 200
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode

Record = tuple[str, bytes]  # a passage's terms, and the passage as it is stored


class IndexDamage(Exception):
    """The index on disk is not what was written."""


class Entry(NamedTuple):
    """What the index knows of one file."""

    stamp: str = ""  # of the file and its reader. Under any other, the file is read again
    expires: float | None = None  # when a result that may not hold for good is made again
    fault: str = ""
    parsed: str = ""  # the name of its parts in the cache
    length: int = 0  # in terms
    summary: str = ""  # its headings, or its first words
    unread: dict[str, str] | None = None  # the cause, by places
    omitted: list[str] | None = None
    profile: str = ""  # the fields of a Profile, as JSON: few are asked for, and lists would slow every opening


def make_records(job: Job) -> Iterator[list[Record] | Entry]:
    """A file's records in batches, and then its entry. If that has a fault, the records are void."""
    parsing, gaps, profiler = Parsing(job.path), Gaps(), Profiler(job.name)
    batch: list[Record] = []
    headings: dict[str, None] = {}
    length, opening = 0, ""
    try:
        for passage in chunk(job.name, profiler.collect(gaps.collect(parsing.parts()))):
            profiler.add(passage)
            terms = _spell_passage(passage)
            batch.append((terms, seal(_to_json(passage.to_json()))))
            length += terms.count(" ") + bool(terms)
            opening = opening or passage.text[passage.body :][:120].strip().partition("\n")[0]
            if len(headings) < _MAX_HEADINGS:
                headings.update(dict.fromkeys(passage.headings[:2]))
            if len(batch) == _RECORDS_IN_A_BATCH:
                yield batch
                batch = []
        yield batch
        summary = "; ".join(list(headings)[:_MAX_HEADINGS]) or opening
        entry = Entry(
            length=length, summary=summary, unread=gaps.unread() or None, profile=_to_json(profiler.profile())
        )
    except Unreadable as fault:
        if fault.temporary:
            raise
        entry = Entry(fault=str(fault))
    expires = None if parsing.is_final else 0
    yield entry._replace(expires=expires, parsed=parsing.entry.name, omitted=gaps.omitted() or None)


def _spell_passage(passage: Passage) -> str:
    """A passage is found by its file's name and by the context of its lines too."""
    context = dict.fromkeys([passage.title, *passage.context])
    for segment in passage.segments:
        if segment.context:
            context.update(dict.fromkeys(segment.context))
    words = f"{passage.file.rpartition('.')[0]} {passage.heading} {passage.text[passage.body :]}"
    return spell_terms(" ".join([words, *(each for each in context if each not in words)]))


def load_passage(stored: bytes) -> Passage:
    return Passage.from_json(json.loads(unseal(stored)))


def seal(text: str) -> bytes:
    """The text after its checksum, so that no damage on disk can change a word or a figure unnoticed."""
    data = text.encode()
    return b"%08x\n%s" % (zlib.crc32(data), data)


def unseal(sealed: bytes) -> bytes:
    checksum, _, data = sealed.partition(b"\n")
    if checksum != b"%08x" % zlib.crc32(data):
        raise IndexDamage("a checksum is wrong")
    return data
