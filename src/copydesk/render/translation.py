"""Code's own English messages in a report's language.

Readers, checks and the journal keep their messages in English, for models, caches and the terminal. `messages.toml`
has each with its translation, as gettext would, so a stored run or a cached file needs no language of its own.
"""

import re
import tomllib
from functools import cache
from pathlib import Path

from copydesk.language import wording
from copydesk.render.formats import localise_numbers
from copydesk.runs.step_name import StepName

CATALOGUE = Path(__file__).with_name("messages.toml")

_QUOTATION = re.compile("“[^“”]*”")
# In a message, these stand for any short text, a number, the name of a step or an agent, and any text at all.
_FIELDS = {
    "{}": "(.{1,300}?)",
    "{#}": r"(?P<number%d>\d(?:[\d.,]*\d)?)",
    "{@}": "(?P<name%d>[^']{1,300}?)",
    "{*}": r"([\s\S]{0,5000}?)",
}
_UNIT = re.compile(r"(?:^|(?<=[,;] )|(?<=\())(?:read by (OCR)|([a-z]+?)s?\b(?![.\-_/]))")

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
            done, at = done + message[at : match.start()] + _fill(text, match, language), match.end()
    return done + message[at:]


def translate_whole(text: str, language: str) -> str:
    """For text that is mostly a document's or a user's, such as a heading: it changes only if all of it is ours."""
    for pattern, translation in _entries(language, "whole"):
        if match := pattern.fullmatch(text):
            return translation.format(*match.groups())
    return text


def translate_name(step: str, language: str) -> str:
    """Of a task, an item or an agent. The default crew's names are translated, and a user's own are not."""
    name = StepName(step)
    task = translate_whole(name.task, language)
    return step if task == name.task else task + name.root.removeprefix(name.task)


def translate_places(text: str, language: str) -> str:
    """For text that lists places, such as "sheet Sales, rows 5-9" or "comments (page 2, page 5)"."""
    words = wording(language)["locators"]
    return _UNIT.sub(lambda unit: words.get((unit[1] or unit[2]).lower(), unit[0]), translate(text, language))


def _fill(translation: str, match: re.Match[str], language: str) -> str:
    fields = list(match.groups())
    for kind, at in match.re.groupindex.items():
        fields[at - 1] = (translate_name if kind.startswith("name") else localise_numbers)(fields[at - 1], language)
    return translation.format(*fields)


@cache
def _entries(language: str, table: str) -> list[Entry]:
    messages = tomllib.loads(CATALOGUE.read_text(encoding="utf-8")).get(language[:2].lower(), {}).get(table, {})
    entries = []
    for english, translation in messages.items():
        pieces = enumerate(re.split(r"(\{[#@*]?\})", english))
        pattern = "".join(_FIELDS[each].replace("%d", str(at)) if at % 2 else re.escape(each) for at, each in pieces)
        start, end = (r"\b" if edge.isalnum() else "" for edge in (english[0], english[-1]))
        entries.append((re.compile(start + pattern + end), translation))
    return entries
