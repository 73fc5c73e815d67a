"""What a reading left out and what it could not read, in a few words for the author."""

from collections.abc import Iterable, Iterator

from copydesk.documents.locator import Locator
from copydesk.documents.parts import Omission, Part, UnreadPart

_PLACES_NAMED = 5


class Gaps:
    def __init__(self) -> None:
        self._omitted: dict[str, dict[str, None]] = {}
        self._unread: dict[str, dict[str, None]] = {}

    def collect(self, parts: Iterable[Part]) -> Iterator[Part]:
        """Passes the parts on, and notes the gaps among them."""
        for part in parts:
            if isinstance(part, Omission):
                self._omitted.setdefault(part.what, {})[_roughly(part.locator)] = None
            elif isinstance(part, UnreadPart):
                self._unread.setdefault(part.cause, {})[str(part.locator)] = None
            yield part

    def omitted(self) -> list[str]:
        """Such as "hidden columns (sheet Pay)"."""
        return [f"{what} ({_list(places)})" if any(places) else what for what, places in self._omitted.items()]

    def unread(self) -> dict[str, str]:
        """The cause, by places such as "page 2, page 5"."""
        causes: dict[str, list[str]] = {}
        for cause, places in self._unread.items():
            causes.setdefault(_list(places) or "a part", []).append(cause)
        return {places: "; it also ".join(each) for places, each in causes.items()}


def _roughly(place: Locator) -> str:
    whole = Locator(place.attachment, place.page, slide=place.slide, sheet=place.sheet, section=place.section)
    return str(whole) or str(place)


def _list(places: Iterable[str]) -> str:
    named = list(filter(None, places))
    more = len(named) - _PLACES_NAMED
    separator = "; " if any("," in place for place in named) else ", "
    return separator.join(named[:_PLACES_NAMED]) + (f" and {more} more" if more > 0 else "")
