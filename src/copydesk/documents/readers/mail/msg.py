"""Outlook's own format. python-oxmsg gives its storages and properties."""

import io
from collections.abc import Iterator
from contextlib import suppress

from olefile import DEFECT_INCORRECT, OleFileIO
from oxmsg.domain.encodings import encoding_from_codepage
from oxmsg.properties import Properties
from oxmsg.storage import Storage

from copydesk.documents.encoding import decode_text, normalise
from copydesk.documents.readers.flow.elements import Element, Picture
from copydesk.documents.readers.html import read_fragment
from copydesk.documents.readers.mail.eml import parse, read_date, read_eml
from copydesk.documents.readers.mail.message import DEEPEST, Attachment, Message, show_date, split_attachments
from copydesk.documents.readers.mail.rich_text import read_rich_text
from copydesk.documents.readers.plain import read_lines

_SUBJECT, _SENT, _DELIVERED, _HEADERS = 0x0037, 0x0039, 0x0E06, 0x007D
_SENDER_NAME, _SENDER_ADDRESSES = 0x0C1A, (0x5D01, 0x0C1F)
_NAME, _ADDRESSES, _RECIPIENT_KIND, _TO, _COPY = 0x3001, (0x39FE, 0x3003), 0x0C15, 1, 2
_CODE_PAGES = (0x3FFD, 0x3FDE)  # of its properties, and of its body
_TEXT, _RICH_TEXT, _HTML = 0x1000, 0x1009, 0x1013
_DATA, _FILE_NAMES, _CONTENT_ID, _MEDIA_TYPE = 0x3701, (0x3707, 0x3704, _NAME), 0x3712, 0x370E
_TOP_HEADER, _INNER_HEADER, _PLAIN_HEADER = 32, 24, 8  # the bytes before a storage's properties
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".emz", ".wmz")


def read_msg(data: bytes, depth: int = 0) -> Message:
    with OleFileIO(io.BytesIO(data), raise_defects=DEFECT_INCORRECT) as file:  # or a cut file loses parts unseen
        return _read_message(_Item(Storage.from_ole(file), _TOP_HEADER), depth)


class _Item:
    """A message, a recipient or an attachment."""

    def __init__(self, storage: Storage, header: int, outer: "_Item | None" = None) -> None:
        self.storage, self.properties = storage, Properties(storage, header)
        own = map(self.properties.int_prop_value, _CODE_PAGES) if outer is None else ()
        self.code_pages: list[int] = outer.code_pages if outer else [page for page in own if page]
        self.streams = {stream.name.upper(): stream.bytes_ for stream in storage.streams}

    def get_bytes(self, number: int, kind: str = "0102") -> bytes:
        return self.streams.get(f"__SUBSTG1.0_{number:04X}{kind}", b"")

    def get_text(self, *numbers: int) -> str:
        """The first of these properties that has any."""
        for number in numbers:
            if wide := self.get_bytes(number, "001F"):
                return wide.decode("utf-16-le", "replace").rstrip("\0")
            if narrow := self.get_bytes(number, "001E").rstrip(b"\0"):
                return _decode(narrow, self.code_pages)
        return ""

    def name_person(self, name_number: int, address_numbers: tuple[int, ...]) -> str:
        name = self.get_text(name_number).strip("'")
        address = next((each for each in map(self.get_text, address_numbers) if "@" in each and each[0] != "/"), "")
        return f"{name} <{address}>" if name and address and name != address else name or address


def _decode(data: bytes, code_pages: list[int]) -> str:
    for page in code_pages:
        with suppress(Exception):  # python-oxmsg raises an error of its own for a code page that it lacks
            return data.decode(encoding_from_codepage(page))
    return decode_text(data)


def _read_message(item: _Item, depth: int) -> Message:
    people = [_Item(storage, _PLAIN_HEADER, item) for storage in item.storage.iter_recipient_storages()]
    names = [(each.properties.int_prop_value(_RECIPIENT_KIND), each.name_person(_NAME, _ADDRESSES)) for each in people]
    to, copies = (", ".join(name for kind, name in names if kind == wanted) for wanted in (_TO, _COPY))
    moment = item.properties.date_prop_value(_SENT) or item.properties.date_prop_value(_DELIVERED)
    headers = parse(item.get_text(_HEADERS).encode(errors="replace"))
    date = read_date(headers) or (show_date(moment) if moment else "")  # the header has the sender's time zone
    found: list[Element | Attachment] = [*_read_body(item)]
    for storage in item.storage.iter_attachment_storages():
        found += _read_attachment(_Item(storage, _PLAIN_HEADER, item), depth)
    return Message(
        item.name_person(_SENDER_NAME, _SENDER_ADDRESSES),
        to,
        copies,
        date,
        item.get_text(_SUBJECT),
        *split_attachments(found),
    )


def _read_body(item: _Item) -> list[Element]:
    """The richest form, since the plain one has lost its tables and shows what is struck out."""
    if html := item.get_bytes(_HTML):
        return read_fragment(_decode(html, item.code_pages[::-1]))
    if rich := item.get_bytes(_RICH_TEXT):
        return read_rich_text(rich) or read_lines(normalise(item.get_text(_TEXT)))
    return read_fragment(item.get_text(_HTML)) or read_lines(normalise(item.get_text(_TEXT)))


def _read_attachment(item: _Item, depth: int) -> Iterator[Element | Attachment]:
    name, data = item.get_text(*_FILE_NAMES) or "unnamed", item.get_bytes(_DATA)
    inner = next((each for each in item.storage.storages if each.name.upper().endswith(f"{_DATA:04X}000D")), None)
    if inner and any(stream.name.startswith("__properties") for stream in inner.streams):
        yield Attachment(name, _read_message(_Item(inner, _INNER_HEADER), depth + 1) if depth < DEEPEST else None)
    elif item.get_text(_MEDIA_TYPE) == "multipart/signed":  # the whole mail, as it was signed
        signed = read_eml(parse(data), depth + 1)
        yield from [*signed.body, *signed.attachments]
    elif item.get_text(_CONTENT_ID) and name.lower().endswith(_PICTURES):
        yield Picture(data)
    elif not inner:  # which would be a picture pasted into the text
        yield Attachment(name, data)
