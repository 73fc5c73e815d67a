"""The app's words, numbers and dates in its reader's language."""

import re
import tomllib
from datetime import datetime
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from babel.dates import format_date, format_time

from copydesk.language import wording
from copydesk.render.formats import format_number, locale_of, localise_numbers
from copydesk.runs.usage import money

LANGUAGES = {"en": "English", "vi": "Tiếng Việt"}
WORDS = Path(__file__).with_name("words")


def choose_language(chosen: str, accepted: str) -> str:
    """The one that was chosen, else the first of the browser's Accept-Language that the app has."""
    wanted = [chosen, *re.findall(r"(?:^|,)\s*([a-z]+)", accepted.lower())]
    return next((code for code in wanted if code in LANGUAGES), "en")


@cache
def load_words(language: str) -> dict[str, Any]:
    return tomllib.loads((WORDS / f"{language}.toml").read_text(encoding="utf-8"))


class Wording:
    """Templates have it as `say`."""

    def __init__(self, language: str) -> None:
        self.language = language

    def __call__(self, key: str, **values: Any) -> str:
        """The words under "table.name". Where they are a pair, `count` chooses between the singular and the plural."""
        table, _, name = key.partition(".")
        words = load_words(self.language)[table][name]
        if isinstance(words, list):
            words = words[values["count"] != 1]
        values = {name: self.number(value) if isinstance(value, int) else value for name, value in values.items()}
        return str(words.format(**values) if values else words)

    def has(self, key: str) -> bool:
        table, _, name = key.partition(".")
        return name in load_words(self.language)[table]

    def number(self, value: float) -> str:
        return format_number(value, self.language)

    def money(self, dollars: float | Decimal | None) -> str:
        if dollars is None:
            return self("run.cost_unknown")
        amount = localise_numbers(money(dollars).removeprefix("$"), self.language)
        return str(wording(self.language)["dollars"].format(amount=amount))

    def size(self, size: int) -> str:
        return f"{self.number(round(size / 1e6, 1))} MB" if size >= 1e6 else f"{max(1, round(size / 1e3))} kB"

    def day(self, moment: datetime) -> str:
        """In this machine's time zone, which is its one user's."""
        day = moment.astimezone().date()
        name = {0: "history.today", 1: "history.yesterday"}.get((datetime.now().date() - day).days)
        return self(name) if name else format_date(day, "long", locale_of(self.language))

    def time(self, moment: datetime) -> str:
        return format_time(moment.astimezone().time(), "short", locale=locale_of(self.language))

    def language_name(self, code: str) -> str:
        name: str = locale_of(self.language).languages.get(code, code)
        return name[:1].upper() + name[1:]
