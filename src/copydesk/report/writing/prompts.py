"""What code tells writers and revisers, beyond their tasks' own words."""

from contextlib import suppress

from copydesk.engine.prompts import load_prompts

PROMPTS: dict[str, str] = load_prompts(__file__)


def tell_numbers(language: str) -> str:
    """The language's form of numbers, if it is not the English one."""
    from babel import UnknownLocaleError
    from babel.numbers import format_decimal

    with suppress(ValueError, UnknownLocaleError):
        if (example := format_decimal(12345.6, locale=language or "en")) != "12,345.6":
            return PROMPTS["numbers"].format(example=example)
    return ""
