"""A mail, whichever format it was saved in."""

from datetime import datetime
from typing import NamedTuple

from copydesk.documents.readers.flow.elements import Element

DEEPEST = 10  # mails attached to one another


class Attachment(NamedTuple):
    name: str
    content: "bytes | Message | None"  # None for a mail that is nested too deeply


class Message(NamedTuple):
    sender: str
    recipients: str
    copies: str
    date: str
    subject: str
    body: list[Element]
    attachments: list[Attachment]


def split_attachments(found: "list[Element | Attachment]") -> tuple[list[Element], list[Attachment]]:
    """A mail's body, and its attachments."""
    body = [each for each in found if not isinstance(each, Attachment)]
    return body, [each for each in found if isinstance(each, Attachment)]


def show_date(moment: datetime) -> str:
    """In the sender's own time zone, and with the month in letters, so that it cannot be taken for the day."""
    return f"{moment.day} {moment:%B %Y}"
