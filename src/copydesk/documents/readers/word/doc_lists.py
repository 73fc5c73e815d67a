"""The lists of a DOC file. anydoc drops their numbers inside tables, and miscounts a list that starts again."""

import io
import re
from collections.abc import Iterator

from copydesk.documents.readers.characters import Look, show
from copydesk.documents.readers.flow.numbering import ListCounter, ListLevel, WordList
from copydesk.documents.readers.word.doc_format import LIST_DEFINITIONS, LISTS, WordFile, to_int

_NUMERALS = {1: "I", 2: "i", 3: "A", 4: "a", 22: "01", 23: ""}
_NO_NUMBER = 255
_HAS_ONE_LEVEL, _IS_LEGAL, _HAS_OWN_RESTART, _HAS_START, _HAS_FORMAT = 0x01, 0x04, 0x08, 0x10, 0x20


def read_lists(word: WordFile) -> Iterator[WordList]:
    """In the order in which paragraphs refer to them."""
    definitions = {}
    start, heads = to_int(word.main[LIST_DEFINITIONS : LIST_DEFINITIONS + 4]), word.get_table(LIST_DEFINITIONS)
    count = to_int(heads[:2])
    stream = io.BytesIO(word.table[start + 2 + 28 * count :])  # the levels follow the heads
    for head in _split(heads[2:], 28)[:count]:
        depths = range(1 if head[26] & _HAS_ONE_LEVEL else 9)
        definitions[head[:4]] = ListCounter(), {depth: _read_level(stream, depth, word) for depth in depths}
    stream = io.BytesIO(word.get_table(LISTS))
    for head in _split(stream.read(16 * to_int(stream.read(4))), 16):
        counter, levels = definitions.get(head[:4], (ListCounter(), {}))
        levels, restarts = dict(levels), {}
        stream.read(4)
        for _ in range(head[12]):
            start, flags = to_int(stream.read(4)), to_int(stream.read(4))
            depth = flags & 15
            if flags & _HAS_FORMAT:
                levels[depth] = _read_level(stream, depth, word)
            if flags & _HAS_START:
                restarts[depth] = levels[depth].start if flags & _HAS_FORMAT else start
        yield WordList(counter, levels, restarts)


def _read_level(stream: io.BytesIO, depth: int, word: WordFile) -> ListLevel:
    head = stream.read(28).ljust(28, b"\0")
    stream.read(head[25])
    look = word.read_look(stream.read(head[24]))
    text = stream.read(2 * to_int(stream.read(2))).decode("utf-16-le", "replace")
    text = text.replace(chr(depth), "") if head[4] == _NO_NUMBER else text
    return ListLevel(
        pattern=show(re.sub(r"[\x00-\x08]", lambda level: f"%{ord(level[0]) + 1}", text), Look(look.font)),
        numerals=_NUMERALS.get(head[4], "1"),
        start=to_int(head[:4]),
        is_legal=bool(head[5] & _IS_LEGAL),
        restarts_after=head[26] if head[5] & _HAS_OWN_RESTART else 99,
    )


def _split(data: bytes, size: int) -> list[bytes]:
    return [data[end - size : end] for end in range(size, len(data) + 1, size)]
