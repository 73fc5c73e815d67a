"""Where something is in its source."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

COUNTED = ("line", "row", "paragraph", "page")  # the units that a range can be of, finest first


class Box(NamedTuple):
    """A rectangle on a page, in points from the top left corner."""

    left: float
    top: float
    right: float
    bottom: float


class Locator(NamedTuple):
    """A place that a person can find. A reader sets only the fields that its format has."""

    attachment: str = ""  # the file's name, inside a mail
    page: int = 0  # counted from the file's first, as a viewer does
    page_label: str = ""  # what the page has printed on it, if that differs
    slide: int = 0
    notes: bool = False  # the speaker's
    sheet: str = ""
    section: str = ""  # a heading
    key: str = ""  # a path in JSON
    paragraph: int = 0
    row: int = 0
    line: int = 0
    last: int = 0  # the end of a range of the finest unit that is set
    query: str = ""  # the SQL that gave a result
    retrieved: str = ""  # the day on which a web page was fetched
    ocr: bool = False  # the words were recognised in a picture
    box: Box | None = None

    def __str__(self) -> str:
        return self.describe()

    def describe(self, words: Mapping[str, str] = MappingProxyType({})) -> str:
        """Such as "sheet Sales, rows 5-9". `words` translates the English ones."""
        parts = [self.query] if self.query else []
        for name in ("attachment", "page", "slide", "sheet", "section", "key", "paragraph", "row", "line"):
            if not (value := getattr(self, name)):
                continue
            if self.last and name == self.unit:
                parts.append(f"{words.get(name, name + 's')} {value}-{self.last}")
            elif name == "page" and self.page_label:
                parts.append(f"{words.get(name, name)} {value} ({words.get('printed', 'printed')} {self.page_label})")
            else:
                parts.append(f"{words.get(name, name)} {value}")
        if self.notes:
            parts.append(words.get("notes", "notes"))
        if self.ocr:
            parts.append(words.get("ocr", "read by OCR"))
        if self.retrieved:
            parts.append(f"{words.get('retrieved', 'retrieved')} {self.retrieved}")
        return ", ".join(parts)

    @property
    def unit(self) -> str:
        """The finest of COUNTED that is set, or ""."""
        for name in COUNTED:
            if getattr(self, name):
                return name
        return ""

    def extend_to(self, other: "Locator") -> "Locator":
        """The range from here to a later place of the same kind. For any other place, this one."""
        unit = self.unit
        within, other_within = ((each.attachment, each.sheet, each.section) for each in (self, other))
        alike = unit == other.unit and within == other_within
        end = getattr(other, unit) if unit and alike else 0
        return self._replace(last=end if end > getattr(self, unit or "line") else 0, box=None)

    def to_json(self) -> dict[str, Any]:
        """Only the fields that are set."""
        return {name: value for name, value in zip(self._fields, self, strict=True) if value}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Locator":
        locator = cls(**data)
        return locator._replace(box=Box(*data["box"])) if "box" in data else locator
