"""Mail in the Internet's own format."""

import email
import email.policy
import mimetypes
import re
from collections.abc import Iterator
from contextlib import suppress
from email.errors import CloseBoundaryNotFoundDefect
from email.message import EmailMessage
from email.utils import parsedate_to_datetime

from copydesk.documents.encoding import decode_text, normalise
from copydesk.documents.locator import Locator
from copydesk.documents.parts import UnreadPart
from copydesk.documents.readers.flow.elements import CUT_SHORT, Element, Picture
from copydesk.documents.readers.html import read_fragment
from copydesk.documents.readers.mail.message import DEEPEST, Attachment, Message, show_date, split_attachments
from copydesk.documents.readers.plain import read_lines

_LONGEST_HEADER = 10_000
_SIGNATURE = re.compile(r"application/(?:x-)?(?:pkcs7|pgp)-(?:signature|keys)")
_ENCRYPTED = re.compile(r"multipart/encrypted|application/(?:x-)?pkcs7-mime")


def parse(data: bytes) -> EmailMessage:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):  # saved again by an editor
        data = data.decode("utf-16").encode()
    return email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default)


def read_eml(mail: EmailMessage, depth: int = 0) -> Message:
    found = list(_read_part(mail, depth))
    if any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in mail.defects):
        found.append(CUT_SHORT)
    return Message(
        read_header(mail, "from"),
        read_header(mail, "to"),
        read_header(mail, "cc"),
        read_date(mail),
        read_header(mail, "subject"),
        *split_attachments(found),
    )


def read_date(mail: EmailMessage) -> str:
    text = read_header(mail, "date")
    with suppress(ValueError, OverflowError):
        return show_date(parsedate_to_datetime(text))
    return text


def read_header(mail: EmailMessage, name: str) -> str:
    """Read as plain words, since the parser of addresses drops or trips on those that are not well formed."""
    values = (str(value)[:_LONGEST_HEADER] for key, value in mail.raw_items() if key.lower() == name)
    texts = (each if each.isascii() else decode_text(each.encode(errors="surrogateescape")) for each in values)
    return ", ".join(str(email.policy.default.header_factory("comments", " ".join(text.split()))) for text in texts)


def read_body_text(part: EmailMessage) -> str:
    data = part.get_payload(decode=True)
    if not isinstance(data, bytes):
        return ""
    charset = part.get_content_charset("ascii")
    try:  # mail programs say Latin-1, and mean Windows-1252
        return normalise(data.decode("cp1252" if charset == "iso-8859-1" else charset))
    except (LookupError, ValueError):
        return decode_text(data)


def _read_part(part: EmailMessage, depth: int, is_shown_inline: bool = False) -> Iterator[Element | Attachment]:
    kind, name = part.get_content_type(), part.get_filename() or ""
    children = [each for each in part.get_payload() if isinstance(each, EmailMessage)] if part.is_multipart() else []
    if _ENCRYPTED.fullmatch(kind):
        yield UnreadPart("is encrypted or sealed; open it in your mail program and save it as PDF", Locator())
    elif kind in ("message/rfc822", "message/global") and children:
        inner = read_eml(children[0], depth + 1) if depth < DEEPEST else None
        yield Attachment(name or read_header(children[0], "subject") or "message", inner)
    elif kind == "multipart/alternative":  # the richest form is the one that is shown, unless it is empty
        ranked = sorted(
            children, key=lambda each: any(inner.get_content_type() == "text/html" for inner in each.walk())
        )
        forms = (
            each for each in reversed(ranked) if each.is_multipart() or each.get_content_subtype() in ("html", "plain")
        )
        yield from next(filter(None, (list(_read_part(form, depth)) for form in forms)), [])
    elif children:
        for child in children:
            yield from _read_part(child, depth, kind == "multipart/related")
    elif kind == "text/html" and not (name or part.is_attachment()):
        yield from read_fragment(read_body_text(part))
    elif (kind == "text/plain" or kind.startswith("multipart/")) and not (name or part.is_attachment()):
        yield from read_lines(_unflow(part, read_body_text(part)))
    elif isinstance(data := part.get_payload(decode=True), bytes) and not _SIGNATURE.fullmatch(kind):
        is_inline = is_shown_inline or (not part.is_attachment() and ("content-id" in part or not name))
        if is_inline and kind.startswith("image/"):
            yield Picture(data)
        else:
            extension = "" if "." in name else mimetypes.guess_extension(kind) or ""
            yield Attachment((name or "unnamed") + extension, data)


def _unflow(part: EmailMessage, text: str) -> str:
    """In flowed text, a line that ends in a space goes on in the next, if that is quoted as deeply."""
    if str(part.get_param("format")).lower() != "flowed":
        return text
    cut = 1 if str(part.get_param("delsp")).lower() == "yes" else 0
    pieces: list[str] = []
    open_depth = None
    for line in text.split("\n"):
        words = line.lstrip(">")
        depth, words = len(line) - len(words), words.removeprefix(" ")
        if depth != open_depth:
            pieces.append("\n" + "> " * depth)
        open_depth = depth if words.endswith(" ") and words != "-- " else None
        pieces.append(words if open_depth is None else words[: len(words) - cut])
    return "".join(pieces)
