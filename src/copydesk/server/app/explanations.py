"""Code's messages, which are English and written for a terminal, as the app says them."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from copydesk.render.translation import translate
from copydesk.server.app.wording import Wording
from copydesk.server.core.uploads import MAX_UPLOAD_MB

_FOR_A_TERMINAL = re.compile(r"(?<![\w-])--[a-z]|\bcopydesk [a-z]+|/openapi\.json")
_SETTING = re.compile(r",? (?:or|hoặc) \w+ COPYDESK_[^;.]*")
_SHOWN_WHOLE = ("failed", "cannot", "outside_project")  # codes that say too little without the message


class Explanation(NamedTuple):
    text: str  # the cause, and what to do
    page: str = ""  # the page on which to do it
    detail: str = ""  # the message itself, for whoever looks after the project


def explain(message: str, say: Wording, code: str = "failed") -> Explanation:
    """A message is known by its words, else by its code."""
    if code == "unreadable":
        return Explanation(describe_cause(message, say))
    for name, cause in _load_patterns()["errors"].items():
        if found := re.search(cause["pattern"], message):
            detail = _quote(message, say) if cause.get("is_quoted") else ""
            numbers = {key: int(digits.replace(",", "")) for key, digits in found.groupdict().items()}
            return Explanation(say(f"errors.{name}", **numbers), cause.get("page", ""), detail)
    text = say(f"errors.{code if say.has(f'errors.{code}') else 'failed'}", megabytes=MAX_UPLOAD_MB)
    return Explanation(text, detail=_without_commands(message) if code in _SHOWN_WHOLE else "")


def describe_cause(cause: str, say: Wording) -> str:
    """Why a file, or a part of it, was not read, without the settings that only a terminal could change."""
    return _SETTING.sub("", translate(cause, say.language))


def describe_reason(reason: str, say: Wording) -> str:
    """The reason for a verdict. A reviewer's own words stay as they are."""
    for name, each in _load_patterns()["reasons"].items():
        if found := re.match(each["pattern"], reason):
            return say(f"reasons.{name}", **found.groupdict())
    return translate(reason, say.language)


def describe_note(note: str, say: Wording) -> str:
    return _without_commands(translate(note, say.language))


def _quote(message: str, say: Wording) -> str:
    """The message, or for a reader of another language only the words that it quotes from a provider."""
    if say.language == "en":
        return _without_commands(message)
    return found[1] if (found := re.search(r" \((.*?)\)\.(?: [A-Z]|$)", message)) else ""


def _without_commands(message: str) -> str:
    sentences = re.split(r"(?<=[.?])[ \t]+(?=[A-Z`/])", message)
    return " ".join(sentence for sentence in sentences if not _FOR_A_TERMINAL.search(sentence))


@cache
def _load_patterns() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
