"""Code's own English messages in a report's language.

Readers, checks and the journal keep their messages in English, for models, caches and the terminal. `messages.toml`
has each with its translation, as gettext would, so a stored run or a cached file needs no language of its own.
"""

import re
import tomllib
from functools import cache
from pathlib import Path

from copydesk.language import wording

CATALOGUE = Path(__file__).with_name("messages.toml")

_QUOTATION = re.compile("“[^“”]*”")
_UNIT = re.compile(r"(?:^|(?<=[,;] )|(?<=\())([a-z]+?)s?\b(?![.\-_/])")

Entry = tuple[re.Pattern[str], str]


def translate(message: str, language: str) -> str:
    """The message with each phrase that is ours translated. Quotations and other people's words stay as they are."""
    if not (entries := _entries(language, "phrases")):
        return message
    done, at = "", 0
    while found := [(match, text) for pattern, text in entries if (match := pattern.search(message, at))]:
        match, text = min(found, key=lambda each: (each[0].start(), -each[0].end()))
        if (quotation := _QUOTATION.search(message, at)) and quotation.start() < match.start():
            done, at = done + message[at : quotation.end()], quotation.end()
        else:
            done, at = done + message[at : match.start()] + text.format(*match.groups()), match.end()
    return done + message[at:]


def translate_whole(text: str, language: str) -> str:
    """For text that is mostly a document's or a user's, such as a heading: it changes only if all of it is ours."""
    for pattern, translation in _entries(language, "whole"):
        if match := pattern.fullmatch(text):
            return translation.format(*match.groups())
    return text


def translate_places(text: str, language: str) -> str:
    """For text that lists places, such as "sheet Sales, rows 5-9" or "comments (page 2, page 5)"."""
    words = wording(language)["locators"]
    return _UNIT.sub(lambda unit: words.get(unit[1], unit[0]), translate(text, language))


@cache
def _entries(language: str, table: str) -> list[Entry]:
    """In a message, "{}" stands for any text and "{#}" for a number."""
    messages = tomllib.loads(CATALOGUE.read_text(encoding="utf-8")).get(language[:2].lower(), {}).get(table, {})
    entries = []
    for english, translation in messages.items():
        pattern = re.escape(english).replace(r"\{\}", "(.{1,300}?)").replace(r"\{\#\}", r"(\d(?:[\d.,]*\d)?)")
        start, end = (r"\b" * edge.isalnum() for edge in (english[0], english[-1]))
        entries.append((re.compile(start + pattern + end), translation))
    return entries
