"""Mail, with the earlier messages that it quotes and the files that it carries.

The subject is the title. Sender and recipients are written as headings, which makes them every line's context, and
lets a search find them.
"""

from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from textwrap import shorten

from olefile import MAGIC

from copydesk.documents.files import Unreadable, catch_read_errors
from copydesk.documents.locator import Locator
from copydesk.documents.parts import Block, Metadata, Part, Table, UnreadPart
from copydesk.documents.readers import READERS, read_parts
from copydesk.documents.readers.flow.columns import find_typed_tables
from copydesk.documents.readers.flow.elements import Grid, Paragraph
from copydesk.documents.readers.flow.outline import find_outline
from copydesk.documents.readers.flow.placing import Places, place, relocate
from copydesk.documents.readers.mail.eml import parse, read_eml
from copydesk.documents.readers.mail.message import DEEPEST, Attachment, Message
from copydesk.documents.readers.mail.thread import split_thread
from copydesk.text import one_line

_MOST_ATTACHMENTS = 200
_LONGEST_HEADING = 190
_TOO_DEEP = f"has mails inside one another more than {DEEPEST} deep; save the inner one as a file of its own"
_TOO_MANY = f"has more than {_MOST_ATTACHMENTS} attachments; save the others as files of their own"


def read(path: Path) -> Iterator[Part]:
    try:
        message = _load(path, 0)
    except RecursionError as error:
        raise Unreadable(_TOO_DEEP) from error
    return _read_message(message, 0, count(1))


def _load(path: Path, depth: int) -> Message:
    data = path.read_bytes()
    if data.startswith(MAGIC):
        from copydesk.documents.readers.mail.msg import read_msg

        return read_msg(data, depth)
    return read_eml(parse(data), depth)


def _read_message(message: Message, depth: int, numbers: Iterator[int]) -> Iterator[Part]:
    fields = {"From": message.sender, "To": message.recipients, "Cc": message.copies}
    header = [f"{name}: {value}" for name, value in fields.items() if value]
    about = Metadata(message.subject, message.date)
    has_text = any(isinstance(each, Paragraph | Grid) for each in message.body)
    places = Places()
    for attribution, elements in split_thread(message.body if has_text else [Paragraph(about.title), *message.body]):
        elements = list(find_typed_tables(elements))
        find_outline(elements)
        if attribution:  # an earlier message is not of this mail's date
            quoter = _describe("Quoted in a mail", message)
            yield from _put_under(place(elements, places), Metadata(about.title), [quoter, *attribution])
        else:
            yield from _put_under(place(elements, places), about, header)
    carrier = _describe(f"Attached to “{message.subject}”" if message.subject else "Attached to a mail", message)
    for attachment in message.attachments:
        if next(numbers) > _MOST_ATTACHMENTS:
            yield UnreadPart(_TOO_MANY, Locator(attachment=attachment.name))
            return
        for part in _put_under(_read_attachment(attachment, depth + 1, numbers), Metadata(), [carrier]):
            yield _move_into(part, one_line(attachment.name))


def _read_attachment(attachment: Attachment, depth: int, numbers: Iterator[int]) -> Iterator[Part]:
    content, suffix = attachment.content, PurePath(one_line(attachment.name)).suffix.lower()
    if content is None or (depth > DEEPEST and READERS.get(suffix) == "mail"):
        yield UnreadPart(_TOO_DEEP, Locator())
    elif isinstance(content, Message):
        yield from _read_message(content, depth, numbers)
    else:
        with TemporaryDirectory() as folder:
            path = Path(folder, "attachment" + (suffix if suffix in READERS else ""))  # never the sender's own name
            path.write_bytes(content)
            try:
                if READERS.get(suffix) == "mail":
                    with catch_read_errors(path):
                        yield from _read_message(_load(path, depth), depth, numbers)
                else:
                    yield from read_parts(path)
            except Unreadable as error:
                yield UnreadPart(str(error), Locator())


def _describe(opening: str, message: Message) -> str:
    return ", ".join(filter(None, [opening, message.sender and f"from {message.sender}", message.date]))


def _put_under(parts: Iterable[Part], about: Metadata, headings: list[str]) -> Iterator[Part]:
    """Starts afresh before the first text, and after each Metadata, with these headings above the parts' own."""
    is_open = False
    for part in parts:
        if isinstance(part, Metadata):
            about, is_open = part, False
            continue
        if not is_open and isinstance(part, Block | Table):
            where = part.locator if isinstance(part, Block) else next((row.locator for row in part.rows), Locator())
            yield about
            for level, text in enumerate(headings, 1):
                yield Block(shorten(text, _LONGEST_HEADING, placeholder=" …"), where, "heading", level)
            is_open = True
        is_heading = isinstance(part, Block) and part.kind == "heading"
        yield part._replace(level=part.level + len(headings) + 1) if isinstance(part, Block) and is_heading else part


def _move_into(part: Part, name: str) -> Part:
    def move(locator: Locator) -> Locator:
        return locator._replace(attachment=" / ".join(filter(None, [name, locator.attachment])))

    return relocate(part, move)
