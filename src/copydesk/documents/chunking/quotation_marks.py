"""The frames of single sentences: whose words stand between quotation marks, and the label that opens a paragraph."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable

from copydesk.documents.sentences import spans

_ANY_MARK = re.compile(r"""["“„«「『‘'](?:(?<!')|[A-ZĐ])""")
_QUOTATIONS = [
    r"“(?:[^“”]++|“[^“”]*+”)*+”?",
    r"„[^“”]*+[“”]?",
    r"«[^»]*+»?",
    r"「[^」]*+」?",
    r"『[^』]*+』?",
    r'"(?<![^\s(\[:—]")(?=\S)[^"”]*+["”]?',  # but 5" is a length
    # A single mark is also an apostrophe, so it counts only if it is closed.
    r"‘(?<!\w‘)(?:[^‘’]++|’(?=\w))*+’",
    r"'(?<!\S')(?=[A-ZĐ])(?:[^']++|(?<=\w)'(?=\w))*+'",
]
_QUOTATION = re.compile("|".join(_QUOTATIONS))
_QUOTATION_OR_CLOSING = re.compile(rf'{_QUOTATION.pattern}|(?P<closing>[”»」』]|(?<=\S)")')
_OPENING_MARKS, _CLOSING_MARKS = '"“„«「『', "\"”“»」』’'"
_STOP = re.compile(r"[.!?…。！？]")
_LETTER = re.compile(r"[^\W\d]")
_LABEL = re.compile(r"[^\W\d][\w'’-]{0,20}(?: [\w'’-]{1,20}){0,3}: |[☐☑☒]")  # "Myth: ", "Dr Lan: ", a tick box

Frame = tuple[str, ...]


class SentenceFramer:
    """Takes the paragraphs of a document in order, since quotation marks can stay open from one to the next."""

    def __init__(self) -> None:
        self._open: Frame | None = None

    def frame(self, text: str, before: Callable[[], str], below: Iterable[str]) -> list[tuple[int, Frame]]:
        """Where each sentence starts, and its frame; nothing if none has one.

        `before` gives the sentence before the paragraph, and `below` are the paragraphs after it.
        """
        carried, position = self._open, 0
        if carried is not None:
            end = _find_closing(text)
            self._open, position = (carried, len(text)) if end is None else (None, end)
        marked = _QUOTATION.finditer(text, position) if _ANY_MARK.search(text) else ()
        quotations = [found for found in marked if _STOP.search(found[0]) or not _is_closed(found[0])]
        if not (carried or quotations or _LABEL.match(text)):
            return []
        bounds = spans(text)
        starts, sentences = [start for start, _ in bounds], [text[start:end] for start, end in bounds]
        frames = _label(sentences)
        for at in range(bisect_right(starts, position - 1)):
            frames[at] += carried or ()
        for found in quotations:
            first, last = (bisect_right(starts, offset) - 1 for offset in (found.start(), found.end() - 1))
            if _LETTER.search(text, starts[first], found.start()):
                introduction = sentences[first]
            else:
                introduction = sentences[first - 1] if first else before()
            attribution = sentences[last] if _LETTER.search(text, found.end(), bounds[last][1]) else ""
            if found.end() == len(text) and not _is_closed(found[0]) and (later := _attribution(below)) is not None:
                attribution, self._open = later, (introduction, later)
            for at in range(first, last + 1):
                frames[at] += (introduction, attribution)
        own = zip(starts, sentences, frames, strict=True)
        return [(start, tuple(each for each in frame if each not in ("", sentence))) for start, sentence, frame in own]


def _label(sentences: list[str]) -> list[Frame]:
    """A labelled sentence frames those after it, up to the next that has a label."""
    frames: list[Frame] = []
    for sentence in sentences:
        is_labelled = _LABEL.match(sentence) and (not frames or frames[0])
        frames.append((sentence,) if is_labelled else frames[-1] if frames else ())
    return frames


def _is_closed(quotation: str) -> bool:
    return len(quotation) > 1 and quotation[-1] in _CLOSING_MARKS


def _find_closing(text: str) -> int | None:
    """Where a quotation from an earlier paragraph ends. Each of its paragraphs may repeat the opening mark."""
    marks = _QUOTATION_OR_CLOSING.finditer(text, int(text[0] in _OPENING_MARKS))
    return next((found.end() for found in marks if found["closing"]), None)


def _attribution(below: Iterable[str]) -> str | None:
    """The sentence that closes an open quotation, if it goes on to name the speaker. None if nothing closes it."""
    for text in below:
        if (closing := _find_closing(text)) is not None:
            start, end = next(span for span in spans(text) if span[1] >= closing)
            return text[start:end] if _LETTER.search(text, closing, end) else ""
    return None
