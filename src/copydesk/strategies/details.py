"""Keeps one case's details out of a lesson, which later runs about other cases will read."""

import re
from collections.abc import Iterable

_WORD = re.compile(r"[\w.+-]+@[\w.-]*\w|\d(?:[\d.,/:]*\d)?\w*|\w+")
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?\n])[\W_]*$")
BLANK = "…"


def mask_details(lesson: str, inputs: Iterable[str], case: Iterable[str], rules: Iterable[str]) -> str:
    """The lesson without the names, figures and addresses of the `inputs` and the `case`.

    `rules` are the task's own words, with the inputs filled in. They hold for every case, and so may stay.
    """
    inputs = list(inputs)
    given = {word for text in inputs for word in _WORD.findall(text)}
    general = {word for text in rules for word in _WORD.findall(text)} - given
    texts = [*inputs, *case]
    known = {word.casefold() for text in texts for word in _WORD.findall(text)}
    ordinary = {word for text in (*texts, *general) for word in _WORD.findall(text) if word.islower()}
    names = {found[0] for text in (*texts, lesson) for found in _WORD.finditer(text) if not _opens_sentence(found)}
    names |= {word for text in inputs if len(text.split()) < 5 for word in _WORD.findall(text)}

    def mask(found: re.Match[str]) -> str:
        word = found[0]
        if word in general or word.casefold() not in known or len(word) < 2:
            return word
        is_name = word[0].isupper() and word in names and not (word.lower() in ordinary and _opens_sentence(found))
        return BLANK if is_name or "@" in word or any(map(str.isdigit, word)) else word

    return re.sub(rf"{BLANK}(?:[ -]{BLANK})+", BLANK, _WORD.sub(mask, lesson))


def _opens_sentence(word: re.Match[str]) -> bool:
    """Whether its capital may be no more than that of a sentence's first word."""
    return bool(_OPENS_SENTENCE.search(word.string, max(word.start() - 10, 0), word.start()))
